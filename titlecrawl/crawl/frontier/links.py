"""The link extractor of the spider's rule, and the filter that selects the links for it."""

from collections.abc import Container
from itertools import compress, filterfalse
from operator import not_
from typing import Any, NamedTuple

from scrapy.http import TextResponse
from scrapy.link import Link
from scrapy.linkextractors import LinkExtractor

from titlecrawl.core import urls
from titlecrawl.core.site import Site
from titlecrawl.core.urls.scope import has_non_html_extension
from titlecrawl.crawl.frontier.updater import CrawlDbUpdater
from titlecrawl.crawl.meta import NEW_LINKS

EXTERNAL_LINK_PAGE_COUNT = 100  # an origin mapping is detected within this many pages
MAX_CACHE_ENTRY_COUNT = 20_000


class SiteLinkExtractor(LinkExtractor):
    """Extracts the links within the start URL's site, reusing the parse that extracted the title.

    `allow` and `deny` work as in LinkExtractor. Outside an audit, as in `scrapy parse`, it is a LinkExtractor.
    """

    def __init__(self, allow: Any = (), deny: Any = ()) -> None:
        super().__init__(allow, deny)
        self._has_patterns = bool(allow or deny)

    def extract_links(self, response: TextResponse) -> list[Link]:
        new_links = response.meta.get(NEW_LINKS)
        if new_links is None:
            site_key = urls.get_site_key(response.url)
            return [link for link in super().extract_links(response) if urls.get_site_key(link.url) == site_key]
        return [Link(url) for url in new_links if not self._has_patterns or self.matches(url)]


class LinkSelection(NamedTuple):
    """The links of one page, by how they are stored. core/fetch_result.py describes the last four fields."""

    new_links: list[str]  # these become requests
    known_link_ids: list[int]
    tracked_links: list[str]
    overflow_links: list[str]
    external_links: list[str]


class KnownLinkFilter:
    """Separates known links from new ones as strings, before any Request is built. Nearly every link is known."""

    def __init__(self, site: Site, updater: CrawlDbUpdater) -> None:
        self._site, self._updater, self._discovery = site, updater, updater.discovery
        self._rejected_urls: set[str] = set()
        self._tracked_urls: set[str] = set()
        self._page_count = 0

    def select_links(self, links: list[str], state_changing_links: Container[str]) -> LinkSelection:
        if not self._updater.mode.follows_links:
            return LinkSelection([], [], [], [], [])
        for cache in (self._rejected_urls, self._tracked_urls):
            if len(cache) > MAX_CACHE_ENTRY_COUNT:
                cache.clear()
        self._page_count += 1
        keeps_external_links = self._page_count <= EXTERNAL_LINK_PAGE_COUNT and self._site.can_be_preview
        has_host = self._site.scope.has_host
        row_ids = list(map(self._discovery.id_by_url.get, links))
        unknown_links = list(filterfalse(self._rejected_urls.__contains__, compress(links, map(not_, row_ids))))
        unknown_links, overflow_links = self._updater.action_filter.split_links(unknown_links)
        self._rejected_urls.update(overflow_links)
        selection = LinkSelection([], list(filter(None, row_ids)), [], overflow_links, [])
        for url in self._extract_tracked_links(unknown_links, selection) if unknown_links else ():
            if has_host(url) and not has_non_html_extension(url):
                selection.new_links.append(url)
            elif not keeps_external_links or has_host(url):
                self._rejected_urls.add(url)
            elif url not in state_changing_links:
                selection.external_links.append(url)
        return selection

    def _extract_tracked_links(self, links: list[str], selection: LinkSelection) -> list[str]:
        """Add to `selection` the `links` that are a known URL plus trusted tracking parameters. Return the others."""
        get_row_id = self._discovery.id_by_url.get
        is_trusted_by_query: dict[str, bool] = {"": False}
        remaining_links, row_ids, tracked_links = [], [], []
        for url in links:
            base_url, _, query = url.partition("?")
            row_id = get_row_id(base_url)
            if row_id and query not in is_trusted_by_query:
                is_trusted_by_query[query] = self._updater.aliases.is_trusted_query(query)
            if row_id and is_trusted_by_query[query]:
                row_ids.append(row_id)
                tracked_links.append(url)
            else:
                remaining_links.append(url)
        selection.known_link_ids.extend(row_ids)
        selection.tracked_links.extend(filterfalse(self._tracked_urls.__contains__, tracked_links))
        self._tracked_urls.update(selection.tracked_links)
        return remaining_links
