"""Finds indexable pages that have identical content and different titles."""

from collections.abc import Container, Iterator

from titlecrawl.audit.clusters import cluster_pages
from titlecrawl.audit.comparison import is_app_shell
from titlecrawl.audit.indexability import Indexability
from titlecrawl.core.titles import get_match_key
from titlecrawl.store.pages import PageRecord


def find_duplicate_content(indexability: Indexability, merged_ids: Container[int]) -> Iterator[list[PageRecord]]:
    """Yield each cluster of duplicates, excluding `merged_ids`, which a fix already redirects or canonicalises."""
    comparator = indexability.comparator

    def is_identical(one: PageRecord, other: PageRecord) -> bool:
        return bool(comparator.get_content(one)) and not any(comparator.iter_differences(one, other))

    for candidates in comparator.queries.iter_equal_fingerprints():
        pages = [
            page
            for page in candidates
            if not (page.id in merged_ids or is_app_shell(page) or indexability.get_non_indexable_reason(page))
        ]
        for cluster in cluster_pages(pages, comparator, is_identical):
            if len({get_match_key(page.page.title or "") for page in cluster}) > 1:
                yield cluster
