"""Buffers items on disk until they are final, because an exported item cannot be retracted."""

from collections.abc import Iterator

from titlecrawl.store.database import Database

BATCH_ROW_COUNT = 500


class ItemBuffer:
    """A temporary table of serialized items. It need not persist: a resumed crawl exports every page again."""

    def __init__(self, db: Database) -> None:
        self._db = db
        db.reset_temp_table("buffered_items", "page_id INTEGER PRIMARY KEY, release_depth INTEGER, item BLOB")
        db.execute("CREATE INDEX IF NOT EXISTS temp.buffered_items_by_depth ON buffered_items (release_depth)")
        db.commit()  # otherwise the rollback of a failed write would drop the table

    def add(self, page_id: int, release_depth: int, item: bytes) -> None:
        self._db.execute("REPLACE INTO buffered_items VALUES (?, ?, ?)", (page_id, release_depth, item))

    def move(self, page_id: int, new_page_id: int) -> None:
        self._db.execute("UPDATE OR IGNORE buffered_items SET page_id = ? WHERE page_id = ?", (new_page_id, page_id))

    def pop_ready(self, current_depth: int) -> Iterator[tuple[int, bytes]]:
        query = (
            "SELECT page_id, item FROM buffered_items WHERE release_depth <= ? ORDER BY release_depth, page_id LIMIT ?"
        )
        while rows := self._db.execute(query, (current_depth, BATCH_ROW_COUNT)).fetchall():
            self._db.executemany("DELETE FROM buffered_items WHERE page_id = ?", ((page_id,) for page_id, _ in rows))
            yield from rows
