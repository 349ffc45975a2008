"""The state-changing URLs that have no row in `urls`. crawl/frontier/action_overflow.py selects them."""

from collections.abc import Iterator

from titlecrawl.store.database import Database


class ActionOverflowStore:
    def __init__(self, db: Database) -> None:
        self._db = db

    def add_urls(self, page_id: int, action_urls: list[str]) -> None:
        if action_urls:
            self._db.execute("REPLACE INTO action_overflow VALUES (?, ?)", (page_id, "\n".join(action_urls)))

    def count_urls(self) -> int:
        """Count the distinct URLs, except those that have gained a row, as from a sitemap."""
        url_hashes = {hash(url) for _, action_urls in self._list_pages() for url in action_urls}
        if url_hashes:
            url_hashes.difference_update(hash(url) for (url,) in self._db.execute("SELECT url FROM urls"))
        return len(url_hashes)

    def pop_all(self) -> list[tuple[int, list[str]]]:
        """Delete and return the ID of each page with its URLs."""
        pages = list(self._list_pages())
        self._db.execute("DELETE FROM action_overflow")
        return pages

    def count_rows_by_detail(self) -> dict[str, int]:
        """Count the state-changing URLs that do have a row."""
        return dict(self._db.execute("SELECT detail, count(*) FROM urls WHERE state = 'action' GROUP BY detail"))

    def _list_pages(self) -> Iterator[tuple[int, list[str]]]:
        return ((page_id, text.split("\n")) for page_id, text in self._db.execute("SELECT * FROM action_overflow"))
