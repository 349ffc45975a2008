"""Streams report.json, one row per line. It contains no timestamp or file path, so it is reproducible."""

from collections.abc import Iterator
from typing import Any, TextIO

import orjson

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.audit.baseline import REPORT_FORMAT
from titlecrawl.audit.fields import CONTENT_FIELD, TEXT_FIELDS
from titlecrawl.report import rows, summary

CHUNK_ITEM_COUNT = 1000


def write_json(audit: AuditResult, file: TextIO) -> None:
    coverage, changes = audit.coverage, audit.changes
    report: dict[str, Any] = {
        "format": REPORT_FORMAT,
        "site": audit.site.scope.root_url,
        "bounds": audit.crawl_config.get_bounds(),
        "complete": coverage.is_complete,
        "failed": summary.format_gate_failure(audit),
        "pages": coverage.page_count,
        "indexable": audit.page_results.indexable_count,
        "duplicates": rows.iter_group_rows(audit),
        "fixes": rows.iter_fix_rows(audit),
        **{field.key: _iter_field_duplicates(audit, field.name) for field in TEXT_FIELDS},
        CONTENT_FIELD.key: (
            {"urls": list(urls)} for _, urls in audit.results.iter_field_duplicates(CONTENT_FIELD.name)
        ),
        "expected": rows.iter_expected_rows(audit),
        "similar": audit.iter_similar_titles(),
        "issues": ({"check": check, "url": url} for check, url in audit.page_results.iter_issues()),
        "aliases": (alias._asdict() for alias in coverage.iter_aliases()),
        "unchecked": (row._asdict() for row in coverage.iter_unchecked()),
        "sitemap_only": coverage.iter_sitemap_only_urls(),
        "warnings": rows.iter_warning_rows(audit),
        "changes": {change: list(groups) for change, groups in changes.groups.items()} if changes else None,
        "new_titles": (result._asdict() for result in audit.new_titles),
        "changed_pages": (page._asdict() for page in changes.pages) if changes else [],
        "edit_results": (row._asdict() for row in audit.edit_results.iter_results()) if audit.edit_results else [],
        "page_changes": (row._asdict() for row in audit.page_changes.iter_changes()) if audit.page_changes else [],
    }
    for index, (name, value) in enumerate(report.items()):
        file.write(f'{"," if index else "{"}\n  "{name}": ')
        if isinstance(value, Iterator):
            _write_rows(value, file)
        else:
            file.write(orjson.dumps(value).decode())
    file.write("\n}\n")


def _iter_field_duplicates(audit: AuditResult, field: str) -> Iterator[dict[str, Any]]:
    return ({"text": text, "urls": list(urls)} for text, urls in audit.results.iter_field_duplicates(field))


def _write_rows(items: Iterator[Any], file: TextIO) -> None:
    separator = "["
    for row in items:
        file.write(f"{separator}\n    ")
        file.writelines(_iter_json_chunks(row))
        separator = ","
    file.write("[]" if separator == "[" else "\n  ]")


def _iter_json_chunks(value: Any) -> Iterator[str]:
    """Yield the JSON of `value` in chunks, so that a row with 100,000 URLs is never serialized at once."""
    if isinstance(value, dict) and any(
        isinstance(member, list) and len(member) > CHUNK_ITEM_COUNT for member in value.values()
    ):
        for index, (name, member) in enumerate(value.items()):
            yield f'{"," if index else "{"}"{name}":'
            yield from _iter_json_chunks(member)
        yield "}"
    elif isinstance(value, list) and len(value) > CHUNK_ITEM_COUNT:
        for start in range(0, len(value), CHUNK_ITEM_COUNT):
            yield ("," if start else "[") + orjson.dumps(value[start : start + CHUNK_ITEM_COUNT]).decode()[1:-1]
        yield "]"
    else:
        yield orjson.dumps(value).decode()
