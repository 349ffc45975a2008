"""A browser tab that is reused for consecutive pages, since opening one costs more than rendering most pages."""

import asyncio
from contextlib import suppress
from importlib.resources import files
from typing import Any
from uuid import uuid4

from playwright.async_api import CDPSession, Error, Page, WebSocketRoute
from scrapy import Request
from scrapy_playwright.page import PageMethod

from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.crawl.browser.chromium import RESPONSE_TIMEOUT_SECONDS, ChromiumSession
from titlecrawl.crawl.browser.page_load import PageLoad

OPEN_TIMEOUT_SECONDS = 30
HANG_MARGIN_SECONDS = 8  # added to the settle timeout; after that the page counts as unresponsive

_WATCH_SCRIPT = files(__package__).joinpath("watch.js").read_text(encoding="utf-8")


class _PageStable(Exception):
    """Aborts scrapy-playwright's download once the DOM is captured.

    Otherwise it would wait for a load event that may never fire, then inject 350 KB of script to read the HTML.
    """


class Tab:
    def __init__(self, chromium: ChromiumSession, config: CrawlConfig) -> None:
        self.chromium = chromium
        self.load_count = 0
        self._options, self._clears_storage = config.options, not config.has_shared_cookie_jar
        # The tabs of one context share their cookies and storage.
        self._context_name = uuid4().hex if self._clears_storage else "shared"
        self._page: Page | None = None
        self._devtools: CDPSession | None = None
        self._page_load: PageLoad

    async def load(self, page_load: PageLoad) -> None:
        """Run `page_load` until the page settles or navigates. Raise `TimeoutError` if it is unresponsive."""

        async def prepare_page(page: Page, _: Request) -> None:
            # The newest route takes precedence over scrapy-playwright's.
            await page.route("**", page_load.handle_route)
            if page is not self._page:
                await self._configure_page(page)
            self.load_count += 1
            deadline.reschedule(asyncio.get_running_loop().time() + page_load.timeout_seconds + HANG_MARGIN_SECONDS)

        async def wait_and_capture(page: Page) -> None:
            await page_load.wait_until_stable(page)
            raise _PageStable

        try:
            async with self.chromium.with_deadline(OPEN_TIMEOUT_SECONDS) as deadline:
                await self._reset_page(page_load.url)
                self._page_load = page_load
                meta = {
                    "playwright_page_init_callback": prepare_page,
                    "playwright_page_methods": [PageMethod(wait_and_capture)],
                }
                await self.chromium.download_request(Request(page_load.url, meta=self._build_request_meta() | meta))
        except _PageStable:
            pass
        except Error:
            if not page_load.navigation_url:
                raise
        finally:
            page_load.finish()

    async def close(self) -> None:
        if self._page:
            with suppress(Error, TimeoutError):
                async with self.chromium.with_deadline(RESPONSE_TIMEOUT_SECONDS):
                    await (self._page.context if self._clears_storage else self._page).close()

    def _build_request_meta(self) -> dict[str, Any]:
        return {
            "verbatim_url": True,
            "playwright": True,
            "playwright_page": self._page,
            "playwright_include_page": True,
            "playwright_page_goto_kwargs": {"wait_until": "commit"},
            "playwright_context": self._context_name,
            "playwright_context_kwargs": {
                "user_agent": self._options.user_agent,
                "service_workers": "block",  # their requests would bypass the route
                "accept_downloads": False,
            },
        }

    async def _configure_page(self, page: Page) -> None:
        self._page = page
        page.on("pageerror", lambda error: self._page_load.record_script_error(error))
        await page.route_web_socket("**", self._handle_websocket)
        await page.add_init_script(_WATCH_SCRIPT)
        self._devtools = devtools = await page.context.new_cdp_session(page)
        devtools.on("Network.requestWillBeSent", lambda event: self._page_load.record_request_start(event))
        for event_name in ("Network.loadingFinished", "Network.loadingFailed"):
            devtools.on(event_name, lambda event: self._page_load.record_request_end(event))
        await devtools.send("Network.enable", {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0})

    async def _handle_websocket(self, socket: WebSocketRoute) -> None:
        await self._page_load.handle_websocket(socket)

    async def _reset_page(self, next_url: str) -> None:
        if self._page and self._devtools and self._clears_storage:
            origin = await self._page.evaluate("__titlecrawl.clearState()")
            await asyncio.gather(
                self._devtools.send("Network.clearBrowserCookies"),
                self._devtools.send(
                    "Storage.clearDataForOrigin", {"origin": origin, "storageTypes": "indexeddb,cache_storage"}
                ),
            )
        if self._page and "#" in next_url:
            await self._page.goto("about:blank")  # otherwise a fragment-only navigation would not load the page
