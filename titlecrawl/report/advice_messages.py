"""Formats the instruction and the evidence of each fix."""

from functools import lru_cache
from typing import Any
from urllib.parse import unquote

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.advice.fixes import Fix
from titlecrawl.advice.subgroups import Action, Cause
from titlecrawl.advice.title_sources import NO_SOURCE, TITLE_SOURCES, SourceRole
from titlecrawl.core.text import truncate_text
from titlecrawl.report.formatting import format_count, format_list, format_url

MAX_LISTED_PARAMETER_COUNT = 12

CAUSE_LABELS: dict[str, str] = {
    Cause.URL_VARIANT: "URL variants",
    Cause.PARAMETER: "Query parameters",
    Cause.BROKEN_CANONICAL: "Broken canonical",
    Cause.SOFT_404: "Soft 404",
    Cause.COPIED_PAGE: "Duplicate content",
    Cause.UNTRANSLATED: "Untranslated title",
    Cause.JAVASCRIPT: "Title set by JavaScript",
    Cause.SHARED_TITLE: "Different pages with the same title",
}
PREFERRED_URL_REASONS = {
    "home": "it is the home page",
    "clicks": "it has the most clicks",
    "working_canonical": "its canonical is valid",
    "canonical": "other pages declare it as their canonical",
    "hreflang": "hreflang annotations point to it",
    "sitemap": "the sitemap lists it",
    "edition": "its locale matches the language of the content",
    "version": "it is the newest stable version",
    "date": "it was published first",
    "links": "it has the most inlinks",
    "words": "it is descriptive, with words rather than an ID",
    "plainest": "it is the simplest",
    "parent": "the other URLs are variants of it",
    "content": "it is the only one with unique content",
    "title": "the title describes it best",
    "none": "every page needs an edit",
}
_URL_DIFFERENCES = {
    "scheme": "protocol (HTTP or HTTPS)",
    "www": "the www subdomain",
    "slash": "a slash",
    "case": "letter case",
    "extension": "a file extension such as .html",
}
_DIFFERENCE_NOUNS: dict[str, tuple[str, str]] = {
    "main": ("text block in the main content", "text blocks in the main content"),
    "comments": ("text block in the comments", "text blocks in the comments"),
    "sidebar": ("text block outside the main content", "text blocks outside the main content"),
    "landmark": ("text block in the header or footer", "text blocks in the header or footer"),
    "image": ("image", "images"),
    "embed": ("embedded object", "embedded objects"),
    "media_variant": ("alternative media URL", "alternative media URLs"),
    "download": ("download", "downloads"),
    "external_link": ("external link", "external links"),
    "date": ("date", "dates"),
}
_CANONICAL_ERRORS = {
    "outside_head": "is outside the <head>",
    "conflict": "conflicts with another canonical on the page",
    "loop": "is part of a canonical loop",
    "error": "points to a URL that returns an error or is blocked by robots.txt",
    "noindex": "points to a noindex page",
    "mismatch": "points to a page with different content",
}
_DUPLICATE_CONTENT_EVIDENCE = {
    "edition": "The same content, in one language, appears under several locales.",
    "regional": "The same content is published for different locales.",
    "declared_variant": "Another page declares this URL as its AMP or mobile alternate.",
    "version": "The same content appears in several versions.",
    "view": "The same content appears at a URL and at its subpaths.",
}
_NOINDEX_EVIDENCE = {
    "search": "The page lists internal search results, and has no unique content.",
    "form": "The page adds only a form, and has no unique content.",
    "attachment": "The page shows only an image, and has no unique content.",
}

# Keyed by the fix's cause and kind. {parameters} is the list of its query parameters.
_INSTRUCTIONS: dict[str, dict[str, str]] = {
    Cause.SOFT_404: {
        "error_page": "Return status 404 or 410 for pages that do not exist, and update the internal links to them.",
    },
    Cause.SHARED_TITLE: {
        "search": "Add noindex to the template of internal search results.",
        "form": "Add noindex to the template of pages that contain only a form.",
        "attachment": "Add noindex to the template of attachment pages, which contain only an image.",
    },
    Cause.PARAMETER: {
        "first_page": "Add rel=canonical to URLs with {parameters}, pointing to the URL without that parameter, "
        "and update internal links to match. Leave the other paginated pages as they are.",
        "view": "Add rel=canonical to URLs with {parameters}, pointing to the main URL of the same page or listing.",
        "variant_title": "Change the title template of URLs with {parameters} so that it names their sort order, "
        "filter or query. If these URL variants should not appear in search results, add noindex to them instead.",
        "same_page": "Where several query strings return the same page, "
        "add rel=canonical pointing to the preferred URL.",
    },
    Cause.COPIED_PAGE: {
        "edition": "Add rel=canonical to untranslated pages, pointing to the page in the original language, "
        "until they are translated.",
        "version": "Where a page is unchanged between versions, "
        "add rel=canonical pointing to the newest stable version that has the same content.",
        "declared_variant": "Add rel=canonical to AMP and mobile pages, pointing to the page that declares them.",
        "view": "Add rel=canonical to pages that duplicate their parent page, pointing to the parent.",
        "regional": "Add the language or region to the title of each localised page, "
        "or link the pages to each other with hreflang.",
    },
    Cause.BROKEN_CANONICAL: {
        "copy": "Give each duplicate page a single rel=canonical in the <head>, pointing to the original page.",
        "title": "Give each page a unique title, and replace its broken canonical "
        "with a single self-referencing canonical in the <head>.",
    },
    Cause.UNTRANSLATED: {
        "title": "Translate each title into the language of its page, and link the translations with hreflang.",
    },
    Cause.JAVASCRIPT: {
        "title": "Put the title that JavaScript now sets into the server's HTML, "
        "because not every crawler renders JavaScript.",
    },
}


@lru_cache(maxsize=256)
def format_instruction(fix: Fix) -> str:
    """Return the change that `fix` makes, the number of URLs to edit, and an example."""
    return f"{describe_change(fix)} {_describe_edits(fix)}"


def get_fix_label(fix: Fix) -> str:
    return "No unique content" if fix.action is Action.NOINDEX else CAUSE_LABELS[fix.cause]


def format_rule_instruction(audit: AuditResult, rule_id: int) -> str:
    return format_instruction(audit.fix_by_rule.get(rule_id) or audit.accepted_fix_by_rule[rule_id])


def format_fix_evidence(fix: Fix) -> str:
    return format_evidence(fix.cause, fix.evidence, fix.example.url)


def format_evidence(cause: str, evidence: dict[str, Any], base_url: str) -> str:
    """Return the evidence for a subgroup's `cause`, followed by its preferred URL if it has one."""
    finding = _describe_finding(cause, evidence)
    if "keep" not in evidence:
        return finding
    reason = PREFERRED_URL_REASONS[evidence["keep_reason"]]
    return f"{finding} The preferred URL is {format_url(evidence['keep'], base_url)} because {reason}."


def describe_change(fix: Fix) -> str:
    """Return the instruction for `fix`, without its URL count and example."""
    sentences = [_describe_action(fix)]
    if fix.is_sample:
        sentences.append("Apply this as a rule: the crawl only sampled these URLs, so the listed edits are examples.")
    if fix.may_be_disallowed and fix.action in (Action.NOINDEX, Action.CANONICAL):
        sentences.append("Check that robots.txt allows these URLs, or search engines cannot see the change.")
    return " ".join(sentences)


def _describe_action(fix: Fix) -> str:
    if template := _INSTRUCTIONS.get(fix.cause, {}).get(fix.kind):
        return template.format(parameters=format_list(_format_parameters(fix.names) or ["a query string"], "or"))
    if fix.cause is Cause.URL_VARIANT:
        variants = f"URLs that differ only by {_URL_DIFFERENCES[fix.kind]}"
        if fix.action is Action.CANONICAL:
            return f"Add rel=canonical to {variants}, pointing to the preferred URL."
        return f"Redirect (301) {variants} to the preferred URL, and update internal links to match."
    if fix.action is Action.REDIRECT:
        return "Redirect (301) each duplicate page to the original page."
    if fix.action is Action.CANONICAL:
        return "Add rel=canonical to each duplicate page, pointing to the original page."
    return _describe_section_conflict(fix) + _describe_retitle(fix)


def _format_parameters(names: list[str]) -> list[str]:
    return [f"?{unquote(name)}" for name in names[:MAX_LISTED_PARAMETER_COUNT]]


def _describe_section_conflict(fix: Fix) -> str:
    sections = [unquote(section) for section in fix.sections.split() if "#" not in section]
    sections = [section for section in sections if not all(other.startswith(section) for other in sections)]
    return f"Pages under {format_list(sections)} share titles. " if len(sections) == 2 else ""


def _describe_retitle(fix: Fix) -> str:
    sources = [source for source in TITLE_SOURCES if source.name in fix.names]
    if not sources or fix.kind == NO_SOURCE:
        instruction = f"Write a unique, descriptive title for {'each' if fix.edit_count > 1 else 'the'} page."
        labels = [source.label for source in sources]
        return f"{instruction} Some have a proposal, from the {format_list(labels, 'or')}." if labels else instruction
    main_source = next((source for source in sources if source.name == fix.kind), None)
    other_labels = [source.label for source in sources if source is not main_source]
    if main_source is None:
        return f"Give each page a unique title, based on its {format_list(other_labels, 'or')}."
    is_one_section = fix.sections.count("/") > 1 and not {" ", "#"} & set(fix.sections)
    template = f" in the {unquote(fix.sections)} template" if is_one_section else ""
    if main_source.role is SourceRole.QUALIFIER:
        instruction = f"Add the {main_source.label} to the title{template}."
    else:
        instruction = f"Use the {main_source.label} as the title{template}."
    if other_labels:
        instruction += f" Where that gives no unique title, use the {format_list(other_labels, 'or')}."
    return instruction


def _describe_edits(fix: Fix) -> str:
    """Return how many URLs `fix` edits, their URL pattern if any, and one example."""
    edit, is_single_edit = fix.example, fix.edit_count == 1
    url, title = format_url(edit.url, edit.url), truncate_text(edit.title)
    pattern = f" matching {unquote(fix.pattern)}" if fix.pattern else ""
    extent = "1 URL needs this edit" if is_single_edit else f"{fix.edit_count:,} URLs{pattern} need this edit"
    if edit.target is None:
        return f"{extent}{':' if is_single_edit else ', such as'} {url} (current title “{title}”)."
    if fix.action is Action.RETITLE:
        example = f"change the title of {url} from “{title}” to “{truncate_text(edit.target)}”"
    else:
        verb = "redirect" if fix.action is Action.REDIRECT else "canonicalise"
        example = f"{verb} {url} to {format_url(edit.target, edit.url)}"
    return f"{extent}{':' if is_single_edit else '. For example,'} {example}."


def _describe_finding(cause: str, evidence: dict[str, Any]) -> str:
    kind = evidence["kind"]
    if cause == Cause.URL_VARIANT:
        return f"The same content appears at URLs that differ only by {_URL_DIFFERENCES[kind]}."
    if cause == Cause.PARAMETER and evidence["action"] != Action.RETITLE:
        parameters = format_list(_format_parameters(evidence["names"]) or ["an empty or reordered query string"])
        if kind == "first_page":
            return f"The first page of a paginated listing appears at URLs that differ only by {parameters}."
        return f"URLs that differ only by {parameters} return the same page, or the same listing sorted or filtered."
    if cause == Cause.BROKEN_CANONICAL:
        return f"The canonical ({evidence['canonical']}) {_CANONICAL_ERRORS[evidence['canonical_error']]}."
    if cause == Cause.SOFT_404:
        if evidence["proof"] == "nonexistent_url":
            return "A nonexistent URL returned the same page with status 200."
        return "The page shows a not-found message, but returns status 200."
    if cause == Cause.UNTRANSLATED:
        languages = format_list(evidence["languages"] or ["several languages"])
        return f"The pages are in {languages}, but have the same title."
    if cause == Cause.JAVASCRIPT:
        if not evidence["url"]:
            return "These pages load scripts that changed the title of every page that was rendered."
        return f"JavaScript changes the title of {evidence['url']} to “{truncate_text(evidence['title'])}”."
    if cause == Cause.COPIED_PAGE:
        return _DUPLICATE_CONTENT_EVIDENCE.get(kind, "The same content appears at unrelated URLs.")
    if evidence["action"] == Action.NOINDEX:
        return _NOINDEX_EVIDENCE[kind]
    if "near_duplicates" in evidence:
        return _describe_near_duplicates(evidence)
    if evidence["heading_count"] > 1:
        return f"The pages have {evidence['heading_count']:,} different H1s, so they are not duplicate content."
    if not evidence["has_records"]:
        return "An earlier release crawled these pages without recording all their content. Recheck to compare them."
    return "The pages have different content, or there is no proof that they are duplicate content."


def _describe_near_duplicates(evidence: dict[str, Any]) -> str:
    url, other_url = (format_url(full_url, full_url) for full_url in evidence["near_duplicates"])
    if not evidence["differences"]:
        return (
            f"{url} and {other_url} are 100% similar, but may diverge: they are listings, locales, versions, "
            "values of a parameter that selects pages, or rendered by JavaScript."
        )
    differences = [format_count(count, *_DIFFERENCE_NOUNS[name]) for name, count in evidence["differences"].items()]
    return (
        f"{url} and {other_url} are {min(evidence['similarity'], 99)}% similar. "
        f"They differ in {format_list(differences)}. If that difference does not matter, merge them instead."
    )
