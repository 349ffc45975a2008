"""Limits the requests for a URL pattern whose responses only redirect to one URL, or back to the referrer.

Such URLs probably change state, even if they contain no command word. docs/crawl-policy.md has the rule.
"""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import FrontierEntry, UrlState
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.urls.patterns import list_route_patterns
from titlecrawl.core.urls.state_changes import StateChangeKind, StateChangeMatch
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.transitions import FilterName, Rejection
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import UrlRow

MAX_REQUESTS_PER_PATTERN = 5

_METADATA_KEY = "redirect_patterns"


class Redirect(NamedTuple):
    target: str
    is_return: bool  # the target is the referrer or the home page


class SkippedPattern(NamedTuple):
    detail: str
    target: str | None  # the common target, unless that is the referrer or the home page, or requests were anonymous


class RedirectPatterns:
    """A pattern is undecided until a response proves it ordinary, or its first responses have all redirected."""

    def __init__(self, crawl: CrawlStore, on_queue_change: Callable[[], None]) -> None:
        self._crawl, self._urls, self._on_queue_change = crawl, crawl.urls, on_queue_change
        self._skipped = {
            pattern: SkippedPattern(*fields) for pattern, fields in crawl.db.get_metadata(_METADATA_KEY, {}).items()
        }
        # A recheck requests its known URLs even if a fix now redirects them all to one page.
        self._last_exempt_row_id = crawl.urls.last_id if crawl.config.mode.seeds_from_previous_crawl else 0
        self._ordinary: set[str] = set()
        self._redirects: dict[str, list[Redirect]] = {}  # by undecided pattern
        self._in_flight_patterns: dict[int, list[str]] = {}  # by entry ID
        self._in_flight_counts: Counter[str] = Counter()
        self._get_entry_patterns = lru_cache(maxsize=256)(self._load_entry_patterns)
        for row in self._urls.iter_by_state(
            UrlState.PAGE, UrlState.REDIRECT, UrlState.OFFSITE_REDIRECT, UrlState.ACTION
        ):
            if row.status or row.state != UrlState.ACTION:  # a resume restores the responses so far
                self._count_response(row)

    def check_url(self, url: str, referrer: str | None) -> Rejection | None:
        """Return a rejection if `url` has a skipped pattern."""
        patterns = list_route_patterns(url, referrer) if self._skipped else ()
        skipped = next(filter(None, map(self._skipped.get, patterns)), None)
        return Rejection(FilterName.REDIRECT_PATTERN, *skipped) if skipped else None

    def should_wait(self, entry: FrontierEntry) -> bool:
        """Return whether `entry` has an undecided pattern whose remaining requests are all in flight."""
        return bool(self._in_flight_counts) and any(
            self._in_flight_counts[pattern] + len(self._redirects.get(pattern, ())) >= MAX_REQUESTS_PER_PATTERN
            for pattern in self._select_undecided(self._get_entry_patterns(entry.id))
            if pattern in self._in_flight_counts
        )

    def start_request(self, entry: FrontierEntry) -> None:
        if patterns := self._select_undecided(self._get_entry_patterns(entry.id)):
            self._in_flight_patterns[entry.id] = patterns
            self._in_flight_counts.update(patterns)

    def finish_request(self, entry_id: int) -> None:
        if patterns := self._in_flight_patterns.pop(entry_id, None):
            self._in_flight_counts -= Counter(patterns)

    def record_response(self, row_id: int) -> None:
        """Count the stored response of a URL, and skip the queued URLs of each pattern that it decides."""
        patterns = self._select_undecided(self._get_entry_patterns(row_id))
        if not patterns or not (row := self._urls.get(row_id)) or row.state == UrlState.QUEUED:
            return
        for pattern in self._count_response(row):
            redirects = self._redirects.pop(pattern)
            is_action = row.state == UrlState.ACTION or all(redirect.is_return for redirect in redirects)
            target = None if is_action else redirects[0].target
            self._skipped[pattern] = SkippedPattern(StateChangeMatch(StateChangeKind.REDIRECT, pattern).detail, target)
            self._crawl.db.set_metadata(_METADATA_KEY, {name: list(skipped) for name, skipped in self._skipped.items()})
            self._skip_queued_urls()

    def _count_response(self, row: UrlRow) -> list[str]:
        """Return the patterns of `row` that have reached the limit."""
        redirect = self._get_redirect(row)
        exhausted_patterns = []
        for pattern in self._select_undecided(_get_row_patterns(row)):
            redirects = self._redirects.pop(pattern, [])
            if redirect is None or not _has_uniform_target([*redirects, redirect]):
                self._ordinary.add(pattern)
                continue
            self._redirects[pattern] = [*redirects, redirect]
            if len(self._redirects[pattern]) >= MAX_REQUESTS_PER_PATTERN:
                exhausted_patterns.append(pattern)
        return exhausted_patterns

    def _get_redirect(self, row: UrlRow) -> Redirect | None:
        if row.target is None or row.state not in (UrlState.REDIRECT, UrlState.OFFSITE_REDIRECT, UrlState.ACTION):
            return None
        home_urls = (self._crawl.site.scope.start_url, urls.get_origin(row.url) + "/")
        return Redirect(row.target, row.target in home_urls or _is_same_page(row.target, row.found_on))

    def _skip_queued_urls(self) -> None:
        for row in list(self._urls.iter_by_state(UrlState.QUEUED, UrlState.DEFERRED)):
            is_exempt = row.depth == 0 or row.in_sitemap or row.is_variant or row.id <= self._last_exempt_row_id
            if not is_exempt and (rejection := self.check_url(row.url, row.found_on)):
                transitions.reject_url(self._urls, row, rejection)
        self._on_queue_change()

    def _select_undecided(self, patterns: list[str]) -> list[str]:
        return [pattern for pattern in patterns if pattern not in self._ordinary and pattern not in self._skipped]

    def _load_entry_patterns(self, entry_id: int) -> list[str]:
        row = self._urls.get(entry_id)
        return _get_row_patterns(row) if row and row.id > self._last_exempt_row_id else []


def reset_skipped_patterns(crawl: CrawlStore, row_ids: list[int]) -> None:
    """Make each skipped pattern undecided again if it has the redirect target of one of `row_ids`."""
    targets = {row.target for row in map(crawl.urls.get, row_ids) if row and row.target}
    if skipped := crawl.db.get_metadata(_METADATA_KEY):
        remaining = {
            pattern: fields for pattern, fields in skipped.items() if SkippedPattern(*fields).target not in targets
        }
        crawl.db.set_metadata(_METADATA_KEY, remaining)


def _get_row_patterns(row: UrlRow) -> list[str]:
    """A variant of a known URL has none: aliases.py decides how many of those are requested."""
    return [] if row.is_variant else list_route_patterns(row.url, row.found_on)


def _has_uniform_target(redirects: list[Redirect]) -> bool:
    return all(redirect.is_return for redirect in redirects) or len({redirect.target for redirect in redirects}) == 1


def _is_same_page(target: str, referrer: str | None) -> bool:
    """Return whether `target` is `referrer`, perhaps with a status parameter such as ?added=1."""
    if referrer is None or target.partition("?")[0] != referrer.partition("?")[0]:
        return False
    target_parameters, referrer_parameters = (
        set(urls.get_query_parameters(target)),
        set(urls.get_query_parameters(referrer)),
    )
    added_roles = {classify_parameter(*parameter) for parameter in target_parameters - referrer_parameters}
    return referrer_parameters <= target_parameters and added_roles <= {ParameterRole.UNKNOWN}
