"""Restores the crawl's shared cookie jar in a resumed run or a new worker."""

import asyncio
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.downloader.cookies import get_set_cookies
from titlecrawl.crawl.meta import ENTRY, NEW_COOKIES
from titlecrawl.crawl.probes.prober import Prober

MAX_COOKIE_NAME_COUNT = 20


class CookieRestoreMiddleware:
    """Requests again the URLs that set new cookies. Only those URLs are stored, since cookies can be secrets."""

    def __init__(self, cookie_sources: dict[str, list[str]], prober: Prober) -> None:
        self._cookie_sources, self._prober = cookie_sources, prober
        self._cookie_names: set[str] = set()  # the cookies that this process has received
        self._restored_source_count = 0
        self._lock = asyncio.Lock()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = get_context(crawler)
        if not (context.site.config.has_shared_cookie_jar and crawler.settings.getbool("COOKIES_ENABLED")):
            raise NotConfigured
        return cls(context.updater.cookie_sources, context.prober)

    async def process_request(self, request: Request) -> None:
        if self._restored_source_count < len(self._cookie_sources) and ENTRY in request.meta:
            async with self._lock:
                for url, cookie_names in list(self._cookie_sources.items())[self._restored_source_count :]:
                    if not self._cookie_names.issuperset(cookie_names):
                        await self._prober.fetch(url)
                        self._cookie_names.update(cookie_names)
                    self._restored_source_count += 1

    def process_response(self, request: Request, response: Response) -> Response:
        for cookie in get_set_cookies(response) if ENTRY in request.meta else ():
            name = cookie.partition("=")[0].strip()
            if name not in self._cookie_names and len(self._cookie_names) < MAX_COOKIE_NAME_COUNT:
                self._cookie_names.add(name)
                request.meta.setdefault(NEW_COOKIES, []).append(name)
        return response
