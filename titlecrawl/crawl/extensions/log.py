"""Console output, and the level and format of Scrapy's log, which an audit disables by default."""

import logging
import sys
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Self, TextIO

from scrapy.crawler import Crawler
from scrapy.logformatter import LogFormatter, LogFormatterResult
from scrapy.settings import BaseSettings

from titlecrawl.core.text import sanitize_for_terminal
from titlecrawl.report.terminal import write_lines

logger = logging.getLogger("titlecrawl")


class LogLevelAddon:
    """Enables the log when it is written to LOG_FILE, and for spiders other than the audit spider."""

    def update_settings(self, settings: BaseSettings) -> None:
        is_audit = "TITLECRAWL_TRAP_PAGES" in settings
        if settings["LOG_LEVEL"] == "CRITICAL" and (settings["LOG_FILE"] or not is_audit):
            settings.set("LOG_LEVEL", "INFO" if is_audit else "DEBUG", "project")


def print_lines(settings: BaseSettings, lines: Iterable[tuple[str, str]], stream: TextIO | None = None) -> None:
    """Write (text, style) `lines` to `stream` or standard error, and to LOG_FILE, which Scrapyd keeps for each job."""
    lines = list(lines)
    with suppress(OSError):  # the terminal may have been closed
        write_lines(lines, stream or sys.stderr)
    if settings["LOG_FILE"]:
        for text, _ in lines:
            logger.info("%s", sanitize_for_terminal(text))


class QuietLogFormatter(LogFormatter):
    """Skips formatting the DEBUG message for each response and item, unless LOG_LEVEL is DEBUG."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self | LogFormatter:  # type: ignore[override]
        return LogFormatter() if crawler.settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG) else cls()

    def crawled(self, *arguments: Any, **keyword_arguments: Any) -> LogFormatterResult | None:  # type: ignore[override]
        return None

    scraped = crawled  # type: ignore[assignment]
