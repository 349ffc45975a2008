"""Spaces the requests of a job according to the `rate` option, Crawl-delay and Retry-After."""

import time


class RateLimiter:
    def __init__(self, rate: float | None) -> None:
        self.rate_delay = 1 / rate if rate else 0.0
        self.crawl_delay = 0.0
        self.paused_until = 0.0  # on the monotonic clock
        self._next_slot_time = 0.0

    @property
    def download_delay(self) -> float:
        """The minimum interval between requests, in seconds."""
        return max(self.rate_delay, self.crawl_delay)

    @property
    def remaining_pause_seconds(self) -> float:
        return max(self.paused_until - time.monotonic(), 0.0)

    def pause(self, seconds: float) -> None:
        self.paused_until = max(self.paused_until, time.monotonic() + seconds)

    def apply_crawl_delay(self, seconds: float) -> None:
        self.crawl_delay = max(self.crawl_delay, seconds)

    async def reserve(self, delay_seconds: float) -> float:
        """Reserve the next free request slot, `delay_seconds` long, and return the seconds until it starts."""
        now = time.monotonic()
        slot_time = max(now, self._next_slot_time)
        self._next_slot_time = slot_time + delay_seconds
        return slot_time - now
