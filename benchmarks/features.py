"""Measure each feature at two site sizes that differ by a factor of ten."""

import shutil
import subprocess
import sys

from benchmarks.harness import (
    BIN_DIRECTORY,
    OUTPUT_DIRECTORY,
    WORK_DIRECTORY,
    build_crawl_command,
    measure_commands,
    remove_directory,
    run_redis,
    serve_directory,
    serve_synthetic_site,
    verify_page_count,
)
from benchmarks.shop import ensure_shop_directory
from benchmarks.synthetic_server import build_path

PAGE_COUNTS = (2_000, 20_000)


def benchmark_features():
    for page_count in PAGE_COUNTS:
        _measure_crawl_options(page_count)
        _measure_exports(page_count)
        _measure_directory_mode(page_count)
        for site_type in ("sitemaps", "robots", "new-links", "tracking"):
            _measure_synthetic_crawl(site_type, site_type, page_count)
        _measure_synthetic_crawl("one page links all", "wide", page_count * 5 // 2)
        _measure_synthetic_crawl("render=always", "tree", page_count // 100 * 2, render="always")
        _measure_synthetic_crawl("https", "tree", page_count, 0, _create_certificate(), verify_tls="false")


def _measure_synthetic_crawl(label, site_type, page_count, *server_arguments, **options):
    with serve_synthetic_site(site_type, page_count, *server_arguments) as host:
        url = f"https://{host}" if server_arguments else host
        measure_commands(build_crawl_command(url=url, **options)).print_row(
            label, verify_page_count(page_count), with_browser="render" in options
        )


def _measure_crawl_options(page_count):
    with serve_synthetic_site("tree", page_count) as host, run_redis() as redis_host:

        def measure_command(label, command):
            measure_commands(command).print_row(label, verify_page_count(page_count))

        for extension in ("jsonl", "json", "csv", "xml"):
            measure_command(f"feed: {extension}", build_crawl_command(WORK_DIRECTORY / f"feed.{extension}", url=host))
        measure_command("links=true", build_crawl_command(url=host, links="true"))
        measure_command("order=depth", build_crawl_command(url=host, order="depth"))
        measure_command(
            "baseline",
            build_crawl_command(
                url=host, baseline=shutil.copytree(OUTPUT_DIRECTORY, remove_directory(WORK_DIRECTORY / "baseline"))
            ),
        )
        measure_command("recheck", build_crawl_command(recheck=WORK_DIRECTORY / "baseline"))
        measure_command(
            "scan()",
            [
                sys.executable,
                "-c",
                f"import titlecrawl; titlecrawl.scan({host!r}, out={str(OUTPUT_DIRECTORY)!r}, overwrite=True)",
            ],
        )
        measure_command("titlecrawl report", [BIN_DIRECTORY / "titlecrawl", "report", OUTPUT_DIRECTORY])
        (WORK_DIRECTORY / "list.txt").write_text(
            "".join(f"http://{host}{build_path(index)}\n" for index in range(page_count))
        )
        measure_command("urls", build_crawl_command(urls=WORK_DIRECTORY / "list.txt"))
        measure_commands(build_crawl_command(url=host, max_pages=page_count // 2))
        measure_command("resume, from half", build_crawl_command(resume=OUTPUT_DIRECTORY, max_pages=2 * page_count))
        measure_command("one Redis worker", build_crawl_command(url=host, redis=f"redis://{redis_host}", job="bench"))


def _measure_exports(page_count):
    with serve_synthetic_site("pairs", page_count) as host:
        measure_commands(build_crawl_command(url=host)).print_row(
            f"{page_count // 2:,} groups", verify_page_count(page_count)
        )
    for export in ("none", "junit", "markdown", "xlsx"):
        timing = measure_commands([BIN_DIRECTORY / "titlecrawl", "report", OUTPUT_DIRECTORY, "--export", export])
        timing.print_row(f"report of the groups, export={export}", verify_page_count(page_count))


def _measure_directory_mode(page_count):
    directory = ensure_shop_directory(page_count)
    measure_commands(build_crawl_command(folder=directory)).print_row(
        "the shop as a directory", verify_page_count(page_count)
    )
    with serve_directory(directory) as host:
        measure_commands(build_crawl_command(url=host)).print_row(
            "the shop over loopback", verify_page_count(page_count)
        )


def _create_certificate():
    pem_path = WORK_DIRECTORY / "loopback.pem"
    request = [
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-subj",
        "/CN=loopback",
        "-keyout",
        pem_path,
        "-out",
        pem_path,
    ]
    subprocess.run(["openssl", *request], check=True, capture_output=True)
    return pem_path
