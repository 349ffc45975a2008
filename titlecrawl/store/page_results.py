"""The evaluation of each page, in a temporary table that every report reads."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from titlecrawl.core.fetch_result import UNLINKED_DEPTH
from titlecrawl.store.database import Database, format_placeholders


class PageEvaluation(NamedTuple):
    id: int
    url: str
    path: str  # the URL without its origin
    section: str
    width: int
    checks: str  # the names of the failed checks, space-separated
    non_indexable_reason: str  # empty for an indexable page
    core_key: int | None  # for this and truncated_key, see audit/similar_titles.py
    truncated_key: int | None


class PageResult(NamedTuple):
    id: int
    url: str
    section: str
    width: int
    checks: str
    non_indexable_reason: str
    title: str | None
    title_count: int
    h1: str | None
    description: str | None
    canonical: str | None
    lang: str | None
    rendered: bool
    depth: int | None
    found_on: str | None


PAGE_RESULT_COLUMNS = ", ".join(
    {
        "id": "page_results.id",
        "url": "page_results.url",
        "title": "pages.title",
        "depth": f"nullif(depth, {UNLINKED_DEPTH})",
    }.get(name, name)
    for name in PageResult._fields
)
PAGE_RESULT_TABLES = (
    "page_results CROSS JOIN pages ON pages.id = page_results.id CROSS JOIN urls ON urls.id = page_results.id"
)


class PageResultStore:
    def __init__(self, db: Database, evaluations: Iterable[PageEvaluation]) -> None:
        """Store `evaluations`, which must be sorted by URL. Every query returns pages in that order."""
        self._db = db
        db.reset_temp_table("page_results", "id INTEGER UNIQUE, " + ", ".join(PageEvaluation._fields[1:]))
        db.executemany(
            f"INSERT INTO page_results VALUES ({format_placeholders(len(PageEvaluation._fields))})", evaluations
        )
        self.indexable_count: int = db.query_value("SELECT count(*) FROM page_results WHERE non_indexable_reason = ''")

    def iter_flagged_pages(self) -> Iterator[PageResult]:
        query = f"SELECT {PAGE_RESULT_COLUMNS} FROM {PAGE_RESULT_TABLES} WHERE checks != '' ORDER BY page_results.rowid"
        return map(PageResult._make, self._db.execute(query))

    def iter_issues(self) -> Iterator[tuple[str, str]]:
        """Yield the check name and URL of each issue."""
        rows = self._db.execute("SELECT url, checks FROM page_results WHERE checks != '' ORDER BY rowid")
        return ((check, url) for url, checks in rows for check in checks.split())

    def count_checks(self) -> Iterator[tuple[str, str, int]]:
        """Count the indexable or flagged pages of each section that have each combination of checks."""
        return self._db.execute(
            "SELECT section, checks, count(*) FROM page_results"
            " WHERE non_indexable_reason = '' OR checks != '' GROUP BY 1, 2"
        )

    def count_noindex_pages(self) -> int:
        return int(self._db.query_value("SELECT count(*) FROM page_results WHERE non_indexable_reason = 'noindex'"))

    def count_in_section(self, section: str) -> int:
        return self._section_sizes.get(section, 0)

    @cached_property
    def _section_sizes(self) -> dict[str, int]:
        return dict(
            self._db.execute("SELECT section, count(*) FROM page_results WHERE non_indexable_reason = '' GROUP BY 1")
        )

    def count_widths(self) -> dict[int, int]:
        """Return the number of indexable pages for each title pixel width."""
        return dict(
            self._db.execute(
                "SELECT width, count(*) FROM page_results WHERE width AND non_indexable_reason = '' GROUP BY 1"
            )
        )

    def count_untitled(self) -> int:
        return int(
            self._db.query_value(
                "SELECT count(*) FROM page_results WHERE non_indexable_reason = '' AND core_key IS NULL"
            )
        )

    def get_non_indexable_ids(self) -> set[int]:
        return set(self._db.query_column("SELECT id FROM page_results WHERE non_indexable_reason != ''"))

    def group_by_key(self, key: str) -> Iterator[list[tuple[int, str, str]]]:
        """Yield the core key, title and URL of each set of pages with one `key` but several titles.

        `key` is "core_key" or "truncated_key".
        """
        duplicate_keys = f"SELECT {key} FROM page_results WHERE {key} IS NOT NULL GROUP BY 1 HAVING count(*) > 1"
        similar_keys = (
            f"SELECT {key} FROM page_results CROSS JOIN pages USING (id) WHERE {key} IN ({duplicate_keys})"
            " GROUP BY 1 HAVING min(title) != max(title)"
        )
        rows = self._db.execute(
            f"SELECT {key}, core_key, title, url FROM page_results CROSS JOIN pages USING (id)"
            f" WHERE {key} IN ({similar_keys})"
            " ORDER BY 1, url"
        )
        return ([row[1:] for row in similar_rows] for _, similar_rows in groupby(rows, key=itemgetter(0)))

    def has_more_matches(self, pattern: str, max_count: int) -> bool:
        """Return whether the paths of over `max_count` indexable pages match `pattern`, whose wildcard is `*`."""
        self._db.execute("CREATE INDEX IF NOT EXISTS temp.page_results_by_path ON page_results (path)")
        glob, prefix = pattern.replace("[", "[[]").replace("?", "[?]"), pattern.partition("*")[0]
        query = (
            "SELECT 1 FROM page_results WHERE path BETWEEN ? AND ? AND path GLOB ? AND non_indexable_reason = ''"
            " LIMIT 1 OFFSET ?"
        )
        return bool(self._db.query_value(query, prefix, prefix + "\x7f", glob, max_count))

    def iter_duplicate_ids_by_section(self) -> Iterator[tuple[str, int]]:
        """Yield the section and ID of each indexable page with a duplicate title."""
        duplicate_keys = "SELECT key FROM keys_of_title GROUP BY key HAVING count(*) > 1"
        return self._db.execute(
            f"SELECT section, id FROM keys_of_title CROSS JOIN page_results USING (id)"
            f" WHERE key IN ({duplicate_keys}) AND non_indexable_reason = ''"
        )
