"""Detects a form field that repeats a value from the page's URL, as the search box of a results page does."""

from typing import NamedTuple
from urllib.parse import unquote_plus

from selectolax.lexbor import LexborNode

from titlecrawl.core import urls
from titlecrawl.core.html.nodes import get_attribute


class SearchBox(NamedTuple):
    has_query: bool = False  # a text field has the name and the value of a query parameter
    is_declared: bool = False  # a field that is marked up as a search box has a value from the query or the path


def inspect_search_box(fields: list[LexborNode], url: str) -> SearchBox:
    filled_fields = [
        field for field in fields if _get_type(field) in ("", "text", "search") and field.attrs.get("value")
    ]
    if not filled_fields:
        return SearchBox()
    parameters = {(name, unquote_plus(value)) for name, value in urls.get_query_parameters(url)}
    url_values = {value for _, value in parameters} | set(map(unquote_plus, urls.get_path_segments(url)[1:][-1:]))
    return SearchBox(
        any((get_attribute(field, "name"), get_attribute(field, "value")) in parameters for field in filled_fields),
        any(get_attribute(field, "value") in url_values and _is_search_field(field) for field in filled_fields),
    )


def _is_search_field(field: LexborNode) -> bool:
    form = field.parent
    while form is not None and form.tag != "form":
        form = form.parent
    return _get_type(field) == "search" or (form is not None and get_attribute(form, "role") == "search")


def _get_type(field: LexborNode) -> str:
    return get_attribute(field, "type").lower()
