"""Redirect rules for nginx and Apache.

Both compare the raw request target. The decoded path is unsuitable: the server merges its slashes, and replaces it on
an internal redirect, so a rule from /a/index.html to /a/ would loop. X-Forwarded-Proto overrides the scheme, because a
rule from http to https would loop behind a TLS proxy.
"""

import re

from titlecrawl.core import urls
from titlecrawl.core.redirects.redirect import SIGNATURE, Redirect, RedirectFormat, UnsupportedRedirectError

MAX_ARGUMENT_CHARS = 4000  # nginx reads a token into 4,096 bytes, and Apache a line of .htaccess into 8,192

_NGINX_ORIGIN_PREAMBLE = """\
set $titlecrawl_url "$scheme://$host$request_uri";
if ($http_x_forwarded_proto ~* "^https") { set $titlecrawl_url "https://$host$request_uri"; }
"""
_APACHE_CONDITIONS_BY_SCHEME = {
    None: [],
    "http": ["%{HTTPS} !=on", "%{HTTP:X-Forwarded-Proto} !^https [NC]"],
    "https": ["%{HTTPS} =on [OR]", "%{HTTP:X-Forwarded-Proto} ^https [NC]"],
}


def _format_nginx_rule(redirect: Redirect) -> str:
    path, path_pattern = redirect.source_path, _build_pattern(redirect.source_path)
    if redirect.scheme or redirect.host:
        host_pattern = _build_pattern(redirect.host) if redirect.host else "[^/]*"
        url_pattern = f"^{redirect.scheme or 'https?'}://{host_pattern}{path_pattern}$"
        condition = f"$titlecrawl_url ~ {_quote_argument(url_pattern)}"
    elif re.search(r'[%$"\\]', path):
        condition = f"$request_uri ~ {_quote_argument(f'^{path_pattern}$')}"
    else:
        condition = f"$request_uri = {_quote_argument(path)}"
    location = redirect.location.replace("$", "%24")  # `$` starts a variable, and has no escape
    _reject_loop(redirect, urls.strip_origin(redirect.target).replace("$", "%24"))
    escaped_location = re.sub(r'["\\]', r"\\\g<0>", location)
    return f"if ({condition}) {{ return 301 {_quote_argument(escaped_location)}; }}"


def _format_apache_rule(redirect: Redirect) -> str:
    if redirect.target.endswith(("?", "&")) and "?" in redirect.target:
        raise UnsupportedRedirectError("Apache removes the last character of the target's query")
    _reject_loop(redirect, urls.strip_origin(redirect.target))
    conditions = list(_APACHE_CONDITIONS_BY_SCHEME[redirect.scheme])
    if redirect.host:
        conditions.append(rf'%{{HTTP_HOST}} "^{_build_pattern(redirect.host)}(:\d+)?$" [NC]')
    conditions.append("%{THE_REQUEST} " + _quote_argument(rf"^\S+ {_build_pattern(redirect.source_path)} "))
    # `%1` and `$1` are back-references, and `${name}` is expanded when the file is read.
    location = re.sub(r"[%${\\]", r"\\\g<0>", redirect.location.replace('"', "%22"))
    lines = [f"RewriteCond {condition}" for condition in conditions]
    return "\n".join([*lines, f"RewriteRule ^ {_quote_argument(location)} [R=301,L,NE,QSD]"])


def _build_pattern(text: str) -> str:
    """Return a regular expression for `text` that ignores the case of percent escapes, and is safe between quotes."""
    pattern = re.sub(r"""[^\w/%=&,~:@-]""", lambda match: _escape_character(match[0]), text)
    return re.sub(r"(?:%[0-9A-Fa-f]{2})+", r"(?i:\g<0>)", pattern)


def _escape_character(character: str) -> str:
    return rf"\x{ord(character):02x}" if character in "\"'\\" else "\\" + character


def _quote_argument(escaped_text: str) -> str:
    if len(escaped_text) > MAX_ARGUMENT_CHARS:
        raise UnsupportedRedirectError("a URL is too long")
    return f'"{escaped_text}"'


def _reject_loop(redirect: Redirect, target_path: str) -> None:
    is_same_path = re.fullmatch(_build_pattern(redirect.source_path), urls.strip_fragment(target_path))
    if is_same_path and redirect.matches_origin(redirect.target):
        raise UnsupportedRedirectError("the rule would also match its target")


NGINX = RedirectFormat(
    f"{SIGNATURE}\n# Include this file in the site's server block, outside any location.\n",
    _format_nginx_rule,
    origin_preamble=_NGINX_ORIGIN_PREAMBLE,
)
APACHE = RedirectFormat(
    f"{SIGNATURE}\n# Include this file in the virtual host, or paste it into the root .htaccess, before other rules.\n"
    "RewriteEngine On\n",
    _format_apache_rule,
)
