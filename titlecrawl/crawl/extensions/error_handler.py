"""Fails the crawl on any error that Scrapy logs. By default, Scrapy logs the error and exits 0."""

import logging
from contextvars import ContextVar

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.extensions import feedexport

from titlecrawl.crawl.downloader.errors import NetworkError
from titlecrawl.crawl.status import CrawlStatus
from titlecrawl.report import crawl_messages

# The crawler of the current task, for log records that have no `spider` attribute.
_current_crawler: ContextVar[Crawler | None] = ContextVar("crawler", default=None)


class ErrorLogHandler(logging.Handler):
    def __init__(self, crawler: Crawler, status: CrawlStatus) -> None:
        super().__init__(logging.ERROR)
        self._crawler, self._status = crawler, status
        self._has_engine_started = False
        crawler.signals.connect(self._on_engine_started, signals.engine_started)
        self.addFilter(logging.Filter("scrapy"))
        _current_crawler.set(crawler)
        logging.root.addHandler(self)

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        source_crawler = getattr(getattr(record, "spider", None), "crawler", None) or _current_crawler.get()
        # Scrapy logs a NetworkError only for a custom request, which is not part of the audit.
        if source_crawler is not self._crawler or isinstance(error, NetworkError):
            return
        summary = record.getMessage().partition("\n")[0]
        if record.name != feedexport.__name__:
            self._status.record_error(crawl_messages.format_internal_error(summary, error))
        elif self._has_engine_started:
            self._status.fail(crawl_messages.format_feed_error(error or summary))
        else:
            self._status.record_error(crawl_messages.format_feed_error(error or summary))

    def stop(self) -> None:
        logging.root.removeHandler(self)

    def _on_engine_started(self) -> None:
        self._has_engine_started = True
