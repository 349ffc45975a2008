"""The stop reason, error and exit status of a crawl. Any component may stop the crawl or make it fail."""

import asyncio
import logging
from collections.abc import Coroutine
from typing import Any

from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from titlecrawl.core.redaction import Redactor

logger = logging.getLogger("titlecrawl")


class CrawlStopping(IgnoreRequest):
    """The crawl is stopping, so the request was not sent. Its URL stays queued."""


class CrawlStatus:
    def __init__(self, crawler: Crawler, redactor: Redactor) -> None:
        self._crawler, self._redactor = crawler, redactor
        self._tasks: set[asyncio.Task[Any]] = set()
        self.stop_reason: str | None = None  # why the crawl stopped early; its pages can still be audited
        self.error: str | None = None  # why the exit status is 2
        self.has_gate_failed = False  # whether a `fail_on` condition was met
        self.is_finished = False  # whether the frontier was exhausted without a stop

    @property
    def is_stopping(self) -> bool:
        return bool(self.stop_reason) or not self._crawler.engine.running

    @property
    def exit_status(self) -> int:
        return 2 if self.error else int(self.has_gate_failed)

    def stop(self, reason: str) -> None:
        self.stop_reason = self.stop_reason or self._redactor.redact(reason)
        self.spawn(self._crawler.engine.close_spider_async(reason="stopped"))

    def fail(self, message: str) -> None:
        self.record_error(message)
        self.stop(message)

    def record_error(self, message: str | None) -> None:
        """Let the crawl continue, but exit with an error. Only the first `message` is reported."""
        self.error = self.error or self._redactor.redact(message)

    def replace_error(self, message: str) -> None:
        """Make `message` the reported error, even if another was recorded first."""
        self.error = self._redactor.redact(message)

    def mark_gate_failed(self) -> None:
        self.has_gate_failed = True

    def mark_frontier_exhausted(self) -> None:
        self.is_finished = not self.stop_reason

    def spawn(self, coroutine: Coroutine[Any, Any, Any]) -> asyncio.Task[Any]:
        """Run `coroutine` as a background task. If it raises, fail the crawl."""
        task = asyncio.ensure_future(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)
        return task

    def _on_task_done(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            logger.error("A background task failed", exc_info=error)
            self.fail(f"An internal error stopped the crawl: {error!r}")
