"""Writes report.html, one self-contained file. The overview is static HTML, and a script renders the lists."""

from base64 import b64encode
from functools import partial
from hashlib import sha256
from importlib.resources import files
from typing import TextIO

from jinja2 import Environment, FunctionLoader, StrictUndefined

from titlecrawl import __version__
from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.audit.fields import COMPARED_FIELDS
from titlecrawl.audit.title_width import FONT_SIZE_PIXELS
from titlecrawl.core import urls
from titlecrawl.report import advice_messages, change_messages, rows, summary
from titlecrawl.report.formatting import format_count, format_url
from titlecrawl.report.html import display_text
from titlecrawl.report.html.data import pack_report_data
from titlecrawl.report.html.overview import TitleStatistics, count_unchecked_by_reason
from titlecrawl.report.new_titles import format_new_title_counts

MAX_FIX_CARD_COUNT = 300
MAX_CHANGE_SUMMARY_COUNT = 12

_SCRIPTS = ("data.js", "search.js", "lists.js", "views.js", "report.js")


def write_html(audit: AuditResult, file: TextIO) -> None:
    environment = Environment(
        loader=FunctionLoader(_read_template),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    origin = urls.get_origin(audit.site.scope.start_url)
    environment.filters |= {
        "format_count": format_count,
        "format_number": "{:,}".format,
        "truncate_text": display_text.truncate_optional_text,
        "format_url": partial(format_url, base_url=origin),
    }
    unchecked_counts = count_unchecked_by_reason(audit, summary.count_uncrawled_urls(audit))
    style, script = _read_template("report.css"), "\n".join(map(_read_template, _SCRIPTS))
    environment.get_template("report.html").stream(
        audit=audit,
        version=__version__,
        site=origin.partition("://")[2] + format_url(audit.site.scope.root_url, origin).rstrip("/"),
        headline=summary.format_headline(audit),
        coverage_summary=summary.format_coverage(audit),
        failure=summary.format_gate_failure(audit),
        regressions=summary.format_regressions(audit),
        new_title_counts=format_new_title_counts(audit.new_titles),
        is_clean=summary.is_clean(audit),
        warnings=[row["message"] for row in rows.iter_warning_rows(audit) if row["code"] != "harm"],
        advice_messages=advice_messages,
        change_messages=change_messages,
        change_summaries=change_messages.list_page_change_summaries(audit, MAX_CHANGE_SUMMARY_COUNT),
        display_text=display_text,
        summary=summary,
        fixes=audit.fixes[:MAX_FIX_CARD_COUNT],
        statistics=TitleStatistics(audit),
        unchecked_counts=unchecked_counts,
        skipped_counts=count_unchecked_by_reason(audit, audit.coverage.unchecked_counts) - unchecked_counts,
        fields=COMPARED_FIELDS,
        font_size=FONT_SIZE_PIXELS,
        report_data=pack_report_data(audit),
        style=style,
        style_hash=_hash_for_csp(style),
        script=script,
        script_hash=_hash_for_csp(script),
    ).dump(file)  # type: ignore[arg-type]


def _read_template(name: str) -> str:
    # Under Scrapyd the package is a zipped egg, so templates are resources, not files.
    return (files("titlecrawl.report") / "templates" / name).read_text(encoding="utf-8")


def _hash_for_csp(source: str) -> str:
    return b64encode(sha256(source.encode()).digest()).decode()
