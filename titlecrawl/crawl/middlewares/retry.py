"""Retries transient errors, and distinguishes failing URLs from a server outage."""

import time
from functools import cached_property
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import is_page_status, is_transient_status
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.downloader.errors import NetworkError, NetworkErrorKind
from titlecrawl.crawl.meta import ENTRY, IS_EXCLUSIVE, IS_HEALTH_CHECK, NOT_BEFORE, build_internal_request
from titlecrawl.crawl.middlewares.throttle import THROTTLE_STATUSES, ThrottleMiddleware, get_throttle_middleware
from titlecrawl.crawl.status import CrawlStatus, CrawlStopping

INITIAL_BACKOFF_SECONDS = 0.5
MAX_HEALTH_CHECK_INTERVAL_SECONDS = 4
OUTAGE_FAILURE_COUNT = 10
HEALTH_CHECK_TIMEOUT_SECONDS = 10
THROTTLED_TIMEOUT_FACTOR = 4  # multiplies the outage timeout after HTTP 429, since the server is up


class RetryMiddleware:
    def __init__(
        self, crawler: Crawler, status: CrawlStatus, previous_page_url: str | None, startup_wait_seconds: float
    ) -> None:
        """`previous_page_url` is a page that an earlier run crawled, to use for health checks.

        Failures during the first `startup_wait_seconds` do not count as retries.
        """
        settings = crawler.settings
        self._crawler, self._status = crawler, status
        # None until the first response, so that the crawl does not wait for a server that was never up.
        self._health_check_url: str | None = None
        self._previous_page_url = previous_page_url
        self._startup_deadline = time.monotonic() + startup_wait_seconds
        is_enabled = settings.getbool("RETRY_ENABLED")
        self._max_retries = settings.getint("RETRY_TIMES") * is_enabled
        self._max_throttle_retries = max(settings.getint("TITLECRAWL_THROTTLE_RETRIES") * is_enabled, self._max_retries)
        self._outage_timeout_seconds = settings.getfloat("TITLECRAWL_OUTAGE_TIMEOUT")
        retry_statuses = {int(code) for code in settings.getlist("RETRY_HTTP_CODES")}
        self._is_retryable_status = (
            retry_statuses.__contains__ if settings.getpriority("RETRY_HTTP_CODES") else is_transient_status
        )
        self._consecutive_failure_count = 0
        self._outage_failure_count = OUTAGE_FAILURE_COUNT

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = get_context(crawler)
        crawl = context.store
        start_page = crawl.pages.get_start_page()
        return cls(crawler, context.status, start_page.url if start_page else None, crawl.config.options.wait or 0)

    def process_response(self, request: Request, response: Response) -> Request | Response:
        self._health_check_url = self._health_check_url or self._previous_page_url
        if self._is_retryable_status(response.status):
            max_retries = self._max_throttle_retries if response.status in THROTTLE_STATUSES else self._max_retries
            retry_request = self._build_retry_request(request, max_retries)
            if retry_request and response.status >= 500 and retry_request.meta["retry_times"] == max_retries:
                retry_request.meta[IS_EXCLUSIVE] = True
            return retry_request or response
        self._consecutive_failure_count = 0
        if is_page_status(response.status) and (entry := request.meta.get(ENTRY)) and not entry.is_sitemap:
            self._health_check_url, self._startup_deadline = request.url, 0
        return response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if not (isinstance(exception, NetworkError) and exception.is_transient):
            return None
        if (
            exception.kind is NetworkErrorKind.FILE_DESCRIPTOR_LIMIT
            and request.meta.get("retry_times", 0) >= self._max_retries
        ):
            self._status.fail(f"Cannot continue: {exception}.")
            raise CrawlStopping
        if (
            exception.kind is NetworkErrorKind.CONNECTION_REFUSED
            and self._health_check_url
            and urls.get_origin(self._health_check_url) == urls.get_origin(request.url)
        ):
            self._consecutive_failure_count = self._outage_failure_count
        return self._build_retry_request(
            request, self._max_retries, is_local_error=exception.kind is NetworkErrorKind.FILE_DESCRIPTOR_LIMIT
        )

    @cached_property
    def _throttle(self) -> ThrottleMiddleware:
        return get_throttle_middleware(self._crawler)

    def _build_retry_request(
        self, request: Request, max_retries: int, *, is_local_error: bool = False
    ) -> Request | None:
        if request.meta.get("dont_retry"):
            return None
        is_starting = time.monotonic() < self._startup_deadline
        self._consecutive_failure_count += not (is_starting or is_local_error)
        if (
            self._consecutive_failure_count >= self._outage_failure_count
            and self._health_check_url
            and not self._throttle.is_paused_for_outage
        ):
            self._throttle.pause_requests()
            self._status.spawn(self._wait_for_server(self._health_check_url))
        # A failure during startup or a possible outage does not count against this URL.
        retry_count = request.meta.get("retry_times", 0) + (not (self._throttle.is_paused_for_outage or is_starting))
        if retry_count > request.meta.get("max_retry_times", max_retries):
            return None
        self._crawler.stats.inc_value("retry/count")
        retry_request = request.copy()
        retry_request.meta["retry_times"] = retry_count
        retry_request.meta[NOT_BEFORE] = time.monotonic() + INITIAL_BACKOFF_SECONDS * 2 ** max(retry_count - 1, 0)
        return retry_request

    async def _wait_for_server(self, health_check_url: str) -> None:
        """Poll `health_check_url`. Resume the crawl when it succeeds, or stop it after the outage timeout."""
        start_time, interval_seconds, was_down = time.monotonic(), INITIAL_BACKOFF_SECONDS, False
        try:
            while (failure := await self._check_health(health_check_url)) is not None:
                timeout_seconds = self._outage_timeout_seconds * (THROTTLED_TIMEOUT_FACTOR if failure == 429 else 1)
                if time.monotonic() - start_time > timeout_seconds:
                    reason = f"it returns HTTP {failure}" if isinstance(failure, int) else failure
                    self._status.stop(
                        f"The server at {urls.get_origin(health_check_url)} has stopped serving pages: {reason}."
                    )
                    return
                await self._throttle.sleep_until(time.monotonic() + interval_seconds)
                interval_seconds, was_down = min(interval_seconds * 2, MAX_HEALTH_CHECK_INTERVAL_SECONDS), True
        except Exception:
            if self._status.is_stopping:
                return
            raise
        if not was_down:
            self._outage_failure_count *= 2
            self._throttle.reset_overload_limits()
        self._consecutive_failure_count = 0
        self._throttle.resume_requests()

    async def _check_health(self, url: str) -> int | NetworkError | None:
        """Request `url`, and return its transient status or network error, or None if the server is healthy."""
        if self._status.is_stopping:
            raise CrawlStopping
        meta = {
            IS_HEALTH_CHECK: True,
            "dont_retry": True,
            "download_timeout": HEALTH_CHECK_TIMEOUT_SECONDS,
            "dont_cache": True,
        }
        meta["dont_obey_robotstxt"] = True  # the URL was allowed, and robots.txt requests may be suspended
        try:
            response = await self._crawler.engine.download_async(build_internal_request(url, meta))
        except NetworkError as error:
            return error
        return response.status if is_transient_status(response.status) else None
