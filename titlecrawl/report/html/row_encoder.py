"""Replaces the URLs in the rows of report.html with indexes, and limits the length of each list."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import islice
from typing import Any

from titlecrawl.report.html.display_text import truncate_optional_text

MIN_ROWS_PER_KIND = 10  # a kind is one group, fix, unchecked reason or combination of checks

type Row = list[Any]


def compute_row_quota(sizes: Collection[int], capacity: int) -> int:
    """Return the largest number of rows per kind at which kinds of these `sizes` fit in `capacity` together."""
    quota = bisect_right(range(1, capacity + 1), capacity, key=lambda quota: sum(min(size, quota) for size in sizes))
    return max(quota, MIN_ROWS_PER_KIND)


class RowEncoder:
    def __init__(self, origin: str, capacity: int) -> None:
        self.origin, self.capacity = origin, capacity
        self.index_by_url: dict[str, int] = {}  # each URL is written once, and referenced by index
        self.totals: Counter[str] = Counter()  # row count of each list, including omitted rows
        self.is_complete = True

    @property
    def url_count(self) -> int:
        return len(self.index_by_url)

    def mark_truncated(self) -> None:
        self.is_complete = False

    def iter_url_rows(self, name: str, source_rows: Iterable[Row]) -> Iterator[Row]:
        """Yield `source_rows` up to the capacity, with the leading URL of each replaced by its index."""
        self.totals[name] = 0
        for url, *values in source_rows:
            self.totals[name] += 1
            if self.totals[name] <= self.capacity:
                yield [self.get_url_index(url), *values]
            else:
                self.is_complete = False

    def iter_url_set_rows(self, name: str, url_sets: Iterable[tuple[str, Iterable[str]]]) -> Iterator[Row]:
        """Yield each text with its URL count and URLs. A large set leaves a tenth of the capacity to the others."""
        self.totals[name], capacity = 0, self.capacity
        for text, member_urls in url_sets:
            self.totals[name] += 1
            if capacity > 0:
                url_iterator = iter(member_urls)
                url_indexes = list(
                    map(
                        self.get_url_index,
                        islice(url_iterator, max(capacity - self.capacity // 10, MIN_ROWS_PER_KIND)),
                    )
                )
                omitted_count = sum(1 for _ in url_iterator)
                self.is_complete &= not omitted_count
                capacity -= len(url_indexes)
                yield [truncate_optional_text(text), len(url_indexes) + omitted_count, url_indexes]
            else:
                self.is_complete = False

    def create_row_limiter(self, counts_by_kind: Counter[str]) -> Callable[[str], bool]:
        """Return a function that counts one row of a kind, and returns whether it is within that kind's quota."""
        quota = compute_row_quota(counts_by_kind.values(), self.capacity)
        used_counts: Counter[str] = Counter()

        def acquire_row(kind: str) -> bool:
            used_counts[kind] += 1
            self.is_complete &= used_counts[kind] <= quota
            return used_counts[kind] <= quota

        return acquire_row

    def limit_items[T](self, items: Iterable[T], max_count: int) -> Iterator[T]:
        for index, item in enumerate(items):
            if index == max_count:
                self.is_complete = False
                return
            yield item

    def is_among_first_urls(self, url: str, url_count: int) -> bool:
        return self.index_by_url.get(self._strip_origin(url), url_count) < url_count

    def get_url_indexes(self, url_list: Iterable[str], max_count: int) -> list[int]:
        return list(map(self.get_url_index, self.limit_items(url_list, max_count)))

    def get_url_index(self, url: str) -> int:
        return self.index_by_url.setdefault(self._strip_origin(url), len(self.index_by_url))

    def _strip_origin(self, url: str) -> str:
        path = url.removeprefix(self.origin)
        return path if path.startswith("/") else url
