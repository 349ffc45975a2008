"""Subclasses of Scrapy's downloader, with and without per-domain slots."""

import asyncio
import gc

from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.internet.defer import Deferred

from titlecrawl.crawl.scrapy_internals import is_scraper_idle, wake_engine


class SlotDownloader(Downloader):
    """The slot-based downloader, used when a setting requires slots."""

    def needs_backout(self) -> bool:
        """Return whether the engine must wait, collecting garbage first if only response size is blocking it.

        A dropped item or a selector leaves its response in a reference cycle, which Scrapy would free only after idling
        for 5 s.
        """
        if not super().needs_backout():
            return False
        if self._is_busy() or not is_scraper_idle(self.crawler):
            return True
        gc.collect()
        return super().needs_backout()

    def _is_busy(self) -> bool:
        return bool(self.active)


class DirectDownloader(SlotDownloader):
    """Uses one task per request instead of two tasks and a queue. `ThrottleMiddleware` replaces the slots."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._tasks: dict[Request, asyncio.Task[Response | Request]] = {}

    def fetch(self, request: Request) -> Deferred[Response | Request]:  # type: ignore[override]
        self.active.add(request)
        self._tasks[request] = asyncio.get_running_loop().create_task(self._fetch(request))
        return Deferred.fromFuture(self._tasks[request])

    async def stop(self) -> int:
        return sum(task.cancel() for task in self._tasks.values())

    def _is_busy(self) -> bool:
        return bool(self._tasks)

    async def _fetch(self, request: Request) -> Response | Request:
        try:
            return await self.middleware.download_async(self._send_request, request)
        finally:
            self.active.discard(request)
            del self._tasks[request]

    async def _send_request(self, request: Request) -> Response:
        send, spider = self.signals.send_catch_log, self.crawler.spider
        send(signals.request_reached_downloader, request=request, spider=spider)
        try:
            response = await self.handlers.download_request_async(request)
            send(signals.response_downloaded, response=response, request=request, spider=spider)
            return response
        finally:
            self.active.discard(request)
            send(signals.request_left_downloader, request=request, spider=spider)
            wake_engine(self.crawler)  # start the next request while this response is parsed
