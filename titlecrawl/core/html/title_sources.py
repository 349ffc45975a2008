"""Extracts a page's headings, og:title and structured-data names. It does not modify the tree."""

from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode

from titlecrawl.core.html.elements import Elements
from titlecrawl.core.html.nodes import get_attribute
from titlecrawl.core.html.structured_data import extract_structured_names
from titlecrawl.core.title_sources import Heading, TitleSources, normalize_name
from titlecrawl.core.urls.links import LinkResolver

MAX_HEADING_COUNT_PER_LEVEL = 5

_NAVIGATION_TAGS = frozenset(("nav", "aside", "footer"))
_NAVIGATION_ROLES = frozenset(("navigation", "complementary", "contentinfo"))
_NON_TEXT_TAGS = frozenset(("script", "style", "noscript", "iframe", "option", "button", "title"))
_LINE_BREAK_TAGS = frozenset(("br", "div", "p", "small"))


def extract_title_sources(
    tree: LexborHTMLParser, elements: Elements, resolver: LinkResolver, page_url: str
) -> TitleSources:
    landmarks = [node for tag in _NAVIGATION_TAGS for node in elements[tag]] + elements.filter_by_role(
        _NAVIGATION_ROLES
    )
    navigation_cache = {node.mem_id: True for node in landmarks}

    def iter_headings(level: int) -> Iterator[Heading]:
        for node in elements[f"h{level}"]:
            if not _is_in_navigation(node, navigation_cache):
                text, href = _extract_text_and_href(node)
                if text:
                    link_url = resolver.resolve_each([href])[0] if href else ""
                    yield Heading(level, text, link_url if link_url not in ("", page_url) else None)

    levels = [level for level in range(1, 7) if elements[f"h{level}"]]
    return TitleSources(
        [heading for level in levels for heading in islice(iter_headings(level), MAX_HEADING_COUNT_PER_LEVEL)],
        _extract_og_title(elements),
        extract_structured_names(tree, elements),
    )


def _is_in_navigation(node: LexborNode, cache: dict[int, bool]) -> bool:
    """Return whether an ancestor of `node` is a navigation landmark. `cache` has landmarks and visited nodes."""
    visited_ids = []
    is_navigation = False
    ancestor = node.parent
    while ancestor is not None:
        if (node_id := ancestor.mem_id) in cache:
            is_navigation = cache[node_id]
            break
        visited_ids.append(node_id)
        ancestor = ancestor.parent
    for node_id in visited_ids:
        cache[node_id] = is_navigation
    return is_navigation


def _extract_text_and_href(heading: LexborNode) -> tuple[str, str | None]:
    """Return the visible text of `heading`, and the href of the link that holds at least half of that text."""
    parent, only_child = heading.parent, _get_only_child(heading)
    anchor = parent if parent and parent.tag == "a" else None
    if only_child and only_child.tag == "a":
        anchor, only_child = only_child, _get_only_child(only_child)
    if only_child and only_child.is_text_node:  # most headings, which need no traversal
        return normalize_name(only_child.text_content or ""), get_attribute(anchor, "href") if anchor else None
    fragments = []
    for node in heading.traverse(include_text=True):
        if (tag := node.tag) == "-text":
            if node.parent and node.parent.tag not in _NON_TEXT_TAGS:
                fragments.append(node.text_content or "")
        elif tag in _LINE_BREAK_TAGS:
            fragments.append(" ")
        elif tag == "a" and anchor is None:
            anchor = node
    text = normalize_name("".join(fragments))
    is_link = anchor is not None and 2 * len(anchor.text(strip=True)) >= len(text)
    return text, get_attribute(anchor, "href") if anchor and is_link else None


def _get_only_child(node: LexborNode) -> LexborNode | None:
    child = node.first_child
    return child if child and child.next is None else None


def _extract_og_title(elements: Elements) -> str | None:
    for node in elements["meta"]:
        attributes = node.attributes
        if "og:title" in (attributes.get("property"), attributes.get("name")):
            return normalize_name(get_attribute(node, "content")) or None
    return None
