"""The audit spider. Run it with `scrapy crawl titles -a url=example.com`."""

import inspect
from collections.abc import AsyncIterator, Iterator
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.link import Link
from scrapy.spiders import Rule

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.html.extract import parse_document
from titlecrawl.core.options import START_OPTIONS
from titlecrawl.core.text import sanitize_for_terminal
from titlecrawl.crawl.bootstrap import get_start_urls, initialize_crawl
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.frontier.links import SiteLinkExtractor
from titlecrawl.crawl.meta import FETCH_RESULT, PARSE_RESULT, build_verbatim_request
from titlecrawl.crawl.parsing.documents import to_document
from titlecrawl.crawl.scrapy_internals import ExtensibleCrawlSpider, is_used_by_scrapy_command
from titlecrawl.items import TitleItem, build_title_item

FOLLOW_ALL_RULE = Rule(SiteLinkExtractor(), callback="parse_page", follow=True)


class TitlesSpider(ExtensibleCrawlSpider):
    """Yields a title item for each HTML page of one site. docs/extending.md shows how to subclass it."""

    name = "titles"
    rules = (FOLLOW_ALL_RULE,)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **arguments: Any) -> Self:
        if is_used_by_scrapy_command(crawler, cls):  # its requests are not an audit
            return super().from_crawler(crawler, *args, **arguments)
        subclass_arguments = {name: arguments.pop(name) for name in list(arguments) if cls._is_subclass_argument(name)}
        spider = super().from_crawler(crawler, *args, **subclass_arguments)
        if spider.start_urls and not arguments.keys() & START_OPTIONS:
            arguments["url"] = spider.start_urls[0]
        try:
            initialize_crawl(crawler, spider, arguments)
        except CannotAudit as error:
            # Scrapy prints a traceback for any other exception type.
            raise SystemExit(sanitize_for_terminal(f"titlecrawl: {error}")) from None
        return spider

    async def start(self) -> AsyncIterator[Any]:
        for url in get_start_urls(self.crawler):
            yield build_verbatim_request(url)
        for url in self.start_urls:
            yield Request(url)

    def parse_start_url(self, response: Response, **kwargs: Any) -> Any:
        return self.parse_page(response)

    def parse_page(self, response: Response) -> Iterator[TitleItem]:
        """Yield the title item of an HTML page, and nothing for a redirect, an error or a non-HTML file."""
        if result := response.meta.get(FETCH_RESULT):
            is_non_indexable = get_context(self.crawler).site.is_declared_non_indexable(result.url, result.page)
            yield build_title_item(result.url, result.page, result.all_links, indexable=not is_non_indexable)
        elif PARSE_RESULT not in response.meta and isinstance(response, HtmlResponse):  # fetched outside the audit
            page = parse_document(to_document(response)).page
            is_non_indexable = page.noindex or page.canonical not in (None, response.url)
            yield build_title_item(response.url, page, None, indexable=not is_non_indexable)

    def parse(self, response: Response, **kwargs: Any) -> Any:
        """Pass `response` to `parse_page` and to the rules. `scrapy parse` calls this."""
        return self.parse_with_rules(response, self.parse_page, kwargs)

    def is_followed_by_rules(self, url: str) -> bool:
        """Return whether a rule matches `url`. This also filters the URLs from sitemaps and directory listings."""
        extractors = (rule.link_extractor for rule in self.rules)
        return FOLLOW_ALL_RULE in self.rules or any(
            not hasattr(extractor, "matches") or extractor.matches(url) for extractor in extractors
        )

    def build_rule_request(self, rule_index: int, link: Link) -> Request:
        rule = self.rules[rule_index]
        if rule is FOLLOW_ALL_RULE:  # a request with only a URL needs no serialization in the queue
            return build_verbatim_request(link.url)
        request = super().build_rule_request(rule_index, link)
        if isinstance(rule.link_extractor, SiteLinkExtractor):  # Scrapy has escaped its URL a second time
            return request.replace(url=link.url, meta={**request.meta, "verbatim_url": True})
        return request

    @classmethod
    def _is_subclass_argument(cls, name: str) -> bool:
        """Return whether a subclass declares `name`. Other names are validated as options, which catches typos."""
        is_attribute = hasattr(cls, name) and not hasattr(TitlesSpider, name)
        return is_attribute or name in inspect.signature(cls.__init__).parameters.keys() - {"self", "a", "kw"}
