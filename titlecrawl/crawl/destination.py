"""Opens a crawl's output directory on demand, and rolls it back if no report is written."""

from collections.abc import Callable

from titlecrawl.store.output_directory import OutputDirectory


class ReportDestination:
    def __init__(self, open_directory: Callable[[], OutputDirectory], *, is_new: bool) -> None:
        self._open_directory, self._is_new = open_directory, is_new
        self.directory: OutputDirectory | None = None  # a Redis worker opens one only if it writes the report
        self._has_crawl_started = False

    def open(self) -> OutputDirectory:
        self.directory = self.directory or self._open_directory()
        return self.directory

    def mark_crawl_started(self) -> None:
        self._has_crawl_started = True

    def rollback(self) -> None:
        """Delete a new crawl, restore the one that it was to overwrite, and release the lock."""
        if self.directory and self._is_new:
            self.directory.rollback()
        self.close()

    def rollback_unless_started(self) -> None:
        if not self._has_crawl_started:
            self.rollback()

    def close(self) -> None:
        if self.directory:
            self.directory.release_lock()
        self.directory = None
