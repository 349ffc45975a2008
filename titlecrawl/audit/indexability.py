"""Decides whether search engines can index a page, from noindex and canonicals as they apply in production."""

from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from titlecrawl.audit.comparison import ContentComparator
from titlecrawl.audit.similar_titles import SiteName, find_site_name
from titlecrawl.core import urls
from titlecrawl.core.blocks import MIN_SAME_PAGE_SIMILARITY, Region
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.staging import is_staging
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.locales import get_locale, get_version
from titlecrawl.core.urls.variants import is_parameter_variant
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.content_queries import ContentQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord
from titlecrawl.store.probe_results import load_probe_results
from titlecrawl.store.urls import FORWARDING_STATES

MAX_CANONICAL_CHAIN_LENGTH = 50
MIN_CONTENT_BYTES = 200  # a page with more main content is distinct from a canonical target that lacks it
TARGET_CACHE_ENTRY_COUNT = 10_000


class CanonicalError(StrEnum):
    """The reasons for which search engines ignore a canonical."""

    OUTSIDE_HEAD = "outside_head"
    CONFLICT = "conflict"
    LOOP = "loop"
    ERROR = "error"
    NOINDEX = "noindex"
    MISMATCH = "mismatch"


class ResolvedCanonical(NamedTuple):
    """The result of following a canonical: another page, an error, or neither if it is self-referencing."""

    target_url: str | None = None
    error: CanonicalError | None = None


class _LinkTarget(NamedTuple):
    url: str
    error: CanonicalError | None = None
    record: PageRecord | None = None


_SELF_CANONICAL = ResolvedCanonical()


class Indexability:
    def __init__(self, crawl: CrawlStore, queries: AuditQueries | None = None, staging: str | None = None) -> None:
        self._crawl, self._site = crawl, crawl.site
        self.pages = crawl.pages
        self._queries = queries or AuditQueries(crawl.db)
        staging = staging or crawl.config.options.staging
        self.honors_noindex = not self._is_staging_site() if staging == "auto" else staging == "false"
        self._get_target = lru_cache(maxsize=TARGET_CACHE_ENTRY_COUNT)(self._resolve_target)

    @cached_property
    def comparator(self) -> ContentComparator:
        volatile_hashes = load_probe_results(self._crawl.db).volatile_hashes
        queries = ContentQueries(self._crawl.db, include_noindex=not self.honors_noindex)
        return ContentComparator(self._crawl.pages, self._queries, queries, volatile_hashes)

    @cached_property
    def site_name(self) -> SiteName:
        """The site name in the titles of a sample of the indexable pages."""
        return find_site_name(sorted({record.page.title or "" for record in self.comparator.sample}))

    @cached_property
    def base_path(self) -> str:
        return self._queries.get_base_path()

    def get_non_indexable_reason(self, record: PageRecord) -> str:
        """Return Screaming Frog's indexability status for `record`, or "" if it is indexable."""
        if self.is_noindex(record):
            return "noindex"
        return "Canonicalised" if self.resolve_canonical(record).target_url else ""

    def is_noindex(self, record: PageRecord) -> bool:
        return bool(record.page.noindex) and self.honors_noindex

    def is_noindex_site(self) -> bool:
        """Return whether almost every page declares noindex."""
        noindex_count = self._queries.count_noindex()
        return noindex_count > 0 and is_staging(self._queries.count_pages(), noindex_count)

    def resolve_page_url(self, link: str) -> str:
        """Return the URL at which the page of `link` is reported, after rewrites, redirects and aliases."""
        return self._get_target(self._site.rewrites.apply(link)).url

    def resolve_canonical(self, record: PageRecord) -> ResolvedCanonical:
        """Follow the canonical chain of `record` to the last URL that is the same page."""
        if record.page.canonical in (None, record.url):
            return _SELF_CANONICAL
        chain: list[_LinkTarget] = []
        current: PageRecord | None = record
        while current and (link := self._site.get_non_self_canonical(current.url, current.page)):
            target = self._get_target(link)
            if target.url == current.url or (chain and current.page.canonical_error):
                break
            is_loop = target.url == record.url or target in chain or len(chain) > MAX_CANONICAL_CHAIN_LENGTH
            if error := CanonicalError.LOOP if is_loop else target.error:
                return ResolvedCanonical(error=error)
            chain.append(target)
            current = target.record
        if not chain:
            return _SELF_CANONICAL
        if record.page.canonical_error:
            return ResolvedCanonical(error=CanonicalError(record.page.canonical_error))
        for target in reversed(chain):
            if target.record is None or not self.is_mismatch(record, target.record):
                return ResolvedCanonical(target.url)
        return ResolvedCanonical(error=CanonicalError.MISMATCH)

    def is_mismatch(self, record: PageRecord, target: PageRecord) -> bool:
        """Return whether `target`, a canonical or redirect target of `record`, is clearly a different page."""
        if record.page.content_hash == target.page.content_hash or is_parameter_variant(record.url, target.url):
            return False
        comparator = self.comparator
        overlap = comparator.measure_overlap(record, target)
        if overlap is not None and overlap >= MIN_SAME_PAGE_SIMILARITY:
            return False
        if comparator.has_different_heading(record, target):
            return True
        if overlap is None or any(
            get_segment(record.url) != get_segment(target.url) for get_segment in (get_locale, get_version)
        ):
            return False
        have_headings = bool(comparator.get_heading(record) and comparator.get_heading(target))
        titles_differ = get_match_key(record.page.title or "") != get_match_key(target.page.title or "")
        is_target_home_page = urls.strip_origin(target.url) == "/"
        if (titles_differ or is_target_home_page) and not have_headings:
            return True
        return self._measure_main_content(record) > MIN_CONTENT_BYTES

    def _measure_main_content(self, record: PageRecord) -> int:
        return sum(block.size for block in self.comparator.get_content(record) if block.region == Region.MAIN)

    def _resolve_target(self, link: str) -> _LinkTarget:
        final_row = self._crawl.urls.find_final_row(link)
        if final_row is None or self._queries.is_interstitial(final_row.id):
            return _LinkTarget(final_row.url if final_row else link)
        if final_row.state == UrlState.REDIRECT_LOOP or (
            final_row.state in FORWARDING_STATES and self._crawl.urls.find(final_row.target or final_row.url)
        ):
            return _LinkTarget(final_row.url, CanonicalError.LOOP)
        if final_row.state in (UrlState.STATUS, UrlState.NETWORK, UrlState.ROBOTS):  # a search engine cannot fetch it
            return _LinkTarget(final_row.url, CanonicalError.ERROR)
        record = self._crawl.pages.get(final_row.id)
        return _LinkTarget(
            final_row.url, CanonicalError.NOINDEX if record and self.is_noindex(record) else None, record
        )

    def _is_staging_site(self) -> bool:
        start_page = self._crawl.pages.get_start_page()
        return bool(start_page and start_page.page.noindex) and self.is_noindex_site()
