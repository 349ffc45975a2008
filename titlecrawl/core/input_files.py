"""Reads the files of the `urls` and `accept` options: a list of URLs, and a list of accepted titles."""

import re
from itertools import pairwise

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.table_files import (
    ABSOLUTE_URL_PATTERN,
    DELIMITERS,
    MAX_HEADER_ROW_COUNT,
    parse_table,
    read_text_file,
)
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.url_tables import URL_HEADER_PATTERN, read_url_table
from titlecrawl.core.words.table_headers import TITLE_HEADER_REGEX

_TITLE_HEADER_PATTERN = re.compile(TITLE_HEADER_REGEX, re.IGNORECASE)


def read_url_list(path: str) -> list[str]:
    """Return the distinct URLs in the file at `path`, in order. It has one URL per line, or a URL column."""
    return list(dict.fromkeys(row.url for row in read_url_table(path, "urls").rows))


def read_accepted_titles(path: str) -> dict[str, set[str]]:
    """Return each title in the file at `path`, with its possible match keys. It is a list, or has a title column."""
    text = read_text_file(path, "accept")
    lines = text.split("\n")
    titles = _extract_title_column(lines)
    if titles is None and _is_url_table(lines):
        raise CannotAudit(f"The accept file {path} lists URLs, and has no column headed Title.")
    if titles is None:
        titles = [line for line in lines if line.strip(f'"{DELIMITERS} ')]
        if titles[1:] and _TITLE_HEADER_PATTERN.match(titles[0].strip(f'"{DELIMITERS} ')):
            del titles[0]
    return {title.strip(): keys for title in titles if (keys := _get_candidate_match_keys(title))}


def _extract_title_column(lines: list[str]) -> list[str] | None:
    """Return the cells of the title column, or None unless a header row names it among other columns."""
    for index, line in enumerate(lines[:MAX_HEADER_ROW_COUNT]):
        cells = [cell.strip('" ') for cell in re.split(r"[\t;,]|(?<! )\|", line)]  # " | " is part of a title
        if sum(map(bool, cells)) > 1 and any(map(_TITLE_HEADER_PATTERN.match, cells)):
            header_cells, *rows = parse_table("\n".join(lines[index:]), lines[index:])
            for column, header_cell in enumerate(header_cells):
                if _TITLE_HEADER_PATTERN.match(header_cell.strip()) and rows:
                    return [row[column] for row in rows if column < len(row)]
    return None


def _is_url_table(lines: list[str]) -> bool:
    rows = [[cell.strip('" ') for cell in re.split(f"[{DELIMITERS}]", line)] for line in lines[:MAX_HEADER_ROW_COUNT]]
    return any(
        URL_HEADER_PATTERN.match(header_cell) and ABSOLUTE_URL_PATTERN.match(cell)
        for header_row, row in pairwise(filter(any, rows))
        for header_cell, cell in zip(header_row, row, strict=False)
    )


def _get_candidate_match_keys(line: str) -> set[str]:
    """Return the match keys of `line`, both literally and without a spreadsheet's quoting, escaping and padding."""
    cell = line.strip().strip(DELIMITERS)
    unquoted = cell[1:-1].replace('""', '"') if cell.startswith('"') and cell.endswith('"') else cell
    return set(map(get_match_key, (line, cell, unquoted, unquoted.removeprefix("'"), line.partition("\t")[0]))) - {""}
