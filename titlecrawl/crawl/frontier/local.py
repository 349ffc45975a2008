"""The frontier of a single-process crawl. distributed.py extends it for several workers."""

from collections.abc import Callable

from titlecrawl.core.fetch_result import (
    INPUT_FILE_URLS_ENTRY_ID,
    START_REQUESTS_ENTRY_ID,
    UNLINKED_URLS_ENTRY_ID,
    FetchResult,
    FrontierEntry,
    UrlState,
)
from titlecrawl.core.probe_results import ProbeResults
from titlecrawl.core.redaction import Redactor
from titlecrawl.crawl.frontier.updater import CrawlDbUpdater
from titlecrawl.crawl.status import CrawlStatus
from titlecrawl.store.database import Database, DiskError
from titlecrawl.store.probe_results import save_probe_results
from titlecrawl.store.urls import UrlRow


class Frontier:
    def __init__(
        self, db: Database, updater: CrawlDbUpdater, status: CrawlStatus, redactor: Redactor | None = None
    ) -> None:
        self._redactor = redactor or Redactor()  # for errors and for what a subclass adds, which bypass the parser
        self._db, self._updater, self._status = db, updater, status
        self.in_progress: dict[int, FrontierEntry] = {}  # dequeued by the scheduler, and not yet recorded
        self.has_write_failure = False  # a write was only partly applied, so nothing more may be committed
        self.writes_report = True  # whether this process writes the report

    async def open(self) -> None:
        self.apply_write(self._updater.start_crawl)

    def take_entry(self) -> FrontierEntry | None:
        """Return the next entry to fetch, or None if none is available now."""
        if entry := self._pop_entry():
            self.in_progress[entry.id] = entry
        return entry

    def has_next(self) -> bool:
        return self._updater.queue.has_next()

    def has_work(self) -> bool:
        """Return whether any entry is queued or in flight, on any worker."""
        return self._updater.has_work()

    async def record_result(self, result: FetchResult) -> UrlRow | None:
        """Store `result`. Return its row if it is a page that is new to the crawl."""
        self.in_progress.pop(result.entry_id, None)
        return self._submit_result(result)

    def add_seeds(
        self, urls: list[str], *, is_start: bool = False, serialized_requests: dict[str, str] | None = None
    ) -> None:
        """Add `urls` that no crawled page links. `is_start` says that they are start URLs."""
        entry_id = START_REQUESTS_ENTRY_ID if is_start else UNLINKED_URLS_ENTRY_ID
        self._submit_result(
            FetchResult(entry_id, "", UrlState.QUEUED, links=urls, serialized_requests=serialized_requests or {})
        )

    def add_input_file_urls(self, urls: list[str]) -> None:
        """Add the `urls` of the traffic or new_titles file. They are not sampled, and a recheck fetches them again."""
        if urls:
            self._submit_result(FetchResult(INPUT_FILE_URLS_ENTRY_ID, "", UrlState.QUEUED, links=urls))

    def commit(self) -> None:
        self.apply_write(self._db.commit)

    async def finish(self) -> None:
        """Finalize crawl.db, once no entry is left to fetch."""
        self.apply_write(self._updater.finish_crawl)

    async def save_probe_results(self, results: ProbeResults) -> None:
        self.apply_write(lambda: save_probe_results(self._db, results))

    async def close(self) -> None:
        self.commit()

    def apply_write[T](self, change: Callable[[], T]) -> T | None:
        """Run `change` on crawl.db. If it raises, roll back, fail the crawl and ignore all later writes."""
        if self.has_write_failure:
            return None
        try:
            return change()
        except Exception as error:
            self.has_write_failure = True
            self._db.rollback()
            if not isinstance(error, DiskError):
                self._status.fail(f"An internal error stopped the crawl: {error!r}")
                raise
            self._status.fail(f"Cannot write {self._db.path or 'a temporary database'}: {error}. Is the disk full?")
            return None

    def _submit_result(self, result: FetchResult) -> UrlRow | None:
        return self.apply_write(lambda: self._updater.record_result(self._redactor.redact(result)))

    def _pop_entry(self) -> FrontierEntry | None:
        return self._updater.queue.take_entry()
