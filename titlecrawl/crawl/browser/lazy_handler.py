"""A download handler that imports Playwright and launches the browser only on its first request."""

from typing import TYPE_CHECKING, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from titlecrawl.crawl.browser.errors import BrowserUnavailableError
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.meta import UNRENDERED_PAGE

if TYPE_CHECKING:
    from titlecrawl.crawl.browser.handler import BrowserDownloadHandler


class LazyBrowserDownloadHandler:
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._browser_status = get_context(crawler).browser_status
        self._handler: BrowserDownloadHandler | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def download_request(self, request: Request) -> Response:
        """Return the rendered page, or the unrendered response if no browser is available."""
        try:
            if not self._browser_status.unavailable_reason:
                from titlecrawl.crawl.browser.handler import BrowserDownloadHandler

                self._handler = self._handler or BrowserDownloadHandler(self._crawler)
                return await self._handler.download_request(request)
        except BrowserUnavailableError as error:
            self._browser_status.mark_unavailable(str(error))
        unrendered = request.meta.pop(UNRENDERED_PAGE)
        return HtmlResponse(request.url, headers=unrendered.headers, body=unrendered.body, request=request)

    async def close(self) -> None:
        if self._handler:
            await self._handler.close()
