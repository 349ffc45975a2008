"""Builds render requests, without importing Playwright or launching a browser."""

from dataclasses import dataclass
from typing import NamedTuple

from scrapy import Request
from scrapy.http import Headers, Response

from titlecrawl.core.page import ParseResult
from titlecrawl.core.urls.rewrites import UrlRewrites
from titlecrawl.crawl.downloader.cookies import get_updated_jar
from titlecrawl.crawl.meta import COOKIE_JAR, UNRENDERED_PAGE, WITHHELD_FOR, build_follow_up_request


class UnrenderedPage(NamedTuple):
    """The HTTP response of a page. It is served to the browser, so that the page is not fetched twice."""

    headers: Headers
    body: bytes
    app_shell_title: str | None  # if it is an app shell, the title that its scripts are likely to replace
    rewrites: UrlRewrites
    has_noindex: bool  # search engines need not render such a page, so no script can remove it


@dataclass
class BrowserStatus:
    unavailable_reason: str | None = None  # set after a failed launch; includes installation instructions

    def mark_unavailable(self, reason: str) -> None:
        self.unavailable_reason = reason


def build_render_request(
    request: Request, response: Response, rewrites: UrlRewrites, parse_result: ParseResult | None = None
) -> Request:
    """Return the request that renders `response`. `source` is the result of parsing it, if it was parsed."""
    shell_title = parse_result.page.title if parse_result and parse_result.is_app_shell else None
    if WITHHELD_FOR in request.meta:  # the browser would send an anonymous session's cookie in place of the user's
        response.headers.pop("Set-Cookie", None)
    meta = {
        UNRENDERED_PAGE: UnrenderedPage(
            response.headers, response.body, shell_title, rewrites, bool(parse_result and parse_result.page.noindex)
        ),
        COOKIE_JAR: get_updated_jar(request, response),
        "download_handler": "browser",
        "download_slot": "browser",
        "dont_obey_robotstxt": True,
        "dont_retry": True,
    }
    return build_follow_up_request(request, response.url, meta)
