"""Proxies a page's WebSocket through the crawler's HTTP client, since the browser has no network access."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

import wreq
from playwright.async_api import Error, WebSocketRoute
from scrapy import Request

from titlecrawl.core import urls
from titlecrawl.crawl.browser.errors import RequestBlockedError
from titlecrawl.crawl.browser.request_policy import RequestInitiator
from titlecrawl.crawl.browser.sender import SubrequestSender
from titlecrawl.crawl.downloader.http_handler import NETWORK_EXCEPTIONS
from titlecrawl.crawl.meta import COOKIE_JAR


class WebSocketProxy:
    def __init__(
        self,
        page_socket: WebSocketRoute,
        initiator: RequestInitiator,
        on_blocked: Callable[[RequestBlockedError], None],
    ) -> None:
        self._page_socket, self._initiator, self._on_blocked = page_socket, initiator, on_blocked
        self._outgoing: asyncio.Queue[str | bytes] = asyncio.Queue()
        page_socket.on_message(self._enqueue_message)

    async def open(self, sender: SubrequestSender) -> wreq.WebSocket:
        initiator = self._initiator
        if not (url := urls.resolve_url("http" + self._page_socket.url.removeprefix("ws"))):
            raise RequestBlockedError("is not a valid URL")
        initiator.check_request(url, "GET")
        meta = {"verbatim_url": True, COOKIE_JAR: initiator.jar}
        request = Request(
            initiator.resolve_request_url(url, "websocket"), headers={"origin": initiator.origin}, meta=meta
        )
        return await sender.open_socket(request, self._page_socket.protocols, initiator)

    async def stream_messages(self, server_socket: wreq.WebSocket, on_message: Callable[[], None]) -> None:
        """Relay messages in both directions until `server_socket` closes or the task is cancelled."""
        send_task = asyncio.create_task(self._send_outgoing(server_socket))
        try:
            with suppress(*NETWORK_EXCEPTIONS, wreq.WebSocketError):
                while (message := await server_socket.recv()) and not message.close:
                    if message.text is not None or message.binary is not None:
                        self._page_socket.send(
                            bytes(message.binary) if message.binary is not None else message.text or ""
                        )
                        on_message()
            await self.close()
        finally:
            send_task.cancel()

    async def close(self) -> None:
        with suppress(Error):  # the tab has navigated or closed
            await self._page_socket.close()

    def _enqueue_message(self, data: str | bytes) -> None:
        try:
            self._initiator.check_message(data)
        except RequestBlockedError as error:
            self._on_blocked(error)
        else:
            self._outgoing.put_nowait(data)

    async def _send_outgoing(self, server_socket: wreq.WebSocket) -> None:
        with suppress(*NETWORK_EXCEPTIONS, wreq.WebSocketError):
            while True:
                data = await self._outgoing.get()
                await server_socket.send(
                    wreq.Message.from_text(data) if isinstance(data, str) else wreq.Message.from_binary(data)
                )
