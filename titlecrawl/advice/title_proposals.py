"""Proposes a unique title for each page of a group.

A *name* replaces the title's subject. A *qualifier* is appended to the subject. title_sources.py lists their sources.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from titlecrawl.advice.page_numbers import PageNumberFinder, format_page_label
from titlecrawl.advice.qualifiers import QualifierFinder
from titlecrawl.advice.title_candidates import (
    MIN_TEMPLATE_PAGE_COUNT,
    TextPerPage,
    TitleCandidates,
    has_repeated_segment,
    is_name,
    is_usable_text,
)
from titlecrawl.advice.title_sources import NO_SOURCE, TITLE_SOURCES, GroupTexts, SourceRole, TitleSource
from titlecrawl.advice.title_style import TitleStyle, TitleStyles, split_words
from titlecrawl.audit.config import AuditConfig
from titlecrawl.audit.similar_titles import SiteName
from titlecrawl.audit.title_width import estimate_pixel_width
from titlecrawl.core import urls
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.locales import get_version
from titlecrawl.core.urls.pagination import PageNumberStyle, get_pagination_position
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord
from titlecrawl.store.results import ResultStore

MIN_TEMPLATE_COVERAGE_RATIO = 0.8  # of a template's pages, for a source to be preferred to the sources before it

_DASHES = str.maketrans("–—", "--")
_NUMBER_PATTERN = re.compile(r"(?<![\w.])\d+(?:\.\d+)*(?![\w.])")


class Proposal(NamedTuple):
    title: str | None = None
    source: str = NO_SOURCE


class TitleProposer:
    def __init__(
        self,
        crawl: CrawlStore,
        audited: AuditQueries,
        results: ResultStore,
        standards: AuditConfig,
        site_name: SiteName,
        sample: list[PageRecord],
    ) -> None:
        self._queries, self._results, self._max_width = audited, results, standards.options.max_width
        self._styles = TitleStyles(site_name, crawl.pages.iter_distinct_titles)
        self._candidates = TitleCandidates(crawl, audited, sample)
        self._qualifiers = QualifierFinder(crawl.pages, audited, self._candidates)
        self._page_numbers = PageNumberFinder(crawl.pages)
        # The user was told to replace these titles, so they are not proposed again.
        baseline_groups = standards.baseline.groups.values() if standards.baseline else ()
        self._baseline_keys = {get_match_key(group.title) for group in baseline_groups}

    def find_owner_by_heading(self, pages: list[PageRecord]) -> PageRecord | None:
        """Return the only page whose H1 is the subject of the shared title, if there is one."""
        style = self._styles.parse_title(pages[0].page.title or "")
        key = get_match_key(style.subject)
        owners = [page for page in pages if key and get_match_key(self._candidates.get_h1(page, style) or "") == key]
        return owners[0] if len(owners) == 1 else None

    def propose(
        self, pages: list[PageRecord], owner: PageRecord | None, *, headings_only: bool = False
    ) -> dict[int, Proposal]:
        """Return proposals by page id. `owner` keeps its title. With `headings_only`, only headlines are used."""
        first = pages[0].page
        shared_h1 = first.h1 if all(page.page.h1 == first.h1 for page in pages) else None
        style = self._styles.parse_title(first.title or "", shared_h1)
        group = _GroupProposals(pages, style, owner, self._max_width, self.reserve_title)
        texts = GroupTexts(pages, style, self._candidates, self._qualifiers, self._page_numbers)
        roles = (SourceRole.HEADLINE,) if headings_only else (SourceRole.HEADLINE, SourceRole.NAME)
        _add_names(group, texts, [source for source in TITLE_SOURCES if source.role in roles])
        if not (headings_only or group.is_resolved()):
            pending_pages = group.list_pending(pages)
            for same_h1 in texts.partition_by_h1(pending_pages):
                # A page alone with its H1 is here because that title is taken. It needs others to differ from.
                _add_qualifiers(group, texts, same_h1, pending_pages[:2] if len(same_h1) == 1 else [])
        return group.proposals

    def propose_for_paginated_page(self, record: PageRecord, first_page_title: str | None, position: int) -> Proposal:
        """Return `first_page_title`, the title of the sequence's first page, with the page number of `record`."""
        if not first_page_title:
            return Proposal()
        pagination = get_pagination_position(record.url)
        number = (
            pagination.number
            if pagination.style in (PageNumberStyle.PATH, PageNumberStyle.WORD, PageNumberStyle.NUMBER)
            else position
        )
        style = self._styles.parse_title(first_page_title)
        group = _GroupProposals([record], style, None, self._max_width, self.reserve_title)
        group.add_qualifier(record, "page_number", style.subject, format_page_label(record, number))
        return group.proposals.get(record.id, Proposal())

    def reserve_title(self, title: str) -> bool:
        """Reserve `title`. Return False if a page has it, is to get it, or shared it in the baseline."""
        key = get_match_key(title)
        if key in self._baseline_keys or self._queries.has_title(title):
            return False
        return self._results.reserve_title(key.translate(_DASHES))


def _add_names(group: _GroupProposals, texts: GroupTexts, sources: list[TitleSource]) -> None:
    """Name the pages of each template from the first of `sources` that covers it, and the rest from any source."""
    templates = texts.templates
    # For each template that no source has covered yet: the names from the sources that cover a part of it.
    deferred: dict[str, list[tuple[TitleSource, PageRecord, str]]] = {
        pattern: [] for pattern, pages in templates.items() if len(pages) >= MIN_TEMPLATE_PAGE_COUNT
    }
    # A title that more than two pages share, and that has no site name, names what they belong to.
    context = group.style.subject if len(group.pages) > 2 else ""
    has_one_directory = len({urls.get_directory_url(page.url.rstrip("/")) for page in group.pages}) == 1

    def add_name(source: TitleSource, page: PageRecord, name: str) -> None:
        version = get_version(page.url)
        # The title of every version of a page names its version, including the one whose heading happens to be unique.
        if version and (texts.spans_versions or version in group.style.subject) and group.is_new_subject(name):
            group.add_qualifier(page, "version", name, version)
        group.add_name(page, source, name, context if source.role is SourceRole.HEADLINE or has_one_directory else "")

    for source in sources:
        if group.is_resolved():
            break
        pending_pages = group.list_pending(group.pages)
        for names in source.find_texts(texts, pending_pages, group.style.subject):
            name_by_id = {
                page.id: name for page, name in zip(pending_pages, _filter_unique(names), strict=True) if name
            }
            for pattern, pages in templates.items() if name_by_id else ():
                entries = [(source, page, name_by_id[page.id]) for page in pages if page.id in name_by_id]
                if pattern in deferred and len(entries) < MIN_TEMPLATE_COVERAGE_RATIO * len(pages):
                    deferred[pattern] += entries
                    continue
                for entry in entries + deferred.pop(pattern, []):
                    add_name(*entry)
    for entries in deferred.values():
        for entry in entries:
            add_name(*entry)


def _add_qualifiers(
    group: _GroupProposals, texts: GroupTexts, pages: list[PageRecord], others: list[PageRecord]
) -> None:
    """Qualify `pages` from the first source that distinguishes all of them, or else each from its best source."""
    style, h1 = group.style, texts.h1_by_id[pages[0].id]
    subject = h1 if h1 and split_words(h1) != split_words(style.subject) else style.subject
    if others and subject != style.subject and (version := get_version(pages[0].url)):
        group.add_qualifier(pages[0], "version", subject, version)  # another version of the page took its H1
    compared_pages = pages + [page for page in others if page.id != pages[0].id]
    alternatives = (
        (source.name, _filter_unique(qualifiers)[: len(pages)])
        for source in TITLE_SOURCES
        if source.role is SourceRole.QUALIFIER
        for qualifiers in source.find_texts(texts, compared_pages, subject)
    )
    partial_sources: list[tuple[str, TextPerPage]] = []
    for source_name, qualifiers in alternatives:
        if any(qualifiers) and qualifiers.count(None) <= 1:  # one page may keep the title
            group.add_qualifiers(pages, source_name, subject, qualifiers)
            if len(group.list_pending(pages)) <= 1:
                break
        elif any(qualifiers):
            partial_sources.append((source_name, qualifiers))
    for source_name, qualifiers in partial_sources:
        if not group.is_resolved():
            group.add_qualifiers(pages, source_name, subject, qualifiers)


class _GroupProposals:
    """The proposals for one group. It builds each title, and accepts it only if it fits and is unique."""

    def __init__(
        self,
        pages: list[PageRecord],
        style: TitleStyle,
        owner: PageRecord | None,
        max_width: int,
        reserve_title: Callable[[str], bool],
    ) -> None:
        self.pages, self.style = pages, style
        self.proposals: dict[int, Proposal] = {}
        self._owner, self._max_width, self._reserve_title = owner, max_width, reserve_title
        self._subject_words = split_words(style.subject)

    def is_resolved(self) -> bool:
        """Return whether the proposals leave at most one page with the title."""
        return len(self.proposals) >= max(1, len(self.pages) - 1)

    def is_new_subject(self, text: str) -> bool:
        return is_name(text) and split_words(text) != self._subject_words

    def list_pending(self, pages: list[PageRecord]) -> list[PageRecord]:
        return [page for page in pages if page.id not in self.proposals]

    def add_name(self, page: PageRecord, source: TitleSource, name: str, context: str) -> None:
        """Propose `name` as the subject. `context` replaces a missing site name, unless they have a word in common."""
        if self.is_new_subject(name):
            titles = self.style.iter_titles(name, "" if split_words(name) & self._subject_words else context)
            self._add_title(page, source.name, titles, may_be_too_long=source.role is SourceRole.HEADLINE)

    def add_qualifiers(self, pages: list[PageRecord], source: str, subject: str, qualifiers: TextPerPage) -> None:
        # A version or year in the subject that is one page's qualifier was copied from that page, and is replaced.
        copied_number = next((number for number in _NUMBER_PATTERN.findall(subject) if number in qualifiers), None)
        for page, qualifier in zip(pages, qualifiers, strict=True):
            if qualifier and copied_number and _NUMBER_PATTERN.fullmatch(qualifier):
                self._add_title(page, source, self.style.iter_titles(subject.replace(copied_number, qualifier)))
            elif qualifier:
                self.add_qualifier(page, source, subject, qualifier)

    def add_qualifier(self, page: PageRecord, source: str, subject: str, qualifier: str) -> None:
        subject_words, qualifier_words = split_words(subject), split_words(qualifier)
        if not is_usable_text(qualifier) or qualifier_words <= subject_words or self.style.is_site_name(qualifier):
            return
        is_version = qualifier == get_version(page.url)
        if is_version and qualifier.isalpha():  # a name such as "latest" is no title segment
            qualifier = f"({qualifier})"
        if not subject:  # the title is only the site name, without which the qualifier is no title
            site_name = self.style.site_name
            if is_version:
                self._add_title(page, source, [self.style.append_qualifier(self.style.title, qualifier)])
            elif is_name(qualifier) and site_name.name and not qualifier_words <= split_words(site_name.name):
                self._add_title(page, source, [site_name.format_title(qualifier)])
            return
        qualified_subject = (
            qualifier if subject_words <= qualifier_words else self.style.append_qualifier(subject, qualifier)
        )
        if qualifier_words <= split_words(self.style.site_name.name):  # with the site name it would appear twice
            self._add_title(page, source, [qualified_subject])
        elif is_name(qualified_subject):
            self._add_title(page, source, self.style.iter_titles(qualified_subject))

    def _add_title(self, page: PageRecord, source: str, forms: Iterable[str], *, may_be_too_long: bool = False) -> None:
        """Propose the first of `forms`, which go from longest to shortest, that fits in `max_width`."""
        if page is self._owner or page.id in self.proposals:
            return
        titles = [title for title in forms if not has_repeated_segment(title)]
        fitting_title = next((title for title in titles if estimate_pixel_width(title) <= self._max_width), None)
        if (
            fitting_title is None
            and titles
            and (may_be_too_long or estimate_pixel_width(self.style.title) > self._max_width)
        ):
            fitting_title = titles[-1]
        if fitting_title and self._reserve_title(fitting_title):
            self.proposals[page.id] = Proposal(fitting_title, source)


def _filter_unique(texts: Sequence[str | None]) -> TextPerPage:
    """Return `texts` with None in place of each that matches another."""
    counts = Counter(hash(get_match_key(text)) for text in texts if text)
    return [text if text and counts[hash(get_match_key(text))] == 1 else None for text in texts]
