"""The objects that the Scrapy components of one crawl share.

Scrapy passes a component nothing but the crawler, so `from_crawler` calls `get_context` and takes the fields it uses.
`context_factory.build_context` builds them. A shared object's attributes are assigned only by its own methods.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, cast

from scrapy.crawler import Crawler

if TYPE_CHECKING:  # most of these modules import this one
    from titlecrawl.audit.config import AuditConfig
    from titlecrawl.core.redaction import Redactor
    from titlecrawl.core.site import Site
    from titlecrawl.crawl.destination import ReportDestination
    from titlecrawl.crawl.downloader.http_handler import HttpClient
    from titlecrawl.crawl.downloader.rate_limiter import RateLimiter
    from titlecrawl.crawl.frontier.local import Frontier
    from titlecrawl.crawl.frontier.updater import CrawlDbUpdater
    from titlecrawl.crawl.middlewares.item_tracking import ItemTracker
    from titlecrawl.crawl.parsing.pool import ParserPool
    from titlecrawl.crawl.parsing.rendering import BrowserStatus
    from titlecrawl.crawl.probes.prober import Prober
    from titlecrawl.crawl.status import CrawlStatus
    from titlecrawl.store.crawl import CrawlStore
    from titlecrawl.store.static_site import StaticSite

_CRAWLER_ATTRIBUTE = "titlecrawl_context"


@dataclass(frozen=True, kw_only=True, slots=True)
class CrawlContext:
    site: Site
    static_site: StaticSite | None  # set only with the option `folder`
    audit_config: AuditConfig
    destination: ReportDestination
    redactor: Redactor
    status: CrawlStatus

    store: CrawlStore
    updater: CrawlDbUpdater
    frontier: Frontier
    item_tracker: ItemTracker

    # The first call creates the client, because add-ons may change its settings after the context is built.
    get_http_client: Callable[[], HttpClient]
    rate_limiter: RateLimiter
    parser_pool: ParserPool
    prober: Prober
    browser_status: BrowserStatus
    declared_sitemaps: dict[str, list[str]]  # sitemap URLs by origin; only RobotsTxtMiddleware writes it


def attach_context(crawler: Crawler, context: CrawlContext) -> None:
    setattr(crawler, _CRAWLER_ATTRIBUTE, context)


def get_context(crawler: Crawler) -> CrawlContext:
    return cast(CrawlContext, getattr(crawler, _CRAWLER_ATTRIBUTE))
