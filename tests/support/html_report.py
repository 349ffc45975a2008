"""Renders the reports of an in-process crawl, and reads report.html in a browser."""

import csv
import io
import random
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tests.support.commands import ParsedReport
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import build_page
from titlecrawl.report import html, tables
from titlecrawl.report.json import write_json
from titlecrawl.store.traffic import import_traffic


class RenderedReports(NamedTuple):
    html: str
    json: str
    actions_csv: str

    @property
    def report(self):
        return ParsedReport(self.json, ORIGIN)


def render_reports(site, baseline=None, *, is_recheck=False, **options):
    """Audit `site` in a separate thread, because Playwright runs its event loop in this one."""

    def run_and_render():
        crawl = InProcessCrawl(site, **options)
        if traffic_path := crawl.config.options.traffic:
            import_traffic(crawl.store, traffic_path)
        if is_recheck:
            crawl.recheck()
        result = crawl.run_audit(**({"baseline": str(baseline)} if baseline else {}))
        files = {render: io.StringIO() for render in (html.write_html, write_json, tables.ACTIONS.write_csv)}
        for render, file in files.items():
            render(result, file)
        return RenderedReports(*(file.getvalue() for file in files.values()))

    with ThreadPoolExecutor() as pool:
        return pool.submit(run_and_render).result()


def build_article(title, name, *links, head=""):
    words = " ".join(random.Random(name).choices(["oak", "ash", "elm", "pine", "yew", "fir", "teak", "lime"], k=60))
    return build_page(title, *links, head=head, body=f"<h1>About {name}</h1><p>{words}</p>")


def list_group_titles(page):
    return page.locator(".group:visible > summary .name").all_inner_texts()


def expand_details(container, summary_text=""):
    """Open the first <details> in `container` whose summary contains `summary_text`, and wait for its content."""
    details = container.locator("summary", has_text=summary_text).first.locator("..")
    if details.get_attribute("open") is None:
        details.locator("summary").first.click()
    details.locator(".content > :not(.note)").first.wait_for()
    return details


def read_table_rows(container):
    return [row.locator("td").all_inner_texts() for row in container.locator("tbody tr").all()]


def download_csv(container):
    with container.page.expect_download() as download:
        container.get_by_text("Save as CSV").first.click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
