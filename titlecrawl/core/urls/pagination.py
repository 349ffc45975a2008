"""Recognizes pagination from a URL alone. audit/groups/pagination.py confirms it with the pages' content."""

import re
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from titlecrawl.core import urls
from titlecrawl.core.urls.default_documents import INDEX_STEM, is_default_document
from titlecrawl.core.urls.parameters import PAGINATION_ROLES, Parameter, ParameterRole, classify_parameter
from titlecrawl.core.words.pagination import PAGE_WORD_REGEX

MAX_NUMBER_DIGIT_COUNT = 19


class PageNumberStyle(Enum):
    """The syntax of a URL's page number, most reliable first."""

    PATH = auto()  # /page/2/
    WORD = auto()  # ?page=2 or /name-page-2, which some systems use for a page's ID
    OFFSET = auto()  # ?start=20
    NUMBER = auto()  # ?p=2 or /2, which is as often the ID of a post


class PaginationPosition(NamedTuple):
    sequence_key: str  # equal for all pages of one pagination sequence
    number: int = 0  # 0 for a URL with no page number
    style: PageNumberStyle | None = None


_TRAILING_NUMBER_REGEX = r"(\d{1,6})(?:\.\w+|/)?$"
_PATH_PATTERN_BY_STYLE = {
    PageNumberStyle.PATH: re.compile(rf"/{PAGE_WORD_REGEX}[/_:=-]?{_TRAILING_NUMBER_REGEX}", re.IGNORECASE),
    PageNumberStyle.WORD: re.compile(rf"[_,-]{PAGE_WORD_REGEX}[_-]?{_TRAILING_NUMBER_REGEX}", re.IGNORECASE),
    PageNumberStyle.NUMBER: re.compile(rf"(?:/{INDEX_STEM}|/p|[/_-])[_-]?{_TRAILING_NUMBER_REGEX}"),
}
_EXTENSION_OR_SLASH_PATTERN = re.compile(r"(?:\.\w+|/)$")
_STYLE_BY_ROLE = {ParameterRole.PAGE_NUMBER: PageNumberStyle.WORD, ParameterRole.OFFSET: PageNumberStyle.OFFSET}
_FIRST_PAGE_VALUES = ((ParameterRole.PAGE_NUMBER, "1"), (ParameterRole.PAGE_NUMBER, "0"), (ParameterRole.OFFSET, "0"))
_FIRST_PAGE_SUFFIXES = ("/", "", ".html", ".php")


@lru_cache(maxsize=256)  # a page's URL is looked up once for each of its links
def get_pagination_position(url: str) -> PaginationPosition:
    """Return the sequence and the page number that the query of `url`, or else its path, suggests."""
    base_url, parameters = url.partition("?")[0], urls.get_query_parameters(url)
    for name, value in parameters:
        style = PageNumberStyle.NUMBER if name == "p" else _STYLE_BY_ROLE.get(classify_parameter(name, value))
        if style and value.isascii() and value.isdigit() and len(value) <= MAX_NUMBER_DIGIT_COUNT:
            others = [parameter for parameter in parameters if parameter[0] != name]
            number = int(value) + 1 if style is PageNumberStyle.OFFSET else int(value)  # the first page's offset is 0
            return PaginationPosition(_build_sequence_key(_strip_path_suffix(base_url), others), number, style)
    for style, pattern in _PATH_PATTERN_BY_STYLE.items():
        match = pattern.search(base_url, len(urls.get_origin(url)))
        if match and not (style is PageNumberStyle.NUMBER and parameters):
            return PaginationPosition(_build_sequence_key(base_url[: match.start()], parameters), int(match[1]), style)
    return PaginationPosition(get_first_page_sequence_key(url))


def get_first_page_sequence_key(url: str) -> str:
    """Return the key of the sequence whose first page is `url`. A number in `url`, such as a year, stays in the key."""
    return _build_sequence_key(_strip_path_suffix(url.partition("?")[0]), urls.get_query_parameters(url))


def get_first_page_urls(position: PaginationPosition) -> list[str]:
    """Return the URLs at which the first page of the sequence of `position` may be."""
    stem, question_mark, query = position.sequence_key.partition("?")
    return [stem + suffix + question_mark + query for suffix in _FIRST_PAGE_SUFFIXES]


def is_numbered_page(url: str) -> bool:
    """Return whether `url` has an explicit page number or offset. A bare number, as in /2, does not count."""
    return get_pagination_position(url).style not in (None, PageNumberStyle.NUMBER)


def has_page_word(url: str) -> bool:
    """Return whether `url` has a page number that follows a word for "page"."""
    return get_pagination_position(url).style in (PageNumberStyle.PATH, PageNumberStyle.WORD)


def is_paginated(url: str) -> bool:
    """Return whether `url` has an explicit page number, an offset or a cursor."""
    return is_numbered_page(url) or any(map(_is_pagination_parameter, urls.get_query_parameters(url)))


def is_first_page_parameter(parameter: Parameter) -> bool:
    """Return whether `parameter` selects the first page, as page=1 and start=0 do."""
    return (classify_parameter(*parameter), parameter[1]) in _FIRST_PAGE_VALUES


def exclude_pagination(parameters: Iterable[Parameter]) -> list[Parameter]:
    """Return `parameters` without page numbers, offsets and cursors."""
    return [parameter for parameter in parameters if not _is_pagination_parameter(parameter)]


def get_non_paging_parameters(url: str) -> list[Parameter]:
    return exclude_pagination(urls.get_query_parameters(url))


def _is_pagination_parameter(parameter: Parameter) -> bool:
    return classify_parameter(*parameter) in PAGINATION_ROLES


def _build_sequence_key(stem: str, parameters: list[Parameter]) -> str:
    return stem + "?" + "&".join(map("=".join, sorted(parameters))) if parameters else stem


def _strip_path_suffix(url: str) -> str:
    """Return `url`, which has no query, without its default document, extension or trailing slash."""
    path = urls.strip_origin(url)
    directory, _, name = path.removesuffix("/").rpartition("/")
    stem = directory if is_default_document(name) else _EXTENSION_OR_SLASH_PATTERN.sub("", path)
    return urls.get_origin(url) + stem
