"""The spider's callback and rule, on responses that scrapy-mock replays from tests/fixtures/cassettes."""

import asyncio

import pytest
import vcr
from scrapy import Request
from scrapy.crawler import Crawler

from tests.support.commands import PROJECT_ROOT
from tests.support.in_process import ORIGIN, InProcessCrawl
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.crawl.frontier.fingerprinter import CanonicalFingerprinter
from titlecrawl.spiders.titles import TitlesSpider


@pytest.fixture(scope="session")
def vcr_settings():
    return vcr.VCR(cassette_library_dir=str(PROJECT_ROOT / "tests/fixtures/cassettes"), record_mode="none")


@pytest.fixture(autouse=True)
def disable_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


def crawl_response(response):
    """Crawl a site that consists of `response`, and return the store."""
    return InProcessCrawl({response.url.removeprefix(ORIGIN): response.body}, url=response.url).store


@pytest.mark.parametrize("url", [f"{ORIGIN}/tables/walnut"], ids=["product"])
def test_page_yields_an_item_and_the_rule_requests(response):
    crawler = Crawler(TitlesSpider)
    crawler.settings.freeze()  # as in `scrapy shell`, which does not start an audit

    async def collect_outputs():
        return [output async for output in TitlesSpider.from_crawler(crawler).parse(response)]

    item, *requests = asyncio.run(collect_outputs())
    assert (item.title, item.h1, item.lang) == ("Café table in walnut | Oak Shop", "Café table", "en")
    assert (item.canonical, item.indexable) == (f"{ORIGIN}/tables/", False)
    assert [request.url.partition("#")[0] for request in requests] == [
        f"{ORIGIN}/index.html",
        f"{ORIGIN}/tables/oak?utm_source=x",
    ]
    fingerprint = CanonicalFingerprinter(crawl_response(response).site).fingerprint
    assert fingerprint(requests[0]) == fingerprint(Request("http://www.shop.test/")) != fingerprint(requests[1])
    assert fingerprint(requests[0]) != fingerprint(requests[0].replace(method="POST"))


@pytest.mark.parametrize("url", [f"{ORIGIN}/old"], ids=["refresh"])
def test_instant_meta_refresh_is_recorded_as_a_redirect(response):
    row = crawl_response(response).urls.find(response.url)
    assert (row.state, row.target) == (UrlState.REDIRECT, f"{ORIGIN}/new")


@pytest.mark.parametrize("url", [f"{ORIGIN}/app"], ids=["shell"])
def test_app_shell_requires_rendering(response):
    assert crawl_response(response).urls.find(response.url).state == UrlState.NEEDS_BROWSER
