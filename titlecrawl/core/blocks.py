"""The content record of a page: one hashed block for each text node, media URL and download in its body."""

import struct
from collections.abc import Container
from enum import IntEnum
from itertools import repeat
from typing import NamedTuple

from titlecrawl.core.page import Page
from titlecrawl.core.titles import get_match_key

CONTENT_VERSION = 1  # of the record; 0 is the partial record of formats 1 and 2
MAX_SIZE_BYTES = 255
SHORT_BLOCK_BYTES = 60  # a shorter block is a label or a value, such as a price or a town, and not a sentence
BYTES_PER_BLOCK = 7
MIN_SAME_PAGE_SIMILARITY = 0.3  # for URLs that are presumed to be one page; different pages share almost nothing

# Bits of `Block.flags`. The region is stored in the high bits.
HAS_NUMBER = 1
QUOTES_URL = 2  # the block contains a query value from its page's URL or, on a short page, the path
REGION_SHIFT = 4


class BlockKind(IntEnum):
    """Values 3 and 4 occur only in records of format 2, where they are text."""

    TEXT = 0
    LINK_TEXT = 1
    IMAGE = 2
    FORM_TEXT = 5  # a form's heading, or the text of a label, button or option
    EMBED = 6  # a video, an audio file, a frame, an object or an inline SVG
    MEDIA_VARIANT = 7  # another URL of the same element: srcset, poster, or a lazy-loading placeholder
    DOWNLOAD = 8
    EXTERNAL_LINK = 9
    DATE = 10  # a `datetime` attribute


class Region(IntEnum):
    MAIN = 0
    COMMENTS = 1
    SIDEBAR = 2  # outside the main content and the landmarks below
    LANDMARK = 3  # the site's header, footer or navigation
    UNKNOWN = 4  # link targets and dates, which are collected for the whole body


TEXT_KINDS = frozenset((BlockKind.TEXT, BlockKind.LINK_TEXT, BlockKind.FORM_TEXT))


class Block(NamedTuple):
    hash: int
    size: int  # in bytes, without whitespace, up to MAX_SIZE_BYTES
    kind: int
    flags: int

    @property
    def region(self) -> int:
        return self.flags >> REGION_SHIFT

    @property
    def is_short_text(self) -> bool:
        return self.size < SHORT_BLOCK_BYTES and self.kind in TEXT_KINDS


class PageContent(NamedTuple):
    """A page and its packed blocks. A page stored in format 1 has none."""

    page: Page
    blocks: bytes


def pack_blocks(hashes: bytes, sizes: bytes, kinds: bytes, flags: bytes) -> bytes:
    """Join the columns of a record. Each has one entry per block: four bytes in `hashes`, one byte in the others."""
    return b"".join((hashes, sizes, kinds, flags))


def unpack_hashes(packed: bytes) -> tuple[int, ...]:
    return struct.unpack_from(f">{len(packed) // BYTES_PER_BLOCK}I", packed)


def unpack_blocks(packed: bytes) -> list[Block]:
    count = len(packed) // BYTES_PER_BLOCK
    sizes, kinds, flags = (packed[column * count : (column + 1) * count] for column in (4, 5, 6))
    rows = zip(unpack_hashes(packed), sizes, kinds, flags, strict=True)
    return list(map(tuple.__new__, repeat(Block), rows))  # twice as fast as Block._make, which runs Python code


def measure_overlap(blocks: list[Block], other_blocks: list[Block], boilerplate: Container[int] = ()) -> float | None:
    """Return the fraction of the shorter page's main content that the other page has too.

    Returns None if either has nothing but `boilerplate`. This is an estimate, and never proof for an edit.
    """
    sizes = [
        {block.hash: block.size for block in page if block.region == Region.MAIN and block.hash not in boilerplate}
        for page in (blocks, other_blocks)
    ]
    shorter_size = min(sum(page.values()) for page in sizes)
    shared_size = sum(size for block_hash, size in sizes[0].items() if block_hash in sizes[1])
    return shared_size / shorter_size if shorter_size else None


def is_same_page_content(content: PageContent, other_content: PageContent, boilerplate: Container[int] = ()) -> bool:
    """Return whether two responses that are presumed to be one page match. A counter or an ad may differ."""
    if any(
        get_match_key(text or "") != get_match_key(other_text or "")
        for text, other_text in (
            (content.page.title, other_content.page.title),
            (content.page.h1, other_content.page.h1),
        )
    ):
        return False
    if content.page.content_hash == other_content.page.content_hash:
        return True
    if not (content.blocks and other_content.blocks):
        return bool(content.blocks) != bool(other_content.blocks)  # hashes of two formats cannot be compared
    records = unpack_blocks(content.blocks), unpack_blocks(other_content.blocks)
    overlap = measure_overlap(*records, boilerplate)
    content_size = sum(block.size for block in records[0] if block.hash not in boilerplate)
    if overlap is None or content_size < SHORT_BLOCK_BYTES:
        overlap = measure_overlap(*records)
    return overlap is None or overlap >= MIN_SAME_PAGE_SIMILARITY
