"""Measure the migration of a crawl database from format 1 to the current format."""

import shutil
import sqlite3
import sys
from contextlib import closing

from benchmarks.harness import PROJECT_ROOT, WORK_DIRECTORY, measure_commands, remove_directory

_NUMBERS_CTE = "WITH RECURSIVE numbers(n) AS (SELECT 10000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 9999 + ?)"
_MIGRATE_SCRIPT = (
    "import pathlib, sys, titlecrawl.store.migrations as m; m.open_and_migrate(pathlib.Path(sys.argv[1])).close()"
)


def benchmark_migration():
    for page_count in (100_000, 1_000_000):
        directory = shutil.copytree(
            PROJECT_ROOT / "tests/fixtures/format1/finished", remove_directory(WORK_DIRECTORY / "format1")
        )
        with closing(sqlite3.connect(directory / "crawl.db")) as db, db:
            _copy_first_row(db, "urls", page_count, url="url || 'n' || n", fingerprint="randomblob(16)")
            _copy_first_row(db, "pages", page_count, title="title || n", title_key="title_key || n", content="n")
        measure_commands([sys.executable, "-c", _MIGRATE_SCRIPT, directory / "crawl.db"]).print_row(
            "from format 1", page_count
        )


def _copy_first_row(db, table, row_count, **column_expressions):
    columns = [name for (name,) in db.execute(f"SELECT name FROM pragma_table_info('{table}')")]
    values = ", ".join({"id": "n", **column_expressions}.get(column, column) for column in columns)
    db.execute(f"{_NUMBERS_CTE} INSERT INTO {table} SELECT {values} FROM numbers, {table} WHERE id = 1", (row_count,))
