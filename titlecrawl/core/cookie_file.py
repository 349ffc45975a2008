"""Reads the user's cookies from a Netscape cookies.txt file. Errors never quote its content.

http.cookiejar is unsuitable: its errors and warnings quote cookie values, and it rejects a file with no header line.
"""

import re
import time
from pathlib import Path
from typing import NamedTuple

from titlecrawl.core import urls
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.text import decode_text

COOKIE_FILE_VARIABLE = "TITLECRAWL_COOKIE_FILE"
MAX_FILE_BYTES = 2**26

_HTTP_ONLY_PREFIX = "#HttpOnly_"
# A copy from a terminal has spaces in place of tabs.
_LINE_PATTERN = re.compile(
    r"(?P<dot>\.?)(?P<domain>[^\s:]+(?=:\d+\s)|\S+)(?::\d+)?\s+(?P<subdomains>TRUE|FALSE)\s+(?P<path>/[^\t]*?)\s+(?P<secure>TRUE|FALSE)"
    r"(?:\t| +)(?P<expires>-?\d+(?:\.\d+)?|(?=\t))(?:\t| +)(?P<name>[^\t]*?)(?:(?:\t| +(?!.*\t))(?P<value>[^\t]*))?",
    re.IGNORECASE,
)
_INVALID_CHARACTER_PATTERN = re.compile(r"[;\x00-\x1f\x7f]")


class UserCookie(NamedTuple):
    pair: str  # name=value
    path: str = "/"
    is_secure: bool = False
    domain: str = ""  # empty for a cookie from a header
    includes_subdomains: bool = False
    expires_at: float = 0  # Unix time; not positive for a session cookie

    def __repr__(self) -> str:
        return "UserCookie(...)"

    @property
    def name(self) -> str:
        return self.pair.partition("=")[0]

    def matches_host(self, host: str) -> bool:
        return self.domain in ("", host) or (self.includes_subdomains and host.endswith(f".{self.domain}"))


def parse_cookie_header(header: str) -> list[UserCookie]:
    return [UserCookie(pair.strip()) for pair in header.split(";") if pair.strip()]


def read_cookie_file(path: str, host: str) -> list[UserCookie]:
    """Return the unexpired cookies for `host` and its www variant, or raise CannotAudit if there is none."""
    cookies = []
    for line_number, raw_line in enumerate(re.split(r"\r\n?|\n", _read_text(path)), 1):
        line = raw_line.strip().removeprefix(_HTTP_ONLY_PREFIX)
        if not line or line.startswith("#"):
            continue
        if not (cookie := _parse_line(line)):
            raise CannotAudit(
                f"Line {line_number} of {COOKIE_FILE_VARIABLE} ({path}) is not in the Netscape cookies.txt format:"
                " domain, subdomains, path, secure, expiry, name and value, separated by tabs."
            )
        if cookie.matches_host(host) or cookie.matches_host(urls.get_www_variant(host)):
            if _INVALID_CHARACTER_PATTERN.search(cookie.pair + cookie.path):
                raise CannotAudit(
                    f"Line {line_number} of {COOKIE_FILE_VARIABLE} ({path}) has a semicolon or a control character."
                )
            cookies.append(cookie)
    if unexpired_cookies := [cookie for cookie in cookies if not 0 < cookie.expires_at <= time.time()]:
        return unexpired_cookies
    raise CannotAudit(
        f"{COOKIE_FILE_VARIABLE} ({path}) has {'only expired cookies' if cookies else 'no cookie'} for {host}."
        " Log in and export the file again, or unset the variable."
    )


def _read_text(path: str) -> str:
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:  # `path` is not quoted, because it may be a cookie that was set there by mistake
        raise CannotAudit(f"Cannot read the file that {COOKIE_FILE_VARIABLE} names: {error.strerror}.") from None
    if len(data) > MAX_FILE_BYTES:
        raise CannotAudit(f"{COOKIE_FILE_VARIABLE} ({path}) is over {MAX_FILE_BYTES // 2**20} MiB.")
    return decode_text(data)


def _parse_line(line: str) -> UserCookie | None:
    if not (match := _LINE_PATTERN.fullmatch(line)):
        return None
    return UserCookie(
        pair=f"{match['name']}={match['value'] or ''}" if match["name"] else match["value"] or "",
        path=match["path"],
        is_secure=match["secure"].upper() == "TRUE",
        domain=match["domain"].lower() if ":" not in match["domain"] else f"[{match['domain'].strip('[]')}]",
        includes_subdomains=bool(match["dot"]) or match["subdomains"].upper() == "TRUE",
        expires_at=float(match["expires"] or 0),
    )
