"""Site-wide queries for the audit. The `audited` view holds every crawled page that is not an interstitial."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from os.path import commonprefix
from typing import NamedTuple
from zlib import crc32

from xxhash import xxh3_64_intdigest

from titlecrawl.core.fetch_result import HAS_CANONICAL, UNLINKED_DEPTH
from titlecrawl.core.page import MAX_APP_SHELL_TEXT_LENGTH
from titlecrawl.core.titles import get_match_key
from titlecrawl.store.database import Database
from titlecrawl.store.pages import PAGE_RECORD_COLUMNS, PageRecord, to_page_record, unpack_link_ids

MIN_TEMPLATED_PAGE_COUNT = 10  # pages with one structure hash, from which they count as near-duplicates

_FROM_AUDITED_PAGES = "FROM audited CROSS JOIN urls USING (id)"
# A URL that was skipped because its pattern redirects to an interstitial counts as one of those redirects.
_SKIPPED_REDIRECT = "state = 'action' AND id IN interstitials"
_UNCHECKED_STATE = f"iif({_SKIPPED_REDIRECT}, 'redirect', state)"
_UNCHECKED_DETAIL = f"iif({_SKIPPED_REDIRECT}, target, coalesce(detail, target))"
_FROM_UNCHECKED_URLS = (
    "FROM urls WHERE state NOT IN ('page', 'file', 'redirect', 'alias', 'merged', 'skipped') OR id IN interstitials"
)


class StructureCluster(NamedTuple):
    """Pages with one title, whose text differs at most in its digits."""

    title: str | None
    structure_hash: int
    page_count: int


class UncheckedRow(NamedTuple):
    id: int
    url: str
    state: str  # "page" for an interstitial
    status: int | None
    found_on: str | None
    detail: str | None


class AuditQueries:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._indexed_fields: set[str] = set()
        db.reset_temp_table("interstitials", "id INTEGER PRIMARY KEY")
        db.execute("CREATE TEMP VIEW IF NOT EXISTS audited AS SELECT * FROM pages WHERE id NOT IN interstitials")
        db.create_function("key_hash", 1, _hash_match_key, deterministic=True)
        db.create_function("path_hash", 1, lambda url: crc32(url.split("/", 3)[3].encode()), deterministic=True)

    # Interstitials

    def mark_interstitials(self, page_ids: Iterable[int]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO interstitials VALUES (?)", ((page_id,) for page_id in page_ids))

    def is_interstitial(self, page_id: int) -> bool:
        return bool(self._db.query_value("SELECT 1 FROM interstitials WHERE id = ?", page_id))

    def iter_short_pages(self, max_text_bytes: int) -> Iterator[tuple[int, str, str | None]]:
        """Yield the ID, title and H1 of each titled page with under `max_text_bytes` bytes of text."""
        query = "SELECT id, title, h1 FROM pages WHERE text_length < ? AND title != ''"
        return self._db.execute(query, (max_text_bytes,))

    def get_structure_clusters(self, count: int) -> list[StructureCluster]:
        """Return the `count` largest clusters of two or more pages."""
        query = (
            "SELECT title, outline, count(*) FROM audited"
            " GROUP BY outline, title HAVING count(*) > 1 ORDER BY 3 DESC, 1, 2 LIMIT ?"
        )
        return list(map(StructureCluster._make, self._db.execute(query, (count,))))

    def iter_cluster_pages(self, title: str | None, structure_hash: int) -> Iterator[PageRecord]:
        return self._query_pages("WHERE outline = ? AND title IS ? ORDER BY url", structure_hash, title)

    def find_page_with_other_title(self, title: str | None) -> PageRecord | None:
        """Return the first unrendered page, in discovery order, whose title is not `title`."""
        return next(self._query_pages("WHERE title IS NOT ? AND NOT rendered ORDER BY id LIMIT 1", title), None)

    # Pages

    def count_pages(self) -> int:
        return int(self._db.query_value("SELECT count(*) FROM audited"))

    def count_noindex(self) -> int:
        return int(self._db.query_value("SELECT count(*) FROM audited WHERE noindex"))

    def get_base_path(self) -> str:
        """Return the path prefix of all pages, such as /docs/. The site's sections are its subdirectories."""
        paths = "SELECT substr(url, 8 + instr(substr(url, 9), '/')) AS path FROM urls WHERE state = 'page'"
        first_and_last = self._db.execute(f"SELECT min(path), max(path) FROM ({paths})").fetchone()
        prefix = commonprefix([path or "/" for path in first_and_last]).partition("?")[0].partition("#")[0]
        return prefix[: prefix.rindex("/") + 1]

    def is_mostly_rendered(self) -> bool:
        return bool(self._db.query_value("SELECT 2 * sum(rendered) > count(*) FROM pages"))

    def is_mostly_app_shells(self) -> bool:
        query = "SELECT 2 * sum(scripted AND text_length < ?) > count(*) FROM pages"
        return bool(self._db.query_value(query, MAX_APP_SHELL_TEXT_LENGTH))

    def find_hash_route(self) -> str | None:
        """Return the first page URL that has a fragment, or None if there is none."""
        url: str | None = self._db.query_value("SELECT min(url) FROM urls WHERE state = 'page' AND instr(url, '#')")
        return url

    def iter_pages_by_url(self) -> Iterator[PageRecord]:
        # Sort only the IDs, not every column. LIMIT -1 stops SQLite from flattening the subquery.
        order = "(SELECT id FROM urls WHERE state = 'page' ORDER BY url LIMIT -1)"
        query = f"SELECT {PAGE_RECORD_COLUMNS} FROM {order} CROSS JOIN audited USING (id) CROSS JOIN urls USING (id)"
        return map(to_page_record, self._db.execute(query))

    def sample_pages(self, count: int, *, include_noindex: bool) -> list[PageRecord]:
        """Return a pseudo-random sample of `count` pages, which is the same in every crawl of a site.

        Canonicalised parameter variants are excluded, since the crawl may have fetched only some of them.
        """
        is_eligible = "(NOT noindex OR ?) AND (canonical IS NULL OR canonical = url OR instr(url, '?') = 0)"
        sample_ids = f"SELECT id {_FROM_AUDITED_PAGES} WHERE {is_eligible} ORDER BY path_hash(url), url LIMIT ?"
        return list(
            self._query_pages(f"WHERE id IN ({sample_ids}) ORDER BY path_hash(url), url", include_noindex, count)
        )

    def group_pages_by_field(self, field: str) -> Iterator[Iterator[PageRecord]]:
        """Yield each set of pages that have the same match key for `field`, ordered by title and then by URL."""
        keys, title_keys = self._ensure_key_table(field), self._ensure_key_table("title")
        duplicate_keys = f"SELECT key FROM {keys} WHERE key IS NOT NULL GROUP BY key HAVING count(*) > 1"
        order = (
            f"SELECT field_keys.key, id FROM {keys} AS field_keys CROSS JOIN urls USING (id)"
            f" LEFT JOIN {title_keys} AS titles USING (id)"
            f" WHERE field_keys.key IN ({duplicate_keys}) ORDER BY field_keys.key, titles.key, url LIMIT -1"
        )
        rows = self._db.execute(
            f"SELECT key, {PAGE_RECORD_COLUMNS} FROM ({order}) CROSS JOIN pages USING (id) CROSS JOIN urls USING (id)"
        )
        for _, matching_rows in groupby(rows, key=itemgetter(0)):
            yield (to_page_record(row[1:]) for row in matching_rows)

    def has_title(self, title: str) -> bool:
        return bool(
            self._db.query_value(
                f"SELECT 1 FROM {self._ensure_key_table('title')} WHERE key = ?", _hash_match_key(title)
            )
        )

    def iter_headings(self) -> Iterator[str]:
        return (h1 for (h1,) in self._db.execute("SELECT h1 FROM audited WHERE h1 != ''"))

    def iter_non_self_canonicals(self) -> Iterator[tuple[str, str]]:
        """Yield the URL and canonical of each page whose valid canonical is not exactly its own URL."""
        return self._db.execute(
            f"SELECT url, canonical {_FROM_AUDITED_PAGES} WHERE canonical != url AND canonical_fault IS NULL"
        )

    def iter_orphans(self) -> Iterator[tuple[int, str]]:
        """Yield the ID and URL of each page that no link path reaches from the start URL."""
        query = "SELECT id, url FROM urls WHERE depth = ? AND state = 'page' AND id NOT IN interstitials ORDER BY url"
        return self._db.execute(query, (UNLINKED_DEPTH,))

    def list_unique_content_urls(self) -> list[str]:
        """Return the URLs of pages that are in a sitemap, or that are neither redundant nor near-duplicates."""
        rare_structures = f"SELECT outline FROM pages GROUP BY outline HAVING count(*) < {MIN_TEMPLATED_PAGE_COUNT}"
        unique_contents = "SELECT content FROM pages GROUP BY content HAVING count(*) = 1"
        return self._db.query_column(
            f"SELECT url {_FROM_AUDITED_PAGES} WHERE in_sitemap OR NOT stale"
            f" AND (outline IN ({rare_structures}) OR content IN ({unique_contents}) AND chain = 0)"
        )

    # Links

    def get_indexable_variants(self) -> dict[int, bool]:
        """Return, by page ID, whether the URL pattern of each variant of another page was only sampled."""
        sampled_patterns = (
            "SELECT id FROM url_patterns WHERE status = 'redundant'"
            " AND id IN (SELECT family FROM urls WHERE state = 'sampled')"
        )
        query = (
            f"SELECT id, family IN ({sampled_patterns}) FROM urls CROSS JOIN pages USING (id)"
            " WHERE family IS NOT NULL AND NOT noindex"
        )
        return dict(self._db.execute(query))

    def iter_query_urls(self) -> Iterator[tuple[int, str]]:
        """Yield the ID and URL of each page that has a query."""
        return self._db.execute("SELECT id, url FROM urls WHERE state = 'page' AND instr(url, '?')")

    def iter_outlinks(self) -> Iterator[tuple[int, tuple[int, ...]]]:
        """Yield each page's ID with the IDs of its outlinks: indexable pages first, then by crawl depth."""
        order = (
            "SELECT id FROM page_results CROSS JOIN urls USING (id) ORDER BY non_indexable_reason != '', depth, "
            "page_results.rowid LIMIT -1"
        )
        rows = self._db.execute(f"SELECT id, linked FROM ({order}) CROSS JOIN contents USING (id)")
        return ((page_id, unpack_link_ids(packed_ids)) for page_id, packed_ids in rows)

    # URLs that were not audited

    def iter_unchecked(self) -> Iterator[UncheckedRow]:
        query = (
            f"SELECT id, url, {_UNCHECKED_STATE}, status, found_on, {_UNCHECKED_DETAIL} "
            f"{_FROM_UNCHECKED_URLS} ORDER BY url"
        )
        return map(UncheckedRow._make, self._db.execute(query))

    def count_unchecked(self) -> list[tuple[str, int | None, int]]:
        """Return the number of unchecked URLs for each state and HTTP status."""
        return self._db.execute(
            f"SELECT {_UNCHECKED_STATE}, status, count(*) {_FROM_UNCHECKED_URLS} GROUP BY 1, 2"
        ).fetchall()

    def count_skipped(self) -> dict[str, int]:
        """Return the number of skipped URLs for each option that excluded some."""
        return dict(self._db.execute("SELECT detail, count(*) FROM urls WHERE state = 'skipped' GROUP BY 1"))

    def set_aliases(self, aliases: Iterable[tuple[str, str, str, bool]]) -> None:
        """Replace the `aliases` table with `aliases`, keeping the first row for each URL."""
        # There can be millions of rows, and one sort is faster than maintaining an index.
        for table in ("alias_candidates", "aliases"):
            self._db.reset_temp_table(table, "url, same_as, rule, verified")
        self._db.executemany("INSERT INTO alias_candidates VALUES (?, ?, ?, ?)", aliases)
        first_rows = "SELECT *, min(rowid) FROM alias_candidates GROUP BY url"
        self._db.execute(f"INSERT INTO aliases SELECT url, same_as, rule, verified FROM ({first_rows}) ORDER BY url")

    def iter_aliases_without_canonical(self) -> Iterator[str]:
        """Return the URL of each alias that was fetched and declared no other URL canonical."""
        return iter(
            self._db.query_column("SELECT url FROM urls WHERE state = 'alias' AND detail IS NOT ?", HAS_CANONICAL)
        )

    def iter_aliases(self) -> Iterator[tuple[str, str, str, bool]]:
        return self._db.execute("SELECT * FROM aliases ORDER BY rowid")

    def _query_pages(self, clauses: str, *arguments: object) -> Iterator[PageRecord]:
        return map(
            to_page_record, self._db.execute(f"SELECT {PAGE_RECORD_COLUMNS} {_FROM_AUDITED_PAGES} {clauses}", arguments)
        )

    def _ensure_key_table(self, field: str) -> str:
        """Return the name of the table of match keys for `field`, creating the table on first use."""
        table = f"keys_of_{field}"
        if field not in self._indexed_fields:
            self._indexed_fields.add(field)
            self._db.reset_temp_table(table, "id INTEGER PRIMARY KEY, key INTEGER")
            self._db.execute(f"INSERT INTO {table} SELECT id, key_hash({field}) FROM audited WHERE {field} != ''")
            self._db.execute(f"CREATE INDEX IF NOT EXISTS temp.{table}_by_key ON {table} (key)")
        return table


def _hash_match_key(text: str) -> int | None:
    key = get_match_key(text)
    return xxh3_64_intdigest(key.encode(errors="replace")) >> 1 if key else None
