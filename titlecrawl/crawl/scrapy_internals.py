"""Every access to Scrapy's private or undocumented attributes. Review this module when upgrading Scrapy.

downloader/downloaders.py, which subclasses Scrapy's `Downloader`, also depends on the attributes that it inherits.
"""

from typing import Any

from pydispatch.dispatcher import getAllReceivers
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse
from scrapy.link import Link
from scrapy.spiders import CrawlSpider


class ExtensibleCrawlSpider(CrawlSpider):
    """A CrawlSpider with a public hook for building requests, whose rules may leave a request's callback unset."""

    def build_rule_request(self, rule_index: int, link: Link) -> Request:
        """Return the request for a `link` that the rule at `rule_index` extracted."""
        return super()._build_request(rule_index, link)

    def _build_request(self, rule_index: int, link: Link) -> Request:
        return self.build_rule_request(rule_index, link)

    def _parse(self, response: Response, **kwargs: Any) -> Any:
        """Handle a request with no callback. CrawlSpider would treat each one as a start request."""
        return self.parse(response, **kwargs) if response.meta.get("depth") else super()._parse(response, **kwargs)


def is_used_by_scrapy_command(crawler: Crawler, spider_class: type[Spider]) -> bool:
    """Return whether `scrapy shell`, `fetch` or `parse` is creating the spider for requests of its own."""
    return crawler.settings.frozen or spider_class.start.__module__.startswith("scrapy.commands")


def wake_engine(crawler: Crawler) -> None:
    """Make the engine poll the scheduler now, instead of after the next response or its 5 s heartbeat.

    The only public way is to schedule a request, which every receiver of `request_scheduled` would see.
    """
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def is_scraper_idle(crawler: Crawler) -> bool:
    slot = crawler.engine.scraper.slot
    return bool(slot and slot.is_idle())


def list_item_pipelines(crawler: Crawler) -> list[Any]:
    """Return the pipeline instances in the order in which they process an item."""
    return list(crawler.engine.scraper.itemproc.middlewares)


def has_signal_receivers(crawler: Crawler, signal: object) -> bool:
    return any(getAllReceivers(crawler.signals.sender, signal))


def get_declared_encoding(response: TextResponse) -> str | None:
    """Return the encoding that a byte order mark, a header or the markup declares, without running detection."""
    return response._declared_encoding()
