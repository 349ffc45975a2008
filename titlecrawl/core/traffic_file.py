"""Reads the file of the `traffic` option: the pages table of Search Console's performance export."""

import re
from typing import NamedTuple

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.url_tables import MAX_QUOTED_CELL_CHARS, UrlTable, UrlTableRow, read_url_table
from titlecrawl.core.words.table_headers import CLICKS_HEADER_REGEX, CTR_HEADER_REGEX, IMPRESSIONS_HEADER_REGEX

METRIC_COUNT = 4  # clicks, impressions, CTR and position, in that order
MAX_CTR_ERROR_PERCENT = 0.5  # a spreadsheet may round the CTR to a whole percentage

# A count is an integer, so a separator before three digits groups thousands in every locale.
_COUNT_PATTERN = re.compile(r"'?(\d{1,12}|(?!0)\d{1,3}(?:[ ,.'’٬]\d{2,3}){0,2}[ ,.'’٬]\d{3})(?:[.,]00?)?")
_PERCENTAGE_PATTERN = re.compile(r"[%٪] ?\d+(?:[.,٫]\d+)?|\d+(?:[.,٫]\d+)? ?[%٪]")


class TrafficRow(NamedTuple):
    url: str
    clicks: int
    impressions: int


def read_traffic(path: str) -> list[TrafficRow]:
    """Return the rows of the export at `path`. For a comparison, they have the counts of its first period."""
    table = read_url_table(path, "traffic")
    columns = _find_named_columns(table) or _find_columns_by_position(table)
    if columns is None:
        missing_name = "Impressions" if table.find_columns(CLICKS_HEADER_REGEX) else "Clicks"
        raise CannotAudit(
            f"The traffic file {path} has no {missing_name} column."
            " Export Search Console's performance report with both clicks and impressions."
        )
    table.validate_row_widths()
    return [TrafficRow(row.url, *(_read_count(table, row, column) for column in columns)) for row in table.rows]


def _find_named_columns(table: UrlTable) -> tuple[int, int] | None:
    clicks, impressions = map(table.find_columns, (CLICKS_HEADER_REGEX, IMPRESSIONS_HEADER_REGEX))
    return (clicks[0], impressions[0]) if clicks and impressions else None


def _find_columns_by_position(table: UrlTable) -> tuple[int, int] | None:
    """Return the clicks and impressions columns of an export in any language, if its CTR column confirms the layout."""
    columns_per_metric, remainder = divmod(sum(map(bool, table.header[table.url_column + 1 :])), METRIC_COUNT)
    if remainder or not columns_per_metric:
        return None
    clicks, impressions, ctr = (table.url_column + 1 + index * columns_per_metric for index in range(3))
    is_confirmed = ctr in table.find_columns(CTR_HEADER_REGEX) or all(
        _is_ctr_of(row.get_cell(ctr), _parse_count(row.get_cell(clicks)), _parse_count(row.get_cell(impressions)))
        for row in table.rows
    )
    return (clicks, impressions) if is_confirmed else None


def _is_ctr_of(cell: str, clicks: int | None, impressions: int | None) -> bool:
    if clicks is None or impressions is None or not _PERCENTAGE_PATTERN.fullmatch(cell):
        return False
    percentage = float(re.sub("[,٫]", ".", cell.strip("%٪ ")))
    return abs(percentage - 100 * clicks / (impressions or 1)) <= MAX_CTR_ERROR_PERCENT


def _read_count(table: UrlTable, row: UrlTableRow, column: int) -> int:
    cell = row.get_cell(column)
    if (count := _parse_count(cell or "0")) is None:
        raise CannotAudit(
            f"Row {row.number} of {table.path} has {cell[:MAX_QUOTED_CELL_CHARS]!r} under {table.header[column]},"
            " which is not a whole number."
        )
    return count


def _parse_count(cell: str) -> int | None:
    match = _COUNT_PATTERN.fullmatch(cell)
    return int(re.sub(r"\D", "", match[1])) if match else None
