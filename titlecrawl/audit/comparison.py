"""Compares the content of two pages. Every proof and every similarity estimate of the audit builds on this."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache

from titlecrawl.audit.boilerplate import Boilerplate
from titlecrawl.audit.selectors import SelectorIndex
from titlecrawl.core import blocks
from titlecrawl.core.blocks import CONTENT_VERSION, HAS_NUMBER, TEXT_KINDS, Block, BlockKind, Region
from titlecrawl.core.html.content import hash_text
from titlecrawl.core.page import MAX_APP_SHELL_TEXT_LENGTH
from titlecrawl.core.titles import get_match_key
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.content_queries import ContentQueries
from titlecrawl.store.pages import PageRecord, PageStore

SAMPLE_PAGE_COUNT = 400
CACHED_PAGE_COUNT = 64
MIN_LABEL_TITLE_COUNT = 3
MIN_NEAR_DUPLICATE_SIMILARITY = 0.7


class ContentComparator:
    def __init__(
        self,
        pages: PageStore,
        audit_queries: AuditQueries,
        content_queries: ContentQueries,
        volatile_hashes: Mapping[str, Sequence[int]],
    ) -> None:
        """`volatile_hashes` has, by URL, the blocks that a second fetch of that URL did not return."""
        self._pages, self._audit_queries, self._volatile_hashes = pages, audit_queries, volatile_hashes
        self.queries, self.selectors = content_queries, SelectorIndex(content_queries)
        self._boilerplate = Boilerplate(pages, content_queries)
        self.sample = audit_queries.sample_pages(SAMPLE_PAGE_COUNT, include_noindex=content_queries.include_noindex)
        self._logo_heading_key = _find_logo_heading(self.sample)
        self.get_blocks = lru_cache(CACHED_PAGE_COUNT)(self._load_blocks)
        self.get_block_hashes = lru_cache(CACHED_PAGE_COUNT)(self._load_block_hashes)
        self.get_content = lru_cache(CACHED_PAGE_COUNT)(self._select_content)
        self.get_items = lru_cache(CACHED_PAGE_COUNT)(self._find_items)

    def get_heading(self, record: PageRecord) -> str:
        """Return the H1 of `record` without a permalink mark, or "" if it is the site's logo."""
        h1 = (record.page.h1 or "").removesuffix(" #").rstrip(" ¶§\uf0c1")
        return "" if self._logo_heading_key and get_match_key(record.page.h1 or "") == self._logo_heading_key else h1

    def has_different_heading(self, one: PageRecord, other: PageRecord) -> bool:
        headings = get_match_key(self.get_heading(one)), get_match_key(self.get_heading(other))
        return all(headings) and headings[0] != headings[1]

    def iter_missing_blocks(self, page: PageRecord, target: PageRecord) -> Iterator[Block]:
        """Yield the content of `page` that `target` lacks.

        A short block that replaces another, such as a price or a town, is content even if it is boilerplate by
        frequency, unless it is in the site's header, footer or navigation, or in a list of links.
        """
        boilerplate, volatile = self._boilerplate.get_hashes(page.url), self._volatile_hashes.get(page.url, ())
        target_runs = None  # found on demand, since `target` may be an index of thousands of blocks
        for anchor_hash, run in self._find_unmatched_runs(page, target).items():
            is_link_list = sum(block.kind == BlockKind.LINK_TEXT for block in run) > 1
            is_replacement = None
            for block in run:
                if block.hash in volatile:
                    continue
                if block.hash not in boilerplate:
                    yield block
                    continue
                is_navigation = block.region == Region.LANDMARK or (is_link_list and block.kind == BlockKind.LINK_TEXT)
                if block.is_short_text and not is_navigation:
                    if target_runs is None:
                        target_runs = self._find_unmatched_runs(target, page)
                    if is_replacement is None:
                        is_replacement = any(other.kind in TEXT_KINDS for other in target_runs.get(anchor_hash, ()))
                    if is_replacement:
                        yield block

    def has_same_text_order(self, page: PageRecord, target: PageRecord) -> bool:
        """Return whether the main text that both pages have is in one order, as the cells of two tables may not be."""
        target_hashes = [block.hash for block in self.get_blocks(target.id) if block.region == Region.MAIN]
        shared, remaining = set(target_hashes), iter(target_hashes)
        text_blocks = (
            block for block in self.get_content(page) if block.kind == BlockKind.TEXT and block.region == Region.MAIN
        )
        return all(block.hash in remaining for block in text_blocks if block.hash in shared)

    def measure_overlap(self, one: PageRecord, other: PageRecord) -> float | None:
        """Return the fraction of the shorter page's main content that the other has, or None if either has none."""
        boilerplate = self._boilerplate.get_hashes(one.url)
        return blocks.measure_overlap(self.get_blocks(one.id), self.get_blocks(other.id), boilerplate)

    def measure_similarity(self, one: PageRecord, other: PageRecord) -> float:
        """Return the fraction of both pages' content that they share, from 0 to 1."""
        total_size = sum(block.size for page in (one, other) for block in self.get_content(page))
        different_size = sum(block.size for block in self.iter_differences(one, other))
        return max(0.0, 1 - different_size / total_size) if total_size else 0.0

    def is_near_duplicate(self, one: PageRecord, other: PageRecord) -> bool:
        if self.has_different_heading(one, other) or not (has_content_record(one) and has_content_record(other)):
            return False
        return self.measure_similarity(one, other) >= MIN_NEAR_DUPLICATE_SIMILARITY

    def iter_differences(self, one: PageRecord, other: PageRecord) -> Iterator[Block]:
        """Yield the content blocks that either page has and the other lacks."""
        yield from self.iter_missing_blocks(one, other)
        yield from self.iter_missing_blocks(other, one)

    def is_listing(self, record: PageRecord) -> bool:
        """Return whether `record` is mostly links, or the headings of pages that it links introduce its paragraphs."""
        heading_hash = hash_text(record.page.h1 or "")
        content = {block.hash: block for block in self.get_content(record) if block.region == Region.MAIN}
        link_size = sum(block.size for block in content.values() if block.kind == BlockKind.LINK_TEXT)
        if 2 * link_size > sum(block.size for block in content.values()):
            return True
        paragraph_count, excerpt_count, follows_link = 0, 0, False
        item_hashes = set(self.get_items(record))
        for block in self.get_blocks(record.id):
            if block.region != Region.MAIN or block.hash == heading_hash:
                continue
            if block.hash in item_hashes:
                if block.hash in content and not paragraph_count:
                    return True
                follows_link = True  # even if it is boilerplate: a sidebar may link the newest posts
            elif block.hash in content and block.kind == BlockKind.TEXT and not block.is_short_text:
                paragraph_count += 1
                excerpt_count += follows_link
                follows_link = False
        return excerpt_count > max(1, paragraph_count / 2)

    def is_template_text(self, block: Block) -> bool:
        """Return whether `block` is short, and on pages of several titles."""
        return block.is_short_text and self._title_counts_of_short_blocks[block.hash] >= MIN_LABEL_TITLE_COUNT

    def is_label(self, block: Block) -> bool:
        """Return whether `block` is template text without a number, which could be a price."""
        return self.is_template_text(block) and not block.flags & HAS_NUMBER

    @cached_property
    def _title_counts_of_short_blocks(self) -> Counter[int]:
        hashes_by_title: dict[str, set[int]] = defaultdict(set)
        for record in self.sample:
            short_hashes = {block.hash for block in self._load_blocks(record.id) if block.is_short_text}
            hashes_by_title[get_match_key(record.page.title or "")] |= short_hashes
        return Counter(block_hash for hashes in hashes_by_title.values() for block_hash in hashes)

    @cached_property
    def _heading_hashes(self) -> set[int]:
        return set(map(hash_text, self._audit_queries.iter_headings()))

    def _load_blocks(self, page_id: int) -> list[Block]:
        return blocks.unpack_blocks(self._pages.get_blocks(page_id))

    def _load_block_hashes(self, page_id: int) -> frozenset[int]:
        return frozenset(blocks.unpack_hashes(self._pages.get_blocks(page_id)))

    def _select_content(self, record: PageRecord) -> Sequence[Block]:
        """Return the blocks of `record`, excluding boilerplate and those that change between fetches."""
        boilerplate, volatile = self._boilerplate.get_hashes(record.url), self._volatile_hashes.get(record.url, ())
        return [
            block
            for block in self.get_blocks(record.id)
            if block.hash not in boilerplate and block.hash not in volatile
        ]

    def _find_items(self, record: PageRecord) -> Sequence[int]:
        """Return the hashes of the blocks that name other pages by their headings, in order.

        A block that is not a link counts if `record` links that page in other words, such as "Read more".
        """
        items = [block for block in self.get_blocks(record.id) if block.hash in self._heading_hashes]
        own_hash = hash_text(record.page.h1 or "")
        linked_hashes: set[int] = set()
        if any(block.kind != BlockKind.LINK_TEXT and block.hash != own_hash for block in items):
            linked_pages = self.queries.get_linked_pages(self._pages.get_link_ids(record.id))
            linked_hashes = {hash_text(h1) for _, _, h1 in linked_pages if h1} - {own_hash}
        return [block.hash for block in items if block.kind == BlockKind.LINK_TEXT or block.hash in linked_hashes]

    def _find_unmatched_runs(self, page: PageRecord, other: PageRecord) -> dict[int, list[Block]]:
        """Return the blocks of `page` that `other` lacks, by the hash of the shared block that precedes them."""
        other_hashes = self.get_block_hashes(other.id)
        runs: dict[int, list[Block]] = defaultdict(list)
        if self.get_block_hashes(page.id) <= other_hashes:
            return runs
        anchor_hash = 0
        for block in self.get_blocks(page.id):
            if block.hash in other_hashes:
                anchor_hash = block.hash
            else:
                runs[anchor_hash].append(block)
        return runs


def has_content_record(record: PageRecord) -> bool:
    """Return whether `record` has block hashes. A page that was crawled in format 1 or 2 has none."""
    return record.page.content_version == CONTENT_VERSION


def is_app_shell(record: PageRecord) -> bool:
    """Return whether `record` leaves its text to scripts that were not run. A shell is equal at every URL."""
    page = record.page
    return (
        bool(page.has_scripts)
        and not (page.rendered or page.form_field_count)
        and page.text_length < MAX_APP_SHELL_TEXT_LENGTH
    )


def _find_logo_heading(sample: list[PageRecord]) -> str | None:
    """Return the match key of the H1 that most pages of `sample` have, if they have several titles."""
    headings = [get_match_key(record.page.h1 or "") for record in sample]
    for heading, page_count in Counter(headings).most_common(1):
        titles = {
            record.page.title for record, page_heading in zip(sample, headings, strict=True) if page_heading == heading
        }
        if 2 * page_count > len(sample) and len(titles) > 1:
            return heading
    return None
