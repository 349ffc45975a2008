"""Measure traffic, new titles, redirect files and monitoring through each interface, at two site sizes."""

import shutil
import sys

from benchmarks.harness import (
    BIN_DIRECTORY,
    OUTPUT_DIRECTORY,
    WORK_DIRECTORY,
    build_crawl_command,
    measure_commands,
    remove_directory,
    serve_synthetic_site,
    verify_page_count,
)
from benchmarks.synthetic_server import build_path

PAGE_COUNTS = (2_000, 20_000)
TRAFFIC_ROW_COUNT = 1000  # the limit of a Search Console export


def benchmark_workflow():
    for page_count in PAGE_COUNTS:
        with serve_synthetic_site("pairs", page_count) as host:
            _measure_interfaces(host, page_count)


def _measure_interfaces(host, page_count):
    def measure_command(label, command):
        measure_commands(command).print_row(label, verify_page_count(page_count))

    measure_command("scrapy crawl", build_crawl_command(url=host))
    baseline = shutil.copytree(OUTPUT_DIRECTORY, remove_directory(WORK_DIRECTORY / "baseline"))
    options = {**_write_tables(host, page_count), "export": "nginx,apache,netlify,wordpress", "baseline": str(baseline)}
    flags = {name: [f"--{name.replace('_', '-')}", value] for name, value in options.items()}

    measure_command("report", [BIN_DIRECTORY / "titlecrawl", "report", baseline])
    for name, arguments in flags.items():
        shutil.copytree(baseline, remove_directory(OUTPUT_DIRECTORY))  # a report stores its traffic
        measure_command(f"report with {name}", [BIN_DIRECTORY / "titlecrawl", "report", OUTPUT_DIRECTORY, *arguments])

    measure_command("scrapy crawl with all four", build_crawl_command(url=host, **options))
    all_flags = [argument for arguments in flags.values() for argument in arguments]
    command = [BIN_DIRECTORY / "titlecrawl", host, "--out", OUTPUT_DIRECTORY, "--overwrite", *all_flags]
    measure_command("titlecrawl with all four", command)
    scan_options = {**options, "out": str(OUTPUT_DIRECTORY), "overwrite": True}
    measure_command(
        "scan() with all four",
        [sys.executable, "-c", f"import titlecrawl; titlecrawl.scan({host!r}, **{scan_options!r})"],
    )


def _write_tables(host, page_count):
    """Write a traffic export and a new title for every page, and return their paths by option name."""
    page_urls = [f"http://{host}{build_path(index)}" for index in range(page_count)]
    traffic_path, titles_path = WORK_DIRECTORY / "traffic.csv", WORK_DIRECTORY / "titles.csv"
    traffic_rows = (f"{url},{index},{10 * index}\n" for index, url in enumerate(page_urls[:TRAFFIC_ROW_COUNT]))
    traffic_path.write_text("Top pages,Clicks,Impressions\n" + "".join(traffic_rows))
    titles_path.write_text("URL,Title\n" + "".join(f"{url},Draft {index}\n" for index, url in enumerate(page_urls)))
    return {"traffic": str(traffic_path), "new_titles": str(titles_path)}
