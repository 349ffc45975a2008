"""Fetches and parses URLs outside the frontier. The responses are not recorded as pages."""

from typing import NamedTuple

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from titlecrawl.core.blocks import PageContent
from titlecrawl.core.fetch_result import is_page_status
from titlecrawl.core.page import Page, ParseResult
from titlecrawl.core.site import Site
from titlecrawl.crawl.downloader.errors import NetworkError
from titlecrawl.crawl.downloader.redirects import follow_redirects
from titlecrawl.crawl.meta import HTML_ONLY, build_internal_request
from titlecrawl.crawl.parsing.documents import to_document
from titlecrawl.crawl.parsing.pool import ParserPool
from titlecrawl.crawl.parsing.rendering import build_render_request
from titlecrawl.crawl.probes.nonexistent_urls import generate_nonexistent_name

MAX_REDIRECT_COUNT = 5


class ProbeResponse(NamedTuple):
    response: Response | None = None  # None if the request failed
    parse_result: ParseResult | None = None  # None if the response is not an HTML page

    @property
    def page(self) -> Page | None:
        return self.parse_result.page if self.parse_result else None

    @property
    def content(self) -> PageContent | None:
        return PageContent(self.parse_result.page, self.parse_result.blocks) if self.parse_result else None


class Prober:
    def __init__(self, crawler: Crawler, site: Site, parser: ParserPool) -> None:
        self._crawler, self._site, self._parser = crawler, site, parser
        self._nonexistent_url_responses: dict[bool, ProbeResponse] = {}

    async def fetch(
        self, url: str, *, rendered: bool = False, should_follow_redirects: bool = True, **meta: object
    ) -> ProbeResponse:
        """Fetch and parse `url` without retries or the HTTP cache. `meta` is added to the request's meta."""
        download = self._crawler.engine.download_async
        request = build_internal_request(url, {HTML_ONLY: True, "dont_retry": True, "dont_cache": True, **meta})
        try:
            response = await follow_redirects(
                download, request, self._filter_redirect_url, MAX_REDIRECT_COUNT if should_follow_redirects else 0
            )
            if rendered and _is_html_page(response):
                response = await download(
                    build_render_request(response.request or request, response, self._site.rewrites)
                )
            if not (isinstance(response, HtmlResponse) and _is_html_page(response)):
                return ProbeResponse(response)
            document = to_document(response, is_authenticated=self._site.config.is_authenticated)
            return ProbeResponse(response, await self._parser.parse_document(document))
        except IgnoreRequest, NetworkError:
            return ProbeResponse()

    async def fetch_text(self, url: str) -> str:
        """Return the body of the script at `url`, or "" if the request fails."""
        try:
            request = build_internal_request(url, {"dont_retry": True, "dont_obey_robotstxt": True})
            response = await follow_redirects(
                self._crawler.engine.download_async, request, self._filter_redirect_url, MAX_REDIRECT_COUNT
            )
        except IgnoreRequest, NetworkError:
            return ""
        return response.body.decode(errors="replace") if response.status == 200 else ""

    async def fetch_nonexistent_url(self, *, rendered: bool = False, bypass_cache: bool = False) -> ProbeResponse:
        """Fetch a random URL at the site root. The response is cached unless `bypass_cache` is set."""
        if bypass_cache or rendered not in self._nonexistent_url_responses:
            url = self._site.scope.root_url + generate_nonexistent_name()
            self._nonexistent_url_responses[rendered] = await self.fetch(
                url, rendered=rendered, should_follow_redirects=False
            )
        return self._nonexistent_url_responses[rendered]

    def _filter_redirect_url(self, target_url: str) -> str | None:
        return (
            target_url
            if self._site.scope.has_host(target_url) and not self._site.detect_state_change(target_url)
            else None
        )


def _is_html_page(response: Response) -> bool:
    return is_page_status(response.status) and isinstance(response, HtmlResponse)
