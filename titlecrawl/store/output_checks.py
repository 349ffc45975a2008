"""Checks, before any request, that a run will replace none of its inputs and no other program's file."""

import os
from collections.abc import Iterator, Mapping
from itertools import combinations, product
from pathlib import Path
from typing import NamedTuple

from titlecrawl.core import option_parsers
from titlecrawl.core.cookie_file import COOKIE_FILE_VARIABLE
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import OPTION_SPECS, Options
from titlecrawl.core.redirects.rules_file import RULES_FILE_NAME
from titlecrawl.store.output_directory import UNFINISHED_DIRECTORY
from titlecrawl.store.output_files import (
    CRAWL_FILE_NAMES,
    DATABASE_FILE_NAME,
    DATABASE_FILE_NAMES,
    REPORT_FILE_NAME,
    REPORT_FILES,
    check_replaceable,
    is_own_file,
)

# Every other option that takes a path is an input, so a new one is protected without being listed.
_NON_INPUT_OPTIONS = ("out", "resume", "save_baseline", "folder")
_INPUT_OPTIONS = [
    name
    for name, spec in OPTION_SPECS.items()
    if spec.parse is option_parsers.parse_path and name not in _NON_INPUT_OPTIONS
]


class _File(NamedTuple):
    path: Path
    role: str  # an option's name, "report", "feed" or "log"


def check_outputs(options: Options, directory: Path | None, other_outputs: Mapping[Path, str] | None = None) -> None:
    """Raise CannotAudit if an output is an input, another output, or a file that titlecrawl did not write.

    `directory` is the output directory, if known. `other_outputs` maps the paths that Scrapy writes to their role.
    """
    named_outputs = [_File(path, role) for path, role in (other_outputs or {}).items()]
    if options.save_baseline:
        named_outputs.append(_File(Path(options.save_baseline), "save_baseline"))
    report_files = list(_list_report_files(options, directory)) if directory else []
    for output, source in product(named_outputs + report_files, _list_inputs(options)):
        if _is_same_file(output.path, source.path) and not _is_baseline_update(output, source):
            raise CannotAudit(
                f"The {output.role} output would replace {source.path}, which is this run's {source.role} input."
                " Copy the input elsewhere, or choose another output path."
            )
    reserved_files = [_File(directory / name, "report") for name in CRAWL_FILE_NAMES] if directory else []
    for output, other_output in (*product(reserved_files, named_outputs), *combinations(named_outputs, 2)):
        if _is_same_file(output.path, other_output.path):
            raise CannotAudit(
                f"The {output.role} would replace the {other_output.role} {other_output.path}. Give it another name."
            )
    for path, _ in report_files:
        if path.name in REPORT_FILES:
            check_replaceable(path)
    if options.save_baseline:
        _check_baseline_path(Path(options.save_baseline), options.baseline)


def _list_report_files(options: Options, directory: Path) -> Iterator[_File]:
    """Yield the files in `directory` that the run writes, or deletes as part of a previous report."""
    for parent, name in product((directory, directory / UNFINISHED_DIRECTORY), CRAWL_FILE_NAMES):
        if name in DATABASE_FILE_NAMES or REPORT_FILES[name].is_written(options) or is_own_file(parent / name):
            yield _File(parent / name, "report")


def _list_inputs(options: Options) -> Iterator[_File]:
    """Yield the files that the run reads. A directory stands for the stored crawl in it."""
    for option in _INPUT_OPTIONS:
        if value := getattr(options, option):
            paths = (
                [Path(value, REPORT_FILE_NAME), Path(value, DATABASE_FILE_NAME)]
                if Path(value).is_dir()
                else [Path(value)]
            )
            yield from (_File(path, option) for path in paths if path.is_file())
    if options.folder and (rules_path := Path(options.folder, RULES_FILE_NAME)).is_file():
        yield _File(rules_path, "folder")
    if os.path.isfile(cookie_path := os.environ.get(COOKIE_FILE_VARIABLE, "")):  # noqa: PTH113 (it never raises)
        yield _File(Path(cookie_path), COOKIE_FILE_VARIABLE)


def _is_baseline_update(output: _File, source: _File) -> bool:
    return (output.role, source.role) == ("save_baseline", "baseline")


def _check_baseline_path(path: Path, baseline: str | None) -> None:
    if path.name in CRAWL_FILE_NAMES and path.exists() and path.with_name(DATABASE_FILE_NAME).exists():
        raise CannotAudit(f"{path} is part of a stored crawl. Choose another save_baseline.")
    if not (baseline and path.is_file() and _is_same_file(path, Path(baseline))):  # the baseline loader validates it
        check_replaceable(path, REPORT_FILE_NAME)


def _is_same_file(path: Path, other_path: Path) -> bool:
    """Compare by inode, which covers links and case-insensitive file systems, or by resolved path if one is absent."""
    try:
        return path.samefile(other_path)
    except OSError:
        return os.path.realpath(path) == os.path.realpath(other_path)
