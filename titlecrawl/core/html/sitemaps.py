"""Parses sitemaps in every format that sitemaps.org allows. The format is detected from the content."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml import etree
from w3lib.encoding import html_to_unicode

from titlecrawl.core import urls
from titlecrawl.core.html.directives import is_valid_hreflang
from titlecrawl.core.urls.links import LinkResolver

MAX_PROLOG_CHARS = 10_000
CHUNK_BYTES = 2**20

_GZIP_MAGIC_BYTES = b"\x1f\x8b"
# Hand-written sitemaps leave "&" unescaped, and a recovering parser would drop it with the name that follows.
_BARE_AMPERSAND_PATTERN = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\w+);)|<!\[CDATA\[.*?\]\]>", re.DOTALL)
_ROOT_ELEMENT_PATTERN = re.compile(r"<((?:\w+:)?(?:urlset|sitemapindex|rss|feed|RDF))\b[^>]*?(/?)>")
_HTML_TAG_PATTERN = re.compile(r"<(?:!doctype html|html|head|title|body)\b", re.IGNORECASE)
# The tag that contains the URL of an entry, in a sitemap, a sitemap index, RSS and Atom.
_URL_TAG_BY_ENTRY_TAG = {"url": "loc", "sitemap": "loc", "item": "link", "entry": "link"}


class Sitemap(NamedTuple):
    page_urls: list[str]
    sitemap_urls: list[str]
    alternates: dict[str, str]  # a page's hreflang targets, one per line
    error: str | None  # why it was not parsed completely


class _SitemapEntry(NamedTuple):
    url: str
    is_sitemap: bool = False
    alternates: Sequence[str] = ()


def parse_sitemap(url: str, body: bytes, max_bytes: int) -> Sitemap:
    error = None
    if body.startswith(_GZIP_MAGIC_BYTES):
        body, error = _decompress_gzip(body, max_bytes)
    # The protocol demands UTF-8; a byte-order mark may say otherwise.
    text = html_to_unicode("charset=utf-8", body)[1].lstrip()
    sitemap = Sitemap([], [], {}, error or _find_format_error(text))
    for entry in _iter_xml_entries(text) if text.startswith("<") else map(_SitemapEntry, _iter_text_urls(text)):
        if entry.url.strip() and (resolved_url := urls.resolve_url(entry.url, url)):
            (sitemap.sitemap_urls if entry.is_sitemap else sitemap.page_urls).append(resolved_url)
            if entry.alternates:
                sitemap.alternates[resolved_url] = "\n".join(LinkResolver(url).resolve(entry.alternates))
    return sitemap


def _find_format_error(text: str) -> str | None:
    """Return why `text` is truncated or is not a sitemap, or None. The recovering XML parser reports neither."""
    if not text.startswith("<"):
        return None if next(_iter_text_urls(text), None) else "it lists no URL"
    root = _ROOT_ELEMENT_PATTERN.search(text[:MAX_PROLOG_CHARS])
    if root is None:
        return "it is an HTML page" if _HTML_TAG_PATTERN.search(text[:MAX_PROLOG_CHARS]) else "it is not a sitemap"
    return None if root[2] or text.rfind(f"</{root[1]}") >= 0 else "it is truncated"


def _decompress_gzip(body: bytes, max_bytes: int) -> tuple[bytes, str | None]:
    gzip_file, data = gzip.GzipFile(fileobj=io.BytesIO(body)), bytearray()
    try:
        # One read of `max_bytes` would allocate that much at once.
        while len(data) <= max_bytes and (chunk := gzip_file.read(CHUNK_BYTES)):
            data += chunk
    except OSError, EOFError, zlib.error:
        return b"", "its gzip data is corrupt"
    return bytes(data[:max_bytes]), f"it is over {max_bytes:,} bytes uncompressed" if len(data) > max_bytes else None


def _iter_text_urls(text: str) -> Iterator[str]:
    return (line for line in io.StringIO(text, None) if line.lstrip().lower().startswith("http"))


def _iter_xml_entries(text: str) -> Iterator[_SitemapEntry]:
    events = etree.iterparse(
        io.BytesIO(_BARE_AMPERSAND_PATTERN.sub(_escape_ampersand, text).encode()),
        tag=[f"{{*}}{name}" for name in _URL_TAG_BY_ENTRY_TAG],
        encoding="utf-8",
        recover=True,
        resolve_entities=False,
    )
    try:
        for _, entry in events:
            namespace, brace, name = str(entry.tag).rpartition("}")
            # Some entries have their URL as text, with no <loc>.
            yield from (_SitemapEntry(line, name == "sitemap") for line in _iter_text_urls(entry.text or ""))
            alternates = [
                link.get("href", "")
                for link in entry.iterchildren("{*}link")
                if is_valid_hreflang(link.get("hreflang", ""))
            ]
            for child in entry.iterchildren(namespace + brace + _URL_TAG_BY_ENTRY_TAG[name]):
                if child.get("rel", "alternate") == "alternate":
                    yield _SitemapEntry(child.get("href") or child.text or "", name == "sitemap", alternates)
            entry.clear()
            while entry.getprevious() is not None and (parent := entry.getparent()) is not None:
                del parent[0]
    except etree.XMLSyntaxError:  # not XML, such as an error page with status 200
        return


def _escape_ampersand(match: re.Match[str]) -> str:
    return "&amp;" if match[0] == "&" else match[0]
