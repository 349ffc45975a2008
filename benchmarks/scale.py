"""Measure how time and memory scale with site size, server latency and worker count."""

import random
import subprocess
import time

from redis import Redis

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
from benchmarks.shop import (
    add_cart_links,
    add_source_parameters,
    add_tracking_parameters,
    convert_to_cp1252,
    ensure_shop_directory,
    replace_title,
)


def benchmark_sizes():
    for page_count, run_count in ((50, 9), (10_000, 3), (100_000, 1)):
        with serve_directory(ensure_shop_directory(page_count)) as host:
            measure_commands(build_crawl_command(url=host), run_count=run_count).print_row(
                "shop", verify_page_count(page_count)
            )
    _measure_report("shop", 100_000)


def benchmark_one_title():
    with serve_synthetic_site("one-title", 100_000) as host:
        measure_commands(build_crawl_command(url=host)).print_row("all under one title", verify_page_count(100_000))
    _measure_report("all under one title", 100_000)
    with serve_directory(ensure_shop_directory(100_000, replace_title)) as host:
        measure_commands(build_crawl_command(url=host)).print_row(
            "the shop under one title", verify_page_count(100_000)
        )
    _measure_report("the shop under one title", 100_000)


def benchmark_tracking():
    """Crawl the shop with and without tracking parameters on its links. Its canonical URLs never have any."""
    for transform in (None, add_tracking_parameters, add_source_parameters):
        with serve_directory(ensure_shop_directory(10_000, transform)) as host:
            timing = measure_commands(build_crawl_command(url=host), run_count=3)
        timing.print_row(f"shop {transform.__name__ if transform else ''}", verify_page_count(10_000))


def benchmark_shop_variants():
    """Compare the shop with add-to-cart links, an undeclared encoding, or order=depth, with the plain shop."""
    timings = []
    for label, transform, options in (
        ("shop", None, {}),
        ("24 add-to-cart links a page", add_cart_links, {}),
        ("undeclared Windows-1252", convert_to_cp1252, {}),
        ("order=depth", None, {"order": "depth"}),
    ):
        with serve_directory(ensure_shop_directory(10_000, transform)) as host:
            timings.append(measure_commands(build_crawl_command(url=host, **options), run_count=3))
        timings[-1].print_row(label, verify_page_count(10_000), f"{timings[-1].seconds / timings[0].seconds:.2f}x")


def benchmark_million():
    _measure_million_pages("tree", "linked")


def benchmark_million_sitemaps():
    _measure_million_pages("sitemaps", "one sitemap index")


def benchmark_latency():
    with serve_synthetic_site("tree", 5000, 0.05) as host:
        measure_commands(build_crawl_command(url=host)).print_row(
            "50 ms latency", verify_page_count(5000), "16 concurrent requests allow 320 pages/s"
        )


def benchmark_workers():
    page_count = 8000
    with serve_synthetic_site("tree", page_count, 0.2) as host, run_redis() as redis_host:
        timings = []
        for worker_count in (1, 4):
            options = {"url": host, "redis": f"redis://{redis_host}", "job": f"of-{worker_count}"}
            timings.append(
                measure_commands(
                    *(
                        build_crawl_command(WORK_DIRECTORY / f"worker{index}.jsonl", **options)
                        for index in range(worker_count)
                    )
                )
            )
            client = Redis.from_url(options["redis"])
            redis_bytes = sum(client.memory_usage(key, samples=0) for key in client.scan_iter(f"*of-{worker_count}*"))
            speedup = timings[0].seconds / timings[-1].seconds
            note = f"{speedup:.2f}x one worker; {redis_bytes / page_count:.0f} bytes a page in Redis"
            timings[-1].print_row(f"{worker_count} at 200 ms latency", verify_page_count(page_count), note)
    with serve_directory(ensure_shop_directory(10_000)) as host, run_redis() as redis_host:
        options = {"url": host, "redis": f"redis://{redis_host}", "job": "shop"}
        timing = measure_commands(
            *(build_crawl_command(WORK_DIRECTORY / f"worker{index}.jsonl", **options) for index in range(4))
        )
        redis_bytes = Redis.from_url(options["redis"]).memory_usage("titlecrawl:{shop}:log", samples=0)
        timing.print_row(
            "4 on the shop", verify_page_count(10_000), f"{redis_bytes / 10_000:.0f} bytes a page in Redis"
        )


def benchmark_kills():
    """Kill 20 crawls, each at a random moment, and resume them."""
    rng, identical_count, unstarted_count = random.Random(1), 0, 0
    with serve_synthetic_site("tree", 2000, 0.01) as host:
        uninterrupted_timing = measure_commands(build_crawl_command(url=host))
        expected_report = (OUTPUT_DIRECTORY / "report.json").read_text()
        for _ in range(20):
            with subprocess.Popen(
                build_crawl_command(url=host, out=remove_directory(OUTPUT_DIRECTORY)), stdout=subprocess.DEVNULL
            ) as process:
                time.sleep(rng.uniform(0, uninterrupted_timing.seconds))
                process.kill()
            has_database = (OUTPUT_DIRECTORY / "crawl.db").exists()
            unstarted_count += not has_database
            measure_commands(
                build_crawl_command(resume=OUTPUT_DIRECTORY) if has_database else build_crawl_command(url=host)
            )
            identical_count += (OUTPUT_DIRECTORY / "report.json").read_text() == expected_report
    print(f"{identical_count} of 20 reports are identical to the uninterrupted crawl's")
    print(f"{unstarted_count} crawls were killed before they created crawl.db")


def _measure_million_pages(site_type, label):
    with serve_synthetic_site(site_type, 1_000_000) as host:
        measure_commands(build_crawl_command(url=host)).print_row(label, verify_page_count(1_000_000))
    _measure_report(label, 1_000_000)


def _measure_report(label, page_count):
    timing = measure_commands([BIN_DIRECTORY / "titlecrawl", "report", OUTPUT_DIRECTORY])
    file_sizes = (
        f"{name} {(OUTPUT_DIRECTORY / name).stat().st_size / 1e6:.1f} MB" for name in ("report.html", "crawl.db")
    )
    timing.print_row(f"report: {label}", verify_page_count(page_count), ", ".join(file_sizes))
