"""Decides which URLs belong to the site, which of those the options select, and which may receive secrets."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from titlecrawl.core import urls
from titlecrawl.core.words.file_names import NON_HTML_EXTENSIONS

MAX_EXTENSION_CHARS = 6  # including the dot

_NON_HTML_EXTENSION_PATTERN = re.compile(rf"\.(?:{'|'.join(NON_HTML_EXTENSIONS)})$", re.IGNORECASE)


def has_non_html_extension(url: str) -> bool:
    return bool(_NON_HTML_EXTENSION_PATTERN.search(urls.get_path(url)[-MAX_EXTENSION_CHARS:]))


def matches_url(pattern: re.Pattern[str], url: str) -> bool:
    """Return whether `pattern` matches `url` or its decoded form, since a user may write /café/ for /caf%C3%A9/."""
    return bool(pattern.search(url) or ("%" in url and pattern.search(unquote(url))))


class ScopeConfig(NamedTuple):
    """The options that define the scope of a crawl."""

    start_urls: list[str]
    includes_all_start_hosts: bool
    has_prefix: bool
    has_subdomains: bool
    include: str | None
    exclude: str | None


class Scope:
    def __init__(self, config: ScopeConfig, redirect_chain: list[str]) -> None:
        """`redirect_chain` lists the URLs to which the start URL has redirected, in order."""
        self._initial_url, self._has_subdomains = config.start_urls[0], config.has_subdomains
        self.start_url = redirect_chain[-1] if redirect_chain else self._initial_url
        self.host = urls.get_hostname(self.start_url)
        self._prefix = _get_prefix_after_redirects(self._initial_url, redirect_chain) if config.has_prefix else "/"
        self.root_url = urls.get_origin(self.start_url) + self._prefix
        self._site_keys = {
            urls.get_site_key(url)
            for url in (config.start_urls if config.includes_all_start_hosts else [self.start_url])
        }
        self._include = config.include and re.compile(config.include)
        self._exclude = config.exclude and re.compile(config.exclude)

    def has_host(self, url: str) -> bool:
        if url.startswith(self.root_url):
            return True
        host, port = urls.get_site_key(url)
        if (host, port) in self._site_keys:
            return True
        return self._has_subdomains and any(
            port == site_port and host.endswith(f".{site_host}") for site_host, site_port in self._site_keys
        )

    def contains(self, url: str) -> bool:
        if url.startswith(self.root_url):
            return True
        return self.has_host(url) and unquote(urls.strip_origin(url)).startswith(unquote(self._prefix))

    def get_excluding_option(self, url: str) -> str | None:
        """Return the name of the option that excludes `url`, if one does."""
        if not self.contains(url):
            return "scope"
        if self._exclude and matches_url(self._exclude, url):
            return "exclude"
        return "include" if self._include and not matches_url(self._include, url) else None

    def should_follow(self, url: str) -> bool:
        return not self.get_excluding_option(url) and not has_non_html_extension(url)

    def is_allowed_start_redirect(self, url: str) -> bool:
        """Return whether `url`, a redirect target of the start URL, is on the same domain, a parent or a subdomain."""
        old_host, new_host = urls.get_site_key(self._initial_url)[0], urls.get_site_key(url)[0]
        return old_host == new_host or old_host.endswith(f".{new_host}") or new_host.endswith(f".{old_host}")

    def can_receive_secrets(self, url: str) -> bool:
        initial_url = self._initial_url
        (host, port), (initial_host, initial_port) = urls.get_site_key(url), urls.get_site_key(initial_url)
        is_downgrade = url.startswith("http:") and (
            initial_url.startswith("https:") or self.start_url.startswith("https:")
        )
        return (
            host == initial_host and port in (initial_port, urls.get_site_key(self.start_url)[1]) and not is_downgrade
        )


def _get_prefix_after_redirects(start_url: str, redirect_chain: list[str]) -> str:
    """Return the directory of `start_url`, updated by each redirect that adds a slash or leads to an unrelated one."""
    prefix = urls.strip_origin(urls.get_directory_url(start_url))
    for source_url, target_url in zip([start_url, *redirect_chain], redirect_chain, strict=False):
        directory = urls.strip_origin(urls.get_directory_url(target_url))
        adds_slash = directory == urls.get_path(source_url) + "/"
        is_unrelated = not (directory.startswith(prefix) or prefix.startswith(directory))
        if adds_slash or is_unrelated:
            prefix = directory
    return prefix
