"""Checks the titles of the `new_titles` file against the crawl, as if all of them were applied."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from titlecrawl.audit.checks import TitleCheckInput, get_failed_checks
from titlecrawl.audit.title_width import estimate_pixel_width
from titlecrawl.core.new_titles_file import NewTitleRow, add_unique_row
from titlecrawl.core.options import Options
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.variants import get_path_key
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.page_results import PageResult
from titlecrawl.store.results import ResultStore

MAX_COLLISION_COUNT = 50  # per row; without a limit, the report grows with the square of the row count


class NewTitleStatus(StrEnum):
    APPLIED = "applied"
    PENDING = "pending"
    UNKNOWN_URL = "unknown_url"


class NewTitleResult(NamedTuple):
    """A row of `new_titles` in report.json."""

    url: str
    current_title: str | None
    new_title: str
    width: int
    checks: list[str]
    collides_with: list[str]
    status: NewTitleStatus

    @property
    def is_violation(self) -> bool:
        return bool(self.checks or self.collides_with) or self.status is NewTitleStatus.UNKNOWN_URL


class NewTitleResults:
    """The results for `rows`, in the file's order."""

    def __init__(self, rows: list[NewTitleRow], crawl: CrawlStore, results: ResultStore, options: Options) -> None:
        rows_by_url: dict[str, NewTitleRow] = {}
        for row in rows:
            add_unique_row(rows_by_url, row._replace(url=_resolve_page_url(crawl, row.url)), options.new_titles)
        known_results = {}
        self._urls_by_key: dict[str, list[str]] = {get_match_key(row.title): [] for row in rows}
        for page, _ in results.iter_pages() if rows else ():
            if page_row := rows_by_url.get(page.url):
                known_results[page.url] = _evaluate_title(page_row, page, options)
            page_urls = self._urls_by_key.get(get_match_key(page_row.title if page_row else page.title or ""))
            if page_urls is not None and not page.non_indexable_reason and len(page_urls) <= MAX_COLLISION_COUNT:
                page_urls.append(page.url)
        self._results = [
            known_results.get(url) or _evaluate_title(row, None, options) for url, row in rows_by_url.items()
        ]
        self.status_counts = Counter(result.status for result in self._results)
        self.collision_count = self.failed_check_count = self.violation_count = 0
        for result in self:
            self.collision_count += bool(result.collides_with)
            self.failed_check_count += bool(result.checks)
            self.violation_count += result.is_violation

    def __len__(self) -> int:
        return len(self._results)

    def __iter__(self) -> Iterator[NewTitleResult]:
        for result in self._results:
            other_urls = [url for url in self._urls_by_key[get_match_key(result.new_title)] if url != result.url]
            yield result._replace(collides_with=other_urls[:MAX_COLLISION_COUNT]) if other_urls else result


def _resolve_page_url(crawl: CrawlStore, listed_url: str) -> str:
    """Return the URL under which the crawl has the page at `listed_url`. A redirect to another path is not followed."""
    url = crawl.site.rewrites.apply(listed_url)
    row = crawl.urls.find_final_row(url)
    is_same_page = row and (
        row.fingerprint == crawl.urls.get_key(url).fingerprint or get_path_key(row.url) == get_path_key(url)
    )
    return row.url if row and is_same_page else url


def _evaluate_title(row: NewTitleRow, page: PageResult | None, options: Options) -> NewTitleResult:
    """Return the result of `row` without its collisions. `page` is None if the crawl has no page at its URL."""
    width, h1 = estimate_pixel_width(row.title), page.h1 if page else None
    checks = get_failed_checks(TitleCheckInput(row.title, get_match_key(row.title), width, 1, True, h1, False, options))
    if page is None:
        return NewTitleResult(row.url, None, row.title, width, checks, [], NewTitleStatus.UNKNOWN_URL)
    is_applied = _normalize_title(page.title or "") == _normalize_title(row.title)
    status = NewTitleStatus.APPLIED if is_applied else NewTitleStatus.PENDING
    return NewTitleResult(row.url, page.title, row.title, width, checks, [], status)


def _normalize_title(title: str) -> str:
    """Unlike a match key, the result keeps the letter case, which may be all that a new title changes."""
    return " ".join(unicodedata.normalize("NFC", title).split())
