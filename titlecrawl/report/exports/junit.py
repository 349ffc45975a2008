"""Writes junit.xml for GitLab and Jenkins, with a test case for the crawl, each group and each `fail_on` check."""

from collections import Counter
from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple, TextIO
from xml.etree.ElementTree import Element, SubElement, tostring

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.core.text import sanitize_for_terminal
from titlecrawl.report import advice_messages, gate, summary
from titlecrawl.report.formatting import format_count

MAX_URLS_PER_CASE = 100
COVERAGE_CASE_NAME = "The crawl is complete"


class JunitCase(NamedTuple):
    kind: str
    name: str
    outcome: str | None = None  # "failure" or "skipped"; None if it passes
    message: str = ""
    lines: tuple[str, ...] = ()


def write_junit(audit: AuditResult, file: TextIO) -> None:
    # The totals precede the cases, so the cases are generated twice instead of buffered.
    counts = Counter(case.outcome for case in _iter_cases(audit))
    totals = f'tests="{counts.total()}" failures="{counts["failure"]}" errors="0" skipped="{counts["skipped"]}"'
    file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write(f'<testsuites name="titlecrawl">\n<testsuite name="titlecrawl" time="0" {totals}>\n')
    name_counts: Counter[str] = Counter()
    for case in _iter_cases(audit):
        name = _reserve_unique_name(sanitize_for_terminal(case.name), name_counts)
        element = Element("testcase", classname=f"titlecrawl.{case.kind}", name=name, time="0")
        if case.outcome:
            outcome = SubElement(element, case.outcome, message=sanitize_for_terminal(case.message))
            outcome.text = "\n".join(map(sanitize_for_terminal, case.lines))
        file.write(tostring(element, "unicode") + "\n")
    file.write("</testsuite>\n</testsuites>\n")


def _reserve_unique_name(name: str, name_counts: Counter[str]) -> str:
    """Return `name`, numbered if it is in `name_counts`. Truncated titles can be equal, and GitLab drops repeats."""
    unique_name = name
    while unique_name in name_counts:
        name_counts[name] += 1
        unique_name = f"{name} ({name_counts[name]})"
    name_counts[unique_name] = 1
    return unique_name


def _iter_cases(audit: AuditResult) -> Iterator[JunitCase]:
    yield _build_coverage_case(audit)
    yield from _iter_group_cases(audit)
    for detail in gate.iter_check_violation_details(audit, MAX_URLS_PER_CASE):
        yield JunitCase(detail.kind, detail.text, "failure", detail.note, _list_violation_urls(detail))
    failed_conditions = {violation.name for violation in audit.gate.violations}
    if "duplicates" in failed_conditions:  # that violation includes the new groups
        failed_conditions.add("new")
    yield from (
        JunitCase(name, f"fail_on={name}")
        for name in audit.audit_config.options.fail_on or ()
        if name not in failed_conditions
    )


def _build_coverage_case(audit: AuditResult) -> JunitCase:
    page_count_violations = [violation for violation in audit.gate.violations if violation.name == "too_few_pages"]
    if audit.coverage.is_complete and not page_count_violations:
        return JunitCase("crawl", COVERAGE_CASE_NAME)
    message = (
        summary.describe_violation(page_count_violations[0]) if page_count_violations else "the crawl is incomplete"
    )
    return JunitCase(
        "crawl",
        COVERAGE_CASE_NAME,
        "failure",
        message,
        (summary.format_coverage(audit), *summary.format_unchecked_counts(audit)),
    )


def _iter_group_cases(audit: AuditResult) -> Iterator[JunitCase]:
    """Yield a case per group: failed if it violates `fail_on` (or, without one, is not accepted), else skipped."""
    results, has_gate = audit.results, bool(audit.audit_config.options.fail_on)
    format_instruction = cache(partial(advice_messages.format_rule_instruction, audit))
    details = gate.iter_group_violation_details(audit, results.iter_groups(), MAX_URLS_PER_CASE)
    for group, detail in zip(results.iter_groups(), details, strict=True):
        if audit.gate.is_violation(group) if has_gate else not group.accepted:
            instructions = dict.fromkeys(
                format_instruction(subgroup.rule) for subgroup in results.list_subgroups(group.id)
            )
            message = f"Duplicate title: {detail.note}"
            yield JunitCase(
                "duplicates", detail.text, "failure", message, (*_list_violation_urls(detail), "", *instructions)
            )
        else:
            yield JunitCase(
                "duplicates", detail.text, "skipped", "accepted" if group.accepted else "allowed by fail_on"
            )


def _list_violation_urls(detail: gate.ViolationDetail) -> tuple[str, ...]:
    return (
        (*detail.urls, f"and {format_count(detail.omitted_url_count, 'more URL')}")
        if detail.omitted_url_count
        else tuple(detail.urls)
    )
