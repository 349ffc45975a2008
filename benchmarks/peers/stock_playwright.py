"""Peer: a textbook scrapy-playwright spider that waits for network idle. Usage: stock_playwright.py URL OUT.jsonl"""

import shutil
import sys

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Request, Rule

url, feed_path = sys.argv[1:]
PLAYWRIGHT_META = {"playwright": True, "playwright_page_goto_kwargs": {"wait_until": "networkidle"}}


def enable_rendering(request, response):
    request.meta.update(PLAYWRIGHT_META)
    return request


class TitlesSpider(CrawlSpider):
    name = "stock"
    rules = (Rule(LinkExtractor(), callback="parse_start_url", follow=True, process_request=enable_rendering),)

    async def start(self):
        yield Request(url, meta=PLAYWRIGHT_META)

    def parse_start_url(self, response):
        yield {"url": response.url, "title": response.css("title::text").get()}


process = CrawlerProcess(
    {
        "FEEDS": {feed_path: {"format": "jsonlines", "overwrite": True}},
        "DOWNLOAD_HANDLERS": {"http": "scrapy_playwright.handler.ScrapyPlaywrightDownloadHandler"},
        "PLAYWRIGHT_LAUNCH_OPTIONS": {"executable_path": shutil.which("chromium")},
        "LOG_LEVEL": "ERROR",
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
)
process.crawl(TitlesSpider)
process.start()
