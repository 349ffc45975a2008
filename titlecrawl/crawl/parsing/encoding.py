"""Determines the character encoding of a response, as `TextResponse.encoding` does but from a sample of the body."""

import re

from scrapy.http import TextResponse
from w3lib.encoding import html_encoding

from titlecrawl.crawl.scrapy_internals import get_declared_encoding

SAMPLE_BYTES = 3000

_ASCII_BYTES = bytes(range(128))
# No browser encoding uses these inside a multi-byte character.
_SEPARATORS = b'\t\n\r "<>'
# Maps a separator to a space, any other ASCII byte to "a", and a non-ASCII byte to "x".
_BYTE_CLASSES = bytes(ord(" " if byte in _SEPARATORS else "a" if byte < 128 else "x") for byte in range(256))
_match_non_ascii_words = re.compile(rb"(?:a*+x[ax]*+ ?)++").match


def get_encoding(response: TextResponse) -> str:
    """Return the declared encoding of `response`, or else the one that its non-ASCII words indicate."""
    return get_declared_encoding(response) or html_encoding(None, _sample_words(response.body), url=response.url)


def _sample_words(body: bytes) -> bytes:
    """Return the first SAMPLE_BYTES of the non-ASCII words of `body`, and a word for each byte value that those lack.

    Detection takes 50 ns per byte, which for a whole page is longer than parsing it, and ASCII words are no evidence.
    One rare byte can exclude an encoding.
    """
    classes = body.translate(_BYTE_CLASSES)
    sample, end = bytearray(b" "), 0  # the space keeps a word from being read as a byte order mark
    while len(sample) < SAMPLE_BYTES and (index := classes.find(b"x", end)) >= 0:
        start, end = _find_word_span(classes, index)
        sample += body[start:end]
    if index >= 0:
        for byte in sorted(set(body[end:].translate(None, _ASCII_BYTES + sample))):
            if byte not in sample:
                start, end = _find_word_span(classes, body.index(byte))
                sample += b" " + body[start:end]
    return bytes(sample)


def _find_word_span(classes: bytes, index: int) -> tuple[int, int]:
    """Return the span of the word at `index`, together with the non-ASCII words that directly follow it."""
    words = _match_non_ascii_words(classes, classes.rfind(b" ", 0, index) + 1)
    return words.span() if words else (index, index + 1)
