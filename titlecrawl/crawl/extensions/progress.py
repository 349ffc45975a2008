"""Shows crawl progress: a live status line on a terminal, and a periodic log line otherwise."""

import asyncio
import sys
import time
from collections import deque
from contextlib import suppress
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from titlecrawl.core.text import sanitize_for_terminal
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.extensions.log import print_lines
from titlecrawl.report import crawl_messages

LIVE_INTERVAL_SECONDS = 0.5
LOG_INTERVAL_SECONDS = 10.0
MIN_REPORTED_DELAY_SECONDS = 0.1  # a download delay this long is reported to the user
RATE_SAMPLE_COUNT = 20  # the crawl rate is averaged over this many samples


class ProgressExtension:
    def __init__(self, crawler: Crawler) -> None:
        context = get_context(crawler)
        self._settings, self._status = crawler.settings, context.status
        self._store, self._updater, self._rate_limiter = context.store, context.updater, context.rate_limiter
        self._samples: deque[tuple[float, int]] = deque(maxlen=RATE_SAMPLE_COUNT)  # (time, page count)
        self._reported_delay = 0.0
        self._display_task: asyncio.Task[None] | None = None
        crawler.signals.connect(self._on_engine_started, signals.engine_started)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if get_context(crawler).store.config.options.quiet:
            raise NotConfigured
        return cls(crawler)

    async def stop(self) -> None:
        """Stop the display, and wait until the status line is erased, so that the summary can be printed."""
        if self._display_task:
            self._display_task.cancel()
            await asyncio.wait([self._display_task])

    def _on_engine_started(self) -> None:
        if host := self._store.db.get_metadata("unresolved_host"):
            print_lines(self._settings, [crawl_messages.format_www_fallback(host)])
        self._display_task = self._status.spawn(
            self._show_live() if sys.stderr.isatty() else self._print_periodically()
        )

    async def _show_live(self) -> None:
        await self._take_sample()  # a crawl that ends within one interval never imports rich
        from rich.console import Console
        from rich.live import Live
        from rich.text import Text

        live = Live(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
        with suppress(OSError), live:  # the terminal may be closed
            while True:
                live.update(Text(sanitize_for_terminal(self._format_line())), refresh=True)
                await self._take_sample()

    async def _print_periodically(self) -> None:
        last_printed_at, has_warned = time.monotonic(), False
        while True:
            await self._take_sample()
            if time.monotonic() - last_printed_at >= LOG_INTERVAL_SECONDS or (
                self._suspected_trap_url and not has_warned
            ):
                last_printed_at, has_warned = time.monotonic(), has_warned or bool(self._suspected_trap_url)
                print_lines(self._settings, [(self._format_line(), "")])

    async def _take_sample(self) -> None:
        """Record the page count, report an increased download delay, and sleep for one interval."""
        self._samples.append((time.monotonic(), self._store.pages.count))
        delay = self._rate_limiter.download_delay
        if delay >= MIN_REPORTED_DELAY_SECONDS and delay > self._reported_delay:
            self._reported_delay = delay
            print_lines(
                self._settings,
                [crawl_messages.format_slow_rate(delay, is_crawl_delay=delay == self._rate_limiter.crawl_delay)],
            )
        await asyncio.sleep(LIVE_INTERVAL_SECONDS)

    @property
    def _suspected_trap_url(self) -> str | None:
        return self._updater.traps.suspected_trap_url if self._updater.traps else None

    def _format_line(self) -> str:
        page_count, queued_count = self._store.pages.count, self._store.urls.count_queued()
        sample_time, sample_page_count = self._samples[0]
        pages_per_second = (page_count - sample_page_count) / (time.monotonic() - sample_time)
        return crawl_messages.format_progress(
            page_count,
            queued_count,
            pages_per_second,
            self._updater.failure_count,
            self._rate_limiter.remaining_pause_seconds,
            self._suspected_trap_url,
        )
