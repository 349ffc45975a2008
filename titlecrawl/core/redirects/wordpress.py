"""Redirect rules for the CSV import of the WordPress plugin Redirection."""

import csv
import io
from urllib.parse import unquote, unquote_plus

from titlecrawl.core import urls
from titlecrawl.core.redirects.redirect import MatchKey, Redirect, RedirectFormat, UnsupportedRedirectError

MAX_URL_CHARS = 2000  # the plugin reads at most 5,000 bytes of a row


def _format_rule(redirect: Redirect) -> str:
    source, location = redirect.source_path, redirect.location
    if not redirect.is_on_main_origin:
        raise UnsupportedRedirectError("the plugin's import cannot match a scheme or host")
    if max(len(source), len(location)) > MAX_URL_CHARS:
        raise UnsupportedRedirectError("a URL is too long")
    if "\\" in source + location:
        raise UnsupportedRedirectError("PHP reads a backslash in a CSV file as an escape")
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow([source, location, 0, 301])
    return row.getvalue()


def _get_match_key(url: str) -> MatchKey:
    """Return the key of `url` under the plugin's defaults, which ignore case, a trailing slash and parameter order."""
    parameters = (
        (unquote_plus(name).lower(), unquote_plus(value).lower()) for name, value in urls.get_query_parameters(url)
    )
    return MatchKey(unquote(urls.get_path(url)).lower().rstrip("/"), tuple(sorted(parameters)))


WORDPRESS = RedirectFormat("source,target,regex,code\n", _format_rule, _get_match_key, has_origin_conditions=False)
