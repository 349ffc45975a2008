"""Fetches and caches the subresources of rendered pages.

The browser would follow redirects to any host with the page's headers. Here each hop is a separate request, subject to
the page's request policy and to the crawl's rules for secrets, proxies and certificates.
"""

import asyncio
from typing import NamedTuple

from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.http import Headers, Response

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import MAX_REDIRECTS, is_transient_status
from titlecrawl.crawl.browser.cors import CorsRequestState
from titlecrawl.crawl.browser.errors import RequestBlockedError
from titlecrawl.crawl.browser.request_policy import CODE_RESOURCE_TYPES, RequestInitiator
from titlecrawl.crawl.browser.sender import SubrequestSender
from titlecrawl.crawl.downloader.cookies import CookieJar
from titlecrawl.crawl.downloader.redirects import get_redirect_url, is_redirected_as_get
from titlecrawl.crawl.meta import COOKIE_JAR

MAX_CACHE_BYTES = 64 * 2**20
CACHE_ENTRY_OVERHEAD_BYTES = 1000

_CONNECTION_HEADERS = (
    "accept-encoding",
    "connection",
    "content-encoding",
    "content-length",
    "host",
    "transfer-encoding",
)
_STRIPPED_REQUEST_HEADERS = (*_CONNECTION_HEADERS, "cache-control", "pragma", "upgrade-insecure-requests", "user-agent")
_STRIPPED_RESPONSE_HEADERS = (*_CONNECTION_HEADERS, "content-disposition", "refresh")
_SAME_ORIGIN_HEADERS = ("authorization", "cookie", "referer")

type _CacheKey = tuple[str, str]  # the page's origin, and the resource's URL


class Resource(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes


class ResourceLoader:
    def __init__(self, sender: SubrequestSender) -> None:
        self.sender = sender
        self._cache: dict[_CacheKey, asyncio.Task[Resource]] = {}
        self._cached_bytes = 0

    async def get(self, browser_request: BrowserRequest, initiator: RequestInitiator) -> Resource:
        """Return the resource for `browser_request`. Scripts and stylesheets are cached per page origin."""
        if browser_request.resource_type == "eventsource":
            raise RequestBlockedError("was not requested, as server-sent events are not supported")
        if browser_request.resource_type not in CODE_RESOURCE_TYPES:
            return await self._fetch(browser_request, initiator)
        key = (initiator.origin, browser_request.url)
        if key not in self._cache:
            if self._cached_bytes > MAX_CACHE_BYTES:
                self._cache, self._cached_bytes = {}, 0
            self._cache[key] = asyncio.create_task(self._fetch(browser_request, initiator))
            self._cache[key].add_done_callback(lambda task: self._update_cache(key, task))
        return await asyncio.shield(self._cache[key])

    def _update_cache(self, key: _CacheKey, task: asyncio.Task[Resource]) -> None:
        if task.cancelled() or task.exception() or is_transient_status(task.result().status):
            self._cache.pop(key, None)
        else:
            self._cached_bytes += len(task.result().body) + CACHE_ENTRY_OVERHEAD_BYTES

    async def _fetch(self, browser_request: BrowserRequest, initiator: RequestInitiator) -> Resource:
        url, method, body = (
            urls.resolve_url(browser_request.url) or "",
            browser_request.method,
            browser_request.post_data_buffer,
        )
        headers = {
            name: value
            for name, value in (await browser_request.all_headers()).items()
            if name not in _STRIPPED_REQUEST_HEADERS
        }
        is_script_readable = browser_request.resource_type not in CODE_RESOURCE_TYPES
        cors = CorsRequestState(initiator.origin, url, is_script_readable=is_script_readable)
        for _ in range(MAX_REDIRECTS + 1):
            initiator.check_request(url, method, headers.get("content-type", ""), body)
            url = initiator.resolve_request_url(url, browser_request.resource_type)
            cors.advance_to(url)
            if cors.is_cross_origin and (is_script_readable or "origin" in headers):
                headers["origin"] = cors.origin
            if preflight_headers := cors.build_preflight_headers(method, headers):
                preflight = await self._send(url, "OPTIONS", preflight_headers, None, initiator)
                cors.check_preflight(method, headers, preflight.status, to_browser_headers(preflight.headers))
            response = await self._send(url, method, headers, body, initiator)
            response_headers = to_browser_headers(response.headers)
            cors.record_response(response_headers)
            if (target := get_redirect_url(response)) is None:
                return Resource(response.status, cors.build_browser_headers(response_headers), response.body)
            if urls.get_origin(target) != urls.get_origin(url):
                headers = {name: value for name, value in headers.items() if name not in _SAME_ORIGIN_HEADERS}
            if is_redirected_as_get(method, response.status):
                method, body = "GET", None
                headers.pop("content-type", None)
            url = target
        raise RequestBlockedError("has too many redirects")

    async def _send(
        self, url: str, method: str, headers: dict[str, str], body: bytes | None, initiator: RequestInitiator
    ) -> Response:
        # Another origin gets only the cookies that the browser chose for it.
        jar = initiator.jar if urls.get_origin(url) == initiator.origin else CookieJar()
        request = Request(url, None, method, headers, body, meta={"verbatim_url": True, COOKIE_JAR: jar})
        return await self.sender.send(request, initiator)


def to_browser_headers(headers: Headers) -> dict[str, str]:
    return {
        name.decode().lower(): (b"\n" if name.lower() == b"set-cookie" else b", ").join(values).decode(errors="replace")
        for name, values in headers.items()
        if name.decode().lower() not in _STRIPPED_RESPONSE_HEADERS
    }
