"""Extracts a page's title, links and metadata from one parse, as a browser with scripting enabled sees them."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser
from w3lib.encoding import html_to_unicode

from titlecrawl.core import urls
from titlecrawl.core.blocks import CONTENT_VERSION
from titlecrawl.core.html import directives
from titlecrawl.core.html.anchor_texts import extract_anchor_texts
from titlecrawl.core.html.anchors import extract_anchors
from titlecrawl.core.html.body import extract_body
from titlecrawl.core.html.content import compute_digest
from titlecrawl.core.html.directives import DeclaredLink
from titlecrawl.core.html.elements import Elements
from titlecrawl.core.html.forms import compute_gate_form_hash
from titlecrawl.core.html.language import detect_language
from titlecrawl.core.html.media import (
    MediaExtractor,
    extract_contact_links,
    extract_link_targets,
    extract_noscript_images,
)
from titlecrawl.core.html.menu_cache import Menus, has_all_placeholders, replace_cached_menus
from titlecrawl.core.html.nodes import collapse_whitespace, get_attribute, is_html_element, is_in_head
from titlecrawl.core.html.scripts import extract_scripts
from titlecrawl.core.html.search_box import inspect_search_box
from titlecrawl.core.html.title_sources import extract_title_sources
from titlecrawl.core.page import MAX_APP_SHELL_TEXT_LENGTH, Document, Page, ParseResult
from titlecrawl.core.titles import get_match_key, is_challenge_title
from titlecrawl.core.urls.links import LinkResolver
from titlecrawl.core.urls.locales import get_locale
from titlecrawl.core.words.metadata import DATE_META_NAMES

MAX_APP_SHELL_LINK_COUNT = 3
MAX_STUB_DELAY_SECONDS = 30  # a longer refresh is a session timeout or a reload
MAX_STUB_TEXT_BYTES = 200

_SELF_CLOSING_TAG_PATTERN = re.compile(rb"<(title|script|style|textarea|iframe|noscript)\b([^<>]*)/>")
_EXTRACTED_RELATIONS = frozenset(("canonical", "alternate", "next", "prev", "amphtml"))
_MOUNT_POINT_IDS = ("root", "app", "__next", "__nuxt")
_DATE_PATTERN = re.compile(r"\d{4}-\d\d-\d\d")
_JSON_LD_DATE_PATTERN = re.compile(r'"datePublished"\s*:\s*"(\d{4}-\d\d-\d\d)')

type ResolveLinks = Callable[[Iterable[str]], list[str]]


def parse_document(document: Document) -> ParseResult:
    markup, tree, elements, menus = _parse_html(document)
    resolver = LinkResolver(
        _get_base_url(elements, document.url), document.encoding, keep_hash_routes=document.rendered
    )
    resolve = resolver.resolve
    anchors = extract_anchors(elements, menus, is_authenticated=document.is_authenticated)
    links = resolve(anchors.hrefs)
    state_changing_links = zip(
        resolver.resolve_each(anchors.state_changing_hrefs), anchors.state_changing_hrefs.values(), strict=True
    )
    relations = _extract_relations(elements, document, resolve)
    variant_alternates = relations.pop("variant", [])
    titles = [node for node in elements["title"] if is_html_element(node)]
    title = collapse_whitespace(titles[0].text()) if titles else None
    title_in_head = bool(titles) and is_in_head(titles[0])
    metas = _extract_meta_tags(elements)
    scripts = extract_scripts(elements["script"])
    fields = elements["input"]
    has_password_field = any(get_attribute(field, "type").lower() == "password" for field in fields)
    gate_form_hash = compute_gate_form_hash(elements["form"])
    search_box = inspect_search_box(fields, document.url)
    title_sources = extract_title_sources(tree, elements, resolver, document.url)
    anchor_texts = extract_anchor_texts(elements, resolver, anchors)

    link_targets = extract_link_targets(links, resolve(anchors.download_hrefs), document.url)
    link_targets += extract_contact_links(anchors.hrefs) + extract_noscript_images(elements, resolver)
    is_frameset = tree.body is None
    has_empty_mount_point = scripts.has_executable_script and _has_empty_mount_point(tree)

    # From here on the tree is pruned.
    root = tree.body or tree.css_first("frameset") or tree.create_node("body")
    body = extract_body(root, elements, markup, MediaExtractor(elements, markup, resolver))
    digest = compute_digest(body.content, link_targets, body.heading, document.url)
    robots = _extract_robots_directives(document, metas)
    page = Page(
        title=title,
        title_count=len(titles),
        title_in_head=title_in_head,
        h1=body.heading,
        description=collapse_whitespace(metas["description"][0]) if metas["description"] else None,
        lang=(tree.root and collapse_whitespace(get_attribute(tree.root, "lang"))) or None,
        canonical=_get_first(relations["canonical"] or relations["body canonical"]),
        canonical_error=_get_canonical_error(relations),
        noindex="noindex" in robots,
        nofollow="nofollow" in robots,
        alternates="\n".join(relations["alternate"]),
        invalid_alternates="\n".join(
            sorted(set(relations["alternate"]).difference(relations.pop("valid alternate", ())))
        ),
        previous_page=_get_first(relations["prev"]),
        next_page=_get_first(relations["next"] or (resolve([anchors.next_page]) if anchors.next_page else [])),
        breadcrumb="\n".join(body.breadcrumb),
        published=_extract_published_date(metas, scripts.structured_data) or body.published,
        text_language=detect_language(body.content.main.text) if get_locale(document.url) else None,
        content_hash=digest.content_hash,
        structure_hash=digest.structure_hash,
        text_length=digest.text_length,
        form_field_count=body.form_field_count,
        has_password_field=has_password_field,
        has_media=bool(body.content.main.resources),
        has_query_in_search_box=search_box.has_query,
        has_declared_search_box=search_box.is_declared,
        has_scripts=scripts.has_executable_script,
        script_files_hash=scripts.files_hash,
        has_title_script=scripts.can_set_title,
        rendered=document.rendered,
        content_version=CONTENT_VERSION,
        variant_alternates="\n".join(variant_alternates),
        fills_content=scripts.can_fill_content,
        gate_form_hash=gate_form_hash,
    )
    redirect_urls, delayed_refreshes = _resolve_refreshes(document, metas, resolve, page)
    return ParseResult(
        page,
        digest.blocks,
        links,
        head_links=[url for targets in relations.values() for url in targets] + delayed_refreshes,
        state_changing_links={url: evidence for url, evidence in state_changing_links if url},
        scripts=scripts.files,
        refresh_url=_get_first([url for url in redirect_urls[:1] if url != document.url]),
        is_app_shell=not is_frameset and _is_app_shell(page, links, has_empty_mount_point),
        title_sources=title_sources.serialize(),
        anchor_texts=anchor_texts,
    )


def _parse_html(document: Document) -> tuple[bytes, LexborHTMLParser, Elements, Menus]:
    parse = partial(LexborHTMLParser, scripting=True, options=LexborDocumentOptions.WO_EVENTS)
    full_markup = _encode_as_utf8(document)
    markup, menus = (full_markup, {}) if document.is_authenticated else replace_cached_menus(full_markup)
    tree = parse(markup)
    elements = Elements(tree)
    if menus and not has_all_placeholders(elements["nav"], menus):  # a replaced menu was in a script or a comment
        tree = parse(full_markup)
        return full_markup, tree, Elements(tree), {}
    return markup, tree, elements, menus


def _encode_as_utf8(document: Document) -> bytes:
    markup = document.body.removeprefix(BOM_UTF8)
    if document.encoding != "utf-8" and not (document.encoding == "cp1252" and markup.isascii()):
        markup = html_to_unicode(f"charset={document.encoding}", markup)[1].encode(errors="replace")
    if any("xhtml" in value for value in document.get_header_values("content-type")):
        # These tags close themselves in XML, but an HTML parser would take all that follows for their content.
        markup = _SELF_CLOSING_TAG_PATTERN.sub(rb"<\1\2></\1>", markup)
    return markup


def _get_base_url(elements: Elements, url: str) -> str:
    href = _get_first([get_attribute(node, "href") for node in elements["base"] if "href" in node.attrs])
    return (href and urls.resolve_url(href, url)) or url


def _extract_relations(elements: Elements, document: Document, resolve: ResolveLinks) -> dict[str, list[str]]:
    """Return the targets of `link` elements and Link headers, by relation.

    The key of a canonical or alternate outside the head has the prefix "body".
    """
    relations: dict[str, list[str]] = defaultdict(list)
    for link in _iter_declared_links(elements, document):
        for name in link.relations:
            if name in ("next", "prev"):
                relations[name] += resolve([link.href])
            elif name == "amphtml" or (name == "alternate" and "width" in (link.attributes.get("media") or "")):
                relations["variant"] += resolve([link.href])
            elif _is_canonical(name, link) or (name == "alternate" and "hreflang" in link.attributes):
                relations[name if link.in_head else f"body {name}"] += resolve([link.href])
                if (
                    name == "alternate"
                    and link.in_head
                    and directives.is_valid_hreflang(link.attributes["hreflang"] or "")
                ):
                    relations["valid alternate"] += resolve([link.href])
    return relations


def _iter_declared_links(elements: Elements, document: Document) -> Iterator[DeclaredLink]:
    for node in elements["link"]:
        attributes = node.attributes
        relations = (attributes.get("rel") or "").lower().split()
        if (href := attributes.get("href")) and not _EXTRACTED_RELATIONS.isdisjoint(relations):
            yield DeclaredLink(href, relations, attributes, is_in_head(node))
    for link in directives.parse_link_headers(document.get_header_values("link")):
        if target := urls.resolve_url(link.href, document.url):
            yield link._replace(href=target)


def _is_canonical(relation: str, link: DeclaredLink) -> bool:
    return relation == "canonical" and directives.CANONICAL_DISQUALIFYING_ATTRIBUTES.isdisjoint(link.attributes)


def _get_canonical_error(relations: dict[str, list[str]]) -> str | None:
    if len(set(relations["canonical"])) > 1:
        return "conflict"
    return "outside_head" if relations["body canonical"] and not relations["canonical"] else None


def _extract_meta_tags(elements: Elements) -> dict[str, list[str]]:
    metas: dict[str, list[str]] = defaultdict(list)
    for node in elements["meta"]:
        attributes = node.attributes
        content = attributes.get("content") or ""
        if (attributes.get("http-equiv") or "").lower() == "refresh":
            metas["http-equiv refresh"].append(content)
        elif name := attributes.get("name"):
            metas[name.strip().lower()].append(content)
        elif (name := attributes.get("property") or attributes.get("itemprop")) and name.lower() in DATE_META_NAMES:
            metas[name.lower()].append(content)
    return metas


def _extract_robots_directives(document: Document, metas: dict[str, list[str]]) -> set[str]:
    texts = document.get_header_values("x-robots-tag") + [
        text for robot in directives.ROBOT_NAMES for text in metas.get(robot, ())
    ]
    return set().union(*map(directives.parse_robots_directives, texts))


def _resolve_refreshes(
    document: Document, metas: dict[str, list[str]], resolve: ResolveLinks, page: Page
) -> tuple[list[str], list[str]]:
    """Return the refresh targets that are redirects, and those that are links.

    A delayed refresh is a redirect only from a stub, which shows a short notice and nothing else.
    """
    is_stub = page.text_length < MAX_STUB_TEXT_BYTES and not (page.has_media or page.form_field_count)
    max_delay_seconds = MAX_STUB_DELAY_SECONDS if is_stub else 0
    redirect_urls: list[str] = []
    link_urls: list[str] = []
    contents = document.get_header_values("refresh") + metas["http-equiv refresh"]
    for refresh in filter(None, map(directives.parse_refresh, contents)):
        (redirect_urls if refresh.delay_seconds <= max_delay_seconds else link_urls).extend(resolve([refresh.target]))
    return redirect_urls, link_urls


def _extract_published_date(metas: dict[str, list[str]], structured_data: str) -> str | None:
    for name in DATE_META_NAMES:
        if name in metas and (date := _DATE_PATTERN.match(metas[name][0])):
            return date[0]
    match = _JSON_LD_DATE_PATTERN.search(structured_data)
    return match[1] if match else None


def _is_app_shell(page: Page, links: list[str], has_empty_mount_point: bool) -> bool:
    if (
        not page.has_scripts
        or page.text_length >= MAX_APP_SHELL_TEXT_LENGTH
        or is_challenge_title(get_match_key(page.title or ""))
    ):
        return False
    return len(links) <= MAX_APP_SHELL_LINK_COUNT or has_empty_mount_point


def _has_empty_mount_point(tree: LexborHTMLParser) -> bool:
    nodes = [node for node in tree.css("[id]") if (node.id or "").lower() in _MOUNT_POINT_IDS]
    return any(not node.css_first("a, img, h1") for node in nodes + tree.tags("app-root"))


def _get_first(target_urls: list[str]) -> str | None:
    return target_urls[0] if target_urls else None
