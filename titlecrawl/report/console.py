"""Formats the console summary of an audit. It fits one screen unless `fail_on` fails."""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import islice
from pathlib import Path

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.core.text import truncate_text
from titlecrawl.report import advice_messages, change_messages, gate, summary, warnings
from titlecrawl.report.exports.baseline import is_blocked_by_gate
from titlecrawl.report.formatting import format_count, format_url
from titlecrawl.report.new_titles import format_new_title_counts
from titlecrawl.report.terminal import Line

MAX_FIX_COUNT = 3
MAX_EXAMPLE_COUNT = 2  # applies to unchecked URLs and to regressed pages
MAX_WARNING_COUNT = 4
MAX_CHANGE_SUMMARY_COUNT = 5
MAX_VIOLATION_COUNT = 200
MAX_URLS_PER_VIOLATION = 20
MAX_INSTRUCTION_LENGTH = 500
MAX_WARNING_LENGTH = 500
MAX_EXAMPLE_LENGTH = 100  # applies to a URL and to a title

_BLANK_LINE = ("", "")


def iter_summary_lines(audit: AuditResult, output_directory: Path) -> Iterator[Line]:
    yield summary.format_summary_line(audit), "bold green" if summary.is_clean(audit) else "bold yellow"
    is_quiet = audit.audit_config.options.quiet
    if not is_quiet:
        yield from _iter_fix_lines(audit)
        yield _BLANK_LINE
        yield from _iter_unchecked_lines(audit)
        yield from _iter_warning_lines(audit)
        if new_title_counts := format_new_title_counts(audit.new_titles):
            yield f"{new_title_counts} See new-titles.csv.", "yellow" if audit.new_titles.violation_count else ""
        if changes := summary.format_changes(audit):
            yield changes, ""
        yield from _iter_edit_result_lines(audit)
        yield from _iter_page_change_lines(audit)
    yield from _iter_regression_lines(audit)
    if not is_quiet:
        html_path = output_directory / "report.html"
        yield (
            f"Report: {html_path if html_path.exists() else output_directory} (every URL and its title: pages.csv)",
            "",
        )
        baseline_path = audit.audit_config.options.save_baseline
        if baseline_path and audit.coverage.is_complete and not is_blocked_by_gate(audit):
            yield f"Baseline: {baseline_path}", ""
    yield from _iter_gate_failure_lines(audit, output_directory)


def _iter_fix_lines(audit: AuditResult) -> Iterator[Line]:
    if not audit.fixes:
        return
    base_url, fix_count = audit.site.scope.root_url, len(audit.fixes)
    yield _BLANK_LINE
    yield "Fix first" + (f" ({MAX_FIX_COUNT} of {fix_count:,} fixes)" if fix_count > MAX_FIX_COUNT else ""), "bold"
    for rank, fix in enumerate(audit.fixes[:MAX_FIX_COUNT], 1):
        instruction = truncate_text(advice_messages.format_instruction(fix), MAX_INSTRUCTION_LENGTH)
        title = fix.example.title
        yield f"  {rank}. Resolves {summary.format_fix_impact(audit, fix)}: {instruction}", ""
        if f"“{title}”" not in instruction:
            url = _shorten_url(fix.example.url, base_url)
            yield f"     {url} has the title “{truncate_text(title, MAX_EXAMPLE_LENGTH)}”", "dim"


def _shorten_url(url: str, base_url: str) -> str:
    return truncate_text(format_url(url, base_url), MAX_EXAMPLE_LENGTH)


def _iter_unchecked_lines(audit: AuditResult) -> Iterator[Line]:
    counts = summary.format_unchecked_counts(audit)
    if not counts:
        return
    yield f"Not crawled: {'; '.join(counts)}. See unchecked.csv.", ""
    base_url = audit.site.scope.root_url
    failed_rows = (row for row in audit.coverage.iter_unchecked() if row.reason not in summary.INTENTIONAL_SKIP_REASONS)
    if any(reason not in summary.INTENTIONAL_SKIP_REASONS for reason, _ in audit.coverage.unchecked_counts):
        for row in nsmallest(MAX_EXAMPLE_COUNT, failed_rows, key=lambda row: (row.status in (404, 410), -row.links)):
            source = f", linked from {_shorten_url(row.found_on, base_url)}" if row.found_on else ""
            reason = summary.describe_unchecked_reason(audit, row.reason, row.status)
            yield f"  {_shorten_url(row.url, base_url)} ({reason}{source})", "dim"


def _iter_warning_lines(audit: AuditResult) -> Iterator[Line]:
    """Yield the first warning of every code, then further warnings up to `MAX_WARNING_COUNT`."""
    # _iter_regression_lines prints the "harm" warning.
    printable_warnings = [warning for warning in audit.warnings if warning.code != "harm"]
    first_by_code = {warning.code: warning for warning in reversed(printable_warnings)}
    printable_warnings.sort(key=lambda warning: warning is not first_by_code[warning.code])
    printed_count = max(MAX_WARNING_COUNT, len(first_by_code))
    for warning in printable_warnings[:printed_count]:
        yield f"Warning: {truncate_text(warnings.format_warning(warning), MAX_WARNING_LENGTH)}", "yellow"
    if len(printable_warnings) > printed_count:
        yield f"The report has {format_count(len(printable_warnings) - printed_count, 'more warning')}.", "yellow"


def _iter_edit_result_lines(audit: AuditResult) -> Iterator[Line]:
    if counts := change_messages.format_edit_counts(audit):
        yield f"{counts} See edit-results.csv.", ""
        yield from ((f"  {text}", "yellow") for text in change_messages.list_different_edits(audit, MAX_EXAMPLE_COUNT))


def _iter_page_change_lines(audit: AuditResult) -> Iterator[Line]:
    if counts := change_messages.format_page_change_counts(audit):
        summaries = change_messages.list_page_change_summaries(audit, MAX_CHANGE_SUMMARY_COUNT)
        yield counts + (" See page-changes.csv." if summaries else ""), ""
        yield from ((f"  {text}", "") for text in summaries)


def _iter_regression_lines(audit: AuditResult) -> Iterator[Line]:
    if audit.changes and (regressions := summary.format_regressions(audit)):
        yield f"{regressions} See changes.csv.", "bold red"
        regressed_pages = ((page, page.harm) for page in audit.changes.pages if page.harm)
        for page, kind in islice(regressed_pages, MAX_EXAMPLE_COUNT):
            yield f"  {_shorten_url(page.url, audit.site.scope.root_url)} ({summary.REGRESSION_LABELS[kind]})", "red"


def _iter_gate_failure_lines(audit: AuditResult, output_directory: Path) -> Iterator[Line]:
    failure = summary.format_gate_failure(audit)
    if failure is None:
        return
    if not audit.audit_config.options.quiet:
        yield _BLANK_LINE
    yield f"Failed on {failure}", "bold red"
    violations = gate.iter_violation_details(audit, MAX_URLS_PER_VIOLATION)
    for violation in islice(violations, MAX_VIOLATION_COUNT):
        yield f"  {violation.text} ({violation.note})", "bold"
        yield from ((f"    {url}", "") for url in violation.urls)
        if violation.omitted_url_count:
            yield f"    and {format_count(violation.omitted_url_count, 'more URL')}", "dim"
    if omitted_count := sum(1 for _ in violations):
        yield (
            f"  and {format_count(omitted_count, 'more violation')}, listed in {output_directory / 'report.html'}",
            "dim",
        )
    if instructions := gate.build_baseline_instructions(audit, output_directory):
        yield f"To accept {instructions.subject}, run:", ""
        yield f"  {instructions.command}", "bold"
        yield instructions.next_step, ""
