"""Compare titlecrawl with other crawlers, on the same sites in the same run.

A peer that is not installed is skipped; its file in peers/ lists its requirements. Environment variables:
ADVERTOOLS_PYTHON is a Python with advertools, which requires Scrapy below 2.20. NODE_DIR is a directory with
@crawlee/cheerio installed. GREENFLARE is the path of greenflare-cli.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import (
    FEED_PATH,
    OUTPUT_DIRECTORY,
    WORK_DIRECTORY,
    build_crawl_command,
    measure_commands,
    measure_tree_megabytes,
    read_feed_titles,
    serve_directory,
    serve_synthetic_site,
    verify_page_count,
)
from benchmarks.shop import ensure_shop_directory

PEERS_DIRECTORY = Path(__file__).parent / "peers"
PEER_FEED_PATH = WORK_DIRECTORY / "peer.jl"
PYTHON_DOCS = Path("/usr/share/doc/python3.11/html")
SQLITE_DOCS = Path("/usr/share/doc/sqlite3")


def _iter_peers():
    """Yield the name, command and run count of each installed peer."""
    yield "textbook CrawlSpider", [sys.executable, PEERS_DIRECTORY / "stock_scrapy.py"], 1
    if shutil.which("go"):
        env = os.environ | {"GO111MODULE": "off", "GOPATH": "/usr/share/gocode"}
        subprocess.run(
            ["go", "build", "-o", WORK_DIRECTORY / "gocrawl", PEERS_DIRECTORY / "gocrawl.go"], env=env, check=True
        )
        yield "Go", [WORK_DIRECTORY / "gocrawl"], 3
    if directory := os.environ.get("NODE_DIR"):
        yield (
            "Crawlee",
            ["node", shutil.copyfile(PEERS_DIRECTORY / "crawlee_crawl.mjs", Path(directory, "crawl.mjs"))],
            1,
        )
    if python := os.environ.get("ADVERTOOLS_PYTHON"):
        path = f"PATH={Path(python).parent}:{os.environ['PATH']}"
        yield "advertools", ["env", path, python, PEERS_DIRECTORY / "advertools_crawl.py"], 1


def _read_page_urls(feed):
    return {
        url.partition("#")[0].removesuffix("index.html")
        for url in read_feed_titles(feed)
        if url.endswith(("/", ".html"))
    }


def _compare_with_peers(root, peers):
    with serve_directory(root) as host:
        url = f"http://{host}/"
        timing = measure_commands(build_crawl_command(url=url), run_count=3)
        pages = _read_page_urls(FEED_PATH)
        timing.print_row("titlecrawl", len(read_feed_titles(FEED_PATH)))
        for name, command, run_count in peers:
            peer_timing = measure_commands([*command, url, PEER_FEED_PATH], run_count=run_count)
            mismatch_count = len(pages ^ _read_page_urls(PEER_FEED_PATH))
            if mismatch_count > len(pages) / 100:
                raise SystemExit(f"{name} crawled a different set of pages: {mismatch_count} pages differ")
            peer_timing.print_row(
                name,
                len(pages),
                f"titlecrawl is {peer_timing.seconds / timing.seconds:.2f}x; {mismatch_count} pages differ",
            )


def benchmark_shop():
    _compare_with_peers(ensure_shop_directory(10_000), _iter_peers())


def benchmark_wget():
    """Compare with wget2, which saves pages to tmpfs and parses only links. By default it also fetches images."""
    if not shutil.which("wget2"):
        return print("skipped: it needs wget2")
    with serve_directory(ensure_shop_directory(10_000)) as host:
        timing = measure_commands(build_crawl_command(url=host), run_count=3)
        timing.print_row("titlecrawl", verify_page_count(10_000))
        for label, flags in (("wget2", []), ("wget2, pages only", ["--ignore-tags", "img,script,link"])):
            timings = []
            for _ in range(3):
                with tempfile.TemporaryDirectory(dir="/dev/shm") as directory:
                    command = ["wget2", "-q", "-r", "--max-threads", "16", *flags, "-P", directory, f"http://{host}/"]
                    timings.append(measure_commands(command, ignore_exit_code=True))
                    saved_page_count = sum(1 for _ in Path(directory).rglob("*.html"))
            peer_timing = sorted(timings)[1]
            peer_timing.print_row(label, saved_page_count, f"titlecrawl is {peer_timing.seconds / timing.seconds:.2f}x")
    return None


def benchmark_greenflare():
    """Compare with Greenflare, which also audits titles, and count the duplicate URLs that only one tool reports."""
    if not (program := os.environ.get("GREENFLARE")):
        return print("skipped: it needs GREENFLARE")
    export_path = WORK_DIRECTORY / "greenflare.csv"
    with serve_directory(ensure_shop_directory(2_000)) as host:
        timing = measure_commands(build_crawl_command(url=host), run_count=3)
        flags = ["--db", WORK_DIRECTORY / "greenflare.gflaredb", "--overwrite", "--threads", "16", "--quiet"]
        peer_timing = measure_commands([program, f"http://{host}/", *flags, "--view", "crawl", "--export", export_path])
    urls_by_title = {}
    with export_path.open(encoding="utf-8-sig", newline="") as rows:
        for row in csv.DictReader(rows):
            urls_by_title.setdefault(row["page_title"], set()).add(row["url"])
    peer_duplicates = {url for title, urls in urls_by_title.items() if title and len(urls) > 1 for url in urls}
    duplicates = {
        url
        for group in json.loads((OUTPUT_DIRECTORY / "report.json").read_text())["duplicates"]
        for url in group["urls"]
    }
    timing.print_row("titlecrawl", verify_page_count(2_000), f"{len(duplicates)} duplicates")
    mismatch_count = len(peer_duplicates ^ duplicates)
    note = f"titlecrawl is {peer_timing.seconds / timing.seconds:.1f}x; {mismatch_count} duplicates differ"
    return peer_timing.print_row("Greenflare", sum(map(len, urls_by_title.values())), note)


def benchmark_docs():
    if not (PYTHON_DOCS.exists() and (SQLITE_DOCS / "index.html").exists()):
        return print("skipped: it needs Debian's python3.11-doc and sqlite3-doc")
    peers = list(_iter_peers())[:2]
    _compare_with_peers(PYTHON_DOCS, peers)
    with serve_directory(PYTHON_DOCS) as host:
        measure_commands(build_crawl_command(url=host, render="never"), run_count=3).print_row(
            "render=never", len(read_feed_titles(FEED_PATH))
        )
    return _compare_with_peers(SQLITE_DOCS, peers[1:])


def benchmark_render():
    with serve_synthetic_site("app", 300) as host:
        timing = measure_commands(build_crawl_command(url=host))
        peer_timing = measure_commands(
            [sys.executable, PEERS_DIRECTORY / "stock_playwright.py", f"http://{host}/", PEER_FEED_PATH]
        )
        if read_feed_titles(FEED_PATH) != read_feed_titles(PEER_FEED_PATH):
            raise SystemExit("titlecrawl and scrapy-playwright found different titles")
    timing.print_row("titlecrawl", verify_page_count(300), with_browser=True)
    note = f"titlecrawl is {peer_timing.seconds / timing.seconds:.2f}x; same titles"
    peer_timing.print_row("textbook scrapy-playwright", 300, note, with_browser=True)
    with (
        serve_synthetic_site("app", 1500) as host,
        subprocess.Popen(
            build_crawl_command(url=host), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process,
    ):
        samples = []
        while process.poll() is None:
            samples.append(measure_tree_megabytes(process.pid))
            time.sleep(2)
    interval_length = len(samples) // 5
    peaks = (f"{max(samples[index * interval_length : (index + 1) * interval_length]):.0f}" for index in range(5))
    print(f"peak MB, browser included, in each fifth of {verify_page_count(1500):,} routes: {', '.join(peaks)}")
