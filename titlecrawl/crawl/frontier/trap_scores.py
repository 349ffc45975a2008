"""Connects the trap detector to crawl.db: restores its state, and rejects the pending URLs of a blocked scope."""

from collections.abc import Callable

from titlecrawl.core.blocks import PageContent
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.urls.patterns import get_trap_scope
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.transitions import FilterName, Rejection
from titlecrawl.crawl.frontier.traps import TrapDetector, TrapScore
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import UrlRow

REPLAY_PAGE_COUNT = 5000

_BLOCKED_SCOPES_KEY = "cut_families"


class TrapScorer:
    def __init__(self, crawl: CrawlStore, on_queue_change: Callable[[], None]) -> None:
        """Replay the latest pages to a new detector, so that a resume does not count a trap's pages as new."""
        self._crawl, self._urls, self._on_queue_change = crawl, crawl.urls, on_queue_change
        self.detector = TrapDetector(crawl.config.trap_page_limit, crawl.db.get_metadata(_BLOCKED_SCOPES_KEY, []))
        for record in crawl.pages.list_latest(REPLAY_PAGE_COUNT):
            if row := self._urls.get(record.id):
                self.detector.record_page(row.url, crawl.pages.get_content(record), get_stored_score(row), [])

    def score_page(self, row: UrlRow, content: PageContent, links: list[str]) -> TrapScore:
        """Record the page of `row`, and return the score that its `links` inherit."""
        blocked_scope_count = len(self.detector.blocked_scopes)
        score = self.detector.record_page(row.url, content, get_stored_score(row), links)
        if len(self.detector.blocked_scopes) > blocked_scope_count:
            self._reject_pending_urls(self.detector.blocked_scopes)
        return score

    def _reject_pending_urls(self, blocked_scopes: list[str]) -> None:
        self._crawl.db.set_metadata(_BLOCKED_SCOPES_KEY, blocked_scopes)
        pending_rows = self._urls.iter_by_state(UrlState.QUEUED, UrlState.DEFERRED)
        for row in [row for row in pending_rows if row.suspected_scope and get_trap_scope(row.url) in blocked_scopes]:
            transitions.reject_url(self._urls, row, Rejection(FilterName.TRAP, row.detail))
        self._on_queue_change()


def get_stored_score(row: UrlRow) -> TrapScore:
    """Return the score that `row` inherited from its referrer."""
    return TrapScore(row.suspected_scope, row.chain_score)
