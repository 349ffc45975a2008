"""Lists the violations of `fail_on`, and builds the command that accepts them as a baseline."""

import shlex
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.audit.checks import CHECKS
from titlecrawl.audit.config import CHANGE_CONDITIONS, PAGE_CHANGE_CONDITIONS, select_conditions
from titlecrawl.audit.fields import COMPARED_FIELDS
from titlecrawl.core.text import truncate_text
from titlecrawl.report import summary
from titlecrawl.report.formatting import format_count, format_list
from titlecrawl.report.new_titles import describe_problems
from titlecrawl.store.output_directory import DATABASE_FILE_NAME, REPORT_FILE_NAME, get_site_directory
from titlecrawl.store.results import GroupRow

BASELINE_FILE_NAME = "titles-baseline.json"

_BASELINE_SUPPRESSIBLE_VIOLATIONS = {"new", "duplicates", "too_few_pages", *CHANGE_CONDITIONS}
_CHANGE_LABELS = {"regressions": "Regressions", "title_changed": "Changed titles", "deindexed": "Deindexed pages"}


class ViolationDetail(NamedTuple):
    """A duplicate group, a duplicate field value or a title check that violates `fail_on`."""

    kind: str  # as `fail_on` names it
    text: str  # the title or other text that its pages share; for a check, its label
    note: str
    urls: list[str]  # at most max_url_count
    omitted_url_count: int


def iter_violation_details(audit: AuditResult, max_url_count: int) -> Iterator[ViolationDetail]:
    groups = filter(audit.gate.is_violation, audit.results.iter_groups())
    yield from iter_group_violation_details(audit, groups, max_url_count)
    yield from iter_check_violation_details(audit, max_url_count)


def iter_group_violation_details(
    audit: AuditResult, groups: Iterable[GroupRow], max_url_count: int
) -> Iterator[ViolationDetail]:
    """Yield a detail for each of `groups`, listing first the URLs that joined it since the baseline."""
    joined_urls = {page.url for page in audit.changes.pages if page.change == "joined"} if audit.changes else set()
    for group in groups:
        urls = sorted(
            (url for _, url in audit.results.iter_group_members(group.id)), key=lambda url: url not in joined_urls
        )
        is_new = audit.changes is not None and group.change == "new"
        note = format_count(group.size, "page") + (", new or grown" if is_new else "")
        yield _build_violation_detail("duplicates", group.title, note, urls, max_url_count)


def iter_check_violation_details(audit: AuditResult, max_url_count: int) -> Iterator[ViolationDetail]:
    violations_by_name = {violation.name: violation for violation in audit.gate.violations}
    for check in (check for check in CHECKS if check.name in violations_by_name):
        urls = (url for name, url in audit.page_results.iter_issues() if name == check.name)
        yield _build_violation_detail(
            check.name, check.label, summary.describe_violation(violations_by_name[check.name]), urls, max_url_count
        )
    for name in (name for name in CHANGE_CONDITIONS if name in violations_by_name):
        note = format_count(violations_by_name[name].count, "page")
        yield _build_violation_detail(name, _CHANGE_LABELS[name], note, _iter_changed_urls(audit, name), max_url_count)
    for result in audit.new_titles if "new_titles" in violations_by_name else ():
        if result.is_violation:
            title_urls = [result.url, *result.collides_with]
            yield _build_violation_detail(
                "new_titles", result.new_title, describe_problems(result), title_urls, max_url_count
            )
    for field in (field for field in COMPARED_FIELDS if field.key in violations_by_name):
        for text, duplicate_urls in audit.results.iter_field_duplicates(field.name):
            yield _build_violation_detail(field.key, text, f"duplicate {field.label}", duplicate_urls, max_url_count)


def _iter_changed_urls(audit: AuditResult, condition: str) -> Iterator[str]:
    """Yield the URLs that violate `condition`, which is one of CHANGE_CONDITIONS."""
    if condition in PAGE_CHANGE_CONDITIONS and audit.page_changes:
        yield from (change.url for change in audit.page_changes.iter_changes(condition))
    elif audit.changes:
        yield from (page.url for page in audit.changes.pages if page.harm)


def _build_violation_detail(
    kind: str, text: str, note: str, urls: Iterable[str], max_url_count: int
) -> ViolationDetail:
    url_iterator = iter(urls)
    return ViolationDetail(
        kind, truncate_text(text), note, list(islice(url_iterator, max_url_count)), sum(1 for _ in url_iterator)
    )


class BaselineInstructions(NamedTuple):
    command: str
    next_step: str
    subject: str  # what the command accepts


def build_baseline_instructions(audit: AuditResult, output_directory: Path) -> BaselineInstructions | None:
    """Return how to accept the violations as a baseline, or None if a baseline cannot suppress them.

    A baseline does not cover title checks, and an incomplete or noindex crawl cannot become one.
    """
    names = {violation.name for violation in audit.gate.violations}
    if not (audit.coverage.is_complete and names & _BASELINE_SUPPRESSIBLE_VIOLATIONS) or "site_noindex" in names:
        return None
    baseline, save_path = audit.audit_config.options.baseline, audit.audit_config.options.save_baseline
    is_saved = baseline is not None and _is_saved_baseline(Path(baseline))
    quoted_path = (
        _format_shell_path(Path(baseline))
        if baseline and is_saved
        else _format_shell_path(Path(save_path or BASELINE_FILE_NAME))
    )
    # This command also approves the crawl as the default baseline of the next run.
    command = f"titlecrawl report {_format_shell_path(output_directory)} --fail-on none --save-baseline {quoted_path}"
    if "duplicates" in names:
        next_step = (
            f"Then commit that file, and run with --baseline {quoted_path} --fail-on new "
            "instead of --fail-on duplicates."
        )
    elif select_conditions(audit.audit_config.options, PAGE_CHANGE_CONDITIONS):  # a baseline file has no pages
        next_step = (
            "The next run from this directory uses this crawl as the baseline."
            if _has_automatic_baseline(audit, output_directory)
            else f"Then run with --baseline {_format_shell_path(output_directory)}, and another --out."
        )
    elif is_saved:
        next_step = "Then commit that file."
    elif _has_automatic_baseline(audit, output_directory) and "too_few_pages" not in names:
        next_step = (
            f"The next run from this directory uses it as the baseline. "
            f"In CI, commit the file and add --baseline {quoted_path}."
        )
    else:
        next_step = f"Then commit that file, and run with --baseline {quoted_path}."
    if remaining_names := sorted(names - _BASELINE_SUPPRESSIBLE_VIOLATIONS):
        next_step += f" A baseline does not suppress {format_list(remaining_names)}."
    subject = "the current duplicates" if names.isdisjoint(CHANGE_CONDITIONS) else "these changes"
    return BaselineInstructions(command, next_step, subject)


def _is_saved_baseline(path: Path) -> bool:
    return path.is_file() and not (path.name == REPORT_FILE_NAME and path.with_name(DATABASE_FILE_NAME).exists())


def _has_automatic_baseline(audit: AuditResult, output_directory: Path) -> bool:
    """Return whether the run is in a default directory under reports/, and so uses the last passing run as baseline."""
    baseline = audit.audit_config.options.baseline
    is_default_directory = output_directory.parent.parent == get_site_directory(audit.site.scope.host).parent
    return is_default_directory and (baseline is None or Path(baseline).parent == output_directory.parent)


def _format_shell_path(path: Path) -> str:
    """Return `path` shell-quoted, and relative if possible, so that it also works on a copy of CI's files."""
    short_path = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return shlex.quote(f"./{short_path}" if short_path.startswith("-") else short_path)
