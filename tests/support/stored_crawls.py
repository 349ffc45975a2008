"""The site behind the saved crawls in tests/fixtures/format*, and the script that generates them.

Usage: python -m tests.support.stored_crawls CHECKOUT FORMAT
CHECKOUT has its own .venv, and is at commit 258f0f0 for format 1 or 0fb708f for format 2.
"""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.commands import PROJECT_ROOT, build_environment
from tests.support.server import MockSite, build_canonical_link, build_page, build_redirect, build_text_response

ORIGIN = "http://shop.test"


def get_fixture_directory(format_version):
    return PROJECT_ROOT / f"tests/fixtures/format{format_version}"


def serve_site(site):
    """Add the fixture pages to `site`, and return the environment variables that proxy `ORIGIN` to it."""
    pages = {
        "/tea": build_page("Tea", body="<h1>Green tea</h1>"),
        "/tea?sort=new": build_page("Tea", body="<h1>Green tea</h1>"),
        "/print": build_page("Tea", body="<h1>Green tea</h1>", head=build_canonical_link("/tea")),
        "/draft": build_page("Tea", head='<meta name="robots" content="noindex">'),
        "/old": build_redirect("/tea"),
        "/gone": build_text_response("", 404),
        "/cups": build_page("Cups", "/cups/red", "/cups/blue"),
    }
    pages["/"] = pages["/index.html"] = build_page("Home", "/index.html", *pages)
    pages |= {f"/cups/{colour}": build_page("Cup", body=f"<h1>A {colour} cup</h1>") for colour in ("red", "blue")}
    pages |= {"/orphan": build_page("Orphan"), "/sitemap.xml": build_text_response(ORIGIN + "/orphan")}
    site |= {ORIGIN + path: response for path, response in pages.items()}
    return {"http_proxy": site.url}


def generate_fixtures(checkout, fixture_directory):
    site = MockSite()
    env = build_environment(serve_site(site) | {"PYTHONPATH": checkout})
    with tempfile.TemporaryDirectory() as output_directory:
        command = [f"{checkout}/.venv/bin/scrapy", "crawl", "titles", "-a", f"url={ORIGIN}", "-a"]
        subprocess.run([*command, f"out={output_directory}/finished"], cwd=checkout, env=env, check=True)
        site.requests.clear()
        site[ORIGIN + "/cups"] = lambda request: time.sleep(20)
        with subprocess.Popen([*command, f"out={output_directory}/killed"], cwd=checkout, env=env) as crawl:
            site.wait_for_requests(10)
            time.sleep(2)
            crawl.kill()
        shutil.rmtree(fixture_directory, ignore_errors=True)
        shutil.copytree(output_directory, fixture_directory, ignore=shutil.ignore_patterns("*.html", "*.csv", "*-shm"))


if __name__ == "__main__":
    generate_fixtures(str(Path(sys.argv[1]).absolute()), get_fixture_directory(sys.argv[2]))
