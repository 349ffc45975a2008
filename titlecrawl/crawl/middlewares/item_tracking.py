"""Tracks each page's item from the spider to the audit pipeline, and records the page as lost if it never arrives."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import Response
from twisted.python.failure import Failure

from titlecrawl.core.fetch_result import FetchResult, UrlState
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.frontier.local import Frontier
from titlecrawl.crawl.meta import FETCH_RESULT, FOUND_BY, clear_entry_meta
from titlecrawl.crawl.status import CrawlStatus
from titlecrawl.items import TitleItem, get_title_fields


class ItemTracker:
    """The fetch results whose items have not reached the pipeline. They are keyed by URL, as items may be copied."""

    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self._results_by_url: dict[str, list[FetchResult]] = {}  # two entries can redirect to one page

    def add(self, url: str, fetch_result: FetchResult) -> None:
        self._results_by_url.setdefault(url, []).append(fetch_result)

    def pop(self, url: str) -> FetchResult | None:
        fetch_results = self._results_by_url.pop(url, None)
        if fetch_results and len(fetch_results) > 1:
            self._results_by_url[url] = fetch_results[1:]
        return fetch_results[0] if fetch_results else None

    async def record_lost(self, fetch_result: FetchResult, error: BaseException | None = None) -> None:
        """Record that the item of `fetch_result` never reached the pipeline, as an error if `error` is given."""
        state, detail = (UrlState.ERROR, repr(error)) if error else (UrlState.DROPPED, None)
        await self._frontier.record_result(replace(fetch_result, state=state, detail=detail, page=None))

    async def record_all_lost(self) -> None:
        """Record every entry in progress as lost. Call this when the engine is idle, so no item can still arrive."""
        pending_by_entry_id = {
            fetch_result.entry_id: fetch_result
            for fetch_results in self._results_by_url.values()
            for fetch_result in fetch_results
        }
        self._results_by_url.clear()
        for entry in list(self._frontier.in_progress.values()):
            await self.record_lost(
                pending_by_entry_id.get(entry.id) or FetchResult(entry.id, entry.url, UrlState.DROPPED)
            )

    async def on_item_dropped(self, item: Any, response: Response | None) -> None:
        if fetch_result := self._pop_result_for_item(item, response):
            await self.record_lost(fetch_result)

    async def on_item_error(self, item: Any, response: Response | None, failure: Failure) -> None:
        if fetch_result := self._pop_result_for_item(item, response):
            await self.record_lost(fetch_result, failure.value)

    def _pop_result_for_item(self, item: Any, response: Response | None) -> FetchResult | None:
        """Pop the result of `item` if it is still pending. The audit pipeline and later ones also drop items."""
        fields = get_title_fields(item)
        response_result = response.meta.get(FETCH_RESULT) if isinstance(response, Response) else None
        is_pending = fields and any(
            fetch_result is response_result for fetch_result in self._results_by_url.get(fields["url"], ())
        )
        return self.pop(fields["url"]) if is_pending else None


class ItemTrackingMiddleware:
    """The outermost spider middleware, which sees a callback's output after all others have processed it."""

    def __init__(self, tracker: ItemTracker, status: CrawlStatus) -> None:
        self._tracker, self._status = tracker, status

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = get_context(crawler)
        crawler.signals.connect(context.item_tracker.on_item_dropped, signals.item_dropped)
        crawler.signals.connect(context.item_tracker.on_item_error, signals.item_error)
        return cls(context.item_tracker, context.status)

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            if isinstance(output, Request):
                output.meta.setdefault("is_start_request", True)
            yield output

    async def process_spider_output(self, response: Response | None, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Yield requests before items: the scheduler adds each to the fetch result, which is stored with the item."""
        fetch_result: FetchResult | None = response.meta.get(FETCH_RESULT) if response is not None else None
        items = []
        async for output in result:
            if isinstance(output, Request):
                clear_entry_meta(output)
                if fetch_result:
                    output.meta[FOUND_BY] = fetch_result
                yield output
            elif fetch_result and get_title_fields(output):
                items.append(output)
            else:
                yield output
        if fetch_result and items:
            items.sort(key=lambda item: not isinstance(item, TitleItem))
            self._tracker.add(get_title_fields(items[0])["url"], fetch_result)
        elif fetch_result:
            await asyncio.sleep(0)  # lets the tasks that schedule the page's requests run first
            await self._tracker.record_lost(fetch_result)
        for item in items:
            yield item

    def process_spider_exception(self, response: Response | None, exception: Exception) -> None:
        """Record the page as lost. The run will fail, but the crawl continues."""
        fetch_result = response.meta.get(FETCH_RESULT) if response is not None else None
        if fetch_result and not isinstance(exception, CloseSpider):  # after CloseSpider the URL stays queued
            self._status.spawn(
                self._tracker.record_lost(fetch_result, None if isinstance(exception, IgnoreRequest) else exception)
            )
