"""Defines the options, for `-a name=value`, `--name value`, the config file and the docs."""

import dataclasses
import difflib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple, Self, cast

from titlecrawl import __version__
from titlecrawl.core import option_parsers
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.option_parsers import (
    make_choice_parser,
    make_integer_parser,
    make_list_parser,
    parse_boolean,
    parse_path,
    parse_patterns,
)
from titlecrawl.core.option_types import format_value

# How long an option applies. A `crawl` option never changes. A `limit` may change on resume, but workers
# must agree on it. A `run` option may differ. An `output` option is stored for a resume alone: a recheck or a later
# report does not repeat it. A `once` option is never stored.
OptionLifetime = Literal["crawl", "limit", "run", "output", "once"]

START_OPTIONS = ("url", "folder", "urls", "resume", "recheck")
EXPORT_FILE_NAMES = {
    "junit": "junit.xml",
    "markdown": "summary.md",
    "xlsx": "report.xlsx",
    "nginx": "redirects.nginx.conf",
    "apache": "redirects.apache.conf",
    "netlify": "_redirects",
    "wordpress": "redirects.wordpress.csv",
}
EXPECTED_REASONS = ("noindex", "canonical", "pagination", "hreflang")
# The options that affect only the report, so `titlecrawl report` takes them too.
AUDIT_OPTIONS = (
    *("fail_on", "baseline", "save_baseline", "accept", "accept_urls", "export", "quiet"),
    *("strict", "staging", "min_width", "max_width", "ignore_checks", "traffic", "new_titles"),
)


class OptionSpec(NamedTuple):
    parse: Callable[[str], Any]
    lifetime: OptionLifetime
    metavar: str  # the name of its value in the help; empty for a boolean option
    summary: str

    @property
    def is_repeatable(self) -> bool:
        return self.metavar in ("REGEX", "LIST")


def _make_option(
    default: Any, parse: Callable[[str], Any], lifetime: OptionLifetime, metavar: str, summary: str
) -> Any:
    return dataclasses.field(default=default, metadata={"spec": OptionSpec(parse, lifetime, metavar, summary)})


@dataclass(frozen=True)
class Options:
    url: str | None = _make_option(
        None, option_parsers.parse_url, "crawl", "URL", "The start URL. The default scheme is https."
    )
    folder: str | None = _make_option(
        None, parse_path, "crawl", "DIR", "A directory of built HTML to audit without a server."
    )
    urls: str | None = _make_option(
        None, parse_path, "once", "FILE", "A text or CSV file of URLs to audit. Links are not followed."
    )
    resume: str | None = _make_option(None, parse_path, "once", "DIR", "Resume the interrupted crawl in DIR.")
    recheck: str | None = _make_option(
        None, parse_path, "once", "DIR", "Recrawl only the duplicate pages of the crawl in DIR."
    )
    site_url: str | None = _make_option(
        None, option_parsers.parse_base_url, "crawl", "URL", "The production URL of a directory or a preview site."
    )
    out: str | None = _make_option(
        None, parse_path, "once", "DIR", "The output directory; by default reports/<host>/<UTC time>/."
    )
    overwrite: bool = _make_option(
        False, parse_boolean, "once", "", "Replace an existing crawl in the output directory."
    )
    config: str | None = _make_option(
        None, parse_path, "once", "FILE", "A TOML file of options; by default titlecrawl.toml."
    )
    quiet: bool = _make_option(False, parse_boolean, "once", "", "Print only the result and any failures.")
    export: list[str] | None = _make_option(
        None,
        make_list_parser(*EXPORT_FILE_NAMES),
        "run",
        "LIST",
        "Also write junit, markdown or xlsx, or the redirects for nginx, apache, netlify or wordpress.",
    )

    scope: str = _make_option(
        "host",
        make_choice_parser("host", "subdomains", "prefix"),
        "crawl",
        "WHICH",
        "host, subdomains, or prefix (the start URL's directory).",
    )
    include: str | None = _make_option(None, parse_patterns, "crawl", "REGEX", "Crawl only URLs that match REGEX.")
    exclude: str | None = _make_option(None, parse_patterns, "limit", "REGEX", "Skip URLs that match REGEX.")
    max_pages: int | None = _make_option(
        None, make_integer_parser(1), "limit", "N", "The maximum number of pages to audit."
    )
    max_depth: int | None = _make_option(
        None, make_integer_parser(0), "limit", "N", "The maximum crawl depth, in links from the start URL."
    )
    order: str = _make_option(
        "breadth", make_choice_parser("breadth", "depth"), "limit", "WHICH", "The crawl order: breadth or depth."
    )
    links: bool = _make_option(False, parse_boolean, "crawl", "", "Add each page's links to its item.")
    ignore_params: list[str] | None = _make_option(
        None, option_parsers.parse_parameter_names, "crawl", "LIST", "Additional query parameters to remove from URLs."
    )
    verify_aliases: bool = _make_option(
        True, parse_boolean, "crawl", "", "Request URL variants to verify that they are the same page."
    )
    sitemaps: bool = _make_option(True, parse_boolean, "crawl", "", "Also crawl the URLs in the site's XML sitemaps.")
    robots: bool = _make_option(True, parse_boolean, "limit", "", "Obey robots.txt and its Crawl-delay.")
    traps: bool = _make_option(
        True, parse_boolean, "limit", "", "Detect crawler traps, and stop crawling their URL patterns."
    )
    sample: bool = _make_option(
        True, parse_boolean, "limit", "", "Crawl only a sample of URL variants that have no new content."
    )
    follow_actions: bool = _make_option(
        False, parse_boolean, "limit", "", "Crawl state-changing URLs. This may modify the site."
    )

    concurrency: int = _make_option(
        16, make_integer_parser(1, 1000), "run", "N", "The maximum number of concurrent requests per worker."
    )
    rate: float | None = _make_option(
        None,
        option_parsers.parse_positive_number,
        "limit",
        "N",
        "The maximum number of requests per second, across all workers.",
    )
    wait: float | None = _make_option(
        None, option_parsers.parse_seconds, "once", "SECONDS", "Wait up to SECONDS for the server to start."
    )
    user_agent: str = _make_option(
        f"titlecrawl/{__version__}", option_parsers.parse_printable_ascii, "limit", "TEXT", "The User-Agent header."
    )
    cookies: bool | None = _make_option(None, parse_boolean, "limit", "", "Keep one cookie jar for the whole crawl.")
    verify_tls: bool = _make_option(True, parse_boolean, "limit", "", "Verify TLS certificates.")
    render: str = _make_option(
        "auto",
        make_choice_parser("never", "auto", "always"),
        "limit",
        "WHICH",
        "When to render JavaScript in a browser: never, auto or always.",
    )

    fail_on: list[str] | None = _make_option(
        None,
        make_list_parser(),
        "run",
        "LIST",
        "Fail on duplicates, new, regressions, title_changed, deindexed, duplicate_descriptions, duplicate_h1s,"
        " duplicate_content, new_titles or a check.",
    )
    baseline: str | None = _make_option(
        None, parse_path, "run", "PATH", "An output directory or a saved baseline to compare with."
    )
    save_baseline: str | None = _make_option(
        None, parse_path, "output", "FILE", "Write a baseline file for version control."
    )
    accept: str | None = _make_option(None, parse_path, "run", "FILE", "A file of titles that may be duplicated.")
    accept_urls: str | None = _make_option(
        None, parse_patterns, "run", "REGEX", "Accept a group if all but one of its URLs match REGEX."
    )
    strict: list[str] | None = _make_option(
        None,
        make_list_parser(*EXPECTED_REASONS),
        "run",
        "LIST",
        "Also count noindex, canonical, pagination or hreflang pages as duplicates.",
    )
    staging: str = _make_option(
        "auto",
        option_parsers.parse_boolean_or_auto,
        "limit",
        "WHICH",
        "Whether to ignore noindex, as on a staging site: auto, true or false.",
    )
    min_width: int = _make_option(
        200, make_integer_parser(0, 10_000), "run", "PIXELS", "The minimum title width, in pixels."
    )
    max_width: int = _make_option(
        561, make_integer_parser(1, 10_000), "run", "PIXELS", "The maximum title width, in pixels."
    )
    ignore_checks: list[str] | None = _make_option(None, make_list_parser(), "run", "LIST", "Title checks to skip.")
    traffic: str | None = _make_option(
        None, parse_path, "once", "FILE", "Search Console's performance export, to rank fixes and choose URLs to keep."
    )
    new_titles: str | None = _make_option(
        None, parse_path, "run", "FILE", "A table of URLs and your own titles, to check against the crawl."
    )

    redis: str | None = _make_option(
        None, option_parsers.parse_redis_url, "once", "URL", "The URL of the Redis server for a distributed crawl."
    )
    job: str | None = _make_option(
        None, option_parsers.parse_job_name, "once", "NAME", "The name of the distributed crawl."
    )

    @property
    def updates_baseline(self) -> bool:
        """Whether `baseline` and `save_baseline` name one file, which need not exist yet."""
        if not (self.baseline and self.save_baseline):
            return False
        return os.path.realpath(self.baseline) == os.path.realpath(self.save_baseline)

    def select_by_lifetime(self, *lifetimes: OptionLifetime) -> dict[str, Any]:
        return {name: getattr(self, name) for name, spec in OPTION_SPECS.items() if spec.lifetime in lifetimes}

    def with_overrides(self, overrides: Mapping[str, Any]) -> Self:
        return dataclasses.replace(self, **overrides)

    def reset_crawl_outputs(self) -> Self:
        """Return a copy in which each `output` option has its default."""
        return self.with_overrides(type(self)().select_by_lifetime("output"))


OPTION_SPECS: dict[str, OptionSpec] = {field.name: field.metadata["spec"] for field in dataclasses.fields(Options)}


def parse_options(arguments: Mapping[str, object]) -> dict[str, Any]:
    """Return `arguments` as typed option values. Names that start with `_` belong to Scrapyd, and are ignored."""
    cli_options = {}
    for name, value in arguments.items():
        if name.startswith("_") or value is None:
            continue
        if name not in OPTION_SPECS:
            hint = "".join(
                f" Did you mean {suggestion}?" for suggestion in difflib.get_close_matches(name, OPTION_SPECS, 1)
            )
            raise CannotAudit(f"Unknown option {name}.{hint}")
        if not (text := format_option_value(name, value)):
            raise CannotAudit(f"The option {name} has no value.")
        try:
            cli_options[name] = OPTION_SPECS[name].parse(text)
        except ValueError as expected:
            may_contain_password = name == "redis" or "@" in text
            actual = "" if may_contain_password else f", not {text!r}"
            raise CannotAudit(f"The option {name} must be {expected}{actual}.") from None
    return cli_options


def format_option_value(name: str, value: object) -> str:
    """Return `value` as `-a` would give it, with one line for each item of a list."""
    is_list = isinstance(value, list | tuple | set | frozenset)
    if is_list and not OPTION_SPECS[name].is_repeatable:
        raise CannotAudit(f"The option {name} takes one value, not a list.")
    try:
        lines = [
            format_value(item, OPTION_SPECS[name].metavar)
            for item in (cast(Iterable[object], value) if is_list else [value])
        ]
    except TypeError as expected:
        raise CannotAudit(f"The option {name} must be {expected}.") from None
    return "\n".join(sorted(lines) if isinstance(value, set | frozenset) else lines).strip()


def infer_start_option(start: str) -> str:
    """Return "folder" or "url": the option for `start`. A name such as a.com is a directory only after "./"."""
    if start.startswith((".", "/", "~")) and not start.startswith("//"):
        return "folder"
    name = start.partition("/")[0]
    may_be_host = "." in name or ":" in name or name in ("localhost", "")
    return "folder" if not may_be_host and os.path.isdir(start) else "url"  # noqa: PTH112 (it never raises)


def validate_option_combination(cli_options: Mapping[str, Any]) -> None:
    if not cli_options.keys() & START_OPTIONS:
        raise CannotAudit("No start option is set: give url (such as example.com), folder, urls, resume or recheck.")
    start_names = [name for name in START_OPTIONS if name in cli_options]
    if start_names == ["url", "resume"]:  # the same command, with resume added
        start_names.pop(0)
    conflicts = [("resume", "redis"), ("resume", "overwrite"), ("recheck", "redis"), ("folder", "redis")]
    for name, other_name in (*conflicts, *pairwise(start_names)):
        if cli_options.get(name) and cli_options.get(other_name):
            raise CannotAudit(f"Give {name} or {other_name}, not both.")
    if "resume" in cli_options and cli_options.get("out", cli_options["resume"]) != cli_options["resume"]:
        raise CannotAudit("resume writes to the directory of the resumed crawl: give resume or out, not both.")
    if "recheck" in cli_options and cli_options.get("out") == cli_options["recheck"]:
        raise CannotAudit("recheck does not modify the previous crawl: set out to another directory.")
    if ("redis" in cli_options) != ("job" in cli_options):
        raise CannotAudit("A distributed crawl needs both redis and job.")
