"""The files of an output directory, and how to recognise one that titlecrawl wrote.

A file is recognised by its content, since its name proves nothing: other programs also write a `junit.xml`.
Each recogniser must keep accepting what every released version wrote.
"""

import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import EXPORT_FILE_NAMES, Options
from titlecrawl.core.redirects.redirect import SIGNATURE
from titlecrawl.core.redirects.wordpress import WORDPRESS
from titlecrawl.store.database import APPLICATION_ID

DATABASE_FILE_NAME = "crawl.db"
REPORT_FILE_NAME = "report.json"
DATABASE_FILE_NAMES = (f"{DATABASE_FILE_NAME}-wal", f"{DATABASE_FILE_NAME}-shm", DATABASE_FILE_NAME)
SIGNATURE_RANGE_BYTES = 2**16
MARKDOWN_FOOTER = "The whole report is in `report.html`."  # identifies summary.md, so it must not change

_SQLITE_MAGIC = b"SQLite format 3\0"
_PAGE_SIZE_FIELD = slice(16, 18)
_APPLICATION_ID_OFFSET = 68
_PAGE_COLUMNS = "Address,Title 1,Occurrences,Title 1 Length,Title 1 Pixel Width,Indexability,Indexability Status"

type Recognizer = Callable[[Path], bool]


class OutputFile(NamedTuple):
    recognize: Recognizer
    is_written: Callable[[Options], bool] = lambda options: True  # whether a run with these options writes the file


def _read_head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(SIGNATURE_RANGE_BYTES)


def _match_head(pattern: bytes) -> Recognizer:
    return lambda path: bool(re.match(pattern, _read_head(path), re.DOTALL))


def _match_csv_header(first_columns: str) -> Recognizer:
    return _match_head(re.escape(f"\ufeff{first_columns}".encode()))


def _match_tail(signature: bytes) -> Recognizer:
    return lambda path: _read_head(path).rstrip().endswith(signature)


def _is_workbook(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as workbook:
            sheet_list = workbook.read("xl/workbook.xml")
    except zipfile.BadZipFile, KeyError:
        return False
    return all(f'<sheet name="{name}"'.encode() in sheet_list for name in ("Fixes", "Edits", "Groups", "Checks"))


def _is_database(path: Path) -> bool:
    """Return whether `path` is a crawl. That of a killed run may have its application ID only in the WAL file."""
    head, application_id = _read_head(path), APPLICATION_ID.to_bytes(4)
    if not head.startswith(_SQLITE_MAGIC):
        return False
    if head.startswith(application_id, _APPLICATION_ID_OFFSET):
        return True
    wal_path = path.with_name(f"{path.name}-wal")
    wal_head = _read_head(wal_path) if wal_path.is_file() else b""
    has_one_page = len(head) <= int.from_bytes(head[_PAGE_SIZE_FIELD])
    return has_one_page and (application_id in wal_head or b"CREATE " not in wal_head)


def _has_baseline(options: Options) -> bool:
    return bool(options.baseline or options.recheck)


def _build_export(name: str, recognize: Recognizer) -> dict[str, OutputFile]:
    return {EXPORT_FILE_NAMES[name]: OutputFile(recognize, lambda options: name in (options.export or ()))}


# To add an output file, list it here and give it a renderer in report/files.py.
REPORT_FILES: dict[str, OutputFile] = {
    "actions.csv": OutputFile(_match_csv_header("Address,Action,To,Title 1,Fix ID,Fix")),
    "duplicates.csv": OutputFile(_match_csv_header(f"{_PAGE_COLUMNS},Group,Cause,Fix")),
    "issues.csv": OutputFile(_match_csv_header(f"{_PAGE_COLUMNS},Check,H1")),
    "pages.csv": OutputFile(_match_csv_header(f"{_PAGE_COLUMNS},H1,Description,Canonical")),
    "unchecked.csv": OutputFile(_match_csv_header("Address,Reason,Status Code,Detail,Found On")),
    "changes.csv": OutputFile(_match_csv_header("Address,Group,Before,After,Change"), _has_baseline),
    "edit-results.csv": OutputFile(_match_csv_header("Address,Action,To,Status,Actual"), _has_baseline),
    "page-changes.csv": OutputFile(_match_csv_header("Address,Change,Before,After"), _has_baseline),
    "new-titles.csv": OutputFile(
        _match_csv_header("Address,Title 1,New Title,New Title Pixel Width,Checks,Collides With,Status"),
        lambda options: bool(options.new_titles),
    ),
    **_build_export("junit", _match_head(rb'<\?xml[^>]*>\s*<testsuites name="titlecrawl">')),
    **_build_export("markdown", _match_tail(MARKDOWN_FOOTER.encode())),
    **_build_export("xlsx", _is_workbook),
    **_build_export("nginx", _match_head(re.escape(SIGNATURE.encode()))),
    **_build_export("apache", _match_head(re.escape(SIGNATURE.encode()))),
    **_build_export("netlify", _match_head(re.escape(SIGNATURE.encode()))),
    **_build_export("wordpress", _match_head(re.escape(WORDPRESS.header.encode()))),
    "report.html": OutputFile(_match_head(rb"\s*<!doctype html>.*?<title>Title audit of ")),
    # A saved baseline starts in the same way.
    REPORT_FILE_NAME: OutputFile(_match_head(rb'(?:\xef\xbb\xbf)?\s*\{\s*"format":\s*\d+,\s*"site":')),
}
CRAWL_FILE_NAMES = (*DATABASE_FILE_NAMES, *REPORT_FILES)


def is_own_file(path: Path, kind: str | None = None) -> bool:
    """Return whether titlecrawl wrote `path`, as the output file named `kind` (default: the name of `path`).

    Never pass a database that this process has open: closing a second descriptor releases SQLite's locks.
    """
    kind = kind or path.name
    try:
        return path.is_file() and (_is_database if kind == DATABASE_FILE_NAME else REPORT_FILES[kind].recognize)(path)
    except OSError:
        return False


def check_replaceable(path: Path, kind: str | None = None) -> None:
    """Raise CannotAudit unless `path` is absent, empty, or a file that titlecrawl wrote."""
    is_empty = path.is_file() and not path.stat().st_size
    if path.exists(follow_symlinks=False) and not is_empty and not is_own_file(path, kind):
        raise CannotAudit(f"titlecrawl did not write {path}, and will not replace it. Move it, or choose another path.")


def delete_crawl(directory: Path) -> None:
    """Delete the crawl in `directory` and the report files that titlecrawl wrote there, report.json first."""
    for name in reversed(CRAWL_FILE_NAMES):
        if name in DATABASE_FILE_NAMES or is_own_file(directory / name):
            (directory / name).unlink(missing_ok=True)
