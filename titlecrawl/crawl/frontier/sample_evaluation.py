"""Evaluates the crawled samples of a URL pattern: whether its other URLs can add anything to the audit."""

from collections import Counter
from collections.abc import Callable
from enum import StrEnum
from itertools import chain

from titlecrawl.core import urls
from titlecrawl.core.blocks import PageContent
from titlecrawl.core.staging import is_possible_staging
from titlecrawl.core.urls.variants import is_parameter_variant, parse_listing
from titlecrawl.crawl.frontier.variants import VariantClassifier, VariantKind
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord
from titlecrawl.store.urls import UrlRow


class PatternStatus(StrEnum):
    """Stored in `url_patterns.status`."""

    UNDECIDED = "undecided"
    SAMPLING = "sampling"  # its samples are queued
    CRAWL_ALL = "crawl_all"
    NON_INDEXABLE = "non_indexable"  # only sampled: each sample is noindex or canonicalised
    REDUNDANT = "redundant"  # only sampled: the samples are indexable, and add no page


class SampleEvaluator:
    """Valid for one sampling round. A URL is new if its row ID is above `last_known_id`."""

    def __init__(
        self,
        crawl: CrawlStore,
        classifier: VariantClassifier,
        is_same_page: Callable[[PageContent, PageContent], bool],
        last_known_id: int,
    ) -> None:
        self._urls, self._pages, self._site = crawl.urls, crawl.pages, crawl.site
        self._classifier, self._is_same_page, self._last_known_id = classifier, is_same_page, last_known_id
        self._is_staging = is_staging_site(crawl)

    def get_status(self, kind: VariantKind, samples: list[UrlRow]) -> PatternStatus:
        """Return the status that the content of `samples` gives their pattern."""
        pages = {row: record for row in samples if (record := self._pages.get(row.id))}
        if not pages:
            return PatternStatus.CRAWL_ALL
        if kind is VariantKind.NUMBERED_VARIANT and not all(
            self._is_copy_of_subject(*sample) for sample in pages.items()
        ):
            return PatternStatus.CRAWL_ALL
        if all(map(self._is_non_indexable, pages.values())):
            return PatternStatus.NON_INDEXABLE
        if kind is VariantKind.COMBINATION and any(map(self._has_link_to_other_path, pages)):
            return PatternStatus.REDUNDANT
        is_one_page = len({(record.page.title, record.page.structure_hash) for record in pages.values()}) == 1
        return PatternStatus.REDUNDANT if kind is VariantKind.REFERENCE and is_one_page else PatternStatus.CRAWL_ALL

    def has_link_to_new_page(self, samples: list[UrlRow]) -> bool:
        """Return whether `samples` lead to a new indexable page. A link that all of them have is boilerplate."""
        link_sets = [self._get_new_link_ids(row) for row in samples if row.target or self._pages.get(row.id)]
        link_counts = Counter(chain.from_iterable(link_sets))
        pending_ids = [row_id for row_id, count in link_counts.items() if count < len(link_sets)]
        visited_ids = set(link_counts)
        while pending_ids:
            row = self._urls.get(pending_ids.pop())
            if row is None or self._is_known_page_variant(row):
                continue
            if (record := self._pages.get(row.id)) and not self._is_non_indexable(record):
                return True
            link_ids = self._get_new_link_ids(row) - visited_ids
            visited_ids |= link_ids
            pending_ids += link_ids
        return False

    def _get_new_link_ids(self, row: UrlRow) -> set[int]:
        link_ids = [self._urls.get_redirect_chain(row.url)[-1].id] if row.target else self._pages.get_link_ids(row.id)
        return {row_id for row_id in link_ids if row_id > self._last_known_id}

    def _is_known_page_variant(self, row: UrlRow) -> bool:
        base = self._urls.find(parse_listing(row.url).base_url) if "?" in row.url else None
        return base is not None and base.id <= self._last_known_id

    def _has_link_to_other_path(self, row: UrlRow) -> bool:
        """Return whether `row` links outside its own path, as a listing of other pages does."""
        links = filter(None, map(self._urls.get, self._pages.get_link_ids(row.id)))
        return any(urls.get_path(link.url) != urls.get_path(row.url) for link in links)

    def _is_copy_of_subject(self, row: UrlRow, record: PageRecord) -> bool:
        variant = self._classifier.classify_page_variant(row)
        subject = self._pages.find_by_url(variant.subject) if variant else None
        return subject is not None and self._is_same_page(
            self._pages.get_content(record), self._pages.get_content(subject)
        )

    def _is_non_indexable(self, record: PageRecord) -> bool:
        """Return whether `record` is noindex, or canonical to a page of which it is a parameter variant or a copy."""
        if record.page.noindex and not self._is_staging:
            return True
        canonical = self._site.get_non_self_canonical(record.url, record.page)
        if canonical is None or record.page.canonical_error:
            return False
        target = self._pages.find_by_url(canonical)
        if target is None or target.id == record.id:
            return False
        if "?" in record.url and is_parameter_variant(record.url, canonical):
            return True
        return self._is_same_page(self._pages.get_content(record), self._pages.get_content(target))


def is_staging_site(crawl: CrawlStore) -> bool:
    """Return whether noindex covers the whole site, in which case it is no evidence about one URL."""
    if crawl.config.options.staging != "auto":
        return crawl.config.options.staging == "true"
    start_page = crawl.pages.get_start_page()
    return bool(start_page and start_page.page.noindex) and is_possible_staging(
        crawl.pages.count, crawl.pages.count_noindex()
    )
