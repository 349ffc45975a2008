"""Feed export that writes an item only when its fields are final, and fails the crawl on any write error."""

import os
import pickle
import sys
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, TextIO
from urllib.parse import urlsplit

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.extensions.feedexport import FeedExporter
from scrapy.settings import Settings
from w3lib.url import file_uri_to_path

from titlecrawl.audit.indexability import Indexability
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.fetch_result import UNLINKED_DEPTH, UrlState
from titlecrawl.core.page import Page
from titlecrawl.crawl.context import get_context
from titlecrawl.items import get_title_fields
from titlecrawl.report.crawl_messages import format_feed_error
from titlecrawl.store.item_buffer import ItemBuffer
from titlecrawl.store.urls import UrlRow

END_OF_CRAWL_DEPTH = UNLINKED_DEPTH + 1


class _PendingItem(NamedTuple):
    page_id: int
    release_depth: int  # the item is exported once this depth is final
    provisional_fields: dict[str, Any]  # only fields that change from these overwrite a later pipeline's edits


class BufferedFeedExporter(FeedExporter):
    """Buffers each item while its depth, URL or `indexable` can still change, since a feed is append-only."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        context = get_context(crawler)
        self._store, self._updater, self._status = context.store, context.updater, context.status
        self._audit_config = context.audit_config
        self._buffer = ItemBuffer(self._store.db)
        self._pending_items: dict[str, _PendingItem] = {}  # by URL, between AuditPipeline and `item_scraped`

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        try:
            return super().from_crawler(crawler)
        except NotConfigured:
            if crawler.settings.getdict("FEEDS"):
                get_context(crawler).status.record_error(format_feed_error("check its format and its URI"))
            raise

    def register_pending_item(self, row: UrlRow, page: Page, fields: Any) -> None:
        """Mark the item of `row` for buffering if any of its `fields` can still change."""
        may_be_non_indexable = page.noindex or self._store.site.get_non_self_canonical(row.url, page)
        if (
            may_be_non_indexable
            or self._store.site.mode.seeds_from_previous_crawl
            or self._updater.aliases.can_be_replaced(row)
        ):
            release_depth = END_OF_CRAWL_DEPTH
        elif row.depth > self._updater.depths.final_depth:
            release_depth = row.depth
        else:
            return
        provisional_fields = {"url": row.url, "indexable": fields.get("indexable"), **get_depth_fields(row)}
        self._pending_items[fields["url"]] = _PendingItem(row.id, release_depth, provisional_fields)

    def record_alias(self, url: str) -> None:
        """If `url` replaced another variant as the page's URL, move that variant's buffered item to it."""
        row = self._store.urls.find(url)
        if row and row.state == UrlState.PAGE:
            for variant in self._store.urls.list_fetched_variants(row.fingerprint):
                if variant.state == UrlState.ALIAS and variant.target == row.url:
                    self._buffer.move(variant.id, row.id)

    async def item_scraped(self, item: Any, spider: Spider | None) -> None:
        fields = get_title_fields(item) if self._pending_items else None
        pending_item = fields and self._pending_items.pop(fields["url"], None)
        if not (pending_item and self._add_to_buffer(item, pending_item)):
            await self._export(item)

    async def flush_ready(self) -> None:
        await self._flush(self._updater.depths.final_depth)

    async def flush_all(self) -> None:
        await self._flush(END_OF_CRAWL_DEPTH)

    def _add_to_buffer(self, item: Any, pending_item: _PendingItem) -> bool:
        try:
            pickled_item = pickle.dumps((item, pending_item.provisional_fields))
        except pickle.PicklingError, TypeError, AttributeError:  # export it now instead of losing it
            return False
        self._buffer.add(pending_item.page_id, pending_item.release_depth, pickled_item)
        return True

    async def _flush(self, final_depth: int) -> None:
        for page_id, pickled_item in self._buffer.pop_ready(final_depth):
            item, provisional_fields = pickle.loads(pickled_item)
            row = self._store.urls.get(page_id)
            if row and row.state == UrlState.ALIAS:
                row = self._store.urls.get_redirect_chain(row.url)[-1]
            if row and (record := self._store.pages.get(row.id)):
                final_fields = {"url": row.url, **get_depth_fields(row)}
                if final_depth == END_OF_CRAWL_DEPTH:
                    final_fields["indexable"] = not self._indexability.get_non_indexable_reason(record)
                fields = get_title_fields(item)
                fields.update(
                    {
                        name: value
                        for name, value in final_fields.items()
                        if value != provisional_fields[name] and name in fields
                    }
                )
                await self._export(item)

    @cached_property
    def _indexability(self) -> Indexability:
        audit_config = self._audit_config.map_to_crawl(self._store)
        return Indexability(self._store, staging=audit_config.get_staging_mode(self._store.site.scope))

    async def _export(self, item: Any) -> None:
        assert self.crawler.spider
        try:
            await super().item_scraped(item, self.crawler.spider)
        except Exception as error:
            self._status.fail(format_feed_error(error))


def get_depth_fields(row: UrlRow) -> dict[str, Any]:
    return {"depth": None if row.depth == UNLINKED_DEPTH else row.depth, "found_on": row.found_on}


def list_scrapy_outputs(settings: Settings) -> dict[Path, str]:
    """Return the role of each local file that Scrapy writes: its feeds and its log. Devices are excluded."""
    outputs = dict.fromkeys(_list_feed_paths(settings), "feed")
    if settings["LOG_FILE"]:
        outputs[Path(settings["LOG_FILE"]).absolute()] = "log"
    return {path: role for path, role in outputs.items() if not (path.is_char_device() or path.is_fifo())}


def validate_feeds(settings: Settings) -> None:
    """Raise CannotAudit if a local feed is not writable, so that the error comes before the crawl."""
    for path in _list_feed_paths(settings):
        existing_path = next(ancestor for ancestor in (path, *path.parents) if os.path.exists(ancestor))  # noqa: PTH110
        if existing_path.is_dir() == (existing_path == path) or not os.access(existing_path, os.W_OK):
            raise CannotAudit(f"Cannot write the feed {path}.")


def _list_feed_paths(settings: Settings) -> list[Path]:
    """Return the paths of the local feeds, except those whose URI has parameters such as `%(time)s`."""
    uris = [uri for uri in map(str, settings.getdict("FEEDS")) if urlsplit(uri).scheme in ("", "file")]
    return [
        Path(file_uri_to_path(uri) if uri.startswith("file:") else uri).absolute() for uri in uris if "%(" not in uri
    ]


def get_summary_stream(settings: Settings) -> TextIO:
    """Return standard output, or standard error if a feed is written to standard output."""
    has_stdout = any(str(uri).startswith(("stdout:", "/dev/stdout")) for uri in settings.getdict("FEEDS"))
    return sys.stderr if has_stdout else sys.stdout
