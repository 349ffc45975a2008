"""Finds the pages of a group that are worth comparing with each other, in time linear in the group's size."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from itertools import pairwise

from titlecrawl.audit.comparison import ContentComparator
from titlecrawl.core.blocks import BlockKind, Region
from titlecrawl.core.titles import get_match_key
from titlecrawl.store.pages import PageRecord

MAX_PAIRWISE_PAGE_COUNT = 12
MAX_CONSECUTIVE_MISS_COUNT = 50  # after this many unrelated pages, only equal content hashes are compared


def cluster_pages(
    pages: list[PageRecord], comparator: ContentComparator, is_related: Callable[[PageRecord, PageRecord], bool]
) -> Iterator[list[PageRecord]]:
    """Yield clusters of two or more of `pages`, each of which `is_related` to the first of its cluster."""
    for candidates in _iter_candidate_sets(pages, comparator):
        clusters: list[list[PageRecord]] = []
        clusters_by_content_hash: dict[int, list[PageRecord]] = {}
        miss_count = 0
        for page in candidates:
            equal_cluster = clusters_by_content_hash.get(page.page.content_hash)
            compared = [equal_cluster] if equal_cluster else []
            compared += clusters[: -MAX_PAIRWISE_PAGE_COUNT - 1 : -1] if miss_count < MAX_CONSECUTIVE_MISS_COUNT else []
            cluster = next((cluster for cluster in compared if is_related(page, cluster[0])), None)
            miss_count = 0 if cluster else miss_count + 1
            if cluster is None:
                clusters.append(cluster := [])
            cluster.append(page)
            clusters_by_content_hash[page.page.content_hash] = cluster
        yield from (cluster for cluster in clusters if len(cluster) > 1)


def group_by_key(pages: list[PageRecord], key: Callable[[PageRecord], Hashable]) -> list[list[PageRecord]]:
    """Return the sets of two or more `pages` with one `key`. Most keys are unique, so only their hashes are kept."""
    hashes = array("q", (hash(key(record)) for record in pages))
    repeated_hashes = {one for one, other in pairwise(sorted(hashes)) if one == other}
    pages_by_key = defaultdict(list)
    for record, key_hash in zip(pages, hashes, strict=True):
        if key_hash in repeated_hashes:
            pages_by_key[key(record)].append(record)
    return [same_key for same_key in pages_by_key.values() if len(same_key) > 1]


def _iter_candidate_sets(pages: list[PageRecord], comparator: ContentComparator) -> Iterator[list[PageRecord]]:
    """Split a large group by heading, and then by first paragraph: copies share both."""

    def hash_first_paragraph(page: PageRecord) -> int:
        text_blocks = (
            block
            for block in comparator.get_content(page)
            if block.kind == BlockKind.TEXT and block.region == Region.MAIN
        )
        return next((block.hash for block in text_blocks if not block.is_short_text), 0)

    if len(pages) <= MAX_PAIRWISE_PAGE_COUNT:
        yield pages
        return
    for same_heading in group_by_key(pages, lambda page: get_match_key(comparator.get_heading(page))):
        is_small = len(same_heading) <= MAX_PAIRWISE_PAGE_COUNT
        yield from [same_heading] if is_small else group_by_key(same_heading, hash_first_paragraph)
