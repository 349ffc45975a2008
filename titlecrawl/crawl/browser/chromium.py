"""A Chromium process and its Playwright driver. If either exits, both are replaced."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Browser, Error
from scrapy.crawler import Crawler
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from titlecrawl.crawl.browser.launcher import ChromiumProvider
from titlecrawl.crawl.context import get_context

RESPONSE_TIMEOUT_SECONDS = 10


class ChromiumSession(ScrapyPlaywrightDownloadHandler):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        has_many_contexts = not get_context(crawler).site.config.has_shared_cookie_jar
        self.browser_provider = ChromiumProvider(self.config, has_many_contexts=has_many_contexts)
        self._deadlines: set[asyncio.Timeout] = set()

    async def start(self) -> None:
        self.browser = await self.browser_provider.launch_browser()
        self.browser.on("disconnected", self._expire_deadlines)
        self.stats.inc_value("playwright/browser_count")

    async def is_alive(self) -> bool:
        try:
            async with self.with_deadline(RESPONSE_TIMEOUT_SECONDS):
                await (await self.browser.new_browser_cdp_session()).detach()
        except Error, TimeoutError:
            return False
        return True

    @asynccontextmanager
    async def with_deadline(self, seconds: float) -> AsyncIterator[asyncio.Timeout]:
        """Return a timeout of `seconds` that also expires when the browser disconnects.

        Playwright never completes some calls that are pending at that time.
        """
        async with asyncio.timeout(seconds) as deadline:
            self._deadlines.add(deadline)
            try:
                yield deadline
            finally:
                self._deadlines.discard(deadline)

    async def close(self) -> None:
        """Stop the driver, which also terminates the browser."""
        with suppress(Error, TimeoutError):
            await asyncio.wait_for(self.browser_provider.close(), RESPONSE_TIMEOUT_SECONDS)

    def _expire_deadlines(self, _: Browser) -> None:
        for deadline in self._deadlines:
            if not deadline.expired():
                deadline.reschedule(0)
