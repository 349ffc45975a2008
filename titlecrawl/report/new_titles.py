"""Formats the results of the `new_titles` option."""

from titlecrawl.audit.new_titles import NewTitleResult, NewTitleResults, NewTitleStatus
from titlecrawl.report.formatting import format_count

STATUS_LABELS = {
    NewTitleStatus.APPLIED: "applied",
    NewTitleStatus.PENDING: "pending",
    NewTitleStatus.UNKNOWN_URL: "with an unknown URL",
}


def format_new_title_counts(results: NewTitleResults) -> str | None:
    """Return the number of new titles with each status and problem, or None without the option."""
    if not results:
        return None
    statuses = (f"{results.status_counts[status]:,} {label}" for status, label in STATUS_LABELS.items())
    return (
        f"New titles: {', '.join(statuses)}. {format_count(results.collision_count, 'collides', 'collide')} with"
        f" another page, and {format_count(results.failed_check_count, 'fails', 'fail')} a check."
    )


def describe_problems(result: NewTitleResult) -> str:
    """Return why `result` violates `fail_on=new_titles`."""
    problems = [
        "unknown URL" if result.status is NewTitleStatus.UNKNOWN_URL else "",
        "collides with another page" if result.collides_with else "",
        *(
            f"{check} at {result.width:,} px" if check in ("too_long", "too_short") else check
            for check in result.checks
        ),
    ]
    return f"new title: {', '.join(filter(None, problems))}"
