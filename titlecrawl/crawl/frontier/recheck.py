"""Selects the URLs that a recheck fetches again, so that no group mixes a fresh page with a stale one."""

from collections.abc import Collection, Iterable

from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.page import Page
from titlecrawl.crawl.frontier import transitions
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.stale import StaleUrls
from titlecrawl.store.urls import UrlRow

_FAILED_STATES = (
    UrlState.STATUS,
    UrlState.NETWORK,
    UrlState.REDIRECT_LOOP,
    UrlState.TOO_LARGE,
    UrlState.NEEDS_BROWSER,
    UrlState.ERROR,
)
# Any other state was decided without a request, and UrlDiscovery reconsiders it when the URL is linked again.
_REFRESHABLE_STATES = (
    *_FAILED_STATES,
    UrlState.PAGE,
    UrlState.ALIAS,
    UrlState.REDIRECT,
    UrlState.OFFSITE_REDIRECT,
    UrlState.FILE,
    UrlState.DROPPED,
    UrlState.LIMIT,
)


class Recheck:
    def __init__(self, crawl: CrawlStore) -> None:
        self._urls, self._pages, self._sitemaps = crawl.urls, crawl.pages, crawl.sitemaps
        self._stale = StaleUrls(crawl.db)
        self._was_truncated = next(crawl.urls.iter_by_state(UrlState.LIMIT), None) is not None
        self._has_requeued_sitemaps = False

    def refresh_urls(self, row_ids: Iterable[int]) -> None:
        """Requeue the stale rows among `row_ids`, their URL variants, and every page that shared a title with one."""
        pending_ids = list(row_ids)
        while pending_ids:
            row = self._urls.get(pending_ids.pop())
            if row is None or not self._stale.is_stale(row.id):
                continue
            if row.state in _REFRESHABLE_STATES:
                if record := self._pages.get(row.id):
                    pending_ids += self._stale.pop_pages_with_title(record.page.title)
                    self._pages.invalidate(row.id)
                transitions.requeue_url(self._urls, row)
            pending_ids += [
                other.id for other in self._urls.list_other_variants(row) if other.state in _REFRESHABLE_STATES
            ]

    def record_page(self, row: UrlRow, page: Page, linked_ids: Collection[int], last_known_id: int) -> None:
        """Requeue the pages that share the title of `page`, and the targets of its new links.

        Call this before the page is stored, since `linked_ids` is compared with its stored links. A row above
        `last_known_id` was first discovered on this page.
        """
        self.refresh_urls(self._stale.pop_pages_with_title(page.title))
        if previous_ids := self._pages.get_link_ids(row.id):
            self.refresh_urls(set(linked_ids).difference(previous_ids))
            return
        # The page is new, or comes from format 1, which stored no links. Its navigation must not refetch the site.
        linked_rows = list(filter(None, map(self._urls.get, linked_ids)))
        self.refresh_urls(linked.id for linked in linked_rows if linked.state in _FAILED_STATES)
        for linked in linked_rows if self._was_truncated else ():
            if linked.state in (UrlState.QUEUED, UrlState.DEFERRED) and linked.id > last_known_id:
                transitions.mark_limited(self._urls, linked)  # it may lead to every URL beyond the limit

    def record_missing_page(self, row: UrlRow) -> None:
        """Requeue the page and the sitemaps that led to `row`. If it has moved, they name its new URL."""
        if referrer := row.found_on and self._urls.find(row.found_on):
            self.refresh_urls([referrer.id])
        if row.in_sitemap and not self._has_requeued_sitemaps:
            self._has_requeued_sitemaps = True
            for sitemap in self._sitemaps.list_all():
                if sitemap.state == UrlState.FILE:
                    self._sitemaps.requeue(sitemap)
