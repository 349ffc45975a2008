"""Avoids a second request for a page that is linked with tracking parameters and also named by its clean URL."""

from collections import Counter

from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.page import Page
from titlecrawl.crawl.frontier import transitions
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord
from titlecrawl.store.urls import UrlRow

SAMPLES_PER_RULE = 8


class CleanUrlVerifier:
    """Fetches the first SAMPLES_PER_RULE clean URLs. If each returns the same page, the others are merged.

    AliasVerifier.finalize_page_urls later moves each such page to its clean URL.
    """

    def __init__(self, crawl: CrawlStore) -> None:
        self._urls, self._pages, self._site = crawl.urls, crawl.pages, crawl.site
        self._sample_count_by_rule: Counter[str] = Counter()
        self._have_all_samples_matched = True

    def record_sample(self, row: UrlRow, page: Page | None) -> bool:
        """Count the response of `row` before it is stored, and return whether the queue has changed.

        `page` is None if the response was a redirect or not a page.
        """
        record = self._find_tracked_page(row)
        if record is None:
            return False
        was_trusted = self._is_trusted(record.url)
        self._sample_count_by_rule.update(self._get_applied_rules(record.url))
        self._have_all_samples_matched &= _strip_content_fields(page) == _strip_content_fields(record.page)
        if was_trusted or not self._is_trusted(record.url):
            return False
        for queued_row in list(self._urls.iter_with_variants(UrlState.QUEUED)):
            if (
                queued_row.id != row.id
                and (other := self._find_tracked_page(queued_row))
                and self._is_trusted(other.url)
            ):
                transitions.mark_merged(self._urls, queued_row, other.url)
        return True

    def skip_clean_url(self, row: UrlRow, page: Page) -> None:
        """Merge the queued clean URL of `row`, which has just returned `page`."""
        clean_url = self._is_trusted(row.url) and self._get_clean_url(row.url, page)
        if clean_url and (clean_row := self._urls.find(clean_url)) and clean_row.state == UrlState.QUEUED:
            transitions.mark_merged(self._urls, clean_row, row.url)

    def is_covered_by(self, variant: UrlRow) -> bool:
        """Return whether the newly discovered clean URL of `variant` needs no request."""
        record = self._pages.get(variant.id) if self._is_trusted(variant.url) else None
        return bool(record and self._get_clean_url(record.url, record.page))

    def _is_trusted(self, url: str) -> bool:
        rules = self._get_applied_rules(url) if self._sample_count_by_rule and self._have_all_samples_matched else []
        return bool(rules) and all(self._sample_count_by_rule[rule] >= SAMPLES_PER_RULE for rule in rules)

    def _get_applied_rules(self, url: str) -> list[str]:
        normalize_url = self._site.canonicalizer.normalize_url
        return list(
            normalize_url(url).applied_rules.keys() - normalize_url(normalize_url(url).clean_url).applied_rules.keys()
        )

    def _find_tracked_page(self, clean_row: UrlRow) -> PageRecord | None:
        """Return the page that was crawled at the URL of `clean_row` plus tracking parameters."""
        for other in self._urls.list_other_variants(clean_row):
            record = self._pages.get(other.id) if other.state == UrlState.PAGE else None
            if record and self._get_clean_url(record.url, record.page) == clean_row.url:
                return record
        return None

    def _get_clean_url(self, url: str, page: Page) -> str | None:
        """Return the clean URL of `url`, or None if `page` is non-indexable: the parameters may be the reason."""
        clean_url = self._site.canonicalizer.normalize_url(url).clean_url
        canonical = page.canonical and self._site.rewrites.apply(page.canonical)
        return None if page.noindex or page.canonical_error or canonical not in (None, clean_url) else clean_url


def _strip_content_fields(page: Page | None) -> Page | None:
    """Return `page` without the fields that depend on its text, where a counter or an advert may differ."""
    return page and page._replace(content_hash=0, structure_hash=0, text_length=0)
