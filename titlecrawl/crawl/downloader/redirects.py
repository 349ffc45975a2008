"""Parses and follows HTTP redirects."""

from collections.abc import Awaitable, Callable
from urllib.parse import quote_from_bytes

from scrapy import Request
from scrapy.http import Response

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import MAX_REDIRECTS
from titlecrawl.crawl.downloader.cookies import get_updated_jar
from titlecrawl.crawl.meta import COOKIE_JAR, REDIRECT_COUNT, build_follow_up_request

_METHOD_PRESERVING_STATUSES = (307, 308)
_REDIRECT_STATUSES = (301, 302, 303, *_METHOD_PRESERVING_STATUSES)
_PRINTABLE_ASCII = bytes(range(0x20, 0x7F))


def is_redirect(response: Response) -> bool:
    return response.status in _REDIRECT_STATUSES and bool(response.headers.get(b"location"))


def get_redirect_url(response: Response) -> str | None:
    """Return the HTTP(S) URL that `response` redirects to, or None. Non-ASCII bytes are percent-encoded as is."""
    if not is_redirect(response):
        return None
    return urls.resolve_url(quote_from_bytes(response.headers.get(b"location") or b"", _PRINTABLE_ASCII), response.url)


def is_redirected_as_get(method: str, status: int) -> bool:
    """Return whether a redirect with `status` changes `method` to GET (RFC 9110, 15.4)."""
    return method == "POST" and status not in _METHOD_PRESERVING_STATUSES


def build_redirect_request(request: Request, response: Response, target: str) -> Request:
    """Return the request for `target`, with the cookies that the redirect chain has set so far."""
    next_request = build_follow_up_request(
        request,
        target,
        {REDIRECT_COUNT: request.meta.get(REDIRECT_COUNT, 0) + 1, COOKIE_JAR: get_updated_jar(request, response)},
    )
    if is_redirected_as_get(request.method, response.status):
        return next_request.replace(method="GET", body=b"")
    return next_request


async def follow_redirects(
    send: Callable[[Request], Awaitable[Response]],
    request: Request,
    filter_target: Callable[[str], str | None],
    max_redirects: int = MAX_REDIRECTS,
) -> Response:
    """Send `request`, follow its redirects, and return the last response.

    That response is a redirect if the chain exceeds `max_redirects`, or if `filter_target` returns None.
    """
    for _ in range(max_redirects):
        response = await send(request)
        target = get_redirect_url(response)
        if not (next_url := target and filter_target(target)):
            return response
        request = build_redirect_request(request, response, next_url)
    return await send(request)
