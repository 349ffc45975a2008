"""Redirect rules for Netlify's `_redirects`, whose syntax has no quoting or escapes."""

import re

from titlecrawl.core import urls
from titlecrawl.core.redirects.redirect import SIGNATURE, MatchKey, Redirect, RedirectFormat, UnsupportedRedirectError
from titlecrawl.core.redirects.rules_file import WILDCARD_PATTERN

_LITERAL_PARAMETER_PATTERN = re.compile(r"\w[\w.~-]*=[\w.~,-]+")


def _format_rule(redirect: Redirect) -> str:
    path, separator, query = redirect.source_path.partition("?")
    if WILDCARD_PATTERN.search(path):
        raise UnsupportedRedirectError("Netlify reads * and :name in the source as wildcards")
    parameters = query.split("&") if separator else []
    has_repeated_name = len({parameter.partition("=")[0] for parameter in parameters}) < len(parameters)
    if has_repeated_name or not all(map(_LITERAL_PARAMETER_PATTERN.fullmatch, parameters)):
        raise UnsupportedRedirectError("Netlify cannot match the source's query")
    is_same_path = _get_match_key(redirect.source).path == _get_match_key(redirect.target).path
    if parameters and is_same_path and "?" not in redirect.target and redirect.matches_origin(redirect.target):
        raise UnsupportedRedirectError("Netlify appends the query to the target and would loop")
    origin = urls.get_origin(redirect.source) if redirect.scheme or redirect.host else ""
    return " ".join([origin + path, *parameters, redirect.location, "301!"])


def _get_match_key(url: str) -> MatchKey:
    return MatchKey(urls.get_path(url).removesuffix("/"), tuple(sorted(urls.get_query_parameters(url))))


NETLIFY = RedirectFormat(
    f"{SIGNATURE}\n# Add these rules to the top of the site's _redirects file: the first matching rule applies.\n",
    _format_rule,
    _get_match_key,
    allows_extra_parameters=True,
)
