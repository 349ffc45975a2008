"""Implements Scrapy's scheduler interface over the frontier."""

import asyncio
import time
from collections import deque
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import (
    FetchResult,
    FrontierEntry,
    UrlState,
)
from titlecrawl.core.urls.scope import has_non_html_extension
from titlecrawl.core.urls.state_changes import StateChangeKind, has_state_change_kind
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.frontier.custom_requests import CustomRequestStore, is_default_request
from titlecrawl.crawl.frontier.local import Frontier
from titlecrawl.crawl.meta import (
    ACTION_MARKUP,
    ENTRY,
    FOUND_BY,
    HTML_ONLY,
    IN_SITEMAP,
    NOT_BEFORE,
    build_verbatim_request,
)
from titlecrawl.crawl.scrapy_internals import wake_engine
from titlecrawl.crawl.status import CrawlStatus
from titlecrawl.store.crawl import CrawlStore


class FrontierScheduler(BaseScheduler):
    """Adds each GET request for a page of the site to the frontier. Any other request is sent unchanged, and first."""

    supports_skip_dupefilter_once = True

    def __init__(self, crawler: Crawler, crawl: CrawlStore, frontier: Frontier, status: CrawlStatus) -> None:
        assert crawler.spider
        self._crawler, self._frontier, self._status = crawler, frontier, status
        self._urls, self._site, self._config = crawl.urls, crawl.site, crawl.config
        self._custom_requests = CustomRequestStore(crawler.spider)
        self._is_http_cache_enabled = crawler.settings.getbool("HTTPCACHE_ENABLED")
        self._immediate_requests: deque[Request] = deque()
        self._delayed_count = 0
        self._seen_fingerprints: set[bytes] = set()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = get_context(crawler)
        return cls(crawler, context.store, context.frontier, context.status)

    def has_pending_requests(self) -> bool:
        return bool(self._immediate_requests or self._delayed_count) or self._frontier.has_next()

    def enqueue_request(self, request: Request) -> bool:
        is_enqueued = self._enqueue(request)
        self._crawler.stats.inc_value("scheduler/enqueued" if is_enqueued else "dupefilter/filtered")
        return is_enqueued

    def next_request(self) -> Request | None:
        if request := self._immediate_requests.popleft() if self._immediate_requests else self._dequeue_from_frontier():
            self._crawler.stats.inc_value("scheduler/dequeued")
        return request

    def _enqueue(self, request: Request) -> bool:
        if ENTRY in request.meta:  # a retry, or an entry's redirect or render request
            return self._schedule(request)
        referrer_result: FetchResult | None = request.meta.pop(FOUND_BY, None)
        url = request.url if request.meta.get("verbatim_url") else urls.resolve_url(request.url, keep_hash_routes=True)
        url = url and self._site.rewrites.apply(url)
        is_link = "rule" in request.meta
        if is_link and not self._site.mode.follows_links:
            return False
        if url is None or not self._site.scope.has_host(url):
            return not is_link and self._schedule_unless_seen(request)
        if request.method != "GET" or has_non_html_extension(url) or "redirect_times" in request.meta:
            return self._schedule_unless_seen(request)
        is_start = request.meta.get("is_start_request", False)
        if request.dont_filter and not (is_start and is_default_request(request)) and self._urls.find(url):
            return self._schedule(request)
        serialized_requests = referrer_result.serialized_requests if referrer_result else {}
        is_first_custom_request = (
            not is_default_request(request) and url not in serialized_requests and self._is_uncrawled(url)
        )
        if is_first_custom_request and (serialized_request := self._custom_requests.serialize(url, request)):
            serialized_requests[url] = serialized_request
        if referrer_result:
            referrer_result.links.append(url)
        else:
            self._frontier.add_seeds([url], is_start=is_start, serialized_requests=serialized_requests)
        return True

    def _dequeue_from_frontier(self) -> Request | None:
        if self._status.stop_reason or not (entry := self._frontier.take_entry()):
            return None
        request = self._build_request(entry)
        request.meta[ENTRY] = entry
        if not entry.is_sitemap:
            request.meta.setdefault("depth", entry.depth)
        if self._config.is_authenticated and (row := self._urls.get(entry.id)):
            request.meta[IN_SITEMAP] = row.in_sitemap
            if has_state_change_kind(row.detail, StateChangeKind.MARKUP):
                request.meta[ACTION_MARKUP] = row.detail
        if self._is_http_cache_enabled and self._site.canonicalizer.normalize_url(entry.url).applied_rules:
            request.meta["dont_cache"] = True  # Scrapy's cache key is the fingerprint, which URL variants share
        return request

    def _build_request(self, entry: FrontierEntry) -> Request:
        if entry.is_sitemap:
            return build_verbatim_request(entry.url).replace(callback=_discard_response)
        if custom_request := self._custom_requests.restore(entry.url, entry.serialized_request):
            return custom_request.replace(url=entry.url, meta={**custom_request.meta, "verbatim_url": True})
        return build_verbatim_request(entry.url, {HTML_ONLY: True})

    def _is_uncrawled(self, url: str) -> bool:
        row = self._urls.find(url)
        return row is None or (row.state == UrlState.QUEUED and row.id not in self._frontier.in_progress)

    def _schedule_unless_seen(self, request: Request) -> bool:
        fingerprint = self._crawler.request_fingerprinter.fingerprint(request)
        is_exempt = (
            request.dont_filter or request.meta.pop("skip_dupefilter_once", False) or "retry_times" in request.meta
        )
        if fingerprint in self._seen_fingerprints and not is_exempt:
            return False
        self._seen_fingerprints.add(fingerprint)
        return self._schedule(request)

    def _schedule(self, request: Request) -> bool:
        if (delay_seconds := request.meta.get(NOT_BEFORE, 0) - time.monotonic()) > 0:
            self._delayed_count += 1
            asyncio.get_running_loop().call_later(delay_seconds, self._release_delayed_request, request)
        else:
            self._immediate_requests.append(request)
        return True

    def _release_delayed_request(self, request: Request) -> None:
        self._delayed_count -= 1
        self._immediate_requests.append(request)
        wake_engine(self._crawler)


def _discard_response(response: Response) -> None:
    """Ignore a sitemap's response, which is parsed and stored before it reaches the spider."""
