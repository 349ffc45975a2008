"""The sitemaps of a crawl, and the hreflang alternates that they declare."""

from collections.abc import Iterable
from typing import NamedTuple

from titlecrawl.core.fetch_result import FrontierEntry
from titlecrawl.store.database import Database
from titlecrawl.store.stored_names import format_columns


class SitemapRow(NamedTuple):
    id: int
    url: str
    state: str
    nesting: int
    guessed: bool
    status: int | None
    detail: str | None
    local_url: str | None


_SELECT = f"SELECT {format_columns(SitemapRow._fields)} FROM sitemaps"


class SitemapStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add(self, url: str, nesting: int, *, guessed: bool, local_url: str | None = None) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO sitemaps (url, state, nesting, guessed, stand_in) VALUES (?, 'queued', ?, ?, ?)",
            (url, nesting, guessed, local_url),
        )
        if not guessed:
            self._db.execute("UPDATE sitemaps SET guessed = 0 WHERE url = ?", (url,))

    def get(self, sitemap_id: int) -> SitemapRow | None:
        row = self._db.execute(f"{_SELECT} WHERE id = ?", (sitemap_id,)).fetchone()
        return row and SitemapRow._make(row)

    def list_all(self) -> list[SitemapRow]:
        return list(map(SitemapRow._make, self._db.execute(f"{_SELECT} ORDER BY url")))

    def list_queued(self, count: int, *, include_external: bool) -> list[FrontierEntry]:
        query = "SELECT -id, url FROM sitemaps WHERE state = 'queued' AND (stand_in IS NULL OR ?) ORDER BY id LIMIT ?"
        return [FrontierEntry(entry_id, url) for entry_id, url in self._db.execute(query, (include_external, count))]

    def save_outcome(self, sitemap: SitemapRow) -> None:
        parameters = (sitemap.state, sitemap.status, sitemap.detail, sitemap.id)
        self._db.execute("UPDATE sitemaps SET state = ?, status = ?, detail = ? WHERE id = ?", parameters)

    def skip(self, url: str) -> None:
        self._db.execute("UPDATE sitemaps SET state = 'skipped' WHERE state = 'queued' AND url = ?", (url,))

    def skip_replaced_by(self, local_url: str) -> None:
        self._db.execute("UPDATE sitemaps SET state = 'skipped' WHERE state = 'queued' AND stand_in = ?", (local_url,))

    def requeue(self, sitemap: SitemapRow) -> None:
        self._db.execute(
            "UPDATE sitemaps SET state = 'queued', status = NULL, detail = NULL WHERE id = ?", (sitemap.id,)
        )

    def mark_queued_as_limited(self) -> None:
        self._db.execute("UPDATE sitemaps SET state = 'limit' WHERE state = 'queued'")

    def add_alternates(self, alternates: Iterable[tuple[bytes, str]]) -> None:
        self._db.executemany("INSERT INTO sitemap_alternates VALUES (?, ?)", alternates)

    def has_alternates(self) -> bool:
        return bool(self._db.query_value("SELECT 1 FROM sitemap_alternates"))

    def get_alternates(self, fingerprint: bytes) -> list[str]:
        target_lists = self._db.query_column(
            "SELECT targets FROM sitemap_alternates WHERE fingerprint = ?", fingerprint
        )
        return [url for targets in target_lists for url in targets.split()]
