"""The result of each edit of the baseline, in a temporary table."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from titlecrawl.store.database import Database


class EditResult(NamedTuple):
    """The field names are keys of report.json."""

    url: str
    action: str
    to: str | None
    status: str  # an EditStatus
    actual: str | None  # the response, such as "302 to /"; None if there was none


class EditResultStore:
    def __init__(self, db: Database, results: Iterable[EditResult]) -> None:
        self._db = db
        db.reset_temp_table("edit_results", "url, action, target, status, actual")
        db.executemany("INSERT INTO edit_results VALUES (?, ?, ?, ?, ?)", results)
        self.counts = Counter[str](dict(db.execute("SELECT status, count(*) FROM edit_results GROUP BY 1")))

    def iter_results(self) -> Iterator[EditResult]:
        """Yield the results in the baseline's order of fixes."""
        return map(EditResult._make, self._db.execute("SELECT * FROM edit_results ORDER BY rowid"))

    def iter_by_status(self, status: str) -> Iterator[EditResult]:
        query = "SELECT * FROM edit_results WHERE status = ? ORDER BY rowid"
        return map(EditResult._make, self._db.execute(query, (status,)))
