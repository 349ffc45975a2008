"""Resolves the links of a page through a cache, since a site's pages share nearly all of their links."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from titlecrawl.core import urls

MAX_CACHE_ENTRY_COUNT = 40_000

_PATH_INDEPENDENT_PREFIXES = ("/", "https://", "http://", "mailto:", "tel:", "javascript:")
# Most links are of this form, and need no parsing.
_SIMPLE_PATH_PATTERN = re.compile(r"(/?[\w-][\w.-]*+(?:/[\w-][\w.-]*+)*+/?(?:\?[\w=&%+.-]+)?)#?", re.ASCII)


class _OriginCache:
    """The resolved URL of each href on one origin's pages: "" if it is not an http(s) URL."""

    def __init__(self) -> None:
        self.by_href: dict[str, str] = {}
        self.by_directory: dict[str, dict[str, str]] = defaultdict(dict)
        self.entry_count = 0


@lru_cache(maxsize=4)
def _get_origin_cache(origin: str, encoding: str, keep_hash_routes: bool) -> _OriginCache:
    return _OriginCache()


class LinkResolver:
    """Resolves the links of the page whose base URL is `base`."""

    def __init__(self, base: str, encoding: str = "utf-8", *, keep_hash_routes: bool = False) -> None:
        self._base_url, self._origin, self._directory_url = base, urls.get_origin(base), urls.get_directory_url(base)
        self._encoding, self._keeps_hash_routes = encoding, keep_hash_routes
        if _get_origin_cache(self._origin, encoding, keep_hash_routes).entry_count > MAX_CACHE_ENTRY_COUNT:
            _get_origin_cache.cache_clear()
        self._cache = _get_origin_cache(self._origin, encoding, keep_hash_routes)
        self._origin_links, self._directory_links = self._cache.by_href, self._cache.by_directory[self._directory_url]
        self._page_links: dict[str, str] = {}
        self._cache.entry_count += not self._directory_links  # an empty directory entry uses memory too

    def resolve(self, hrefs: Iterable[str]) -> list[str]:
        """Return the distinct http(s) URLs of `hrefs`, in order."""
        return list(filter(None, dict.fromkeys(self.resolve_each(hrefs))))

    def resolve_each(self, hrefs: Iterable[str]) -> list[str]:
        """Return one URL for each of `hrefs`: "" if it is not an http(s) URL."""
        get_origin_link, get_directory_link = self._origin_links.get, self._directory_links.get
        return [get_origin_link(href) or get_directory_link(href) or self._resolve_and_cache(href) for href in hrefs]

    def _resolve_and_cache(self, href: str) -> str:
        if "#" in href and not self._keeps_hash_routes:
            href = href[: href.index("#") + 1]  # keep the "#", or spaces before it would be trimmed
        if href.startswith(_PATH_INDEPENDENT_PREFIXES):
            cache = self._origin_links
        elif href[:1] == "." or (href[:1].isalnum() and ":" not in href):
            cache = self._directory_links
        else:
            cache = self._page_links
        if (url := cache.get(href)) is None:
            url = cache[href] = self._resolve_href(href)
            self._cache.entry_count += cache is not self._page_links
        return url

    def _resolve_href(self, href: str) -> str:
        if match := _SIMPLE_PATH_PATTERN.fullmatch(href):
            return (self._origin if href[0] == "/" else self._directory_url) + match[1]
        if not (href.isascii() or self._encoding.startswith("utf")):
            href = urls.encode_query(href, self._encoding)
        return urls.resolve_url(href, self._base_url, keep_hash_routes=self._keeps_hash_routes) or ""
