"""Classifies a single path segment or parameter value."""

import re
from base64 import urlsafe_b64decode
from urllib.parse import unquote

from titlecrawl.core.words.file_names import PAGE_EXTENSIONS

MAX_ID_LENGTH_CHARS = 100  # the rest of a longer segment is not examined

_ID_PATTERN = re.compile(
    r"\d+|[0-9a-f]{8}-[0-9a-f-]{27}|(?=.*\d)[0-9a-f]{8,}|(?=.*\d)(?=.*[A-Z])\w{6,}|[a-z]{1,2}-?\d+"
)
# "http" and "/" in base64. Some frameworks pad with commas or tildes.
_BASE64_URL_PATTERN = re.compile(r"((?:aHR0c|L[w-z0-9])[\w+/-]*)[=,~]*", re.ASCII)
_PAGE_EXTENSION_PATTERN = re.compile(rf"\.(?:{'|'.join(PAGE_EXTENSIONS)})$", re.IGNORECASE)


def is_id(segment: str) -> bool:
    """Return whether `segment` is a number, a UUID, a hash or a short code, as opposed to words."""
    return bool(_ID_PATTERN.fullmatch(strip_extension(segment[:MAX_ID_LENGTH_CHARS])))


def decode_base64_url(text: str) -> str | None:
    """Return the URL or absolute path that the segment or parameter value `text` encodes in base64, or None."""
    match = text.startswith(("aHR0c", "L")) and _BASE64_URL_PATTERN.fullmatch(unquote(text))
    try:
        return urlsafe_b64decode(match[1] + "==").decode() if match else None
    except ValueError:
        return None


def strip_extension(name: str) -> str:
    """Return `name` without a page extension such as .html or .php."""
    return _PAGE_EXTENSION_PATTERN.sub("", name)
