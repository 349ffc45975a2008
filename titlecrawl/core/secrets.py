"""Reads a run's credentials from the environment and the start URL. They are never stored."""

import re
from base64 import b64encode
from collections.abc import Iterable, Mapping
from typing import NamedTuple
from urllib.parse import unquote_to_bytes

import can_ada

from titlecrawl.core import urls
from titlecrawl.core.cookie_file import COOKIE_FILE_VARIABLE, UserCookie, parse_cookie_header
from titlecrawl.core.errors import CannotAudit

_HEADER_PATTERN = re.compile(r"([\w!#$%&'*+.^`|~-]+)\s*:\s*([\t\x20-\x7e]*)", re.ASCII)


SECRET_VARIABLES = ("TITLECRAWL_AUTH", "TITLECRAWL_HEADERS", COOKIE_FILE_VARIABLE)


class Secrets(NamedTuple):
    headers: dict[str, str]  # by lower-case name; `cookie` lists all of `cookies`
    cookies: tuple[UserCookie, ...] = ()

    def __repr__(self) -> str:
        return "Secrets(...)"


def build_secrets(headers: Mapping[str, str], file_cookies: Iterable[UserCookie]) -> Secrets:
    """Combine the secret `headers` with `file_cookies`. A cookie in the header replaces those of the same name."""
    header_cookies = parse_cookie_header(headers.get("cookie", ""))
    header_names = {cookie.name for cookie in header_cookies}
    cookies = (*header_cookies, *(cookie for cookie in file_cookies if cookie.name not in header_names))
    return Secrets(
        {**headers, **({"cookie": "; ".join(cookie.pair for cookie in cookies)} if cookies else {})}, cookies
    )


def select_environment(start_url: str, environment: Mapping[str, str], *, is_shared: bool) -> Mapping[str, str]:
    """Return `environment`, or an empty one if its secrets are not for the host of `start_url`.

    `is_shared` is true under a daemon, whose jobs share one environment. TITLECRAWL_SECRET_HOST is then required.
    """
    secret_hosts = environment.get("TITLECRAWL_SECRET_HOST", "").strip()
    if not secret_hosts:
        return {} if is_shared else environment
    host, port = urls.get_site_key(start_url)
    for secret_url in filter(
        None, (urls.resolve_url(urls.add_default_scheme(name)) for name in secret_hosts.split(","))
    ):
        if urls.get_site_key(secret_url) in ((host, port), (host, "")):
            return environment
    return {}


def build_secret_headers(environment: Mapping[str, str], input_url: str | None) -> dict[str, str]:
    """Return the headers, by lower-case name, that are sent only to the start host. Errors never quote their values."""
    headers: dict[str, str] = {}
    for line_number, line in enumerate(environment.get("TITLECRAWL_HEADERS", "").splitlines(), 1):
        if header := _HEADER_PATTERN.fullmatch(line.strip()):
            name, value = header[1].lower(), header[2]
            separator = "; " if name == "cookie" else ", "
            headers[name] = headers[name] + separator + value if name in headers else value
        elif line.strip():
            raise CannotAudit(f"Line {line_number} of TITLECRAWL_HEADERS is not 'Name: value' in ASCII.")
    if credentials := environment.get("TITLECRAWL_AUTH", "").strip("\r\n"):
        if ":" not in credentials:
            raise CannotAudit("TITLECRAWL_AUTH must be user:password.")
        headers["authorization"] = _encode_basic_auth(credentials.encode(errors="surrogateescape"))
    if input_url and (url := can_ada.parse(urls.add_default_scheme(input_url))).has_credentials():
        headers["authorization"] = _encode_basic_auth(unquote_to_bytes(f"{url.username}:{url.password}"))
    return headers


def _encode_basic_auth(credentials: bytes) -> str:
    return f"Basic {b64encode(credentials).decode()}"
