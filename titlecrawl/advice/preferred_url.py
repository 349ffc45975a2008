"""Chooses the preferred URL among duplicates."""

import math
from collections.abc import Callable, Container
from functools import cached_property, partial
from typing import Any, NamedTuple

from titlecrawl.advice.proofs import get_text_language
from titlecrawl.advice.subgroups import is_descendant_url
from titlecrawl.audit.groups.expected import get_url_complexity
from titlecrawl.audit.indexability import Indexability
from titlecrawl.audit.links import LinkGraph
from titlecrawl.core import urls
from titlecrawl.core.urls.locales import get_language, get_locale, get_version, rank_version
from titlecrawl.core.urls.page_types import extract_path_date
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.urls.patterns import get_section
from titlecrawl.core.urls.segments import is_id
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.pages import PageRecord
from titlecrawl.store.traffic import Traffic

type ScorePage = Callable[[PageRecord], Any]


class PreferredPage(NamedTuple):
    record: PageRecord
    reason: str  # the deciding signal: `keep_reason` in report.json


class PreferredUrlSelector:
    def __init__(
        self, queries: AuditQueries, indexability: Indexability, graph: LinkGraph, traffic: Traffic, home_url: str
    ) -> None:
        self._queries, self._indexability, self._graph, self.home_url = queries, indexability, graph, home_url
        self.traffic = traffic

    def choose(self, pages: list[PageRecord], urls_with_alternates: Container[str] = ()) -> PreferredPage:
        """Return the preferred one of `pages`. Each signal in turn keeps the best scores, until one is left."""
        scorer_factories: dict[str, Callable[[list[PageRecord]], ScorePage]] = {
            "home": lambda _: lambda record: self.is_home(record),
            "clicks": lambda _: self.score_clicks,
            "version": lambda _: lambda record: rank_version(get_version(record.url)),
            "working_canonical": lambda _: lambda record: not self._indexability.resolve_canonical(record).error,
            "canonical": lambda _: self._score_canonicals,
            "hreflang": lambda _: lambda record: record.url in urls_with_alternates,
            "sitemap": lambda _: lambda record: bool(record.in_sitemap),
            "edition": lambda _: _matches_url_locale,
            "date": _make_date_scorer,
            "links": self._make_inlink_scorer,
            "words": lambda _: _has_readable_slug,
        }
        for reason, make_scorer in scorer_factories.items():
            scores = list(map(make_scorer(pages), pages))
            best = max(scores)
            pages = [record for record, score in zip(pages, scores, strict=True) if score == best]
            if len(pages) == 1:
                return PreferredPage(pages[0], reason)
        return PreferredPage(min(pages, key=lambda record: get_url_complexity(record.url)), "plainest")

    def is_home(self, record: PageRecord) -> bool:
        return record.url == self.home_url or urls.strip_origin(record.url) == "/"

    def score_clicks(self, record: PageRecord) -> float:
        """Return the known clicks of `record`. With traffic data, the home page outranks every other page."""
        return math.inf if self.traffic.is_available and self.is_home(record) else self.traffic.get_clicks(record.url)

    def _score_canonicals(self, record: PageRecord) -> tuple[bool, bool]:
        canonical_url = record.page.canonical
        is_self_canonical = bool(canonical_url and self._indexability.resolve_page_url(canonical_url) == record.url)
        return record.url in self._canonical_targets, is_self_canonical

    @cached_property
    def _canonical_targets(self) -> set[str]:
        """Return the URLs that other pages name as canonical. Variants do not count, as they may have been sampled."""
        canonical_pairs = (
            (url, self._indexability.resolve_page_url(canonical))
            for url, canonical in self._queries.iter_non_self_canonicals()
        )
        return {
            target
            for url, target in canonical_pairs
            if "?" not in url and not is_descendant_url(url, target) and target != url
        }

    def _make_inlink_scorer(self, pages: list[PageRecord]) -> ScorePage:
        """Score by inlinks. If one section copies another, score whole sections, so that one rule can redirect it."""
        get_base_section = partial(get_section, base=self._indexability.base_path)
        relative_paths = {urls.strip_origin(record.url).removeprefix(get_base_section(record.url)) for record in pages}
        if len(relative_paths) == 1:
            return lambda record: self._graph.mean_inlinks_by_section[get_base_section(record.url)]
        return lambda record: self._graph.inlink_counts[record.id]


def get_publication_date(record: PageRecord) -> str | None:
    return record.page.published or extract_path_date(record.url)


def _matches_url_locale(record: PageRecord) -> bool:
    locale = get_locale(record.url)
    return locale is None or get_language(locale) == get_text_language(record)


def _make_date_scorer(pages: list[PageRecord]) -> ScorePage:
    """Score the earliest of `pages` highest, comparing dates at the precision that all of them have."""
    dates = [get_publication_date(record) or "" for record in pages]
    length = min(map(len, dates))
    earliest = min(date[:length] for date in dates)
    return lambda record: (get_publication_date(record) or "")[:length] == earliest


def _has_readable_slug(record: PageRecord) -> bool:
    has_id_parameter = any(
        classify_parameter(*parameter) is ParameterRole.ITEM for parameter in urls.get_query_parameters(record.url)
    )
    return not (has_id_parameter or any(map(is_id, urls.get_path_segments(record.url)[-1:])))
