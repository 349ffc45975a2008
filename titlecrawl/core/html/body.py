"""Splits a page's body into regions, and extracts the text and media of each. This modifies the tree."""

import re
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from titlecrawl.core.blocks import BlockKind, Region
from titlecrawl.core.html.content import COMMENTS_MARK, NODE_SEPARATOR, BodyContent, Section
from titlecrawl.core.html.elements import Elements, select_descendants
from titlecrawl.core.html.media import MediaExtractor
from titlecrawl.core.html.nodes import collapse_whitespace, get_attribute, has_marker

MAX_BREADCRUMB_STEP_COUNT = 8
MAX_BREADCRUMB_STEP_LENGTH = 100
MAX_BREADCRUMB_LENGTH = 5000

_NON_TEXT_TAGS = ("script", "style", "noscript")
_NON_HEADING_SELECTOR = ", ".join((*_NON_TEXT_TAGS, "br", "form"))
_MENU_ROLES = ("navigation", "menu", "menubar")
_LANDMARK_ROLES = ("navigation", "banner", "contentinfo")
_LANDMARK_SELECTORS_BY_TAG = {
    "header": "header:not(article *, section *, aside *)",
    "footer": "footer:not(article *, section *, aside *)",
    "nav": "nav",
}
_BREADCRUMB_SELECTOR = "[class*=readcrumb], [aria-label*=readcrumb], [id*=readcrumb], [itemtype*=readcrumb]"
_BREADCRUMB_STEP_SELECTOR = ":is(a, li, [itemprop~=name], [aria-current])"
_COMMENTS_SELECTOR = "#comments, .comments, .comment-list, #disqus_thread"
_FORM_TEXT_SELECTOR = "form :is(label, legend, button, option, textarea), :is(h2, h3, h4):has(+ form)"
_TEXT_INPUT_TYPES = ("", "text", "email", "password", "tel")
_BREADCRUMB_SEPARATOR_PATTERN = re.compile(r"(?<![^\s\0])[›»>/→](?![^\s\0])")
_PLAIN_BREADCRUMB_PATTERN = re.compile(r"(?<![^\0])(?:[^\0›»>/→]++[\s\0]*+[›»>/→][\s\0]++)++\Z")
_has_word = re.compile(r"\w").search
_DATE_PATTERN = re.compile(r"\d{4}(?:-\d\d){1,2}")


class Body(NamedTuple):
    heading: str | None
    content: BodyContent
    breadcrumb: list[str]
    published: str | None
    form_field_count: int


def extract_body(body: LexborNode, elements: Elements, markup: bytes, media: MediaExtractor) -> Body:
    """Extract the heading, content and breadcrumb of `body`."""
    heading = _extract_heading(elements["h1"][0]) if elements["h1"] else None
    for tag in _NON_TEXT_TAGS:
        for node in elements[tag]:
            node.decompose(recursive=False)
    breadcrumb = _pop_breadcrumb(body) if has_marker(markup, b"readcrumb") else []
    dates = [(BlockKind.DATE, date) for node in elements["time"] if (date := get_attribute(node, "datetime"))]
    published = _get_publication_date(body) if dates else None

    main = body.css_first("main") if elements["main"] else None
    if main is None and elements.filter_by_role(("main",)):
        main = body.css_first("[role=main]")
    if main and main.first_child and main.tag != "body":
        main.decompose(recursive=False)
    else:
        main = body
    for menu in elements["nav"] + elements.filter_by_role(_MENU_ROLES):
        menu.strip_tags(["a[href]"])
    sections = [_pop_section(node, Region.LANDMARK, media) for node in reversed(_select_landmarks(body, elements))]
    if main is not body:
        sections.append(_pop_section(body, Region.SIDEBAR, media))
    sidebars = select_descendants(main, ("aside", "footer", "nav"), elements)
    sections += [_pop_section(node, Region.SIDEBAR, media) for node in reversed(sidebars)]
    sections.append(Section(Region.UNKNOWN, "", "", dates))

    if (comments := main.css_first(_COMMENTS_SELECTOR)) and not comments.css_first("h1"):
        comments.insert_before(COMMENTS_MARK)
    form_texts, form_field_count = [], 0
    if elements["form"]:
        form_field_count = sum(map(_is_text_field, select_descendants(main, ("input", "textarea"), elements)))
        form_texts = [node.text(separator=NODE_SEPARATOR) for node in main.css(_FORM_TEXT_SELECTOR)]
    main_section = _pop_section(main, Region.MAIN, media)
    if heading and not breadcrumb:
        breadcrumb, text = _pop_plain_breadcrumb(main_section.text, heading)
        main_section = main_section._replace(text=text)
    content = BodyContent(main_section, sections, NODE_SEPARATOR.join(form_texts))
    return Body(heading, content, breadcrumb[-MAX_BREADCRUMB_STEP_COUNT:], published, form_field_count)


def _select_landmarks(body: LexborNode, elements: Elements) -> list[LexborNode]:
    selectors = [selector for tag, selector in _LANDMARK_SELECTORS_BY_TAG.items() if elements[tag]]
    selectors += [f"[role={role}]" for role in _LANDMARK_ROLES if elements.filter_by_role((role,))]
    return body.css(f":is({', '.join(selectors)})") if selectors else []


def _pop_section(node: LexborNode, region: Region, media: MediaExtractor) -> Section:
    """Return the content of `node`, and detach it from the tree."""
    node.decompose(recursive=False)
    link_texts = [anchor.text(separator=NODE_SEPARATOR) for anchor in node.css("a:not(a *)")]
    return Section(region, node.text(separator=NODE_SEPARATOR), NODE_SEPARATOR.join(link_texts), media.extract(node))


def _extract_heading(h1: LexborNode) -> str:
    for node in h1.css(_NON_HEADING_SELECTOR):
        node.replace_with(" ")
    return collapse_whitespace(h1.text())


def _pop_breadcrumb(body: LexborNode) -> list[str]:
    """Return the steps of the breadcrumb element and remove them. Anything else in that element is content."""
    for node in body.css(_BREADCRUMB_SELECTOR):
        if not node.css_first("h1") and len(text := node.text(separator=NODE_SEPARATOR)) < MAX_BREADCRUMB_LENGTH:
            for step in node.css(_BREADCRUMB_STEP_SELECTOR):
                step.decompose(recursive=False)
            follows_separator = bool(_BREADCRUMB_SEPARATOR_PATTERN.search(text))
            for child in list(node.iter(include_text=True)):
                has_separator = bool(_BREADCRUMB_SEPARATOR_PATTERN.search(f" {child.text()} "))
                if has_separator or (follows_separator and child.tag == "span"):
                    child.decompose(recursive=False)
                follows_separator = has_separator or (follows_separator and not child.text().strip())
            return _split_breadcrumb(text)
    return []


def _pop_plain_breadcrumb(text: str, heading: str) -> tuple[list[str], str]:
    """Find a breadcrumb without markup that ends in `heading`, such as "Home > Desks", and remove it from `text`."""
    start = text.find(heading)
    leading_text = text[max(0, start - MAX_BREADCRUMB_STEP_COUNT * MAX_BREADCRUMB_STEP_LENGTH) : max(0, start)]
    if not _BREADCRUMB_SEPARATOR_PATTERN.fullmatch(leading_text.rstrip(" \n\t\xa0\0")[-1:]):
        return [], text
    steps = _PLAIN_BREADCRUMB_PATTERN.search(leading_text)
    rest, _, after = text[start + len(heading) :].partition(NODE_SEPARATOR)
    if steps is None or rest.strip():
        return [], text
    return _split_breadcrumb(steps[0] + heading), text[: start - len(steps[0])] + NODE_SEPARATOR + after


def _split_breadcrumb(text: str) -> list[str]:
    steps = (
        step
        for block in text.split(NODE_SEPARATOR)
        for step in _BREADCRUMB_SEPARATOR_PATTERN.split(f" {collapse_whitespace(block)} ")
    )
    return [step.strip()[:MAX_BREADCRUMB_STEP_LENGTH] for step in steps if _has_word(step)]


def _get_publication_date(body: LexborNode) -> str | None:
    """Return the first marked-up date that is not the start of an event."""
    node = body.css_first("time[datetime]:not([itemprop*=start], [class*=start], [class*=event])")
    date = node and _DATE_PATTERN.match(get_attribute(node, "datetime"))
    return date[0] if date else None


def _is_text_field(field: LexborNode) -> bool:
    return field.tag == "textarea" or get_attribute(field, "type").lower() in _TEXT_INPUT_TYPES
