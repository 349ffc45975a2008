"""Maps the production URLs that a preview site links to the crawled origin."""

from collections import Counter

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.page import Page
from titlecrawl.core.urls.patterns import get_section
from titlecrawl.core.urls.production_origin import choose_mapping, infer_origin_mapping
from titlecrawl.core.urls.rewrites import OriginMapping, UrlRewrites
from titlecrawl.core.urls.scope import has_non_html_extension
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.discovery import UrlDiscovery
from titlecrawl.crawl.frontier.filters import LinkSource
from titlecrawl.crawl.frontier.sitemaps import SitemapSeeder
from titlecrawl.store.crawl import CrawlStore

EARLY_DECISION_CANONICAL_COUNT = 10  # to infer a mapping before the queue is empty
MIN_CANONICAL_COUNT = 2  # to infer one when the queue is empty
MAX_CANDIDATE_MAPPING_COUNT = 100


class OriginMapper:
    """Applies the URL rewrites that workers detect, and infers an origin mapping from the pages' canonicals."""

    def __init__(self, crawl: CrawlStore, discovery: UrlDiscovery, sitemaps: SitemapSeeder) -> None:
        self._crawl, self._site = crawl, crawl.site
        self._discovery, self._sitemaps = discovery, sitemaps
        self._mapping_counts: Counter[OriginMapping] = Counter()
        self._mapped_sections: set[str] = set()
        self._has_own_canonical = False
        for url, canonical in crawl.pages.iter_canonicals() if self._site.can_be_preview else ():
            self._count_canonical(url, canonical)

    def apply_rewrites(self, rewrites: UrlRewrites) -> None:
        previous_rewrites = self._site.rewrites
        self._crawl.update_site_rules(rewrites=self._site.rules.rewrites.merge(rewrites))
        if (mapping := self._site.rewrites.origin_mapping) and not previous_rewrites.origin_mapping:
            self._sitemaps.map_production_sitemaps(mapping)
            for page_id, link in self._crawl.pages.pop_external_links():
                self._follow_link(page_id, link)
            for row in list(self._crawl.urls.iter_by_state(UrlState.OFFSITE_REDIRECT)):
                if row.target and mapping.is_production_url(row.target):
                    transitions.requeue_url(self._crawl.urls, row)

    def record_page(self, page_id: int, url: str, page: Page, external_links: list[str]) -> None:
        if not self._site.can_be_preview:
            for link in external_links:  # the page was parsed before the production origin was known
                self._follow_link(page_id, link)
            return
        if external_links:
            self._crawl.pages.add_external_links(page_id, external_links)
        if page.canonical and self._count_canonical(url, page.canonical):
            self.infer_mapping(min_canonical_count=EARLY_DECISION_CANONICAL_COUNT)

    def infer_mapping(self, min_canonical_count: int) -> None:
        """Map an origin if most pages, and at least `min_canonical_count`, have a canonical on that origin.

        Those pages are syndicated instead if any canonical names this host, or if a public host has them in only one
        section.
        """
        if not self._site.can_be_preview or self._has_own_canonical:
            return
        mapping = choose_mapping(self._mapping_counts, majority_of=self._crawl.pages.count)
        if mapping is None or self._mapping_counts[mapping] < min_canonical_count:
            return
        if not self._is_possible_syndicated_section(is_final=min_canonical_count == MIN_CANONICAL_COUNT):
            self.apply_rewrites(UrlRewrites(mapping))

    def _is_possible_syndicated_section(self, *, is_final: bool) -> bool:
        """Until `is_final`, the pages of other sections may not have been crawled yet."""
        if len(self._mapped_sections) > 1 or "/" in self._mapped_sections:
            return False
        if urls.is_localhost_or_ip(self._site.scope.host):
            return False
        page_urls = (row.url for row in self._crawl.urls.iter_by_state(UrlState.PAGE) if row.depth)
        return not is_final or any(get_section(url) not in self._mapped_sections for url in page_urls)

    def _count_canonical(self, url: str, canonical: str) -> bool:
        is_own_canonical = self._site.scope.has_host(canonical)
        self._has_own_canonical |= is_own_canonical
        mapping = None if is_own_canonical else infer_origin_mapping(canonical, url)
        if mapping and (mapping in self._mapping_counts or len(self._mapping_counts) < MAX_CANDIDATE_MAPPING_COUNT):
            self._mapping_counts[mapping] += 1
            self._mapped_sections.add(get_section(url))
        return mapping is not None

    def _follow_link(self, page_id: int, link: str) -> None:
        url, page = self._site.rewrites.apply(link), self._crawl.urls.get(page_id)
        if page and self._site.scope.has_host(url) and not has_non_html_extension(url):
            row = self._discovery.add_url(url, LinkSource.from_page(page))
            self._crawl.pages.add_links(page_id, [row.id])
