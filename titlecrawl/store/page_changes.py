"""The pages of a baseline crawl and their changes, in temporary tables."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from titlecrawl.store.database import Database

HOME_PAGE_SECTION = ""  # the home page is always summarized on its own


class ChangeKind(StrEnum):
    """In descending order of severity."""

    DEINDEXED = "deindexed"
    TITLE_CHANGED = "title_changed"
    REMOVED = "removed"
    ADDED = "added"


class PageChange(NamedTuple):
    """The field names are keys of report.json."""

    url: str
    change: str  # a ChangeKind
    before: str | None
    after: str | None


class ChangePattern(NamedTuple):
    """What several changes can have in common. report/change_messages.py has a message for each kind."""

    kind: str = ""
    removed_text: str = ""
    added_text: str = ""


class ChangeSummary(NamedTuple):
    """The changes in one section that have one pattern."""

    section: str
    page_count: int
    pattern: ChangePattern
    example: PageChange


# A title change takes its own pattern if other pages share it, or else its new title if they share that, or else none.
_SUMMARY_QUERY = """
WITH counted AS (
    SELECT *,
        change != 'title_changed'
            OR count(*) OVER (PARTITION BY change, section, kind, removed, added) > 1 AS is_shared,
        count(*) OVER (PARTITION BY change, section, after) > 1 AS has_shared_title
    FROM page_changes
)
SELECT section, count(*),
    CASE WHEN is_shared THEN kind WHEN has_shared_title THEN 'same_title' ELSE '' END,
    iif(is_shared, removed, ''),
    CASE WHEN is_shared THEN added WHEN has_shared_title THEN after ELSE '' END,
    min(url), change, before, after
FROM counted GROUP BY change, 1, 3, 4, 5 ORDER BY 2 DESC, 6
"""


def iter_page_titles(db: Database) -> Iterator[tuple[int, str, str | None]]:
    """Yield the ID, URL and title of each page in the `audited` view of `db`."""
    return db.execute("SELECT id, url, title FROM audited CROSS JOIN urls USING (id)")


class PageChangeStore:
    def __init__(self, db: Database, baseline_pages: Iterable[tuple[int, str, str | None]]) -> None:
        """Store `baseline_pages`: the ID in the baseline, the URL in this crawl, and the title of each."""
        self._db = db
        db.reset_temp_table("baseline_pages", "id INTEGER, url TEXT, title TEXT")
        db.executemany("INSERT INTO baseline_pages VALUES (?, ?, ?)", baseline_pages)
        db.execute("CREATE INDEX IF NOT EXISTS temp.baseline_pages_by_url ON baseline_pages (url)")
        db.reset_temp_table("page_changes", "url, change, before, after, section, kind, removed, added")

    def iter_candidate_pages(self) -> Iterator[tuple[int, int | None]]:
        """Yield the current and baseline IDs of each page that is new, retitled or non-indexable."""
        return self._db.execute(
            "SELECT pages.id, baseline_pages.id FROM page_results CROSS JOIN pages USING (id)"
            " LEFT JOIN baseline_pages ON baseline_pages.url = cast(page_results.url AS TEXT)"
            " WHERE baseline_pages.id IS NULL OR baseline_pages.title IS NOT pages.title OR non_indexable_reason != ''"
        )

    def iter_missing_pages(self) -> Iterator[tuple[int, str]]:
        """Yield the baseline ID and the URL of each page that this crawl does not report at that URL."""
        return self._db.execute("SELECT id, url FROM baseline_pages WHERE url NOT IN (SELECT url FROM page_results)")

    def add_changes(self, changes: Iterable[tuple[PageChange, str, ChangePattern]]) -> None:
        """Store each change with its section and its pattern."""
        rows = ((*change, section, *pattern) for change, section, pattern in changes)
        self._db.executemany("INSERT INTO page_changes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    @cached_property
    def counts(self) -> Counter[str]:
        """The number of changes of each ChangeKind."""
        return Counter(dict(self._db.execute("SELECT change, count(*) FROM page_changes GROUP BY 1")))

    def iter_changes(self, kind: str | None = None) -> Iterator[PageChange]:
        """Yield the changes in URL order: all of them, or those of `kind`."""
        query = (
            "SELECT url, change, before, after FROM page_changes WHERE change = ifnull(?, change) ORDER BY url, rowid"
        )
        return map(PageChange._make, self._db.execute(query, (kind,)))

    def list_summaries(self, max_count: int) -> list[ChangeSummary]:
        """Return the home page's summaries, then the largest of each ChangeKind in turn, up to `max_count`."""
        ranked: list[tuple[int, int, ChangeSummary]] = []
        ranks: Counter[str] = Counter()
        for section, page_count, *columns in self._db.execute(_SUMMARY_QUERY):
            example = PageChange._make(columns[3:])
            ranks[example.change] += section != HOME_PAGE_SECTION
            if (rank := 0 if section == HOME_PAGE_SECTION else ranks[example.change]) <= max_count:
                summary = ChangeSummary(section, page_count, ChangePattern._make(columns[:3]), example)
                ranked.append((rank, list(ChangeKind).index(ChangeKind(example.change)), summary))
        return [summary for *_, summary in sorted(ranked, key=lambda item: item[:2])[:max_count]]
