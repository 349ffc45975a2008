"""Queries for short pages that several URLs return. They read the `audited` view of audit_queries.py."""

from collections.abc import Iterator
from itertools import groupby

from titlecrawl.store.database import Database
from titlecrawl.store.pages import PAGE_RECORD_COLUMNS, PageRecord, to_page_record


def list_identical_pages(db: Database, max_text_bytes: int) -> Iterator[list[PageRecord]]:
    """Yield each set of two or more pages with one title and one structure hash."""
    query = (
        f"SELECT {PAGE_RECORD_COLUMNS} FROM audited CROSS JOIN urls USING (id) WHERE outline IN"
        " (SELECT outline FROM audited WHERE text_length < ?1 GROUP BY outline HAVING count(*) > 1)"
        " AND text_length < ?1 ORDER BY outline, title, url"
    )
    pages = map(to_page_record, db.execute(query, (max_text_bytes,)))
    page_sets = (list(rows) for _, rows in groupby(pages, key=lambda row: (row.page.structure_hash, row.page.title)))
    return (page_set for page_set in page_sets if len(page_set) > 1)


def list_shared_headings(db: Database, max_text_bytes: int, min_page_count: int) -> list[PageRecord]:
    """Return one page of each set with one title, H1 and gate form but different content, largest set first."""
    first_ids = (
        "SELECT min(id) AS id, count(*) AS page_count FROM audited WHERE text_length < ? AND NOT asks_password"
        " GROUP BY title, h1, gate_form_hash HAVING count(DISTINCT content) >= ?"
    )
    query = (
        f"SELECT {PAGE_RECORD_COLUMNS} FROM ({first_ids}) CROSS JOIN pages USING (id) CROSS JOIN urls USING (id)"
        " ORDER BY page_count DESC, title, h1"
    )
    return list(map(to_page_record, db.execute(query, (max_text_bytes, min_page_count))))


def list_pages_with_heading(db: Database, title: str | None, h1: str | None) -> Iterator[PageRecord]:
    query = (
        f"SELECT {PAGE_RECORD_COLUMNS} FROM audited CROSS JOIN urls USING (id) WHERE title IS ? AND h1 IS ? "
        f"ORDER BY url"
    )
    return map(to_page_record, db.execute(query, (title, h1)))


def get_common_form_hashes(db: Database, min_heading_count: int) -> set[int]:
    """Return each `gate_form_hash` that occurs under `min_heading_count` different titles or H1s."""
    query = (
        "SELECT gate_form_hash FROM (SELECT DISTINCT gate_form_hash, title, h1 FROM pages WHERE gate_form_hash)"
        " GROUP BY gate_form_hash HAVING count(*) >= ?"
    )
    return set(db.query_column(query, min_heading_count))
