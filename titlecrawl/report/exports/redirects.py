"""Writes a redirect file for nginx, Apache, Netlify or WordPress."""

from typing import TextIO
from urllib.parse import quote

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.advice.redirect_exports import RedirectExport

MAX_COMMENT_URL_CHARS = 500  # a server also limits the length of a comment


def write_redirects(export_name: str, audit: AuditResult, file: TextIO) -> None:
    write_export(audit.redirect_exports[export_name], file)


def write_export(export: RedirectExport, file: TextIO) -> None:
    """Write the rule of each redirect in `export`, or a comment if it is omitted."""
    file.write(export.format.header)
    included_redirects = (redirect for redirect in export.redirects if redirect.source not in export.omission_reasons)
    if any(redirect.scheme or redirect.host for redirect in included_redirects):
        file.write(export.format.origin_preamble)
    for redirect in export.redirects:
        if reason := export.omission_reasons.get(redirect.source):
            source, target = _escape_for_comment(redirect.source), _escape_for_comment(redirect.target)
            file.write(f"# Not exported: {source} to {target} ({reason})\n")
        else:
            file.write(export.format.format_rule(redirect) + "\n")


def _escape_for_comment(url: str) -> str:
    """Percent-encode line breaks, line continuations, variables and CSV delimiters in `url`."""
    return quote(url, safe="/:?=&%#*+@", errors="replace")[:MAX_COMMENT_URL_CHARS]
