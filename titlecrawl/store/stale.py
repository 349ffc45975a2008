"""The URLs of a recheck whose stored result still comes from the previous crawl."""

from titlecrawl.core.titles import get_match_key
from titlecrawl.store.database import Database

# The `attempt` of a stale row. Requeuing raises it to 0, so a resumed recheck knows what it has already queued.
_STALE_ATTEMPT = -1


def mark_all_stale(db: Database) -> None:
    db.execute("UPDATE urls SET attempt = ?", (_STALE_ATTEMPT,))


def count_stale_pages(db: Database) -> int:
    """Count the audited pages that a recheck did not fetch again."""
    return int(
        db.query_value("SELECT count(*) FROM audited CROSS JOIN urls USING (id) WHERE attempt = ?", _STALE_ATTEMPT)
    )


def is_stale_row(db: Database, row_id: int) -> bool:
    return bool(db.query_value("SELECT attempt = ? FROM urls WHERE id = ?", _STALE_ATTEMPT, row_id))


class StaleUrls:
    def __init__(self, db: Database) -> None:
        self._db = db
        titles = db.execute(
            "SELECT id, title FROM pages CROSS JOIN urls USING (id) WHERE attempt = ? AND title != ''",
            (_STALE_ATTEMPT,),
        )
        db.reset_temp_table("stale_titles", "id INTEGER PRIMARY KEY, key TEXT")
        db.executemany(
            "INSERT INTO stale_titles VALUES (?, ?)", ((row_id, get_match_key(title)) for row_id, title in titles)
        )
        db.execute("CREATE INDEX IF NOT EXISTS temp.stale_titles_by_key ON stale_titles (key)")

    def is_stale(self, row_id: int) -> bool:
        return is_stale_row(self._db, row_id)

    def pop_pages_with_title(self, title: str | None) -> list[int]:
        """Return the IDs of the previous crawl's pages whose title matches `title`. Each is returned only once."""
        key = get_match_key(title or "")
        return self._db.query_column("DELETE FROM stale_titles WHERE key = ? RETURNING id", key) if key else []
