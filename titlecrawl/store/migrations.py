"""Migrates a crawl.db to the current format in one transaction, so a failed migration changes nothing."""

import sqlite3
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from titlecrawl.core import urls
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.fetch_result import UNLINKED_DEPTH
from titlecrawl.core.urls.rewrites import OriginMapping, UrlRewrites
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.database import FORMAT_VERSION, Database, read_schema


def open_and_migrate(path: Path) -> Database:
    return _migrate(Database.open(path), path)


def open_read_only(path: Path) -> Database:
    """Open the crawl at `path` without modifying it. One of an older format is migrated in a temporary copy."""
    db = Database.open(path, read_only=True)
    if db.format_version == FORMAT_VERSION:
        return db
    with closing(db):
        db.backup(copy := Database(None))
    return _migrate(copy, path)


def _migrate(db: Database, path: Path) -> Database:
    stored_version = db.format_version
    try:
        if stored_version < FORMAT_VERSION:
            db.execute("BEGIN IMMEDIATE")
            for version in range(stored_version, FORMAT_VERSION):
                _MIGRATIONS[version](db)
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            db.commit()
    except BaseException as error:
        db.close()  # rolls back the transaction
        if isinstance(error, sqlite3.Error):
            raise CannotAudit(
                f"Cannot migrate {path} from format {stored_version} to {FORMAT_VERSION}: {error}. It is unchanged."
            ) from None
        raise
    return db


def _migrate_from_format_1(db: Database) -> None:
    """Convert the data to format 2. The tables are rebuilt with the current schema, which later steps accept."""
    tables = ("facts", "urls", "pages", "sitemaps", "sitemap_alternates")
    for index in db.query_column("SELECT name FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"):
        db.execute(f"DROP INDEX {index}")
    for table in tables:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    _run_script(db, read_schema())
    for table in tables:
        old_columns = db.query_column(f"SELECT name FROM pragma_table_info('old_{table}')")
        common_columns = [
            name for name in db.query_column(f"SELECT name FROM pragma_table_info('{table}')") if name in old_columns
        ]
        column_list = ", ".join(common_columns)
        db.execute(f"INSERT INTO {table} ({column_list}) SELECT {column_list} FROM old_{table}")
    db.execute("UPDATE urls SET respelled = 1 WHERE id IN (SELECT id FROM old_urls WHERE checks)")
    db.execute("UPDATE urls SET in_sitemap = 1 WHERE depth = ? AND found_on IS NULL", (UNLINKED_DEPTH,))
    db.execute("UPDATE urls SET detail = 'exclude' WHERE state = 'skipped'")
    db.execute(
        "INSERT INTO contents (id, blocks, linked, tracked_links, links)"
        " SELECT id, x'', x'', '', links FROM old_pages WHERE links IS NOT NULL"
    )
    _convert_config(db)
    _convert_probe_results(db)
    _convert_open_links(db)
    for table in tables:
        db.execute(f"DROP TABLE old_{table}")


def _convert_config(db: Database) -> None:
    config = db.get_metadata("plan")
    options = config["options"]
    options["fail_on"] = options["fail_on"] and [options["fail_on"]]
    options["cookies"] = True  # format 1 crawls always sent cookies, and a resume must be consistent
    db.set_metadata("plan", config)
    if production_origin := db.get_metadata("live_origin"):
        start_url = db.get_metadata("moves", config["starts"])[-1]
        db.set_metadata(
            "rewrites", UrlRewrites(OriginMapping(production_origin + "/", urls.get_origin(start_url) + "/"))
        )


def _convert_probe_results(db: Database) -> None:
    old_results = db.get_metadata("evidence", {})
    new_results: dict[str, Any] = {
        "script_titles": {probe["url"]: probe["title"] for probe in old_results.get("replaced_titles", {}).values()},
        "unlinked": {
            url: {"group": group} for url, group in old_results.get("rechecked", {}).items() if group is not None
        },
        "no_browser": old_results.get("no_browser"),
    }
    db.set_metadata("evidence", new_results)


def _convert_open_links(db: Database) -> None:
    """Move `open_links` to `contents`. Format 1 stored a page's links only while its depth could still decrease."""
    crawl = CrawlStore(db, db.load_config())
    for page_id, depth, is_lowered, links in db.execute("SELECT id, depth, fell, links FROM open_links").fetchall():
        rows = filter(None, map(crawl.urls.find, links.split("\n")))
        crawl.pages.add_links(page_id, [row.id for row in rows])
        if is_lowered:
            crawl.urls.record_lowered_depth(page_id, depth)
    db.execute("DROP TABLE open_links")


def _migrate_from_format_2(db: Database) -> None:
    """Convert to format 3. Conversions of stored values belong here, after the schema is complete."""
    _add_missing_schema_objects(db)
    db.execute("DROP TABLE IF EXISTS families")
    db.execute("DROP INDEX IF EXISTS unread_by_family")
    db.execute("UPDATE urls SET detail = 'token' WHERE state = 'action' AND detail = 'it carries a token'")
    db.execute("UPDATE urls SET detail = 'markup' WHERE state = 'action' AND detail = 'its link says that it acts'")


def _add_missing_schema_objects(db: Database) -> None:
    """Create each table, column and index of schema.sql that `db` lacks. No existing row is rewritten."""
    existing_names = set(db.query_column("SELECT name FROM sqlite_master"))
    with closing(sqlite3.connect(":memory:")) as reference:
        reference.executescript(read_schema())
        definitions = reference.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY rowid")
        for name, statement in definitions.fetchall():
            if name not in existing_names:
                db.execute(statement)
            existing_columns = db.query_column("SELECT name FROM pragma_table_info(?)", name)
            for _, column, column_type, not_null, default, _ in reference.execute(f"PRAGMA table_info({name})"):
                if column not in existing_columns:
                    constraints = f"{'NOT NULL' if not_null else ''} DEFAULT {default or 'NULL'}"
                    db.execute(f"ALTER TABLE {name} ADD COLUMN {column} {column_type} {constraints}")


def _run_script(db: Database, script: str) -> None:
    """Execute `script` in the open transaction, which `executescript` would commit first."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            db.execute(statement)
            statement = ""


_MIGRATIONS: dict[int, Callable[[Database], None]] = {1: _migrate_from_format_1, 2: _migrate_from_format_2}
