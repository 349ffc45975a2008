"""A worker's connection to its Redis job, and the rate limit that all workers share through it."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from redis import exceptions

from titlecrawl.core.options import Options
from titlecrawl.crawl.downloader.rate_limiter import RateLimiter
from titlecrawl.crawl.status import CrawlStatus
from titlecrawl.store.redis_job import RedisJob

RETRY_INTERVAL_SECONDS = 0.25
PAUSE_TOLERANCE_SECONDS = 0.05  # a worker's own pause comes back from Redis longer by the round-trip time

# An outage, a server that is still loading, or a failover.
_TRANSIENT_EXCEPTIONS = (
    exceptions.ConnectionError,
    exceptions.TimeoutError,
    exceptions.ReadOnlyError,
    exceptions.MasterDownError,
)


class RedisJobClient:
    def __init__(self, options: Options, status: CrawlStatus, timeout_seconds: float) -> None:
        self.job = RedisJob(options.redis or "", options.job or "")
        self._status, self._timeout_seconds = status, timeout_seconds

    async def call_with_retry[T](self, call: Callable[[], Awaitable[T]]) -> T:
        """Repeat the idempotent `call` through an outage or a failover. After the timeout, fail the crawl."""
        deadline = time.monotonic() + self._timeout_seconds
        while True:
            try:
                return await call()
            except exceptions.RedisError as error:
                # Inside a script, a write to a replica raises a generic error.
                is_transient = isinstance(error, _TRANSIENT_EXCEPTIONS) or "READONLY" in str(error)
                if not is_transient or self._status.is_stopping or time.monotonic() > deadline:
                    wrapped_error = self.job.wrap_error(error)
                    self._status.fail(str(wrapped_error))
                    raise wrapped_error from None
                await self.job.close_connections()
                await asyncio.sleep(RETRY_INTERVAL_SECONDS)


class RedisRateLimiter(RateLimiter):
    """Reserves request slots in Redis, and exchanges Retry-After pauses with the other workers."""

    def __init__(self, rate: float | None, client: RedisJobClient) -> None:
        super().__init__(rate)
        self._client = client
        self._published_pause_deadline = 0.0

    async def reserve(self, delay_seconds: float) -> float:
        return await self._client.call_with_retry(partial(self._client.job.reserve_request_slot, delay_seconds))

    async def publish_pause(self) -> None:
        deadline = self.paused_until
        if deadline > max(self._published_pause_deadline, time.monotonic()):
            await self._client.job.pause(deadline - time.monotonic())
            self._published_pause_deadline = deadline

    def apply_job_pause(self, seconds: float) -> None:
        """Adopt the job's remaining pause of `seconds`, if it is longer than this worker's."""
        if seconds > self.remaining_pause_seconds + PAUSE_TOLERANCE_SECONDS:
            self.pause(seconds)
            self._published_pause_deadline = self.paused_until
