"""Renders pages in a pool of tabs through scrapy-playwright, and retries after a tab or browser crash."""

import asyncio
import os

from playwright.async_api import Error
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlecrawl.crawl.browser.chromium import ChromiumSession
from titlecrawl.crawl.browser.errors import BrowserUnavailableError
from titlecrawl.crawl.browser.page_load import PageLoad
from titlecrawl.crawl.browser.resources import ResourceLoader
from titlecrawl.crawl.browser.sender import SubrequestSender
from titlecrawl.crawl.browser.tab import Tab
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.downloader.errors import NetworkError, NetworkErrorKind
from titlecrawl.crawl.status import CrawlStopping

TABS_PER_CORE = 3
MAX_PAGES_PER_TAB = 100  # a tab's memory grows with use
MAX_ATTEMPT_COUNT = 3


class BrowserDownloadHandler:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        context = get_context(crawler)
        self._site, self._status = context.site, context.status
        self._sender = SubrequestSender(crawler)
        self._resources = ResourceLoader(self._sender)
        self._timeout_seconds = crawler.settings.getfloat("TITLECRAWL_RENDER_TIMEOUT")
        self._anchor_parameters: set[str] = set()
        self._chromium: ChromiumSession | None = None
        self._launch_error: BrowserUnavailableError | None = None
        self._launch_lock = asyncio.Lock()
        self._idle_tabs: list[Tab] = []
        self._max_tab_count = min(TABS_PER_CORE * (os.process_cpu_count() or 1), self._site.config.options.concurrency)
        self._tab_semaphore = asyncio.Semaphore(self._max_tab_count)

    async def download_request(self, request: Request) -> Response:
        async with self._tab_semaphore:
            for attempt_index in range(MAX_ATTEMPT_COUNT):
                if self._status.is_stopping:
                    raise CrawlStopping
                if page_load := await self._try_render(request, await self._acquire_tab(must_be_new=attempt_index > 0)):
                    return page_load.build_response()
        raise (CrawlStopping if self._status.is_stopping else NetworkError(NetworkErrorKind.BROWSER, "the tab crashed"))

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()

    async def _try_render(self, request: Request, tab: Tab) -> PageLoad | None:
        """Render `request` in `tab`. Return None if the tab or browser failed, which another page may have caused."""
        page_load = PageLoad(request, self._site, self._resources, self._timeout_seconds, self._anchor_parameters)
        try:
            await tab.load(page_load)
        except (Error, TimeoutError) as error:
            if not await tab.chromium.is_alive():
                await self._discard_browser(tab.chromium)
                return None
            await tab.close()
            if isinstance(error, TimeoutError) and tab.load_count == 1 and page_load.is_served:
                raise NetworkError(NetworkErrorKind.BROWSER, "the page was unresponsive") from None
            return None
        if tab.load_count >= MAX_PAGES_PER_TAB or len(self._idle_tabs) >= self._max_tab_count:
            await tab.close()
        elif tab.chromium is self._chromium:
            self._idle_tabs.append(tab)
        return page_load

    async def _acquire_tab(self, *, must_be_new: bool) -> Tab:
        async with self._launch_lock:
            self._chromium = self._chromium or await self._launch_browser()
            if self._idle_tabs and not must_be_new:
                return self._idle_tabs.pop()
            return Tab(self._chromium, self._site.config)

    async def _launch_browser(self) -> ChromiumSession:
        if not self._launch_error:
            chromium = ChromiumSession(self._crawler)
            try:
                await chromium.start()
                return chromium
            except BrowserUnavailableError as error:
                self._launch_error = error  # cached, so that queued pages do not retry every executable
                await chromium.close()
        raise self._launch_error

    async def _discard_browser(self, chromium: ChromiumSession) -> None:
        if chromium is self._chromium:
            self._chromium, self._idle_tabs = None, []
            await chromium.close()
