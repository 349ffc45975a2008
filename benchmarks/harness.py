"""Start servers on loopback, and measure the time and memory of whole processes."""

import json
import shutil
import socket
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

PROJECT_ROOT = Path(__file__).parent.parent
WORK_DIRECTORY = PROJECT_ROOT / ".bench"
BIN_DIRECTORY = Path(sys.executable).parent
OUTPUT_DIRECTORY, FEED_PATH = WORK_DIRECTORY / "out", WORK_DIRECTORY / "feed.jsonl"
REPORT_HEADER_LINE_COUNT = 7  # enough to include "pages" and "complete"


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the sum of the peak resident sizes of concurrent processes

    def print_row(self, label, page_count, note="", *, with_browser=False):
        """Print one result row. `with_browser` omits memory, because browser processes share most of theirs."""
        columns = f"{page_count:9,} pages {self.seconds:8.2f} s {page_count / self.seconds:7,.1f} pages/s"
        memory = "" if with_browser else f"{self.megabytes:.0f} MB"
        print(f"{label:34} {columns} {memory:>8}  {note}", flush=True)


@contextmanager
def run_server(build_command):
    """Run the server `build_command(port)` on a free port, and yield its host and port once it is listening."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    with subprocess.Popen(
        [str(argument) for argument in build_command(port)], cwd=PROJECT_ROOT, stdout=subprocess.DEVNULL
    ) as server:
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.02)
            yield f"127.0.0.1:{port}"
        finally:
            server.terminate()


def serve_directory(root):
    def build_nginx_command(port):
        (WORK_DIRECTORY / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {WORK_DIRECTORY}/nginx.pid;\n"
            f"error_log {WORK_DIRECTORY}/nginx.log; events {{}}\n"
            "http { include /etc/nginx/mime.types; access_log off; sendfile on; gzip_static on;\n"
            f"absolute_redirect off; keepalive_requests 1000000; server {{ listen 127.0.0.1:{port}; root {root}; }} }}"
        )
        return ["nginx", "-c", WORK_DIRECTORY / "nginx.conf"]

    return run_server(build_nginx_command)


def serve_synthetic_site(site_type, page_count, latency_seconds=0, *certificate):
    return run_server(
        lambda port: [
            sys.executable,
            "-m",
            "benchmarks.synthetic_server",
            port,
            site_type,
            page_count,
            latency_seconds,
            *certificate,
        ]
    )


def run_redis():
    return run_server(
        lambda port: ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", WORK_DIRECTORY]
    )


def build_crawl_command(feed=FEED_PATH, **options):
    if "resume" not in options:
        options = {"out": OUTPUT_DIRECTORY, "overwrite": "true", **options}
    arguments = (argument for name, value in options.items() for argument in ("-a", f"{name}={value}"))
    return [BIN_DIRECTORY / "scrapy", "crawl", "titles", *arguments, "-O", feed]


def measure_commands(*commands, run_count=1, ignore_exit_code=False):
    """Run `commands` concurrently, `run_count` times, and return the median `Timing`."""
    timings = [_measure_once(commands, ignore_exit_code) for _ in range(run_count)]
    return Timing(*map(statistics.median, zip(*timings, strict=True)))


def _measure_once(commands, ignore_exit_code):
    total_kilobytes, stop_event = [0], threading.Event()
    start_time = time.perf_counter()
    processes = [
        subprocess.Popen(command, cwd=PROJECT_ROOT, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        for command in commands
    ]

    def sample_memory():
        while not stop_event.wait(0.1):
            peaks = {}
            for process in processes:
                _collect_peak_kilobytes(process.pid, peaks)
            total_kilobytes.append(sum(peaks.values()))

    threading.Thread(target=sample_memory, daemon=True).start()
    exit_codes = [process.wait() for process in processes]
    seconds = time.perf_counter() - start_time
    stop_event.set()
    if any(exit_codes) and not ignore_exit_code:
        raise SystemExit(f"exit codes {exit_codes}: {' '.join(map(str, commands[0]))}")
    return seconds, max(total_kilobytes) / 1024


def _collect_peak_kilobytes(pid, peaks):
    with suppress(OSError, IndexError):
        peaks[pid] = int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0])
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            _collect_peak_kilobytes(child, peaks)


def measure_tree_megabytes(pid):
    """Return the current proportional set size of process `pid` and its descendants."""
    tree = {}
    _collect_peak_kilobytes(pid, tree)
    total = 0
    for member_pid in tree:
        with suppress(OSError, IndexError):
            total += int(Path(f"/proc/{member_pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total / 1024


def read_feed_titles(feed):
    with feed.open(encoding="utf-8") as lines:
        return {item["url"]: item.get("title") for item in map(json.loads, lines)}


def verify_page_count(expected, directory=OUTPUT_DIRECTORY):
    """Return `expected`, or exit if the report in `directory` is not of a complete crawl of that many pages."""
    with (directory / "report.json").open() as report:
        head = "".join(next(report) for _ in range(REPORT_HEADER_LINE_COUNT))
    if f'"pages": {expected},' not in head or '"complete": true' not in head:
        raise SystemExit(f"expected a complete crawl of {expected} pages, got {head}")
    return expected


def remove_directory(directory):
    shutil.rmtree(directory, ignore_errors=True)
    return directory
