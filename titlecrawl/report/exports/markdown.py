"""Writes summary.md, for a pull request comment or a CI job summary. Text from the site is escaped."""

import html
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TextIO

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.core.text import sanitize_for_terminal, truncate_text
from titlecrawl.report import advice_messages, change_messages, gate, summary, warnings
from titlecrawl.report.formatting import format_count
from titlecrawl.report.new_titles import format_new_title_counts
from titlecrawl.store.output_files import MARKDOWN_FOOTER

MAX_FIX_COUNT = 10
MAX_CHANGE_COUNT = 10
MAX_ITEM_COUNT = 25
MAX_URLS_PER_ITEM = 5
MAX_CODE_SPAN_LENGTH = 300
MAX_SENTENCE_LENGTH = 1000
MAX_BYTES = 60_000  # GitHub rejects a comment of over 65,536 characters


def write_markdown(audit: AuditResult, file: TextIO) -> None:
    remaining_bytes = MAX_BYTES
    for line in _iter_lines(audit):
        remaining_bytes -= len(line.encode(errors="replace")) + 1
        if remaining_bytes < 0:
            break
        file.write(line + "\n")
    file.write(f"\n{MARKDOWN_FOOTER}\n")


def _iter_lines(audit: AuditResult) -> Iterator[str]:
    yield from _iter_regression_lines(audit)
    yield from (f"## {_format_sentence(summary.format_headline(audit))}", "")
    yield f"{_format_code_span(audit.site.scope.root_url)}: {_format_sentence(summary.format_coverage(audit))}"
    for sentence, items in (
        (summary.format_changes(audit), []),
        (change_messages.format_edit_counts(audit), change_messages.list_different_edits(audit, MAX_CHANGE_COUNT)),
        (
            change_messages.format_page_change_counts(audit),
            change_messages.list_page_change_summaries(audit, MAX_CHANGE_COUNT),
        ),
    ):
        yield from ("", _format_sentence(sentence)) if sentence else ()
        yield from ("", *(f"- {_format_sentence(item)}" for item in items)) if items else ()
    if new_title_counts := format_new_title_counts(audit.new_titles):
        yield from ("", _format_sentence(new_title_counts))
    if failure := summary.format_gate_failure(audit):
        yield from ("", f"### Failed on {_format_sentence(failure)}", "")
        yield from _iter_violation_lines(gate.iter_violation_details(audit, MAX_URLS_PER_ITEM))
    if audit.fixes:
        yield from ("", "### Fix first", "")
        yield from _iter_fix_lines(audit)
    if audit.group_count > audit.accepted_count and not failure:
        yield from ("", "### Duplicate groups", "")
        groups = (group for group in audit.results.iter_groups() if not group.accepted)
        yield from _iter_violation_lines(gate.iter_group_violation_details(audit, groups, MAX_URLS_PER_ITEM))
    for heading, items in (
        ("Not crawled", summary.format_unchecked_counts(audit)),
        ("Warnings", _format_warnings(audit)),
    ):
        if items:
            yield from ("", f"### {heading}", "", *(f"- {_format_sentence(item)}" for item in items))


def _iter_regression_lines(audit: AuditResult) -> Iterator[str]:
    if not (audit.changes and (regressions := summary.format_regressions(audit))):
        return
    yield from (f"## {_format_sentence(regressions.removesuffix('.'))}", "")
    regressed_pages = ((page.url, page.harm) for page in audit.changes.pages if page.harm)
    for url, kind in islice(regressed_pages, MAX_CHANGE_COUNT):
        yield f"- {_format_code_span(url)}: {summary.REGRESSION_LABELS[kind]}"
    if audit.changes.regression_count > MAX_CHANGE_COUNT:
        yield f"- and {format_count(audit.changes.regression_count - MAX_CHANGE_COUNT, 'more page')}"
    yield ""


def _iter_violation_lines(details: Iterable[gate.ViolationDetail]) -> Iterator[str]:
    detail_iterator = iter(details)
    for detail in islice(detail_iterator, MAX_ITEM_COUNT):
        yield f"- {_format_code_span(detail.text)} ({_format_sentence(detail.note)})"
        yield from (f"  - {_format_code_span(url)}" for url in detail.urls)
        if detail.omitted_url_count:
            yield f"  - and {format_count(detail.omitted_url_count, 'more URL')}"
    if omitted_count := sum(1 for _ in detail_iterator):
        yield f"- and {format_count(omitted_count, 'more issue')}"


def _iter_fix_lines(audit: AuditResult) -> Iterator[str]:
    for fix in audit.fixes[:MAX_FIX_COUNT]:
        instruction = _format_sentence(advice_messages.format_instruction(fix))
        yield f"- **Resolves {summary.format_fix_impact(audit, fix)}:** {instruction}"
    if len(audit.fixes) > MAX_FIX_COUNT:
        yield f"- and {format_count(len(audit.fixes) - MAX_FIX_COUNT, 'more fix', 'more fixes')}"


def _format_warnings(audit: AuditResult) -> list[str]:
    return [warnings.format_warning(warning) for warning in audit.warnings[:MAX_ITEM_COUNT]]


def _format_code_span(text: str) -> str:
    """Return `text` as a code span, which disables markup, links and mentions. The fence exceeds any backtick run."""
    text = sanitize_for_terminal(truncate_text(text, MAX_CODE_SPAN_LENGTH))
    max_backtick_count = max(map(len, re.findall("`+", text)), default=0)
    fence, padding = "`" * (max_backtick_count + 1), " " if max_backtick_count else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def _format_sentence(sentence: str) -> str:
    """Escape `sentence`, and put the words that GitHub would turn into links or mentions in code spans."""
    segments = re.split(
        r"(\S*(?:://|www\.|@|#\d)\S*)", sanitize_for_terminal(truncate_text(sentence, MAX_SENTENCE_LENGTH))
    )
    return "".join(
        _format_code_span(segment) if index % 2 else _escape_markdown(segment) for index, segment in enumerate(segments)
    )


def _escape_markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]|~$#{}]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", html.escape(text, quote=False))
