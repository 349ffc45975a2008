"""Builds the `CrawlContext` of a crawl."""

from functools import cache, partial

from scrapy.crawler import Crawler

from titlecrawl.audit.config import AuditConfig
from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.redaction import Redactor
from titlecrawl.core.secrets import Secrets
from titlecrawl.crawl.context import CrawlContext
from titlecrawl.crawl.destination import ReportDestination
from titlecrawl.crawl.downloader.bodies import BodyReader
from titlecrawl.crawl.downloader.http_handler import HttpClient
from titlecrawl.crawl.downloader.rate_limiter import RateLimiter
from titlecrawl.crawl.frontier.fingerprinter import CanonicalFingerprinter
from titlecrawl.crawl.frontier.local import Frontier
from titlecrawl.crawl.frontier.updater import CrawlDbUpdater
from titlecrawl.crawl.meta import build_verbatim_request
from titlecrawl.crawl.middlewares.item_tracking import ItemTracker
from titlecrawl.crawl.parsing.pool import ParserPool
from titlecrawl.crawl.parsing.rendering import BrowserStatus
from titlecrawl.crawl.probes.prober import Prober
from titlecrawl.crawl.redaction import build_redactor
from titlecrawl.crawl.scrapy_internals import wake_engine
from titlecrawl.crawl.status import CrawlStatus
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.database import Database
from titlecrawl.store.static_site import StaticSite


def build_context(
    crawler: Crawler,
    db: Database,
    config: CrawlConfig,
    audit_config: AuditConfig,
    destination: ReportDestination,
    secrets: Secrets,
    parser_pool: ParserPool | None = None,
) -> CrawlContext:
    """Build the shared objects for the crawl in `db`. Unless `parser_pool` is given, start a parser process."""
    settings, options, start_url = crawler.settings, config.options, config.start_urls[0]
    static_site = StaticSite(options.folder, start_url) if options.folder else None
    store = _build_store(db, config)
    updater = CrawlDbUpdater(store)
    redactor = build_redactor(options, start_url, secrets.headers)
    status = CrawlStatus(crawler, redactor)
    frontier, rate_limiter = _build_frontier(crawler, store, updater, status, redactor)
    parser_pool = parser_pool or ParserPool(settings.getfloat("TITLECRAWL_PARSE_SECONDS"), redactor)
    return CrawlContext(
        site=store.site,
        static_site=static_site,
        audit_config=audit_config,
        destination=destination,
        redactor=redactor,
        status=status,
        store=store,
        updater=updater,
        frontier=frontier,
        item_tracker=ItemTracker(frontier),
        get_http_client=cache(lambda: HttpClient(store.site, secrets, BodyReader(crawler), crawler.settings, redactor)),
        rate_limiter=rate_limiter,
        parser_pool=parser_pool,
        prober=Prober(crawler, store.site, parser_pool),
        browser_status=BrowserStatus(),
        declared_sitemaps={},
    )


def _build_store(db: Database, config: CrawlConfig) -> CrawlStore:
    """Return a store that identifies URLs with Scrapy's request fingerprinter."""

    def compute_fingerprint(url: str) -> bytes:
        return fingerprinter.fingerprint(build_verbatim_request(url))

    store = CrawlStore(db, config, compute_fingerprint)
    fingerprinter = CanonicalFingerprinter(store.site)
    return store


def _build_frontier(
    crawler: Crawler, store: CrawlStore, updater: CrawlDbUpdater, status: CrawlStatus, redactor: Redactor
) -> tuple[Frontier, RateLimiter]:
    """Return the frontier and its rate limiter. With the option `redis`, all workers of the job share both."""
    options = store.config.options
    if not options.redis:
        return Frontier(store.db, updater, status, redactor), RateLimiter(options.rate)

    # Imported here so that a local crawl does not load the Redis library.
    from titlecrawl.crawl.frontier.distributed import RedisFrontier
    from titlecrawl.crawl.frontier.redis_client import RedisJobClient, RedisRateLimiter

    client = RedisJobClient(options, status, crawler.settings.getfloat("TITLECRAWL_REDIS_TIMEOUT"))
    rate_limiter = RedisRateLimiter(options.rate, client)
    frontier = RedisFrontier(store, updater, status, redactor, client, rate_limiter, partial(wake_engine, crawler))
    return frontier, rate_limiter
