"""Queues sitemaps, and the URLs that they list."""

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import UNLINKED_DEPTH, UrlState
from titlecrawl.core.urls.rewrites import OriginMapping
from titlecrawl.crawl.frontier.discovery import UrlDiscovery
from titlecrawl.crawl.frontier.filters import LinkSource
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.sitemaps import SitemapRow

MAX_SITEMAP_DEPTH = 5
MAX_BASE_PATH_SEGMENTS = 2


class SitemapSeeder:
    def __init__(self, crawl: CrawlStore, discovery: UrlDiscovery) -> None:
        self._sitemaps, self._urls, self._site = crawl.sitemaps, crawl.urls, crawl.site
        self._discovery = discovery

    def add_initial_sitemaps(self, start_url: str, declared_urls: list[str]) -> None:
        """Queue `declared_urls` from robots.txt. If none is on this host, also try the conventional locations."""
        for url in declared_urls:
            self._add_declared_sitemap(url, nesting=0)
        if not any(self._site.scope.has_host(self._site.rewrites.apply(url)) for url in declared_urls):
            origin = urls.get_origin(start_url)
            root = self._site.scope.root_url if self._site.mode.has_base_path else origin + "/"
            configured_url = origin + urls.strip_origin(self._site.config.start_urls[0])  # before any redirect
            for directory_url in dict.fromkeys(
                [root, urls.get_directory_url(configured_url), urls.get_directory_url(start_url)]
            ):
                self._sitemaps.add(directory_url + "sitemap.xml", nesting=0, guessed=True)

    def add_contents(
        self, sitemap: SitemapRow, page_urls: list[str], sitemap_urls: list[str], alternates: dict[str, str]
    ) -> None:
        """Queue the pages and sitemaps that the fetched `sitemap` lists, and store its hreflang `alternates`."""
        if sitemap.state == UrlState.FILE and not sitemap.detail:
            self._sitemaps.skip_replaced_by(sitemap.url)
        self._discovery.add_urls(page_urls, LinkSource(UNLINKED_DEPTH, is_sitemap=True))
        self._sitemaps.add_alternates(
            (self._urls.get_key(url).fingerprint, targets) for url, targets in alternates.items()
        )
        if sitemap.nesting < MAX_SITEMAP_DEPTH:
            for url in sitemap_urls:
                self._add_declared_sitemap(url, sitemap.nesting + 1)
        elif sitemap_urls:
            detail = f"its indexes are nested more than {MAX_SITEMAP_DEPTH} deep"
            self._sitemaps.save_outcome(sitemap._replace(detail=detail))

    def map_production_sitemaps(self, mapping: OriginMapping) -> None:
        for sitemap in self._sitemaps.list_all():
            if sitemap.state == UrlState.QUEUED and mapping.is_production_url(sitemap.url):
                self._sitemaps.skip(sitemap.url)
                self._add_declared_sitemap(sitemap.url, sitemap.nesting)

    def _add_declared_sitemap(self, url: str, nesting: int) -> None:
        url, mapping = self._site.rewrites.apply(url), self._site.rewrites.origin_mapping
        if self._site.scope.has_host(url):
            self._sitemaps.add(url, nesting, guessed=False)
        elif self._site.mode.uses_network and not (mapping and mapping.is_production_url(url)):
            # A preview declares the production sitemap, and serves its own at that path, perhaps without a base path.
            origin, segments = urls.get_origin(self._site.scope.start_url), urls.strip_origin(url).split("/")[1:]
            local_urls = [
                "/".join([origin, *segments[offset:]])
                for offset in range(min(len(segments), MAX_BASE_PATH_SEGMENTS + 1))
            ]
            for local_url in local_urls:
                self._sitemaps.add(local_url, nesting, guessed=True)
            self._sitemaps.add(url, nesting, guessed=False, local_url=local_urls[0])
