"""The `urls` table, which holds every discovered URL and is also the queue."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple, TypedDict, Unpack

from titlecrawl.core.canonical import Canonicalizer
from titlecrawl.core.fetch_result import UNLINKED_DEPTH, FrontierEntry, UrlState
from titlecrawl.core.site import Site
from titlecrawl.store.database import Database, format_placeholders
from titlecrawl.store.stored_names import format_columns, get_stored_name

FORWARDING_STATES = (UrlState.REDIRECT, UrlState.ALIAS, UrlState.MERGED)


class UrlRow(NamedTuple):
    """A row of `urls`. schema.sql describes each column."""

    id: int
    url: str
    state: str
    depth: int
    found_on: str | None
    target: str | None
    status: int | None
    detail: str | None
    is_variant: bool
    redirect_count: int
    suspected_scope: str | None
    chain_score: int
    pattern_id: int | None
    in_sitemap: bool
    fingerprint: bytes


class UrlKey(NamedTuple):
    fingerprint: bytes
    clean_url: str
    exact_url: str


class UrlColumns(TypedDict, total=False):
    """The columns that `UrlStore.update` can write. `state` is not among them."""

    url: str
    depth: int
    found_on: str | None
    target: str | None
    status: int | None
    detail: str | None
    rule: str
    stale: bool
    pattern_id: int | None
    in_sitemap: bool
    request: None
    fingerprint: bytes
    clean_url: str
    exact_url: str


_SELECT = f"SELECT {format_columns(UrlRow._fields)} FROM urls"
_COLUMNS = (*UrlRow._fields, "clean_url", "exact_url", "rejected_by")
_INSERT = f"INSERT INTO urls ({format_columns(_COLUMNS)}) VALUES ({format_placeholders(len(_COLUMNS))})"
_SELECT_QUEUED = "SELECT id, url, depth, attempt, request FROM urls WHERE state = 'queued' AND depth BETWEEN ? AND ?"
_REQUEUE = "UPDATE urls SET state = 'queued', attempt = attempt + 1, target = NULL, status = NULL, rejected_by = NULL"


class UrlStore:
    def __init__(self, db: Database, site: Site, fingerprint: Callable[[str], bytes] | None = None) -> None:
        self._db, self._site, self._fingerprint = db, site, fingerprint
        self._get_cached_key = lru_cache(maxsize=256)(self._compute_key)
        self.last_id: int = db.query_value("SELECT max(id) FROM urls") or 0
        self.refresh_shared_fingerprints()

    def refresh_shared_fingerprints(self) -> None:
        """Cache the fingerprints that several rows have. Most URLs have no variant, so this saves a query per page."""
        query = "SELECT fingerprint FROM urls GROUP BY fingerprint HAVING count(*) > 1"
        self._shared_fingerprints = set(self._db.query_column(query))

    # Finding rows

    def get_key(self, url: str) -> UrlKey:
        return self._get_cached_key(url, self._site.canonicalizer)  # it is replaced when the site rules change

    def get(self, row_id: int) -> UrlRow | None:
        return self._select_first("id = ?", row_id)

    def find(self, url: str) -> UrlRow | None:
        return self.find_by_key(self.get_key(url))

    def find_by_key(self, key: UrlKey) -> UrlRow | None:
        return self._select_first("fingerprint = ? AND form = ? AND exact = ?", *key)

    def find_by_fingerprint(self, fingerprint: bytes) -> UrlRow | None:
        return self._select_first("fingerprint = ?", fingerprint)

    def find_by_clean_url(self, key: UrlKey) -> UrlRow | None:
        return self._select_first("fingerprint = ? AND form = ?", key.fingerprint, key.clean_url)

    def list_fetched_variants(self, fingerprint: bytes) -> list[UrlRow]:
        """Return the rows with `fingerprint` that are not merged: they were fetched or will be."""
        return list(self._select_rows("fingerprint = ? AND state != 'merged'", fingerprint))

    def list_other_variants(self, row: UrlRow) -> list[UrlRow]:
        """Return the URL variants of `row` that are not merged, excluding `row`."""
        if row.fingerprint not in self._shared_fingerprints:
            return []
        return [other for other in self.list_fetched_variants(row.fingerprint) if other.id != row.id]

    def iter_with_variants(self, state: UrlState) -> Iterator[UrlRow]:
        return (row for row in self.iter_by_state(state) if row.fingerprint in self._shared_fingerprints)

    def find_merged_variant(self, fingerprint: bytes, *, clean_only: bool) -> UrlRow | None:
        clean_condition = " AND form = '' AND exact = ''" if clean_only else ""
        return self._select_first(f"fingerprint = ? AND state = 'merged'{clean_condition}", fingerprint)

    def list_unsampled_queued_variants(self, key: UrlKey) -> list[UrlRow]:
        """Return the queued variants of `key.clean_url`, except the first and those that verify a rule."""
        condition = "fingerprint = ? AND form = ? AND state = 'queued' AND respelled AND rule IS NULL"
        return list(self._select_rows(condition, key.fingerprint, key.clean_url))

    def iter_by_state(self, *states: UrlState) -> Iterator[UrlRow]:
        return self._select_rows(f"state IN ({format_placeholders(len(states))})", *states)

    def list_with_applied_rules(self) -> list[UrlRow]:
        """Return the rows whose URL a normalization rule changes."""
        return list(self._select_rows("form != '' OR exact != ''"))

    def iter_pages_with_unclean_url(self) -> Iterator[UrlRow]:
        """Return the pages whose URL has tracking parameters or unsorted parameters."""
        return self._select_rows("state = 'page' AND exact != ''")

    def list_all(self) -> list[UrlRow]:
        return list(self._select_rows("1"))

    def get_redirect_chain(self, url: str) -> list[UrlRow]:
        """Return the row of `url`, then each row that its redirects and aliases lead to, without repetition."""
        rows_by_id: dict[int, UrlRow] = {}
        row = self.find(url)
        while row and row.id not in rows_by_id:
            rows_by_id[row.id] = row
            row = self.find(row.target) if row.target and row.state in FORWARDING_STATES else None
        return list(rows_by_id.values())

    def find_final_row(self, link: str) -> UrlRow | None:
        """Return the row at which `link` ends. A URL that has no row resolves to one of its variants."""
        key = self.get_key(link)
        row = self.find_by_key(key) or self.find_by_clean_url(key) or self.find_by_fingerprint(key.fingerprint)
        return self.get_redirect_chain(row.url)[-1] if row and row.state in FORWARDING_STATES else row

    def iter_alias_samples(self) -> Iterator[tuple[str, bytes, bool]]:
        """Return the rules, the fingerprint and whether it was an alias, for each URL fetched to verify rules."""
        return self._db.execute(
            "SELECT rule, fingerprint, state = 'alias' FROM urls WHERE rule IS NOT NULL AND state != 'merged'"
        )

    # Changing rows

    def update(self, row: UrlRow, **columns: Unpack[UrlColumns]) -> None:
        self._db.execute(_build_update_statement(*columns), (*columns.values(), row.id))

    def save_request(self, row: UrlRow, request: str) -> None:
        """Store the serialized `request` unless `row` has one. As in Scrapy's dupefilter, the first request wins."""
        self._db.execute("UPDATE urls SET request = ? WHERE id = ? AND request IS NULL", (request, row.id))

    # Changing states: only crawl/frontier/transitions.py calls these

    def insert(self, row: UrlRow, key: UrlKey, *, has_variant: bool, rejected_by: str | None = None) -> None:
        """Insert `row`, whose ID must be `last_id + 1`. `has_variant` says that another row has its fingerprint."""
        if has_variant:
            self._shared_fingerprints.add(row.fingerprint)
        self._db.execute(_INSERT, (*row, key.clean_url, key.exact_url, rejected_by))
        self.last_id = row.id

    def set_state(
        self, row: UrlRow, state: UrlState, *, rejected_by: str | None = None, **columns: Unpack[UrlColumns]
    ) -> None:
        statement = _build_update_statement("state", "rejected_by", *columns)
        self._db.execute(statement, (state, rejected_by, *columns.values(), row.id))

    def replace_states(self, old_states: tuple[UrlState, ...], new_state: UrlState) -> None:
        statement = f"UPDATE urls SET state = ? WHERE state IN ({format_placeholders(len(old_states))})"
        self._db.execute(statement, (new_state, *old_states))

    def requeue(self, row: UrlRow, detail: str | None) -> None:
        self._db.execute(f"{_REQUEUE}, detail = ? WHERE id = ?", (detail, row.id))

    def requeue_all(self, states: Iterable[UrlState], statuses: Iterable[int]) -> None:
        """Queue the rows that have one of `states`, one of `statuses`, or a transient HTTP status."""
        states, statuses = list(states), list(statuses)
        self._db.execute(
            f"{_REQUEUE}, detail = NULL WHERE state IN ({format_placeholders(len(states))})"
            f" OR status IN ({format_placeholders(len(statuses))}) OR status >= 400 AND is_transient(status)",
            states + statuses,
        )

    # The queue

    def list_queued_linked(self, max_depth: int, count: int, *, is_depth_first: bool) -> list[FrontierEntry]:
        order = "depth DESC, id DESC" if is_depth_first else "depth, id"
        return self._select_entries(
            f"{_SELECT_QUEUED} ORDER BY {order} LIMIT ?", 0, min(max_depth, UNLINKED_DEPTH - 1), count
        )

    def list_queued_unlinked(self, count: int) -> list[FrontierEntry]:
        return self._select_entries(
            f"{_SELECT_QUEUED} ORDER BY depth, id LIMIT ?", UNLINKED_DEPTH, UNLINKED_DEPTH, count
        )

    def get_min_queued_and_lowered_depths(self) -> tuple[int | None, int | None]:
        """Return the minimum depth of the queued URLs, and that of the pages whose depth was lowered."""
        query = "SELECT (SELECT min(depth) FROM urls WHERE state = 'queued'), (SELECT min(depth) FROM fallen)"
        return self._db.execute(query).fetchone()  # type: ignore[no-any-return]

    def list_deeper_than(self, depth: int, row_ids: tuple[int, ...]) -> list[UrlRow]:
        return list(
            self._select_rows("id IN (SELECT value FROM json_each(?)) AND depth > ?", str(list(row_ids)), depth)
        )

    def record_lowered_depth(self, page_id: int, depth: int) -> None:
        self._db.execute("REPLACE INTO fallen VALUES (?, ?)", (page_id, depth))

    def pop_lowered_pages(self, depth: int) -> list[UrlRow]:
        rows = list(self._select_rows("id IN (SELECT id FROM fallen WHERE depth = ?)", depth))
        self._db.execute("DELETE FROM fallen WHERE depth = ?", (depth,))
        return rows

    def count_queued(self) -> int:
        return int(self._db.query_value("SELECT count(*) FROM urls WHERE state = 'queued'"))

    # Sampling

    def iter_crawled_variants(self) -> Iterator[UrlRow]:
        """Return the rows that belong to a URL pattern and were requested, except aliases."""
        return self._select_rows(
            "family IS NOT NULL AND state NOT IN ('queued', 'deferred', 'sampled', 'merged', 'alias')"
        )

    def get_pattern_statuses(self) -> dict[int, str]:
        return dict(self._db.execute("SELECT id, status FROM url_patterns"))

    def set_pattern_status(self, pattern_id: int, status: str) -> None:
        self._db.execute("REPLACE INTO url_patterns VALUES (?, ?)", (pattern_id, status))

    def _compute_key(self, url: str, canonicalizer: Canonicalizer) -> UrlKey:
        exact_url, clean_url, canonical_url, _ = canonicalizer.normalize_url(url)
        fingerprint = (self._fingerprint or canonicalizer.fingerprint)(url)
        return UrlKey(
            fingerprint, "" if clean_url == canonical_url else clean_url, "" if exact_url == clean_url else exact_url
        )

    def _select_first(self, condition: str, *arguments: object) -> UrlRow | None:
        row = self._db.execute(f"{_SELECT} WHERE {condition} LIMIT 1", arguments).fetchone()
        return row and UrlRow._make(row)

    def _select_rows(self, condition: str, *arguments: object) -> Iterator[UrlRow]:
        return map(UrlRow._make, self._db.execute(f"{_SELECT} WHERE {condition}", arguments))

    def _select_entries(self, query: str, *arguments: object) -> list[FrontierEntry]:
        return list(map(FrontierEntry._make, self._db.execute(query, arguments)))


@cache
def _build_update_statement(*columns: str) -> str:
    return f"UPDATE urls SET {', '.join(f'{get_stored_name(column)} = ?' for column in columns)} WHERE id = ?"
