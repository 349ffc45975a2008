"""Extracts the headline and name of a page's subject from JSON-LD and microdata."""

from collections import Counter
from collections.abc import Iterator
from html import unescape
from typing import NamedTuple

import orjson
from selectolax.lexbor import LexborHTMLParser, LexborNode

from titlecrawl.core.html.elements import Elements
from titlecrawl.core.html.nodes import get_attribute
from titlecrawl.core.title_sources import normalize_name
from titlecrawl.core.words.metadata import AUXILIARY_SCHEMA_TYPES

MAX_NAME_COUNT = 4
MAX_MICRODATA_NODE_COUNT = 20

_PROPERTIES = ("headline", "name")


class _Property(NamedTuple):
    item_type: str
    name: str
    value: str


def extract_structured_names(tree: LexborHTMLParser, elements: Elements) -> list[str]:
    """Return the headlines, then the names, of top-level items. Several items of one type are a list, and give none."""
    properties = [item_property for script in elements["script"] for item_property in _iter_json_ld_properties(script)]
    if "itemprop" in elements.attribute_names:
        properties += _iter_microdata_properties(tree)
    if not properties:
        return []
    properties = [
        item_property
        for item_property in dict.fromkeys(properties)
        if item_property.item_type not in AUXILIARY_SCHEMA_TYPES
    ]
    value_counts = Counter(item_property[:2] for item_property in properties)
    properties.sort(key=lambda item_property: _PROPERTIES.index(item_property.name))
    names = dict.fromkeys(
        item_property.value
        for item_property in properties
        if item_property.value and value_counts[item_property[:2]] == 1
    )
    return list(names)[:MAX_NAME_COUNT]


def _iter_json_ld_properties(script: LexborNode) -> Iterator[_Property]:
    if get_attribute(script, "type").strip().lower() != "application/ld+json":
        return
    try:
        items = [orjson.loads(script.text())]
    except orjson.JSONDecodeError:
        return
    for item in items:  # the loop appends the nested items
        if isinstance(item, list):
            items += item
        elif isinstance(item, dict):
            items += filter(None, (item.get("@graph"), item.get("mainEntity")))
            item_type = item.get("@type")
            type_name = _get_type_name(str(item_type[0] if item_type and isinstance(item_type, list) else item_type))
            for name in _PROPERTIES:
                if isinstance(value := item.get(name), str):
                    yield _Property(type_name, name, normalize_name(unescape(value)))


def _iter_microdata_properties(tree: LexborHTMLParser) -> Iterator[_Property]:
    for node in tree.css(":is([itemprop~=headline], [itemprop~=name])")[:MAX_MICRODATA_NODE_COUNT]:
        item = node.parent
        while item is not None and item.is_element_node and "itemscope" not in item.attrs:
            item = item.parent
        if item is not None and item.is_element_node and get_attribute(item, "itemprop") in ("", "mainEntity"):
            name = "headline" if "headline" in get_attribute(node, "itemprop") else "name"
            value = normalize_name(get_attribute(node, "content") or node.text())
            yield _Property(_get_type_name(get_attribute(item, "itemtype")), name, value)


def _get_type_name(type_url: str) -> str:
    return type_url.rpartition("/")[2]
