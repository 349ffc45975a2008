"""Turns the pages that can be redirected or canonicalised to a preferred page into subgroups."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from titlecrawl.advice.preferred_url import PreferredPage, PreferredUrlSelector
from titlecrawl.advice.proofs import Proofs
from titlecrawl.advice.subgroups import FixRule, Subgroup
from titlecrawl.audit.groups.expected import ExcludedPage
from titlecrawl.audit.indexability import CanonicalError, Indexability
from titlecrawl.store.pages import PageRecord, PageStore

_DEAD_END_ERRORS = (CanonicalError.LOOP, CanonicalError.ERROR, CanonicalError.NOINDEX)


class Dependents(NamedTuple):
    """The expected duplicates of a group, by the URL of the member that they depend on."""

    paginated_pages: dict[str, list[PageRecord]]
    alternates: dict[str, list[PageRecord]]

    @classmethod
    def from_rows(cls, rows: list[ExcludedPage]) -> Dependents:
        dependents = cls({}, {})
        for reason, pages_by_url in zip(("pagination", "hreflang"), dependents, strict=True):
            for row in rows:
                if row.reason == reason:
                    pages_by_url.setdefault(row.related_url or "", []).append(row.record)
        return dependents


class MergeFinder(ABC):
    """The base class of the causes under which several URLs are one page."""

    def __init__(
        self, pages: PageStore, indexability: Indexability, proofs: Proofs, url_selector: PreferredUrlSelector
    ) -> None:
        self._pages, self._indexability, self._comparator = pages, indexability, indexability.comparator
        self._proofs, self._url_selector = proofs, url_selector

    @abstractmethod
    def find_subgroups(self, pages: list[PageRecord], dependents: Dependents) -> Iterator[Subgroup]:
        """Yield the subgroups of `pages` that have this cause."""

    @abstractmethod
    def _choose_rule(self, page: PageRecord, target: PageRecord, dependents: Dependents) -> FixRule | None:
        """Return the rule by which `page` is merged into `target`, or None if there is no proof."""

    def _merge(self, pages: list[PageRecord], preferred: PreferredPage, dependents: Dependents) -> Iterator[Subgroup]:
        """Yield one subgroup for each rule by which some of `pages` are merged into `preferred`."""
        target = preferred.record
        if self._indexability.resolve_canonical(target).error in _DEAD_END_ERRORS:
            return
        pages_by_rule = defaultdict(list)
        for page in pages:
            is_required = page.url in (target.url, self._url_selector.home_url) or page.url in dependents.alternates
            if not is_required and (rule := self._choose_rule(page, target, dependents)):
                pages_by_rule[rule].append(page)
        for rule, merged in pages_by_rule.items():
            evidence = {"keep": target.url, "keep_reason": preferred.reason, **self._get_evidence(rule, merged, target)}
            yield Subgroup(rule, [(page, target.url) for page in merged], [target], evidence)

    def _get_evidence(self, rule: FixRule, merged: list[PageRecord], target: PageRecord) -> dict[str, Any]:
        return {
            "canonical_error": self._indexability.resolve_canonical(merged[0]).error,
            "canonical": merged[0].page.canonical,
        }
