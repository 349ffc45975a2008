"""`titlecrawl.scan()`: the Python API."""

import json
import os
import subprocess
import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from titlecrawl.api.results import Report, read_report
from titlecrawl.core.config_file import merge_config_file
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import OPTION_SPECS, format_option_value, infer_start_option, parse_options

__all__ = ["CannotAudit", "Report", "scan"]

_MAX_PREFIX_LENGTH = 30  # characters: "titlecrawl: " and any color codes before it


def scan(url: str | os.PathLike[str] | None = None, **options: object) -> Report:
    """Audit a site, or a directory of built HTML. The options are those of the command, as in `max_pages=500`.

    Raises CannotAudit where the command would exit 2. A `fail_on` failure does not raise: see `Report.failed`.
    No file is kept unless `out` is given.
    """
    if url is not None:
        start_option = (
            infer_start_option(url) if isinstance(url, str) else "folder" if isinstance(url, os.PathLike) else "url"
        )
        if options.get(start_option) is not None:
            raise CannotAudit("Specify only one URL or directory.")
        options[start_option] = url
    options = {name: value for name, value in options.items() if value not in (None, [], ())}
    parsed_options = merge_config_file(parse_options(options))
    # The original values are passed on, because parsing removes a password from the URL.
    arguments = {name: format_option_value(name, value) for name, value in options.items() if name in OPTION_SPECS}
    output_directory = parsed_options.get("resume") or parsed_options.get("out")
    if "export" in arguments and not output_directory:
        raise CannotAudit("The option export writes to the output directory, so it requires the option out.")
    with TemporaryDirectory(prefix="titlecrawl-") as temporary_directory:
        _run_crawl_process(arguments | {"quiet": "true"} | ({} if output_directory else {"out": temporary_directory}))
        path = Path(output_directory or temporary_directory, "report.json")
        if not path.exists():
            raise CannotAudit(f"Another worker of the job {parsed_options.get('job')} wrote the report.")
        report = read_report(path)
    if not report.complete:  # `assert not scan(url).duplicates` would pass silently
        warnings.warn(f"The crawl of {report.site} is incomplete: see Report.unchecked.", stacklevel=2)
    return report


def _run_crawl_process(arguments: dict[str, str]) -> None:
    """Run the crawl in a subprocess, because Twisted's reactor cannot restart or share an event loop."""
    process = subprocess.run(
        [sys.executable, "-P", "-m", "titlecrawl.cli.stdin_runner"],
        input=json.dumps(arguments),  # not on the command line, which other users can read
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    error_lines = process.stderr.strip().splitlines()
    # Both an uncaught exception and `fail_on` exit 1, but only `fail_on` prints a summary.
    is_crash = process.returncode == 1 and not process.stdout
    if process.returncode not in (0, 1) or is_crash:
        reasons = [
            line.partition("titlecrawl: ")[2] for line in error_lines if "titlecrawl: " in line[:_MAX_PREFIX_LENGTH]
        ]
        raise CannotAudit(
            (reasons or error_lines or [f"The crawl process exited with status {process.returncode}."])[-1]
        )
