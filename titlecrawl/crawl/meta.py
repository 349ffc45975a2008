"""The keys of `Request.meta` that an audit uses, and the functions that build its requests."""

from typing import Any

from scrapy import Request

from titlecrawl.core import urls

ENTRY = "titlecrawl_entry"  # the FrontierEntry that the request fetches
FETCH_RESULT = "titlecrawl_fetch_result"  # the FetchResult of a page; None if another outcome was recorded
PARSE_RESULT = "titlecrawl_parse_result"
FOUND_BY = "titlecrawl_found_by"  # the FetchResult of the page whose callback yielded the request
IS_INTERNAL = "titlecrawl_is_internal"  # a robots.txt request, a health check or a probe
HTML_ONLY = "titlecrawl_html_only"  # skip the body of a non-HTML response
COOKIE_JAR = "titlecrawl_cookie_jar"  # the cookies that this URL's redirect chain has set
REDIRECT_COUNT = "titlecrawl_redirect_count"
ACTION_MARKUP = "titlecrawl_action_markup"  # the markup that marks the URL as state-changing, though a sitemap lists it
IN_SITEMAP = "titlecrawl_in_sitemap"  # a sitemap lists the URL; set only in a crawl with credentials
WITHHELD_FOR = "titlecrawl_withheld_for"  # the word in the URL that caused the user's credentials to be withheld
NEW_COOKIES = "titlecrawl_new_cookies"  # the names of cookies that this URL's responses were the first to set
NEW_LINKS = "titlecrawl_new_links"  # the page's links that need a request
UNRENDERED_PAGE = "titlecrawl_unrendered_page"  # the fetched page that the browser is to render
NOT_BEFORE = "titlecrawl_not_before"  # the earliest time to send the request, on the monotonic clock
IS_HEALTH_CHECK = "titlecrawl_is_health_check"  # sent while other requests are suspended, to detect recovery
IN_FLIGHT_COUNT = "titlecrawl_in_flight_count"  # the number of concurrent requests when this one was sent
IS_EXCLUSIVE = "titlecrawl_is_exclusive"  # the last retry after a server error, sent with no other in flight

_PER_REQUEST_KEYS = ("retry_times", "download_latency", "proxy", NOT_BEFORE, IN_FLIGHT_COUNT, IS_EXCLUSIVE)
_BROWSER_KEYS = (UNRENDERED_PAGE, "download_handler", "download_slot", "dont_obey_robotstxt", "dont_retry")
_PER_URL_KEYS = (
    ENTRY,
    NEW_COOKIES,
    NEW_LINKS,
    FETCH_RESULT,
    PARSE_RESULT,
    HTML_ONLY,
    COOKIE_JAR,
    REDIRECT_COUNT,
    ACTION_MARKUP,
    IN_SITEMAP,
    NOT_BEFORE,
    IN_FLIGHT_COUNT,
    "is_start_request",
)


def build_verbatim_request(url: str, meta: dict[str, Any] | None = None) -> Request:
    """Return a request for the already encoded `url`, which Scrapy would otherwise escape again."""
    return Request(url, meta={"verbatim_url": True, **(meta or {})})


def build_internal_request(url: str, meta: dict[str, Any] | None = None) -> Request:
    return build_verbatim_request(url, {IS_INTERNAL: True, **(meta or {})})


def build_follow_up_request(request: Request, url: str, extra_meta: dict[str, Any]) -> Request:
    """Return a request for `url` that continues the entry of `request`. Credentials are not copied across origins."""
    excluded_keys = (*_PER_REQUEST_KEYS, *(_BROWSER_KEYS if UNRENDERED_PAGE in request.meta else ()))
    meta = {name: value for name, value in request.meta.items() if name not in excluded_keys}
    follow_up = request.replace(url=url, meta={**meta, "verbatim_url": True, "dont_cache": True, **extra_meta})
    follow_up.headers.pop("Proxy-Authorization", None)
    if urls.get_origin(url) != urls.get_origin(request.url):
        follow_up.headers.pop("Authorization", None)
        follow_up.headers.pop("Cookie", None)
    return follow_up


def clear_entry_meta(request: Request) -> None:
    """Remove the keys that `request` inherited if a callback copied its meta from a response."""
    meta = request.meta
    for name in (*_PER_URL_KEYS, *(_BROWSER_KEYS if UNRENDERED_PAGE in meta else ())):
        meta.pop(name, None)
