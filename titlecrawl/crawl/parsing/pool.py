"""Parses pages and sitemaps in worker processes.

Processes use more cores, and are the only way to enforce a parse timeout: deeply nested markup can occupy an HTML
parser for minutes, and a thread cannot be killed.
"""

import asyncio
import fcntl
import os
import pickle
import signal
import subprocess
import sys
import time
from collections import deque
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from titlecrawl.core.page import Document, ParseResult
from titlecrawl.core.redaction import Redactor
from titlecrawl.crawl.downloader.errors import ResponseTooLargeError

if TYPE_CHECKING:
    from titlecrawl.core.html.sitemaps import Sitemap

PIPE_BYTES = 2**20  # holds many pages, so that neither process blocks on the other
TIMEOUT_SECONDS_PER_BYTE = 0.5 / 2**20
MAX_WORKER_COUNT = min(os.process_cpu_count() or 1, 4)
MAX_BATCH_BYTES = 2**20  # the results of a batch share one copy of their common links
MAX_IN_FLIGHT_BATCHES = 2
BATCH_DELAY_SECONDS = 0.002
SCALE_UP_BACKLOG_BYTES = MAX_IN_FLIGHT_BATCHES * MAX_BATCH_BYTES
MAX_SITEMAP_BYTES = 2**28  # caps a sitemap's timeout; its size is unknown until it is decompressed

# Otherwise glibc returns each DOM tree's memory to the OS and page-faults it in again, a tenth of the parse time.
_MALLOC_ENVIRONMENT = {"MALLOC_TRIM_THRESHOLD_": str(16 * 2**20), "MALLOC_MMAP_THRESHOLD_": str(4 * 2**20)}


class _ParseJob(NamedTuple):
    task: tuple[Any, ...]  # the arguments of `_run_job` in worker.py
    body: bytes
    future: asyncio.Future[Any]
    crash_count: int = 0  # attempts during which the worker process exited


class ParserPool:
    """Starts with one worker, and adds more while parsing is the bottleneck."""

    def __init__(self, timeout_seconds: float, redactor: Redactor | None = None) -> None:
        self._timeout_seconds, self._redactor = timeout_seconds, redactor or Redactor()
        self._workers = [_WorkerProcess()]  # its imports overlap with Scrapy's startup
        self._start_cpu_time = time.thread_time()

    async def parse_document(self, document: Document) -> ParseResult:
        url, body, *extra_arguments = document
        return cast(ParseResult, await self._submit("page", len(body), url, body, extra_arguments))

    async def parse_sitemap(self, url: str, body: bytes, max_size: int) -> Sitemap:
        return cast("Sitemap", await self._submit("sitemap", min(max_size, MAX_SITEMAP_BYTES), url, body, [max_size]))

    async def close(self) -> None:
        while self._workers:
            await self._workers.pop().close()

    async def _submit(self, kind: str, size: int, url: str, body: bytes, extra_arguments: list[Any]) -> Any:
        """Return the redacted parse result. Relative links are resolved against the URL as the site wrote it."""
        worker = min(self._workers, key=lambda worker: worker.backlog_bytes)
        if worker.backlog_bytes > SCALE_UP_BACKLOG_BYTES and self._should_add_worker():
            self._workers.append(worker := _WorkerProcess())
        task = (
            kind,
            self._timeout_seconds + size * TIMEOUT_SECONDS_PER_BYTE,
            self._redactor.restore(url),
            len(body),
            extra_arguments,
        )
        return self._redactor.redact_site_content(await worker.submit(task, body))

    def _should_add_worker(self) -> bool:
        """Return whether a core is free and the average worker has used more CPU time than the crawler's thread."""
        if len(self._workers) >= MAX_WORKER_COUNT:
            return False
        parse_seconds = sum(worker.cpu_seconds for worker in self._workers)
        return parse_seconds > len(self._workers) * (time.thread_time() - self._start_cpu_time)


class _WorkerProcess:
    def __init__(self) -> None:
        self.backlog_bytes = 0
        self.cpu_seconds = 0.0  # spent on completed batches
        self._queued_jobs: deque[_ParseJob] = deque()
        self._sent_batches: deque[list[_ParseJob]] = deque()
        self._process: subprocess.Popen[bytes] | None = _start_process()
        self._serve_task: asyncio.Task[None] | None = None
        self._pipe: asyncio.WriteTransport | None = None

    def submit(self, task: tuple[Any, ...], body: bytes) -> asyncio.Future[Any]:
        loop = asyncio.get_running_loop()
        if not self._queued_jobs:
            loop.call_later(BATCH_DELAY_SECONDS, self._send_batches)  # batches responses that arrive together
        self._queued_jobs.append(job := _ParseJob(task, body, loop.create_future()))
        self.backlog_bytes += len(body)
        self._serve_task = self._serve_task or loop.create_task(self._serve())
        return job.future

    async def close(self) -> None:
        if self._serve_task:
            self._serve_task.cancel()
            await asyncio.wait([self._serve_task])
        if self._process:
            self._process.kill()
            self._process.communicate() if self._serve_task is None else self._process.wait()

    async def _serve(self) -> None:
        try:
            while True:
                self._process = self._process or _start_process()
                await self._read_results(self._process)
                self._requeue_jobs(self._process.wait())
                self._process = None
        except Exception as error:  # for example, the process cannot start; fail every job so that none hangs
            self._serve_task = None
            for job in chain(*self._sent_batches, self._queued_jobs):
                self._complete_job(job, RuntimeError(f"the parser process failed: {error!r}"))
            self._sent_batches.clear()
            self._queued_jobs.clear()

    async def _read_results(self, process: subprocess.Popen[bytes]) -> None:
        """Read results from the worker `process` until it exits."""
        loop, reader = asyncio.get_running_loop(), asyncio.StreamReader(limit=PIPE_BYTES)
        read_transport, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(reader), process.stdout)
        pipe, _ = await loop.connect_write_pipe(asyncio.Protocol, process.stdin)
        self._pipe = pipe
        try:
            while True:
                self._send_batches()
                size = int.from_bytes(await reader.readexactly(4))  # the length prefix
                results, cpu_seconds = pickle.loads(await reader.readexactly(size))
                self.cpu_seconds += cpu_seconds
                for job, result in zip(self._sent_batches.popleft(), results, strict=True):
                    self._complete_job(job, result)
        except asyncio.IncompleteReadError:
            pass
        finally:
            self._pipe = None
            if not pipe.is_closing():  # asyncio's own loop raises on a second close
                pipe.abort()
            read_transport.close()

    def _send_batches(self) -> None:
        """Send queued jobs in batches. A retried job is sent alone, so that a crash can be attributed to it."""
        while (
            self._queued_jobs
            and len(self._sent_batches) < MAX_IN_FLIGHT_BATCHES
            and self._pipe
            and not self._pipe.is_closing()
        ):
            batch = [self._queued_jobs.popleft()]
            size = len(batch[0].body)
            while (
                self._queued_jobs
                and not batch[0].crash_count
                and size + len(self._queued_jobs[0].body) <= MAX_BATCH_BYTES
            ):
                batch.append(self._queued_jobs.popleft())
                size += len(batch[-1].body)
            self._sent_batches.append(batch)
            # Bodies are sent after the pickle, since pickling would copy each of them twice more.
            self._pipe.writelines([pickle.dumps([job.task for job in batch]), *(job.body for job in batch)])

    def _requeue_jobs(self, exit_code: int) -> None:
        crashed_batch = self._sent_batches.popleft() if self._sent_batches else []
        if len(crashed_batch) == 1 and exit_code == -signal.SIGPROF:
            self._complete_job(crashed_batch.pop(), ResponseTooLargeError("the HTML is nested too deeply to parse"))
        elif len(crashed_batch) == 1 and crashed_batch[0].crash_count:  # a first crash may have been an external kill
            self._complete_job(crashed_batch.pop(), RuntimeError(f"the parser process exited with code {exit_code}"))
        retried_jobs = [job._replace(crash_count=job.crash_count + 1) for job in crashed_batch]
        self._queued_jobs = deque(chain(retried_jobs, *self._sent_batches, self._queued_jobs))
        self._sent_batches.clear()

    def _complete_job(self, job: _ParseJob, result: object) -> None:
        self.backlog_bytes -= len(job.body)
        if isinstance(result, MemoryError):
            result = ResponseTooLargeError("parsing the HTML exceeds the memory limit")
        if not job.future.cancelled():
            job.future.set_exception(result) if isinstance(result, Exception) else job.future.set_result(result)


def _start_process() -> subprocess.Popen[bytes]:
    # Under Scrapyd the package is an egg that only this process has on its path.
    path = os.pathsep.join([str(Path(__file__).parents[3]), *filter(None, sys.path)])
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "titlecrawl.crawl.parsing.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=_MALLOC_ENVIRONMENT | os.environ | {"PYTHONPATH": path},
        start_new_session=True,  # Ctrl-C must not reach the worker, which still has pages to parse
    )
    for pipe in (process.stdin, process.stdout):
        with suppress(AttributeError, OSError):  # Linux only, and may be denied; a small pipe is merely slower
            fcntl.fcntl(pipe or 0, fcntl.F_SETPIPE_SZ, PIPE_BYTES)
    return process
