"""Processes each response before the spider does, so that callbacks receive only a URL's final response."""

from functools import cached_property
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.downloader.errors import NetworkError
from titlecrawl.crawl.frontier.local import Frontier
from titlecrawl.crawl.meta import ENTRY, FETCH_RESULT, IS_INTERNAL, NEW_LINKS, PARSE_RESULT
from titlecrawl.crawl.middlewares.response_processor import ResponseProcessor, build_failure_result
from titlecrawl.crawl.status import CrawlStopping


class ParseMiddleware:
    """Records every fetch result that is not a page. A page is recorded when its item reaches the pipeline."""

    def __init__(self, crawler: Crawler, processor: ResponseProcessor, frontier: Frontier) -> None:
        self._crawler, self._processor, self._frontier = crawler, processor, frontier

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, ResponseProcessor(crawler), get_context(crawler).frontier)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        meta = request.meta
        if ENTRY not in meta:
            return response if IS_INTERNAL in meta else self._redirect_middleware.process_response(request, response)
        result = await self._processor.process(meta[ENTRY], request, response)
        if isinstance(result, Request):
            return result
        if result.page:
            meta[FETCH_RESULT] = result
        else:
            meta[PARSE_RESULT], meta[NEW_LINKS] = None, []
            await self._frontier.record_result(result)
        response.request = request
        return response

    async def process_exception(self, request: Request, exception: Exception) -> None:
        if ENTRY in request.meta:
            if not isinstance(exception, CrawlStopping):  # after CrawlStopping the URL stays queued
                await self._frontier.record_result(build_failure_result(request, exception))
            if request.errback is None and isinstance(exception, NetworkError):
                raise IgnoreRequest(str(exception))  # the report lists it, so Scrapy need not log it

    @cached_property
    def _redirect_middleware(self) -> Any:
        """Scrapy's redirect middleware, for custom requests that are not part of the audit."""
        from scrapy.downloadermiddlewares.redirect import RedirectMiddleware

        return RedirectMiddleware.from_crawler(self._crawler)
