"""Stores each page in crawl.db, and writes the duplicate report when the spider closes."""

import asyncio
from contextlib import suppress
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import CloseSpider, DropItem
from scrapy.utils.defer import ensure_awaitable
from scrapy.utils.python import get_func_args

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.page import Page
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.extensions.feed_export import BufferedFeedExporter, get_depth_fields
from titlecrawl.crawl.extensions.progress import ProgressExtension
from titlecrawl.crawl.extensions.shutdown import enqueue_unlinked_files
from titlecrawl.crawl.finalize import CrawlFinalizer
from titlecrawl.crawl.scrapy_internals import list_item_pipelines
from titlecrawl.crawl.scrapy_settings import reject_unsupported_settings
from titlecrawl.items import build_title_item, get_title_fields

COMMIT_INTERVAL_SECONDS = 0.4  # the most work that is lost if the process is killed
EXPORT_BATCH_PAGE_COUNT = 500

_EDITABLE_FIELDS = ("title", "h1", "description", "canonical", "lang")


class AuditPipeline:
    """Records the page of each title item, and drops the item if its URL is an alias of a crawled page."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        context = get_context(crawler)
        self._store, self._frontier, self._status = context.store, context.frontier, context.status
        self._item_tracker, self._parser_pool = context.item_tracker, context.parser_pool
        self._destination = context.destination
        self._feed_exporter = crawler.get_extension(BufferedFeedExporter)
        self._finalizer = CrawlFinalizer(
            crawler.settings, context.store, context.frontier, context.status, context.audit_config, context.destination
        )
        self._was_rejected = False  # before any request was sent
        self._max_depth = 0
        self._closing = asyncio.Event()
        self._commit_task: asyncio.Task[None] | None = None
        crawler.signals.connect(self._export_previous_pages, signals.engine_started)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def open_spider(self) -> None:
        self._destination.mark_crawl_started()
        try:
            reject_unsupported_settings(self._crawler.settings)  # again, because add-ons may have changed them
            if not self._status.error:
                await self._frontier.open()
        except CannotAudit as error:
            self._status.record_error(str(error))
        if self._status.error:
            self._was_rejected = True
            raise CloseSpider("stopped")
        self._commit_task = self._status.spawn(self._commit_periodically())

    async def process_item(self, item: Any) -> Any:
        fields = get_title_fields(item)
        result = self._item_tracker.pop(fields["url"]) if fields else None
        if result is None or result.page is None:
            return item
        result.page = self._apply_item_edits(result.url, result.page, fields)
        row = await self._frontier.record_result(result)
        if row is None:
            if self._feed_exporter:
                self._feed_exporter.record_alias(result.url)
            raise DropItem("the URL is an alias of a crawled page", log_level="DEBUG")
        depth_fields = get_depth_fields(row)
        fields.update({name: value for name, value in depth_fields.items() if name in fields})
        self._max_depth = max(self._max_depth, depth_fields["depth"] or 0)
        if self._feed_exporter:
            self._feed_exporter.register_pending_item(row, result.page, fields)
        return item

    async def close_spider(self) -> None:
        self._closing.set()
        if self._commit_task:
            await asyncio.wait([self._commit_task])
        if self._commit_task and not self._status.is_finished:
            enqueue_unlinked_files(self._crawler)  # so that the report lists them as not crawled
        await self._frontier.close()
        if self._feed_exporter:
            await self._feed_exporter.flush_all()
        if progress := self._crawler.get_extension(ProgressExtension):
            await progress.stop()
        self._crawler.stats.set_value("request_depth_max", self._max_depth)
        await self._parser_pool.close()  # frees its memory for the audit
        self._finalizer.finalize_crawl(was_rejected=self._was_rejected)

    def _apply_item_edits(self, url: str, page: Page, fields: Any) -> Page:
        """Return `page` with the changes that middlewares and preceding pipelines made to the item's `fields`."""
        edits: dict[str, Any] = {
            name: None if fields[name] is None else str(fields[name])
            for name in _EDITABLE_FIELDS
            if name in fields and fields[name] != getattr(page, name)
        }
        if fields.get("indexable") == self._store.site.is_declared_non_indexable(url, page):
            edits["noindex"] = not fields["indexable"]
        return page._replace(**edits) if edits else page

    async def _commit_periodically(self) -> None:
        closing_future = asyncio.ensure_future(self._closing.wait())
        while not (await asyncio.wait([closing_future], timeout=COMMIT_INTERVAL_SECONDS))[0]:
            if self._feed_exporter:
                await self._feed_exporter.flush_ready()
            self._frontier.commit()

    async def _export_previous_pages(self) -> None:
        """Export the pages from before a resume, so that the feed contains the whole crawl."""
        store, last_id = self._store, 0
        if not self._feed_exporter or store.config.options.redis:
            return
        while batch := store.pages.list_after(last_id, EXPORT_BATCH_PAGE_COUNT):
            for record in batch:
                row, page, last_id = store.urls.get(record.id), record.page, record.id
                assert row
                links = store.pages.get_all_links(row.id) if store.config.options.links else None
                item = build_title_item(
                    row.url, page, links, indexable=not store.site.is_declared_non_indexable(row.url, page)
                )
                vars(item).update(get_depth_fields(row))
                self._feed_exporter.register_pending_item(row, page, vars(item))
                with suppress(DropItem):
                    await self._feed_exporter.item_scraped(await self._run_later_pipelines(item), self._crawler.spider)

    async def _run_later_pipelines(self, item: Any) -> Any:
        """Pass `item` through the pipelines after this one. crawl.db already has the edits of preceding ones."""
        pipelines = list_item_pipelines(self._crawler)
        for pipeline in pipelines[pipelines.index(self) + 1 :]:
            if process_item := getattr(pipeline, "process_item", None):
                extra_arguments = {"spider": self._crawler.spider} if "spider" in get_func_args(process_item) else {}
                item = await ensure_awaitable(process_item(item, **extra_arguments))
        return item
