"""The `titlecrawl` command: runs a crawl, or regenerates the report of a saved crawl."""

import sys
import traceback
from collections.abc import Callable

from titlecrawl.cli.arguments import parse_crawl_arguments, parse_report_arguments
from titlecrawl.core.errors import CannotAudit
from titlecrawl.report.terminal import flush_stream, write_lines


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    if arguments[:1] == ["report"]:
        return run_command(lambda: _run_report_command(arguments[1:]))
    return run_command(lambda: _run_crawl_command(arguments))


def run_command(command: Callable[[], int]) -> int:
    """Return the exit status of `command`, or 2 if it raises. Python would exit 1, which means `fail_on` failed."""
    try:
        return command()
    except (CannotAudit, OSError) as error:
        write_lines([(f"titlecrawl: {error}", "bold red")], sys.stderr)
    except Exception:
        write_lines(((line, "") for line in traceback.format_exc().splitlines()), sys.stderr)
    finally:
        flush_stream(sys.stdout)
        flush_stream(sys.stderr)
    return 2


def _run_crawl_command(arguments: list[str]) -> int:
    options, flags = parse_crawl_arguments(arguments)
    from titlecrawl.cli.crawl import run_spider  # imported here so that --help and `report` do not load Scrapy

    return run_spider(options, flags)


def _run_report_command(arguments: list[str]) -> int:
    directory, options = parse_report_arguments(arguments)
    from titlecrawl.cli.report import run_report

    return int(run_report(directory, options))
