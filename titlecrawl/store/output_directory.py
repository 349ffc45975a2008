"""Locks the output directory, and replaces a previous crawl in it only when the new one has succeeded."""

import fcntl
import itertools
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from titlecrawl.core.errors import CannotAudit
from titlecrawl.store.output_files import (
    CRAWL_FILE_NAMES,
    DATABASE_FILE_NAME,
    DATABASE_FILE_NAMES,
    REPORT_FILE_NAME,
    check_replaceable,
    delete_crawl,
)

__all__ = ["DATABASE_FILE_NAME", "REPORT_FILE_NAME", "UNFINISHED_DIRECTORY", "OutputDirectory", "get_site_directory"]

UNFINISHED_DIRECTORY = "titlecrawl-unfinished"  # holds a crawl that is to replace the one in its parent directory


def get_site_directory(host: str) -> Path:
    return Path("reports", _sanitize_file_name(host)).absolute()


class OutputDirectory:
    """A directory that this process has locked. The OS releases the lock when the process exits or is killed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.work_path = path  # where this run writes its database and report files
        try:
            self._lock_descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            raise CannotAudit(f"Cannot open the output directory {path}: {error.strerror}.") from None
        try:
            fcntl.flock(self._lock_descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            self.release_lock()
            raise CannotAudit(f"Another run is using {path}. Wait for it, or choose another out.") from None

    @classmethod
    def create_for_crawl(cls, out: str | None, host: str, job: str | None, *, overwrite: bool) -> Self:
        with _translate_write_errors(out or get_site_directory(host)):
            directory = cls(cls.validate(out, overwrite=overwrite) if out else _create_timestamped_directory(host, job))
            if _contains_crawl(directory.path):
                directory.work_path = directory.path / UNFINISHED_DIRECTORY
                directory.work_path.mkdir(exist_ok=True)
                delete_crawl(directory.work_path)
        return directory

    @classmethod
    def open_for_resume(cls, path: Path) -> Self:
        """Lock `path`, and select its unfinished replacement crawl if it has one."""
        directory = cls(path)
        if (path / UNFINISHED_DIRECTORY / DATABASE_FILE_NAME).exists():
            directory.work_path = path / UNFINISHED_DIRECTORY
        return directory

    @classmethod
    def validate(cls, out: str, *, overwrite: bool) -> Path:
        """Create the directory `out` and return its path. Raise CannotAudit if a new crawl may not write there."""
        path = Path(out)
        with _translate_write_errors(path):
            path.mkdir(parents=True, exist_ok=True)
            for name in (DATABASE_FILE_NAME, REPORT_FILE_NAME):
                check_replaceable(path / name)
        if not overwrite and _contains_crawl(path):
            cls(path).release_lock()
            raise CannotAudit(
                f"{path} already contains a crawl. Replace it with overwrite=true, or continue it with resume."
            )
        return path

    @property
    def database_path(self) -> Path:
        return self.work_path / DATABASE_FILE_NAME

    @property
    def is_replacing(self) -> bool:
        """Whether `path` contains a previous crawl, which stays unchanged until `commit`."""
        return self.work_path != self.path

    @contextmanager
    def copy_crawl_from(self, source_path: Path) -> Iterator[Path]:
        """Yield a copy of the database in `source_path`. It becomes this run's database when the block exits.

        The block must close the copy. A run that is killed earlier leaves no crawl that a resume could mistake for its
        result. The files are copied unopened, since opening the database of a killed crawl changes its directory.
        """
        if not (source_path / DATABASE_FILE_NAME).is_file():
            raise CannotAudit(f"{source_path} contains no crawl: {DATABASE_FILE_NAME} is missing.")
        with (
            _translate_write_errors(self.path),
            TemporaryDirectory(prefix=".titlecrawl-", dir=self.work_path) as draft_directory,
        ):
            source = OutputDirectory(source_path)
            try:
                for name in (DATABASE_FILE_NAME, f"{DATABASE_FILE_NAME}-wal"):
                    if (source_path / name).exists():
                        shutil.copyfile(source_path / name, Path(draft_directory, name))
            finally:
                source.release_lock()
            yield Path(draft_directory, DATABASE_FILE_NAME)
            Path(draft_directory, DATABASE_FILE_NAME).replace(self.database_path)

    def commit(self) -> None:
        """Replace the previous crawl, if any, with this run's. The database must be closed and the report written."""
        if not self.is_replacing:
            return
        names = [name for name in CRAWL_FILE_NAMES if (self.work_path / name).exists()]
        with _translate_write_errors(self.path):
            for name in names:
                if name not in DATABASE_FILE_NAMES:
                    check_replaceable(self.path / name)
            delete_crawl(self.path)
            for name in names:
                (self.work_path / name).replace(self.path / name)
        with suppress(OSError):
            self.work_path.rmdir()
        self.work_path = self.path

    def rollback(self) -> None:
        """Delete the database of a new crawl that could not audit, and its directory if that is then empty."""
        for name in DATABASE_FILE_NAMES:
            (self.work_path / name).unlink(missing_ok=True)
        with suppress(OSError):
            self.work_path.rmdir()

    def release_lock(self) -> None:
        os.close(self._lock_descriptor)


def _contains_crawl(path: Path) -> bool:
    return any(
        (path / name).exists()
        for name in (DATABASE_FILE_NAME, REPORT_FILE_NAME, f"{UNFINISHED_DIRECTORY}/{DATABASE_FILE_NAME}")
    )


def _create_timestamped_directory(host: str, job: str | None) -> Path:
    name = datetime.now(UTC).strftime("%Y-%m-%dT%H-%M-%SZ") + (f"-{_sanitize_file_name(job)}" if job else "")
    for number in itertools.count(1):
        path = get_site_directory(host) / (name if number == 1 else f"{name}-{number}")
        with suppress(FileExistsError):
            path.mkdir(parents=True)
            break
    return path


def _sanitize_file_name(text: str) -> str:
    return re.sub(r"[^\w.-]|^\.", "_", text)


@contextmanager
def _translate_write_errors(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotAudit(f"Cannot write the output directory {path}: {error.strerror}. Choose another out.") from None
