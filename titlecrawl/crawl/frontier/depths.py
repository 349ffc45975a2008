"""Keeps the depth of each URL equal to its shortest path from the start URL, for any order of responses."""

from collections.abc import Sequence

from titlecrawl.core.fetch_result import UNLINKED_DEPTH, UrlState
from titlecrawl.store.pages import PageStore
from titlecrawl.store.urls import UrlRow, UrlStore


class DepthTracker:
    """Runs Dijkstra's algorithm behind the crawl.

    No queued URL is shallower than `final_depth`, so no depth up to it can decrease. If the depth of a crawled page
    decreases, so do those of its links. That update waits until the page's depth is final, so it happens once.
    """

    def __init__(self, urls: UrlStore, pages: PageStore) -> None:
        self._urls, self._pages = urls, pages
        self.final_depth = 0
        self.is_queue_empty = False

    def decrease_depth(self, row: UrlRow, depth: int, found_on: str | None) -> None:
        """Lower the depth of `row`, and of its redirect chain, to `depth`. A smaller depth is kept."""
        if depth >= row.depth:
            return
        for hop in self._urls.get_redirect_chain(row.url) if row.target else [row]:
            if depth < hop.depth:
                self._urls.update(hop, depth=depth, found_on=found_on)
                if hop.state == UrlState.PAGE:
                    self._urls.record_lowered_depth(hop.id, depth)

    def decrease_depths(self, row_ids: Sequence[int], depth: int, found_on: str | None) -> None:
        """Call `decrease_depth` for each of `row_ids`, with one query for all that keep their depth."""
        for row in self._urls.list_deeper_than(depth, tuple(row_ids)):
            self.decrease_depth(row, depth, found_on)

    def propagate_depths(self) -> None:
        """Update `final_depth`, and lower the links of each page whose lowered depth is now final."""
        while True:
            min_queued_depth, min_lowered_depth = self._urls.get_min_queued_and_lowered_depths()
            self.is_queue_empty = min_queued_depth is None
            self.final_depth = UNLINKED_DEPTH if min_queued_depth is None else min_queued_depth
            if min_lowered_depth is None or min_lowered_depth > self.final_depth:
                return
            for page in self._urls.pop_lowered_pages(min_lowered_depth):
                self.decrease_depths(self._pages.get_link_ids(page.id), min_lowered_depth + 1, page.url)
