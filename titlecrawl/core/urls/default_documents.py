"""Recognizes a default document: the file, such as index.html, that a server returns for a directory's URL."""

import re

from titlecrawl.core.words.file_names import DEFAULT_DOCUMENT_EXTENSIONS, DEFAULT_DOCUMENT_STEMS

INDEX_STEM = "index"
INDEX_FILE_NAME = f"{INDEX_STEM}.html"
STATIC_INDEX_FILE_NAMES = (INDEX_FILE_NAME, f"{INDEX_STEM}.htm")  # in the order that a static host tries them


def _compile_name_pattern(extension_regex: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{'|'.join(DEFAULT_DOCUMENT_STEMS)})\.(?:{extension_regex})", re.IGNORECASE | re.ASCII)


_ANY_EXTENSION_PATTERN = _compile_name_pattern(r"\w+")
_KNOWN_EXTENSION_PATTERN = _compile_name_pattern("|".join(DEFAULT_DOCUMENT_EXTENSIONS))


def is_default_document(name: str) -> bool:
    """Return whether the path segment `name` stands for its directory, as index, index.xml and Default.aspx do."""
    return name == INDEX_STEM or bool(_ANY_EXTENSION_PATTERN.fullmatch(name))


def is_directory_alias(name: str, *, is_static_host: bool) -> bool:
    """Return whether the path segment `name` is a default document that presumably equals its directory's page.

    The crawl merges these URLs, so index.xml does not qualify. On a static host, default.html is an ordinary file.
    """
    return name in (INDEX_STEM, INDEX_FILE_NAME) if is_static_host else bool(_KNOWN_EXTENSION_PATTERN.fullmatch(name))


def strip_default_document(path: str) -> str:
    """Return /docs/ for the `path` /docs/index.php. A path with no default document is returned unchanged."""
    directory, slash, name = path.rpartition("/")
    return directory + slash if is_default_document(name) else path


def strip_index_file(path: str) -> str:
    """Return `path` without a final index.html. A script such as index.php stays, since a base URL may include it."""
    return path.removesuffix(INDEX_FILE_NAME) if path.endswith("/" + INDEX_FILE_NAME) else path
