"""URL syntax that suggests that a URL is a variant of another page. Callers check that the page exists."""

import re
from typing import NamedTuple
from urllib.parse import unquote_plus

from titlecrawl.core import urls
from titlecrawl.core.urls.pagination import (
    get_first_page_sequence_key,
    get_non_paging_parameters,
    get_pagination_position,
    has_page_word,
    is_numbered_page,
    is_paginated,
)
from titlecrawl.core.urls.parameters import Parameter, ParameterRole, classify_parameter, is_page_selector
from titlecrawl.core.urls.segments import is_id, strip_extension
from titlecrawl.core.words.file_names import FRONT_CONTROLLER_STEMS

_FRONT_CONTROLLER_PATTERN = re.compile(rf"/(?:(?:.*/)?(?:{'|'.join(FRONT_CONTROLLER_STEMS)})\.\w+)?")
_REPEATED_SLASH_PATTERN = re.compile("//+")
_LIST_SEPARATOR_PATTERN = re.compile(r"[,|]|%2C|%7C", re.IGNORECASE)


class Listing(NamedTuple):
    """A URL split into the page that it selects and the parameters that modify that page."""

    base_url: str
    modifiers: frozenset[Parameter]  # each element of a list value is one; pagination is excluded


def parse_listing(url: str) -> Listing:
    """Split `url` into a `Listing`."""
    selectors, modifiers = [], set[Parameter]()
    for name, value in get_non_paging_parameters(url):
        if is_page_selector(name, value):
            selectors.append(f"{name}={value}")
        else:
            modifiers.update((name, element) for element in _LIST_SEPARATOR_PATTERN.split(value))
    query = "?" + "&".join(selectors) if selectors else ""
    return Listing(url.partition("?")[0] + query, frozenset(modifiers))


def is_item_id(name: str, value: str) -> bool:
    """Return whether the parameter selects an item by a number or a code, as `id=7` does."""
    return classify_parameter(name, value) is ParameterRole.ITEM and is_id(value)


def is_possible_query_variant(url: str, referrer: str | None) -> bool:
    """Return False if the query of `url` holds only item IDs, or paginates the listing at `referrer`."""
    parameters = get_non_paging_parameters(url)
    if all(is_item_id(*parameter) for parameter in parameters):
        return False
    return not (referrer and is_paginated(url) and set(parameters) == set(get_non_paging_parameters(referrer)))


def is_compound_query(url: str) -> bool:
    """Return whether `url` has several parameters, of which none is an item ID or a page number."""
    parameters = urls.get_query_parameters(url)
    if len(parameters) < 2 or any(is_item_id(*parameter) for parameter in parameters):
        return False
    return not has_page_word(url)


def get_page_names(url: str) -> list[str]:
    """Return the normalized names by which a query can refer to `url`: `Oak` for /wiki/Oak or /?title=Oak."""
    parameters = urls.get_query_parameters(url)
    if len(parameters) > 1:
        return []
    names = [
        value
        for name, value in parameters
        if classify_parameter(name, value) in (ParameterRole.ITEM, ParameterRole.ROUTE)
    ]
    return [normalize_name(name) for name in (names if parameters else urls.get_path(url).rstrip("/").split("/")[-1:])]


def normalize_name(name: str) -> str:
    """Decode `name`, and make underscores spaces."""
    return unquote_plus(name).replace("_", " ")


def get_path_key(url: str) -> str:
    """Return a key that ignores the scheme, www prefix, letter case, extra slashes, extension and query of `url`."""
    host, port = urls.get_site_key(url)
    path = strip_extension(_REPEATED_SLASH_PATTERN.sub("/", urls.get_path(url).lower()).rstrip("/"))
    return f"{host}:{port}{path}"


def is_parameter_variant(url: str, page_url: str) -> bool:
    """Return whether `url` is a sorted, filtered, reformatted or paginated version of `page_url`."""
    sequence_stem, _, query = get_pagination_position(url).sequence_key.partition("?")
    if is_numbered_page(url) and sequence_stem in _get_sequence_stems(page_url):
        url = page_url.partition("?")[0] + "?" + query
    if get_path_key(url) != get_path_key(page_url):
        return False
    added_parameters = urls.get_added_parameters(url, page_url)
    added_roles = {classify_parameter(*parameter) for parameter in added_parameters}
    if added_roles & {ParameterRole.ITEM, ParameterRole.SEARCH}:
        return False
    adds_route = added_roles & {ParameterRole.ROUTE, ParameterRole.COMMAND}
    return not (adds_route and _FRONT_CONTROLLER_PATTERN.fullmatch(urls.strip_origin(page_url)))


def _get_sequence_stems(url: str) -> list[str]:
    """Return the keys, without queries, of the sequence that `url` starts and of the one that it continues."""
    keys = get_first_page_sequence_key(url), get_pagination_position(url).sequence_key
    return [key.partition("?")[0] for key in keys]
