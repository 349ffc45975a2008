"""The parsed fields, content blocks and outlinks of each page."""

import struct
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from titlecrawl.core.blocks import PageContent
from titlecrawl.core.page import Page
from titlecrawl.core.title_sources import Heading, TitleSources
from titlecrawl.store.database import Database, format_placeholders
from titlecrawl.store.stored_names import format_columns
from titlecrawl.store.urls import UrlStore

LINK_ID_BYTES = 4


class PageRecord(NamedTuple):
    id: int
    url: str
    depth: int
    in_sitemap: bool
    page: Page


# The columns that `to_page_record` expects.
PAGE_RECORD_COLUMNS = f"id, url, depth, in_sitemap, {format_columns(Page._fields)}"

_INSERT = (
    f"REPLACE INTO pages (id, {format_columns(Page._fields)}) VALUES ({format_placeholders(len(Page._fields) + 1)})"
)
_INSERT_CONTENTS = (
    "REPLACE INTO contents (id, blocks, linked, tracked_links, links, title_sources) VALUES (?, ?, ?, ?, ?, ?)"
)
_SELECT = f"SELECT {PAGE_RECORD_COLUMNS} FROM pages CROSS JOIN urls USING (id)"


def to_page_record(row: tuple[Any, ...]) -> PageRecord:
    return PageRecord(row[0], row[1], row[2], row[3], Page._make(row[4:]))


class PageStore:
    def __init__(self, db: Database, urls: UrlStore) -> None:
        self._db, self._urls = db, urls
        self.count: int = db.query_value("SELECT count(*) FROM pages")

    def add(
        self,
        page_id: int,
        page: Page,
        *,
        blocks: bytes,
        linked_ids: Collection[int],
        tracked_links: list[str],
        all_links: list[str] | None,
        title_sources: str | None,
    ) -> None:
        links = None if all_links is None else "\n".join(all_links)
        contents = (page_id, blocks, _pack_link_ids(linked_ids), "\n".join(tracked_links), links, title_sources)
        self._db.execute(_INSERT, (page_id, *page))
        self._db.execute(_INSERT_CONTENTS, contents)
        self.count += 1

    def invalidate(self, page_id: int) -> None:
        """Delete the page's fields before it is recrawled. Its outlinks are kept until then."""
        self.count -= self._db.execute("DELETE FROM pages WHERE id = ?", (page_id,)).rowcount

    def remove(self, page_id: int) -> None:
        self.invalidate(page_id)
        self._db.execute("DELETE FROM contents WHERE id = ?", (page_id,))

    def get(self, page_id: int) -> PageRecord | None:
        row = self._db.execute(f"{_SELECT} WHERE id = ?", (page_id,)).fetchone()
        return row and to_page_record(row)

    def find_by_url(self, link: str) -> PageRecord | None:
        """Return the page at `link`, following redirects and aliases."""
        final_row = self._urls.find_final_row(link)
        return self.get(final_row.id) if final_row else None

    def get_start_page(self) -> PageRecord | None:
        """Return the page at the first start URL, or else the first crawled page."""
        start_row = self._urls.get(1)
        return (start_row and self.find_by_url(start_row.url)) or next(iter(self.list_after(0, 1)), None)

    def list_after(self, page_id: int, count: int) -> list[PageRecord]:
        return list(
            map(to_page_record, self._db.execute(f"{_SELECT} WHERE id > ? ORDER BY id LIMIT ?", (page_id, count)))
        )

    def list_latest(self, count: int) -> list[PageRecord]:
        """Return the `count` pages with the highest IDs, in ascending order."""
        return list(map(to_page_record, self._db.execute(f"{_SELECT} ORDER BY id DESC LIMIT ?", (count,))))[::-1]

    def iter_distinct_titles(self) -> Iterator[str]:
        return (title for (title,) in self._db.execute("SELECT DISTINCT title FROM pages WHERE title != ''"))

    def count_noindex(self) -> int:
        return int(self._db.query_value("SELECT count(*) FROM pages WHERE noindex"))

    def iter_canonicals(self) -> Iterator[tuple[str, str]]:
        return self._db.execute(
            "SELECT url, canonical FROM pages CROSS JOIN urls USING (id) WHERE canonical IS NOT NULL"
        )

    def get_blocks(self, page_id: int) -> bytes:
        return self._db.query_value("SELECT blocks FROM contents WHERE id = ?", page_id) or b""

    def get_content(self, record: PageRecord) -> PageContent:
        return PageContent(record.page, self.get_blocks(record.id))

    def get_title_sources(self, record: PageRecord) -> TitleSources:
        """Return the page's headings and declared names. Formats 1 and 2 stored only the first H1."""
        if serialized := self._db.query_value("SELECT title_sources FROM contents WHERE id = ?", record.id):
            return TitleSources.deserialize(serialized)
        return TitleSources([Heading(1, record.page.h1)] if record.page.h1 else [])

    def get_all_links(self, page_id: int) -> list[str]:
        """Return every link of the page. They are stored only with `links=true`."""
        return str(self._db.query_value("SELECT links FROM contents WHERE id = ?", page_id) or "").split()

    def get_link_ids(self, page_id: int) -> tuple[int, ...]:
        return unpack_link_ids(self._db.query_value("SELECT linked FROM contents WHERE id = ?", page_id) or b"")

    def add_links(self, page_id: int, link_ids: Collection[int]) -> None:
        packed_ids = _pack_link_ids({*self.get_link_ids(page_id), *link_ids})
        self._db.execute(
            "INSERT OR IGNORE INTO contents (id, blocks, linked, tracked_links) VALUES (?, x'', x'', '')", (page_id,)
        )
        self._db.execute("UPDATE contents SET linked = ? WHERE id = ?", (packed_ids, page_id))

    def iter_tracked_links(self) -> Iterator[tuple[int, list[str]]]:
        rows = self._db.execute("SELECT id, tracked_links FROM contents WHERE tracked_links != ''")
        return ((page_id, links.split("\n")) for page_id, links in rows)

    def add_external_links(self, page_id: int, links: list[str]) -> None:
        self._db.executemany("INSERT INTO outside_links VALUES (?, ?)", ((page_id, url) for url in links))

    def pop_external_links(self) -> list[tuple[int, str]]:
        links = self._db.execute("SELECT page_id, url FROM outside_links ORDER BY rowid").fetchall()
        self._db.execute("DELETE FROM outside_links")
        return links


def unpack_link_ids(packed_ids: bytes) -> tuple[int, ...]:
    return struct.unpack(f"<{len(packed_ids) // LINK_ID_BYTES}I", packed_ids)


def _pack_link_ids(link_ids: Collection[int]) -> bytes:
    return struct.pack(f"<{len(link_ids)}I", *link_ids)
