"""The HTTP and HTTPS download handler, built on wreq.

wreq handles connections, TLS and HTTP parsing on its own thread, which keeps that work off the event loop.
"""

import asyncio
import os
import time
from base64 import b64decode
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import Any, Self

import wreq
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.responsetypes import responsetypes
from scrapy.settings import Settings
from wreq.tls import CertStore

from titlecrawl.core import urls
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import Options
from titlecrawl.core.redaction import Redactor
from titlecrawl.core.secrets import Secrets
from titlecrawl.core.site import Site
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.downloader.anonymous import AnonymousRequestPolicy
from titlecrawl.crawl.downloader.bodies import BodyReader, is_html
from titlecrawl.crawl.downloader.cookies import CookieJar, add_cookie_header, get_set_cookies, is_loopback_http
from titlecrawl.crawl.downloader.errors import classify_network_error
from titlecrawl.crawl.meta import COOKIE_JAR, HTML_ONLY, WITHHELD_FOR

MAX_HEADER_COUNT = 1000
TLS_VERSIONS = {f"TLSv1.{minor}": getattr(wreq.TlsVersion, f"TLS_1_{minor}") for minor in range(4)}

NETWORK_EXCEPTIONS: tuple[Any, ...] = (
    *(wreq.ConnectionError, wreq.ProxyConnectionError, wreq.ConnectionResetError, wreq.TlsError, wreq.TimeoutError),
    *(wreq.RequestError, wreq.BodyError, wreq.DecodingError, wreq.BuilderError, TimeoutError),
)


class HttpClient:
    """Sends every request of a run, including the browser's, and alone decides which of them carry secrets."""

    def __init__(
        self, site: Site, secrets: Secrets, body_reader: BodyReader, settings: Settings, redactor: Redactor
    ) -> None:
        self._site, self._body_reader, self._redactor = site, body_reader, redactor
        self._has_secrets = bool(secrets.headers)
        self._uses_cookies = settings.getbool("COOKIES_ENABLED")
        self._proxy_auth_encoding = settings["HTTPPROXY_AUTH_ENCODING"] or "utf-8"
        self._secret_headers = {name: value for name, value in secrets.headers.items() if name != "cookie"}
        self._user_cookies = secrets.cookies
        self._shared_jar = CookieJar() if site.config.has_shared_cookie_jar else None
        self._anonymous_policy = AnonymousRequestPolicy(site, secrets.headers)
        self._client = wreq.Client(**_build_client_options(site.config.options, settings))

    async def fetch(self, request: Request) -> Response:
        await asyncio.sleep(0)  # groups ready requests, so that wreq's thread wakes once
        start_time = time.monotonic()
        method, url = getattr(wreq.Method, request.method), urls.strip_fragment(request.url)
        try:
            request_options = self._build_request_options(request)
            wreq_response = await self._client.request(
                method, self._restore_credentials(url, request), **request_options
            )
            request.meta["download_latency"] = time.monotonic() - start_time
            response_headers: dict[bytes, list[bytes]] = {}
            for name, value in wreq_response.headers:
                response_headers.setdefault(bytes(name), []).append(bytes(value))
            media_type = _parse_media_type(response_headers.get(b"content-type", [b""])[-1])
            body = await self._body_reader.read(
                wreq_response, request, media_type, response_headers.pop(b"content-encoding", [])
            )
        except NETWORK_EXCEPTIONS as error:
            raise classify_network_error(error) from None
        response_class: type[Response] = HtmlResponse if is_html(media_type, body) else Response
        if response_class is Response and HTML_ONLY not in request.meta:  # a custom callback may need a TextResponse
            response_class = responsetypes.from_content_type(media_type)
        response = response_class(request.url, wreq_response.status.as_int(), body=body, request=request)
        # The browser's private address check needs the peer's IP address.
        if COOKIE_JAR in request.meta and (peer_address := wreq_response.remote_addr):
            response.ip_address = peer_address.ip()
        dict.update(response.headers, response_headers)  # Headers.update would normalize each value again
        if b"set-cookie" in response_headers and "cookie_provider" in request_options and is_loopback_http(url):
            for cookie in get_set_cookies(response):  # wreq has rejected those with `Secure`
                request_options["cookie_provider"].add(cookie, url)
        if self._has_secrets and b"set-cookie" in response_headers and self._can_receive_session(request):
            for cookie in get_set_cookies(response):
                self._redactor.add_renewed_cookie(cookie)
        if (
            self._user_cookies
            and WITHHELD_FOR not in request.meta
            and (jar := self._shared_jar or request.meta.get(COOKIE_JAR))
        ):
            for cookie in get_set_cookies(response) if self._site.scope.can_receive_secrets(url) else ():
                jar.replace_user_cookie(cookie, url)
        return response

    async def open_socket(self, request: Request, protocols: list[str]) -> wreq.WebSocket:
        """Open a WebSocket. `request.url` has the scheme http or https in place of ws or wss."""
        request_options: dict[str, Any] = self._build_request_options(request) | (
            {"protocols": protocols} if protocols else {}
        )
        try:
            return await self._client.websocket("ws" + request.url.removeprefix("http"), **request_options)
        except (*NETWORK_EXCEPTIONS, wreq.UpgradeError, wreq.WebSocketError) as error:
            raise classify_network_error(error) from None

    def _restore_credentials(self, url: str, request: Request) -> str:
        """Return `url` with its placeholders replaced by their values, if `request` may carry credentials."""
        restored_url = self._redactor.restore(url)
        return restored_url if restored_url != url and self._can_receive_session(request) else url

    def _can_receive_session(self, request: Request) -> bool:
        return WITHHELD_FOR not in request.meta and self._site.scope.can_receive_secrets(request.url)

    def _build_request_options(self, request: Request) -> dict[str, Any]:
        """Return the wreq arguments that `request` needs in addition to the client's configuration, usually none."""
        request_options: dict[str, Any] = {}
        meta = request.meta
        headers = {name.lower(): value for name, value in request.headers.to_tuple_list()} if request.headers else {}
        can_receive_secrets = self._has_secrets and self._site.scope.can_receive_secrets(request.url)
        anonymous_headers = self._anonymous_policy.select_secret_headers(request)
        if can_receive_secrets:
            headers = (self._secret_headers if anonymous_headers is None else anonymous_headers) | headers
        if anonymous_headers is not None:
            headers.pop("cookie", None)  # and no jar is used, so the response cannot replace the session cookie
        elif self._uses_cookies and (
            jar := self._get_cookie_jar(request, headers.pop("cookie", ""), can_receive_secrets=can_receive_secrets)
        ):
            request_options["cookie_provider"] = jar
        elif can_receive_secrets and self._user_cookies and "cookie" not in headers:  # COOKIES_ENABLED is off
            request_options["cookie_provider"] = CookieJar().get_jar_for_url(request.url, self._user_cookies)
        proxy_authorization = headers.pop("proxy-authorization", None)
        if proxy := meta.get("proxy"):
            request_options["proxy"] = _build_proxy(proxy, proxy_authorization, self._proxy_auth_encoding)
        if "download_timeout" in meta:
            request_options["timeout"] = timedelta(seconds=meta["download_timeout"])
        if headers:
            request_options["headers"] = headers
        if request.body:
            request_options["body"] = request.body
        return request_options

    def _get_cookie_jar(self, request: Request, cookie_header: str, *, can_receive_secrets: bool) -> wreq.Jar | None:
        request_cookies = "; ".join(filter(None, [cookie_header, _format_cookie_header(request.cookies)]))
        jar = self._shared_jar or request.meta.get(COOKIE_JAR)
        if jar is None and (request_cookies or (can_receive_secrets and self._user_cookies)):
            jar = request.meta[COOKIE_JAR] = CookieJar()
        if jar is None:
            return None
        provider = jar.get_jar_for_url(request.url, self._user_cookies if can_receive_secrets else None)
        add_cookie_header(provider, request_cookies, request.url)
        return provider


class HttpDownloadHandler:
    lazy = True

    def __init__(self, client: HttpClient) -> None:
        self._client = client

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(get_context(crawler).get_http_client())

    async def download_request(self, request: Request) -> Response:
        return await self._client.fetch(request)

    async def close(self) -> None:
        """wreq closes its connections when the client is freed."""


def _build_client_options(options: Options, settings: Settings) -> dict[str, Any]:
    headers = {name: value for name, value in settings.getdict("DEFAULT_REQUEST_HEADERS").items() if value}
    if settings.getbool("COMPRESSION_ENABLED"):
        headers.setdefault("Accept-Encoding", "gzip")
    client_options: dict[str, Any] = {
        "runtime": _create_runtime(),
        "headers": headers,
        "user_agent": options.user_agent,
        "timeout": timedelta(seconds=settings.getfloat("DOWNLOAD_TIMEOUT")),
        "redirect": wreq.redirect.Policy.none(),
        "no_proxy": True,  # Scrapy's middleware reads the environment
        **dict.fromkeys(("gzip", "deflate", "brotli", "zstd"), False),  # decompression.py is faster
        "dns_options": wreq.DnsOptions(system_dns=True),
        "http1_only": True,
        "http1_options": wreq.Http1Options(
            max_headers=MAX_HEADER_COUNT,
            ignore_invalid_headers_in_responses=True,
            allow_spaces_after_header_name_in_responses=True,
            allow_obsolete_multiline_headers_in_responses=True,
        ),
        "tls_verify": options.verify_tls and load_trusted_certificates(),
        "tls_verify_hostname": options.verify_tls,
        "tls_min_version": TLS_VERSIONS.get(settings["DOWNLOAD_TLS_MIN_VERSION"]),
        "tls_max_version": TLS_VERSIONS.get(settings["DOWNLOAD_TLS_MAX_VERSION"]),
    }
    if bind_address := settings["DOWNLOAD_BIND_ADDRESS"]:
        client_options["local_address"] = ip_address(bind_address if isinstance(bind_address, str) else bind_address[0])
    return {name: value for name, value in client_options.items() if value is not None}


def _create_runtime() -> wreq.Runtime:
    """Start wreq's thread with SCHED_BATCH, so that it does not preempt the event loop whenever it wakes."""

    def start_runtime() -> wreq.Runtime:
        with suppress(AttributeError, OSError):  # Linux only
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        return wreq.Runtime(workers=1)

    with ThreadPoolExecutor(1) as executor:  # a thread inherits its creator's scheduling policy
        return executor.submit(start_runtime).result()


def _build_proxy(proxy_url: str, authorization: str | None, encoding: str) -> wreq.Proxy:
    """Return the wreq proxy for `proxy_url`.

    Scrapy moves the URL's credentials into the `authorization` header. SOCKS has no headers, so they are decoded again
    for it.
    """
    if not authorization:
        return wreq.Proxy.all(proxy_url)
    if not proxy_url.startswith("socks5"):
        return wreq.Proxy.all(proxy_url, custom_http_auth=authorization)
    username, _, password = b64decode(authorization.removeprefix("Basic ")).decode(encoding).partition(":")
    return wreq.Proxy.all(proxy_url, username=username, password=password)


def _format_cookie_header(cookies: Any) -> str:
    """Return the Cookie header for `Request.cookies`: a dict, or a list of dicts with `name` and `value`."""
    pairs = cookies.items() if isinstance(cookies, dict) else ((cookie["name"], cookie["value"]) for cookie in cookies)
    return "; ".join(f"{name}={value}" for name, value in pairs) if cookies else ""


def _parse_media_type(content_type: bytes) -> bytes:
    """Return the media type in `content_type`. If a proxy has joined several values, the last valid one wins."""
    media_types = (value.partition(b";")[0].strip().lower() for value in reversed(content_type.split(b",")))
    return next((media_type for media_type in media_types if b"/" in media_type), b"")


def load_trusted_certificates() -> CertStore | bool:
    """Return the certificates in SSL_CERT_FILE, or True for Mozilla's roots if it names no file."""
    path = Path(os.environ.get("SSL_CERT_FILE", ""))
    if not path.is_file():
        return True
    try:
        pem = path.read_bytes()
        if b"-----BEGIN CERTIFICATE-----" in pem:
            return CertStore.from_pem_stack(pem)
    except OSError as error:
        raise CannotAudit(f"SSL_CERT_FILE ({path}) cannot be read: {error.strerror}.") from None
    except wreq.TlsError:
        pass
    raise CannotAudit(f"SSL_CERT_FILE ({path}) is not a valid PEM certificate bundle. Correct or unset it.")
