"""Duplicate groups, edits and the audit's other lists, in temporary tables so that none must fit in memory."""

import json
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from titlecrawl.store.database import Database, format_placeholders
from titlecrawl.store.page_results import PAGE_RESULT_COLUMNS, PAGE_RESULT_TABLES, PageResult


class GroupRow(NamedTuple):
    id: str
    title: str
    size: int
    keep: str | None  # None if every page has an edit
    keep_reason: str
    accepted: bool
    change: str  # "new" or "unchanged"


class SubgroupRow(NamedTuple):
    """The pages of a group that one cause explains and one kind of edit fixes."""

    id: int
    group_id: str
    cause: str
    evidence: str  # JSON
    rule: int  # see advice/fixes.py


class SubgroupPageRow(NamedTuple):
    """A page's membership and edit in one subgroup."""

    subgroup_id: int
    page_id: int
    url: str
    is_member: bool  # of the group; a paginated page or hreflang alternate may need an edit without being a member
    is_edited: bool
    target: str | None  # of the edit: a URL, or a title


class EditRow(NamedTuple):
    url: str
    target: str | None
    title: str
    rule: int
    page_id: int
    group_id: str


class MemberRow(NamedTuple):
    page: PageResult
    group: GroupRow
    cause: str
    rule: int
    is_edited: bool
    target: str | None


class ExpectedRow(NamedTuple):
    title: str
    url: str
    reason: str
    related_url: str | None  # its first page in pagination, its canonical, or its hreflang alternate


_GROUP_ORDER = "groups.size DESC, groups.title, groups.id"
_GROUP_COLUMNS = ", ".join(f"groups.{name}" for name in GroupRow._fields)
_EDIT_COLUMNS = "url, target, title, rule, page_id, group_id"
_FROM_EDITS = (
    "FROM subgroups CROSS JOIN subgroup_pages ON subgroup_id = subgroups.id CROSS JOIN pages ON pages.id = page_id"
    " WHERE rule = ? AND is_edited"
)
# SQLite uses an index for a join only if both columns have the same type affinity.
_TABLES = {
    "groups": "id PRIMARY KEY, " + ", ".join(GroupRow._fields[1:]),
    "members": "page_id INTEGER PRIMARY KEY, group_id, subgroup_id INTEGER, is_edited, target",
    "subgroups": "id INTEGER PRIMARY KEY, " + ", ".join(SubgroupRow._fields[1:]),
    "subgroup_pages": "subgroup_id INTEGER, page_id INTEGER, " + ", ".join(SubgroupPageRow._fields[2:]),
    "expected": ", ".join(ExpectedRow._fields),
    "field_duplicates": "field, set_id, text, url",
    "proposed_titles": "key PRIMARY KEY",
}
_INDEXES = {"members": "group_id", "subgroups": "group_id", "subgroup_pages": "subgroup_id"}


class ResultStore:
    def __init__(self, db: Database) -> None:
        self._db = db
        for name, columns in _TABLES.items():
            db.reset_temp_table(name, columns)
        for table, column in _INDEXES.items():
            db.execute(f"CREATE INDEX IF NOT EXISTS temp.{table}_by_{column} ON {table} ({column})")
        db.execute("CREATE INDEX IF NOT EXISTS temp.subgroups_by_rule ON subgroups (rule)")

    # Groups

    def add_group(
        self,
        group: GroupRow,
        subgroups: list[SubgroupRow],
        subgroup_pages: Iterable[SubgroupPageRow],
        page_ids: Iterable[int],
    ) -> None:
        """Store `group`. Each member is listed under the subgroup that edits it, or else the first that contains it."""
        self._insert("groups", GroupRow, [group])
        self._insert("subgroups", SubgroupRow, subgroups)
        self._insert("subgroup_pages", SubgroupPageRow, subgroup_pages)
        self._db.execute(
            "INSERT OR IGNORE INTO members SELECT page_id, ?, subgroup_id, is_edited, target FROM subgroup_pages"
            " WHERE is_member AND subgroup_id BETWEEN ? AND ? ORDER BY NOT is_edited, subgroup_id",
            (group.id, subgroups[0].id, subgroups[-1].id),
        )
        default_rows = ((page_id, group.id, subgroups[0].id) for page_id in page_ids)
        self._db.executemany("INSERT OR IGNORE INTO members VALUES (?, ?, ?, 0, NULL)", default_rows)

    def iter_groups(self) -> Iterator[GroupRow]:
        """Yield the groups, largest first."""
        return map(GroupRow._make, self._db.execute(f"SELECT {_GROUP_COLUMNS} FROM groups ORDER BY {_GROUP_ORDER}"))

    def count_groups(self) -> tuple[int, int, int]:
        """Return the number of groups, of pages in groups, and of accepted groups."""
        query = "SELECT count(*), coalesce(sum(size), 0), coalesce(sum(accepted), 0) FROM groups"
        return self._db.execute(query).fetchone()  # type: ignore[no-any-return]

    def count_members_by_section(self) -> dict[str, int]:
        return dict(
            self._db.execute("SELECT section, count(*) FROM members JOIN page_results ON id = page_id GROUP BY 1")
        )

    def get_group_id(self, page_id: int) -> str | None:
        return self._db.query_value("SELECT group_id FROM members WHERE page_id = ?", page_id)  # type: ignore[no-any-return]

    def iter_group_members(self, group_id: str) -> Iterator[tuple[int, str]]:
        query = "SELECT id, url FROM members CROSS JOIN urls ON id = page_id WHERE group_id = ? ORDER BY url"
        return self._db.execute(query, (group_id,))

    def iter_members(self) -> Iterator[MemberRow]:
        rows = self._db.execute(
            f"SELECT {PAGE_RESULT_COLUMNS}, {_GROUP_COLUMNS}, cause, subgroups.rule, is_edited, members.target"
            f" FROM members CROSS JOIN {PAGE_RESULT_TABLES} CROSS JOIN groups ON groups.id = members.group_id"
            " CROSS JOIN subgroups ON subgroups.id = subgroup_id WHERE page_results.id = page_id"
            f" ORDER BY {_GROUP_ORDER}, page_results.rowid"
        )
        page_end, group_end = len(PageResult._fields), len(PageResult._fields) + len(GroupRow._fields)
        return (
            MemberRow(PageResult._make(row[:page_end]), GroupRow._make(row[page_end:group_end]), *row[group_end:])
            for row in rows
        )

    def iter_pages(self) -> Iterator[tuple[PageResult, str | None]]:
        """Yield every page with its group ID, or None if it is in no group."""
        rows = self._db.execute(
            f"SELECT {PAGE_RESULT_COLUMNS}, group_id FROM {PAGE_RESULT_TABLES}"
            " LEFT JOIN members ON page_id = page_results.id"
            " ORDER BY page_results.rowid"
        )
        return ((PageResult._make(row[:-1]), row[-1]) for row in rows)

    # Subgroups and edits

    def list_subgroups(self, group_id: str) -> list[SubgroupRow]:
        return list(
            map(
                SubgroupRow._make,
                self._db.execute("SELECT * FROM subgroups WHERE group_id = ? ORDER BY id", (group_id,)),
            )
        )

    def iter_subgroup_pages(self, subgroup_id: int) -> Iterator[SubgroupPageRow]:
        return map(
            SubgroupPageRow._make,
            self._db.execute("SELECT * FROM subgroup_pages WHERE subgroup_id = ? ORDER BY url", (subgroup_id,)),
        )

    def iter_subgroup_headings(self, subgroup_id: int) -> Iterator[tuple[str, str | None, str | None]]:
        """Yield the URL, H1 and proposed title of each member of the subgroup."""
        query = (
            "SELECT url, h1, target FROM subgroup_pages CROSS JOIN pages ON id = page_id"
            " WHERE subgroup_id = ? AND is_member ORDER BY url"
        )
        return self._db.execute(query, (subgroup_id,))

    def merge_rules(self, new_rule_by_old: dict[int, int]) -> None:
        self._db.executemany(
            "UPDATE subgroups SET rule = ? WHERE rule = ?", ((new, old) for old, new in new_rule_by_old.items())
        )

    def list_group_ids_for_rule(self, rule: int) -> list[str]:
        return self._db.query_column("SELECT DISTINCT group_id FROM subgroups WHERE rule = ? ORDER BY 1", rule)

    def count_pages_for_rule(self, rule: int) -> int:
        query = (
            "SELECT count(DISTINCT page_id) FROM subgroups CROSS JOIN subgroup_pages ON subgroup_id = id"
            " WHERE rule = ? AND is_member"
        )
        return int(self._db.query_value(query, rule))

    def iter_edits_for_rule(self, rule: int) -> Iterator[EditRow]:
        return map(EditRow._make, self._db.execute(f"SELECT {_EDIT_COLUMNS} {_FROM_EDITS} ORDER BY url", (rule,)))

    def get_example_edit(self, rule: int) -> tuple[EditRow, dict[str, Any]]:
        """Return one edit of `rule` and the evidence of its subgroup.

        Prefer a group member, then an edit that has a target, then the shortest URL.
        """
        *edit, evidence = self._db.execute(
            f"SELECT {_EDIT_COLUMNS}, evidence {_FROM_EDITS} ORDER BY NOT is_member, target IS NULL, "
            f"length(url), url LIMIT 1",
            (rule,),
        ).fetchone()
        return EditRow._make(edit), json.loads(evidence)

    def reserve_title(self, key: str) -> bool:
        """Reserve the match key of a proposed title. Return False if another page has reserved it."""
        return bool(self._db.execute("INSERT OR IGNORE INTO proposed_titles VALUES (?)", (key,)).rowcount)

    # Other lists

    def add_expected(self, rows: Iterable[ExpectedRow]) -> None:
        self._insert("expected", ExpectedRow, rows)

    def iter_expected(self) -> Iterator[ExpectedRow]:
        return map(ExpectedRow._make, self._db.execute("SELECT * FROM expected ORDER BY title, url"))

    def add_field_duplicate(self, field: str, set_id: int, pages: Iterable[tuple[str, str]]) -> None:
        """Store `pages`, as (text, URL) pairs, as one set with a duplicate `field`. A single page is discarded."""
        cursor = self._db.executemany(
            "INSERT INTO field_duplicates VALUES (?, ?, ?, ?)", ((field, set_id, *page) for page in pages)
        )
        if cursor.rowcount == 1:
            self._db.execute("DELETE FROM field_duplicates WHERE rowid = (SELECT max(rowid) FROM field_duplicates)")

    def iter_field_duplicates(self, field: str) -> Iterator[tuple[str, Iterator[str]]]:
        """Yield each duplicate value of `field` with its URLs, largest set first."""
        sets = (
            "SELECT set_id, text, min(url), count(*) AS size FROM field_duplicates WHERE field = :field GROUP BY set_id"
        )
        rows = self._db.execute(
            f"SELECT sets.text, url FROM field_duplicates JOIN ({sets}) AS sets USING (set_id) WHERE field = :field"
            " ORDER BY size DESC, sets.text, url",
            {"field": field},
        )
        return ((text, map(itemgetter(1), pages)) for text, pages in groupby(rows, key=itemgetter(0)))

    def count_field_duplicates(self, field: str) -> int:
        return int(self._db.query_value("SELECT count(DISTINCT set_id) FROM field_duplicates WHERE field = ?", field))

    def _insert(
        self,
        table: str,
        row_type: type[GroupRow | SubgroupRow | SubgroupPageRow | ExpectedRow],
        rows: Iterable[tuple[object, ...]],
    ) -> None:
        self._db.executemany(f"INSERT INTO {table} VALUES ({format_placeholders(len(row_type._fields))})", rows)
