"""Baseline: the textbook CrawlSpider. Usage: python stock_scrapy.py URL OUT.jsonl"""

import sys
from urllib.parse import urlsplit

from scrapy.crawler import CrawlerProcess
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

url, feed_path = sys.argv[1:]


class TitlesSpider(CrawlSpider):
    name = "stock"
    start_urls = (url,)
    allowed_domains = (urlsplit(url).hostname,)
    rules = (Rule(LinkExtractor(allow_domains=urlsplit(url).netloc), callback="parse_start_url", follow=True),)

    def parse_start_url(self, response):
        if hasattr(response, "encoding"):
            yield {"url": response.url, "title": response.css("title::text").get()}


process = CrawlerProcess(
    {
        "FEEDS": {feed_path: {"format": "jsonlines", "overwrite": True}},
        "LOG_LEVEL": "ERROR",
        "CONCURRENT_REQUESTS_PER_DOMAIN": 16,
        "TELNETCONSOLE_ENABLED": False,
        "REMOTE_CONTROL_ENABLED": False,
    }
)
process.crawl(TitlesSpider)
process.start()
