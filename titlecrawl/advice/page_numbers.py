"""Finds the number of a page in a sequence, and labels it in the page's language."""

import re
from functools import lru_cache
from urllib.parse import unquote

from titlecrawl.core.urls.locales import get_language
from titlecrawl.core.urls.pagination import get_pagination_position, has_page_word
from titlecrawl.core.urls.segments import strip_extension
from titlecrawl.core.words.pagination import COMMENT_PAGE_PATTERN, NEUTRAL_PAGE_LABELS, PAGE_LABELS
from titlecrawl.store.pages import PageRecord, PageStore

_NUMBERED_FILE_PATTERN = re.compile(r"(.*/[a-z]+[-_]?)(\d{1,6})(\.[a-z]+)")  # slide_7.html


def get_page_language(record: PageRecord) -> str:
    return get_language(record.page.lang) or record.page.text_language or ""


def format_page_label(record: PageRecord, number: int) -> str:
    """Return "Page `number`" in the language of `record`, which is English if it is unknown."""
    label, comments_label = PAGE_LABELS.get(get_page_language(record) or "en", NEUTRAL_PAGE_LABELS)
    return (comments_label if COMMENT_PAGE_PATTERN.search(record.url) else label).format(number)


class PageNumberFinder:
    def __init__(self, pages: PageStore) -> None:
        self._pages = pages
        self._get_first_number = lru_cache(maxsize=1000)(self._find_first_number)

    def find_label(self, record: PageRecord) -> str | None:
        """Return the label of the page number in the URL of `record`, or None if it has none."""
        # A mirror saves the query in the file name: index.html%3Fpage=3.html.
        url = strip_extension(unquote(record.url)) if "%3F" in record.url else record.url
        if has_page_word(url):
            number = get_pagination_position(url).number
            return format_page_label(record, number) if number else None
        return self.find_file_label(record)

    def find_file_label(self, record: PageRecord) -> str | None:
        """Return the label of the position of `record` in a sequence of numbered files, such as slides."""
        match = _NUMBERED_FILE_PATTERN.fullmatch(record.url)
        if match is None:
            return None
        prefix, digits, extension = match.groups()
        first_number = self._get_first_number(prefix, len(digits) if digits[0] == "0" else 1, extension)
        return None if first_number is None else format_page_label(record, int(digits) - first_number + 1)

    def _find_first_number(self, prefix: str, digit_count: int, extension: str) -> int | None:
        """Return 0 or 1 if files 1 and 2 link to each other as the pages of a sequence do; otherwise None."""
        zeroth, first, second, fourth = (
            self._pages.find_by_url(f"{prefix}{number:0{digit_count}}{extension}") for number in (0, 1, 2, 4)
        )
        if not (first and second and self._has_link(first, second) and self._has_link(second, first)):
            return None
        if fourth and self._has_link(first, fourth) and self._has_link(fourth, second):  # a menu of records
            return None
        return 0 if zeroth else 1

    def _has_link(self, source: PageRecord, target: PageRecord) -> bool:
        return target.id in self._pages.get_link_ids(source.id)
