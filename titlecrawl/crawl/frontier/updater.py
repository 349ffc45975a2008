"""Writes each fetch result to crawl.db, and updates everything that depends on it.

The writes depend only on the crawl's configuration and the earlier results. Workers that replay one log of results
therefore build identical databases.
"""

from collections.abc import Sequence

from titlecrawl.core.blocks import PageContent
from titlecrawl.core.fetch_result import (
    INPUT_FILE_URLS_ENTRY_ID,
    START_REQUESTS_ENTRY_ID,
    UNLINKED_DEPTH,
    UNLINKED_URLS_ENTRY_ID,
    FetchResult,
    UrlState,
    is_transient_status,
)
from titlecrawl.core.page import Page
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.action_overflow import ActionOverflowFilter
from titlecrawl.crawl.frontier.aliases import NOT_FOUND_STATUSES, AliasVerifier
from titlecrawl.crawl.frontier.depths import DepthTracker
from titlecrawl.crawl.frontier.discovery import UrlDiscovery
from titlecrawl.crawl.frontier.filters import LinkSource, UrlFilterChain
from titlecrawl.crawl.frontier.origin_mapper import MIN_CANONICAL_COUNT, OriginMapper
from titlecrawl.crawl.frontier.queue import FrontierQueue
from titlecrawl.crawl.frontier.recheck import Recheck
from titlecrawl.crawl.frontier.redirect_patterns import RedirectPatterns
from titlecrawl.crawl.frontier.redirect_recorder import RedirectRecorder
from titlecrawl.crawl.frontier.sampling import VariantSampler
from titlecrawl.crawl.frontier.site_rules import SiteRuleUpdater
from titlecrawl.crawl.frontier.sitemaps import SitemapSeeder
from titlecrawl.crawl.frontier.trap_scores import TrapScorer
from titlecrawl.crawl.frontier.traps import ZERO_TRAP_SCORE
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import UrlRow

MAX_COOKIE_SOURCE_COUNT = 10

_PENDING_STATES = (UrlState.QUEUED, UrlState.TRAP)  # a URL can be rejected as a trap while it is in flight


class CrawlDbUpdater:
    def __init__(self, crawl: CrawlStore) -> None:
        config = crawl.config
        self._crawl, self._urls, self._pages, self._site = crawl, crawl.urls, crawl.pages, crawl.site
        self.mode = config.mode
        self.cookie_sources: dict[str, list[str]] = crawl.db.get_metadata("cookie_givers", {})
        self.failure_count = 0  # in this run
        self._redirect_patterns = None
        if self.mode.detects_redirect_patterns:
            self._redirect_patterns = RedirectPatterns(crawl, self._invalidate_queue)
        self.action_filter = ActionOverflowFilter(crawl)
        self.queue = FrontierQueue(crawl, self._redirect_patterns)
        self.depths = DepthTracker(crawl.urls, crawl.pages)
        self.aliases = AliasVerifier(crawl, self.queue.invalidate)
        self._trap_scorer = TrapScorer(crawl, self._invalidate_queue) if self.mode.detects_traps else None
        self.traps = self._trap_scorer.detector if self._trap_scorer else None
        self._sampler = None
        if self.mode.samples_parameter_variants:
            self._sampler = VariantSampler(crawl, self.aliases, self.depths, self._invalidate_queue)
        filters = UrlFilterChain(crawl, self._redirect_patterns, self.traps)
        self.discovery = UrlDiscovery(crawl, filters, self.aliases, self.depths, self._sampler)
        self._site_rules = SiteRuleUpdater(crawl, self.discovery, self._invalidate_queue)
        self._redirects = RedirectRecorder(
            crawl, self.aliases, self._site_rules, self._add_target, self.queue.invalidate
        )
        self._sitemaps = SitemapSeeder(crawl, self.discovery)
        self._origin_mapper = OriginMapper(crawl, self.discovery, self._sitemaps)
        self._recheck = Recheck(crawl) if self.mode.seeds_from_previous_crawl else None

    def start_crawl(self) -> None:
        """Queue the URLs of a new list crawl, or apply the current options to the queue of a resumed crawl."""
        if self.mode.seeds_from_list and not self._urls.last_id:
            self.discovery.add_urls(self._crawl.config.start_urls, LinkSource(0))
        else:
            self.discovery.filter_queue()
        if self._crawl.config.options.follow_actions:
            self._queue_overflow_links()
        self._propagate_depths()

    def has_work(self) -> bool:
        return bool(self.queue.in_flight_ids) or self.queue.has_next()

    def record_result(self, result: FetchResult) -> UrlRow | None:
        """Store `result` idempotently. Return its row if it is a page that is new to the crawl."""
        self.queue.finish_entry(result.entry_id)
        if result.rewrites:
            self._origin_mapper.apply_rewrites(result.rewrites)
        row = None
        if result.entry_id in (START_REQUESTS_ENTRY_ID, UNLINKED_URLS_ENTRY_ID):
            self._record_seeds(result)
        elif result.entry_id == INPUT_FILE_URLS_ENTRY_ID:
            self._record_input_file_urls(result.links)
        elif result.entry_id < 0:
            self._record_sitemap(result)
        elif result.state != UrlState.QUEUED:
            row = self._record_response(result)
            if self._redirect_patterns:
                self._redirect_patterns.record_response(result.entry_id)
        was_final = row is None or row.depth <= self.depths.final_depth
        self._propagate_depths()
        return row if was_final or row is None else self._urls.get(row.id)  # its depth may have decreased

    def finish_crawl(self) -> None:
        """Make the decisions that need the complete crawl, and free memory for the audit."""
        self._origin_mapper.infer_mapping(MIN_CANONICAL_COUNT)  # with a limit, the queue may never have emptied
        self.discovery.clear_cache()
        if self.traps:
            self.traps.clear_cache()
        self.aliases.finalize_page_urls()
        self._crawl.db.reduce_cache_size()

    def _queue_overflow_links(self) -> None:
        for page_id, links in self._crawl.action_overflow.pop_all():
            if page_row := self._urls.get(page_id):
                source = LinkSource.from_page(page_row)
                self._pages.add_links(page_id, self.discovery.add_urls(links, source))

    def _propagate_depths(self) -> None:
        self.depths.propagate_depths()
        if self.depths.is_queue_empty and self.mode.follows_links:
            self._origin_mapper.infer_mapping(min_canonical_count=MIN_CANONICAL_COUNT)
            self.depths.propagate_depths()
        while self._sampler and self._is_idle() and self._sampler.run_round():
            self.depths.propagate_depths()

    def _is_idle(self) -> bool:
        """Return whether no URL within max_depth and no sitemap is queued or in flight."""
        max_depth = self._crawl.config.options.max_depth
        has_urls = not self.depths.is_queue_empty and (max_depth is None or self.depths.final_depth <= max_depth)
        return not has_urls and not self._crawl.sitemaps.list_queued(1, include_external=True)

    def _invalidate_queue(self) -> None:
        self.queue.invalidate()
        self.discovery.clear_cache()

    def _record_seeds(self, result: FetchResult) -> None:
        is_start = result.entry_id == START_REQUESTS_ENTRY_ID
        if not (self._recheck and is_start):
            self.discovery.add_urls(
                result.links,
                LinkSource(
                    0 if is_start else UNLINKED_DEPTH, is_start=is_start, serialized_requests=result.serialized_requests
                ),
            )

    def _record_input_file_urls(self, listed_urls: list[str]) -> None:
        source = LinkSource(UNLINKED_DEPTH, is_input_file=True)
        for url in self._site.rewrites.apply_to_all(listed_urls):
            row = self._urls.find(url)
            if self._site.scope.should_follow(url) and not (row and row.state == UrlState.ACTION):
                self._add_target(url, source)

    def _record_sitemap(self, result: FetchResult) -> None:
        sitemap = self._crawl.sitemaps.get(-result.entry_id)
        if sitemap and sitemap.state == UrlState.QUEUED:
            sitemap = sitemap._replace(state=result.state, status=result.status, detail=result.detail)
            self._crawl.sitemaps.save_outcome(sitemap)
            self._sitemaps.add_contents(sitemap, result.links, result.sitemaps, result.alternates)

    def _record_response(self, result: FetchResult) -> UrlRow | None:
        row = self._urls.get(result.entry_id)
        if row is None or row.state not in _PENDING_STATES:
            return None
        if result.new_cookie_names and len(self.cookie_sources) < MAX_COOKIE_SOURCE_COUNT:
            self.cookie_sources.setdefault(row.url, result.new_cookie_names)
            self._crawl.db.set_metadata("cookie_givers", self.cookie_sources)
        is_conclusive = result.state != UrlState.NETWORK and not is_transient_status(result.status)
        direct_page = result.page if result.url == row.url else None
        if self.mode.follows_links and is_conclusive and self.aliases.clean_urls.record_sample(row, direct_page):
            self.queue.invalidate()
        if row.url != result.url and not (row := self._redirects.resolve_final_row(row, result.url)):
            return None
        if result.page:
            return self._record_page(row, result, result.page)
        if result.state == UrlState.REDIRECT and result.target:
            self._redirects.record_unfollowed_redirect(row, result.target, result.status)
        else:
            self._record_non_page(row, result)
        return None

    def _record_non_page(self, row: UrlRow, result: FetchResult) -> None:
        transitions.mark_non_page(
            self._urls, row, result.state, status=result.status, detail=result.detail, target=result.target
        )
        self.failure_count += result.state not in (UrlState.FILE, UrlState.ROBOTS, UrlState.DROPPED, UrlState.ACTION)
        if result.state == UrlState.DROPPED and self.mode.follows_links:  # the pages that it links still count
            self.discovery.add_cached_links(result.known_link_ids, LinkSource.from_page(row))
            self.discovery.add_urls(
                result.links,
                LinkSource.from_page(row)._replace(
                    state_changing_links=result.state_changing_links, serialized_requests=result.serialized_requests
                ),
            )
            self._enqueue_sitemaps(row, result)
            return
        self.aliases.retry_other_variant(row)
        if result.status in NOT_FOUND_STATUSES:
            self._site_rules.drop_rules(self.aliases.compare_content(row, None).disproved_rules)
            if self._recheck and self.mode.follows_links:
                self._recheck.record_missing_page(row)

    def _record_page(self, row: UrlRow, result: FetchResult, page: Page) -> UrlRow | None:
        duplicate_row, disproved_rules = self.aliases.compare_content(row, PageContent(page, result.blocks))
        if duplicate_row and not self.aliases.should_replace(row, duplicate_row):
            self._mark_alias(row, page, page_row=duplicate_row)
            return None
        if duplicate_row and (replaced_record := self._pages.get(duplicate_row.id)):
            self._pages.remove(duplicate_row.id)
            self._mark_alias(duplicate_row, replaced_record.page, page_row=row)
            row = row._replace(depth=min(row.depth, duplicate_row.depth))
        elif self._pages.count == self._crawl.config.options.max_pages:  # another worker reached the limit
            return None
        source = self._build_link_source(row, page, result)
        transitions.mark_page(
            self._urls, row, result.status, is_redundant=source.trap_score.suspected_scope is not None
        )
        self._site_rules.drop_rules(disproved_rules)
        last_known_id = self._urls.last_id
        linked_ids = self._follow_links(result, source)
        if self._recheck:
            self._recheck.record_page(row, page, linked_ids, last_known_id)
        self._pages.add(
            row.id,
            page,
            blocks=result.blocks,
            linked_ids=linked_ids,
            tracked_links=result.tracked_links,
            all_links=result.all_links,
            title_sources=result.title_sources,
        )
        self._crawl.anchor_texts.add_lines(result.anchor_texts)
        self._crawl.action_overflow.add_urls(row.id, result.overflow_links)
        self.aliases.clean_urls.skip_clean_url(row, page)
        if self._sampler:
            self._sampler.add_page(row)
        if self.mode.follows_links:
            self._origin_mapper.record_page(row.id, row.url, page, result.external_links)
            self._enqueue_sitemaps(row, result)
        canonical = self._recheck and self._site.get_non_self_canonical(row.url, page)
        if canonical and self._site.can_request(canonical):
            self._add_target(canonical, source)
        return None if duplicate_row else row

    def _mark_alias(self, alias_row: UrlRow, page: Page, page_row: UrlRow) -> None:
        has_canonical = self._site.get_non_self_canonical(alias_row.url, page) and not page.canonical_error
        transitions.mark_alias(self._urls, alias_row, page_row.url, has_canonical=bool(has_canonical))
        self.depths.decrease_depth(page_row, alias_row.depth, alias_row.found_on)
        if alias_row.in_sitemap:
            self._urls.update(page_row, in_sitemap=True)

    def _build_link_source(self, row: UrlRow, page: Page, result: FetchResult) -> LinkSource:
        trap_score = ZERO_TRAP_SCORE
        if self._trap_scorer:
            trap_score = self._trap_scorer.score_page(row, PageContent(page, result.blocks), result.links)
        return LinkSource(
            min(row.depth + 1, UNLINKED_DEPTH),
            row.url,
            trap_score=trap_score,
            is_nofollow=page.noindex and page.nofollow and row.depth > 0,
            state_changing_links=result.state_changing_links,
            serialized_requests=result.serialized_requests,
        )

    def _follow_links(self, result: FetchResult, source: LinkSource) -> Sequence[int]:
        """Return the IDs of the rows that the page links."""
        links = self._site.rewrites.apply_to_all(result.links)
        if self._site.rules.dropped_rules:
            links = links + self._site_rules.select_untrusted_links(result.tracked_links)
        self.discovery.add_cached_links(result.known_link_ids, source)
        return result.known_link_ids + self.discovery.add_urls(links, source)

    def _enqueue_sitemaps(self, row: UrlRow, result: FetchResult) -> None:
        if row.depth == 0 and self._crawl.config.options.sitemaps:
            self._sitemaps.add_initial_sitemaps(row.url, result.sitemaps)

    def _add_target(self, url: str, source: LinkSource) -> UrlRow:
        """Add a listed URL, or the target of a redirect or a canonical. A recheck fetches it again."""
        row = self.discovery.add_url(url, source)
        if self._recheck is None:
            return row
        self._recheck.refresh_urls([row.id])
        return self._urls.get(row.id) or row
