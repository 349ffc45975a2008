"""Parses the values of headers and meta tags: robots directives, hreflang, Link and Refresh."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import NamedTuple

from titlecrawl.core.words.iso_codes import LANGUAGE_CODES, REGION_CODES

ROBOT_NAMES = ("robots", "googlebot", "titlecrawl")  # the names whose directives count
# Google ignores a canonical link that has any of these.
CANONICAL_DISQUALIFYING_ATTRIBUTES = frozenset(("media", "hreflang", "lang", "type"))

_VALUED_DIRECTIVE_PATTERN = re.compile(r"max-[a-z-]+\s*:\s*[\w-]*")
# The date ends at the next directive. Only a weekday may be followed by a comma.
_UNAVAILABLE_AFTER_PATTERN = re.compile(
    r"unavailable_after\s*:\s*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,)?([^,;]*?)(?=[,;]|\bno(?!v)|$)"
)
_HREFLANG_PATTERN = re.compile(r"([a-z]{2})(?:-[a-z]{4})?(?:-([a-z]{2}))?")  # language, script and region
_LINK_PATTERN = re.compile(r'<([^>]*)>((?:[^,"]|"[^"]*")*)')
_RELATION_PATTERN = re.compile(r';\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]+))')
_ATTRIBUTE_PATTERN = re.compile(r';\s*([a-z]+)\s*=\s*"?([^";]*)')
_REFRESH_PATTERN = re.compile(
    r"""\s*(\d+|(?=\.))[\d.]*[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.+))""", re.IGNORECASE
)


class DeclaredLink(NamedTuple):
    """A `link` element, or a link in a header."""

    href: str
    relations: list[str]
    attributes: Mapping[str, str | None]
    in_head: bool = True


class Refresh(NamedTuple):
    target: str
    delay_seconds: float


def parse_robots_directives(text: str) -> set[str]:
    """Return the directives in a robots meta tag or X-Robots-Tag header for all robots, Googlebot or titlecrawl."""
    directives: set[str] = set()
    is_applicable = True
    for directive in _VALUED_DIRECTIVE_PATTERN.sub(
        "", _UNAVAILABLE_AFTER_PATTERN.sub(_replace_expiry, text.lower())
    ).split(","):
        robot, colon, rest = directive.partition(":")
        if colon and not rest[:2].isdigit():  # not the rest of a date
            is_applicable, directive = robot.strip() in (*ROBOT_NAMES, "*"), rest
        if is_applicable:
            directives.update(re.split(r"[\s;]+", directive))
    return directives | {"noindex", "nofollow"} if "none" in directives else directives


def _replace_expiry(match: re.Match[str]) -> str:
    """Return the directive that `unavailable_after` now amounts to: noindex once its date has passed, else none."""
    expiry = _parse_date(match[1].strip().upper())
    return " noindex " if expiry and expiry.replace(tzinfo=expiry.tzinfo or UTC) < datetime.now(UTC) else ""


def _parse_date(text: str) -> datetime | None:
    """Parse an ISO 8601, RFC 822 or RFC 850 date. Search engines ignore an invalid one, so it gives None."""
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(text if ":" in text else f"{text} 00:00")
    return None


def is_valid_hreflang(code: str) -> bool:
    """Return whether Google accepts `code`: x-default, or a language with an optional script and region."""
    code = code.strip().lower()
    if match := _HREFLANG_PATTERN.fullmatch(code):
        return match[1] in LANGUAGE_CODES and (match[2] is None or match[2] in REGION_CODES)
    return code == "x-default"


def parse_link_headers(headers: Iterable[str]) -> Iterator[DeclaredLink]:
    """Yield the links in the values of Link `headers` (RFC 8288)."""
    for header in headers:
        for target, attributes in _LINK_PATTERN.findall(header):
            if relation := _RELATION_PATTERN.search(attributes.lower()):
                values = dict(_ATTRIBUTE_PATTERN.findall(attributes.lower()))
                yield DeclaredLink(target, (relation[1] or relation[2] or "").split(), values)


def parse_refresh(content: str) -> Refresh | None:
    """Parse `content` by HTML's "shared declarative refresh steps". Return None if it has no URL."""
    refresh = _REFRESH_PATTERN.match(content)
    target = refresh and (refresh[2] or refresh[3] or refresh[4])
    return Refresh(target, float(refresh[1] or 0)) if refresh and target else None
