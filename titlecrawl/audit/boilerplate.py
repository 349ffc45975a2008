"""Detects boilerplate: blocks that the pages of most titles share, in a page's directory or a parent of it.

A post that a few archives quote is therefore still content, and the sidebar of a section is not.
"""

from collections import Counter
from functools import lru_cache

from titlecrawl.core import blocks, urls
from titlecrawl.store.content_queries import ContentQueries
from titlecrawl.store.pages import PageStore

MIN_TITLE_COUNT = 5
SAMPLE_TITLE_COUNT = 40  # in each directory


class Boilerplate:
    def __init__(self, pages: PageStore, queries: ContentQueries) -> None:
        self._pages, self._queries = pages, queries
        self._get_directory_hashes = lru_cache(maxsize=256)(self._compute_directory_hashes)

    def get_hashes(self, url: str) -> frozenset[int]:
        """Return the hashes of the blocks that are boilerplate on the page at `url`."""
        return self._get_directory_hashes(urls.get_directory_url(url))

    def _compute_directory_hashes(self, directory_url: str) -> frozenset[int]:
        is_root = urls.get_path(directory_url) == "/"
        inherited = frozenset() if is_root else self._get_directory_hashes(urls.get_directory_url(directory_url[:-1]))
        # Sampling reads every URL under the directory, so the result must outlive its entry in the LRU cache.
        if (hashes := self._queries.load_boilerplate(directory_url)) is None:
            hashes = self._find_common_hashes(directory_url)
            self._queries.save_boilerplate(directory_url, hashes)
        return inherited.union(hashes) if hashes else inherited

    def _find_common_hashes(self, directory_url: str) -> list[int]:
        page_ids = self._queries.sample_directory(directory_url, SAMPLE_TITLE_COUNT)
        if len(page_ids) < MIN_TITLE_COUNT:
            return []
        title_counts: Counter[int] = Counter()
        for page_id in page_ids:
            title_counts.update(set(blocks.unpack_hashes(self._pages.get_blocks(page_id))))
        min_count = max(MIN_TITLE_COUNT, len(page_ids) // 2 + 1)
        return [block_hash for block_hash, count in title_counts.items() if count >= min_count]
