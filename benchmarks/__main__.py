"""Run the named benchmarks, or all of them, which takes under two hours.

Usage: python -m benchmarks [NAME ...]
Requires Linux, nginx, redis-server and Chromium.
"""

import compileall
import sys

from benchmarks import features, html_report, migration, peer_comparison, request_count, scale, workflow
from benchmarks.harness import PROJECT_ROOT, WORK_DIRECTORY

BENCHMARKS = {
    "shop": peer_comparison.benchmark_shop,
    "wget": peer_comparison.benchmark_wget,
    "greenflare": peer_comparison.benchmark_greenflare,
    "docs": peer_comparison.benchmark_docs,
    "render": peer_comparison.benchmark_render,
    "requests": request_count.benchmark_requests,
    "tracking": scale.benchmark_tracking,
    "shop_variants": scale.benchmark_shop_variants,
    "sizes": scale.benchmark_sizes,
    "one_title": scale.benchmark_one_title,
    "latency": scale.benchmark_latency,
    "workers": scale.benchmark_workers,
    "kills": scale.benchmark_kills,
    "features": features.benchmark_features,
    "workflow": workflow.benchmark_workflow,
    "html_report": html_report.benchmark_html_report,
    "migration": migration.benchmark_migration,
    "million": scale.benchmark_million,
    "million_sitemaps": scale.benchmark_million_sitemaps,
}

if unknown_names := set(sys.argv[1:]) - BENCHMARKS.keys():
    sys.exit(f"Unknown benchmark: {', '.join(unknown_names)}. Choose from: {', '.join(BENCHMARKS)}.")
WORK_DIRECTORY.mkdir(exist_ok=True)
compileall.compile_dir(PROJECT_ROOT / "titlecrawl", quiet=1)  # an installed package has bytecode too
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n{name}", flush=True)
    BENCHMARKS[name]()
