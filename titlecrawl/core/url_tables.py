"""Reads a table that has a URL in each row, as spreadsheets, SEO tools and Search Console save it."""

import re
from collections import Counter
from typing import NamedTuple

from titlecrawl.core import urls
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.table_files import (
    ABSOLUTE_URL_PATTERN,
    DELIMITERS,
    MAX_HEADER_ROW_COUNT,
    SAMPLE_LINE_COUNT,
    Table,
    parse_table,
    read_text_file,
)
from titlecrawl.core.words.table_headers import URL_HEADER_REGEX

MAX_QUOTED_CELL_CHARS = 100

_SCHEMELESS_URL_PATTERN = re.compile(
    r"(?:localhost|\d+(?:\.\d+){3}|(?:[\w-]+\.)+[^\W\d_]{2,})(?::\d+)?(?:[/?]\S*)?$", re.I
)
_URL_CELL_PATTERN = re.compile(r"(?:^|[\t,;|])[ \"']*https?://", re.IGNORECASE)
_TRAILING_CONTENT_PATTERN = re.compile(r"\s#|[\s,;|][\"']?https?://|[\t\n]|\"[,;|]", re.IGNORECASE)
URL_HEADER_PATTERN = re.compile(URL_HEADER_REGEX, re.IGNORECASE)


class UrlTableRow(NamedTuple):
    number: int  # counted from 1, as a spreadsheet does
    url: str  # empty in `UrlTable.skipped_rows`
    cells: list[str]

    def get_cell(self, column: int) -> str:
        """Return the cell in `column` with its whitespace collapsed, or "" if the row is shorter."""
        return " ".join(self.cells[column].split()) if column < len(self.cells) else ""


class UrlTable(NamedTuple):
    path: str
    header: list[str]  # empty if the table has none
    url_column: int
    rows: list[UrlTableRow]  # those that have a URL
    skipped_rows: list[UrlTableRow]  # the others below the header, except comments and repeated headers

    def find_columns(self, header_regex: str) -> list[int]:
        """Return the indexes of the columns whose header starts with a match of `header_regex`."""
        return [column for column, name in enumerate(self.header) if re.match(header_regex, name, re.IGNORECASE)]

    def validate_row_widths(self) -> None:
        """Raise CannotAudit if a row has a cell beyond the header, since its cells may be in the wrong columns."""
        for row in self.rows:
            if any(map(str.strip, row.cells[len(self.header) :])):
                raise CannotAudit(
                    f"Row {row.number} of {self.path} has more cells than the header."
                    " Put each cell that contains the delimiter in quotes."
                )


def read_url_table(path: str, option: str) -> UrlTable:
    """Return the table in the file at `path`, which `option` names. A plain list of URLs has one column."""
    text = read_text_file(path, option)
    lines = text.split("\n")
    first_index = next((index for index, line in enumerate(lines) if _URL_CELL_PATTERN.search(line)), 0)
    raw_rows = parse_table(text, lines[max(first_index - 1, 0) :])
    rows = [list(map(_strip_cell, row)) for row in raw_rows]
    header_index = _find_header_row(rows)
    if not _has_columns(rows, header_index):
        raw_rows = rows = [[_strip_cell(line.strip().strip(DELIMITERS).strip('"'))] for line in lines]
        header_index = _find_header_row(rows)
        _reject_ambiguous_suffixes(rows, path)
    start = 0 if header_index is None else header_index + 1
    header_cells = [] if header_index is None else rows[header_index]
    column = _find_url_column(rows[start:], header_cells)
    width = len(header_cells) or min((len(row) for row in rows if any(map(_is_url, row))), default=1)
    url_rows, skipped_rows = [], []
    for row_number, row in enumerate(rows[start:], start + 1):
        cell = row[column] if column < len(row) else ""
        url = urls.resolve_url(urls.add_default_scheme(cell), keep_hash_routes=True) if _is_url(cell) else None
        if error_text := _get_row_error(row, column, url, width, has_header=header_index is not None):
            raise CannotAudit(f"Row {row_number} of {path} {error_text}.")
        if url:
            url_rows.append(UrlTableRow(row_number, url, raw_rows[row_number - 1]))
        elif any(row) and not row[0].startswith("#") and row != header_cells:
            skipped_rows.append(UrlTableRow(row_number, "", row))
    if not url_rows:
        raise CannotAudit(f"The {option} file {path} contains no URL, such as https://example.com/page.")
    return UrlTable(path, [" ".join(cell.split()) for cell in header_cells], column, url_rows, skipped_rows)


def _strip_cell(cell: str) -> str:
    return cell.strip().strip("<>\u200b\ufeff").removeprefix("'")


def _is_url(cell: str) -> bool:
    return bool(ABSOLUTE_URL_PATTERN.match(cell) or _SCHEMELESS_URL_PATTERN.match(cell))


def _find_header_row(rows: Table) -> int | None:
    """Return the index of the row that names the URL column, or None.

    If no header is recognized, as in another language, it is the last row above the URLs that is as wide as they are.
    """
    for index, row in enumerate(rows[:MAX_HEADER_ROW_COUNT]):
        if not any(map(_is_url, row)):
            if any(map(URL_HEADER_PATTERN.match, row)):
                return index
        elif _is_url(row[0]):  # a row above the header may contain the site's URL, but not in its first cell
            break
    first_index = next((index for index, row in enumerate(rows) if any(map(_is_url, row))), 0)
    preceding_indexes = [index for index in range(min(first_index, MAX_HEADER_ROW_COUNT)) if any(rows[index])]
    is_as_wide = (
        bool(preceding_indexes)
        and sum(map(bool, rows[preceding_indexes[-1]])) > 1
        and len(rows[preceding_indexes[-1]]) >= len(rows[first_index])
    )
    return (
        preceding_indexes[-1]
        if is_as_wide and not any("/" in cell and "." in cell for cell in rows[preceding_indexes[-1]])
        else None
    )


def _has_columns(rows: Table, header_index: int | None) -> bool:
    """Return whether `rows` is a table: it has a header, or cells that cannot be the end of a URL with commas."""
    if header_index is not None:
        return sum(map(bool, rows[header_index])) > 1
    url_rows = [[cell for cell in row if cell] for row in rows[:SAMPLE_LINE_COUNT] if any(map(_is_url, row))]
    if any(not _is_url(row[0]) or any(" " in cell for cell in row[1:]) for row in url_rows):
        return True
    return bool(url_rows) and all(
        len(row) > 2 and "?" not in row[0] and all(map(_is_number, row[1:])) for row in url_rows
    )


def _is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"[\d.,% ]*", cell))


def _reject_ambiguous_suffixes(rows: Table, path: str) -> None:
    url_cells = [cell for (cell,) in rows if _is_url(cell) and not _TRAILING_CONTENT_PATTERN.search(cell)]
    suffix_pattern = re.compile(r"[^?]*[,;| ][^/]*" if url_cells[1:] else r"[^?]*[,;| ][\d.%]+")
    if url_cells and _find_header_row(rows) is None and all(map(suffix_pattern.fullmatch, url_cells)):
        raise CannotAudit(
            f"In {path}, each line ends in text that may be part of the URL or a second column."
            " Add a header row, such as URL."
        )


def _find_url_column(rows: Table, header_cells: list[str]) -> int:
    """Return the index of the column with a URL header, or else of the one with the most URLs."""
    absolute_counts = Counter(
        column for row in rows for column, cell in enumerate(row) if ABSOLUTE_URL_PATTERN.match(cell)
    )
    counts = absolute_counts or Counter(column for row in rows for column, cell in enumerate(row) if _is_url(cell))
    for column, header_cell in enumerate(header_cells):
        if URL_HEADER_PATTERN.match(header_cell) and any(_is_url(row[column]) for row in rows if column < len(row)):
            return column
    return max(sorted(counts), key=counts.__getitem__, default=0)


def _get_row_error(row: list[str], column: int, url: str | None, width: int, *, has_header: bool) -> str | None:
    """Return an error message if the URL in `row` would be skipped or truncated, or else None."""
    cell, next_cell = [*row[column:], "", ""][:2]
    quoted_cell = repr(cell.split("@")[-1][:MAX_QUOTED_CELL_CHARS])  # the text before @ may be a password
    if any(_URL_CELL_PATTERN.search(line) for other in row for line in other.split("\n")[1:]):
        return "has an unclosed quote, which extends over the following rows"
    if not url:
        if row and row[0].startswith("#"):  # a comment
            return None
        if _is_url(cell) or re.match(r"/|\w+:/|h?ttps?:?/", cell, re.IGNORECASE):
            return f"is not an absolute http or https URL: {quoted_cell}"
        return (
            "contains a URL that is not alone in the URL column" if any(map(ABSOLUTE_URL_PATTERN.search, row)) else None
        )
    if _TRAILING_CONTENT_PATTERN.search(cell):
        return f"contains text after the URL: {quoted_cell}"
    if not has_header and any(map(ABSOLUTE_URL_PATTERN.match, row[:column] + row[column + 1 :])):
        return "contains several URLs. Put one on each line, or give their column the header URL"
    may_be_truncated = any(row[width:]) and ("?" in cell or re.fullmatch(r"\S*(?:/|\.html?)\S*", next_cell))
    if may_be_truncated or (not has_header and re.search(r'[,;|]"', next_cell)):
        return f"has a URL that may be truncated at a delimiter: {quoted_cell}. Put the URL in quotes"
    return None
