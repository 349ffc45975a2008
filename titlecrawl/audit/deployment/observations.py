"""Looks up the response that a crawl received for a URL, from its frontier or from a probe."""

from typing import NamedTuple

from titlecrawl.core.fetch_result import HAS_CANONICAL, UrlState
from titlecrawl.core.probe_results import UnlinkedPage
from titlecrawl.core.urls.page_types import is_login_url
from titlecrawl.core.urls.state_changes import StateChangeKind, has_state_change_kind
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.probe_results import load_probe_results
from titlecrawl.store.stale import is_stale_row
from titlecrawl.store.urls import UrlRow

GONE_STATUSES = (404, 410)

_REDIRECT_STATES = (UrlState.REDIRECT, UrlState.OFFSITE_REDIRECT, UrlState.REDIRECT_LOOP)


class Observation(NamedTuple):
    """The response for one URL: a page, a redirect, a file that is not HTML, or a 404 or 410."""

    status: int | None  # 200 for a meta refresh; None for a redirect that the downloader followed itself
    redirect_url: str | None = None
    is_page: bool = False
    title: str | None = None
    noindex: bool = False
    canonical: str | None = None  # a valid canonical to another URL
    page_id: int | None = None  # None for a probed page

    @property
    def target_url(self) -> str | None:
        return self.redirect_url or self.canonical


class UrlObserver:
    def __init__(self, crawl: CrawlStore, queries: AuditQueries, *, includes_stale: bool = False) -> None:
        """`includes_stale` also accepts the responses that a recheck copied from the previous crawl."""
        self._crawl, self._queries = crawl, queries
        self._skips_stale = crawl.config.mode.seeds_from_previous_crawl and not includes_stale
        self._probed_pages = load_probe_results(crawl.db).unlinked_pages

    def get_observation(self, url: str) -> Observation | None:
        """Return the response for `url`, or None if it was not fetched, failed, or was an interstitial or a login."""
        observation = self._get_crawled_observation(url)
        if (observation is None or observation.status is None) and (probed := self._probed_pages.get(url)):
            return _convert_probe_result(probed) or observation
        return observation

    def needs_probe(self, url: str) -> bool:
        """Return whether the crawl left the response for `url` unknown, although a request could determine it."""
        row = self._find_row(url)
        return (
            row is None
            or row.state in (UrlState.MERGED, UrlState.SAMPLED, UrlState.DEFERRED)
            or (row.state in _REDIRECT_STATES and row.status is None)
            # Deployed redirects can give former pages a URL pattern that only redirects to one URL.
            or (row.state == UrlState.ACTION and has_state_change_kind(row.detail, StateChangeKind.REDIRECT))
        )

    def _find_row(self, url: str) -> UrlRow | None:
        row = self._crawl.urls.find(url)
        return None if row and self._skips_stale and is_stale_row(self._crawl.db, row.id) else row

    def _get_crawled_observation(self, url: str) -> Observation | None:
        row = self._find_row(url)
        if row is None or self._queries.is_interstitial(row.id):
            return None
        if row.state in _REDIRECT_STATES and row.target:
            chain = self._crawl.urls.get_redirect_chain(url)
            is_blocked = self._queries.is_interstitial(chain[-1].id) or any(
                hop.target and is_login_url(hop.target) for hop in chain
            )
            return None if is_blocked else Observation(row.status, row.target)
        if row.state == UrlState.FILE or (row.state == UrlState.STATUS and row.status in GONE_STATUSES):
            return Observation(row.status)
        return self._get_page_observation(row) if row.state in (UrlState.PAGE, UrlState.ALIAS) else None

    def _get_page_observation(self, row: UrlRow) -> Observation | None:
        """Return the page of `row`. An alias has no stored fields, so it takes those of the page that it equals."""
        pages, is_alias = self._crawl.pages, row.state == UrlState.ALIAS
        record = pages.find_by_url(row.url) if is_alias else pages.get(row.id)
        if record is None:
            return None
        page = record.page
        canonical = None if page.canonical_error else self._crawl.site.get_non_self_canonical(record.url, page)
        if is_alias:
            canonical = (canonical or record.url) if row.detail == HAS_CANONICAL else None
        return Observation(row.status or 200, None, True, page.title, bool(page.noindex), canonical, record.id)


def _convert_probe_result(probed: UnlinkedPage) -> Observation | None:
    if probed.group is None or probed.status is None:  # formats 1 and 2 stored no status
        return None
    if probed.change == "redirected":
        return Observation(probed.status, probed.target_url)
    is_page = bool(probed.group or probed.change)
    return Observation(probed.status, None, is_page, probed.title, probed.change == "hidden", probed.target_url)
