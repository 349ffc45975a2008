"""A mock HTTP server on loopback, and builders for its pages and responses."""

import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FILLER_TEXT = "Every page needs some ordinary text in its body, or it would look like the empty shell of an app. " * 3
WAIT_TIMEOUT_SECONDS = 60


@dataclass
class MockResponse:
    """An HTTP response. An iterator `body` is streamed, with no Content-Length unless `headers` has one."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    content_type: str | None = "text/html; charset=utf-8"


@dataclass
class RecordedRequest:
    target: str
    headers: object
    received_at: float
    method: str = "GET"
    body: bytes = b""


def build_page(title, *links, head="", body=None, lang="en"):
    """Return an HTML page with `title` and `links`. Pages with equal titles have equal content unless `body` is set."""
    title_element = "" if title is None else f"<title>{title}</title>"
    anchors = "".join(f'<a href="{link}">link</a>' for link in links)
    body = f"<p>{title}</p>" if body is None else body
    return (
        f'<!doctype html><html lang="{lang}"><head>{title_element}{head}</head>'
        f"<body><main>{body}<p>{FILLER_TEXT}</p></main><nav>{anchors}</nav>"
    )


def build_redirect(location, status=301, **headers):
    return MockResponse("", status, {"Location": location, **headers})


def build_text_response(body, status=200, **headers):
    return MockResponse(body, status, headers, "text/plain")


def build_canonical_link(href):
    return f'<link rel="canonical" href="{href}">'


def add_home_page(pages, *links):
    """Return `pages` with a home page that links to `links`, or by default to every page."""
    return {"/": build_page("Home", *(links or pages)), **pages}


def build_tree_site(page_count, delay=0.0):
    """Return `page_count` pages with ten children each, served after `delay` seconds.

    In every hundred pages, the two at index 50 and 51 share a title.
    """

    def build_handler(index):
        def handle_request(request):
            time.sleep(delay)
            children = (f"/n{child}" for child in range(10 * index + 1, min(10 * index + 11, page_count)))
            return build_page(f"Node {index - (index % 100 == 51)}", *children, body=f"<h1>Number {index}</h1>")

        return handle_request

    return {f"/n{index}" if index else "/": build_handler(index) for index in range(page_count)}


class MockSite(dict):
    """A server that maps each request target to HTML, a `MockResponse`, or a handler that returns either.

    A handler takes the `RecordedRequest`, and returns None to close the connection. As an HTTP proxy, the server
    receives absolute URLs as targets, so it can mock any host under `.test`.
    """

    def __init__(self, tls=None, port=0):
        super().__init__()
        self.requests = []
        self.default_response = build_text_response("no such page", 404)
        self.is_closed = False
        self._server = _Server(("127.0.0.1", port), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.url = self.origin + "/"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.is_closed = True
        self._server.shutdown()
        self._server.server_close()

    def count_requests(self, target):
        return sum(request.target == target for request in self.requests)

    def wait_for_requests(self, count):
        deadline = time.monotonic() + WAIT_TIMEOUT_SECONDS
        while len(self.requests) < count:
            assert time.monotonic() < deadline, f"received {len(self.requests)} of {count} requests"
            time.sleep(0.005)


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), OSError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        request_body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        site, request = (
            self.server.site,
            RecordedRequest(self.path, self.headers, time.monotonic(), self.command, request_body),
        )
        site.requests.append(request)
        response = None if site.is_closed else site.get(self.path, site.default_response)
        response = response(request) if callable(response) else response
        if response is None:
            self.close_connection = True
            return
        response = response if isinstance(response, MockResponse) else MockResponse(response)
        body = response.body.encode() if isinstance(response.body, str) else response.body
        is_buffered = isinstance(body, bytes)
        self.send_response(response.status)
        headers = {
            "Content-Type": response.content_type,
            "Content-Length": len(body) if is_buffered else None,
            **response.headers,
        }
        for name, value in headers.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.close_connection = not is_buffered
        for chunk in [body] if is_buffered else body:
            self.wfile.write(chunk)

    do_POST = do_PUT = do_DELETE = do_OPTIONS = do_GET

    def log_message(self, *arguments):
        pass
