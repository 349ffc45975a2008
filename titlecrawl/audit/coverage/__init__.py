"""Determines whether the crawl is complete, and lists the URLs that were not audited."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from titlecrawl.audit.baseline import Baseline
from titlecrawl.audit.coverage.aliases import Alias, find_aliases
from titlecrawl.audit.coverage.details import format_detail
from titlecrawl.audit.interstitials import Interstitial
from titlecrawl.audit.links import Inlinks, LinkGraph
from titlecrawl.core import urls
from titlecrawl.core.fetch_result import UrlState, is_transient_status
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.urls.rewrites import remove_parameters
from titlecrawl.core.urls.state_changes import StateChangeKind, has_state_change_kind
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.page_results import PageResultStore
from titlecrawl.store.sitemaps import SitemapRow
from titlecrawl.store.stale import count_stale_pages

MIN_TOKEN_URLS_PER_PAGE = 3  # skipped URLs that differ only in their query
URL_CACHE_ENTRY_COUNT = 10_000

_REASON_FOR_STATE: dict[str, str] = {
    UrlState.QUEUED: UrlState.LIMIT,
    UrlState.DEFERRED: UrlState.LIMIT,
    UrlState.PAGE: UrlState.STATUS,
    UrlState.REDIRECT: UrlState.STATUS,
}
_INCOMPLETE_CRAWL_STATES = (
    UrlState.LIMIT,
    UrlState.TRAP,
    UrlState.NEEDS_BROWSER,
    UrlState.NETWORK,
    UrlState.TOO_LARGE,
    UrlState.ERROR,
)


class UncheckedUrl(NamedTuple):
    """A discovered URL that was not audited. The field names are keys of report.json."""

    url: str
    reason: str
    status: int | None
    found_on: str | None
    detail: str | None
    links: int  # the inlink count
    linked_from: list[str]  # the first inlinks


class Coverage:
    def __init__(
        self,
        crawl: CrawlStore,
        queries: AuditQueries,
        interstitials: list[Interstitial],
        page_results: PageResultStore,
        link_graph: LinkGraph,
    ) -> None:
        self._crawl, self._queries, self._link_graph = crawl, queries, link_graph
        self.page_count = queries.count_pages()
        # The pages, out of page_count, that a recheck took from the previous crawl.
        self.stored_page_count = count_stale_pages(crawl.db) if crawl.config.mode.seeds_from_previous_crawl else 0
        self._are_aliases_stored = False  # only the report's files need them
        self.untitled_page_count = page_results.count_untitled()
        self.excluded_url_counts = queries.count_skipped()
        self.interstitial_warnings = [interstitial.warning for interstitial in interstitials if interstitial.warning]
        start_url_warnings = (
            [interstitial.warning for interstitial in interstitials if interstitial.blocks_start_url]
            if crawl.config.mode.has_start_page
            else []
        )
        self.primary_interstitial_warning = next(iter(start_url_warnings or self.interstitial_warnings), None)
        self.cannot_audit = bool(start_url_warnings) or (
            bool(self.primary_interstitial_warning) and not self.page_count
        )
        unchecked_counts: Counter[tuple[str, int | None]] = Counter()
        for state, status, url_count in queries.count_unchecked():
            unchecked_counts[
                str(_REASON_FOR_STATE.get(state, state)), status if state == UrlState.STATUS else None
            ] += url_count
        if overflow_count := crawl.action_overflow.count_urls():
            unchecked_counts[UrlState.ACTION.value, None] += overflow_count
        self.unchecked_counts = dict(sorted(unchecked_counts.items(), key=lambda item: (-item[1], str(item[0]))))
        self.failed_sitemaps = [sitemap for sitemap in crawl.sitemaps.list_all() if _is_failed_sitemap(sitemap)]
        self.has_navigation_skipped_as_state_changing = self._is_navigation_skipped_as_state_changing()
        self.is_complete = not (
            self.interstitial_warnings
            or crawl.db.get_metadata("fault")
            or self.has_navigation_skipped_as_state_changing
            or any(
                reason in _INCOMPLETE_CRAWL_STATES or is_transient_status(status)
                for reason, status in self.unchecked_counts
            )
            or any(is_transient_status(row.status) for row in crawl.urls.iter_by_state(UrlState.ROBOTS))
            or any(not sitemap.guessed for sitemap in self.failed_sitemaps)
            or any(sitemap.state in (UrlState.QUEUED, UrlState.LIMIT) for sitemap in crawl.sitemaps.list_all())
        )

    @property
    def first_internal_error_url(self) -> UncheckedUrl | None:
        """The first URL that was not audited because of an internal error."""
        rows = self.iter_unchecked() if (UrlState.ERROR, None) in self.unchecked_counts else ()
        return next((row for row in rows if row.reason == UrlState.ERROR), None)

    def has_queued_url_within_depth(self, depth: int) -> bool:
        return bool(self._crawl.urls.list_queued_linked(depth, 1, is_depth_first=False))

    def has_too_few_pages(self, baseline: Baseline) -> bool:
        """Return whether the crawl has fewer than half as many pages as `baseline`."""
        return baseline.is_much_larger_than(self.page_count)

    def iter_unchecked(self) -> Iterator[UncheckedUrl]:
        get_url = self._create_url_getter()
        for row in self._queries.iter_unchecked():
            source_urls = list(map(get_url, self._inlinks.source_page_ids.get(row.id, ())))
            if not source_urls and row.found_on:
                source_urls = [row.found_on]
            detail = (
                "it returned an interstitial"
                if row.state == UrlState.PAGE
                else row.detail and format_detail(row.detail)
            )
            reason = str(_REASON_FOR_STATE.get(row.state, row.state))
            inlink_count = self._inlinks.counts[row.id] or len(source_urls)
            yield UncheckedUrl(
                row.url, reason, row.status, source_urls[0] if source_urls else None, detail, inlink_count, source_urls
            )

    def iter_aliases(self) -> Iterator[Alias]:
        if not self._are_aliases_stored:
            self._queries.set_aliases(find_aliases(self._crawl))
            self._are_aliases_stored = True
        return (
            Alias(url, same_as, rule, bool(verified)) for url, same_as, rule, verified in self._queries.iter_aliases()
        )

    def iter_redirects(self) -> Iterator[tuple[str, str]]:
        """Yield each URL that redirects within the site, with its target."""
        return ((row.url, row.target) for row in self._crawl.urls.iter_by_state(UrlState.REDIRECT) if row.target)

    def iter_sitemap_only_urls(self) -> Iterator[str]:
        return (url for _, url in self._queries.iter_orphans())

    def iter_orphans(self) -> Iterator[tuple[str, int, list[str]]]:
        """Yield each page that links do not reach from the start URL, with its inlink count and first inlinks."""
        get_url = self._create_url_getter()
        inlinks = self._link_graph.get_inlinks({page_id for page_id, _ in self._queries.iter_orphans()})
        for page_id, url in self._queries.iter_orphans():
            yield url, inlinks.counts[page_id], list(map(get_url, inlinks.source_page_ids.get(page_id, ())))

    def _create_url_getter(self) -> Callable[[int], str]:
        return lru_cache(maxsize=URL_CACHE_ENTRY_COUNT)(
            lambda page_id: row.url if (row := self._crawl.urls.get(page_id)) else ""
        )

    @cached_property
    def _inlinks(self) -> Inlinks:
        return self._link_graph.get_inlinks({row.id for row in self._queries.iter_unchecked()})

    def _is_navigation_skipped_as_state_changing(self) -> bool:
        """Return whether the URLs skipped for a token outnumber the crawled pages, so that they are navigation."""
        undiscovered_urls = set()
        for row in self._crawl.urls.iter_by_state(UrlState.ACTION):
            if has_state_change_kind(row.detail, StateChangeKind.TOKEN):
                token_names = tuple(
                    name
                    for name, value in urls.get_query_parameters(row.url)
                    if classify_parameter(name, value) is ParameterRole.TOKEN
                )
                if not self._crawl.urls.find_final_row(clean_url := remove_parameters(row.url, token_names)):
                    undiscovered_urls.add(clean_url)
        return bool(undiscovered_urls) and (
            len(set(map(urls.get_path, undiscovered_urls))) >= self.page_count
            or len(undiscovered_urls) >= MIN_TOKEN_URLS_PER_PAGE * self.page_count
        )


def _is_failed_sitemap(sitemap: SitemapRow) -> bool:
    """Return whether `sitemap` could not be read. It is no failure if a guessed sitemap does not exist."""
    if sitemap.state in (UrlState.QUEUED, UrlState.LIMIT, UrlState.SKIPPED):
        return False
    if sitemap.guessed:
        return sitemap.state in (UrlState.NETWORK, UrlState.TOO_LARGE, UrlState.ERROR) or is_transient_status(
            sitemap.status
        )
    return sitemap.state != UrlState.FILE or sitemap.detail is not None
