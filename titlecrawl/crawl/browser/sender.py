"""Sends the subrequests of rendered pages through the crawler's HTTP client, subject to its rate limits."""

import asyncio
from contextlib import suppress

import wreq
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.http import Response

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import is_transient_status
from titlecrawl.crawl.browser.errors import RequestBlockedError
from titlecrawl.crawl.browser.request_policy import RequestInitiator, is_private_host
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.downloader.directory_handler import DirectoryDownloadHandler
from titlecrawl.crawl.downloader.errors import NetworkError
from titlecrawl.crawl.meta import build_verbatim_request
from titlecrawl.crawl.middlewares.throttle import get_throttle_middleware, parse_retry_after

RETRY_DELAYS_SECONDS = (0.5, 1.0)
MAX_AWAITED_REQUEST_SLOTS = 60
MIN_CONCURRENT_SUBREQUESTS = 6  # a browser's connection limit per host

_PRIVATE_ADDRESS_MESSAGE = "resolves to a private address, which a public page may not request"


class SubrequestSender:
    def __init__(self, crawler: Crawler) -> None:
        context = get_context(crawler)
        self._site, self._client = context.site, context.get_http_client()
        self._rate_limiter, self._throttle = context.rate_limiter, get_throttle_middleware(crawler)
        options = self._site.config.options
        self._directory_handler = (
            None if self._site.mode.uses_network else DirectoryDownloadHandler.from_crawler(crawler)
        )
        self._proxy_middleware = crawler.get_downloader_middleware(HttpProxyMiddleware)
        self._max_pause_seconds = crawler.settings.getfloat("TITLECRAWL_MAX_RETRY_AFTER")
        self._request_semaphore = asyncio.Semaphore(max(options.concurrency, MIN_CONCURRENT_SUBREQUESTS))
        self._ip_addresses_by_host: dict[str, list[str]] = {}

    def get_rate_limit_allowance(self) -> float:
        """Return the seconds that rate limiting may add to the subrequests of one page."""
        return self._throttle.get_download_delay() * MAX_AWAITED_REQUEST_SLOTS

    async def send(self, request: Request, initiator: RequestInitiator) -> Response:
        is_on_site = self._site.scope.has_host(request.url)
        if is_on_site and self._directory_handler:
            return await self._directory_handler.download_request(request)
        await self._prepare_request(request, initiator)
        response = await (self._send_to_site(request) if is_on_site else self._fetch(request))
        # Check the peer as well: the DNS record may have changed since the lookup (DNS rebinding).
        peer_address = None if request.meta.get("proxy") else response.ip_address
        if peer_address and is_private_host(str(peer_address)) and await self._is_public_page(initiator):
            raise RequestBlockedError(_PRIVATE_ADDRESS_MESSAGE)
        return response

    async def open_socket(self, request: Request, protocols: list[str], initiator: RequestInitiator) -> wreq.WebSocket:
        if self._directory_handler and self._site.scope.has_host(request.url):
            raise RequestBlockedError("is a WebSocket, which cannot be served from a directory")
        await self._prepare_request(request, initiator)
        return await self._client.open_socket(request, protocols)

    async def _prepare_request(self, request: Request, initiator: RequestInitiator) -> None:
        self._choose_proxy(request)
        is_same_origin = urls.get_origin(request.url) == initiator.origin
        if (
            await self._is_public_page(initiator)
            and not is_same_origin
            and any(map(is_private_host, await self._resolve_host(request)))
        ):
            raise RequestBlockedError(_PRIVATE_ADDRESS_MESSAGE)

    async def _is_public_page(self, initiator: RequestInitiator) -> bool:
        """Return whether `initiator` is on a public host. An unresolved host counts as public, which is stricter."""
        page_request = build_verbatim_request(initiator.origin + "/")
        self._choose_proxy(page_request)
        addresses = (
            [urls.get_hostname(page_request.url)] if self._directory_handler else await self._resolve_host(page_request)
        )
        return not all(map(is_private_host, addresses))

    async def _resolve_host(self, request: Request) -> list[str]:
        """Return the IP addresses of the host of `request`, or its name if it is proxied or does not resolve."""
        host = urls.get_hostname(request.url)
        if request.meta.get("proxy") or urls.is_localhost_or_ip(host):
            return [host]
        if host not in self._ip_addresses_by_host:
            with suppress(OSError, UnicodeError):
                address_infos = await asyncio.get_running_loop().getaddrinfo(host, None)
                self._ip_addresses_by_host[host] = [str(socket_address[0]) for *_, socket_address in address_infos]
        return self._ip_addresses_by_host.get(host, [host])

    def _choose_proxy(self, request: Request) -> None:
        if self._proxy_middleware:
            self._proxy_middleware.process_request(request)

    async def _send_to_site(self, request: Request) -> Response:
        for delay_seconds in RETRY_DELAYS_SECONDS if request.method == "GET" else ():
            await self._wait_for_request_slot()
            with suppress(NetworkError):
                response = await self._fetch(request)
                if not is_transient_status(response.status):
                    return response
                self._rate_limiter.pause(min(parse_retry_after(response) or 0, self._max_pause_seconds))
            await asyncio.sleep(delay_seconds)
        await self._wait_for_request_slot()
        return await self._fetch(request)

    async def _wait_for_request_slot(self) -> None:
        await asyncio.sleep(self._rate_limiter.remaining_pause_seconds)
        if download_delay := self._throttle.get_download_delay():
            await asyncio.sleep(await self._rate_limiter.reserve(download_delay))

    async def _fetch(self, request: Request) -> Response:
        async with self._request_semaphore:
            return await self._client.fetch(request)
