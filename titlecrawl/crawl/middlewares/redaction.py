"""Redacts the URLs of a response before the crawl follows or stores them. The parser redacts its content."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from titlecrawl.core.redaction import Redactor
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.meta import UNRENDERED_PAGE


class RedactionMiddleware:
    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        redactor = get_context(crawler).redactor
        if not redactor.has_credentials:
            raise NotConfigured
        return cls(redactor)

    def process_response(self, request: Request, response: Response) -> Response:
        if location := response.headers.get(b"location"):
            # The browser resolves a redirect against the requested URL, so its placeholders are genuine.
            redact = self._redactor.redact if UNRENDERED_PAGE in request.meta else self._redactor.redact_site_content
            text = redact(location.decode(errors="surrogateescape"))
            response.headers[b"location"] = text.encode(errors="surrogateescape")
        url = self._redactor.redact(response.url)  # a script can change a rendered page's URL
        return response if url == response.url else response.replace(url=url)
