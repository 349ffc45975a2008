"""A request fingerprinter that gives all URL variants of a page one fingerprint."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.request import fingerprint

from titlecrawl.core import urls
from titlecrawl.core.site import Site
from titlecrawl.crawl.context import get_context


class CanonicalFingerprinter:
    """Decides whether a discovered URL is new to the frontier. The URL is still fetched exactly as it was linked."""

    def __init__(self, site: Site) -> None:
        self._site = site

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(get_context(crawler).site)

    def fingerprint(self, request: Request) -> bytes:
        url = request.url if request.meta.get("verbatim_url") else urls.resolve_url(request.url)
        if url is None or request.method != "GET":
            return fingerprint(request)
        return self._site.canonicalizer.fingerprint(url)
