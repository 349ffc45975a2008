"""Adds each discovered URL to crawl.db: the filters run first, then alias detection, then sampling."""

from titlecrawl.core.fetch_result import UNLINKED_DEPTH, UrlState
from titlecrawl.core.urls.state_changes import StateChangeKind, has_state_change_kind
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.aliases import AliasVerifier
from titlecrawl.crawl.frontier.depths import DepthTracker
from titlecrawl.crawl.frontier.filters import LinkSource, UrlFilterChain
from titlecrawl.crawl.frontier.sampling import VariantSampler
from titlecrawl.crawl.frontier.transitions import FilterName
from titlecrawl.crawl.frontier.traps import ZERO_TRAP_SCORE
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import UrlKey, UrlRow

MAX_CACHED_URL_COUNT = 150_000  # a URL that is not cached costs a query


class UrlDiscovery:
    def __init__(
        self,
        crawl: CrawlStore,
        filters: UrlFilterChain,
        aliases: AliasVerifier,
        depths: DepthTracker,
        sampler: VariantSampler | None,
    ) -> None:
        self._urls, self._site = crawl.urls, crawl.site
        self._filters, self._aliases, self._depths, self._sampler = filters, aliases, depths, sampler
        self.id_by_url: dict[str, int] = {}  # a cache of the rows of which a further link can change only the depth
        self._max_cached_depth = 0  # an upper bound, which `clear_cache` keeps for the results in flight

    def add_urls(self, urls: list[str], source: LinkSource) -> list[int]:
        """Add `urls` and return their row IDs. Clean URLs are added first, so that they are the fetched variants."""
        if len(self.id_by_url) > MAX_CACHED_URL_COUNT:
            self.clear_cache()
        normalize_url = self._site.canonicalizer.normalize_url
        row_ids, variant_urls = [], []
        for url in urls:
            if normalize_url(url).applied_rules:
                variant_urls.append(url)
            else:
                row_ids.append(self.add_url(url, source).id)
        return row_ids + [self.add_url(url, source).id for url in variant_urls]

    def add_url(self, url: str, source: LinkSource) -> UrlRow:
        """Insert or update the row of `url`, and return it."""
        key = self._urls.get_key(url)
        variant = self._urls.find_by_fingerprint(key.fingerprint)
        known = variant and (variant if variant.url == url else self._urls.find_by_key(key))
        row = self._update_known_url(known, source) if known else self._insert_url(url, key, variant, source)
        if url in source.serialized_requests and row.state != UrlState.PAGE:
            self._urls.save_request(row, source.serialized_requests[url])
        depth = min(row.depth, source.depth)
        if depth < UNLINKED_DEPTH:
            self._max_cached_depth = max(self._max_cached_depth, depth)
        is_cacheable = depth < UNLINKED_DEPTH or self._depths.final_depth == UNLINKED_DEPTH
        if is_cacheable and not self._is_rejection_reversible(row, source):
            self.id_by_url[url] = row.id
        return row

    def add_cached_links(self, row_ids: list[int], source: LinkSource) -> None:
        """Apply the links to `row_ids`, which come from `id_by_url`. A breadth-first crawl rarely needs the query."""
        if source.depth < self._max_cached_depth:
            self._depths.decrease_depths(row_ids, source.depth, source.found_on)

    def clear_cache(self) -> None:
        self.id_by_url.clear()

    def filter_queue(self) -> None:
        """Filter the pending URLs again on a resume, since the options or the release may have changed."""
        for row in list(self._urls.iter_by_state(UrlState.QUEUED, UrlState.DEFERRED)):
            if row.depth > 0 and (rejection := self._filters.check_queued_url(row)):
                transitions.reject_url(self._urls, row, rejection)

    def _insert_url(self, url: str, key: UrlKey, variant: UrlRow | None, source: LinkSource) -> UrlRow:
        """Insert the new `url`. `variant` is any row that has its fingerprint."""
        rejection = self._filters.check_link(url, source, in_sitemap=source.is_sitemap)
        decision = None
        if variant and not rejection and not self._is_left_to_sampler(url, source):
            decision = self._aliases.classify_variant(url, key, variant)
        row = UrlRow(
            id=self._urls.last_id + 1,
            url=url,
            state=UrlState.QUEUED,
            depth=source.depth,
            found_on=source.found_on,
            target=None,
            status=None,
            detail=None,
            is_variant=variant is not None and not rejection,
            redirect_count=source.redirect_count,
            suspected_scope=source.trap_score.suspected_scope,
            chain_score=source.trap_score.chain_score,
            pattern_id=None,
            in_sitemap=source.is_sitemap,
            fingerprint=key.fingerprint,
        )
        if rejection:
            return transitions.insert_rejected(self._urls, row, key, rejection, has_variant=variant is not None)
        if decision and not decision.should_fetch:
            row = transitions.insert_merged(self._urls, row, key, decision.known_variant.url)
            self._depths.decrease_depth(decision.known_variant, source.depth, source.found_on)
            return row
        transitions.insert_queued(self._urls, row, key, has_variant=variant is not None)
        if decision and decision.sampled_rules:
            self._urls.update(row, rule=decision.sampled_rules)
        return self._filter_new_variant(row, source)

    def _is_left_to_sampler(self, url: str, source: LinkSource) -> bool:
        """Return whether a sampling round decides if the new `url` is an alias."""
        if self._sampler is None or source.bypasses_sampling:
            return False
        return self._sampler.is_deferred_permutation(url, source.found_on)

    def _update_known_url(self, row: UrlRow, source: LinkSource) -> UrlRow:
        """Apply another link to `row`, which is queued if that link reverses its rejection."""
        self._depths.decrease_depth(row, source.depth, source.found_on)
        if source.is_sitemap and not row.in_sitemap:
            self._urls.update(row, in_sitemap=True)
        if row.state in (UrlState.DEFERRED, UrlState.SAMPLED):
            return self._update_known_variant(row, source)
        if row.state not in (UrlState.TRAP, UrlState.ACTION):
            return row
        if row.state == UrlState.TRAP and source.trap_score != ZERO_TRAP_SCORE:
            return row
        if has_state_change_kind(row.detail, StateChangeKind.ANONYMOUS):  # it has been requested
            return row
        in_sitemap = source.is_sitemap or row.in_sitemap
        if has_state_change_kind(row.detail, StateChangeKind.REDIRECT) and not (in_sitemap or source.is_start):
            return row
        if self._filters.check_link(row.url, source, in_sitemap=in_sitemap):
            return row
        # The scheduler passes this detail to the downloader; see meta.ACTION_MARKUP.
        keep_detail = source.is_sitemap and has_state_change_kind(row.detail, StateChangeKind.MARKUP)
        row = transitions.requeue_url(self._urls, row, keep_detail=keep_detail)
        return row if in_sitemap else self._filter_new_variant(row, source)

    def _filter_new_variant(self, row: UrlRow, source: LinkSource) -> UrlRow:
        """Take the queued `row` off the queue if it may be a variant of another page."""
        if self._sampler is None or source.bypasses_sampling:
            return row
        return self._sampler.filter_new_url(row, source.found_on, is_nofollow=source.is_nofollow)

    def _update_known_variant(self, row: UrlRow, source: LinkSource) -> UrlRow:
        """Queue the deferred or sampled `row` if `source` shows that it is a page of its own."""
        if self._sampler is None:
            return row
        rejection = self._filters.check_link(row.url, source, in_sitemap=source.is_sitemap)
        if rejection and rejection.filter_name != FilterName.TRAP:  # the trap score of its first link applies
            return row
        if source.bypasses_sampling:
            return self._sampler.queue_as_page(row)
        return self._sampler.update_known_url(row, source.found_on, is_nofollow=source.is_nofollow)

    def _is_rejection_reversible(self, row: UrlRow, source: LinkSource) -> bool:
        """Return whether a link from another page could still queue `row`."""
        if self._sampler and row.state in (UrlState.DEFERRED, UrlState.SAMPLED):
            return self._sampler.is_referrer_dependent(row)
        return (
            row.state == UrlState.TRAP
            or has_state_change_kind(row.detail, StateChangeKind.MARKUP)
            or bool(source.trap_score.suspected_scope)
        )
