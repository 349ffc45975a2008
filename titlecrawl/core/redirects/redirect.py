"""A redirect to export, and the interface of a file format."""

from collections.abc import Callable
from typing import NamedTuple

from titlecrawl.core import urls

SIGNATURE = "# Redirects exported by titlecrawl."  # identifies a redirect file, so it must not change


class UnsupportedRedirectError(Exception):
    """The format cannot express a redirect. The message is the reason, and contains no text from the site."""


class Redirect(NamedTuple):
    """A permanent redirect between two absolute URLs in printable ASCII."""

    source: str
    target: str
    is_on_main_origin: bool = True  # whether `source` is
    scheme: str | None = None  # the request's required scheme; None matches both
    host: str | None = None  # the request's required host name; None matches any

    @property
    def source_path(self) -> str:
        """The path and query of `source`."""
        return urls.strip_origin(self.source)

    @property
    def location(self) -> str:
        """The target, relative to the root if possible, so that the rule also works on a staging server."""
        path = urls.strip_origin(self.target)
        is_same_origin = urls.get_origin(self.source) == urls.get_origin(self.target)
        return path if is_same_origin and not path.startswith("//") else self.target

    def matches_origin(self, url: str) -> bool:
        return self.scheme in (None, url.partition(":")[0]) and self.host in (None, urls.get_hostname(url))


class MatchKey(NamedTuple):
    """What a format compares to decide whether a rule applies to a URL."""

    path: str
    parameters: tuple[tuple[str, str], ...]  # sorted


class RedirectFormat(NamedTuple):
    header: str
    format_rule: Callable[[Redirect], str]  # may raise UnsupportedRedirectError
    get_match_key: Callable[[str], MatchKey] | None = None  # None if a rule matches only its exact source
    allows_extra_parameters: bool = False  # whether a rule also matches its source with more query parameters
    has_origin_conditions: bool = True  # whether a rule can test `Redirect.scheme` and `Redirect.host`
    origin_preamble: str = ""  # precedes the rules if one of them has a `scheme` or `host`
