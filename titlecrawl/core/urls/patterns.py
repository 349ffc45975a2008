"""Builds URL patterns: keys that are equal for the URLs that one route of a site serves.

`#` replaces a number, and `*` replaces a whole path segment or parameter value.
"""

import re
from collections.abc import Callable, Iterable
from urllib.parse import unquote

from titlecrawl.core import urls
from titlecrawl.core.urls.locales import get_locale
from titlecrawl.core.urls.pagination import is_numbered_page
from titlecrawl.core.urls.parameters import Parameter, ParameterRole, classify_parameter, is_page_selector
from titlecrawl.core.urls.segments import decode_base64_url, is_id, strip_extension

ENCODED_URL_PLACEHOLDER = "<url>"

_NUMBER_PATTERN = re.compile(r"(-?)\d+")
_FIRST_DIRECTORY_PATTERN = re.compile(r"(?:/#!?)?+/[^/]*/")
_ROUTING_ROLES = (ParameterRole.COMMAND, ParameterRole.ROUTE, ParameterRole.LANGUAGE)


def replace_numbers(text: str) -> str:
    return _NUMBER_PATTERN.sub("#", text)


def build_path_regex(path: str) -> str:
    """Return a regular expression that matches `path` with any numbers in the positions of its own."""
    return _NUMBER_PATTERN.sub(r"\1\\d+", re.escape(path))


def get_url_pattern(url: str) -> str:
    """Return the path and query of `url`, with its numbers replaced."""
    return replace_numbers(urls.strip_origin(url))


def get_section(url: str, base: str = "/") -> str:
    """Return the first directory below the path `base` in the path or hash route of `url`, or else `base`."""
    path = urls.get_path(url)
    match = _FIRST_DIRECTORY_PATTERN.match(path, len(base) - 1)
    return path[: match.end()] if match else base


def get_section_pattern(url: str, base: str = "/") -> str:
    """Return the section of `url`. All sections that contain a number, such as years, share one pattern."""
    section = get_section(url, base)
    return f"{base}#/" if _NUMBER_PATTERN.search(section, len(base)) else section


def get_trap_scope(url: str) -> str:
    """Return the pattern to which a crawler trap at `url` is confined: its section, with or without a query."""
    return urls.get_origin(url) + get_section_pattern(url) + ("?" if "?" in url else "")


def get_sibling_pattern(url: str) -> str:
    """Return a pattern shared by URLs that differ in their parameter values or, with no query, their last segment."""
    if "?" in url:
        return url.partition("?")[0] + "?" + "&".join(_replace_values(urls.get_query_parameters(url), lambda *_: False))
    return get_url_pattern(urls.get_directory_url(url.rstrip("/") if urls.get_path_segments(url) else url))


def get_query_pattern(parameters: Iterable[Parameter]) -> str:
    """Return the pattern of a query's `parameters`. It keeps each value that selects a page by a word."""
    return "&".join(_replace_values(parameters, lambda name, value: is_page_selector(name, value) and not is_id(value)))


def get_referrer_pattern(url: str, referrer: str) -> str | None:
    """Return the URL pattern if the path of `url` names `referrer`, as /history/oak and /wiki/oak/history do."""
    path, referrer_path = urls.get_path(url), urls.get_path(referrer).rstrip("/")
    directory, _, name = path.rstrip("/").rpartition("/")
    if (decoded_url := decode_base64_url(name)) and decoded_url in (referrer, urls.strip_origin(referrer)):
        return f"{directory}/{ENCODED_URL_PLACEHOLDER}"
    if name and referrer_path.endswith("/" + name) and referrer_path != path.rstrip("/"):
        is_own_page = is_numbered_page(url) or get_locale(url) != get_locale(referrer)
        return None if is_own_page else f"{directory}/<name>"
    stem = strip_extension(referrer_path)
    # The children of a top-level directory, such as /blog/, are its pages.
    if stem.count("/") < 2 or not path.startswith(stem + "/"):
        return None
    suffix = path.removeprefix(stem)
    return None if suffix == "/" or any(map(str.isdigit, unquote(suffix))) else f"<page>{suffix}"


def list_route_patterns(url: str, referrer: str | None) -> list[str]:
    """Return the patterns of the routes that may serve `url`. /about and paginated pages have none."""
    if is_numbered_page(url):
        return []
    path, query = urls.get_path_and_query(url)
    segments = path.strip("/").split("/")
    referrer_segments = urls.get_path(referrer).strip("/").split("/") if referrer else None
    pattern = ["*" if is_id(segment) else replace_numbers(segment) for segment in segments]
    if query:
        if segments == referrer_segments and "." not in segments[-1]:  # /oak?favorite=1, linked from /oak
            pattern[-1] = "*"
        pairs = _replace_values(urls.split_query(query), lambda *pair: classify_parameter(*pair) in _ROUTING_ROLES)
        return [f"/{'/'.join(pattern)}?{'&'.join(dict.fromkeys(pairs))}"]
    if "*" in pattern or len(segments) == 1:
        return [] if pattern == segments else ["/" + "/".join(pattern)]
    patterns = [[*pattern[:-1], "*"]]
    if segments[-1].isalpha() and (segments[:-1] == referrer_segments or "-" in segments[-2]):  # /oak-desk/favorite
        patterns.append([*pattern[:-2], "*", pattern[-1]])
    return ["/" + "/".join(pattern) for pattern in patterns]


def _replace_values(parameters: Iterable[Parameter], is_literal: Callable[[str, str], bool]) -> list[str]:
    """Return `parameters` as sorted `name=*` pairs, keeping the values for which `is_literal(name, value)` is true."""
    return sorted(f"{name}={value if is_literal(name, value) else '*'}" for name, value in parameters)
