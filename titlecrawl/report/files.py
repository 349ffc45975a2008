"""Writes the report files. Each is written atomically, and an error in one renderer does not affect the others."""

import logging
import os
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TextIO

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.advice.redirect_exports import REDIRECT_FORMATS
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import EXPORT_FILE_NAMES
from titlecrawl.report import json, tables
from titlecrawl.report.exports import baseline, junit, markdown, redirects, workbook
from titlecrawl.report.formatting import format_count
from titlecrawl.store.database import DiskError
from titlecrawl.store.output_files import REPORT_FILE_NAME, check_replaceable, is_own_file

type Renderer = Callable[[AuditResult, TextIO], None]

logger = logging.getLogger(__name__)
logger.addHandler(logging.NullHandler())  # keeps tracebacks off stderr when logging is not configured


def write_reports(audit: AuditResult, output_directory: Path) -> None:
    """Write every report file to `output_directory`, then raise CannotAudit if any of them failed."""
    errors = []
    for name, render in _get_renderers(audit).items():
        error = render and _write_report_file(audit, render, output_directory / name)
        if error:
            errors.append(error)
        if (error or not render) and is_own_file(output_directory / name):  # left by a previous report
            with suppress(OSError):
                (output_directory / name).unlink()
    if (path := audit.audit_config.options.save_baseline) and (error := _save_baseline(audit, Path(path))):
        errors.append(error)
    if errors:
        raise CannotAudit(
            errors[0] + (f" {format_count(len(errors) - 1, 'other file')} also failed." if errors[1:] else "")
        )


def _get_renderers(audit: AuditResult) -> dict[str, Renderer | None]:
    """Map each file name to its renderer, or to None if unused. report.json is last, as it marks a finished run."""
    exports: dict[str, Renderer] = {
        "junit": junit.write_junit,
        "markdown": markdown.write_markdown,
        "xlsx": workbook.write_workbook,
        **{name: partial(redirects.write_redirects, name) for name in REDIRECT_FORMATS},
    }
    requested_exports = audit.audit_config.options.export or ()
    return {
        "actions.csv": tables.ACTIONS.write_csv,
        "duplicates.csv": tables.DUPLICATES.write_csv,
        "issues.csv": tables.ISSUES.write_csv,
        "pages.csv": tables.PAGES.write_csv,
        "unchecked.csv": tables.UNCHECKED.write_csv,
        "changes.csv": tables.CHANGES.write_csv if audit.changes else None,
        "edit-results.csv": tables.EDIT_RESULTS.write_csv if audit.edit_results else None,
        "page-changes.csv": tables.PAGE_CHANGES.write_csv if audit.page_changes else None,
        "new-titles.csv": tables.NEW_TITLES.write_csv if audit.new_titles else None,
        **{EXPORT_FILE_NAMES[name]: render if name in requested_exports else None for name, render in exports.items()},
        "report.html": _write_html,
        REPORT_FILE_NAME: json.write_json,
    }


def _write_html(audit: AuditResult, file: TextIO) -> None:
    from titlecrawl.report import html  # imported here, so that an import error affects only this file

    html.write_html(audit, file)


def _save_baseline(audit: AuditResult, path: Path) -> str | None:
    """Write the baseline file to `path`. Return the error message, if any."""
    if not audit.coverage.is_complete:
        return f"The baseline {path} was not saved: the crawl is incomplete."
    if baseline.is_blocked_by_gate(audit):
        return None
    return _write_atomically(audit, baseline.write_baseline, path.resolve())


def _write_report_file(audit: AuditResult, render: Renderer, path: Path) -> str | None:
    """Write `path` unless another program has created it during the crawl. Return the error message, if any."""
    try:
        check_replaceable(path)
    except CannotAudit as error:
        return str(error)
    return _write_atomically(audit, render, path)


def _write_atomically(audit: AuditResult, render: Renderer, path: Path) -> str | None:
    """Render to a temporary file and rename it to `path`. Return the error message, if any."""
    temporary_path = path.with_name(f".{path.name}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary_path.open("w", encoding="utf-8", errors="replace", newline="") as file:
            render(audit, file)
            file.flush()
            os.fsync(file.fileno())
        temporary_path.replace(path)
    except (OSError, DiskError) as error:
        return f"Cannot write {path}: {getattr(error, 'strerror', None) or error}."
    except Exception as error:
        logger.error("Cannot write %s", path, exc_info=True)
        return f"Cannot write {path} because of an internal error: {error!r}."
    finally:
        with suppress(OSError):
            temporary_path.unlink()
    return None
