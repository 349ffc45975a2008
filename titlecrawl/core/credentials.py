"""Lists the values of a run that are credentials, and must therefore be redacted.

Cookies and headers also hold preferences such as `lang=en`. Redacting those would corrupt ordinary titles and URLs.
"""

import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qs, unquote, urlsplit

from titlecrawl.core.words.credentials import CREDENTIAL_WORD_SUFFIXES, DESCRIPTIVE_HEADER_PREFIXES, FLAG_VALUES

MIN_CREDENTIAL_CHARS = 4  # a shorter value occurs in ordinary text by chance
MIN_ID_CHARS = 6  # under any name, a value this long that contains a digit is a credential
MIN_TOKEN_CHARS = 12  # and so is any value this long

_COMPONENT_PATTERN = re.compile(r"[\w+/-]{16,}", re.ASCII)  # of a structured value, such as `s:ID.SIGNATURE`


class Credential(NamedTuple):
    name: str  # identifies it across runs; never secret
    value: str
    is_sent_to_site: bool = True

    def __repr__(self) -> str:
        return f"Credential({self.name!r})"


def list_credentials(headers: Mapping[str, str], service_urls: Mapping[str, str], start_url: str) -> list[Credential]:
    """Return the credentials in the request `headers`, and the passwords in `service_urls` (proxies, Redis), by name.

    A word in the host or path of `start_url` is left out: it is public, and replacing it would only point to it.
    """
    credentials: list[Credential] = []
    for name, value in headers.items():
        credentials += list_cookie_credentials(value) if name == "cookie" else _list_header_credentials(name, value)
    for name, url in service_urls.items():
        credentials += (item._replace(is_sent_to_site=False) for item in _list_url_credentials(name, url))
    public_words = set(re.findall("[a-z]+", start_url.lower().partition("?")[0]))
    return [credential for credential in credentials if credential.value.lower() not in public_words]


def list_cookie_credentials(cookie_header: str) -> list[Credential]:
    credentials: list[Credential] = []
    for cookie in cookie_header.split(";"):
        name, _, value = cookie.partition("=") if "=" in cookie else ("", "", cookie)
        credentials += _list_value_credentials(f"cookie:{name.strip()}", value.strip().strip('"'))
    return credentials


def _list_header_credentials(name: str, header_value: str) -> Iterator[Credential]:
    if name.startswith(DESCRIPTIVE_HEADER_PREFIXES) and not _is_credential_name(name):
        return
    for index, value in enumerate(header_value.split(", ")):  # a repeated header's values are joined by commas
        scheme, _, token = value.partition(" ")
        has_scheme = bool(token) and (name.endswith("authorization") or scheme.lower() == "bearer")
        yield from _list_value_credentials(f"{name}:{index}", token.strip() if has_scheme else value)
        if scheme.lower() == "basic":
            with suppress(ValueError):
                username, _, password = b64decode(token).decode(errors="surrogateescape").partition(":")
                yield from _list_login_credentials(name, username, password)


def _list_url_credentials(name: str, url: str) -> Iterator[Credential]:
    with suppress(ValueError):  # the URL is rejected where it is used
        parts = urlsplit(url if "://" in url else f"//{url}")
        password = unquote(parts.password or "") or parse_qs(parts.query).get("password", [""])[0]
        if password:
            username = unquote(parts.username or "")
            yield from _list_login_credentials(name, username, password)
            yield Credential(f"{name}:basic", b64encode(f"{username}:{password}".encode(errors="replace")).decode())


def _list_login_credentials(name: str, username: str, password: str) -> Iterable[Credential]:
    """Return the password, with the username if it is too short alone. An API key is a username with no password."""
    if len(password) >= MIN_CREDENTIAL_CHARS:
        return [Credential(f"{name}:password", password)]
    return _list_value_credentials(f"{name}:password", f"{username}:{password}" if password else username)


def _list_value_credentials(name: str, value: str) -> Iterator[Credential]:
    """Yield `value` if it is a credential, and then each token inside it, which a site may repeat alone."""
    if _is_credential(name, value):
        yield Credential(name, value)
        for index, component in enumerate(_COMPONENT_PATTERN.findall(unquote(value))):
            if component != value:
                yield Credential(f"{name}:{index}", component)


def _is_credential(name: str, value: str) -> bool:
    if _is_credential_name(name):
        return len(value) >= MIN_CREDENTIAL_CHARS and value.lower() not in FLAG_VALUES
    return len(value) >= (MIN_ID_CHARS if any(map(str.isdigit, value)) else MIN_TOKEN_CHARS)


def _is_credential_name(name: str) -> bool:
    return any(word.endswith(CREDENTIAL_WORD_SUFFIXES) for word in re.findall("[a-z]+", name.lower()))
