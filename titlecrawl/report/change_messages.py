"""Formats the edit results and the page changes since a baseline crawl."""

from itertools import islice

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.audit.deployment.edit_results import EditStatus
from titlecrawl.core.text import truncate_text
from titlecrawl.report.formatting import format_count, format_url
from titlecrawl.store.edit_results import EditResult
from titlecrawl.store.page_changes import HOME_PAGE_SECTION, ChangeKind, ChangePattern, ChangeSummary, PageChange

MAX_QUOTED_LENGTH = 80

EDIT_STATUS_LABELS = {
    EditStatus.DIFFERENT: "Changed, but not as advised",
    EditStatus.PENDING: "Pending",
    EditStatus.UNCHECKED: "Unchecked",
    EditStatus.APPLIED: "Applied",
}
CHANGE_KIND_LABELS = {
    ChangeKind.DEINDEXED: "deindexed",
    ChangeKind.TITLE_CHANGED: "retitled",
    ChangeKind.REMOVED: "removed",
    ChangeKind.ADDED: "added",
}

_ADVICE_BY_ACTION = {
    "redirect": "301 to {}",
    "canonical": "canonical to {}",
    "noindex": "noindex",
    "status": "404",
}
# Each predicate follows a plural subject.
_PREDICATE_BY_PATTERN_KIND = {
    "title_removed": "were removed",
    "site_name_removed": "lost the site name",
    "site_name_added": "gained the site name",
    "noindex": "became noindex",
    "canonical": "are now canonicalised",
    "redirect": "now redirect",
}


def format_edit_counts(audit: AuditResult) -> str | None:
    """Return the number of the baseline's edits with each status, or None if it has no edits."""
    if not (audit.edit_results and (counts := audit.edit_results.counts)):
        return None
    return f"Edits of the baseline: {', '.join(f'{counts[status]:,} {status}' for status in EditStatus)}."


def list_different_edits(audit: AuditResult, max_count: int) -> list[str]:
    """Return a description of up to `max_count` edited URLs that changed, but not as advised."""
    results = audit.edit_results.iter_by_status(EditStatus.DIFFERENT) if audit.edit_results else iter(())
    return [_format_edit_result(result, audit.site.scope.root_url) for result in islice(results, max_count)]


def _format_edit_result(result: EditResult, base_url: str) -> str:
    """Return the advice of `result` and the response that its URL gave instead."""
    if result.action == "retitle":
        advice = f"title {_quote_text(result.to)}" if result.to else "a unique title"
    else:
        advice = _ADVICE_BY_ACTION[result.action].format(result.to and _shorten_url(result.to, base_url))
    actual = truncate_text(result.actual or "", 2 * MAX_QUOTED_LENGTH)
    return f"{_shorten_url(result.url, base_url)}: expected {advice}, found {actual}"


def format_page_change_counts(audit: AuditResult) -> str | None:
    """Return the number of pages with each kind of change, or None if the baseline is not a crawl."""
    if audit.page_changes is None:
        return None
    counts = audit.page_changes.counts
    clauses = [f"{counts[kind]:,} {label}" for kind, label in CHANGE_KIND_LABELS.items() if counts[kind]]
    return f"Pages since the baseline: {', '.join(clauses) or 'no change'}."


def list_page_change_summaries(audit: AuditResult, max_count: int) -> list[str]:
    """Return up to `max_count` sentences such as "81 titles under /blog/ lost the site name", with no full stop."""
    summaries = audit.page_changes.list_summaries(max_count) if audit.page_changes else []
    return [_format_summary(summary, audit.site.scope.root_url) for summary in summaries]


def _format_summary(summary: ChangeSummary, base_url: str) -> str:
    example = summary.example
    if summary.page_count == 1:
        is_home_page = summary.section == HOME_PAGE_SECTION
        return f"{'The home page' if is_home_page else _shorten_url(example.url, base_url)} {_describe_change(example)}"
    subject = format_count(summary.page_count, "title" if example.change == ChangeKind.TITLE_CHANGED else "page")
    location = "at the top level" if summary.section == "/" else f"under {_shorten_url(summary.section, base_url)}"
    return f"{subject} {location} {_describe_pattern(summary.pattern, example.change)}"


def _describe_change(change: PageChange) -> str:
    after = truncate_text(change.after or "", MAX_QUOTED_LENGTH)
    match change.change:
        case ChangeKind.TITLE_CHANGED if not change.after:
            return "lost its title"
        case ChangeKind.TITLE_CHANGED:
            return f"was retitled from {_quote_text(change.before or '')} to {_quote_text(change.after or '')}"
        case ChangeKind.ADDED:
            return "was added"
        case kind:
            return f"was {kind} ({after})"


def _describe_pattern(pattern: ChangePattern, change_kind: str) -> str:
    removed, added = _quote_text(pattern.removed_text), _quote_text(pattern.added_text)
    match pattern:
        case ChangePattern("same_title"):
            return f"changed to {added}"
        case ChangePattern("segments", _, ""):
            return f"lost {removed}"
        case ChangePattern("segments", "", _):
            return f"gained {added}"
        case ChangePattern("segments"):
            return f"changed {removed} to {added}"
        case ChangePattern(""):
            return "changed" if change_kind == ChangeKind.TITLE_CHANGED else f"were {change_kind}"
        case _:
            return _PREDICATE_BY_PATTERN_KIND[pattern.kind]


def _quote_text(text: str) -> str:
    return f"“{truncate_text(text, MAX_QUOTED_LENGTH)}”"


def _shorten_url(url: str, base_url: str) -> str:
    return truncate_text(format_url(url, base_url), MAX_QUOTED_LENGTH)
