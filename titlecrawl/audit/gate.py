"""Evaluates the option `fail_on`, which fails a run for the findings that it lists."""

from collections import Counter
from typing import NamedTuple

from titlecrawl.audit.changes import BaselineComparison
from titlecrawl.audit.config import AuditConfig
from titlecrawl.audit.coverage import Coverage
from titlecrawl.audit.fields import COMPARED_FIELDS
from titlecrawl.audit.new_titles import NewTitleResults
from titlecrawl.store.page_results import PageResultStore
from titlecrawl.store.results import GroupRow, ResultStore


class Violation(NamedTuple):
    name: str  # a value of `fail_on`, or "incomplete", "too_few_pages" or "site_noindex"
    count: int  # type: ignore[assignment]
    expected_count: int = 0


class Gate:
    def __init__(
        self,
        config: AuditConfig,
        coverage: Coverage,
        page_results: PageResultStore,
        results: ResultStore,
        new_titles: NewTitleResults,
        changes: BaselineComparison | None,
        *,
        has_turned_noindex: bool,
    ) -> None:
        self._fail_on = config.options.fail_on or []
        self.violations: list[Violation] = []
        if not self._fail_on:
            return
        counts: Counter[str] = Counter()
        counts["duplicates" if "duplicates" in self._fail_on else "new"] = sum(
            map(self.is_violation, results.iter_groups())
        )
        counts["new_titles"] = new_titles.violation_count
        if changes:
            counts["regressions"] = changes.regression_count
            counts.update(changes.page_changes.counts if changes.page_changes else {})
        for field in COMPARED_FIELDS:
            counts[field.key] = results.count_field_duplicates(field.name)
        for _, check_names, page_count in page_results.count_checks():
            counts.update(dict.fromkeys(check_names.split(), page_count))
        self.violations = [Violation(name, counts[name]) for name in self._fail_on if counts[name]]
        if config.baseline and coverage.has_too_few_pages(config.baseline):
            self.violations.append(Violation("too_few_pages", coverage.page_count, config.baseline.page_count))
        if has_turned_noindex:
            self.violations.append(Violation("site_noindex", coverage.page_count - page_results.indexable_count))
        if not coverage.is_complete:
            self.violations.append(Violation("incomplete", sum(coverage.unchecked_counts.values())))

    def is_violation(self, group: GroupRow) -> bool:
        """Return whether `group` fails the gate."""
        is_listed = "duplicates" in self._fail_on or ("new" in self._fail_on and group.change == "new")
        return is_listed and not group.accepted
