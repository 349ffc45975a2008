"""Parses a menu once, however many pages repeat it. On a large site it is often most of a page's elements.

A `nav` that has been seen before, byte for byte, and contains only ordinary links is replaced by one placeholder link,
followed by the text, media and form controls that it has outside its links.
"""

import re
import string
from functools import lru_cache
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode
from xxhash import xxh3_128_intdigest

from titlecrawl.core.html.anchors import extract_anchors
from titlecrawl.core.html.elements import Elements
from titlecrawl.core.html.media import get_attribute_selectors

MIN_MENU_BYTES = 2000  # a smaller menu is as quick to parse
MAX_MENUS_PER_PAGE = 3
MAX_CACHE_ENTRY_COUNT = 1000

_PLACEHOLDER_HREF = "titlecrawl-menu:{}"
_TAG_PATTERN = re.compile(rb"</?([a-zA-Z][^\s/>]*)")
_NESTING_TOKEN_PATTERN = re.compile(rb"</?(?!path|use)\w+|<!--|-->")  # an icon's shapes may close themselves
# None of these affects a page's metadata, or how the following markup is parsed.
_CACHEABLE_TAGS = frozenset(
    b"ul ol li a div span p i b em strong small img br hr label svg path use h2 h3 h4 form input button".split()
)
_UNCACHEABLE_SELECTOR = "[role=main], [itemprop~=name], [itemprop~=headline], input[src], a :is(form, input, button)"

type Menus = dict[str, list[str]]  # the hrefs that each placeholder link replaces

_seen_menu_hashes: dict[int, bool] = {}


def replace_cached_menus(markup: bytes) -> tuple[bytes, Menus]:
    menus: Menus = {}
    end = 0
    for index in range(MAX_MENUS_PER_PAGE):
        start = markup.find(b"<nav", end)
        if start < 0 or (end := markup.find(b"</nav>", start)) < 0:
            break
        menu = markup[start:end]
        if len(menu) >= MIN_MENU_BYTES and _is_repeated_menu(menu) and (parsed := _parse_menu(menu)):
            placeholder = _PLACEHOLDER_HREF.format(index)
            menus[placeholder], content = parsed
            replacement = f'<nav><a href="{placeholder}"></a>{content}'.encode()
            markup, end = markup[:start] + replacement + markup[end:], start + len(replacement)
    return markup, menus


def has_all_placeholders(navs: list[LexborNode], menus: Menus) -> bool:
    links = (nav.first_child for nav in navs)
    return menus.keys() <= {link.attrs.get("href") for link in links if link and link.tag == "a"}


def _is_repeated_menu(menu: bytes) -> bool:
    """Record `menu`, and return whether it was seen before. A menu that highlights the current page never repeats."""
    if len(_seen_menu_hashes) > MAX_CACHE_ENTRY_COUNT:
        _seen_menu_hashes.clear()
    key = xxh3_128_intdigest(menu)
    _seen_menu_hashes[key] = key in _seen_menu_hashes
    return _seen_menu_hashes[key]


@lru_cache(maxsize=32)
def _parse_menu(menu: bytes) -> tuple[list[str], str] | None:
    """Return the hrefs of `menu` and markup for its content outside links, or None if it cannot be replaced."""
    outer, *inner = _TAG_PATTERN.findall(menu)
    if outer != b"nav" or not _CACHEABLE_TAGS.issuperset(inner) or b"readcrumb" in menu:
        return None
    # The parser may repair invalid markup differently in the context of a page.
    tree = LexborHTMLParser(menu + b"</nav>")
    as_parsed = (tree.body.inner_html or "").encode() if tree.body else b""
    if _NESTING_TOKEN_PATTERN.findall(as_parsed) != _NESTING_TOKEN_PATTERN.findall(menu + b"</nav>"):
        return None
    elements = Elements(tree)
    anchors = extract_anchors(elements, {}, is_authenticated=False)
    if (
        not (anchors.hrefs and tree.body)
        or anchors.state_changing_hrefs
        or anchors.next_page
        or anchors.download_hrefs
        or get_attribute_selectors(elements, menu)
        or tree.css_first(_UNCACHEABLE_SELECTOR)
    ):
        return None
    return anchors.hrefs, _serialize_unlinked_content(tree.body)


def _serialize_unlinked_content(body: LexborNode) -> str:
    """Return markup with only the media, text nodes and form controls that `body` has outside its links."""
    body.strip_tags(["a[href]"])
    media = body.css("img, svg")
    content = [node.html or "" for node in media]
    for node in media:
        node.decompose(recursive=False)
    for node in [node for node in body.traverse(include_text=True) if node.is_text_node]:
        if (text := node.text_content or "").strip(string.whitespace):
            content.append(f"<i>{escape(text)}</i>")
        node.decompose(recursive=False)
    content += [node.html or "" for node in body.css(":is(form, input, button):not(form *, button *)")]
    return "".join(content)
