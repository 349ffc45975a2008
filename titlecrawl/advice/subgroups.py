"""The subgroups of a duplicate group. Each has one cause and one action."""

from enum import StrEnum
from typing import Any, NamedTuple

from titlecrawl.core import urls
from titlecrawl.core.urls.default_documents import strip_default_document
from titlecrawl.store.pages import PageRecord


class Cause(StrEnum):
    """In order of precedence, which decides a group's cause if two causes have as many pages."""

    URL_VARIANT = "url_variant"
    PARAMETER = "parameter"
    BROKEN_CANONICAL = "broken_canonical"
    SOFT_404 = "soft_404"
    COPIED_PAGE = "copied_page"
    UNTRANSLATED = "untranslated"
    JAVASCRIPT = "javascript"
    SHARED_TITLE = "shared_title"


class Action(StrEnum):
    REDIRECT = "redirect"
    CANONICAL = "canonical"
    NOINDEX = "noindex"
    RETITLE = "retitle"
    STATUS = "status"


class FixRule(NamedTuple):
    """Subgroups with an equal rule form one fix. Its fields are hashed into the ID of that fix."""

    cause: Cause
    action: Action
    kind: str  # the subtype of the cause; report/advice_messages.py has a message for each
    sections: str = ""  # path prefixes, separated by spaces; empty for a site-wide rule


class Subgroup(NamedTuple):
    rule: FixRule
    edits: list[tuple[PageRecord, str | None]]  # each page, and its target URL or proposed title
    unedited_pages: list[PageRecord]
    evidence: dict[str, Any] = {}  # noqa: RUF012 (never changed)


def is_descendant_url(url: str, parent: str) -> bool:
    """Return whether the path of `url` extends that of `parent`. The root is the parent of no URL."""
    stem = get_path_stem(parent)
    return bool(stem) and get_path_stem(url).startswith(stem + "/")


def get_path_stem(url: str) -> str:
    """Return the path prefix of the descendants of `url`: /docs for both /docs/ and /docs/index.html."""
    return strip_default_document(urls.get_path(url)).rstrip("/")
