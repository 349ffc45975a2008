"""The SQLite connection to crawl.db, which holds the complete state of a crawl."""

import json
import sqlite3
from contextlib import closing
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.fetch_result import is_transient_status

FORMAT_VERSION = 3
APPLICATION_ID = int.from_bytes(b"Ttlc")
CRAWL_CACHE_KIB = 16_000
REPORT_CACHE_KIB = 16_000
REDUCED_CACHE_KIB = 2_000
PAGE_SIZE_BYTES = 8192  # SQLite's default of 4096 often fits only one row of `contents`, and wastes the rest
CHECKPOINT_INTERVAL_PAGE_COUNT = 8_000  # SQLite pages in the WAL file

DatabaseError = sqlite3.Error
DiskError = sqlite3.OperationalError


def read_schema() -> str:
    return files(__package__).joinpath("schema.sql").read_text()


class Database(sqlite3.Connection):
    def __init__(self, path: Path | None, *, read_only: bool = False) -> None:
        """Open `path`. If it is None, SQLite uses an unlinked temporary file, which no crash can leave behind."""
        # Without immutable=1, even a read-only connection creates files next to the database of a killed crawl.
        location = f"{path.absolute().as_uri()}?immutable=1" if path and read_only else path or ""
        super().__init__(location, uri=read_only)
        self.path = path
        self.create_function("is_transient", 1, is_transient_status, deterministic=True)

    @classmethod
    def create(cls, path: Path | None, config: CrawlConfig) -> Self:
        db = cls(path)
        db.execute(f"PRAGMA page_size = {PAGE_SIZE_BYTES}")
        db.configure_for_crawl()
        db.executescript(
            f"BEGIN; PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; {read_schema()}"
        )
        db.set_metadata("plan", config.to_dict())
        db.commit()
        return db

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False) -> Self:
        """Open an existing crawl without migrating it. Raise CannotAudit if it is missing, invalid or too new."""
        if not path.is_file():
            raise CannotAudit(f"{path.parent} contains no crawl: {path.name} is missing.")
        db = cls(path, read_only=read_only)
        try:
            if db.format_version > FORMAT_VERSION:
                raise CannotAudit(
                    f"{path} has format {db.format_version}, from a newer titlecrawl. Upgrade titlecrawl."
                )
            if db.query_value("PRAGMA application_id") != APPLICATION_ID:
                raise CannotAudit(f"{path} is not a titlecrawl database. Start a new crawl with overwrite=true.")
        except (CannotAudit, sqlite3.DatabaseError) as error:
            db.close()
            raise error if isinstance(error, CannotAudit) else CannotAudit(f"Cannot open {path}: {error}.") from None
        return db

    @property
    def format_version(self) -> int:
        return int(self.query_value("PRAGMA user_version"))

    def get_metadata(self, name: str, default: Any = None) -> Any:
        serialized = self.query_value("SELECT value FROM facts WHERE name = ?", name)
        return default if serialized is None else json.loads(serialized)

    def set_metadata(self, name: str, value: Any) -> None:
        self.execute("REPLACE INTO facts VALUES (?, ?)", (name, json.dumps(value)))

    def query_value(self, query: str, *arguments: object) -> Any:
        """Return the first column of the first row of `query`, or None if it has no rows."""
        row = self.execute(query, arguments).fetchone()
        return row and row[0]

    def query_column(self, query: str, *arguments: object) -> list[Any]:
        return [row[0] for row in self.execute(query, arguments)]

    def reset_temp_table(self, name: str, columns: str) -> None:
        """Create or empty the temporary table `name`. Derived data goes in such tables, never in crawl.db."""
        self.execute(f"CREATE TEMP TABLE IF NOT EXISTS {name} ({columns})")
        self.execute(f"DELETE FROM {name}")

    def load_config(self) -> CrawlConfig:
        return CrawlConfig.from_dict(self.get_metadata("plan"))

    def save_as(self, path: Path) -> None:
        self.commit()
        with closing(sqlite3.connect(path)) as copy:
            self.backup(copy)

    def configure_for_crawl(self) -> None:
        # A killed process loses only the open transaction, and a power failure only the last few.
        self.executescript(
            "PRAGMA main.journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            f"PRAGMA cache_size = -{CRAWL_CACHE_KIB}; PRAGMA wal_autocheckpoint = {CHECKPOINT_INTERVAL_PAGE_COUNT};"
        )

    def configure_for_report(self) -> None:
        # The audit reads pages in URL order, which is random access to tables that are stored in crawl order.
        self.executescript(
            f"PRAGMA main.cache_size = -{REPORT_CACHE_KIB}; PRAGMA temp.cache_size = -{REPORT_CACHE_KIB}"
        )

    def reduce_cache_size(self) -> None:
        self.execute(f"PRAGMA cache_size = -{REDUCED_CACHE_KIB}")

    def finalize(self) -> None:
        """Commit and leave WAL mode, so that the database is a single file that opens on a read-only file system."""
        self.commit()
        self.execute("PRAGMA busy_timeout = 0")
        try:
            self.execute("PRAGMA main.journal_mode = DELETE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorname != "SQLITE_BUSY":  # another connection is reading; staying in WAL mode is safe
                raise


def format_placeholders(count: int) -> str:
    return ", ".join("?" * count)
