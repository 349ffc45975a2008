"""Recognises documents that are stored or served as HTML but are not pages."""

import re

MAX_PROLOG_BYTES = 2048
MAX_VERIFICATION_FILE_BYTES = 512

# The root element of a feed or a sitemap, after any XML declaration, processing instruction, DOCTYPE or comment.
_XML_ROOT_PATTERN = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE [^>]*>)*+"
    rb"<(?:rss|feed|rdf:RDF|opml|urlset|sitemapindex)[\s>]",
    re.DOTALL,
)
_JSON_START_PATTERN = re.compile(rb'\s*(?:\[\s*)?\{\s*"[^"<]*"\s*:')
_WRAPPER_TAG_PATTERN = re.compile(rb"</?(?:!doctype|html|head|meta|body)\b[^>]*>", re.IGNORECASE)
_VERIFICATION_TEXT_PATTERN = re.compile(rb"(?:[\w-]*verification: ?)?(?=[\w-]*\d)[\w-]{8,}(?:\.html)?", re.IGNORECASE)


def is_non_page(body: bytes) -> bool:
    """Return whether `body` is a feed, a sitemap, JSON, or an ownership-verification file (only a token)."""
    if _XML_ROOT_PATTERN.match(body, 0, MAX_PROLOG_BYTES) or _JSON_START_PATTERN.match(body, 0, MAX_PROLOG_BYTES):
        return True
    return len(body) <= MAX_VERIFICATION_FILE_BYTES and bool(
        _VERIFICATION_TEXT_PATTERN.fullmatch(_WRAPPER_TAG_PATTERN.sub(b"", body).strip())
    )
