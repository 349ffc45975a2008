"""Converts a Scrapy response to the parser's input."""

from scrapy.http import HtmlResponse

from titlecrawl.core import urls
from titlecrawl.core.page import Document
from titlecrawl.crawl.parsing.encoding import get_encoding

_PARSED_HEADERS = (b"content-type", b"link", b"refresh", b"x-robots-tag")


def to_document(response: HtmlResponse, *, is_authenticated: bool = False) -> Document:
    headers = tuple(
        (name.decode().lower(), value.decode(errors="replace"))
        for name, values in dict.items(response.headers)
        if name.lower() in _PARSED_HEADERS
        for value in values
    )
    is_rendered = "playwright" in response.flags
    url = (
        (urls.resolve_url(response.url, keep_hash_routes=True) or response.url)
        if is_rendered
        else urls.strip_fragment(response.url)
    )
    return Document(url, response.body, get_encoding(response), headers, is_rendered, is_authenticated)
