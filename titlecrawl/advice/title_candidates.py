"""Collects the texts that could be a page's title, and holds the quality test that every candidate must pass."""

import re
from collections import Counter, defaultdict
from functools import cached_property, lru_cache
from html import unescape
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from titlecrawl.advice.title_style import TitleStyle, split_words
from titlecrawl.audit.checks import is_placeholder
from titlecrawl.audit.similar_titles import split_title
from titlecrawl.core import urls
from titlecrawl.core.title_sources import Heading
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.parameters import is_page_selector
from titlecrawl.core.urls.patterns import replace_numbers
from titlecrawl.core.words.link_texts import GENERIC_LINK_WORDS, INSTRUCTION_WORDS
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord

MAX_CANDIDATE_LENGTH_CHARS = 150
MIN_TEMPLATE_PAGE_COUNT = 5  # a text that this many unrelated pages have is part of a template

_URL_SYNTAX_PATTERN = re.compile(
    r"://|\bwww\.|%[0-9a-f]{2}|\?\w+=|\.(?:s?html?|php|aspx?|jsp|jpe?g|png|gif|pdf)\b", re.I
)
_LOCALE_CODE_PATTERN = re.compile(r"[a-z]{2}[-_][a-z]{2}|[a-z]{2}|[A-Z]{2}[-_][A-Z]{2}")
_DATE_PATTERN = re.compile(r"\W*(?:\d\d?\w{0,2}\W+\w+|\w+\W+\d\d?(?:st|nd|rd|th)?)\W+\d{4}")
_ID_PATTERN = re.compile(r"(?!(?:19|20)\d\d\b)(?:\d+|\d{4,}(?:\.\d+)+)")  # a number that is no year or version
_FRAGMENT_PATTERN = re.compile(r"[a-z]+ .*|[(\[].*[)\]]")  # a part of a sentence, a remark or a button
_QUOTED_PATTERN = re.compile(r'^["“]([^"“”]+)["”]$')
_MARKER_PATTERN = re.compile(r"^#(?!\d)| #$| \(\d{1,3}\)$")  # of a permalink, or a listing's item count
_DECORATION = " ¶§\uf0c1\u200b«»‹›←→<>|·•*:-–—"


type TextPerPage = list[str | None]  # one text for each page; None where the page has none


class Subheading(NamedTuple):
    level: int
    text: str
    is_headline: bool  # it is the first heading of its level, and any other is boilerplate


def is_usable_text(text: str) -> bool:
    """Return whether an editor could accept `text` in a title. Every source's texts must pass this test."""
    key = get_match_key(text)
    segments = split_title(key)[::2]
    return (
        len(text) <= MAX_CANDIDATE_LENGTH_CHARS
        and any(map(str.isalnum, text))
        and not (
            _URL_SYNTAX_PATTERN.search(text)
            or _LOCALE_CODE_PATTERN.fullmatch(text)
            or is_placeholder(key)
            or _ID_PATTERN.fullmatch(segments[-1])
            or has_repeated_segment(text)
        )
    )


def has_repeated_segment(title: str) -> bool:
    segments = split_title(get_match_key(title))[::2]
    return len(set(segments)) < len(segments)


def is_view(page: PageRecord) -> bool:
    """Return whether the query of `page` sorts or formats it. Its values and anchor texts then name no content."""
    return not all(is_page_selector(*parameter) for parameter in urls.get_query_parameters(page.url))


def has_letters(text: str) -> bool:
    return any(map(str.isalpha, text))


def is_name(text: str) -> bool:
    """Return whether `text` can be a title's whole subject. A number or a date can only qualify one."""
    return has_letters(text) and not _DATE_PATTERN.fullmatch(split_title(text)[0])


class TitleCandidates:
    """Each getter returns usable texts, without the site name and without boilerplate."""

    def __init__(self, crawl: CrawlStore, audited: AuditQueries, sample: list[PageRecord]) -> None:
        self._pages, self._urls, self._anchor_texts = crawl.pages, crawl.urls, crawl.anchor_texts
        self._queries, self._sample = audited, sample
        self._clean_text = lru_cache(maxsize=1000)(self._clean_uncached_text)  # a template repeats its headings

    def get_h1(self, page: PageRecord, style: TitleStyle) -> str | None:
        """Return the first H1 of `page` that does not refer to another page, as a logo does."""
        for heading in self._pages.get_title_sources(page).headings:
            if heading.level > 1:
                break
            if (text := self._clean_text(heading.text, style)) and not self._is_reference_to_other_page(heading, page):
                return page.page.h1 if text == page.page.h1 else text  # a large group then holds each H1 once
        return None

    def list_subheadings(self, page: PageRecord, style: TitleStyle) -> list[Subheading]:
        """Return the H2 to H6 of `page`, excluding teasers of other pages and the levels below a teaser."""
        headings = [heading for heading in self._pages.get_title_sources(page).headings if heading.level > 1]
        subheadings = []
        for level, same_level in groupby(headings, attrgetter("level")):
            cleaned = [(heading, self._clean_text(heading.text, style)) for heading in same_level]
            named = [(heading, text) for heading, text in cleaned if text and is_name(text)]
            own = [(heading, text) for heading, text in named if not self._is_reference_to_other_page(heading, page)]
            subheadings += [
                Subheading(level, text, len(own) == 1 and heading is cleaned[0][0]) for heading, text in own
            ]
            if len(own) < len(named):
                break
        return subheadings

    def get_og_title(self, page: PageRecord, style: TitleStyle) -> str | None:
        return self._clean_text(self._pages.get_title_sources(page).og_title or "", style)

    def get_structured_name(self, page: PageRecord, style: TitleStyle) -> str | None:
        names = (self._clean_text(name, style) for name in self._pages.get_title_sources(page).structured_names)
        return next(filter(None, names), None)

    def get_anchor_text(self, page: PageRecord, style: TitleStyle) -> str | None:
        """Return the longest descriptive text of the links to `page`, unless it is not a phrase of its own."""
        for text in () if is_view(page) else self._anchor_texts.get_texts(page.id):
            words = {word for word in split_words(text) if not word.isdigit()}
            is_descriptive = text not in self._common_anchor_texts and not words <= GENERIC_LINK_WORDS
            is_instruction = text.strip(_DECORATION).partition(" ")[0].lower() in INSTRUCTION_WORDS
            if is_descriptive and not is_instruction and (name := self._clean_text(text, style)):
                joins_labels = any(word == next_word for word, next_word in pairwise(name.split()))
                return None if joins_labels or _FRAGMENT_PATTERN.fullmatch(name) else name
        return None

    def _clean_uncached_text(self, text: str, style: TitleStyle) -> str | None:
        if get_match_key(text) in self._boilerplate_keys:
            return None
        name = style.remove_site_name(
            _MARKER_PATTERN.sub("", unescape(text) if ";" in text else text).strip(_DECORATION)
        )
        name = _QUOTED_PATTERN.sub(r"\1", name)
        return name if is_usable_text(name) else None

    def _is_reference_to_other_page(self, heading: Heading, page: PageRecord) -> bool:
        if heading.level > 1 and heading.text != page.page.h1 and hash(heading.text) in self._h1_hashes:
            return True
        target = self._urls.find_final_row(heading.link_url) if heading.link_url else None
        return target is not None and target.id != page.id

    @cached_property
    def _h1_hashes(self) -> set[int]:
        return set(map(hash, self._queries.iter_headings()))

    @cached_property
    def _common_anchor_texts(self) -> set[str]:
        return self._anchor_texts.find_common_texts(MIN_TEMPLATE_PAGE_COUNT)

    @cached_property
    def _boilerplate_keys(self) -> set[str]:
        """The match keys of the texts that appear under many titles, or on most pages under more than one title."""
        titles_by_key: dict[str, set[str]] = defaultdict(set)
        page_counts: Counter[str] = Counter()
        for page in self._sample:
            headings, og_title, structured_names = self._pages.get_title_sources(page)
            texts = [*(heading.text for heading in headings if not heading.link_url), og_title or "", *structured_names]
            for key in set(map(get_match_key, texts)):
                titles_by_key[key].add(replace_numbers(page.page.title or ""))  # versions count as one title
                page_counts[key] += 1
        return {
            key
            for key, titles in titles_by_key.items()
            if len(titles) >= MIN_TEMPLATE_PAGE_COUNT or (len(titles) > 1 and 2 * page_counts[key] > len(self._sample))
        }
