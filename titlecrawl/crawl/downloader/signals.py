"""Sends Scrapy's `headers_received` and `bytes_received` signals."""

from functools import cached_property
from typing import Any

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, StopDownload
from twisted.python.failure import Failure

from titlecrawl.crawl.scrapy_internals import has_signal_receivers


class DownloadSignals:
    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @cached_property
    def has_receivers(self) -> bool:
        """Whether either signal has a receiver at the first response. Sending costs time even with no receiver."""
        return any(
            has_signal_receivers(self._crawler, signal) for signal in (signals.headers_received, signals.bytes_received)
        )

    def send(self, signal: object, request: Request, **arguments: Any) -> None:
        """Send `signal`. Raise `IgnoreRequest` if a receiver stops the download: a partial page cannot be audited."""
        results = self._crawler.signals.send_catch_log(
            signal, request=request, spider=self._crawler.spider, **arguments
        )
        if any(isinstance(result, Failure) and isinstance(result.value, StopDownload) for _, result in results):
            raise IgnoreRequest("a signal handler stopped the download")
