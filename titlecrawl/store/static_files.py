"""Lists and reads the files of a built site, without leaving its root directory.

A `name` is a path relative to that directory. A directory's name ends in a slash, and the root's is empty.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from titlecrawl.core.canonical import quote_path
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.html.extract import parse_document
from titlecrawl.core.html.non_pages import is_non_page
from titlecrawl.core.page import Document, ParseResult
from titlecrawl.core.urls.default_documents import INDEX_FILE_NAME, STATIC_INDEX_FILE_NAMES
from titlecrawl.store.output_directory import DATABASE_FILE_NAME

FALLBACK_NAME = "200.html"  # where static hosts look for a single-page app's fallback document
NOT_FOUND_NAMES = ("404.html", f"404/{INDEX_FILE_NAME}")
MAX_PARSED_BYTES = 300_000
# `parse_page` resolves links against this URL, which distinguishes relative links from root-relative ones.
PLACEHOLDER_ORIGIN = "http://unknown.invalid/"
PLACEHOLDER_BASE_URL = PLACEHOLDER_ORIGIN + "-/" * 8

_HTML_SUFFIXES = (".html", ".htm", ".xhtml", ".shtml")
_ERROR_STATUS_PATTERN = re.compile(r"40[0134]|4(?:10|22|29)|50[0234x]")  # those for which sites supply an error page
_NUMBERED_NAME_PATTERN = re.compile(r"(?P<number>\d{1,3}|50x)(?P<suffix>\.html?|/)")
_RESERVED_ROOT_NAME_PATTERN = re.compile(
    rf"(?:200|error|_?not[_-]found|pinterest-[0-9a-f]{{5}})(?:\.html|/{re.escape(INDEX_FILE_NAME)})"
)


def has_html_suffix(name: str) -> bool:
    return name.lower().endswith(_HTML_SUFFIXES)


def is_hidden(name: str) -> bool:
    """Return whether a segment of `name` starts with a dot. `.well-known` is public (RFC 8615)."""
    return any(segment.startswith(".") and segment != ".well-known" for segment in name.split("/"))


class StaticFiles:
    def __init__(self, directory: str) -> None:
        self.root = Path(os.path.realpath(directory))

    def get_file(self, name: str) -> Path | None:
        """Return the path of `name`, or None unless it is a regular file inside the root."""
        path = f"{self.root}/{name}"
        if "\0" in name or not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
            return None
        return None if self.is_outside_root(name) else Path(path)

    def get_index_name(self, directory_name: str) -> str | None:
        names = (directory_name + index_name for index_name in STATIC_INDEX_FILE_NAMES)
        return next(filter(self.get_file, names), None)

    def get_file_name(self, path: str) -> str | None:
        """Return the name of the file at a decoded URL `path`, whose `.html` suffix is optional."""
        return next(filter(self.get_file, (path, path + ".html")), None)

    def is_outside_root(self, name: str) -> bool:
        return not f"{os.path.realpath(f'{self.root}/{name}')}/".startswith(f"{self.root}/")

    def get_url_path(self, name: str) -> str:
        """Return the URL path of `name`, relative to the site URL. A directory index has its directory's path."""
        directory_name = name[: name.rfind("/") + 1]
        is_index = (
            name.removeprefix(directory_name) in STATIC_INDEX_FILE_NAMES and self.get_index_name(directory_name) == name
        )
        return quote_path(directory_name if is_index else name)

    def parse_page(self, name: str) -> ParseResult | None:
        """Parse the start of the file `name`. Return None if it is unreadable or is not a page."""
        path = self.get_file(name)
        if path is None:
            return None
        try:
            with path.open("rb") as file:
                body = file.read(MAX_PARSED_BYTES)
        except OSError:
            return None
        return (
            None
            if is_non_page(body)
            else parse_document(Document(PLACEHOLDER_BASE_URL + self.get_url_path(name), body))
        )

    def list_names(self) -> Iterator[str]:
        """Yield each HTML file except error pages, and each symbolic link that may lead to pages outside the root."""
        return (name for name in self._walk_directory("", (), set()) if not _RESERVED_ROOT_NAME_PATTERN.fullmatch(name))

    def _walk_directory(self, directory_name: str, ancestors: tuple[str, ...], error_names: set[str]) -> Iterator[str]:
        """Yield a directory's files, then its subdirectories'. `ancestors` are real paths, to detect link cycles."""
        real_path = os.path.realpath(self.root / directory_name)
        if real_path in ancestors:
            return
        try:
            entries = {entry.name + "/" * os.path.isdir(entry): entry for entry in os.scandir(real_path)}  # noqa: PTH112 (DirEntry.is_dir raises for a link to itself)
        except OSError as error:
            raise CannotAudit(f"Cannot read the directory {real_path}: {error.strerror}.") from None
        if directory_name and DATABASE_FILE_NAME in entries:  # an output directory of titlecrawl
            return
        error_names = {*error_names, *NOT_FOUND_NAMES, *(directory_name + name for name in _find_error_pages(entries))}
        for base_name in sorted(entries, key=lambda name: (name.endswith("/"), name != INDEX_FILE_NAME, name)):
            name, entry = directory_name + base_name, entries[base_name]
            if name in error_names:
                continue
            if entry.is_symlink() and self.is_outside_root(name):
                if has_html_suffix(name) or not os.path.isfile(entry):  # noqa: PTH113
                    yield name
            elif name.endswith("/"):
                yield from self._walk_directory(name, (*ancestors, real_path), error_names)
            elif has_html_suffix(name) and (entry.is_symlink() or entry.is_file()):
                yield name


def _find_error_pages(base_names: Iterable[str]) -> Iterator[str]:
    """Yield the error pages among one directory's `base_names`.

    `404.html` beside `500.html` is one. Beside `402.html` or `7.html`, its number is an ID.
    """
    numbers_by_suffix = defaultdict(list)
    for match in filter(None, map(_NUMBERED_NAME_PATTERN.fullmatch, base_names)):
        if match[0] != FALLBACK_NAME:
            numbers_by_suffix[match["suffix"]].append(match["number"])
    for suffix, numbers in numbers_by_suffix.items():
        if all(map(_ERROR_STATUS_PATTERN.fullmatch, numbers)):
            yield from (number + ("/" + INDEX_FILE_NAME if suffix == "/" else suffix) for number in numbers)
