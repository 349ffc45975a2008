"""Resolves URLs as a browser does (WHATWG URL), and splits them into components."""

import ipaddress
import re
from urllib.parse import quote, unquote

import can_ada

PARAMETER_SEPARATOR_PATTERN = re.compile(r"&|;(?=[\w-]+=)")  # some forums and code browsers use semicolons

_SCHEMES = ("http:", "https:")
_HASH_ROUTE_PATTERN = re.compile(r"#!?/[^#]+")
_SCHEME_PATTERN = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))(?![^/]*@)", re.IGNORECASE)
_NON_ASCII_PATTERN = re.compile(r"[^\x00-\x7f]+")


def resolve_url(href: str, base: str | None = None, *, keep_hash_routes: bool = False) -> str | None:
    """Return `href` resolved against `base`, without userinfo and fragment, or None unless it is an http(s) URL.

    With `keep_hash_routes`, a hash route (`#/x`, `#!/x`) stays, without its own fragment (`#/x#heading`).
    """
    try:
        url = can_ada.parse(href) if base is None else can_ada.parse(base) + href
    except ValueError, TypeError:  # TypeError: a lone surrogate
        return None
    serialized_url = url.href
    if not serialized_url.startswith(_SCHEMES):
        return None
    if "@" in serialized_url:
        url.username = url.password = ""
        serialized_url = url.href
    if "#" in serialized_url:
        route = _HASH_ROUTE_PATTERN.match(url.hash) if keep_hash_routes else None
        return strip_fragment(serialized_url) + (route[0] if route else "")
    return serialized_url


def encode_query(href: str, encoding: str) -> str:
    """Escape the query of a link in its page's encoding, as browsers do; the path is always UTF-8."""
    path, question_mark, query = href.partition("?")
    return (
        path
        + question_mark
        + _NON_ASCII_PATTERN.sub(lambda match: quote(match[0], "", encoding, "xmlcharrefreplace"), query)
    )


def add_default_scheme(text: str) -> str:
    """Add a scheme to the user input `text` if it has none: https, or http for localhost and IP addresses."""
    text = text.strip()
    if _SCHEME_PATTERN.match(text):
        return text
    text = text.removeprefix("//")
    host = get_hostname(resolve_url(f"http://{text}") or "http://unknown/")
    return f"{'http' if is_localhost_or_ip(host) else 'https'}://{text}"


def is_localhost_or_ip(host: str) -> bool:
    try:
        ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return True


def get_www_variant(host: str) -> str:
    return host.removeprefix("www.") if host.startswith("www.") else f"www.{host}"


# The functions below take a URL from `resolve_url`, which always has a path.


def strip_fragment(url: str) -> str:
    return url.partition("#")[0]


def get_origin(url: str) -> str:
    return url[: url.index("/", len("https://"))]


def get_host_and_port(url: str) -> tuple[str, str]:
    """Return the host and port of `url`. The port is empty if it is the scheme's default."""
    authority = url.split("/", 3)[2]
    host, colon, port = authority.rpartition(":")
    return (host, port) if colon and port.isdigit() else (authority, "")


def get_hostname(url: str) -> str:
    return get_host_and_port(url)[0]


def strip_origin(url: str) -> str:
    """Return the path, query and fragment of `url`."""
    return url[url.index("/", len("https://")) :]


def get_path_and_query(url: str) -> tuple[str, str]:
    path, _, query = strip_origin(url).partition("?")
    return path, query


def split_query(query: str) -> list[tuple[str, str]]:
    pairs = PARAMETER_SEPARATOR_PATTERN.split(query) if ";" in query else query.split("&")
    return [(name, value) for name, _, value in (pair.partition("=") for pair in pairs if pair)]


def get_directory_url(url: str) -> str:
    """Return `url` up to and including the last slash of its path."""
    base_url = strip_fragment(url).partition("?")[0]
    return base_url[: base_url.rindex("/") + 1]


def get_path(url: str) -> str:
    return strip_origin(url).partition("?")[0]


def get_path_segments(url: str) -> list[str]:
    """Return the decoded, non-empty segments of the path of `url`."""
    return [unquote(segment) for segment in get_path(url).split("/") if segment]


def get_query_parameters(url: str) -> list[tuple[str, str]]:
    return split_query(url.partition("?")[2])


def get_added_parameters(url: str, base_url: str) -> set[tuple[str, str]]:
    """Return the query parameters that `url` has and `base_url` lacks."""
    return set(get_query_parameters(url)) - set(get_query_parameters(base_url))


def get_site_key(url: str) -> tuple[str, str]:
    """Return the host and port of `url`, ignoring its scheme and a www prefix."""
    host, port = get_host_and_port(url)
    return host.removeprefix("www."), port
