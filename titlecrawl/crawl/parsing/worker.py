"""The worker process of pool.py. It runs batches of jobs in order, and exits when stdin closes."""

import gc
import os
import pickle
import resource
import signal
import sys
import time
from contextlib import suppress
from typing import Any

from selectolax.lexbor import SelectolaxError

from titlecrawl.core.html.extract import parse_document
from titlecrawl.core.page import Document

MAX_MEMORY_BYTES = 2 * 2**30
GC_THRESHOLD_ALLOCATIONS = 20_000


def main() -> None:
    with suppress(ValueError):  # macOS has no such limit
        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    gc.freeze()
    gc.set_threshold(GC_THRESHOLD_ALLOCATIONS)
    stdin, stdout = sys.stdin.buffer, sys.stdout.buffer
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            start_time = time.process_time()
            results = [_run_job(*job) for job in pickle.load(stdin)]
            payload = pickle.dumps((results, time.process_time() - start_time))
            stdout.write(len(payload).to_bytes(4) + payload)
            stdout.flush()
    os._exit(0)  # skips the flush at exit, which would fail on the closed pipe


def _run_job(kind: str, timeout_seconds: float, url: str, body_size: int, extra_arguments: list[Any]) -> object:
    body = sys.stdin.buffer.read(body_size)
    # SIGPROF terminates the process. The timer counts CPU time, so system load does not trigger it.
    signal.setitimer(signal.ITIMER_PROF, timeout_seconds)
    try:
        if kind == "page":
            return parse_document(Document(url, body, *extra_arguments))
        from titlecrawl.core.html.sitemaps import parse_sitemap  # most crawls never need lxml here

        return parse_sitemap(url, body, *extra_arguments)
    except MemoryError, SelectolaxError:  # HTML has no syntax errors, so Lexbor fails only when out of memory
        return MemoryError()
    except Exception as error:
        return RuntimeError(f"parsing failed: {error!r}")


if __name__ == "__main__":
    main()
