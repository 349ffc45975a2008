"""Normalizes the variants of a URL that are presumed to be one page. docs/urls.md describes the tiers."""

import re
import string
from collections.abc import Iterable
from fnmatch import translate
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote, unquote

from xxhash import xxh3_128_digest

from titlecrawl.core import urls
from titlecrawl.core.urls.default_documents import is_directory_alias
from titlecrawl.core.urls.rewrites import PATH_SESSION_PARAMETER, PATH_SESSION_PATTERN
from titlecrawl.core.words.parameters import TRACKING_PARAMETERS

WWW_RULE = "www"
DEFAULT_DOCUMENT_RULE = "default_page"
HTML_EXTENSION_RULE = "html_ending"
PARAMETER_ORDER_RULE = "parameter_order"
FINITE_RULES = (WWW_RULE, DEFAULT_DOCUMENT_RULE, HTML_EXTENSION_RULE)  # each gives a page only a few variants

# `sid` as often names a story or a shop, so it counts only if its value looks like a session ID.
_SESSION_SID_PATTERN = re.compile(r"sid=[0-9a-f]{26,}", re.IGNORECASE)
_SAFE_PATH_CHARACTERS = "/!$&'()*+,;=:@[]|"  # as a browser leaves them
_PERCENT_ESCAPE_PATTERN = re.compile(r"%[0-9A-Fa-f]{2}")
_STRAY_PERCENT_PATTERN = re.compile(r"%(?![0-9A-Fa-f]{2})")
_UNRESERVED_BY_ESCAPE = {f"%{ord(char):02X}": char for char in string.ascii_letters + string.digits + "-._~"}


class NormalizedUrl(NamedTuple):
    """One URL after each tier of normalization."""

    exact_url: str  # without the differences that never matter
    clean_url: str  # also without tracking parameters, and with sorted parameters
    canonical_url: str  # also without the www variant and the default document
    applied_rules: dict[str, str]  # each presumed rule that applied, and the text that it removed

    @property
    def applied_rule_count(self) -> int:
        """The number of rules that changed the URL. Parameter order does not count, since no order is preferable."""
        return len(self.applied_rules) - (PARAMETER_ORDER_RULE in self.applied_rules)

    def get_differing_rules(self, other: NormalizedUrl) -> list[str]:
        """Return the rules that make this URL and `other`, which have one canonical URL, equal."""
        rules = sorted(self.applied_rules.keys() | other.applied_rules.keys())
        return [rule for rule in rules if self.applied_rules.get(rule) != other.applied_rules.get(rule)] or [
            PARAMETER_ORDER_RULE
        ]


class Canonicalizer:
    """Applies the presumed rules to the URLs of one site, except `dropped_rules`, which that site has disproved."""

    def __init__(
        self,
        host: str | None = None,
        ignore_params: Iterable[str] = (),
        dropped_rules: Iterable[str] = (),
        *,
        is_html_extension_optional: bool = False,
    ) -> None:
        """`is_html_extension_optional` is true for a static host, which serves a.html at /a too."""
        self._is_html_extension_optional = is_html_extension_optional
        self.host = host
        self.dropped_rules = frozenset(dropped_rules)
        self._www_variant = urls.get_www_variant(host) if host else None
        self._ignored_parameters = [name.lower() for name in (*TRACKING_PARAMETERS, *ignore_params)]
        # Only `*` is a wildcard: brackets are common in names.
        patterns = (translate(name.replace("[", "%5b").replace("]", "%5d")) for name in self._ignored_parameters)
        self._match_ignored = re.compile("|".join(f"(?P<n{n}>{text})" for n, text in enumerate(patterns))).match
        self._get_parameter_rule = lru_cache(maxsize=1000)(self._find_parameter_rule)
        self.normalize_url = lru_cache(maxsize=4096)(self._normalize_url)

    def fingerprint(self, url: str) -> bytes:
        return xxh3_128_digest(self.normalize_url(url).canonical_url.encode())

    def get_rules_removing_query(self, query: str) -> dict[str, str]:
        """Return the rules that remove all of `query`, each with its text, or nothing if a parameter remains."""
        applied_rules: dict[str, str] = {}
        return {} if self._clean_query(query, applied_rules) else applied_rules

    def _normalize_url(self, url: str) -> NormalizedUrl:
        """Normalize `url`, which must come from `urls.resolve_url`."""
        exact_url = _normalize_escapes(url) if "%" in url else url
        if self._is_html_extension_optional:
            exact_url = _normalize_file_path(exact_url)
        base_url, hash_mark, route = exact_url.partition("#")
        base_url, question_mark, query = base_url.partition("?")
        applied_rules: dict[str, str] = {}
        if (
            ";" in base_url
            and PATH_SESSION_PARAMETER not in self.dropped_rules
            and (session_ids := PATH_SESSION_PATTERN.findall(base_url))
        ):
            applied_rules[PATH_SESSION_PARAMETER] = "".join(session_ids)
            base_url = urls.resolve_url(PATH_SESSION_PATTERN.sub("", base_url)) or base_url
        if query and not (query := self._clean_query(query, applied_rules)):
            question_mark = ""
        suffix = question_mark + query + hash_mark + route
        clean_url = base_url + suffix
        directory_url, _, name = base_url.rpartition("/")
        if name and is_directory_alias(name, is_static_host=self._is_html_extension_optional):
            applied_rules[DEFAULT_DOCUMENT_RULE] = "/" + name
            base_url = directory_url + "/"
        elif self._is_html_extension_optional and base_url.endswith(".html"):
            applied_rules[HTML_EXTENSION_RULE] = ".html"
            base_url = base_url.removesuffix(".html")
        if (
            self.host
            and self._www_variant
            and self._www_variant in base_url
            and urls.get_hostname(base_url) == self._www_variant
        ):
            applied_rules[WWW_RULE] = self._www_variant
            base_url = base_url.replace(f"//{self._www_variant}", f"//{self.host}", 1)
        return NormalizedUrl(exact_url, clean_url, base_url + suffix, applied_rules)

    def _clean_query(self, query: str, applied_rules: dict[str, str]) -> str:
        kept_pairs = []
        for pair in query.split("&"):
            rule = self._get_parameter_rule(_get_parameter_name(pair)) or (
                "sid" if _SESSION_SID_PATTERN.fullmatch(pair) else None
            )
            if rule and rule not in self.dropped_rules:
                applied_rules[rule] = applied_rules.get(rule, "") + pair
            else:
                kept_pairs.append(pair)
        # The sort is stable: the order of one name's values can matter.
        sorted_pairs = (
            kept_pairs if PARAMETER_ORDER_RULE in self.dropped_rules else sorted(kept_pairs, key=_get_parameter_name)
        )
        if sorted_pairs != kept_pairs:
            applied_rules[PARAMETER_ORDER_RULE] = "&".join(kept_pairs)
        return "&".join(sorted_pairs)

    def _find_parameter_rule(self, name: str) -> str | None:
        match = self._match_ignored(name.lower().replace("[", "%5b").replace("]", "%5d"))
        return self._ignored_parameters[int(match.lastgroup[1:])] if match and match.lastgroup else None


def canonicalize_url(url: str, site_host: str | None = None, ignore_params: Iterable[str] = ()) -> str:
    """Return the form shared by every URL that is certainly or presumably the same page as `url`.

    The www variant of `site_host` becomes `site_host`. `ignore_params` names more query parameters to drop.
    Text that is not an http(s) URL is returned unchanged. The function is idempotent and never raises.

    >>> canonicalize_url("http://u:p@www.Example.com:80/default.htm?utm_source=x#top", "example.com")
    'http://example.com/'
    """
    resolved_url = urls.resolve_url(url)
    if resolved_url is None:
        return url
    site = urls.resolve_url(f"http://{site_host}") if site_host else None
    return Canonicalizer(site and urls.get_hostname(site), ignore_params).normalize_url(resolved_url).canonical_url


def quote_path(path: str) -> str:
    """Percent-encode the file path `path` for use in a URL."""
    return quote(path, _SAFE_PATH_CHARACTERS, errors="surrogateescape")


def _normalize_file_path(url: str) -> str:
    """Return `url` with its path in one form: a static host decodes every escape and ignores empty segments."""
    origin, path = urls.get_origin(url), urls.get_path(urls.strip_fragment(url))
    file_path, suffix = unquote(path, errors="surrogateescape"), url[len(origin) + len(path) :]
    return origin + quote_path(re.sub("//+", "/", file_path)) + suffix


def _get_parameter_name(pair: str) -> str:
    return pair.partition("=")[0]


def _normalize_escapes(url: str) -> str:
    """Upper-case percent escapes, and decode those of unreserved characters (RFC 3986, 6.2.2.1 and 6.2.2.2)."""
    # Next to a stray "%", a decoded digit could form an escape that was not there.
    replacements = {} if _STRAY_PERCENT_PATTERN.search(url) else _UNRESERVED_BY_ESCAPE
    return _PERCENT_ESCAPE_PATTERN.sub(lambda escape: replacements.get(upper := escape[0].upper(), upper), url)
