"""The ordered URL filters that decide whether a discovered URL is requested. The first rejection is final.

To add a filter, give it a FilterName and a state in transitions.py, and append it in UrlFilterChain.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple, Self

from titlecrawl.core.fetch_result import UNLINKED_DEPTH
from titlecrawl.core.site import Site
from titlecrawl.core.urls.state_changes import StateChangeKind, StateChangeMatch
from titlecrawl.crawl.frontier.redirect_patterns import RedirectPatterns
from titlecrawl.crawl.frontier.transitions import FilterName, Rejection
from titlecrawl.crawl.frontier.traps import ZERO_TRAP_SCORE, TrapDetector, TrapScore
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import UrlRow


class LinkSource(NamedTuple):
    """The context in which a URL was discovered."""

    depth: int
    found_on: str | None = None
    redirect_count: int = 0  # consecutive redirects that led to the URL
    trap_score: TrapScore = ZERO_TRAP_SCORE
    is_start: bool = False  # a start URL bypasses every filter
    is_sitemap: bool = False
    is_nofollow: bool = False  # the referrer is noindex and nofollow
    state_changing_links: Mapping[str, str] = {}  # see ParseResult.state_changing_links
    is_listed_variant: bool = False  # a URL from a sitemap or the urls file redirects to it, only to normalize itself
    serialized_requests: Mapping[str, str] = {}  # see FrontierEntry.serialized_request
    is_input_file: bool = False  # the traffic or new_titles file lists the URL

    @property
    def bypasses_sampling(self) -> bool:
        return self.is_start or self.is_sitemap or self.is_input_file

    @classmethod
    def from_page(cls, page_row: UrlRow) -> Self:
        """Return the source of the links on the page of `page_row`."""
        return cls(min(page_row.depth + 1, UNLINKED_DEPTH), page_row.url)


# The last argument is `is_listed`: a sitemap or the urls file lists the URL.
type UrlFilter = Callable[[str, LinkSource, bool], Rejection | None]


class UrlFilterChain:
    def __init__(
        self, crawl: CrawlStore, redirect_patterns: RedirectPatterns | None, traps: TrapDetector | None
    ) -> None:
        mode = crawl.config.mode
        self._is_list_mode = mode.seeds_from_list
        self._url_filters: list[UrlFilter] = [  # these need only the URL
            partial(_filter_scope, crawl.site),
            partial(_filter_state_changing_url, crawl.site, self._is_list_mode),
        ]
        self._filters = self._url_filters.copy()
        if mode.skips_state_changing_urls:
            self._filters.append(_filter_state_changing_markup)
        if redirect_patterns:
            self._filters.append(partial(_filter_redirect_pattern, redirect_patterns))
        if traps:
            self._filters.append(partial(_filter_trap, traps))

    def check_link(self, url: str, source: LinkSource, *, in_sitemap: bool) -> Rejection | None:
        """Return the first rejection of `url`, or None if every filter accepts it."""
        if source.is_start:
            return None
        is_listed = in_sitemap or source.is_listed_variant or (self._is_list_mode and not source.redirect_count)
        return _apply_filters(self._filters, url, source, is_listed)

    def check_queued_url(self, row: UrlRow) -> Rejection | None:
        """Return the first rejection of `row` by a filter that does not depend on the referrer."""
        return _apply_filters(self._url_filters, row.url, LinkSource(row.depth), row.in_sitemap)


def _apply_filters(filters: Iterable[UrlFilter], url: str, source: LinkSource, is_listed: bool) -> Rejection | None:
    for url_filter in filters:
        if rejection := url_filter(url, source, is_listed):
            return rejection
    return None


def _filter_scope(site: Site, url: str, source: LinkSource, is_listed: bool) -> Rejection | None:
    """Reject a URL that an option such as `exclude` puts out of scope."""
    option = site.scope.get_excluding_option(url)
    return Rejection(FilterName.SCOPE, option) if option else None


def _filter_state_changing_url(
    site: Site, is_list_mode: bool, url: str, source: LinkSource, is_listed: bool
) -> Rejection | None:
    """Reject a state-changing URL. The urls file overrides any evidence, and a sitemap any but a token."""
    match = site.detect_state_change(url)
    if match is None or (is_listed and (is_list_mode or match.kind is not StateChangeKind.TOKEN)):
        return None
    return Rejection(FilterName.STATE_CHANGING_URL, match.detail)


def _filter_state_changing_markup(url: str, source: LinkSource, is_listed: bool) -> Rejection | None:
    """Reject an unlisted URL whose link has an attribute such as `data-method`."""
    if is_listed or not (markup := source.state_changing_links.get(url)):
        return None
    return Rejection(FilterName.STATE_CHANGING_MARKUP, StateChangeMatch(StateChangeKind.MARKUP, markup).detail)


def _filter_redirect_pattern(
    patterns: RedirectPatterns, url: str, source: LinkSource, is_listed: bool
) -> Rejection | None:
    """Reject an unlisted URL whose URL pattern has only redirected."""
    return None if is_listed else patterns.check_url(url, source.found_on)


def _filter_trap(traps: TrapDetector, url: str, source: LinkSource, is_listed: bool) -> Rejection | None:
    return Rejection(FilterName.TRAP) if traps.is_trap(url, source.trap_score) else None
