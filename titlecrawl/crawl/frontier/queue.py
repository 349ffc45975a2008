"""Dequeues URLs from crawl.db, in the configured order and within max_pages and max_depth."""

from collections import deque

from titlecrawl.core.fetch_result import UNLINKED_DEPTH, FrontierEntry
from titlecrawl.crawl.frontier.redirect_patterns import RedirectPatterns
from titlecrawl.store.crawl import CrawlStore

BATCH_ENTRY_COUNT = 64


class FrontierQueue:
    """An entry in flight stays `queued` in crawl.db, so a resume after a kill fetches it again."""

    def __init__(self, crawl: CrawlStore, redirect_patterns: RedirectPatterns | None = None) -> None:
        options = crawl.config.options
        self._redirect_patterns = redirect_patterns
        self._urls, self._sitemaps, self._pages = crawl.urls, crawl.sitemaps, crawl.pages
        self._max_pages = options.max_pages
        self._max_depth = UNLINKED_DEPTH if options.max_depth is None else options.max_depth
        self._is_depth_first = options.order == "depth"
        self._ready: deque[FrontierEntry] = deque()
        self._is_exhausted = False
        self.in_flight_ids: set[int] = set()

    def take_entry(self) -> FrontierEntry | None:
        if not self.has_next():
            return None
        entry = self._ready.popleft()
        self.in_flight_ids.add(entry.id)
        if self._redirect_patterns:
            self._redirect_patterns.start_request(entry)
        return entry

    def has_next(self) -> bool:
        self._drop_limited_entries()
        if not self._ready and not self._is_exhausted:
            self._ready.extend(self._load_batch())
            self._drop_limited_entries()
            self._is_exhausted = not self._ready
        if not self._ready:
            return False
        # A sitemap does not count towards max_pages, and shows whether the limit left any page uncrawled.
        if self._max_pages is None or self._ready[0].is_sitemap:
            return True
        return self._pages.count + len(self.in_flight_ids) < self._max_pages

    def finish_entry(self, entry_id: int) -> None:
        self._is_exhausted = False
        # An entry that is not in flight here was fetched by another worker, and may be in the buffer.
        if entry_id not in self.in_flight_ids or self._is_depth_first:
            self._ready.clear()
        self.in_flight_ids.discard(entry_id)
        if self._redirect_patterns:
            self._redirect_patterns.finish_request(entry_id)

    def invalidate(self) -> None:
        """Discard the buffered entries, because queued URLs changed state without being dequeued."""
        self._is_exhausted = False
        self._ready.clear()

    def _drop_limited_entries(self) -> None:
        """Drop the leading entries that must wait for a response. They stay queued, so a later batch has them."""
        while self._redirect_patterns and self._ready and self._redirect_patterns.should_wait(self._ready[0]):
            self._ready.popleft()

    def _load_batch(self) -> list[FrontierEntry]:
        """Return the next entries: linked URLs first, then sitemaps, then URLs that only a sitemap lists."""
        in_flight_count = len(self.in_flight_ids)
        batch_size = in_flight_count + BATCH_ENTRY_COUNT
        linked_entries = self._urls.list_queued_linked(self._max_depth, batch_size, is_depth_first=self._is_depth_first)
        if batch := self._exclude_in_flight(linked_entries):
            return batch
        sitemaps = self._sitemaps.list_queued(in_flight_count + 1, include_external=False)
        if not (linked_entries or sitemaps):  # by now it is known whether the other host is the production origin
            sitemaps = self._sitemaps.list_queued(in_flight_count + 1, include_external=True)
        if batch := self._exclude_in_flight(sitemaps):
            return batch
        return (
            self._exclude_in_flight(self._urls.list_queued_unlinked(batch_size))
            if self._max_depth == UNLINKED_DEPTH
            else []
        )

    def _exclude_in_flight(self, entries: list[FrontierEntry]) -> list[FrontierEntry]:
        return [entry for entry in entries if entry.id not in self.in_flight_ids]
