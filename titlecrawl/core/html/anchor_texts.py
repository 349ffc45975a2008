"""Extracts the text of a page's links, which names the linked pages. It does not modify the tree."""

import re

from titlecrawl.core.html.anchors import Anchors
from titlecrawl.core.html.elements import Elements
from titlecrawl.core.title_sources import normalize_name
from titlecrawl.core.urls.links import LinkResolver

MAX_ANCHOR_COUNT = 1000

_SECTION_FRAGMENT_PATTERN = re.compile(r"#(?![!/])")  # a link to a section names the section; a hash route names a page
_TRACKING_QUERY_PATTERN = re.compile(r"\?(?:utm_\w+=[^&\t]*+&?)++(?=\t)")


def extract_anchor_texts(elements: Elements, resolver: LinkResolver, anchors: Anchors) -> str:
    """Return a line "URL<tab>text" for each link, outside `nav`, to a sibling page or to a page with a longer path.

    Those are the links of listings and tables of contents. The others, which are most links, are navigation and
    cross-references. The result is one string, since that is cheap to pass between processes.
    """
    menu_ids = {node.mem_id for nav in elements["nav"] for node in nav.css("a")}
    links = [link for link in zip(elements["a"], anchors.element_hrefs, strict=False) if link[0].mem_id not in menu_ids]
    base_url, *link_urls = resolver.resolve_each(["#"] + [href or "#" for _, href in links[:MAX_ANCHOR_COUNT]])
    base_path = base_url.partition("?")[0].rstrip("/")
    base_depth, sibling_prefix = base_path.count("/"), base_path.rpartition("/")[0] + "/"
    lines = []
    for (node, href), url in zip(links, link_urls, strict=False):
        depth = url.partition("?")[0].rstrip("/").count("/")
        if depth < base_depth or (depth == base_depth and not url.startswith(sibling_prefix)):
            continue
        if not (url and href) or href in anchors.state_changing_hrefs or _SECTION_FRAGMENT_PATTERN.search(href):
            continue
        if text := normalize_name(node.text_lexbor()):
            lines.append(f"{url}\t{text}")
    return _TRACKING_QUERY_PATTERN.sub("", "\n".join(lines))
