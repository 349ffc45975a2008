"""Scrapy's commands and extension points, and the examples of docs/extending.md."""

import gzip
import json
import re
import subprocess
import sys
import textwrap

import pytest

from tests.support.commands import PROJECT_ROOT, ParsedReport, build_environment, run_scrapy
from tests.support.server import (
    MockResponse,
    add_home_page,
    build_page,
    build_redirect,
    build_text_response,
    build_tree_site,
)

EXAMPLES = "\n".join(re.findall(r"```python\n(.*?)```", (PROJECT_ROOT / "docs/extending.md").read_text(), re.DOTALL))

SPIDER_SOURCE = """
from scrapy import Request
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import Rule
from titlecrawl.spiders.titles import TitlesSpider

class Custom(TitlesSpider):
    name = "titles"
"""
SUFFIX_PIPELINE_SOURCE = """
class AppendSuffix:
    def process_item(self, item):
        item.title += "!"
        return item
"""


def build_spider_source(body):
    return SPIDER_SOURCE + textwrap.indent(textwrap.dedent(body), "    ")


def test_documented_examples_work(site, run_crawl_with_settings):
    price = '<p class="price">7</p>'
    site |= add_home_page({"/a": build_page("Boots (7 results)", body=price), "/b": build_page("Boots (9 results)")})
    site |= {"/archive/1": build_page("Boots"), "/archive/2": build_page("Boots"), "/c": build_page("C", "/archive/1")}
    site["/sitemap.xml"] = build_text_response(f"{site.url}archive/2\n{site.url}c")
    settings = {"SPIDER_MODULES": "custom", "ITEM_PIPELINES": {"custom.WithoutCounts": 50}}
    run = run_crawl_with_settings(EXAMPLES.replace('"shop"', '"titles"'), currency="GBP", **settings)
    assert (run.exit_code, run.report.groups, run.report["pages"]) == (0, [["/a", "/b"]], 4)
    assert not any("archive" in request.target for request in site.requests)
    assert next(request.headers["X-Currency"] for request in site.requests if request.target == "/a") == "GBP"
    assert f'{{"product": "{site.url}a", "price": "7"}}' in (run.directory / "items.jsonl").read_text()


def test_next_request_is_sent_while_a_middleware_awaits(site, run_crawl_with_settings):
    source = """
import asyncio

class BarrierMiddleware:
    barrier = asyncio.Barrier(2)

    async def process_response(self, request, response):
        if response.url.endswith(("/a", "/b")):
            await asyncio.wait_for(self.barrier.wait(), 3)  # less than the engine's 5 s heartbeat
        return response
"""
    site |= add_home_page({"/a": build_page("A"), "/b": build_page("B")})
    run = run_crawl_with_settings(
        source, CONCURRENT_REQUESTS=1, DOWNLOADER_MIDDLEWARES={"custom.BarrierMiddleware": 100}
    )
    assert (run.exit_code, run.report["pages"]) == (0, 3)


@pytest.mark.parametrize("settings", [{}, {"DOWNLOAD_DELAY": 0.001}], ids=["direct", "with slots"])
def test_responses_in_reference_cycles_do_not_stall_the_crawl(site, run_crawl_with_settings, settings):
    """If each uncollected response stalled the engine for 5 s, CLOSESPIDER_TIMEOUT would end the crawl."""
    source = build_spider_source("""
        def parse_page(self, response):
            response.css("title")
            return super().parse_page(response)
    """)
    site |= add_home_page({f"/p{n}": build_page(n) for n in range(40)})
    run = run_crawl_with_settings(
        source,
        SPIDER_MODULES="custom",
        CONCURRENT_REQUESTS=1,
        RESPONSE_MAX_ACTIVE_SIZE=100,
        CLOSESPIDER_TIMEOUT=60,
        **settings,
    )
    assert (run.report["complete"], run.report["pages"]) == (True, 41)


def test_shell_fetch_and_parse_commands_run_without_an_audit(site):
    site |= add_home_page({"/a": build_page("Second")}) | {"/old": build_redirect("/")}
    assert (
        run_scrapy("shell", site.url, "--spider", "titles", "-c", "response.css('title::text').get()").stdout
        == "Home\n"
    )
    assert "<title>Home</title>" in run_scrapy("fetch", site.url + "old", "--spider", "titles").stdout
    assert "Second" in run_scrapy("parse", site.url, "--spider", "titles", "--depth", "2", "--nocolour").stdout
    assert not (PROJECT_ROOT / "reports" / "127.0.0.1").exists()


def test_other_spiders_use_scrapy_defaults_and_logging(site, tmp_path):
    site |= {"/": build_redirect("/a"), "/a": build_page("A")}
    (tmp_path / "other.py").write_text(
        "import scrapy\n"
        "class Other(scrapy.Spider):\n"
        f"    name, start_urls = 'other', ['{site.url}']\n"
        "    def parse(self, response):\n"
        "        yield {'at': response.url}\n"
    )
    result = run_scrapy("runspider", tmp_path / "other.py", "-o", "-:jsonl")
    assert json.loads(result.stdout) == {"at": site.url + "a"}
    assert "Crawled (200)" in result.stderr


def test_rule_callback_survives_redirect_and_resume(site, run_crawl_with_settings):
    site |= add_home_page({"/a": build_page("A"), "/old": build_redirect("/b"), "/no": build_page("No")}) | {
        "/b": build_page("B")
    }
    source = build_spider_source("""
        rules = (Rule(LinkExtractor(deny="/no"), "parse_with_suffix", cb_kwargs={"suffix": "*"}, follow=True),)

        def parse_with_suffix(self, response, suffix):
            for item in self.parse_page(response):
                item.title += suffix
                yield item
    """)
    first_run = run_crawl_with_settings(source, SPIDER_MODULES="custom", max_pages=1)
    resumed_run = run_crawl_with_settings(
        source, SPIDER_MODULES="custom", resume=first_run.output_directory, max_pages=10
    )
    assert resumed_run.titles == {"/": "Home", "/a": "A*", "/b": "B*"}


def test_start_urls_define_the_site_and_use_parse_start_url(site, run_crawl_with_settings):
    site |= add_home_page({"/a": build_page("A")}) | {"/unlinked": build_page("Unlinked")}
    source = build_spider_source(f"""
        start_urls = ["{site.url}", "{site.url}unlinked"]

        def parse_start_url(self, response):
            for item in self.parse_page(response):
                item.title = item.title.upper()
                yield item
    """)
    assert run_crawl_with_settings(source, SPIDER_MODULES="custom", url=None).titles == {
        "/": "HOME",
        "/a": "A",
        "/unlinked": "UNLINKED",
    }
    assert site.count_requests("/unlinked") == 1


def test_custom_post_requests_are_sent_unchanged_and_not_audited(site, make_site, run_crawl_with_settings):
    webhook_site = make_site()
    site["/"] = site["/form"] = webhook_site["/seen"] = build_page("Home")
    webhook_site["/drop"] = lambda request: None
    source = build_spider_source(f"""
        def parse_start_url(self, response):
            yield from self.parse_page(response)
            for url in ("{webhook_site.url}seen", "{webhook_site.url}drop", "{site.url}form"):
                yield Request(url, method="POST", body="x", callback=self.ignore_response, meta=response.meta)

        def ignore_response(self, response):
            pass
    """)
    run = run_crawl_with_settings(source, SPIDER_MODULES="custom", RETRY_TIMES=0)
    assert [
        (request.method, request.body)
        for request in site.requests + webhook_site.requests
        if request.target in ("/seen", "/form")
    ] == [("POST", b"x")] * 2
    assert (run.exit_code, run.titles, run.report.groups) == (0, {"/": "Home"}, [])


def test_audit_uses_edits_from_a_pipeline_that_returns_a_dict(site, run_crawl_with_settings):
    site |= add_home_page({"/a": build_page("A"), "/b": build_page("B"), "/hidden": build_page("C")})
    source = """
        from itemadapter import ItemAdapter

        class AsDict:
            def process_item(self, item):
                edits = {"title": "Same", "indexable": item.title != "C"} if item.title != "Home" else {}
                return ItemAdapter(item).asdict() | edits
    """
    run = run_crawl_with_settings(source, ITEM_PIPELINES={"custom.AsDict": 50})
    assert (run.report.groups, run.report.expected) == ([["/a", "/b"]], {"/hidden": "noindex"})
    assert (run.items["/a"]["depth"], run.items["/hidden"]["indexable"]) == (1, False)


def test_later_pipeline_processes_each_item_once_across_a_resume(site, run_crawl_with_settings):
    site |= build_tree_site(120) | {"/n7": build_page("Hidden", head='<meta name="robots" content="noindex">')}
    first_run = run_crawl_with_settings(
        SUFFIX_PIPELINE_SOURCE, ITEM_PIPELINES={"custom.AppendSuffix": 300}, max_pages=50
    )
    resumed_run = run_crawl_with_settings(
        SUFFIX_PIPELINE_SOURCE,
        ITEM_PIPELINES={"custom.AppendSuffix": 300},
        resume=first_run.output_directory,
        max_pages=500,
    )
    for run, page_count in ((first_run, 50), (resumed_run, 110)):
        assert len(run.titles) == page_count
        assert {title.count("!") for title in run.titles.values()} == {1}
    assert resumed_run.report["duplicates"][0]["title"] == "Node 50"


@pytest.mark.parametrize(
    ("setting", "method"),
    [
        (
            "ITEM_PIPELINES",
            "def process_item(self, item):\n  if item.title == 'C': raise DropItem('no')\n  return item",
        ),
        ("ITEM_PIPELINES", "def process_item(self, item):\n  return {} if item.title == 'C' else item"),
        (
            "SPIDER_MIDDLEWARES",
            "async def process_spider_output(self, response, result):\n"
            "  async for output in result:\n    if getattr(output, 'title', '') != 'C': yield output",
        ),
    ],
    ids=["dropped", "emptied", "filtered"],
)
def test_dropped_item_is_reported_as_unchecked(site, run_crawl_with_settings, setting, method):
    site |= add_home_page({"/c": build_page("C", "/d")}) | {"/d": build_page("D")}
    source = f"from scrapy.exceptions import DropItem\nclass Custom:\n{textwrap.indent(method, '  ')}"
    run = run_crawl_with_settings(source, **{setting: {"custom.Custom": 60}})
    assert (run.exit_code, run.report.unchecked, run.report["pages"]) == (0, {"/c": "dropped"}, 2)


def test_an_idle_handler_may_add_pages(site, run_crawl_with_settings):
    site |= {"/": build_page("Home"), "/late": build_page("Late")}
    source = f"""
        from scrapy import Request, signals
        from scrapy.exceptions import DontCloseSpider

        class IdleExtension:
            @classmethod
            def from_crawler(cls, crawler):
                self = cls()
                self.crawler, self.urls = crawler, ["{site.url}late"]
                crawler.signals.connect(self.spider_idle, signals.spider_idle)
                return self

            def spider_idle(self):
                if self.urls:
                    self.crawler.engine.crawl(Request(self.urls.pop()))
                    raise DontCloseSpider
    """
    run = run_crawl_with_settings(source, EXTENSIONS={"custom.IdleExtension": 0})
    assert (run.titles, run.report["complete"]) == ({"/": "Home", "/late": "Late"}, True)


def test_download_signal_handlers_can_raise_stop_download(site, run_crawl_with_settings):
    site |= add_home_page({"/a": build_page("A"), "/at-headers": build_page("B"), "/at-body": build_page("Secret")})
    source = """
        from scrapy import signals
        from scrapy.exceptions import StopDownload

        class StopExtension:
            @classmethod
            def from_crawler(cls, crawler):
                self = cls()
                crawler.signals.connect(self.on_headers, signals.headers_received)
                crawler.signals.connect(self.on_bytes, signals.bytes_received)
                return self

            def on_headers(self, headers, body_length, request):
                if request.url.endswith("at-headers") and body_length and b"html" in headers["Content-Type"]:
                    raise StopDownload

            def on_bytes(self, data):
                if b"Secret" in data:
                    raise StopDownload(fail=False)
    """
    run = run_crawl_with_settings(source, EXTENSIONS={"custom.StopExtension": 0})
    assert (run.exit_code, set(run.titles)) == (0, {"/", "/a"})
    assert run.report.unchecked == {"/at-headers": "dropped", "/at-body": "dropped"}


def test_two_crawls_in_one_process_share_no_cookie_and_no_error(site, tmp_path):
    site |= {"/one/": MockResponse(build_page("One", "a", "failing"), headers={"Set-Cookie": "one=1; Path=/"})}
    site |= {
        "/one/a": build_page("A"),
        "/one/failing": build_page("F"),
        "/two/": build_page("Two", *map(str, range(30))),
    }
    site |= {f"/two/{n}": build_page(f"Page {n}") for n in range(30)}
    body = site["/two/0"].encode()
    site["/two/0"] = MockResponse(gzip.compress(body), headers={"Content-Encoding": "gzip"})
    script = f"""
        import json
        from scrapy.crawler import AsyncCrawlerProcess
        from titlecrawl.spiders.titles import TitlesSpider

        settings = {{"LOG_ENABLED": False, "ITEM_PIPELINES": {{"tests.support.components.FailingComponent": 90}}}}
        process = AsyncCrawlerProcess(settings | {{"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}})
        crawlers = {{name: process.create_crawler(TitlesSpider) for name in ("one", "two")}}
        for name, crawler in crawlers.items():
            process.crawl(crawler, url=f"{site.url}{{name}}/", out=f"{tmp_path}/{{name}}", cookies=True, rate=50)
        process.start()
        print(json.dumps([crawler.stats.get_stats() for crawler in crawlers.values()], default=str))
    """
    command = [sys.executable, "-c", textwrap.dedent(script)]
    result = subprocess.run(
        command, cwd=PROJECT_ROOT, env=build_environment(), capture_output=True, text=True, timeout=120
    )
    first_stats, second_stats = json.loads(result.stdout.splitlines()[-1])
    assert (first_stats["titlecrawl/exit_status"], second_stats["titlecrawl/exit_status"]) == (2, 0)
    assert "injected" in first_stats["titlecrawl/fault"]
    assert (second_stats["item_scraped_count"], second_stats["finish_reason"], second_stats["request_depth_max"]) == (
        31,
        "finished",
        1,
    )
    assert second_stats["downloader/response_status_count/200"] >= 31
    assert second_stats["httpcompression/response_bytes"] == len(body) * second_stats["httpcompression/response_count"]
    assert {request.headers["Cookie"] for request in site.requests if request.target.startswith("/two/")} == {None}
    assert ParsedReport((tmp_path / "two/report.json").read_text(), site.origin)["complete"]


def test_downloader_middleware_can_refetch_every_page(site, run_crawl_with_settings):
    site |= build_tree_site(60)
    source = """
        class RefetchMiddleware:
            def process_response(self, request, response):
                if "is_refetch" in request.meta:
                    return response
                return request.replace(meta=request.meta | {"is_refetch": True})
    """
    assert len(run_crawl_with_settings(source, DOWNLOADER_MIDDLEWARES={"custom.RefetchMiddleware": 950}).titles) == 60
    assert site.count_requests("/n59") == 2
