"""Parses the command line into options, and formats --help."""

import argparse
import difflib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from titlecrawl import __version__
from titlecrawl.core import option_parsers
from titlecrawl.core.config_file import find_config
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import AUDIT_OPTIONS, OPTION_SPECS, Options, infer_start_option

OPTION_GROUPS = {
    "common options": ("out", "overwrite", "site_url", "max_pages", "exclude", "config", "quiet"),
    "continuous integration": ("fail_on", "baseline", "save_baseline", "accept", "accept_urls", "export", "wait"),
    "planning fixes": ("traffic", "new_titles"),
    "other crawl modes": ("folder", "urls", "resume", "recheck"),
    "crawl scope": (
        *("scope", "include", "max_depth", "order", "sitemaps", "robots", "traps", "sample", "follow_actions"),
        *("ignore_params", "verify_aliases", "links"),
    ),
    "HTTP requests": ("concurrency", "rate", "user_agent", "cookies", "verify_tls", "render"),
    "audit rules": ("strict", "staging", "min_width", "max_width", "ignore_checks"),
    "distributed crawl": ("redis", "job"),
}
DISTRIBUTED_CRAWL_OPTIONS = ("redis", "job", "out", "overwrite")

_DESCRIPTION = """\
Report which pages of a site share a title, why, and what to do about it.

examples:
  titlecrawl example.com                      crawl a site
  titlecrawl ./public                         crawl a directory, with no server
  titlecrawl ./public --fail-on duplicates    fail the build on any duplicate
  titlecrawl report DIR                       audit a saved crawl again"""

_EPILOG = """\
A boolean option can be given alone (--quiet), negated (--no-robots) or with
true or false. A REGEX or LIST option may be repeated. Options are also read
from titlecrawl.toml, or else [tool.titlecrawl] in pyproject.toml. Flags
override the file.

environment:
  TITLECRAWL_AUTH          user:password, for HTTP Basic authentication
  TITLECRAWL_HEADERS       Name: value, one per line
  TITLECRAWL_COOKIE_FILE   the path of a Netscape cookies.txt file
  TITLECRAWL_SECRET_HOST   the only site that receives those credentials
  TITLECRAWL_BROWSER       the browser executable that renders pages

exit status: 0 audited, 1 audited and --fail-on failed, 2 could not audit"""


class ScrapyFlags(NamedTuple):
    settings: Sequence[str] = ()
    append_feeds: Sequence[str] = ()
    replace_feeds: Sequence[str] = ()
    log_level: str | None = None
    log_file: str | None = None


def parse_crawl_arguments(arguments: list[str]) -> tuple[dict[str, Any], ScrapyFlags]:
    """Return the spider arguments, with their values unparsed, and the flags for Scrapy."""
    parser = _ArgumentParser("titlecrawl", "titlecrawl URL|DIR [options]", _DESCRIPTION, _EPILOG)
    parser.add_options(OPTION_GROUPS)
    parser.add_argument("--url", help=argparse.SUPPRESS)
    scrapy_group = parser.add_argument_group("Scrapy options")
    for flag, name, metavar, summary in (
        ("-O", "replace_feeds", "FILE", "Write each page to a .csv, .json or .jsonl feed."),
        ("-o", "append_feeds", "FILE", "Append to a feed; -:jsonl is standard output."),
        ("-s", "settings", "NAME=VALUE", "Set a Scrapy setting."),
    ):
        scrapy_group.add_argument(flag, dest=name, action="append", default=[], metavar=metavar, help=summary)
    log_levels = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL")
    summary = "Show Scrapy's log at this level and above, such as DEBUG."
    scrapy_group.add_argument("-L", dest="log_level", metavar="LEVEL", type=str.upper, choices=log_levels, help=summary)
    scrapy_group.add_argument("--logfile", dest="log_file", help=argparse.SUPPRESS)
    parsed = parser.parse_command_line(arguments)
    options = _extract_options(parsed)
    if parsed.start is not None:
        if (name := infer_start_option(parsed.start)) in options:
            raise CannotAudit("Specify only one URL or directory.")
        options[name] = parsed.start
    return options, ScrapyFlags(*(getattr(parsed, name) for name in ScrapyFlags._fields))


def parse_report_arguments(arguments: list[str]) -> tuple[str | None, dict[str, Any]]:
    """Return the output directory of the saved crawl, if given, and the options with their values unparsed."""
    parser = _ArgumentParser(
        "titlecrawl report",
        "titlecrawl report DIR [options]\n       titlecrawl report --redis URL --job NAME --out DIR [options]",
        "Audit a saved crawl again and regenerate its report, without sending requests.\n"
        "An option that no flag or config file sets keeps its value from the crawl.",
    )
    parser.add_options({"audit options": ("config", *AUDIT_OPTIONS), "distributed crawl": DISTRIBUTED_CRAWL_OPTIONS})
    parsed = parser.parse_command_line(arguments)
    return parsed.start, _extract_options(parsed)


class _ArgumentParser(argparse.ArgumentParser):
    def __init__(self, name: str, usage: str, description: str, epilog: str | None = None) -> None:
        super().__init__(
            name, usage, description, epilog, formatter_class=_HelpFormatter, add_help=False, allow_abbrev=False
        )
        self._flags: list[str] = []
        self.add_argument("start", nargs="?", help=argparse.SUPPRESS)

    def error(self, message: str) -> NoReturn:
        raise CannotAudit(f"{message}. See {self.prog} --help.")

    def add_options(self, groups: Mapping[str, Iterable[str]]) -> None:
        for title, names in groups.items():
            group = self.add_argument_group(title)
            for name in names:
                spec, flag = OPTION_SPECS[name], _format_flag(name)
                # Values are appended, so that a repeated flag cannot silently replace its first value.
                keyword_arguments: dict[str, Any] = {"dest": name, "action": "append", "metavar": spec.metavar}
                if not spec.metavar:
                    keyword_arguments |= {"nargs": "?", "const": "true"}
                    negated = f"--no-{flag[2:]}"
                    group.add_argument(negated, dest=name, action="append_const", const="false", help=argparse.SUPPRESS)
                group.add_argument(flag, help=_format_help(name), **keyword_arguments)
                if "_" in name:
                    group.add_argument(f"--{name}", help=argparse.SUPPRESS, **keyword_arguments)
                self._flags.append(flag)

    def parse_command_line(self, arguments: list[str]) -> argparse.Namespace:
        about_group = self.add_argument_group("about")
        about_group.add_argument("-h", "--help", action="help", help="Show this help.")
        about_group.add_argument(
            "--version", action="version", version=f"titlecrawl {__version__}", help="Show the version."
        )
        parsed, unknown = self.parse_known_args(_normalize_arguments(arguments))
        # Only the flag is quoted in the error, because its value may be a password.
        if flags := [argument.partition("=")[0] for argument in unknown if argument.startswith("-")]:
            hint = "".join(f" Did you mean {match}?" for match in difflib.get_close_matches(flags[0], self._flags, 1))
            raise CannotAudit(f"Unknown option {flags[0]}.{hint} See {self.prog} --help.")
        if unknown:
            raise CannotAudit("Specify only one URL or directory.")
        return parsed


class _HelpFormatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=26)

    def format_help(self) -> str:
        return super().format_help().replace(" []", "   ")  # argparse's placeholder for a boolean option's value


def _format_flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _format_help(name: str) -> str:
    default, summary = getattr(Options, name), OPTION_SPECS[name].summary
    if default is True:
        return f"{summary} On by default."
    return f"{summary} Default: {default}." if default else summary


def _extract_options(parsed: argparse.Namespace) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name, values in vars(parsed).items():
        if name not in OPTION_SPECS or values is None:
            continue
        if name in ("urls", "accept", "traffic", "new_titles") and len(set(values)) > 1:
            raise CannotAudit(f"{_format_flag(name)} takes one file. Merge the files, or specify only one.")
        options[name] = values if isinstance(values, str) or OPTION_SPECS[name].is_repeatable else values[-1]
    if "config" not in options and (config_path := find_config()):
        options["config"] = str(config_path)
    return options


def _normalize_arguments(arguments: list[str]) -> list[str]:
    """Remove two ambiguities from `arguments`.

    argparse would parse the value in `-o -:jsonl` as an option, and the URL in `--quiet example.com` as a value.
    """
    normalized: list[str] = []
    for argument in arguments:
        if argument.startswith("-:") and normalized:
            normalized[-1] += argument
        elif normalized and _is_boolean_flag(normalized[-1]) and not _is_boolean_value(argument):
            normalized[-1:] = [f"{normalized[-1]}=true", argument]
        else:
            normalized.append(argument)
    return normalized


def _is_boolean_flag(argument: str) -> bool:
    spec = OPTION_SPECS.get(argument.removeprefix("--").replace("-", "_"))
    return argument.startswith("--") and spec is not None and not spec.metavar


def _is_boolean_value(argument: str) -> bool:
    """Return whether `argument` is meant as a boolean. A misspelled one counts, so it is rejected, not crawled."""
    return argument.lower() in option_parsers.TRUE_VALUES + option_parsers.FALSE_VALUES or (
        argument.isalnum() and argument != "localhost" and not Path(argument).is_dir()
    )
