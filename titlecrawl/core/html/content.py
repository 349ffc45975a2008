"""Hashes a page's body into its content record, and its main content into two fingerprints."""

import re
import string
from collections import Counter
from itertools import repeat
from typing import NamedTuple
from urllib.parse import unquote_plus

from xxhash import xxh3_64_intdigest, xxh32_digest

from titlecrawl.core import blocks, urls
from titlecrawl.core.blocks import HAS_NUMBER, MAX_SIZE_BYTES, QUOTES_URL, REGION_SHIFT, BlockKind, Region
from titlecrawl.core.html.media import Resource
from titlecrawl.core.urls.page_types import is_calendar_url
from titlecrawl.core.urls.segments import is_id
from titlecrawl.core.words.calendar import MONTH_PREFIX_REGEX, WEEKDAY_PREFIX_REGEX

# Control characters that keep the tree's structure in its text.
NODE_SEPARATOR = "\0"  # between two text nodes
COMMENTS_MARK = "\2"  # before the comments

EDGE_BYTES = 400  # at either end of the text, where timestamps and tokens are searched for
SHORT_PAGE_BYTES = 3000  # error pages and bot checks are shorter
RESOURCE_SIZE_BYTES = 10  # the weight of a URL in a similarity estimate

_WHITESPACE = string.whitespace.encode()
_DIGITS = string.digits.encode()
_MARKS = (NODE_SEPARATOR + COMMENTS_MARK).encode()
_NON_DIGITS = bytes(set(range(1, 256)) - set(_DIGITS))
_TEXT, _LINK_TEXT, _FORM_TEXT = map(int, (BlockKind.TEXT, BlockKind.LINK_TEXT, BlockKind.FORM_TEXT))
# A pattern that starts with a digit is searched for quickly. One that does not is tried only where it may match.
_TIMESTAMP_PATTERN = re.compile(rb"\d(?:\d?:\d\d:\d\d[\d.]*|\d*\.\d+ ?(?:m?s|secs?|seconds?)\b)")
_TOKEN_PATTERN = re.compile(rb"\b(?:1[5-9]\d{8}(?![0-9]*[a-f])[\d.]*|[0-9a-f]{8}-[0-9a-f-]{27}|[0-9a-f]{16,})")
_HEX_AS_ZERO = bytes.maketrans(b"123456789abcdef", b"0" * 15)
_WORD_WITH_DIGIT_PATTERN = re.compile(rb"\b[a-zA-Z]*+\d\w*")
_DATE_PATTERN = re.compile(rb"\b(?:\d{1,2}|[12]\d{3})(?:st|nd|rd|th)?\b")
_CALENDAR_WORD_PATTERN = re.compile(
    rb"\b(?:%b|%b)[a-z]{0,6}\b" % (MONTH_PREFIX_REGEX, WEEKDAY_PREFIX_REGEX), re.IGNORECASE
)


class Section(NamedTuple):
    region: Region
    text: str  # with NODE_SEPARATOR between its text nodes
    link_text: str  # those of the text nodes that are inside links
    resources: list[Resource]


class BodyContent(NamedTuple):
    main: Section
    other_sections: list[Section]
    form_text: str  # the text nodes of `main` that belong to a form


class ContentDigest(NamedTuple):
    """The first three fields are those of `Page`. `blocks` is the content record."""

    content_hash: int
    structure_hash: int
    text_length: int
    blocks: bytes


def compute_digest(body: BodyContent, link_targets: list[Resource], heading: str | None, url: str) -> ContentDigest:
    text = body.main.text.encode(errors="replace")
    main_text, _, comment_text = text.translate(None, _WHITESPACE).partition(COMMENTS_MARK.encode())
    main_nodes, comment_nodes = _split_nodes(main_text), _split_nodes(comment_text)
    main_kinds = _map_link_texts(main_nodes + comment_nodes, body.main.link_text)
    main_kinds |= dict.fromkeys(_encode_nodes(body.form_text), _FORM_TEXT)

    record = _RecordBuilder()
    for nodes, region in ((main_nodes, Region.MAIN), (comment_nodes, Region.COMMENTS)):
        record.add_text(nodes, main_kinds, region)
    media = record.add_resources(body.main.resources, Region.MAIN)
    for section in body.other_sections:
        if nodes := _encode_nodes(section.text):
            record.add_text(nodes, _map_link_texts(nodes, section.link_text), section.region)
        record.add_resources(section.resources, section.region)
    record.add_resources(link_targets, Region.UNKNOWN)

    words = b"".join(main_nodes + comment_nodes)
    if "?" in url:
        record.mark_quotes([unquote_plus(value) for _, value in urls.get_query_parameters(url)])
    if len(words) < SHORT_PAGE_BYTES:  # an error page may quote the path, or the ID at its end
        path_texts = (urls.get_path(url), *filter(is_id, urls.get_path_segments(url)[-1:]))
        record.mark_quotes([text for text in path_texts if len(text) > 1 and text.encode(errors="replace") in words])
    heading_hash = _hash_bytes((heading or "").encode(errors="replace"))
    return ContentDigest(
        _hash_bytes(_strip_timestamps(text, words) + media, seed=heading_hash),
        _hash_bytes(_strip_variable_text(text, words, url)),
        len(words),
        record.pack(),
    )


def hash_text(text: str) -> int:
    """Return the hash of the block that a text node with `text` has."""
    return int.from_bytes(xxh32_digest(text.encode(errors="replace").translate(None, _WHITESPACE)))


class _RecordBuilder:
    """Builds the record by column, which keeps the loop over a page's blocks in C."""

    def __init__(self) -> None:
        self._items: list[bytes] = []
        self._sizes, self._kinds, self._flags = bytearray(), bytearray(), bytearray()

    def add_text(self, nodes: list[bytes], kinds: dict[bytes, int], region: Region) -> None:
        """Add one block for each of `nodes`. One that is not in `kinds` is plain text."""
        if nodes:
            self._items += nodes
            self._sizes.extend([size if size < MAX_SIZE_BYTES else MAX_SIZE_BYTES for size in map(len, nodes)])
            self._kinds.extend(map(kinds.get, nodes, repeat(_TEXT)) if kinds else bytes([_TEXT]) * len(nodes))
            flags = region << REGION_SHIFT
            digits = b"\0".join(nodes).translate(None, _NON_DIGITS).split(b"\0")
            self._flags.extend([flags | HAS_NUMBER if node_digits else flags for node_digits in digits])

    def add_resources(self, resources: list[Resource], region: Region) -> bytes:
        """Add one block for each of `resources`, and return their URLs joined."""
        if not resources:
            return b""
        items = [b"<" + url.encode(errors="replace") for _, url in resources]
        self._items += items
        self._sizes += bytes([RESOURCE_SIZE_BYTES]) * len(items)
        self._kinds.extend([kind for kind, _ in resources])
        self._flags += bytes([region << REGION_SHIFT]) * len(items)
        return b"".join(items)

    def mark_quotes(self, texts: list[str]) -> None:
        """Set QUOTES_URL on each block that contains one of `texts`, in any letter case."""
        for text in _encode_nodes(NODE_SEPARATOR.join(texts).lower()):
            for index in [index for index, item in enumerate(self._items) if text in item.lower()]:
                self._flags[index] |= QUOTES_URL

    def pack(self) -> bytes:
        hashes = b"".join(map(xxh32_digest, self._items))
        return blocks.pack_blocks(hashes, bytes(self._sizes), bytes(self._kinds), bytes(self._flags))


def _strip_timestamps(text: bytes, words: bytes) -> bytes:
    """Return `words` without the timestamps and tokens at either end of `text`."""
    edges = text if len(text) < 2 * EDGE_BYTES else text[:EDGE_BYTES] + b" " + text[-EDGE_BYTES:]
    tokens = _TOKEN_PATTERN.findall(edges) if b"00000000" in edges.translate(_HEX_AS_ZERO) else []
    for variable_text in _TIMESTAMP_PATTERN.findall(edges) + tokens:
        words = words.replace(variable_text.translate(None, _WHITESPACE), b"", 1)
    return words


def _strip_variable_text(text: bytes, words: bytes, url: str) -> bytes:
    """Return the text that is equal across a calendar's days, or on error pages that quote a URL or an incident ID."""
    if len(words) > SHORT_PAGE_BYTES:
        return words.translate(None, _DIGITS)
    for quoted in (url, urls.strip_origin(url), urls.get_path(url)):
        if len(quoted) > 1:
            text = text.replace(quoted.encode(), b"")
    if is_calendar_url(url):  # other numbers distinguish one day's events from another's
        text = _DATE_PATTERN.sub(b"", _CALENDAR_WORD_PATTERN.sub(b"", text))
    elif text.translate(None, _NON_DIGITS).strip(b"\0"):
        text = _WORD_WITH_DIGIT_PATTERN.sub(b"", text)
    return text.translate(None, _WHITESPACE + _MARKS + b"-")


def _map_link_texts(nodes: list[bytes], link_text: str) -> dict[bytes, int]:
    """Map each of `nodes` that occurs only inside links to its block kind."""
    link_nodes = _encode_nodes(link_text)
    kinds = dict.fromkeys(link_nodes, _LINK_TEXT)
    if kinds and len(matches := list(filter(kinds.__contains__, nodes))) > len(link_nodes):
        link_counts = Counter(link_nodes)
        return {node: _LINK_TEXT for node, count in Counter(matches).items() if count <= link_counts[node]}
    return kinds


def _encode_nodes(text: str) -> list[bytes]:
    return _split_nodes(text.encode(errors="replace").translate(None, _WHITESPACE))


def _split_nodes(text: bytes) -> list[bytes]:
    return list(filter(None, text.split(b"\0")))


def _hash_bytes(data: bytes, seed: int = 0) -> int:
    return xxh3_64_intdigest(data, seed) >> 1  # 63 bits fit an SQLite integer
