"""Defines the tables of the CSV files and the workbook. The leading columns match Screaming Frog's exports."""

import csv
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple, TextIO

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.audit.checks import CHECKS
from titlecrawl.audit.title_width import estimate_pixel_width
from titlecrawl.core.text import escape_for_spreadsheet
from titlecrawl.report import advice_messages, summary
from titlecrawl.store.page_results import PageResult

type Row = tuple[str | int | None, ...]


class Table(NamedTuple):
    """A table's columns and row source. Consumers read columns by index, so append new ones at the end."""

    columns: tuple[str, ...]
    iter_rows: Callable[[AuditResult], Iterator[Row]]

    def write_csv(self, audit: AuditResult, file: TextIO) -> None:
        file.write("\ufeff")  # Excel reads UTF-8 only after a byte-order mark
        writer = csv.writer(file)
        writer.writerow(self.columns)
        writer.writerows(map(escape_for_spreadsheet, row) for row in self.iter_rows(audit))

    def with_traffic(self) -> Table:
        """Return this table with the clicks and impressions of the URL in its first column."""

        def iter_rows(audit: AuditResult) -> Iterator[Row]:
            return ((*row, *audit.traffic.get_counts(str(row[0]))) for row in self.iter_rows(audit))

        return Table((*self.columns, *_TRAFFIC_COLUMNS), iter_rows)


def _get_common_cells(page: PageResult, occurrences: int) -> Row:
    indexability = "Non-Indexable" if page.non_indexable_reason else "Indexable"
    return page.url, page.title, occurrences, len(page.title or ""), page.width, indexability, page.non_indexable_reason


def _iter_duplicate_rows(audit: AuditResult) -> Iterator[Row]:
    fix_by_rule = audit.fix_by_rule | audit.accepted_fix_by_rule
    format_instruction = cache(advice_messages.format_instruction)
    for member in audit.results.iter_members():
        page, group, fix = member.page, member.group, fix_by_rule[member.rule]
        action = fix.action if member.is_edited else None
        yield (
            *_get_common_cells(page, group.size),
            group.id,
            member.cause,
            format_instruction(fix),
            member.target if action in ("redirect", "canonical") else group.keep,
            page.h1,
            member.target if action == "retitle" else None,
            _format_boolean(group.accepted),
            group.change if audit.changes else None,
            *((None, None) if group.accepted else (action, fix.id)),
        )


def _iter_issue_rows(audit: AuditResult) -> Iterator[Row]:
    advice_by_check = {check.name: check.advice for check in CHECKS}
    for page in audit.page_results.iter_flagged_pages():
        for check in page.checks.split():
            yield *_get_common_cells(page, page.title_count), check, page.h1, advice_by_check[check]


def _iter_page_rows(audit: AuditResult) -> Iterator[Row]:
    for page, group_id in audit.results.iter_pages():
        page_cells = page.h1, page.description, page.canonical, page.lang, page.depth, page.found_on
        yield (
            *_get_common_cells(page, page.title_count),
            *page_cells,
            _format_boolean(page.rendered),
            group_id,
            page.checks,
        )


def _iter_fix_rows(audit: AuditResult) -> Iterator[Row]:
    for fix in audit.fixes:
        messages = advice_messages.format_instruction(fix), advice_messages.format_fix_evidence(fix)
        yield (
            fix.id,
            fix.action,
            fix.pattern,
            fix.page_count,
            fix.edit_count,
            fix.cause,
            *messages,
            *audit.traffic.sum_for_rule(fix.rule),
        )


def _iter_action_rows(audit: AuditResult) -> Iterator[Row]:
    for fix in audit.fixes:
        instruction = advice_messages.describe_change(fix)
        for edit in audit.results.iter_edits_for_rule(fix.rule):
            width = estimate_pixel_width(edit.target) if fix.action == "retitle" and edit.target else None
            yield edit.url, fix.action, edit.target, edit.title, fix.id, instruction, width


def _iter_unchecked_rows(audit: AuditResult) -> Iterator[Row]:
    for row in audit.coverage.iter_unchecked():
        yield row.url, row.reason, row.status, row.detail, row.found_on, row.links, " ".join(row.linked_from)


def _iter_change_rows(audit: AuditResult) -> Iterator[Row]:
    for page in audit.changes.pages if audit.changes else ():
        yield (
            page.url,
            page.group,
            page.before,
            page.after,
            page.change,
            page.harm and summary.REGRESSION_LABELS[page.harm],
        )


def _iter_new_title_rows(audit: AuditResult) -> Iterator[Row]:
    for url, current_title, new_title, width, checks, colliding_urls, status in audit.new_titles:
        yield url, current_title, new_title, width, " ".join(checks), " ".join(colliding_urls), status.value


def _iter_edit_result_rows(audit: AuditResult) -> Iterator[Row]:
    yield from audit.edit_results.iter_results() if audit.edit_results else ()


def _iter_page_change_rows(audit: AuditResult) -> Iterator[Row]:
    yield from audit.page_changes.iter_changes() if audit.page_changes else ()


def _format_boolean(value: bool) -> str:
    return "yes" if value else "no"


_TRAFFIC_COLUMNS = ("Clicks", "Impressions")
_COMMON_COLUMNS = (
    "Address",
    "Title 1",
    "Occurrences",
    "Title 1 Length",
    "Title 1 Pixel Width",
    "Indexability",
    "Indexability Status",
)
DUPLICATES = Table(
    (
        *_COMMON_COLUMNS,
        "Group",
        "Cause",
        "Fix",
        "Keep",
        "H1",
        "Suggested Title",
        "Accepted",
        "Change",
        "Action",
        "Fix ID",
    ),
    _iter_duplicate_rows,
).with_traffic()
ISSUES = Table((*_COMMON_COLUMNS, "Check", "H1", "Fix"), _iter_issue_rows).with_traffic()
PAGES = Table(
    (
        *_COMMON_COLUMNS,
        "H1",
        "Description",
        "Canonical",
        "Language",
        "Depth",
        "Found On",
        "Rendered",
        "Group",
        "Checks",
    ),
    _iter_page_rows,
).with_traffic()
FIXES = Table(
    ("Fix ID", "Action", "Pattern", "Pages", "Edits", "Cause", "Fix", "Evidence", *_TRAFFIC_COLUMNS), _iter_fix_rows
)
ACTIONS = Table(
    ("Address", "Action", "To", "Title 1", "Fix ID", "Fix", "New Title Pixel Width"), _iter_action_rows
).with_traffic()
UNCHECKED = Table(
    ("Address", "Reason", "Status Code", "Detail", "Found On", "Inlinks", "Linked From"), _iter_unchecked_rows
).with_traffic()
CHANGES = Table(("Address", "Group", "Before", "After", "Change", "Harm"), _iter_change_rows).with_traffic()
EDIT_RESULTS = Table(("Address", "Action", "To", "Status", "Actual"), _iter_edit_result_rows).with_traffic()
PAGE_CHANGES = Table(("Address", "Change", "Before", "After"), _iter_page_change_rows).with_traffic()
NEW_TITLES = Table(
    ("Address", "Title 1", "New Title", "New Title Pixel Width", "Checks", "Collides With", "Status"),
    _iter_new_title_rows,
).with_traffic()
