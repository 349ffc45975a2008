"""Formats the message of each audit warning."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any

from titlecrawl.audit.warning import AuditWarning
from titlecrawl.core import urls
from titlecrawl.core.options import EXPORT_FILE_NAMES
from titlecrawl.report.formatting import format_count, format_list
from titlecrawl.report.summary import PAGE_CHANGE_LABELS

type WarningDetails = dict[str, Any]

MAX_LISTED_TITLE_COUNT = 3

HTTP_AUTH_HINT = "For Basic authentication, set TITLECRAWL_AUTH to user:password."
_LOGIN_FORM_HINT = (
    "Log in with a browser, then set TITLECRAWL_COOKIE_FILE to an export of its cookies, "
    "or pass its session cookie as a Cookie header in TITLECRAWL_HEADERS."
)
_FIREWALL_HINT = "Allow the crawler in the firewall (identify it by user_agent or TITLECRAWL_HEADERS), or lower rate."
_INTERSTITIAL_HINT = (
    "Accept it in a browser, then pass the cookie that it sets as a Cookie header in TITLECRAWL_HEADERS."
)


def format_warning(warning: AuditWarning) -> str:
    message = _MESSAGE_BY_CODE[warning.code]
    return message.format(**warning.details) if isinstance(message, str) else message(warning.details)


def _format_interstitial_warning(page_type: str, hint: str, details: WarningDetails) -> str:
    url_count = format_count(details["url_count"], "URL")
    if details.get("status") == HTTPStatus.UNAUTHORIZED:
        return f"Most of the site ({url_count}) returned 401, so it requires authentication. {HTTP_AUTH_HINT}"
    if "status" in details:
        return f"Most of the site ({url_count}) returned {details['status']}, which indicates {page_type}. {hint}"
    if "login_url" in details:
        return f"{url_count} redirected to the login page {details['login_url']}. {hint}"
    return f"{url_count} returned {page_type} (“{details['title'][:100]}”). {hint}"


def _format_sitemap_warning(details: WarningDetails) -> str:
    reason = "it is blocked by robots.txt" if details["state"] == "robots" else f"it returned {details['status']}"
    return f"The sitemap {details['url']} could not be fully processed: {details['detail'] or reason}."


def _format_trap_warning(details: WarningDetails) -> str:
    skipped = format_count(details["url_count"], "URL was", "URLs were")
    exclude_hint = f"exclude='{details['exclude']}' to skip them all, or " if details["exclude"] else ""
    return (
        f"URLs like {details['example'][:200]} look like a crawler trap, so {skipped} not crawled. "
        f"Set {exclude_hint}traps=false to crawl them all."
    )


def _format_private_pages_warning(details: WarningDetails) -> str:
    return (
        f"{format_count(details['url_count'], 'URL was', 'URLs were')} not audited, "
        f"such as {details['example'][:200]}. "
        "Such a URL may change state, so it is requested without credentials, and it then returns no page. "
        "If these are private pages, set follow_actions=true and use a read-only account."
    )


def _format_staging_warning(details: WarningDetails) -> str:
    if details["is_explicit"]:
        return "With staging=true, noindex is ignored."
    return "Almost every page is noindex, as on a staging site, so noindex is ignored. Set staging=false to respect it."


def _format_regression_warning(details: WarningDetails) -> str:
    if details["regression"] == "title_lost":
        regression = f"{details['url']} has lost its title"
    elif details["regression"] == "unrelated_target":
        regression = f"{details['url']} {PAGE_CHANGE_LABELS[details['change']]} to an unrelated or broken URL"
    else:
        regression = f"the preferred URL {details['url']} {PAGE_CHANGE_LABELS[details['change']]}"
    other_count = details["page_count"] - 1
    others = f" changes.csv lists {format_count(other_count, 'more regressed page')}." if other_count else ""
    return f"Since the baseline, {regression}. This is a regression, not a fix.{others}"


def _format_stale_accept_warning(details: WarningDetails) -> str:
    titles = details["titles"]
    subject = format_count(len(titles), "accepted title matches", "accepted titles match")
    examples = format_list(f"“{title[:100]}”" for title in titles[:MAX_LISTED_TITLE_COUNT])
    return f"{subject} no duplicate group{', including' if titles[MAX_LISTED_TITLE_COUNT:] else ':'} {examples}."


def _format_export_warning(details: WarningDetails) -> str:
    clauses = (
        f"{EXPORT_FILE_NAMES[name]} omits {format_count(count, 'redirect')}"
        for name, count in details["counts"].items()
    )
    return f"{format_list(clauses)}. A comment in the file gives the reason for each; apply those by hand."


_MESSAGE_BY_CODE: dict[str, str | Callable[[WarningDetails], str]] = {
    "firewall": partial(_format_interstitial_warning, "a firewall or bot check", _FIREWALL_HINT),
    "login_wall": partial(_format_interstitial_warning, "a login page", _LOGIN_FORM_HINT),
    "maintenance": partial(
        _format_interstitial_warning, "a maintenance or placeholder page", "Crawl again when the site is available."
    ),
    "interstitial": partial(
        _format_interstitial_warning, "an age gate, consent page or other interstitial", _INTERSTITIAL_HINT
    ),
    "fault": "{error}",
    "actions": "The site's links contain a token, so they were skipped as state-changing. "
    "If they only lead to pages, set follow_actions=true.",
    "private_pages": _format_private_pages_warning,
    "www_twin": lambda details: (
        f"{details['host']} does not resolve in DNS, so {urls.get_www_variant(details['host'])} was crawled."
    ),
    "twin_answers": "{duplicate_host} also serves the site, with no redirect or canonical to {host}, "
    "so each page has two URLs. Redirect (301) it to {host}.",
    "needs_browser": "Some pages are rendered by JavaScript and need a browser. {reason}",
    "render_skipped": "The check for titles that JavaScript changes was skipped. {reason}",
    "hash_routes": "Some pages are hash routes, such as {example}. Search engines ignore everything after #, so they "
    "do not index these pages or their titles. Give each route its own path (the History API).",
    "app_shells": "Most pages contain scripts and almost no text. Set render=auto to render their JavaScript.",
    "staging_canonical": "The site's canonicals point to {production_url}, as on a preview, "
    "so URLs there are treated as URLs on {local_url}.",
    "staging_noindex": _format_staging_warning,
    "site_noindex": "The site was indexable in the baseline and is now noindex, so search engines will drop it. "
    "Remove the robots meta tag or X-Robots-Tag header, or set staging=true if that is intended.",
    "session_ids": lambda details: (
        f"Links contain a session ID ({format_list(details['names'])}) that changes with every response, "
        "so it was ignored. It creates unlimited duplicate URLs for search engines: store it in a cookie instead."
    ),
    "rule_dropped": "On this site, {rule} changes the content, so those URLs are audited as separate pages.",
    "sitemap": _format_sitemap_warning,
    "trap": _format_trap_warning,
    "few_pages": lambda details: (
        f"This crawl has only {format_count(details['page_count'], 'page')}, "
        f"and the baseline has {details['baseline_page_count']:,}."
    ),
    "no_baseline": "There is no baseline to compare with, so fail_on={conditions} checked nothing. "
    "In the next run, use this crawl as the baseline.",
    "harm": _format_regression_warning,
    "redirects_not_exported": _format_export_warning,
    "stale_accept": _format_stale_accept_warning,
}
