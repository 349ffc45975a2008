"""Formats the messages about a crawl's progress and termination, as opposed to its audit result."""

import shlex
from datetime import timedelta
from pathlib import Path

from titlecrawl.core import urls
from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.report.formatting import format_count
from titlecrawl.report.terminal import Line
from titlecrawl.report.warnings import HTTP_AUTH_HINT
from titlecrawl.store.crawl import CrawlStore

MAX_ESTIMATED_DELAY_SECONDS = 10**6  # a longer delay could overflow timedelta

_HINT_BY_STATUS: dict[int | None, str] = {
    401: f" {HTTP_AUTH_HINT}",
    403: " If a firewall blocks crawlers, set user_agent or TITLECRAWL_HEADERS to a value that it allows.",
    429: " Set a lower rate.",
}


def format_secrets_withheld(config: CrawlConfig) -> Line:
    return (
        f"No credentials are sent: TITLECRAWL_SECRET_HOST does not match {urls.get_hostname(config.start_urls[0])}.",
        "yellow",
    )


def format_invalid_rules(line_numbers: list[int]) -> Line:
    return (
        f"_redirects has {format_count(len(line_numbers), 'invalid rule')}, starting at line {line_numbers[0]}. "
        "Such a line is ignored, as on Netlify; the syntax is /source /target [status].",
        "yellow",
    )


def format_www_fallback(host: str) -> Line:
    return f"{host} does not resolve in DNS; crawling {urls.get_www_variant(host)}.", "yellow"


def format_slow_rate(delay_seconds: float, *, is_crawl_delay: bool) -> Line:
    cause = f"Crawl-delay: {delay_seconds:g} in robots.txt" if is_crawl_delay else f"rate={1 / delay_seconds:g}"
    duration = timedelta(seconds=round(min(delay_seconds, MAX_ESTIMATED_DELAY_SECONDS) * 1000))
    hint = " Set robots=false to ignore it." if is_crawl_delay else ""
    return f"With {cause}, every 1,000 pages will take {duration} (h:mm:ss).{hint}", "yellow"


def format_progress(
    page_count: int,
    queued_count: int,
    pages_per_second: float,
    error_count: int,
    pause_seconds: float,
    trap_url: str | None,
) -> str:
    line = (
        f"{format_count(page_count, 'page')} crawled, {format_count(queued_count, 'URL')} queued, "
        f"{pages_per_second:,.1f} pages/s, {format_count(error_count, 'error')}"
    )
    if pause_seconds >= 1:
        line += f", paused for {pause_seconds:.0f} s (rate limited by the server)"
    return f"{line}; possible crawler trap at {urls.strip_origin(trap_url)[:60]}" if trap_url else line


def format_feed_error(reason: object) -> str:
    return f"The feed could not be written: {str(reason).rstrip('.')}."


def format_internal_error(summary: str, error: BaseException | None) -> str:
    return f"Internal error: {summary[:200]}{f' ({error!r})' if error else ''}. Run with -L ERROR for details."


def format_resume_instructions(output_directory: Path) -> list[Line]:
    quoted_path = shlex.quote(str(output_directory))
    return [
        (f"The crawl was interrupted. To resume it: titlecrawl --resume {quoted_path}", "bold"),
        (f"or: scrapy crawl titles -a resume={quoted_path}", ""),
    ]


def format_rejoin_instructions(job: str) -> Line:
    return f"This worker has left the job {job}. To resume, run the same command again.", "bold"


def format_job_finished(job: str | None, page_count: int) -> Line:
    return (
        f"The job {job} is finished: {format_count(page_count, 'page')} crawled. Another worker writes the report.",
        "",
    )


def format_report_command(job: str | None) -> Line:
    return f"To generate its report on this machine: titlecrawl report --redis URL --job {job} --out DIR", ""


def describe_empty_crawl(crawl: CrawlStore) -> str:
    """Return why `crawl` has no page, from the final response to its start URL."""
    start_row = crawl.urls.find(crawl.config.start_urls[0]) or crawl.urls.get(1)
    if start_row is None:
        return f"No page was crawled: {crawl.config.start_urls[0]} is not an HTML page, or was not requested."
    final_row = crawl.urls.get_redirect_chain(start_row.url)[-1]
    reason_by_state = {
        UrlState.STATUS: f"returned {final_row.status}.{_HINT_BY_STATUS.get(final_row.status, '')}",
        UrlState.NETWORK: f"could not be fetched: {final_row.detail}.",
        UrlState.ROBOTS: "is blocked by robots.txt. Set robots=false to crawl it.",
        UrlState.OFFSITE_REDIRECT: f"redirects to another site, {final_row.target}. To audit that, pass it as url.",
        UrlState.REDIRECT_LOOP: "is in a redirect loop.",
        UrlState.REDIRECT: f"redirects to {final_row.target}, which is not followed.",
        UrlState.FILE: "is not an HTML page.",
        UrlState.NEEDS_BROWSER: f"needs a browser. {final_row.detail} Set render=never to audit its raw HTML.",
        UrlState.QUEUED: "was still queued when the crawl stopped.",
        UrlState.SKIPPED: f"is filtered out by the {final_row.detail} option.",
        UrlState.ACTION: "was skipped as state-changing. Set follow_actions=true to crawl it.",
        UrlState.DROPPED: "was dropped before the audit, by a callback, a middleware or a pipeline.",
    }
    reason = reason_by_state.get(UrlState(final_row.state), f"could not be crawled: {final_row.detail}.")
    return f"No page was crawled: {final_row.url} {reason}"
