"""Extracts a page's anchors and frames, and recognizes state-changing and next-page links by their markup."""

import re
from collections import Counter, defaultdict
from operator import attrgetter
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from titlecrawl.core.html.directives import parse_refresh
from titlecrawl.core.html.elements import Elements
from titlecrawl.core.html.nodes import get_attribute
from titlecrawl.core.urls.state_changes import is_command_text
from titlecrawl.core.words.next_page import NEXT_PAGE_WORDS

MAX_SHADOW_ROOT_DEPTH = 5
MAX_LINK_TEXT_CHARS = 60

_METHOD_ATTRIBUTES = ("data-method", "data-turbo-method")
_CONFIRM_ATTRIBUTES = ("data-confirm", "data-turbo-confirm")
_SIGNIFICANT_ATTRIBUTES = frozenset(("rel", "onclick", *_METHOD_ATTRIBUTES, *_CONFIRM_ATTRIBUTES))
_search_non_tracking_query = re.compile(r"\?(?!(?:utm_\w+=[^&]*+&?)++$)").search
_get_attributes = attrgetter("attributes")
_search_link_tag = re.compile(r"<(?:a|meta)\s", re.IGNORECASE).search
_NEXT_PAGE_TEXT_PATTERN = re.compile(rf"\W*(?:{'|'.join(NEXT_PAGE_WORDS)})\b.{{0,20}}|[›»→>]")


class Anchors(NamedTuple):
    hrefs: list[str]
    state_changing_hrefs: dict[str, str]  # the hrefs that only state-changing anchors use, with the markup that matched
    next_page: str | None
    download_hrefs: list[str]
    element_hrefs: list[str]  # one for each of `elements["a"]`, and then for other anchors; "" if it has none


def extract_anchors(elements: Elements, menus: dict[str, list[str]], *, is_authenticated: bool) -> Anchors:
    """Return the links in `elements`. `menus` has the hrefs that each placeholder of menu_cache.py replaces."""
    inert_elements = _parse_inert_elements(elements)
    nodes = elements["a"] + elements["area"] + [node for each in inert_elements for node in each["a"]]
    anchor_attributes = list(map(_get_attributes, nodes))
    element_hrefs = [attributes.get("href") or "" for attributes in anchor_attributes]
    hrefs = list(filter(None, element_hrefs))
    download_hrefs = (
        [get_attribute(node, "href") for node in elements["a"] if "download" in node.attributes]
        if "download" in elements.attribute_names
        else []
    )
    evidence_by_href: dict[str, str] = {}
    state_changing_counts: dict[str, int] = defaultdict(int)
    next_page = None
    for index in range(len(nodes)) if is_authenticated else _find_significant_anchor_indexes(anchor_attributes):
        attributes = anchor_attributes[index]
        if href := attributes.get("href"):
            text = nodes[index].text().strip()[:MAX_LINK_TEXT_CHARS]
            if evidence := _match_state_change_markup(attributes, text, is_authenticated=is_authenticated):
                evidence_by_href[href] = evidence
                state_changing_counts[href] += 1
            elif next_page is None and _is_next_page_anchor(attributes, text):
                next_page = href
    for placeholder, menu in menus.items():
        index = hrefs.index(placeholder)
        hrefs[index : index + 1] = menu
    link_counts = Counter(hrefs) if evidence_by_href else state_changing_counts
    state_changing_hrefs = {
        href: evidence
        for href, evidence in evidence_by_href.items()
        if state_changing_counts[href] == link_counts[href]
    }
    frames = [get_attribute(node, "src") for node in elements["frame"] + elements["iframe"]]
    refreshes = [target for each in inert_elements for target in _get_refresh_targets(each["meta"])]
    return Anchors(
        hrefs + list(filter(None, frames)) + refreshes, state_changing_hrefs, next_page, download_hrefs, element_hrefs
    )


def _find_significant_anchor_indexes(anchor_attributes: list[dict[str, str | None]]) -> list[int]:
    """Return the indexes of the anchors that may change state or paginate. Reading every anchor's text is too slow."""
    return [
        index
        for index, attributes in enumerate(anchor_attributes)
        if not _SIGNIFICANT_ATTRIBUTES.isdisjoint(attributes)
        or ("?" in (href := attributes.get("href") or "") and _search_non_tracking_query(href))
    ]


def _match_state_change_markup(attributes: dict[str, str | None], text: str, *, is_authenticated: bool) -> str | None:
    """Return the attribute or link text that shows a state change."""
    for name in _METHOD_ATTRIBUTES:
        if name in attributes and (attributes[name] or "").lower() in ("post", "put", "patch", "delete"):
            return name
    for name in _CONFIRM_ATTRIBUTES:
        if name in attributes:
            return name
    if "confirm(" in (attributes.get("onclick") or ""):
        return "onclick"
    has_hint = "nofollow" in (attributes.get("rel") or "") or (
        is_authenticated and "?" in (attributes.get("href") or "")
    )
    return f'link text "{text}"' if is_command_text(text, accepts_single_verb=has_hint) else None


def _is_next_page_anchor(attributes: dict[str, str | None], text: str) -> bool:
    return "next" in (attributes.get("rel") or "").split() or bool(_NEXT_PAGE_TEXT_PATTERN.fullmatch(text.lower()))


def _get_refresh_targets(metas: list[LexborNode]) -> list[str]:
    contents = (
        get_attribute(meta, "content") for meta in metas if get_attribute(meta, "http-equiv").lower() == "refresh"
    )
    return [refresh.target for refresh in map(parse_refresh, contents) if refresh]


def _parse_inert_elements(elements: Elements, depth: int = 0) -> list[Elements]:
    """Parse the contents of `noscript`, `noframes` and declarative shadow roots, which the page's tree omits."""
    texts = (node.text() for node in elements["noscript"] + elements["noframes"])
    fragments = list(filter(_search_link_tag, texts))
    for node in elements["template"]:
        if "shadowrootmode" in node.attrs:
            fragments.append((node.html or "").partition(">")[2].removesuffix("</template>"))
    if not fragments or depth > MAX_SHADOW_ROOT_DEPTH:
        return []
    inert_elements = Elements(LexborHTMLParser("".join(fragments)))
    return [inert_elements, *_parse_inert_elements(inert_elements, depth + 1)]
