"""Detects paginated pages from their URLs, their content and the links between them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from titlecrawl.audit.indexability import CanonicalError, Indexability
from titlecrawl.core import urls
from titlecrawl.core.blocks import Region
from titlecrawl.core.urls.pagination import (
    PageNumberStyle,
    PaginationPosition,
    get_first_page_sequence_key,
    get_first_page_urls,
    get_pagination_position,
    is_numbered_page,
)
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.words.pagination import PAGE_NUMBERING_PATTERN
from titlecrawl.store.pages import PageRecord, PageStore

_NON_WORD_PATTERN = re.compile(r"[\W_]+")


class PaginationDetector:
    def __init__(self, pages: PageStore, indexability: Indexability) -> None:
        self._pages, self._indexability, self._comparator = pages, indexability, indexability.comparator

    def iter_paginated_pages(self, pages: list[PageRecord]) -> Iterator[tuple[PageRecord, PageRecord]]:
        """Yield each of `pages` that continues a pagination sequence, with the first of `pages` in that sequence."""
        yield from self._iter_paginated_by_number(pages)
        yield from self._iter_paginated_by_link(pages)

    def has_canonical_to_first_page(self, record: PageRecord) -> bool:
        """Return whether `record` is a paginated page whose canonical is the first page of its sequence."""
        canonical = self._indexability.resolve_canonical(record)
        target_url = canonical.target_url
        if canonical.error is CanonicalError.MISMATCH:  # as for ?p=2, which may be the ID of another page
            target_url = self._indexability.resolve_page_url(record.page.canonical or record.url)
        first = self._pages.find_by_url(target_url) if target_url else None
        if first is None or first.page.content_hash == record.page.content_hash:
            return False
        position, first_position = get_pagination_position(record.url), get_pagination_position(first.url)
        if is_numbered_page(record.url):
            is_first = position.sequence_key == get_first_page_sequence_key(first.url) or (
                position.sequence_key == first_position.sequence_key and first_position.number <= 1
            )
            return is_first and position.number > 1
        return not first.page.previous_page and (record, first) in self.iter_paginated_pages([first, record])

    def _iter_paginated_by_number(self, pages: list[PageRecord]) -> Iterator[tuple[PageRecord, PageRecord]]:
        sequences: dict[str, list[tuple[PaginationPosition, PageRecord]]] = defaultdict(list)
        for record in pages:
            if (position := get_pagination_position(record.url)).style:
                sequences[position.sequence_key].append((position, record))
        for record in pages if sequences else ():
            if (sequence_key := get_first_page_sequence_key(record.url)) in sequences:
                sequences[sequence_key].append((PaginationPosition(sequence_key), record))
        for positioned_pages in sequences.values():
            if len(positioned_pages) > 1:
                yield from self._iter_sequence_pages(
                    sorted(positioned_pages, key=lambda page: (page[0].number, len(page[1].url)))
                )

    def _iter_sequence_pages(
        self, positioned_pages: list[tuple[PaginationPosition, PageRecord]]
    ) -> Iterator[tuple[PageRecord, PageRecord]]:
        first_position, first = positioned_pages[0]
        numbers = {max(position.number, 1) for position, _ in positioned_pages}
        # Page numbers are consecutive from the start of the sequence. IDs are so only by chance.
        is_consecutive = min(numbers) + 1 in numbers and (min(numbers) <= 2 or self._has_first_page(first_position))
        seen_hashes = {first.page.content_hash}
        for position, record in positioned_pages[1:]:
            # Page 1, and a number that changes nothing on the page, are ordinary parameters.
            is_new = position.number > max(first_position.number, 1) and record.page.content_hash not in seen_hashes
            continues = is_new and self._is_sequence_continuation(
                first_position, first, position, record, is_consecutive=is_consecutive
            )
            if continues and not self._is_comment_page(record, first):
                yield record, first
            seen_hashes.add(record.page.content_hash)

    def _is_comment_page(self, record: PageRecord, first: PageRecord) -> bool:
        """Return whether `record` repeats the main content of `first`, with other comments."""
        has_other_comments = False
        for block in self._comparator.iter_differences(record, first):
            if block.region == Region.MAIN:
                return False
            has_other_comments |= block.region == Region.COMMENTS
        return has_other_comments

    def _is_sequence_continuation(
        self,
        first_position: PaginationPosition,
        first: PageRecord,
        position: PaginationPosition,
        record: PageRecord,
        *,
        is_consecutive: bool,
    ) -> bool:
        has_same_heading = _strip_heading_numbering(first) == _strip_heading_numbering(record)
        has_same_nonempty_heading = has_same_heading and bool(self._comparator.get_heading(first))
        links = map(get_pagination_position, filter(None, (first.page.next_page, record.page.previous_page)))
        is_linked = any(
            link.sequence_key == position.sequence_key and link.style in (position.style, first_position.style)
            for link in links
        )
        starts_at_first_page = first_position.number <= 1
        is_below_root = urls.get_path(first_position.sequence_key + "/") != "/"
        if position.style is PageNumberStyle.PATH:
            is_listing = first_position.style is None or (starts_at_first_page and is_below_root)
            return is_linked or has_same_nonempty_heading or (is_consecutive and (has_same_heading or is_listing))
        if position.style is PageNumberStyle.WORD:
            return (is_consecutive and (has_same_heading or is_linked)) or (
                has_same_nonempty_heading and starts_at_first_page
            )
        if position.style is PageNumberStyle.OFFSET:
            return has_same_heading and (starts_at_first_page or self._has_first_page(first_position))
        is_listing = "?" in record.url and first_position.style is None and is_below_root and has_same_nonempty_heading
        return has_same_heading and is_consecutive and starts_at_first_page and (is_linked or is_listing)

    def _has_first_page(self, position: PaginationPosition) -> bool:
        """Return whether the sequence of `position` has a crawled first page, with any title.

        The home page is ignored, because it would be the first page of every ID at the root.
        """
        first_page_urls = filter(None, map(urls.resolve_url, get_first_page_urls(position)))
        return any(urls.strip_origin(url) != "/" and self._pages.find_by_url(url) for url in first_page_urls)

    def _iter_paginated_by_link(self, pages: list[PageRecord]) -> Iterator[tuple[PageRecord, PageRecord]]:
        """Yield the pages at one path that next or previous links connect, whatever their parameter is named."""
        by_url = {record.url: record for record in pages}
        predecessors: dict[str, PageRecord] = {}
        for record in pages:
            previous, following = (
                link and self._indexability.resolve_page_url(link) for link in _get_adjacent_page_urls(record)
            )
            for predecessor, successor in ((record, by_url.get(following or "")), (by_url.get(previous or ""), record)):
                if predecessor and successor and _is_next_page(predecessor, successor):
                    predecessors.setdefault(successor.url, predecessor)
        first_pages: dict[str, PageRecord] = {}
        for url in predecessors:
            visited_urls, record = {url}, predecessors[url]
            while record.url in predecessors and record.url not in visited_urls and record.url not in first_pages:
                visited_urls.add(record.url)
                record = predecessors[record.url]
            first_pages |= dict.fromkeys(
                [url for url in visited_urls if url not in first_pages], first_pages.get(record.url, record)
            )
        return ((by_url[url], first) for url, first in first_pages.items() if first.url != url)


def _get_adjacent_page_urls(record: PageRecord) -> tuple[str | None, str | None]:
    return record.page.previous_page, record.page.next_page


def _is_next_page(predecessor: PageRecord, successor: PageRecord) -> bool:
    changed = urls.get_added_parameters(successor.url, predecessor.url)
    return (
        bool(changed)
        and urls.get_path(predecessor.url) == urls.get_path(successor.url)
        and predecessor.page.content_hash != successor.page.content_hash
        and _strip_heading_numbering(predecessor) == _strip_heading_numbering(successor)
        and not any(classify_parameter(*parameter) is ParameterRole.ITEM for parameter in changed)
    )


def _strip_heading_numbering(record: PageRecord) -> str:
    return _NON_WORD_PATTERN.sub("", PAGE_NUMBERING_PATTERN.sub("", record.page.h1 or "")).lower()
