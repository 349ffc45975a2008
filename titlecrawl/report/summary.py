"""Formats the summary that opens every report: the headline, the coverage, and why `fail_on` failed."""

from collections import Counter
from collections.abc import Iterator

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.advice.fixes import Fix
from titlecrawl.audit.fields import COMPARED_FIELDS
from titlecrawl.audit.gate import Violation
from titlecrawl.report.formatting import format_count, format_list
from titlecrawl.store.traffic import TrafficCounts

# Each label must be grammatical after both "1 URL" and "2 URLs".
UNCHECKED_REASON_LABELS = {
    "status": "returned no page, or an interstitial such as a login or bot check",
    "network": "failed with a network error",
    "robots": "blocked by robots.txt",
    "offsite_redirect": "redirected to another site",
    "redirect_loop": "in a redirect loop",
    "too_large": "exceeded the size or parse time limit",
    "trap": "skipped as a crawler trap",
    "limit": "still queued when the crawl stopped",
    "needs_browser": "could not be rendered in a browser",
    "action": "skipped as state-changing",
    "sampled": "skipped as variants of other pages, after sampling",
    "dropped": "dropped by a middleware or pipeline",
    "error": "failed with an internal error in titlecrawl",
}
# The reasons that are a decision of the crawler or its user, not an error of the site.
INTENTIONAL_SKIP_REASONS = ("robots", "action", "sampled", "trap", "limit")
GROUP_CHANGE_LABELS = {
    "new": "new or grown",
    "fixed": "fixed",
    "unchanged": "unchanged",
    "not_rechecked": "not rechecked",
    "harmed": "regressed",
}
PAGE_CHANGE_LABELS = {
    "joined": "joined the group",
    "retitled": "has a new title",
    "redirected": "now redirects",
    "canonicalised": "is now canonicalised",
    "hidden": "is now non-indexable",
    "gone": "was removed",
}
REGRESSION_LABELS = {
    "keep_lost": "the preferred URL is no longer indexable",
    "title_lost": "the page lost its title",
    "unrelated_target": "the page leads to an unrelated or broken URL",
}


def format_headline(audit: AuditResult) -> str:
    """Return the audit's result, without a full stop. Always show it together with `format_coverage`."""
    if audit.group_count:
        accepted = f" ({audit.accepted_count:,} accepted)" if audit.accepted_count else ""
        pages, titles = format_count(audit.duplicate_page_count, "page"), format_count(audit.group_count, "title")
        return f"Duplicate titles: {pages} share {titles}{accepted}"
    if not audit.coverage.is_complete:
        return "No verdict: part of the site was not crawled"
    if not audit.page_results.indexable_count:
        return f"No verdict: no page is indexable, because {_describe_non_indexable_pages(audit)}"
    if audit.coverage.untitled_page_count >= audit.page_results.indexable_count:
        return "No verdict: no page has a title"
    return "No duplicate titles among the crawled pages" if any(_iter_coverage_gaps(audit)) else "No duplicate titles"


def format_coverage(audit: AuditResult) -> str:
    """Return how many pages were crawled, followed by everything that was not."""
    coverage = audit.coverage
    page_counts = f"{format_count(coverage.page_count, 'page')} ({audit.page_results.indexable_count:,} indexable)"
    if audit.crawl_config.mode.seeds_from_previous_crawl:
        first_clause = (
            f"The {'' if coverage.is_complete else 'incomplete '}recheck crawled "
            f"{coverage.page_count - coverage.stored_page_count:,} of {page_counts}"
        )
    else:
        first_clause = f"The crawl {'' if coverage.is_complete else 'is incomplete: it '}covers {page_counts}"
    return "; ".join([first_clause, *_iter_coverage_gaps(audit), *_iter_intentional_skips(audit)]) + "."


def format_summary_line(audit: AuditResult) -> str:
    return f"{format_headline(audit)}. {format_coverage(audit)}"


def has_full_coverage(audit: AuditResult) -> bool:
    """Return whether the audit has indexable pages, and no gap that could hide another."""
    return audit.coverage.is_complete and audit.page_results.indexable_count > 0 and not any(_iter_coverage_gaps(audit))


def is_clean(audit: AuditResult) -> bool:
    """Return whether the whole site was crawled, with no unaccepted duplicate, violation or regression."""
    return (
        has_full_coverage(audit)
        and audit.group_count == audit.accepted_count
        and not (audit.gate.violations or format_regressions(audit))
    )


def format_traffic(counts: TrafficCounts) -> str:
    """Return `counts` as text, or "" if they are unknown."""
    if counts.clicks is None or counts.impressions is None:
        return ""
    return f"{format_count(counts.clicks, 'click')}, {format_count(counts.impressions, 'impression')}"


def format_fix_impact(audit: AuditResult, fix: Fix) -> str:
    """Return the number of pages that `fix` resolves, with their traffic if it is known."""
    traffic = format_traffic(audit.traffic.sum_for_rule(fix.rule))
    return format_count(fix.page_count, "duplicate page") + (f" ({traffic})" if traffic else "")


def count_uncrawled_urls(audit: AuditResult) -> dict[tuple[str, int | None], int]:
    """Count the unchecked URLs by reason and status, except those skipped because they have no page of their own."""
    coverage = audit.coverage
    skip_reasons = ("sampled",) if coverage.has_navigation_skipped_as_state_changing else ("sampled", "action")
    return {key: url_count for key, url_count in coverage.unchecked_counts.items() if key[0] not in skip_reasons}


def format_unchecked_counts(audit: AuditResult) -> list[str]:
    return [
        f"{format_count(url_count, 'URL')} {describe_unchecked_reason(audit, reason, status)}"
        for (reason, status), url_count in count_uncrawled_urls(audit).items()
    ]


def describe_unchecked_reason(audit: AuditResult, reason: str, status: int | None) -> str:
    if reason == "limit" and (limits := _describe_reached_limits(audit)):
        return f"skipped because of {limits}"
    if reason == "status" and status and status >= 400:
        return f"returned {status}"
    return UNCHECKED_REASON_LABELS[reason]


def format_changes(audit: AuditResult) -> str | None:
    """Return the number of groups with each kind of change, or None without a baseline."""
    if audit.changes is None:
        return None
    counts = (f"{len(groups):,} {GROUP_CHANGE_LABELS[change]}" for change, groups in audit.changes.groups.items())
    return f"Duplicate groups since the baseline: {', '.join(counts)}."


def format_regressions(audit: AuditResult) -> str | None:
    """Return the counts of pages that left a group by regressing, such as a deleted preferred URL."""
    regression_counts = Counter(page.harm for page in audit.changes.pages) if audit.changes else Counter()
    clauses = []
    if page_count := regression_counts["keep_lost"]:
        clauses.append(f"{format_count(page_count, 'preferred URL is', 'preferred URLs are')} no longer indexable")
    if page_count := regression_counts["title_lost"]:
        clauses.append(format_count(page_count, "page lost its title", "pages lost their titles"))
    if page_count := regression_counts["unrelated_target"]:
        subject = format_count(page_count, "page has", "pages have")
        clauses.append(f"{subject} a redirect or canonical to an unrelated or broken URL")
    return f"Regressions since the baseline: {format_list(clauses)}." if clauses else None


def format_gate_failure(audit: AuditResult) -> str | None:
    """Return the `fail_on` conditions with their violations, or None if there is no violation."""
    if not audit.gate.violations:
        return None
    conditions = ",".join(audit.audit_config.options.fail_on or ())
    return f"fail_on={conditions}: {'; '.join(map(describe_violation, audit.gate.violations))}."


def describe_violation(violation: Violation) -> str:
    labels = {field.key: field.label for field in COMPARED_FIELDS}
    match violation.name:
        case "duplicates":
            return format_count(violation.count, "duplicate group")
        case "new":
            return format_count(violation.count, "new or grown duplicate group")
        case "new_titles":
            return f"{format_count(violation.count, 'new title has', 'new titles have')} a problem"
        case "regressions":
            return format_count(violation.count, "regressed page")
        case "title_changed":
            return format_count(violation.count, "changed title")
        case "deindexed":
            return format_count(violation.count, "deindexed page")
        case "incomplete":
            return "the crawl is incomplete"
        case "site_noindex":
            return "the site is noindex, and was indexable in the baseline"
        case "too_few_pages":
            return (
                f"only {format_count(violation.count, 'page was', 'pages were')} crawled, and the baseline has "
                f"{violation.expected_count:,}"
            )
        case name if name in labels:
            return format_count(violation.count, f"duplicate {labels[name]}")
        case name:
            return f"{format_count(violation.count, 'page fails', 'pages fail')} the check {name}"


def _describe_non_indexable_pages(audit: AuditResult) -> str:
    """Return why no page is indexable, with the option that applies to each reason."""
    noindex_count = audit.page_results.count_noindex_pages()
    reasons = []
    if noindex_count:
        reasons.append(
            f"{format_count(noindex_count, 'page is', 'pages are')} noindex (on a staging site, set staging=true)"
        )
    if canonicalised_count := audit.coverage.page_count - noindex_count:
        reasons.append(
            f"{format_count(canonicalised_count, 'page has', 'pages have')} a canonical to another URL"
            " (on a preview, set site_url; to compare them anyway, set strict=canonical)"
        )
    return " and ".join(reasons)


def _iter_coverage_gaps(audit: AuditResult) -> Iterator[str]:
    """Yield a clause for each gap in the crawl that could hide a duplicate."""
    coverage, config = audit.coverage, audit.crawl_config
    counts_by_reason = _count_unchecked_by_reason(audit)
    if config.mode.seeds_from_previous_crawl:
        yield "only the previous crawl's duplicates and related pages were crawled"
    elif config.mode.seeds_from_list:
        yield (
            f"the urls option limits it to the {format_count(len(config.start_urls), 'URL')} listed"
            ", so a duplicate of an unlisted page cannot be found"
        )
    if counts_by_reason["robots"]:
        yield f"robots.txt blocked {format_count(counts_by_reason['robots'], 'URL')}"
    for option, name in (("include", "include"), ("exclude", "exclude"), ("scope", "scope=prefix")):
        if option == "scope" and (config.options.scope != "prefix" or config.mode.has_base_path):
            continue  # URLs outside a directory's base path are not part of the site
        if excluded_count := coverage.excluded_url_counts.get(option):
            yield f"{name} filtered out {format_count(excluded_count, 'URL')}"
        elif getattr(config.options, option):
            yield f"{name} was set"
    if counts_by_reason["limit"]:
        yield (
            f"{_describe_reached_limits(audit) or 'an early stop'} skipped "
            f"{format_count(counts_by_reason['limit'], 'URL')}"
        )
    if failed_count := _count_failed_urls(audit):
        yield f"{format_count(failed_count, 'URL')} could not be crawled"
    if coverage.failed_sitemaps:
        yield f"{format_count(len(coverage.failed_sitemaps), 'sitemap')} could not be processed"
    if (baseline := audit.audit_config.baseline) and coverage.has_too_few_pages(baseline):
        yield f"the baseline has {format_count(baseline.page_count, 'page')}"
    if coverage.untitled_page_count:
        yield f"{format_count(coverage.untitled_page_count, 'page has', 'pages have')} no title"


def _iter_intentional_skips(audit: AuditResult) -> Iterator[str]:
    """Yield a clause for each kind of URL that was skipped because it has no indexable page."""
    counts_by_reason = _count_unchecked_by_reason(audit)
    if url_count := counts_by_reason["sampled"]:
        yield f"{format_count(url_count, 'URL variant was', 'URL variants were')} skipped after sampling"
    if url_count := counts_by_reason["action"]:
        yield f"{format_count(url_count, 'URL was', 'URLs were')} skipped as state-changing"


def _count_unchecked_by_reason(audit: AuditResult) -> Counter[str]:
    counts: Counter[str] = Counter()
    for (reason, _), url_count in audit.coverage.unchecked_counts.items():
        counts[reason] += url_count
    return counts


def _count_failed_urls(audit: AuditResult) -> int:
    """Count the unchecked URLs that could be pages. A 404 or 410 cannot hide a duplicate."""
    reasons_reported_separately = ("robots", "limit", "sampled", "action", "offsite_redirect", "redirect_loop")
    unchecked_counts = audit.coverage.unchecked_counts.items()
    return sum(
        url_count
        for (reason, status), url_count in unchecked_counts
        if reason not in reasons_reported_separately and status not in (404, 410)
    )


def _describe_reached_limits(audit: AuditResult) -> str:
    options, limits = audit.crawl_config.options, []
    if options.max_pages and audit.coverage.page_count >= options.max_pages:
        limits.append(f"max_pages={options.max_pages}")
    if options.max_depth is not None and (limits or not audit.coverage.has_queued_url_within_depth(options.max_depth)):
        limits.append(f"max_depth={options.max_depth}")
    return " and ".join(limits)
