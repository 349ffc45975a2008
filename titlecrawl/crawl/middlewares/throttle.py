"""Delays requests according to the concurrency window, the `rate` option, Crawl-delay and Retry-After."""

import asyncio
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.fetch_result import is_transient_status
from titlecrawl.core.site import Site
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.downloader.concurrency import ConcurrencyController
from titlecrawl.crawl.downloader.errors import NetworkError, NetworkErrorKind
from titlecrawl.crawl.downloader.rate_limiter import RateLimiter
from titlecrawl.crawl.meta import IN_FLIGHT_COUNT, IS_EXCLUSIVE, IS_HEALTH_CHECK, NOT_BEFORE, UNRENDERED_PAGE
from titlecrawl.crawl.status import CrawlStatus, CrawlStopping

POLL_INTERVAL_SECONDS = 0.1  # how often a waiting request checks whether the crawl is stopping
THROTTLE_STATUSES = (429, 503)
OVERLOAD_STATUSES = (*THROTTLE_STATUSES, 502, 504)
# When failed exclusive retries outnumber successful ones by this many, errors are assumed not to depend on load.
MAX_EXCLUSIVE_RETRY_FAILURES = 3
IDLE_TIMEOUT_SECONDS = 5.0


class ThrottleMiddleware:
    def __init__(self, site: Site, rate_limiter: RateLimiter, status: CrawlStatus, max_pause_seconds: float) -> None:
        self._site, self._rate_limiter, self._status, self._max_pause_seconds = (
            site,
            rate_limiter,
            status,
            max_pause_seconds,
        )
        self._concurrency = ConcurrencyController(site.config.options.concurrency)
        self.is_paused_for_outage = False  # during a suspected outage, only health checks are sent
        self._adapts_to_overload = True
        self._in_flight_count = 0
        self._exclusive_retry_budget = MAX_EXCLUSIVE_RETRY_FAILURES
        self._exclusive_request: Request | None = None  # blocks all other requests while it is in flight
        self._admission_lock = asyncio.Lock()
        self._waiting_count = 0
        self._slot_released = asyncio.Event()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        max_pause_seconds = crawler.settings.getfloat("TITLECRAWL_MAX_RETRY_AFTER")
        context = get_context(crawler)
        return cls(context.site, context.rate_limiter, context.status, max_pause_seconds)

    async def process_request(self, request: Request) -> None:
        meta = request.meta
        if UNRENDERED_PAGE in meta:  # a render request reuses a response that was already fetched
            return
        if NOT_BEFORE in meta or IS_HEALTH_CHECK in meta:
            await self.sleep_until(max(meta.get(NOT_BEFORE, 0), self._rate_limiter.paused_until))
        if IS_HEALTH_CHECK not in meta and (
            IS_EXCLUSIVE in meta
            or self.get_download_delay()
            or not self._has_capacity(waiting_count=self._waiting_count)
        ):
            await self._wait_for_admission(request)
        self._in_flight_count += 1
        meta[IN_FLIGHT_COUNT] = self._in_flight_count

    def process_response(self, request: Request, response: Response) -> Response:
        if request is self._exclusive_request:
            self._exclusive_retry_budget += -1 if is_transient_status(response.status) else 1
        if in_flight_count := self._release_slot(request):
            if not is_transient_status(response.status):
                self._adapts_to_overload = True
                self._concurrency.record_success(request.meta.get("download_latency", 0.0))
            elif (retry_after := parse_retry_after(response)) is not None or response.status in OVERLOAD_STATUSES:
                self._record_overload(in_flight_count, is_rate_limited=response.status == 429)
                self._pause(response, retry_after or 0.0)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if (
            (in_flight_count := self._release_slot(request))
            and isinstance(exception, NetworkError)
            and exception.kind is NetworkErrorKind.TIMED_OUT
        ):
            self._record_overload(in_flight_count, is_rate_limited=False)

    def pause_requests(self) -> None:
        """Block every request except health checks until `resume_requests` is called."""
        self.is_paused_for_outage = True

    def resume_requests(self) -> None:
        self.is_paused_for_outage = False

    def reset_overload_limits(self) -> None:
        """Lift the limits that failures imposed, and ignore further failures until a request succeeds."""
        self._adapts_to_overload = False
        self._concurrency.reset_limits()

    async def sleep_until(self, deadline: float) -> None:
        while (remaining_seconds := deadline - time.monotonic()) > 0:
            if self._status.is_stopping:
                raise CrawlStopping
            await asyncio.sleep(min(remaining_seconds, POLL_INTERVAL_SECONDS))

    async def _wait_for_admission(self, request: Request) -> None:
        self._waiting_count += 1
        try:
            async with self._admission_lock:
                while True:
                    await self._wait_for_capacity()
                    if download_delay := self.get_download_delay():
                        wait_seconds = await self._rate_limiter.reserve(download_delay)
                        await self.sleep_until(time.monotonic() + wait_seconds)
                    if self._has_capacity():  # a pause may have begun in the meantime
                        break
                if request.meta.pop(IS_EXCLUSIVE, False) and self._exclusive_retry_budget > 0:
                    await self._wait_until_idle()
                    self._exclusive_request = request
        except CannotAudit:  # the Redis connection failed, which is already reported
            raise CrawlStopping from None
        finally:
            self._waiting_count -= 1

    async def _wait_for_capacity(self) -> None:
        while not self._status.is_stopping:
            if self._has_capacity():
                return
            self._stop_if_paused_too_long()  # another worker may have received a Retry-After
            self._slot_released.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_INTERVAL_SECONDS):
                    await self._slot_released.wait()
        raise CrawlStopping

    async def _wait_until_idle(self) -> None:
        """Wait until no request is in flight. A small server may fail only under concurrency, as on a database lock."""
        with suppress(TimeoutError):
            async with asyncio.timeout(IDLE_TIMEOUT_SECONDS):
                while self._in_flight_count:
                    self._slot_released.clear()
                    await self._slot_released.wait()
        await self._wait_for_capacity()

    def _has_capacity(self, waiting_count: int = 0) -> bool:
        """Return whether a request may be sent after reserving capacity for `waiting_count` earlier requests."""
        is_paused = (
            self.is_paused_for_outage
            or self._exclusive_request is not None
            or self._rate_limiter.paused_until > time.monotonic()
        )
        return self._in_flight_count + waiting_count < self._concurrency.window and not is_paused

    def get_download_delay(self) -> float:
        """Return the minimum interval between requests, in seconds."""
        return max(self._rate_limiter.download_delay, self._concurrency.download_delay)

    def _release_slot(self, request: Request) -> int:
        """Release the slot of `request`. Return the in-flight count when it was sent, or 0 if it was never sent."""
        in_flight_count: int = request.meta.pop(IN_FLIGHT_COUNT, 0)
        if request is self._exclusive_request:
            self._exclusive_request = None
        if in_flight_count:
            self._in_flight_count -= 1
            self._slot_released.set()
        return in_flight_count

    def _record_overload(self, in_flight_count: int, *, is_rate_limited: bool) -> None:
        if self._adapts_to_overload:
            self._concurrency.record_overload(in_flight_count, is_rate_limited=is_rate_limited)

    def _pause(self, response: Response, seconds: float) -> None:
        if seconds and self._site.scope.has_host(response.url):
            self._rate_limiter.pause(seconds)
            self._stop_if_paused_too_long()

    def _stop_if_paused_too_long(self) -> None:
        remaining_seconds = self._rate_limiter.remaining_pause_seconds
        if remaining_seconds > self._max_pause_seconds and not self._status.is_stopping:
            self._status.stop(f"The server requested a pause of {remaining_seconds:,.0f} s (Retry-After).")


def get_throttle_middleware(crawler: Crawler) -> ThrottleMiddleware:
    """Return the instance that Scrapy built. It exists once the engine does."""
    middleware = crawler.get_downloader_middleware(ThrottleMiddleware)
    assert middleware
    return middleware


def parse_retry_after(response: Response) -> float | None:
    """Return the Retry-After of `response` in seconds, or None if it is missing or invalid (RFC 9110, 10.2.3).

    An HTTP date is measured from the Date header, since the server's clock may differ from the local one.
    """
    value, date = ((response.headers.get(name) or b"").decode("latin-1").strip() for name in ("Retry-After", "Date"))
    if value.replace(".", "", 1).isdecimal():
        return float(value)
    try:
        now = parsedate_to_datetime(date).timestamp() if date else time.time()
        return max(parsedate_to_datetime(value).timestamp() - now, 0.0)
    except ValueError, OverflowError:
        return None
