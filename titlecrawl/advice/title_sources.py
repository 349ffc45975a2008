"""The sources of proposed titles. A new source is one entry in TITLE_SOURCES."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from titlecrawl.advice.page_numbers import PageNumberFinder
from titlecrawl.advice.qualifiers import QualifierFinder, iter_dates
from titlecrawl.advice.title_candidates import MIN_TEMPLATE_PAGE_COUNT, Subheading, TextPerPage, TitleCandidates
from titlecrawl.advice.title_style import TitleStyle, split_words
from titlecrawl.core import urls
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.locales import get_version
from titlecrawl.core.urls.patterns import get_sibling_pattern
from titlecrawl.store.pages import PageRecord

NO_SOURCE = "none"  # the source name of a page without a proposal


class SourceRole(Enum):
    HEADLINE = auto()  # the page's own name, which replaces the title's subject and is proposed even if too long
    NAME = auto()  # a name from other pages, which replaces the subject
    QUALIFIER = auto()  # appended to the subject


class GroupTexts:
    """The candidate texts of the pages of one group."""

    def __init__(
        self,
        pages: list[PageRecord],
        style: TitleStyle,
        candidates: TitleCandidates,
        qualifiers: QualifierFinder,
        page_numbers: PageNumberFinder,
    ) -> None:
        self.style, self.candidates, self.qualifiers, self.page_numbers = style, candidates, qualifiers, page_numbers
        self.h1_by_id = {page.id: candidates.get_h1(page, style) for page in pages}
        self.templates: dict[str, list[PageRecord]] = defaultdict(list)  # by the URL pattern of its pages
        for page in pages:
            self.templates[get_sibling_pattern(page.url)].append(page)
        self._pages = pages
        self._subheading_by_id: dict[int, Subheading] | None = None

    def partition_by_h1(self, pages: list[PageRecord]) -> Iterable[list[PageRecord]]:
        pages_by_h1: dict[str, list[PageRecord]] = defaultdict(list)
        for page in pages:
            pages_by_h1[get_match_key(self.h1_by_id[page.id] or "")].append(page)
        return pages_by_h1.values()

    def list_subheadings(self, pages: list[PageRecord], level: int) -> TextPerPage:
        """Return the subheading that names each of `pages`, if it has that `level`. The first call finds all levels."""
        if self._subheading_by_id is None:
            self._subheading_by_id = {}
            for same_h1 in self.partition_by_h1(pages):
                self._subheading_by_id |= self._find_subheadings(same_h1)
        subheadings = (self._subheading_by_id.get(page.id) for page in pages)
        return [each.text if each and each.level == level else None for each in subheadings]

    def list_anchor_texts(self, pages: list[PageRecord]) -> TextPerPage:
        """Return the anchor text of each of `pages` that has no H1, or an H1 that is only the label of a template."""
        texts: dict[int, str | None] = {}
        for same_h1 in self.partition_by_h1(pages):
            h1 = self.h1_by_id[same_h1[0].id]
            if (h1 is None or len(same_h1) > 2) and not self.spans_versions:
                for page in same_h1:
                    text = self.candidates.get_anchor_text(page, self.style)
                    # A link that contains the H1 is a card, with a price or an excerpt.
                    texts[page.id] = None if text and h1 and split_words(h1) <= split_words(text) else text
        return [texts.get(page.id) for page in pages]

    def list_sequence_names(self, pages: list[PageRecord]) -> TextPerPage:
        """Return the directory's name and the page number of each numbered file, if several directories have them."""
        labels = [self.page_numbers.find_file_label(page) for page in pages]
        directory_urls = [label and urls.get_directory_url(page.url) for page, label in zip(pages, labels, strict=True)]
        if len(set(filter(None, directory_urls))) < 2:
            return [None] * len(pages)
        names = (url and self.qualifiers.get_directory_name(url, self.style) for url in directory_urls)
        return [
            name and label and self.style.append_qualifier(name, label)
            for name, label in zip(names, labels, strict=True)
        ]

    def _find_subheadings(self, pages: list[PageRecord]) -> dict[int, Subheading]:
        """Return, by page ID, the first subheading that is not a label of the template. Most pages must have one."""
        list_subheadings = self.candidates.list_subheadings
        counts = Counter(
            key for page in pages for key in {hash(each.text) for each in list_subheadings(page, self.style)}
        )
        if not counts or self.spans_versions:
            return {}
        min_label_count = min(MIN_TEMPLATE_PAGE_COUNT, max(2, len(pages) // 2 + 1))
        has_own_h1 = len(pages) == 1 and self.h1_by_id[pages[0].id] is not None
        subheadings = {}
        for page in pages:
            distinct = (
                each for each in list_subheadings(page, self.style) if counts[hash(each.text)] < min_label_count
            )
            if (subheading := next(distinct, None)) is None:
                continue
            # Each is evidence that the subheading names the page, not a section. To override an H1 takes both.
            evidence = (
                subheading.is_headline,
                len(self.templates[get_sibling_pattern(page.url)]) >= MIN_TEMPLATE_PAGE_COUNT,
            )
            if all(evidence) if has_own_h1 else any(evidence):
                subheadings[page.id] = subheading
        if len(subheadings) >= MIN_TEMPLATE_PAGE_COUNT:  # below the level of a template's headline is its byline
            max_level = Counter(each.level for each in subheadings.values()).most_common(1)[0][0]
            subheadings = {page_id: each for page_id, each in subheadings.items() if each.level <= max_level}
        return subheadings if 2 * len(subheadings) > len(pages) else {}

    @cached_property
    def spans_versions(self) -> bool:
        """Whether the pages are in several versions, whose subheadings and anchor texts differ only by chance."""
        return len({get_version(page.url) for page in self._pages}) > 1


class TitleSource(NamedTuple):
    name: str  # the kind of its fixes
    label: str  # its name in the instruction of a fix
    role: SourceRole
    # Given the pages and their subject, returns alternative lists of texts, best first.
    find_texts: Callable[[GroupTexts, list[PageRecord], str], Iterable[TextPerPage]]


def _build_subheading_source(level: int) -> TitleSource:
    return TitleSource(
        f"h{level}", f"H{level}", SourceRole.HEADLINE, lambda texts, pages, _: [texts.list_subheadings(pages, level)]
    )


TITLE_SOURCES = (
    TitleSource(
        "heading", "H1", SourceRole.HEADLINE, lambda texts, pages, _: [[texts.h1_by_id[page.id] for page in pages]]
    ),
    TitleSource(
        "og_title",
        "og:title",
        SourceRole.HEADLINE,
        lambda texts, pages, _: [[texts.candidates.get_og_title(page, texts.style) for page in pages]],
    ),
    TitleSource(
        "structured_data",
        "structured data headline or name",
        SourceRole.HEADLINE,
        lambda texts, pages, _: [[texts.candidates.get_structured_name(page, texts.style) for page in pages]],
    ),
    *map(_build_subheading_source, range(2, 7)),
    TitleSource(
        "anchor_text", "inlink anchor text", SourceRole.NAME, lambda texts, pages, _: [texts.list_anchor_texts(pages)]
    ),
    TitleSource(
        "sequence",
        "section name with the page number",
        SourceRole.NAME,
        lambda texts, pages, _: [texts.list_sequence_names(pages)],
    ),
    TitleSource(
        "version",
        "version number",
        SourceRole.QUALIFIER,
        lambda _, pages, __: [[get_version(page.url) for page in pages]],
    ),
    TitleSource(
        "page_number",
        "page number",
        SourceRole.QUALIFIER,
        lambda texts, pages, _: [list(map(texts.page_numbers.find_label, pages))],
    ),
    TitleSource(
        "breadcrumb",
        "breadcrumb parent",
        SourceRole.QUALIFIER,
        lambda texts, pages, subject: texts.qualifiers.iter_breadcrumb_steps(pages, subject),
    ),
    TitleSource(
        "section",
        "section name",
        SourceRole.QUALIFIER,
        lambda texts, pages, subject: texts.qualifiers.iter_section_names(pages, subject, texts.style),
    ),
    TitleSource("date", "date", SourceRole.QUALIFIER, lambda _, pages, __: iter_dates(pages)),
    TitleSource(
        "path",
        "URL slug",
        SourceRole.QUALIFIER,
        lambda texts, pages, subject: texts.qualifiers.iter_slugs(pages, subject),
    ),
)
