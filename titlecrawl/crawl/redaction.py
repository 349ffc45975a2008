"""Builds a run's redactor, and applies it to the log."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from urllib.request import getproxies

from titlecrawl.core import urls
from titlecrawl.core.crawl_mode import CrawlMode
from titlecrawl.core.credentials import list_credentials
from titlecrawl.core.options import Options
from titlecrawl.core.redaction import Redactor


def build_redactor(options: Options, start_url: str, secret_headers: Mapping[str, str]) -> Redactor:
    """Return a redactor for every credential of the run. A new source of credentials is added here."""
    if not CrawlMode.from_options(options).uses_network:  # no credential is sent
        return Redactor()
    service_urls = {f"{scheme}_proxy": url for scheme, url in getproxies().items()} | {"redis": options.redis or ""}
    return Redactor(list_credentials(secret_headers, service_urls, start_url), urls.get_site_key(start_url)[0])


def install_log_redaction(redactor: Redactor) -> None:
    """Redact the message and traceback of each log record as it is created, which covers every logger and handler."""
    create_record, formatter = logging.getLogRecordFactory(), logging.Formatter()

    def create_redacted_record(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = create_record(*args, **kwargs)
        with suppress(TypeError, ValueError, KeyError):  # the handler reports a message that cannot be formatted
            message = record.getMessage()
            if (redacted_message := redactor.redact(message)) != message:
                record.msg, record.args = redacted_message, None
        if record.exc_info:
            record.exc_text = redactor.redact(formatter.formatException(record.exc_info))
        return record

    if redactor.has_credentials:
        logging.setLogRecordFactory(create_redacted_record)
