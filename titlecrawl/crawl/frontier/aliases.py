"""Verifies that URL variants with one fingerprint are one page, so that a wrong normalization rule loses no page."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from titlecrawl.core import blocks
from titlecrawl.core.blocks import PageContent
from titlecrawl.core.canonical import FINITE_RULES
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.clean_urls import CleanUrlVerifier
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import UrlKey, UrlRow

SAMPLES_PER_RULE = 8
SAMPLES_PER_PAGE = 3
MAX_FAILED_VARIANT_COUNT = 25  # after this many variants of a URL fail, the others are presumed to fail
MAX_UNTRUSTED_REQUESTS = 100  # per page whose clean URL the site never links
NOT_FOUND_STATUSES = (400, 404, 410)

_PENDING_STATES = (UrlState.QUEUED, UrlState.DEFERRED)
_SUCCESS_STATES = (UrlState.PAGE, UrlState.REDIRECT, UrlState.FILE)


class VariantDecision(NamedTuple):
    known_variant: UrlRow  # a URL variant that was discovered earlier
    should_fetch: bool = True  # if not, the new URL is merged with `known_variant`
    sampled_rules: str | None = None  # the rules that its request will verify


class VariantComparison(NamedTuple):
    duplicate_of: UrlRow | None  # the URL variant that returned the same page
    disproved_rules: list[str]


class AliasVerifier:
    def __init__(self, crawl: CrawlStore, on_queue_change: Callable[[], None]) -> None:
        self._on_queue_change = on_queue_change
        self._urls, self._pages, self._site = crawl.urls, crawl.pages, crawl.site
        self._should_verify = crawl.config.options.verify_aliases
        self.clean_urls = CleanUrlVerifier(crawl)
        self._sample_count_by_rule: Counter[str] = Counter()
        self._sample_count_by_page: Counter[bytes] = Counter()
        self._boilerplate_hashes: frozenset[int] | None = None
        for rules, fingerprint, _ in crawl.urls.iter_alias_samples():
            self._reserve_sample(rules.split(", "), fingerprint)

    def classify_variant(self, url: str, key: UrlKey, variant: UrlRow) -> VariantDecision:
        """Decide whether the new `url` is fetched or merged. `variant` is any row that has its fingerprint."""
        normalize_url = self._site.canonicalizer.normalize_url
        same_clean_url_row = (
            variant
            if normalize_url(variant.url).clean_url == normalize_url(url).clean_url
            else self._urls.find_by_clean_url(key)
        )
        variant = same_clean_url_row or variant
        if not self._should_verify:
            # The clean URL may return a page although its variant did not.
            should_fetch = not normalize_url(url).applied_rule_count and not self._can_yield_page(variant.url)
            return VariantDecision(variant, should_fetch=should_fetch)
        if same_clean_url_row is None:
            return VariantDecision(variant)
        is_clean_url = not key.exact_url
        if is_clean_url and self._has_several_pages(key):
            return VariantDecision(variant)
        if is_clean_url:
            self._merge_queued_variants(url, key)
            return VariantDecision(variant, should_fetch=not self.clean_urls.is_covered_by(variant))
        rules = self._get_differing_rules(url, variant.url)
        if self._reserve_sample(rules, key.fingerprint):
            return VariantDecision(variant, sampled_rules=", ".join(rules))
        if self._is_untrusted(url, MAX_UNTRUSTED_REQUESTS):
            return VariantDecision(variant)
        if variant.state not in (*_PENDING_STATES, *_SUCCESS_STATES) and self._has_no_viable_variant(key.fingerprint):
            return VariantDecision(variant)
        return VariantDecision(variant, should_fetch=False)

    def is_trusted_query(self, query: str) -> bool:
        """Return whether `query` has only tracking parameters whose rules need no more samples."""
        rules = self._site.canonicalizer.get_rules_removing_query(query)
        return bool(rules) and not (
            self._should_verify and any(self._sample_count_by_rule[rule] < SAMPLES_PER_RULE for rule in rules)
        )

    def compare_content(self, row: UrlRow, content: PageContent | None) -> VariantComparison:
        """Compare the response of `row` with those of its URL variants. `content` is None if it was not found."""
        duplicate_of, disproved_rules = None, []
        normalize_url = self._site.canonicalizer.normalize_url
        for other in self._urls.list_other_variants(row):
            record = self._pages.get(other.id) if other.state == UrlState.PAGE else None
            is_not_found = other.state == UrlState.STATUS and other.status in NOT_FOUND_STATUSES
            if (
                content
                and record
                and (not self._should_verify or self.is_same_page(content, self._pages.get_content(record)))
            ):
                duplicate_of = other
            elif (
                (record or (content and is_not_found))
                and self._should_verify
                and normalize_url(other.url).clean_url == normalize_url(row.url).clean_url
            ):
                disproved_rules += self._get_differing_rules(row.url, other.url)
        # A few pages that share only an unlinked URL are each fetched, so the rule can stay for the rest of the site.
        if disproved_rules and self._is_untrusted(row.url, SAMPLES_PER_RULE):
            disproved_rules = []
        return VariantComparison(
            duplicate_of, [] if duplicate_of else [rule for rule in disproved_rules if rule not in FINITE_RULES]
        )

    def compare_redirect(self, row: UrlRow, target: str) -> list[str]:
        """Return the rules that are disproved because a URL variant of `row` redirects elsewhere than `target`."""
        if "%3F" in target.upper():  # it embeds the query, as a login redirect does, so it differs per variant
            return []
        normalize_url, target_fingerprint = (
            self._site.canonicalizer.normalize_url,
            self._urls.get_key(target).fingerprint,
        )
        return [
            rule
            for other in self._urls.list_fetched_variants(row.fingerprint)[:MAX_FAILED_VARIANT_COUNT]
            if other.state == UrlState.REDIRECT
            and normalize_url(other.url).clean_url == normalize_url(row.url).clean_url
            if other.target and self._urls.get_key(other.target).fingerprint != target_fingerprint
            for rule in self._get_differing_rules(row.url, other.url)
        ]

    def is_same_page(self, content: PageContent, other_content: PageContent) -> bool:
        """Return whether two responses are one page. The blocks of the start page count as boilerplate."""
        if self._boilerplate_hashes is None and (start_page := self._pages.get_start_page()):
            self._boilerplate_hashes = frozenset(blocks.unpack_hashes(self._pages.get_blocks(start_page.id)))
        return blocks.is_same_page_content(content, other_content, self._boilerplate_hashes or ())

    def should_replace(self, row: UrlRow, page_row: UrlRow) -> bool:
        """Return whether the page of `page_row` should be reported at the URL of `row`, which was fetched later."""
        return self.can_be_replaced(page_row) and self.rank_url(row.url) < self.rank_url(page_row.url)

    def rank_url(self, url: str) -> tuple[int, int, bool, str]:
        """Return the sort key of `url` among its variants. A page is reported at the lowest."""
        normalized_url = self._site.canonicalizer.normalize_url(url)
        return normalized_url.applied_rule_count, len(url), url != normalized_url.clean_url, url

    def can_be_replaced(self, row: UrlRow) -> bool:
        """Return whether a cleaner URL variant of `row` could still be discovered."""
        return self._should_verify and bool(
            row.is_variant or self._site.canonicalizer.normalize_url(row.url).applied_rules
        )

    def retry_other_variant(self, failed_row: UrlRow) -> None:
        """Queue a merged variant of `failed_row`, which may return a page. Without verify_aliases, only a clean URL."""
        merged_row = self._urls.find_merged_variant(failed_row.fingerprint, clean_only=not self._should_verify)
        if merged_row and self._has_no_viable_variant(failed_row.fingerprint):
            transitions.requeue_url(self._urls, merged_row)

    def finalize_page_urls(self) -> None:
        """Move each page that was fetched with tracking parameters to its shortest linked URL variant.

        This makes the report independent of the order of responses.
        """
        normalize_url = self._site.canonicalizer.normalize_url
        page_rows = (
            {normalize_url(row.url).clean_url: row for row in self._urls.iter_pages_with_unclean_url()}
            if self._should_verify
            else {}
        )
        shortest_urls = {clean_url: row.url for clean_url, row in page_rows.items()}
        merged_urls = ((normalize_url(row.url).clean_url, row.url) for row in self._urls.iter_by_state(UrlState.MERGED))
        tracked_urls = ((url.partition("?")[0], url) for _, links in self._pages.iter_tracked_links() for url in links)
        for variants in (merged_urls, tracked_urls) if page_rows else ():
            for clean_url, url in variants:
                if clean_url in shortest_urls and (len(url), url) < (
                    len(shortest_urls[clean_url]),
                    shortest_urls[clean_url],
                ):
                    shortest_urls[clean_url] = url
        for clean_url, url in shortest_urls.items():
            if url != page_rows[clean_url].url:
                self._replace_page_url(page_rows[clean_url], url)

    def _replace_page_url(self, page_row: UrlRow, url: str) -> None:
        old_key, key = self._urls.get_key(page_row.url), self._urls.get_key(url)
        alias = self._urls.find_by_key(key)
        self._urls.update(
            page_row,
            url=url,
            exact_url=key.exact_url,
            in_sitemap=page_row.in_sitemap or bool(alias and alias.in_sitemap),
        )
        if alias:
            self._urls.update(alias, url=page_row.url, exact_url=old_key.exact_url, target=url)
        else:
            transitions.insert_merged(self._urls, page_row._replace(id=self._urls.last_id + 1), old_key, url)

    def _has_several_pages(self, key: UrlKey) -> bool:
        return sum(row.state == UrlState.PAGE for row in self._urls.list_fetched_variants(key.fingerprint)) > 1

    def _is_untrusted(self, url: str, max_variant_count: int) -> bool:
        """Return whether `url` is only linked with tracking parameters, in fewer than `max_variant_count` variants."""
        normalize_url, key = self._site.canonicalizer.normalize_url, self._urls.get_key(url)
        if self._urls.find_by_key(key._replace(exact_url="")):
            return False
        variants = [normalize_url(row.url) for row in self._urls.list_fetched_variants(key.fingerprint)]
        clean_url = normalize_url(url).clean_url
        has_clean_url = any(
            other.clean_url == clean_url and other.applied_rule_count == normalize_url(clean_url).applied_rule_count
            for other in variants
        )
        return not has_clean_url and len(variants) < max_variant_count

    def _merge_queued_variants(self, clean_url: str, key: UrlKey) -> None:
        """Merge the URL variants that were queued only because `clean_url` had not been discovered."""
        for row in self._urls.list_unsampled_queued_variants(key):
            transitions.mark_merged(self._urls, row, clean_url)
            self._on_queue_change()

    def _can_yield_page(self, url: str) -> bool:
        return self._urls.get_redirect_chain(url)[-1].state in (*_PENDING_STATES, UrlState.PAGE)

    def _has_no_viable_variant(self, fingerprint: bytes) -> bool:
        states = [row.state for row in self._urls.list_fetched_variants(fingerprint)]
        return len(states) < MAX_FAILED_VARIANT_COUNT and {*_PENDING_STATES, *_SUCCESS_STATES}.isdisjoint(states)

    def _get_differing_rules(self, url: str, other_url: str) -> list[str]:
        normalize_url = self._site.canonicalizer.normalize_url
        return normalize_url(url).get_differing_rules(normalize_url(other_url))

    def _reserve_sample(self, rules: list[str], fingerprint: bytes) -> bool:
        """Count one more sample of `rules`, and return True, unless they have enough samples."""
        has_unsampled_rule = any(not self._sample_count_by_rule[rule] for rule in rules)
        needs_more_samples = any(self._sample_count_by_rule[rule] < SAMPLES_PER_RULE for rule in rules)
        if not (
            has_unsampled_rule or (needs_more_samples and self._sample_count_by_page[fingerprint] < SAMPLES_PER_PAGE)
        ):
            return False
        self._sample_count_by_rule.update(rules)
        self._sample_count_by_page[fingerprint] += 1
        return True
