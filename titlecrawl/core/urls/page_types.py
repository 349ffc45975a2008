"""Recognizes login, calendar and dated URLs."""

import re

from titlecrawl.core import urls
from titlecrawl.core.words.url_types import (
    CALENDAR_FIELD_REGEX,
    CALENDAR_WORD_REGEX,
    LOGIN_PATTERN,
    TIMESTAMP_PARAMETER_REGEX,
    YEAR_PARAMETER_REGEX,
)

_CALENDAR_URL_PATTERN = re.compile(
    r"(?<![\w.])[12]\d{3}[-/_](?:0?[1-9]|1[0-2]|W\d\d)(?!\d)"
    r"|(?<![\w.])(?:(?:1[89]|2\d)\d\d(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])?)(?![\w.])"
    rf"|[?&](?:{YEAR_PARAMETER_REGEX})=\d{{4}}|[?&](?:{TIMESTAMP_PARAMETER_REGEX})=-?\d{{9,10}}(?!\d)"
    rf"|{CALENDAR_WORD_REGEX}|(?:[?&/_-]|%5B|\[)(?:{CALENDAR_FIELD_REGEX})(?:[=/\]]|%5D)",
    re.IGNORECASE,
)
_PATH_DATE_PATTERN = re.compile(r"/((?:19|20)\d\d)(?:[/-](0[1-9]|1[0-2])(?:[/-]([0-3]\d))?)?(?=[/-])")


def is_login_url(url: str) -> bool:
    return bool(LOGIN_PATTERN.search(urls.strip_fragment(url).partition("?")[0].lower()))


def is_calendar_url(url: str) -> bool:
    """Return whether the path or query of `url` has a date, a timestamp or a calendar word."""
    return bool(_CALENDAR_URL_PATTERN.search(urls.strip_origin(url)))


def extract_path_date(url: str) -> str | None:
    """Return the date in the path of `url` as YYYY, YYYY-MM or YYYY-MM-DD, or None."""
    date = _PATH_DATE_PATTERN.search(urls.get_path(url))
    return date and "-".join(filter(None, date.groups()))
