"""Builds report.html's rows for the edit results and the page changes. Each row starts with its URL."""

from collections.abc import Iterator

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.report.change_messages import EDIT_STATUS_LABELS
from titlecrawl.report.html.display_text import truncate_optional_text
from titlecrawl.store.page_changes import ChangeKind


def iter_baseline_lists(audit: AuditResult) -> Iterator[tuple[str, Iterator[list[str]]]]:
    """Yield the name and the rows of a list for each edit status and each kind of page change."""
    if audit.edit_results and audit.page_changes:
        for status in EDIT_STATUS_LABELS:
            results = audit.edit_results.iter_by_status(status)
            yield (
                f"editResults.{status}",
                ([row.url, row.action, *map(truncate_optional_text, (row.to, row.actual))] for row in results),
            )
        for kind in ChangeKind:
            changes = audit.page_changes.iter_changes(kind)
            yield (
                f"pageChanges.{kind}",
                ([row.url, *map(truncate_optional_text, (row.before, row.after))] for row in changes),
            )
