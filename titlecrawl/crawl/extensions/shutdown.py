"""Runs the final steps of a crawl when the spider is idle, limits the shutdown time, and sets the exit status."""

import asyncio
import ctypes
import os
import signal
import threading
from contextlib import suppress
from typing import Self

from scrapy import signals
from scrapy.core.engine import EngineState
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.secrets import SECRET_VARIABLES
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.extensions.error_handler import ErrorLogHandler
from titlecrawl.crawl.extensions.feed_export import BufferedFeedExporter
from titlecrawl.crawl.extensions.log import print_lines
from titlecrawl.crawl.probes.runner import run_probes
from titlecrawl.crawl.scrapy_internals import wake_engine
from titlecrawl.report.crawl_messages import format_invalid_rules, format_secrets_withheld
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.traffic import iter_traffic_rows

GRACE_PERIOD_SECONDS = 2.0  # for requests in flight to complete once the crawl is stopping
POLL_INTERVAL_SECONDS = 0.2


class ShutdownExtension:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        context = get_context(crawler)
        self._store, self._frontier, self._status = context.store, context.frontier, context.status
        self._item_tracker, self._parser_pool = context.item_tracker, context.parser_pool
        self._error_handler = ErrorLogHandler(crawler, self._status)
        self._has_unseeded_files = self._store.config.mode.seeds_from_files
        self._has_unseeded_input_files = True
        self._idle_task: asyncio.Task[None] | None = None
        self._shutdown_timeout_task: asyncio.Task[None] | None = None
        crawler.signals.connect(self._on_engine_started, signals.engine_started)
        crawler.signals.connect(self._on_spider_idle, signals.spider_idle)
        crawler.signals.connect(self._on_spider_closed, signals.spider_closed)
        crawler.signals.connect(self._publish_exit_status, signals.feed_exporter_closed)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def _on_engine_started(self) -> None:
        self._shutdown_timeout_task = self._status.spawn(self._limit_shutdown_time())
        _install_sighup_handler()
        config = self._store.config
        if any(map(os.environ.get, SECRET_VARIABLES)) and config.mode.uses_network and not config.is_authenticated:
            print_lines(self._crawler.settings, [format_secrets_withheld(config)])
        static_site = get_context(self._crawler).static_site
        if static_site and (line_numbers := static_site.rules.invalid_line_numbers):
            print_lines(self._crawler.settings, [format_invalid_rules(line_numbers)])

    def _on_spider_idle(self) -> None:
        is_busy = self._idle_task and not self._idle_task.done()
        if self._status.is_finished and not is_busy:
            return
        if not is_busy and (self._frontier.in_progress or not self._frontier.has_work()):
            self._idle_task = self._status.spawn(self._run_idle_step())
            self._idle_task.add_done_callback(lambda _: wake_engine(self._crawler))
        raise DontCloseSpider

    async def _run_idle_step(self) -> None:
        """Run the next step: record lost pages, enqueue unlinked files and listed URLs, or finish the crawl."""
        # Another `spider_idle` handler may have scheduled more requests.
        if self._status.is_stopping or not self._crawler.engine.spider_is_idle():
            return
        if self._frontier.in_progress:
            await self._item_tracker.record_all_lost()
        elif self._has_unseeded_files:
            self._has_unseeded_files = False
            enqueue_unlinked_files(self._crawler)
        elif self._has_unseeded_input_files:
            self._has_unseeded_input_files = False
            enqueue_input_file_urls(self._crawler)
        elif not self._frontier.has_work():
            await self._finish()

    async def _finish(self) -> None:
        """Finish the frontier and, in the process that writes the report, run the probes."""
        try:
            await self._frontier.finish()
            _trim_heap()
            self._status.mark_frontier_exhausted()
            if self._frontier.writes_report and self._store.pages.count:
                probe_results = await run_probes(get_context(self._crawler))
                await self._frontier.save_probe_results(probe_results)
        except Exception as error:
            if not (self._status.is_stopping or isinstance(error, CannotAudit)):
                raise

    async def _limit_shutdown_time(self) -> None:
        """Cancel stalled requests after the grace period, so they cannot block Ctrl-C. Their URLs stay queued."""
        engine = self._crawler.engine
        while engine.state is EngineState.STARTING or engine.running:
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
        await asyncio.sleep(GRACE_PERIOD_SECONDS)
        self._status.spawn(engine.close_spider_async(mode="fast"))

    async def _on_spider_closed(self) -> None:
        for task in filter(None, (self._shutdown_timeout_task, self._idle_task)):
            task.cancel()
        await self._parser_pool.close()
        if not self._crawler.get_extension(BufferedFeedExporter):
            await asyncio.sleep(0)  # let CoreStats handle this signal first: it resets `finish_reason_error`
            self._publish_exit_status()

    def _publish_exit_status(self) -> None:
        self._error_handler.stop()
        stats, error_message = self._crawler.stats, self._status.error
        if stats.get_value("titlecrawl/exit_status") is not None:
            return
        stats.set_value("titlecrawl/exit_status", self._status.exit_status)
        if self._status.exit_status:
            stats.set_value("finish_reason_error", True)
        if error_message:
            stats.set_value("titlecrawl/fault", error_message)
            print_lines(self._crawler.settings, [(f"titlecrawl: {error_message}", "bold red")])


def enqueue_unlinked_files(crawler: Crawler) -> None:
    """Enqueue the HTML files of a directory crawl that no link reached.

    This runs last, so that a linked page is reported under its linked URL.
    """
    context = get_context(crawler)
    store, is_followed = context.store, getattr(crawler.spider, "is_followed_by_rules", bool)
    if context.static_site:
        file_urls = context.static_site.iter_page_urls()
        try:
            unlinked_urls = [url for url in file_urls if not _is_file_known(store, url) and is_followed(url)]
        except CannotAudit as error:  # a directory cannot be listed
            context.status.record_error(str(error))
            return
        context.frontier.add_seeds(unlinked_urls)


def enqueue_input_file_urls(crawler: Crawler) -> None:
    """Enqueue the URLs of `new_titles` for a recheck, or those of `traffic` for the crawl of a site.

    This runs last, when the site's origin and URL rewrites are known.
    """
    context = get_context(crawler)
    mode, is_followed = context.store.config.mode, getattr(crawler.spider, "is_followed_by_rules", bool)
    if mode.seeds_from_previous_crawl:
        context.frontier.add_input_file_urls([row.url for row in context.audit_config.new_titles])
    elif mode.explores_site and mode.uses_network:
        context.frontier.add_input_file_urls(
            [row.url for row in iter_traffic_rows(context.store) if is_followed(row.url)]
        )


def _is_file_known(store: CrawlStore, url: str) -> bool:
    """Return whether a variant of `url` has been requested. If /a was not HTML, then /a.html is another file."""
    row = store.urls.find_by_fingerprint(store.urls.get_key(url).fingerprint)
    return row is not None and row.state not in (UrlState.FILE, UrlState.TRAP)


def _trim_heap() -> None:
    """Return freed response and SQLite memory to the OS. glibc retains it, and Python's small objects cannot use it."""
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)


def _install_sighup_handler() -> None:
    """Convert SIGHUP to SIGTERM, which Scrapy handles gracefully, unless SIGHUP is ignored or already handled."""

    def handle_sighup(*_: object) -> None:
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the terminal and the shell each send one
        signal.raise_signal(signal.SIGTERM)

    if threading.current_thread() is threading.main_thread() and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, handle_sighup)
