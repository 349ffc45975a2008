"""Finds the qualifiers that distinguish pages with one subject: a breadcrumb step, a section, a date or a slug."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from itertools import chain
from urllib.parse import unquote_plus

from titlecrawl.advice.page_numbers import get_page_language
from titlecrawl.advice.preferred_url import get_publication_date
from titlecrawl.advice.title_candidates import TextPerPage, TitleCandidates, is_view
from titlecrawl.advice.title_style import TitleStyle, remove_accents, split_words
from titlecrawl.core import urls
from titlecrawl.core.urls.default_documents import is_default_document
from titlecrawl.core.urls.locales import get_locale, get_version
from titlecrawl.core.urls.page_types import extract_path_date
from titlecrawl.core.urls.pagination import get_pagination_position, is_numbered_page
from titlecrawl.core.urls.segments import is_id, strip_extension
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.pages import PageRecord, PageStore

MAX_QUALIFIER_LENGTH_CHARS = 40

_SLUG_TOKEN_PATTERN = re.compile(r"\d{4}(?:-\d\d){1,2}(?!\d)|[^-_+\s]+")  # a date is one token
_NUMBER_TOKEN_PATTERN = re.compile(r"(?:19|20)\d\d(?:-\d\d){0,2}|v?\d{1,3}(?:\.\d+)+")  # a date or a version
_WORD_PATTERN = re.compile(r"\b[^\W\d_]+\b")
_UMLAUT_TRANSLITERATIONS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


class QualifierFinder:
    """Each `iter_` method yields alternative lists of qualifiers for `pages`, best first."""

    def __init__(self, pages: PageStore, audited: AuditQueries, candidates: TitleCandidates) -> None:
        self._pages, self._queries, self._candidates = pages, audited, candidates
        self._base_depth = audited.get_base_path().count("/") - 1
        self.get_directory_name = lru_cache(maxsize=1000)(self._find_directory_name)

    def iter_breadcrumb_steps(self, pages: list[PageRecord], subject: str) -> Iterator[TextPerPage]:
        return _iter_distinct_steps([_list_ancestors(page, subject) for page in pages], lambda _, step: step)

    def iter_section_names(self, pages: list[PageRecord], subject: str, style: TitleStyle) -> Iterator[TextPerPage]:
        if all(len(_list_ancestors(page, subject)) > 1 for page in pages):
            return  # the breadcrumbs name the sections, whatever the URLs are
        paths = [_list_directories(page, self._base_depth) for page in pages]

        def format_directory(index: int, directory: str) -> str:
            # Deeper directories are often handles, and a platform's own are English whatever the site's language.
            is_readable = directory == paths[index][0] and get_page_language(pages[index]) in ("", "en")
            return self._format_slug(_SLUG_TOKEN_PATTERN.findall(directory), pages[index], accept_any_word=is_readable)

        def get_section_name(index: int, directory: str) -> str:
            name = self.get_directory_name(_get_directory_url(pages[index].url, directory), style)
            is_usable = name and len(name) <= MAX_QUALIFIER_LENGTH_CHARS and not split_words(name) <= subject_words
            return name if name and is_usable else format_directory(index, directory)

        subject_words = split_words(subject)
        yield from _iter_distinct_steps(paths, get_section_name)
        yield from _iter_distinct_steps(paths, format_directory)  # the index pages may have one name

    def iter_slugs(self, pages: list[PageRecord], subject: str) -> Iterator[TextPerPage]:
        """Yield the words of each page's last path segment and query that the other pages and `subject` lack."""
        if not subject:
            return
        token_lists = [[] if is_view(page) else _list_slug_tokens(page) for page in pages]
        counts = Counter(token for tokens in token_lists for token in set(tokens))
        subject_words = set(filter(str.isalpha, split_words(subject)))
        yield [
            self._format_slug(
                [token for token in tokens if counts[token] < len(pages) and token.lower() not in subject_words],
                page,
            )
            or None
            for page, tokens in zip(pages, token_lists, strict=True)
        ]

    def _find_directory_name(self, directory_url: str, style: TitleStyle) -> str | None:
        """Return the H1 of the index page at `directory_url`, or else the anchor text of the links to it."""
        index_urls = (directory_url, directory_url + "index.html", directory_url.rstrip("/"))
        index_page = next(filter(None, map(self._pages.find_by_url, index_urls)), None)
        if index_page is None:
            return None
        return self._candidates.get_h1(index_page, style) or self._candidates.get_anchor_text(index_page, style)

    def _format_slug(self, tokens: list[str], page: PageRecord, *, accept_any_word: bool = False) -> str:
        """Return `tokens` as a phrase with the site's case and accents, or "" if one of them matches no such word.

        The site's words are those of its titles and H1s, and of the meta description of `page`.
        """
        words = []
        for token in tokens:
            if _NUMBER_TOKEN_PATTERN.fullmatch(token):
                words.append(token)
            elif token.isalpha() and (
                word := self._site_words_by_token.get(token.lower())
                or self._index_description(page.id).get(token.lower())
                or (accept_any_word and token)
            ):
                words.append(word)
            else:
                return ""
        phrase = " ".join(words)
        if not 3 <= len(phrase) <= MAX_QUALIFIER_LENGTH_CHARS:
            return ""
        is_acronym = len(phrase) == 3 and not re.search("[aeiouy]", remove_accents(phrase.lower()))
        return phrase.upper() if is_acronym else phrase[:1].upper() + phrase[1:]

    def _index_description(self, page_id: int) -> dict[str, str]:
        record = self._pages.get(page_id)  # the records of a group have no description
        return _index_words_by_token((record and record.page.description) or "")

    @cached_property
    def _site_words_by_token(self) -> dict[str, str]:
        texts = chain(self._pages.iter_distinct_titles(), self._queries.iter_headings())
        return _index_words_by_token(" ".join(sorted({word for text in texts for word in _WORD_PATTERN.findall(text)})))


def iter_dates(pages: list[PageRecord]) -> Iterator[TextPerPage]:
    """Yield the years, the months and then the days on which `pages` were published, if each is a dated article."""
    # A page with no H1 and no date in its URL is a listing, whose date is not that of its content.
    dates = [(get_publication_date(page) if page.page.h1 else extract_path_date(page.url)) or "" for page in pages]
    if all(dates):
        yield [date[:4] for date in dates]
        for length in (7, 10):
            yield [f"({date[:length]})" for date in dates]


def _index_words_by_token(text: str) -> dict[str, str]:
    """Return the words of `text`, keyed by each form that they can have in a slug."""
    return {
        key: word
        for word in _WORD_PATTERN.findall(text)
        for key in (word.lower(), remove_accents(word.lower()), word.lower().translate(_UMLAUT_TRANSLITERATIONS))
    }


def _list_slug_tokens(page: PageRecord) -> list[str]:
    segments = [segment.partition("?")[0] for segment in urls.get_path_segments(page.url)]
    names = [name for name in map(strip_extension, segments) if not is_default_document(name)][-1:]
    names += [unquote_plus(value) for _, value in urls.get_query_parameters(page.url)]
    names += page.url.partition("#")[2].strip("!/").split("/")
    slugs = [name for name in names if not name.isdigit() and name.lower() != get_locale(page.url)]
    return [token for slug in slugs for token in _SLUG_TOKEN_PATTERN.findall(slug)]


def _list_ancestors(page: PageRecord, subject: str) -> list[str]:
    """Return the steps of the breadcrumb of `page`, excluding `subject`."""
    if not page.page.breadcrumb:
        return []
    subject_words = split_words(subject)
    return [step for step in page.page.breadcrumb.split("\n") if split_words(step) != subject_words]


def _get_directory_url(url: str, directory: str) -> str:
    """Return `url` up to and including the slash after its path segment `directory`."""
    segments = urls.get_path(url).split("/")
    length = next((index + 1 for index, segment in enumerate(segments) if unquote_plus(segment) == directory), 0)
    return urls.get_origin(url) + "/".join(segments[:length]) + "/"


def _iter_distinct_steps(paths: list[list[str]], name_step: Callable[[int, str], str]) -> Iterator[TextPerPage]:
    """Of the steps that not all `paths` have, yield the last of each, then the first, then the last two."""
    counts = Counter(step for path in paths for step in set(path))
    distinct_paths = [[step for step in path if counts[step] < len(paths)] for path in paths]
    if not all(distinct_paths):  # a path with extra steps before the same parent is another route to that parent
        distinct_paths = [
            distinct if distinct[-1:] == path[-1:] else [] for distinct, path in zip(distinct_paths, paths, strict=True)
        ]
    for selection in (slice(-1, None), slice(1), slice(-2, None)) if any(distinct_paths) else ():
        names = ([name_step(index, step) for step in path[selection]] for index, path in enumerate(distinct_paths))
        yield [" ".join(steps) if steps and all(steps) else None for steps in names]


def _list_directories(page: PageRecord, base_depth: int) -> list[str]:
    """Return the directories between the site's base path and the page, excluding IDs, dates and locales."""
    url = urls.resolve_url(get_pagination_position(page.url).sequence_key) if is_numbered_page(page.url) else page.url
    segments = [
        segment
        for segment in urls.get_path_segments(url or page.url)
        if not is_default_document(segment.rpartition(".")[0])
    ]
    locale, version = get_locale(page.url), get_version(page.url)
    return [
        directory
        for directory in segments[base_depth:-1]
        if directory == version or not (is_id(directory) or directory.lower().replace("_", "-") == locale)
    ]
