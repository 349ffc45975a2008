"""Accessors and predicates for the nodes of a parsed page."""

import re

from selectolax.lexbor import LexborNode

MAX_FIELD_CHARACTERS = 10_000  # an unclosed <title> contains the rest of the page

_ASCII_WHITESPACE_PATTERN = re.compile(r"[\t\n\f\r ]+")
_FOREIGN_ROOTS = ("svg", "math")
_HTML_INSIDE_FOREIGN = ("foreignObject", "foreignobject", "desc", "title", "mi", "mo", "mn", "ms", "mtext")


def collapse_whitespace(text: str) -> str:
    """Collapse and trim the ASCII whitespace in `text`, as `document.title` does."""
    if "  " in text or not text.isprintable():
        text = _ASCII_WHITESPACE_PATTERN.sub(" ", text)
    return text.strip(" ")[:MAX_FIELD_CHARACTERS]


def get_attribute(node: LexborNode, name: str) -> str:
    return node.attrs.get(name) or ""


def has_marker(markup: bytes, marker: bytes) -> bool:
    """Return whether `markup` contains `marker`. On HTML, CPython's `rfind` is three times as fast as `in`."""
    return markup.rfind(marker) >= 0


def is_html_element(node: LexborNode) -> bool:
    """Return False if `node` is an SVG or MathML element, such as the title of an icon."""
    parent = node.parent
    while parent is not None and parent.tag not in _HTML_INSIDE_FOREIGN:
        if parent.tag in _FOREIGN_ROOTS:
            return False
        parent = parent.parent
    return True


def is_in_head(node: LexborNode) -> bool:
    return node.parent is not None and node.parent.tag == "head"
