"""Cookie jars. By default a crawl keeps no cookies from one URL to the next, like a search engine."""

import re
from collections import Counter
from collections.abc import Sequence
from ipaddress import ip_address

import wreq
from scrapy import Request
from scrapy.http import Response

from titlecrawl.core import urls
from titlecrawl.core.cookie_file import UserCookie, parse_cookie_header
from titlecrawl.crawl.meta import COOKIE_JAR

_SECURE_ATTRIBUTE_PATTERN = re.compile(r";\s*secure\s*(?:=[^;]*)?(?=;|$)", re.IGNORECASE)


class CookieJar:
    """A pair of jars: one for URLs that may receive secrets, and one for all others.

    One jar would not separate them, because cookies are not scoped by port or scheme.
    """

    def __init__(self) -> None:
        self._public_jar, self._secret_jar = wreq.Jar(), wreq.Jar()
        # The path of each of the user's cookies that the site has not replaced, by host and name.
        self._user_cookie_paths: dict[str, dict[str, str]] = {}
        self._pending_cookies: list[tuple[str, str]] = []

    def add(self, cookie: str, url: str) -> None:
        """Buffer the Set-Cookie value `cookie`, which `url` returned to a request that had no jar."""
        self._pending_cookies.append((cookie, url))

    def get_jar_for_url(self, url: str, user_cookies: Sequence[UserCookie] | None) -> wreq.Jar:
        """Return the jar to send to `url`.

        `user_cookies` may be empty, and is None if `url` may not receive secrets.
        """
        jar = self._public_jar if user_cookies is None else self._secret_jar
        if user_cookies and (host := urls.get_hostname(url)) not in self._user_cookie_paths:
            self._user_cookie_paths[host] = _add_user_cookies(jar, user_cookies, url)
        while self._pending_cookies:
            cookie, source_url = self._pending_cookies.pop(0)
            self.replace_user_cookie(cookie, source_url)
            if (
                user_cookies is not None
                or not self._user_cookie_paths
                or urls.get_origin(source_url) == urls.get_origin(url)
            ):
                jar.add(cookie, source_url)
        return jar

    def replace_user_cookie(self, cookie: str, url: str) -> None:
        """Replace the user's cookie of the same name with `cookie`, which `url` has set.

        A user's cookie lacks its original domain, and in a header also its path, so the jar would otherwise keep both.
        """
        name = cookie.partition("=")[0].strip()
        if path := self._user_cookie_paths.get(urls.get_hostname(url), {}).pop(name, None):
            self._secret_jar.remove(name, urls.get_origin(url) + path)
            self._secret_jar.add(cookie, url)


def add_cookie_header(jar: wreq.Jar, header: str, url: str) -> None:
    for cookie in parse_cookie_header(header):
        jar.add(f"{cookie.pair}; Path=/", url)


def _add_user_cookies(jar: wreq.Jar, cookies: Sequence[UserCookie], url: str) -> dict[str, str]:
    """Add `cookies` to `jar` for the host of `url`, and return the path of each name that has only one."""
    host = urls.get_hostname(url)
    secure_url = "https:" + url.partition(":")[2]  # wreq rejects a `Secure` cookie that an http URL sets
    for cookie in sorted(cookies, key=lambda cookie: cookie.matches_host(host)):  # replaces those of the www variant
        attribute = "; Secure" if cookie.is_secure and not is_loopback_http(url) else ""
        jar.add(f"{cookie.pair}; Path={cookie.path}{attribute}", secure_url)
    names_and_paths = {(cookie.name, cookie.path) for cookie in cookies}
    path_counts = Counter(name for name, _ in names_and_paths)
    return {name: path for name, path in names_and_paths if path_counts[name] == 1}


def get_set_cookies(response: Response) -> list[str]:
    """Return the Set-Cookie values of `response` for a wreq jar, which encodes them as UTF-8 again.

    Browsers treat http on loopback as a secure origin and wreq does not, so `Secure` is removed there.
    """
    cookies = [cookie.decode(errors="replace") for cookie in dict.get(response.headers, b"set-cookie") or ()]
    if cookies and is_loopback_http(response.url):
        return [_SECURE_ATTRIBUTE_PATTERN.sub("", cookie) for cookie in cookies]
    return cookies


def is_loopback_http(url: str) -> bool:
    host = urls.get_hostname(url)
    if not (url.startswith("http:") and urls.is_localhost_or_ip(host)):
        return False
    return host.endswith("localhost") or ip_address(host.strip("[]")).is_loopback


def get_updated_jar(request: Request, response: Response) -> CookieJar:
    """Return the jar of `request`, or a new one with the cookies of `response`.

    Jars are created lazily, because most URLs need no follow-up request.
    """
    if jar := request.meta.get(COOKIE_JAR):
        return jar  # type: ignore[no-any-return]
    jar = CookieJar()
    for cookie in get_set_cookies(response):
        jar.add(cookie, request.url)
    return jar
