"""Reads the file of the `new_titles` option: a table of URLs and the titles that the user has written for them."""

from typing import NamedTuple

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.table_files import ABSOLUTE_URL_PATTERN
from titlecrawl.core.text import escape_for_spreadsheet
from titlecrawl.core.url_tables import UrlTable, read_url_table
from titlecrawl.core.words.table_headers import NEW_TITLE_HEADER_REGEX, TITLE_HEADER_REGEX


class NewTitleRow(NamedTuple):
    number: int
    url: str
    title: str


def read_new_titles(path: str) -> list[NewTitleRow]:
    """Return the first row for each URL that has a title in the file at `path`."""
    table = read_url_table(path, "new_titles")
    column = _find_title_column(table)
    table.validate_row_widths()
    if skipped_row := next((row for row in table.skipped_rows if row.get_cell(column)), None):
        raise CannotAudit(f"Row {skipped_row.number} of {path} has a title but no URL.")
    rows_by_url: dict[str, NewTitleRow] = {}
    for row in table.rows:
        title = _unescape_formula(row.get_cell(column))
        if title and not ABSOLUTE_URL_PATTERN.fullmatch(title):  # in actions.csv, a URL is the target of a merge
            add_unique_row(rows_by_url, NewTitleRow(row.number, row.url, title), path)
    if not rows_by_url:
        raise CannotAudit(f"The new_titles file {path} has no title in its column {table.header[column]}.")
    return list(rows_by_url.values())


def add_unique_row(rows_by_url: dict[str, NewTitleRow], row: NewTitleRow, path: str | None) -> None:
    """Add `row` unless its URL is in `rows_by_url`. Raise CannotAudit if it is there with another title."""
    first_row = rows_by_url.setdefault(row.url, row)
    if first_row.title != row.title:
        raise CannotAudit(f"Rows {first_row.number} and {row.number} of {path} give {row.url} different titles.")


def _find_title_column(table: UrlTable) -> int:
    """Return the index of the column named New Title, or else To as in actions.csv, or else Title."""
    target_columns = table.find_columns("to$") if table.find_columns("action$") else []
    columns = table.find_columns(NEW_TITLE_HEADER_REGEX) or target_columns or table.find_columns(TITLE_HEADER_REGEX)
    if len(columns) != 1:
        raise CannotAudit(
            f"The new_titles file {table.path} has {'several title columns' if columns else 'no title column'}."
            " Give exactly one column the header New Title."
        )
    return columns[0]


def _unescape_formula(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and escape_for_spreadsheet(cell[1:]) == cell else cell
