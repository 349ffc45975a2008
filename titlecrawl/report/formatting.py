"""Formats counts, lists and URLs for messages."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from titlecrawl.core import urls

# The escapes of URL delimiters, which JavaScript's decodeURI also keeps. Decoding one would give another URL.
_DELIMITER_ESCAPE_PATTERN = re.compile(r"%(?=2[346BCF]|3[ABDF]|40)", re.IGNORECASE)


def format_count(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def format_list(items: Iterable[str], conjunction: str = "and") -> str:
    *leading_items, last_item = items
    return f"{', '.join(leading_items)} {conjunction} {last_item}" if leading_items else last_item


def format_url(url: str, base_url: str) -> str:
    """Return `url` percent-decoded for display, as a path if it has the origin of `base_url`."""
    origin = urls.get_origin(base_url + "/")
    short_url = url.removeprefix(origin) if url.startswith(origin + "/") else url
    decoded = unquote(_DELIMITER_ESCAPE_PATTERN.sub("%25", short_url))
    return decoded if decoded.isprintable() and "\ufffd" not in decoded else short_url
