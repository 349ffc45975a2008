"""Routes the requests of one page in a browser tab, and captures its DOM once it is stable."""

import asyncio
import time
from collections.abc import Coroutine
from contextlib import suppress
from functools import partial
from typing import Any

from playwright.async_api import Error, Page, Route, WebSocketRoute
from playwright.async_api import Request as BrowserRequest
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import is_transient_status
from titlecrawl.core.site import Site
from titlecrawl.crawl.browser.errors import RequestBlockedError
from titlecrawl.crawl.browser.graphql import classify_request
from titlecrawl.crawl.browser.request_policy import RequestInitiator, is_required_resource
from titlecrawl.crawl.browser.resources import Resource, ResourceLoader, to_browser_headers
from titlecrawl.crawl.browser.settling import DomSnapshot, SettleDetector
from titlecrawl.crawl.browser.websockets import WebSocketProxy
from titlecrawl.crawl.downloader.errors import NetworkError, NetworkErrorKind
from titlecrawl.crawl.meta import COOKIE_JAR, UNRENDERED_PAGE
from titlecrawl.crawl.parsing.rendering import UnrenderedPage

POLL_INTERVAL_SECONDS = 0.08
MAX_RELOAD_COUNT = 2
MAX_SCRIPT_ERROR_CHARACTERS = 100
SLOW_REQUEST_SECONDS = 0.5  # a request that is pending for longer extends the settle timeout


class PageLoad:
    def __init__(
        self,
        request: Request,
        site: Site,
        resources: ResourceLoader,
        timeout_seconds: float,
        anchor_parameters: set[str],
    ) -> None:
        """`anchor_parameters` is shared by all pages: the hash route parameters that were seen to name a heading."""
        self.url = request.url
        self.timeout_seconds = timeout_seconds + resources.sender.get_rate_limit_allowance()
        self.is_served = False  # whether the main document has been fulfilled
        self.navigation_url: str | None = None  # the target of a script's navigation
        self._unrendered: UnrenderedPage = request.meta[UNRENDERED_PAGE]
        self._initiator = RequestInitiator(
            site, urls.get_origin(self.url), request.meta[COOKIE_JAR], self._unrendered.rewrites.origin_mapping
        )
        self._resources = resources
        self._captured_page = (self.url, "")  # URL and HTML
        self._is_finished = False
        self._reload_count = 0
        self._render_error: str | None = None
        self._last_failure: str | None = None  # the last failed request, or else the first script error
        self._transient_site_failure: str | None = None  # the last transient error from the crawled site
        self._pending_requests: dict[asyncio.Task[Any], float] = {}  # start time by task
        self._socket_tasks: list[asyncio.Task[None]] = []
        self._slow_urls: set[str] = set()
        self._last_blocked_request: str | None = None
        self._loading_script_ids: set[str] = set()
        self._detector = SettleDetector(self._unrendered.app_shell_title)
        self._anchor_parameters = anchor_parameters

    async def handle_route(self, route: Route) -> None:
        with suppress(Error):  # the tab has navigated or closed
            if resource := await self._resolve_request(route.request):
                await route.fulfill(status=resource.status, headers=resource.headers, body=resource.body)
                self._record_activity()
            else:
                await route.abort("aborted")

    async def handle_websocket(self, page_socket: WebSocketRoute) -> None:
        proxy = WebSocketProxy(page_socket, self._initiator, partial(self._record_blocked_request, page_socket.url))
        if not self._is_finished and is_required_resource("http" + page_socket.url.removeprefix("ws"), "fetch"):
            server_socket = await self._track_request(page_socket.url, proxy.open(self._resources.sender))
            if server_socket and not self._is_finished:
                self._socket_tasks.append(
                    asyncio.create_task(proxy.stream_messages(server_socket, self._record_activity))
                )
                return
        await proxy.close()

    async def wait_until_stable(self, page: Page) -> None:
        """Wait until the title and links are stable or the timeout expires, then capture the DOM of `page`."""
        start_time, detector = time.monotonic(), self._detector
        while not self.navigation_url and time.monotonic() - start_time < self.timeout_seconds:
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
            snapshot_time = time.monotonic()
            detector.record_snapshot(await _take_snapshot(page), time.monotonic())
            if self._pending_requests or self._loading_script_ids:
                self._record_activity()
            has_slow_request = any(
                request_time < snapshot_time - SLOW_REQUEST_SECONDS for request_time in self._pending_requests.values()
            )
            throttle_seconds = self._resources.sender.get_rate_limit_allowance()
            if detector.is_settled(snapshot_time, has_slow_request=has_slow_request, throttle_seconds=throttle_seconds):
                break
        self._render_error = self._get_render_error()
        self.finish()
        if not self.navigation_url:
            capture_script = "names => __titlecrawl.capture(names)"
            url, html, anchor_parameters = await page.evaluate(capture_script, list(self._anchor_parameters))
            self._captured_page = (url, html)
            self._anchor_parameters.update(anchor_parameters)

    def record_request_start(self, event: dict[str, Any]) -> None:
        """Handle `Network.requestWillBeSent`, which can be emitted long before `handle_route` runs under CPU load."""
        if self.is_served and event.get("type") == "Script" and event["loaderId"]:  # a worker's script has no loader
            self._loading_script_ids.add(event["requestId"])

    def record_request_end(self, event: dict[str, Any]) -> None:
        if event["requestId"] in self._loading_script_ids:
            self._loading_script_ids.remove(event["requestId"])
            self._record_activity()

    def finish(self) -> None:
        self._is_finished = True
        for task in (*self._pending_requests, *self._socket_tasks):
            task.cancel()

    def build_response(self) -> Response:
        if self.navigation_url:
            return Response(self.url, 302, {"location": self.navigation_url})
        if self._render_error:
            raise NetworkError(NetworkErrorKind.BROWSER, self._render_error)
        url, html = self._captured_page
        body = html.encode(errors="replace")
        return HtmlResponse(url, headers=self._unrendered.headers, body=body, encoding="utf-8", flags=["playwright"])

    def record_script_error(self, error: Error) -> None:
        self._last_failure = (
            self._last_failure or f"a script failed with {error.message[:MAX_SCRIPT_ERROR_CHARACTERS]!r}"
        )

    def _get_render_error(self) -> str | None:
        """Return why the page is not what a visitor would see, or None if nothing suggests that."""
        detector = self._detector
        if detector.snapshot.is_blank:
            return (
                "a request did not complete in time"
                if self._pending_requests
                else self._last_blocked_request or self._last_failure
            )
        if not detector.has_shell_title:
            return None
        # A heading such as "Loading" or "Error" is not content.
        return self._transient_site_failure or (None if detector.snapshot.has_text else self._last_blocked_request)

    async def _resolve_request(self, request: BrowserRequest) -> Resource | None:
        url = urls.resolve_url(request.url)
        if self._is_finished or not url:
            return None
        if request.is_navigation_request():
            is_reload = url == urls.strip_fragment(self.url)
            if request.frame.parent_frame is not None or not (is_reload or self.is_served):
                return None  # the crawl follows frames as links
            if not self.is_served:
                self.is_served = True
                headers = {"content-type": "text/html", **to_browser_headers(self._unrendered.headers)}
                return Resource(200, headers, self._unrendered.body)
            self._reload_count += is_reload
            if not is_reload or self._reload_count > MAX_RELOAD_COUNT or request.method != "GET":
                if request.method != "GET" or classify_request(url).has_mutation:
                    self._record_blocked_request(
                        url, RequestBlockedError("was not requested, as that navigation is state-changing")
                    )
                else:
                    self.navigation_url = self.navigation_url or url
                return Resource(204, {}, b"")  # a 204 cancels the navigation
        is_prefetch = "prefetch" in request.headers.get("sec-purpose", request.headers.get("purpose", ""))
        if not self.is_served or is_prefetch or not is_required_resource(url, request.resource_type):
            return None
        return await self._fetch(request)

    async def _fetch(self, request: BrowserRequest) -> Resource | None:
        resource = await self._track_request(request.url, self._resources.get(request, self._initiator))
        if resource and is_transient_status(resource.status):
            self._record_failure(request.url, f"returned HTTP {resource.status}", is_transient=True)
        elif resource and resource.status >= 400 and request.resource_type == "script":
            self._record_failure(request.url, f"returned HTTP {resource.status}", is_transient=False)
        return resource

    async def _track_request[T](self, url: str, request: Coroutine[Any, Any, T]) -> T | None:
        """Await `request`, counting it as pending. Return None if it fails or the page load finishes first."""
        task = asyncio.create_task(request)
        self._pending_requests[task] = start_time = time.monotonic()
        try:
            return await task
        except asyncio.CancelledError:
            pass
        except RequestBlockedError as error:
            self._record_blocked_request(url, error)
        except (NetworkError, IgnoreRequest) as error:
            self._record_failure(url, f"could not be fetched: {error}", is_transient=True)
        finally:
            del self._pending_requests[task]
            now, endpoint_url = time.monotonic(), url.partition("?")[0]
            if is_slow_response := now - start_time > SLOW_REQUEST_SECONDS and endpoint_url not in self._slow_urls:
                self._slow_urls.add(endpoint_url)
            self._detector.record_activity(now, is_slow_response=is_slow_response)
        return None

    def _record_activity(self) -> None:
        self._detector.record_activity(time.monotonic())

    def _record_blocked_request(self, url: str, error: RequestBlockedError) -> None:
        self._last_blocked_request = f"{url.partition('?')[0]} {error}"

    def _record_failure(self, url: str, description: str, *, is_transient: bool) -> None:
        self._last_failure = f"{url.partition('?')[0]} {description}"
        if is_transient and url.startswith("http") and self._initiator.site.scope.has_host(url):
            self._transient_site_failure = self._last_failure


async def _take_snapshot(page: Page) -> DomSnapshot:
    try:
        return DomSnapshot(**await page.evaluate("__titlecrawl.takeSnapshot()"))
    except Error as error:
        if "context was destroyed" in error.message:  # for example, by a reload
            return DomSnapshot()
        raise
