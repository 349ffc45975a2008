"""Every change to the state of a URL. No other module writes `urls.state`.

Other modules decide that a transition is due. Each function here defines the columns that it writes.

    new URL           -> queued, merged, or rejected by a filter (skipped, action, trap)
    queued            -> page, alias, a redirect state or another fetch outcome, when its result is stored
    queued            -> merged, deferred, rejected or limit, without a request
    deferred          -> sampled, rejected or limit
    sampled           -> deferred
    page              -> alias, when a cleaner URL variant returns the same content
    redirect          -> redirect_loop
    any other state   -> queued
"""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from titlecrawl.core.fetch_result import HAS_CANONICAL, MAX_REDIRECTS, NOFOLLOW, UrlState
from titlecrawl.store.urls import UrlKey, UrlRow, UrlStore


class FilterName(StrEnum):
    """A filter of filters.py, as stored in `urls.rejected_by`."""

    SCOPE = "scope"
    STATE_CHANGING_URL = "state_changing_url"
    STATE_CHANGING_MARKUP = "state_changing_markup"
    REDIRECT_PATTERN = "redirect_pattern"
    TRAP = "trap"


_STATE_BY_FILTER = {
    FilterName.SCOPE: UrlState.SKIPPED,
    FilterName.STATE_CHANGING_URL: UrlState.ACTION,
    FilterName.STATE_CHANGING_MARKUP: UrlState.ACTION,
    FilterName.REDIRECT_PATTERN: UrlState.ACTION,
    FilterName.TRAP: UrlState.TRAP,
}


class Rejection(NamedTuple):
    """A filter's decision that a URL is not requested."""

    filter_name: FilterName
    detail: str | None = None
    target: str | None = None  # see SkippedPattern.target


# New URLs


def insert_queued(urls: UrlStore, row: UrlRow, key: UrlKey, *, has_variant: bool) -> UrlRow:
    """Insert `row`, which is queued. `has_variant` says that another row has its fingerprint."""
    urls.insert(row, key, has_variant=has_variant)
    return row


def insert_merged(urls: UrlStore, row: UrlRow, key: UrlKey, target: str) -> UrlRow:
    """Insert `row` as a presumed duplicate of the URL variant `target`."""
    row = row._replace(state=UrlState.MERGED, target=target)
    urls.insert(row, key, has_variant=True)
    return row


def insert_rejected(urls: UrlStore, row: UrlRow, key: UrlKey, rejection: Rejection, *, has_variant: bool) -> UrlRow:
    row = row._replace(state=_STATE_BY_FILTER[rejection.filter_name], detail=rejection.detail, target=rejection.target)
    urls.insert(row, key, has_variant=has_variant, rejected_by=rejection.filter_name)
    return row


# Decisions that need no request


def reject_url(urls: UrlStore, row: UrlRow, rejection: Rejection) -> None:
    name = rejection.filter_name
    urls.set_state(row, _STATE_BY_FILTER[name], rejected_by=name, detail=rejection.detail, target=rejection.target)


def mark_merged(urls: UrlStore, row: UrlRow, target: str) -> None:
    """Presume that `row` is a duplicate of the URL variant `target`."""
    urls.set_state(row, UrlState.MERGED, target=target)


def mark_deferred(urls: UrlStore, row: UrlRow, *, is_nofollow: bool) -> UrlRow:
    """Leave `row` to the next sampling round. `is_nofollow` says that only noindex, nofollow pages link it."""
    detail = NOFOLLOW if is_nofollow else None
    urls.set_state(row, UrlState.DEFERRED, pattern_id=None, detail=detail)
    return row._replace(state=UrlState.DEFERRED, pattern_id=None, detail=detail)


def mark_sampled(urls: UrlStore, row: UrlRow) -> None:
    """Exclude the deferred `row` from the crawl."""
    urls.set_state(row, UrlState.SAMPLED)


def mark_limited(urls: UrlStore, row: UrlRow) -> None:
    urls.set_state(row, UrlState.LIMIT)


def mark_all_pending_limited(urls: UrlStore) -> None:
    urls.replace_states((UrlState.QUEUED, UrlState.DEFERRED), UrlState.LIMIT)


# Fetch outcomes


def mark_page(urls: UrlStore, row: UrlRow, status: int | None, *, is_redundant: bool) -> None:
    """Record that `row` returned a page. `is_redundant` is the trap detector's result for it."""
    urls.set_state(row, UrlState.PAGE, status=status, target=None, detail=None, request=None, stale=is_redundant)


def mark_alias(urls: UrlStore, row: UrlRow, target: str, *, has_canonical: bool) -> None:
    """Record that `row` returned the same page as the URL variant `target`."""
    urls.set_state(row, UrlState.ALIAS, target=target, status=200, detail=HAS_CANONICAL if has_canonical else None)


def mark_redirect(urls: UrlStore, row: UrlRow, target: str, status: int | None, *, is_in_scope: bool) -> bool:
    """Record that `row` redirects to `target`, and return whether the redirect may be followed."""
    if row.redirect_count >= MAX_REDIRECTS:
        state = UrlState.REDIRECT_LOOP
    else:
        state = UrlState.REDIRECT if is_in_scope else UrlState.OFFSITE_REDIRECT
    urls.set_state(row, state, target=target, status=status, detail=None)
    return state == UrlState.REDIRECT


def mark_redirect_loop(urls: UrlStore, redirect_chain: Iterable[UrlRow]) -> None:
    for row in redirect_chain:
        urls.set_state(row, UrlState.REDIRECT_LOOP)


def mark_non_page(
    urls: UrlStore, row: UrlRow, state: UrlState, *, status: int | None, detail: str | None, target: str | None
) -> None:
    """Record a fetch outcome that is neither a page nor a followed redirect, such as a file or a network error."""
    urls.set_state(row, state, status=status, detail=detail, target=target)


# Back to the queue


def requeue_url(urls: UrlStore, row: UrlRow, *, keep_detail: bool = False) -> UrlRow:
    """Queue `row` for another attempt, clear its previous outcome, and return the updated row."""
    detail = row.detail if keep_detail else None
    urls.requeue(row, detail)
    return row._replace(state=UrlState.QUEUED, target=None, status=None, detail=detail)


def requeue_matching(urls: UrlStore, states: Iterable[UrlState], statuses: Iterable[int]) -> None:
    """Queue every URL that has one of `states`, one of `statuses`, or a transient HTTP status."""
    urls.requeue_all(states, statuses)
