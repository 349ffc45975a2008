"""Decodes users' files, and escapes text for spreadsheets and terminals."""

import re

_FORMULA_PREFIXES = frozenset("=+-@\t\r\n＝＋－＠")
_CONTROL_CHARACTER_PATTERN = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def decode_text(data: bytes) -> str:
    """Decode `data` as UTF-8, as UTF-16 if it has a byte-order mark, or else as Windows-1252."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(None, data)[1]


def escape_for_spreadsheet(cell: object) -> object:
    """Prefix `cell` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    if type(cell) is not str or cell[:1].isalnum():
        return cell
    return f"'{cell}" if cell[:1] in _FORMULA_PREFIXES or cell.lstrip()[:1] in _FORMULA_PREFIXES else cell


def sanitize_for_terminal(text: str) -> str:
    """Replace the control characters in `text`. The result is also valid in XML."""
    return _CONTROL_CHARACTER_PATTERN.sub("\ufffd", text)


def truncate_text(text: str, max_length: int = 200) -> str:
    """Shorten `text` to `max_length` characters, including an ellipsis."""
    return text if len(text) <= max_length else text[: max_length - 1] + "…"
