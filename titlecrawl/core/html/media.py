"""Extracts the resolved URLs of a page's media, downloads and external links."""

import re
from functools import lru_cache
from urllib.parse import unquote

from selectolax.lexbor import LexborNode

from titlecrawl.core import urls
from titlecrawl.core.blocks import BlockKind
from titlecrawl.core.html.elements import Elements
from titlecrawl.core.html.nodes import has_marker
from titlecrawl.core.urls.links import LinkResolver
from titlecrawl.core.urls.segments import strip_extension

type Resource = tuple[BlockKind, str]

MAX_EXTENSION_CHARS = 8

_MEDIA_TAGS = ("img", "iframe", "frame", "source", "video", "audio", "embed", "object", "svg")
_MEDIA_ATTRIBUTES = frozenset(  # these make any element a media element
    "background data-background data-background-image data-bg data-src data-srcset videoid data-videoid".split()  # noqa: SIM905
)
_URL_ATTRIBUTES = frozenset(("src", "srcset", "data", "poster", "background", "videoid", "data-videoid"))
_NON_URL_HREF = "javascript:"  # resolves to "", from the cache
_CONTACT_SCHEMES = ("mailto:", "tel:")
_find_markup_sources = re.compile(r"""<img\s[^>]*?\bsrc=["']([^"']+)""").findall
_is_url_like = re.compile(r"\S*/\S*|\S+\.[a-zA-Z]\w{1,4}").fullmatch
_find_srcset_urls = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+|[^,]*)").findall
_find_css_urls = re.compile(r"""url\(\s*["']?([^"')]+)""").findall
# An "edit this page" link leads to the page's source, which is not a download.
_has_extension = re.compile(r"\.(?!(?:mdx?|rst|adoc)$)(?:[a-z][a-z\d]{0,4}|7z|3gp)$", re.IGNORECASE).search


def get_attribute_selectors(elements: Elements, markup: bytes) -> list[str]:
    """Return the selectors for the media of a page that are not in a media element."""
    selectors = [f"[{name}]" for name in _MEDIA_ATTRIBUTES & elements.attribute_names]
    if "style" in elements.attribute_names and has_marker(markup, b"url("):
        selectors.append('[style*="url("]')
    if "shadowrootmode" in elements.attribute_names:
        selectors.append("template[shadowrootmode]")
    return [*selectors, "[src]"] if has_marker(markup, b"<amp-") else selectors


class MediaExtractor:
    """Finds media in the subtrees of one page. Each selector costs time, so absent tags are left out of it."""

    def __init__(self, elements: Elements, markup: bytes, resolver: LinkResolver) -> None:
        selectors = [tag for tag in _MEDIA_TAGS if elements[tag]] + (["input[src]"] if elements["input"] else [])
        # A selector list is faster than `:is`, but it returns an element once for each selector that matches it.
        attribute_selectors = get_attribute_selectors(elements, markup)
        self._selector = ", ".join(selectors + attribute_selectors)
        if attribute_selectors:
            self._selector = f":is({self._selector})"
        self._resolver = resolver

    def extract(self, root: LexborNode) -> list[Resource]:
        nodes = root.css(self._selector) if self._selector else []
        sources = [source for node in nodes for source in _extract_sources(node)]
        if not sources:
            return []
        resolved = self._resolver.resolve_each(
            [source.strip() if source[0] != "<" else _NON_URL_HREF for _, source in sources]
        )
        return [(kind, _strip_scheme(url) or source) for (kind, source), url in zip(sources, resolved, strict=True)]


def extract_link_targets(links: list[str], download_urls: list[str], page_url: str) -> list[Resource]:
    """Return the downloads and external links among `links`. A share link, which quotes `page_url`, is left out."""
    origin, page_path = urls.get_origin(page_url) + "/", strip_extension(unquote(urls.get_path(page_url))).strip("/")
    targets = [(BlockKind.DOWNLOAD, _strip_scheme(link)) for link in (*download_urls, *filter(_is_download, links))]
    for link in [link for link in links if not link.startswith(origin)]:
        target, decoded_link = _parse_external_link(link, origin)
        if target and not (page_path and page_path in decoded_link):
            targets.append(target)
    return targets


def extract_contact_links(hrefs: list[str]) -> list[Resource]:
    """Return the email addresses and phone numbers that `hrefs` link."""
    return [
        (BlockKind.EXTERNAL_LINK, href.partition("?")[0])
        for href in hrefs
        if ":" in href and href.startswith(_CONTACT_SCHEMES)
    ]


def extract_noscript_images(elements: Elements, resolver: LinkResolver) -> list[Resource]:
    """Return the images inside `noscript` elements, which are the fallback of some lazy loaders."""
    sources = [source for node in elements["noscript"] for source in _find_markup_sources(node.text())]
    return [(BlockKind.MEDIA_VARIANT, _strip_scheme(url)) for url in resolver.resolve(sources)] if sources else []


def _extract_sources(node: LexborNode) -> list[Resource]:
    """Return every URL of a media element, the one that it displays first. Inline markup stands for itself."""
    tag, attributes = node.tag, node.attributes
    if tag in ("svg", "template") or "srcdoc" in attributes:
        return [(BlockKind.EMBED, node.html or "<svg>")]
    names = _filter_source_attributes(tuple(attributes))
    if tag == "img" and names == ["src"]:  # most media
        return [(BlockKind.IMAGE, source)] if (source := attributes["src"]) else []
    sources = []
    for name in names:
        if not (value := attributes[name]):
            continue
        if name == "style":
            sources += _find_css_urls(value)
        elif name.endswith("srcset"):
            sources += _find_srcset_urls(value)
        elif name in _URL_ATTRIBUTES or "src" in name or _is_url_like(value):
            sources.append(value)
    if not sources:
        return []
    primary = attributes.get("data-src") or attributes.get("data-lazy-src") or attributes.get("src") or sources[0]
    if tag == "source" and "src" not in attributes:
        kind = BlockKind.MEDIA_VARIANT
    else:
        kind = BlockKind.IMAGE if tag == "img" or tag not in _MEDIA_TAGS else BlockKind.EMBED
    return [(kind, primary)] + [(BlockKind.MEDIA_VARIANT, source) for source in sources if source != primary]


@lru_cache(maxsize=256)
def _filter_source_attributes(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if name == "style" or name in _URL_ATTRIBUTES or name.startswith("data-")]


@lru_cache(maxsize=1000)
def _parse_external_link(link: str, origin: str) -> tuple[Resource | None, str]:
    """Return the resource for `link`, or None if it is on the site of `origin`, and `link` percent-decoded."""
    is_external = urls.get_site_key(link) != urls.get_site_key(origin)
    return (BlockKind.EXTERNAL_LINK, _strip_scheme(link)) if is_external else None, unquote(link)


@lru_cache(maxsize=20_000)
def _is_download(link: str) -> bool:
    return bool(_has_extension(strip_extension(urls.get_path(link)[-MAX_EXTENSION_CHARS:])))


def _strip_scheme(url: str) -> str:
    """Return `url` without its scheme and "www.", so that variants of a host have equal records."""
    return url.partition("://")[2].removeprefix("www.")
