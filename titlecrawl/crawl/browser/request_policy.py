"""Decides which subrequests a rendered page may send. cors.py decides which responses it may read."""

import re
from ipaddress import ip_address
from typing import NamedTuple

from titlecrawl.core import urls
from titlecrawl.core.site import Site
from titlecrawl.core.urls.rewrites import OriginMapping
from titlecrawl.core.urls.state_changes import StateChangeKind, get_state_change_kind
from titlecrawl.crawl.browser.errors import RequestBlockedError
from titlecrawl.crawl.browser.graphql import Classification, classify_message, classify_request
from titlecrawl.crawl.downloader.cookies import CookieJar

CODE_RESOURCE_TYPES = ("script", "stylesheet")  # values of Playwright's `Request.resource_type`

_REQUIRED_RESOURCE_TYPES = (
    *CODE_RESOURCE_TYPES,
    "document",
    "xhr",
    "fetch",
    "eventsource",
    "other",  # includes <link rel=preload as=fetch>
)
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_CODE_FILE_PATTERN = re.compile(r"\.(?:m?js|css)$")
_LOCAL_HOSTNAME_PATTERN = re.compile(r"^[^.]*$|\.(?:localhost|local|internal|home\.arpa)$")
_ANALYTICS_URL_PATTERN = re.compile(
    r"^https?://(?:[^/]+\.)?(?:google-analytics\.com|analytics\.google\.com|googletagmanager\.com|doubleclick\.net"
    r"|googlesyndication\.com|googleadservices\.com|connect\.facebook\.net|facebook\.com/tr|hotjar\.(?:com|io)|clarity\.ms"
    r"|bat\.bing\.com|segment\.(?:com|io)|mixpanel\.com|amplitude\.com|heapanalytics\.com|fullstory\.com"
    r"|plausible\.io|usefathom\.com|matomo\.cloud|mc\.yandex\.\w+|cloudflareinsights\.com|nr-data\.net|posthog\.com"
    r"|scorecardresearch\.com|quantserve\.com|hs-analytics\.net|ads\.linkedin\.com|analytics\.tiktok\.com"
    r"|omtrdc\.net|hm\.baidu\.com|stats\.wp\.com)(?:[:/?]|$)"
    r"|/(?:matomo|piwik)\.php|/[gj]/collect\?|/cdn-cgi/rum|/_vercel/(?:speed-)?insights/"
)


class RequestInitiator(NamedTuple):
    """The page that makes a request."""

    site: Site
    origin: str
    jar: CookieJar
    origin_mapping: OriginMapping | None

    def check_request(self, url: str, method: str, content_type: str = "", body: bytes | None = None) -> None:
        """Raise `RequestBlockedError` if the method or payload may change the site.

        POST is allowed because GraphQL and search APIs use it for queries.
        """
        if method not in (*_SAFE_METHODS, "POST"):
            raise RequestBlockedError(f"was not requested, as the method {method} is state-changing")
        self._check_payload(classify_request(url, content_type, body), method)

    def check_message(self, data: str | bytes) -> None:
        """Raise `RequestBlockedError` if the WebSocket message `data` may change the site."""
        self._check_payload(classify_message(data), "WebSocket message")

    def _check_payload(self, payload: Classification, method: str) -> None:
        if payload.has_mutation:
            raise RequestBlockedError("was not sent a GraphQL mutation, which is state-changing")
        if self.site.config.is_authenticated and method not in _SAFE_METHODS and not payload.is_read_only:
            raise RequestBlockedError(f"was not sent a {method}: with credentials, only a GraphQL query is allowed")

    def resolve_request_url(self, url: str, resource_type: str) -> str:
        """Return the URL to fetch for a subrequest or redirect to `url`, or raise `RequestBlockedError`."""
        if self.origin_mapping:
            url = self.origin_mapping.to_local_url(url)
            if self.origin_mapping.is_production_url(url) and not self.site.scope.has_host(url):
                raise RequestBlockedError("was not requested, as it is on the production site")
        is_code = resource_type in CODE_RESOURCE_TYPES and _CODE_FILE_PATTERN.search(urls.get_path(url))
        if not is_code and self._is_state_changing(url):
            raise RequestBlockedError(
                "was not requested, as it may be state-changing; set follow_actions=true to request it"
            )
        return url

    def _is_state_changing(self, url: str) -> bool:
        if self.site.scope.has_host(url):
            return bool(self.site.detect_state_change(url))
        # On another host, a token parameter is an API key and not a CSRF token.
        return not self.site.config.options.follow_actions and get_state_change_kind(url) not in (
            None,
            StateChangeKind.TOKEN,
        )


def is_required_resource(url: str, resource_type: str) -> bool:
    """Return whether `url` can affect a title or a link. Images, fonts, media and analytics cannot."""
    return resource_type in _REQUIRED_RESOURCE_TYPES and not _ANALYTICS_URL_PATTERN.search(url)


def is_private_host(host: str) -> bool:
    """Return whether `host` is a local hostname or a non-global IP address, without a DNS lookup."""
    try:
        address = ip_address(host.strip("[]"))
    except ValueError:
        return bool(_LOCAL_HOSTNAME_PATTERN.search(host.removesuffix(".")))
    return not (getattr(address, "ipv4_mapped", None) or address).is_global
