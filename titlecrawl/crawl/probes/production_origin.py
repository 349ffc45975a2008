"""Detects whether another host, which the start page or a sitemap names, is the production origin of this site."""

import asyncio
from collections import defaultdict

from titlecrawl.core import urls
from titlecrawl.core.page import Page, ParseResult
from titlecrawl.core.probe_results import get_signature
from titlecrawl.core.site import Site
from titlecrawl.core.urls.production_origin import infer_origin_mapping, list_base_urls
from titlecrawl.core.urls.rewrites import OriginMapping
from titlecrawl.core.urls.scope import has_non_html_extension
from titlecrawl.crawl.probes.prober import Prober
from titlecrawl.store.pages import PageStore

MAX_PROBED_HOST_COUNT = 2
MAX_PROBED_PATH_COUNT = 3
MAX_PROBED_BASE_PATH_COUNT = 3
MAX_ONSITE_TO_OFFSITE_RATIO = 3  # the other host needs at least a third as many URLs as this host


class ProductionOriginProbe:
    def __init__(self, site: Site, pages: PageStore, prober: Prober) -> None:
        self._site, self._pages, self._prober = site, pages, prober

    async def detect_from_start_page(self, url: str, parse_result: ParseResult) -> OriginMapping | None:
        """Return the mapping that the canonical or the links of the start page at `url` imply, if any."""
        page, scope = parse_result.page, self._site.scope
        if page.canonical and not scope.has_host(page.canonical):
            # The start page may be a syndicated post. The home page shows whether this host is the production one.
            home_url = urls.get_origin(url) + "/"
            home_page = await self._get_page(home_url) if url != home_url and self._site.can_request(home_url) else None
            return (
                None if self._has_own_canonical(home_page) else await self._detect_from_canonical(url, page.canonical)
            )
        if page.canonical and not urls.is_localhost_or_ip(scope.host):
            return None  # its canonical declares this host as the production origin
        locale_hosts = set(map(urls.get_site_key, page.alternates.split()))
        excluded_urls = {url, *parse_result.state_changing_links}
        links = [
            link
            for link in parse_result.links
            if urls.get_site_key(link) not in locale_hosts and link not in excluded_urls
        ]
        return await self.detect_from_urls(links, start_page=page)

    async def detect_from_urls(self, page_urls: list[str], start_page: Page | None = None) -> OriginMapping | None:
        """Return the mapping for another host that many of `page_urls` name, if this host serves their paths."""
        urls_by_host: dict[tuple[str, str] | None, list[str]] = defaultdict(list)
        for url in page_urls:
            if urls.strip_origin(url) != "/" and not has_non_html_extension(url):
                urls_by_host[None if self._site.scope.has_host(url) else urls.get_site_key(url)].append(url)
        onsite_urls = urls_by_host.pop(None, [])
        first_page = (
            self._pages.get_start_page()
            if start_page is None and any(map(self._site.scope.has_host, page_urls))
            else None
        )
        if first_page and self._has_own_canonical(first_page.page):
            return None  # the sitemap lists syndicated posts at their canonical URLs
        onsite_paths = set(map(urls.strip_origin, onsite_urls))  # a related site has an /about too
        for host_urls in sorted(urls_by_host.values(), key=len, reverse=True)[:MAX_PROBED_HOST_COUNT]:
            offsite_urls = [url for url in host_urls if urls.strip_origin(url) not in onsite_paths]
            min_count = max(2, len(onsite_urls) / MAX_ONSITE_TO_OFFSITE_RATIO) if onsite_urls else 1
            for mapping in self._list_candidate_mappings(offsite_urls) if len(offsite_urls) >= min_count else ():
                if await self._is_served_locally(mapping, offsite_urls, start_page):
                    return await self._limit_to_served_directory(mapping)
        return None

    def _has_own_canonical(self, page: Page | None) -> bool:
        return bool(page and page.canonical and self._site.scope.has_host(page.canonical))

    async def _detect_from_canonical(self, url: str, canonical: str) -> OriginMapping | None:
        mapping = infer_origin_mapping(canonical, url)
        if mapping is None:
            return await self.detect_from_urls([canonical]) if urls.strip_origin(canonical) != "/" else None
        # The home page may be canonical to a directory that exists locally too, such as its main locale.
        host_mapping = OriginMapping(urls.get_origin(canonical) + "/", urls.get_origin(url) + "/")
        if mapping != host_mapping and await self._is_served_locally(host_mapping, [canonical], None):
            mapping = host_mapping
        return await self._limit_to_served_directory(mapping)

    def _list_candidate_mappings(self, offsite_urls: list[str]) -> list[OriginMapping]:
        """Return the mappings to test: production may have a base path, and this site may be in a directory."""
        origin, start_url = urls.get_origin(offsite_urls[0]), self._site.scope.start_url
        base_paths = map(urls.strip_origin, list_base_urls(offsite_urls[0]))
        common_base_paths = [
            base for base in base_paths if all(urls.strip_origin(url).startswith(base) for url in offsite_urls)
        ][:MAX_PROBED_BASE_PATH_COUNT]
        local_urls = dict.fromkeys([urls.get_origin(start_url) + "/", urls.get_directory_url(start_url)])
        return [
            OriginMapping(origin + base, directory_url) for base in common_base_paths for directory_url in local_urls
        ]

    async def _is_served_locally(
        self, mapping: OriginMapping, offsite_urls: list[str], start_page: Page | None
    ) -> bool:
        """Return whether most of a sample of `offsite_urls` exist locally, and not only as a catch-all page."""
        local_urls = [
            url
            for url in map(mapping.to_local_url, offsite_urls)
            if url != mapping.local_url and self._site.can_request(url)
        ]
        sample_urls = local_urls[:: max(len(local_urls) // MAX_PROBED_PATH_COUNT, 1)][:MAX_PROBED_PATH_COUNT]
        pages = [page for page in await asyncio.gather(*map(self._get_page, sample_urls)) if page]
        if 2 * len(pages) <= len(sample_urls):
            return False
        catch_all_page = (await self._prober.fetch_nonexistent_url()).page  # some sites return 200 for any URL
        fallbacks = {get_signature(page) for page in (catch_all_page, start_page) if page}
        return any(get_signature(page) not in fallbacks for page in pages)

    async def _get_page(self, url: str) -> Page | None:
        record = self._pages.find_by_url(url)
        return record.page if record else (await self._prober.fetch(url)).page

    async def _limit_to_served_directory(self, mapping: OriginMapping) -> OriginMapping:
        """Narrow `mapping` to the directory of the start URL, if nothing above that is served locally."""
        directory_url = urls.get_directory_url(self._site.scope.start_url)
        if directory_url == mapping.local_url or not directory_url.startswith(mapping.local_url):
            return mapping
        if self._site.can_request(mapping.local_url) and await self._get_page(mapping.local_url):
            return mapping
        return OriginMapping(mapping.production_url + directory_url.removeprefix(mapping.local_url), directory_url)
