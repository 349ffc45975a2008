"""Reads a user's text file or zip archive, and splits its text into rows and cells."""

import csv
import io
import re
import zipfile
import zlib
from pathlib import Path

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.text import decode_text

MAX_FILE_BYTES = 256 * 2**20  # also for the uncompressed size of all members of a zip archive
SAMPLE_LINE_COUNT = 100
MAX_SAMPLE_CHARS = 30_000
MAX_HEADER_ROW_COUNT = 20

DELIMITERS = "\t;,|"
ABSOLUTE_URL_PATTERN = re.compile(r"https?://[^\s,;|\"]+", re.IGNORECASE)
_QUOTED_TEXT_OR_URL_PATTERN = re.compile(rf'"[^"\n]*"|{ABSOLUTE_URL_PATTERN.pattern}', re.IGNORECASE)
_LEADING_URL_PATTERN = re.compile(r'(?:^|[\r\n])"?https?://', re.IGNORECASE)
_ZIP_SIGNATURE = b"PK\x03\x04"

type Table = list[list[str]]


def read_text_file(path: str, option: str) -> str:
    """Return the text of the file at `path`, or of its table of URLs if it is a zip archive."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise CannotAudit(f"Cannot read the {option} file {path}: {error.strerror}.") from None
    description = f"The {option} file {path}"
    if len(data) > MAX_FILE_BYTES:
        raise CannotAudit(f"{description} is over {MAX_FILE_BYTES // 2**20} MiB.")
    text = _extract_url_table(data, description) if data.startswith(_ZIP_SIGNATURE) else decode_text(data)
    if "\0" in text:
        raise CannotAudit(f"{description} is not text. Save it as 'CSV UTF-8' or as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_table(text: str, typical_lines: list[str]) -> Table:
    """Return the rows of `text`, split at the delimiter that `typical_lines` use."""
    from clevercsv import Detector  # slow to import, and few runs need it

    # Only the delimiters matter. The detector would take a line that starts with a URL for one long URL.
    sample = _QUOTED_TEXT_OR_URL_PATTERN.sub("text", "\n".join(typical_lines[:SAMPLE_LINE_COUNT])[:MAX_SAMPLE_CHARS])
    dialect = Detector().detect(sample, delimiters=list(DELIMITERS))
    csv.field_size_limit(MAX_FILE_BYTES)
    delimiter = (dialect and dialect.delimiter) or "\t"
    return list(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True))


def _extract_url_table(data: bytes, description: str) -> str:
    """Return the text of the member of the zip archive `data` whose first column has the most URLs."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise CannotAudit(f"{description} is over {MAX_FILE_BYTES // 2**20} MiB when uncompressed.")
            members = (member for member in archive.infolist() if member.filename.lower().endswith(".csv"))
            texts = (decode_text(archive.open(member).read(member.file_size)) for member in members)
            text = max(texts, key=lambda text: len(_LEADING_URL_PATTERN.findall(text)), default="")
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise CannotAudit(f"{description} is not text, and cannot be read as a zip archive: {error}.") from None
    if not _LEADING_URL_PATTERN.search(text):
        raise CannotAudit(
            f"{description} is not text, or a zip archive with a CSV file of URLs. Save the table as 'CSV UTF-8'."
        )
    return text
