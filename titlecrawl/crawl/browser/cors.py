"""CORS checks from the Fetch standard, for the subrequests of a rendered page.

The browser cannot enforce them itself: it sees no redirects, and Playwright approves every preflight and adds
Access-Control-Allow-Origin to any response that lacks it.
"""

import re

from titlecrawl.core import urls
from titlecrawl.crawl.browser.errors import RequestBlockedError

_ALLOW_ORIGIN, _ALLOW_CREDENTIALS = "access-control-allow-origin", "access-control-allow-credentials"
# Matches no origin, so the browser blocks the response if the request's mode requires CORS..
_UNMATCHABLE_ORIGIN = "nobody"
_SIMPLE_METHODS = ("GET", "HEAD", "POST")
_SIMPLE_CONTENT_TYPES = ("application/x-www-form-urlencoded", "multipart/form-data", "text/plain")
_SIMPLE_HEADER_PATTERN = re.compile(
    r"accept(?:-language)?|content-language|cookie|origin|range|referer|user-agent|sec-.*"
)
_SAFELISTED_RESPONSE_HEADERS = (
    "cache-control",
    "content-language",
    "content-type",
    "expires",
    "last-modified",
    "pragma",
)

type Headers = dict[str, str]  # by lower-case name


class CorsRequestState:
    """The CORS state of one request across its redirect chain."""

    def __init__(self, page_origin: str, url: str, *, is_script_readable: bool) -> None:
        """`is_script_readable` is true if scripts can read the response body, as with fetch() but not <script>."""
        self.origin = page_origin  # the value of the Origin header
        self.is_cross_origin = False  # true once any hop has left `page_origin`
        self._page_origin, self._is_script_readable = page_origin, is_script_readable
        # The browser sees only the first URL.
        self._is_initially_same_origin = urls.get_origin(url) == page_origin
        self._last_origin = page_origin
        self._is_allowed = self._allows_credentials = True

    def advance_to(self, url: str) -> None:
        origin = urls.get_origin(url)
        if origin != self._last_origin != self._page_origin:
            self.origin = "null"  # another origin redirected the request (a tainted origin)
        self.is_cross_origin |= origin != self._page_origin
        self._last_origin = origin

    def build_preflight_headers(self, method: str, headers: Headers) -> Headers | None:
        """Return the headers of the preflight OPTIONS request, or None if no preflight is required."""
        non_simple_names = _get_non_simple_headers(headers)
        if not (self.is_cross_origin and self._is_script_readable) or (
            method in _SIMPLE_METHODS and not non_simple_names
        ):
            return None
        preflight_headers = {"accept": "*/*", "origin": self.origin, "access-control-request-method": method}
        return preflight_headers | (
            {"access-control-request-headers": ",".join(non_simple_names)} if non_simple_names else {}
        )

    def check_preflight(self, method: str, headers: Headers, status: int, response_headers: Headers) -> None:
        self.record_response(response_headers)
        allowed_methods, allowed_names = (
            _split_header_list(response_headers, "access-control-allow-methods"),
            _split_header_list(response_headers, "access-control-allow-headers"),
        )
        unlisted_names = [name for name in _get_non_simple_headers(headers) if name not in allowed_names]
        is_method_allowed = method in _SIMPLE_METHODS or method.lower() in allowed_methods or "*" in allowed_methods
        are_headers_allowed = not unlisted_names or ("*" in allowed_names and "authorization" not in unlisted_names)
        if not (self._is_allowed and 200 <= status < 300 and is_method_allowed and are_headers_allowed):
            raise RequestBlockedError("was not requested, as the CORS preflight failed")
        self._allows_credentials &= not unlisted_names

    def record_response(self, response_headers: Headers) -> None:
        if self.is_cross_origin:
            allowed_origin = response_headers.get(_ALLOW_ORIGIN)
            self._is_allowed &= allowed_origin in ("*", self.origin)
            self._allows_credentials &= allowed_origin != "*" and response_headers.get(_ALLOW_CREDENTIALS) == "true"

    def build_browser_headers(self, response_headers: Headers) -> Headers:
        """Return the final `response_headers`, adjusted to express what every hop has allowed."""
        if not self._is_initially_same_origin:
            return response_headers | {
                _ALLOW_ORIGIN: self._page_origin if self._is_allowed else _UNMATCHABLE_ORIGIN,
                _ALLOW_CREDENTIALS: str(self._allows_credentials).lower(),
            }
        if not self.is_cross_origin:
            return response_headers
        if self._is_script_readable and not self._is_allowed:
            raise RequestBlockedError("redirects to an origin that does not allow cross-origin reads (CORS)")
        exposed_names = {
            *_SAFELISTED_RESPONSE_HEADERS,
            *_split_header_list(response_headers, "access-control-expose-headers"),
        }
        exposed_headers = {
            name: value for name, value in response_headers.items() if name in exposed_names or "*" in exposed_names
        }
        # Without nosniff, any text could be loaded as a script and leak through its syntax error.
        return exposed_headers | {"x-content-type-options": "nosniff"}


def _get_non_simple_headers(headers: Headers) -> list[str]:
    """Return the names in `headers` that are not CORS-safelisted, sorted."""
    has_simple_type = headers.get("content-type", "").partition(";")[0].strip().lower() in _SIMPLE_CONTENT_TYPES
    return sorted(
        name
        for name in headers
        if not (_SIMPLE_HEADER_PATTERN.fullmatch(name) or (name == "content-type" and has_simple_type))
    )


def _split_header_list(headers: Headers, name: str) -> list[str]:
    return [item.strip().lower() for item in headers.get(name, "").split(",")]
