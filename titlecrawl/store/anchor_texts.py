"""The anchor texts of the links to each URL.

A URL has BUCKET_COUNT buckets. A text's hash selects one, which keeps its longest text. The table is therefore bounded,
and does not depend on the order in which pages are stored.
"""

from zlib import crc32

from titlecrawl.core.site import Site
from titlecrawl.core.urls.scope import has_non_html_extension
from titlecrawl.store.database import Database

BUCKET_COUNT = 8
MAX_CACHED_LINE_COUNT = 50_000

_UPSERT = """
    INSERT INTO anchor_texts VALUES (?, ?, ?) ON CONFLICT (url, bucket) DO UPDATE SET text = excluded.text
    WHERE (length(excluded.text), excluded.text) > (length(text), text)
"""
_SELECT_FOR_PAGE = """
    SELECT DISTINCT text FROM anchor_texts
    WHERE url IN (SELECT url FROM urls WHERE fingerprint = (SELECT fingerprint FROM urls WHERE id = ?))
    ORDER BY length(text) DESC, text
"""


class AnchorTextStore:
    def __init__(self, db: Database, site: Site) -> None:
        self._db, self._site = db, site
        self._stored_line_hashes: set[int] = set()  # most links repeat those of recent pages, and need no query

    def add_lines(self, anchor_texts: str) -> None:
        """Store the links to this site in `anchor_texts`, which has the format of `extract_anchor_texts`."""
        if len(self._stored_line_hashes) > MAX_CACHED_LINE_COUNT:
            self._stored_line_hashes.clear()
        new_lines = [line for line in anchor_texts.splitlines() if hash(line) not in self._stored_line_hashes]
        if not new_lines:
            return
        self._stored_line_hashes.update(map(hash, new_lines))
        rows = []
        for line in new_lines:
            link_url, _, text = line.partition("\t")
            url = self._site.rewrites.apply(link_url)
            if self._site.scope.has_host(url) and not has_non_html_extension(url):
                rows.append((url, crc32(text.encode()) % BUCKET_COUNT, text))
        self._db.executemany(_UPSERT, rows)

    def get_texts(self, page_id: int) -> list[str]:
        """Return the texts of the links to any URL variant of the page, longest first."""
        return self._db.query_column(_SELECT_FOR_PAGE, page_id)

    def find_common_texts(self, min_url_count: int) -> set[str]:
        """Return the texts, such as "Read more", that link to at least `min_url_count` URLs."""
        return set(
            self._db.query_column("SELECT text FROM anchor_texts GROUP BY text HAVING count(*) >= ?", min_url_count)
        )
