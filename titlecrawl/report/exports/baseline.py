"""Writes a baseline file for version control: report.json's groups, sorted, with one URL per line for diffs."""

import json
from typing import TextIO

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.advice.subgroups import Cause
from titlecrawl.audit.baseline import REPORT_FORMAT
from titlecrawl.store.results import GroupRow, ResultStore


def is_blocked_by_gate(audit: AuditResult) -> bool:
    """Return whether `audit` failed its gate and `save_baseline` is its `baseline`, so that a retry would pass."""
    return bool(audit.gate.violations) and audit.audit_config.options.updates_baseline


def write_baseline(audit: AuditResult, file: TextIO) -> None:
    results = audit.results
    # Sorted by title, because a group that grows would move if sorted by size.
    groups = sorted(results.iter_groups(), key=lambda group: (group.title, group.id))
    baseline = {
        "format": REPORT_FORMAT,
        "site": audit.site.scope.root_url,
        "bounds": audit.crawl_config.get_bounds(),
        "complete": audit.coverage.is_complete,
        "pages": audit.coverage.page_count,
        "duplicates": [_serialize_group(results, group) for group in groups],
        "indexable": 0 if audit.is_staging else audit.page_results.indexable_count,
    }
    json.dump(baseline, file, ensure_ascii=False, indent=2)
    file.write("\n")


def _serialize_group(results: ResultStore, group: GroupRow) -> dict[str, object]:
    """Return the baseline entry of `group`. A later audit uses `keep` to detect that the preferred URL was removed."""
    preferred_url_field = (
        {}
        if group.keep_reason == "none" or results.list_subgroups(group.id)[0].cause == Cause.SOFT_404
        else {"keep": group.keep}
    )
    return {
        "id": group.id,
        "title": group.title,
        **preferred_url_field,
        "urls": [url for _, url in results.iter_group_members(group.id)],
    }
