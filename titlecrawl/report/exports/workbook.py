"""Streams the tables to report.xlsx, one per sheet. No cell is written as a formula or a link."""

from collections.abc import Iterator
from typing import Any, TextIO

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.report import change_messages, summary, tables, warnings
from titlecrawl.report.tables import Row, Table

MAX_ROWS = 1_048_576  # Excel's limits
MAX_CELL_CHARACTERS = 32_000

MAX_CHANGE_SUMMARY_COUNT = 25
MIN_COLUMN_CHARACTERS = 14
WIDE_COLUMN_CHARACTERS = 60
FILTER_BUTTON_CHARACTERS = 4

_WIDE_COLUMNS = {"Address", "Title 1", "To", "Keep", "Fix", "Evidence", "Pattern", "Suggested Title", "H1", "Detail"}
_WIDE_COLUMNS |= {"Found On", "Linked From", "Before", "After", "Actual", "New Title", "Collides With"}


def write_workbook(audit: AuditResult, file: TextIO) -> None:
    from xlsxwriter import Workbook  # slow to import, and few runs need it

    sheets = {
        "Fixes": tables.FIXES,
        "Edits": tables.ACTIONS,
        "Groups": tables.DUPLICATES,
        "Checks": tables.ISSUES,
        "Unread": tables.UNCHECKED,
        **({"Changes": tables.CHANGES} if audit.changes else {}),
        **({"Edit results": tables.EDIT_RESULTS} if audit.edit_results else {}),
        **({"Page changes": tables.PAGE_CHANGES} if audit.page_changes else {}),
        **({"New titles": tables.NEW_TITLES} if audit.new_titles else {}),
        "Verdict": Table(("Verdict",), _iter_summary_rows),
    }
    workbook: Any = Workbook(file.buffer, {"constant_memory": True, "use_zip64": True})
    header_format = workbook.add_format({"bold": True})
    for name, table in sheets.items():
        sheet = workbook.add_worksheet(name)
        for column, heading in enumerate(table.columns):
            width = WIDE_COLUMN_CHARACTERS if heading in _WIDE_COLUMNS else len(heading) + FILTER_BUTTON_CHARACTERS
            sheet.set_column(column, column, max(width, MIN_COLUMN_CHARACTERS))
        sheet.write_row(0, 0, table.columns, header_format)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, _write_rows(sheet, table.iter_rows(audit)), len(table.columns) - 1)
    workbook.close()


def _iter_summary_rows(audit: AuditResult) -> Iterator[Row]:
    """Yield the summary and warnings, so that an empty Fixes sheet is not mistaken for a clean site."""
    sentences = (
        summary.format_summary_line(audit),
        summary.format_gate_failure(audit),
        summary.format_changes(audit),
        change_messages.format_edit_counts(audit),
        change_messages.format_page_change_counts(audit),
        *change_messages.list_page_change_summaries(audit, MAX_CHANGE_SUMMARY_COUNT),
    )
    for sentence in (audit.site.scope.root_url, *sentences, summary.format_regressions(audit)):
        yield from [(sentence,)] if sentence else ()
    yield from ((warnings.format_warning(warning),) for warning in audit.warnings)


def _write_rows(sheet: Any, rows: Iterator[Row]) -> int:
    """Write `rows` below the header of `sheet`, and return the index of the last row."""
    row_index = 0
    for row_index, row in enumerate(rows, 1):
        if row_index == MAX_ROWS - 1:
            _write_cell(sheet, row_index, 0, "Excel's row limit was reached. The CSV files have every row.")
            break
        for column, cell in enumerate(row):
            _write_cell(sheet, row_index, column, cell)
    return row_index


def _write_cell(sheet: Any, row: int, column: int, cell: str | int | None) -> None:
    if isinstance(cell, int):
        sheet.write_number(row, column, cell)
    elif cell and cell.startswith("<r>"):  # XlsxWriter would treat it as rich text XML, unescaped
        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:MAX_CELL_CHARACTERS])
    elif cell:
        sheet.write_string(row, column, cell[:MAX_CELL_CHARACTERS])
