"""Count the requests per indexable page, which determine the crawl time on a real site.

The environment variable SITES adds running sites of your own, such as "WordPress=http://127.0.0.1:8080/ Wiki=...".
"""

import json
import os
import re

from benchmarks.harness import (
    OUTPUT_DIRECTORY,
    WORK_DIRECTORY,
    build_crawl_command,
    measure_commands,
    serve_synthetic_site,
)

LOG_PATH = WORK_DIRECTORY / "requests.log"


def benchmark_requests():
    with serve_synthetic_site("forum", 7) as host:
        _count_requests("a session ID on every link", host)
    for site in os.environ.get("SITES", "").split():
        _count_requests(*site.split("=", 1))


def _count_requests(label, url):
    LOG_PATH.unlink(missing_ok=True)
    measure_commands([*build_crawl_command(url=url), "--logfile", LOG_PATH])
    request_count = int(re.search(r"'downloader/request_count': (\d+)", LOG_PATH.read_text())[1])
    report = json.loads((OUTPUT_DIRECTORY / "report.json").read_text())
    page_count, state = report["indexable"], "complete" if report["complete"] else "INCOMPLETE"
    print(
        f"{label:34} {page_count:6,} indexable pages {request_count:6,} requests"
        f" {request_count / page_count:5.2f} each  {state}",
        flush=True,
    )
