"""Queries that select the pages and links for content comparison."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter

import orjson

from titlecrawl.core.blocks import CONTENT_VERSION
from titlecrawl.store.database import Database
from titlecrawl.store.pages import PAGE_RECORD_COLUMNS, PageRecord, to_page_record


class ContentQueries:
    """Requires the `audited` view and the SQL functions `key_hash` and `path_hash`, which `AuditQueries` creates."""

    def __init__(self, db: Database, *, include_noindex: bool) -> None:
        self._db, self.include_noindex = db, include_noindex
        self._has_url_index = False
        db.reset_temp_table("directory_boilerplate", "url TEXT PRIMARY KEY, hashes TEXT")

    def load_boilerplate(self, directory_url: str) -> list[int] | None:
        """Return the block hashes that `save_boilerplate` stored for `directory_url`, or None if it has not."""
        hashes = self._db.query_value("SELECT hashes FROM directory_boilerplate WHERE url = ?", directory_url)
        return None if hashes is None else orjson.loads(hashes)

    def save_boilerplate(self, directory_url: str, hashes: list[int]) -> None:
        self._db.execute("INSERT INTO directory_boilerplate VALUES (?, ?)", (directory_url, str(hashes)))

    def sample_directory(self, directory_url: str, title_count: int) -> list[int]:
        """Return the IDs of pages under `directory_url` with up to `title_count` distinct titles, one for each.

        The result is the same in every crawl of a site: of one title, it has the page with the shortest URL.
        """
        if not self._has_url_index:
            self._has_url_index = True
            self._db.reset_temp_table("titles_by_url", "url TEXT, id INTEGER, title_key INTEGER")
            self._db.execute(
                "INSERT INTO titles_by_url SELECT url, id, key_hash(coalesce(title, ''))"
                " FROM audited CROSS JOIN urls USING (id) WHERE NOT noindex OR ?",
                (self.include_noindex,),
            )
            self._db.execute("CREATE INDEX IF NOT EXISTS temp.titles_by_url_index ON titles_by_url (url)")
        query = (
            "SELECT id FROM (SELECT id, url, min(format('%08d', length(url)) || url) FROM titles_by_url"
            " WHERE url BETWEEN ? AND ? GROUP BY title_key) ORDER BY path_hash(url), url LIMIT ?"
        )
        return self._db.query_column(query, directory_url, directory_url + "\x7f", title_count)

    def iter_query_pages(self) -> Iterator[tuple[int, str, str | None, str | None]]:
        """Yield the ID, URL, title and H1 of each page whose URL has a query."""
        return self._db.execute(
            "SELECT id, url, title, h1 FROM audited CROSS JOIN urls USING (id) WHERE instr(url, '?')"
        )

    def count_files(self, url_ids: Collection[int]) -> int:
        """Return how many of `url_ids` returned something other than HTML."""
        query = "SELECT count(*) FROM urls WHERE state = 'file' AND id IN (SELECT value FROM json_each(?))"
        return int(self._db.query_value(query, str(list(url_ids)))) if url_ids else 0

    def get_link_urls(self, url_ids: Collection[int]) -> list[str]:
        """Return the URLs with `url_ids`, excluding state-changing ones."""
        query = "SELECT url FROM urls WHERE state != 'action' AND id IN (SELECT value FROM json_each(?))"
        return self._db.query_column(query, str(list(url_ids)))

    def get_linked_pages(self, url_ids: Collection[int]) -> list[tuple[int, str, str | None]]:
        """Return the ID, URL and H1 of the pages among `url_ids`, in URL order."""
        query = (
            "SELECT id, url, h1 FROM pages CROSS JOIN urls USING (id)"
            " WHERE id IN (SELECT value FROM json_each(?)) ORDER BY url"
        )
        return self._db.execute(query, (str(list(url_ids)),)).fetchall()

    def iter_equal_fingerprints(self) -> Iterator[Iterator[PageRecord]]:
        """Yield the sets of pages that have one content fingerprint and several titles, each in URL order."""
        fingerprints = (
            f"SELECT content FROM audited WHERE content_version = {CONTENT_VERSION}"
            " GROUP BY content HAVING min(title) != max(title)"
        )
        rows = self._db.execute(
            f"SELECT content, {PAGE_RECORD_COLUMNS} FROM audited CROSS JOIN urls USING (id)"
            f" WHERE content IN ({fingerprints}) ORDER BY content, url"
        )
        return ((to_page_record(row[1:]) for row in equal_rows) for _, equal_rows in groupby(rows, key=itemgetter(0)))
