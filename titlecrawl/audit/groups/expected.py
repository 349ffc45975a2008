"""Finds the pages whose shared title is expected: noindex, canonicalised, paginated or hreflang alternates."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from titlecrawl.audit.groups.pagination import PaginationDetector
from titlecrawl.audit.indexability import Indexability
from titlecrawl.core import urls
from titlecrawl.core.urls.variants import get_path_key
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord


class ExcludedPage(NamedTuple):
    record: PageRecord
    reason: str
    related_url: str | None = None  # its first page, its canonical or its hreflang alternate


class ExpectedDuplicateFinder:
    def __init__(self, crawl: CrawlStore, indexability: Indexability) -> None:
        self._crawl, self._indexability = crawl, indexability
        self.comparator = indexability.comparator
        self._pagination = PaginationDetector(crawl.pages, indexability)
        self._has_sitemap_alternates = crawl.sitemaps.has_alternates()

    def find_excluded_pages(self, pages: list[PageRecord]) -> dict[int, ExcludedPage]:
        """Return the expected duplicates among `pages` by page ID, each with the first reason that applies."""
        excluded: dict[int, ExcludedPage] = {}
        for record in pages:
            if self._indexability.is_noindex(record):
                excluded[record.id] = ExcludedPage(record, "noindex")
            elif canonical_url := self._indexability.resolve_canonical(record).target_url:
                excluded[record.id] = ExcludedPage(record, "canonical", canonical_url)
        for paginated, first in self._pagination.iter_paginated_pages(pages):
            excluded.setdefault(paginated.id, ExcludedPage(paginated, "pagination", first.url))
        for alternate, preferred in self._iter_redundant_alternates(
            [record for record in pages if record.id not in excluded]
        ):
            excluded[alternate.id] = ExcludedPage(alternate, "hreflang", preferred.url)
        return excluded

    def _iter_redundant_alternates(self, pages: list[PageRecord]) -> Iterator[tuple[PageRecord, PageRecord]]:
        """Yield all but one page of each set of reciprocal hreflang alternates, paired with the remaining one."""
        alternate_urls = {record.url: links for record in pages if (links := self._get_alternate_urls(record))}
        unvisited = {record.url: record for record in pages if record.url in alternate_urls}
        path_counts = Counter(get_path_key(record.url) for record in pages if alternate_urls)
        while unvisited:
            alternates = [unvisited.popitem()[1]]
            for record in alternates:
                reciprocal_urls = (
                    url
                    for url in sorted(alternate_urls[record.url])
                    if url in unvisited and record.url in alternate_urls[url]
                )
                alternates += [unvisited.pop(url) for url in reciprocal_urls]
            # Prefer a page that has URL variants in `pages`, so that they are still detected as its variants.
            preferred = min(
                alternates,
                key=lambda record: (path_counts[get_path_key(record.url)] == 1, get_url_complexity(record.url)),
            )
            yield from ((record, preferred) for record in alternates if record is not preferred)

    def _get_alternate_urls(self, record: PageRecord) -> set[str]:
        links = list(set(record.page.alternates.split()).difference(record.page.invalid_alternates.split()))
        if self._has_sitemap_alternates:
            links += self._crawl.sitemaps.get_alternates(self._crawl.urls.get_key(record.url).fingerprint)
        return set(map(self._indexability.resolve_page_url, links))


def get_url_complexity(url: str) -> tuple[int, bool, bool, int, int, str]:
    """Return a sort key that is lowest for the simplest URL."""
    path, query = urls.get_path_and_query(url)
    return len(urls.split_query(query)), url.startswith("http:"), path != path.lower(), path.count("/"), len(url), url
