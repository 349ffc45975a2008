"""Fetches and enforces robots.txt according to RFC 9309."""

import asyncio
import re
from typing import NamedTuple, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from titlecrawl.core import urls
from titlecrawl.core.site import Site
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.downloader.errors import (
    NetworkError,
    NetworkErrorKind,
    ResponseTooLargeError,
    RobotsDisallowedError,
)
from titlecrawl.crawl.downloader.rate_limiter import RateLimiter
from titlecrawl.crawl.downloader.redirects import follow_redirects
from titlecrawl.crawl.meta import ENTRY, build_internal_request
from titlecrawl.crawl.middlewares.robotstxt_rules import RobotsTxtRules
from titlecrawl.crawl.status import CrawlStatus, CrawlStopping

MAX_REDIRECTS = 5  # RFC 9309, 2.3.1.2

_ROBOTS_TXT_PATH_PATTERN = re.compile(r"robots|\.txt$")


class RobotsTxtResult(NamedTuple):
    rules: RobotsTxtRules | None = None
    status: int | None = None  # a 5xx disallows all URLs (2.3.1.4); Google treats 429 the same
    error: NetworkError | None = None


class RobotsTxtMiddleware:
    """Rejects disallowed requests. With `robots=false`, robots.txt is still fetched for its sitemap URLs."""

    def __init__(
        self,
        crawler: Crawler,
        site: Site,
        rate_limiter: RateLimiter,
        status: CrawlStatus,
        declared_sitemaps: dict[str, list[str]],
    ) -> None:
        self._crawler, self._site, self._status = crawler, site, status
        self._rate_limiter, self._declared_sitemaps = rate_limiter, declared_sitemaps
        self._options = site.config.options
        self._user_agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or self._options.user_agent
        self._tasks_by_origin: dict[str, asyncio.Task[RobotsTxtResult | None]] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        context = get_context(crawler)
        return cls(crawler, context.site, context.rate_limiter, context.status, context.declared_sitemaps)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt") or not (
            self._options.robots or self._needs_declared_sitemaps(request)
        ):
            return
        if not request.url.startswith("http"):
            return
        origin = urls.get_origin(request.url + "/")
        if origin not in self._tasks_by_origin:
            self._tasks_by_origin[origin] = self._status.spawn(self._load(origin))
        task = self._tasks_by_origin[origin]
        result = task.result() if task.done() else await asyncio.shield(task)
        if result is None:
            raise CrawlStopping
        if not self._options.robots:
            return
        if result.error:
            raise NetworkError(NetworkErrorKind.ROBOTS_TXT, result.error)
        if result.status or (result.rules and not result.rules.is_allowed(request.url)):
            raise RobotsDisallowedError(result.status)

    def _needs_declared_sitemaps(self, request: Request) -> bool:
        entry = request.meta.get(ENTRY)
        return entry is not None and entry.depth == 0 and self._site.mode.reads_sitemaps

    async def _load(self, origin: str) -> RobotsTxtResult | None:
        """Fetch and parse the robots.txt of `origin`. Return None if the crawl is stopping."""
        request = build_internal_request(f"{origin}/robots.txt", {"dont_obey_robotstxt": True})
        try:
            response = await follow_redirects(
                self._crawler.engine.download_async, request, self._filter_redirect_url, MAX_REDIRECTS
            )
            result = self._parse_response(origin, response)
        except NetworkError as error:
            result = RobotsTxtResult(error=error)
        except ResponseTooLargeError:
            result = RobotsTxtResult()
        except Exception:
            if self._status.is_stopping:
                return None
            raise
        is_start_origin = origin == urls.get_origin(self._site.scope.start_url) and self._site.mode.has_start_page
        if is_start_origin and self._options.robots and (result.error or result.status):
            self._status.stop(_describe_robots_failure(origin, result))
            return None
        return result

    def _filter_redirect_url(self, target: str) -> str | None:
        """Return `target` if a robots.txt redirect may be followed there, else None.

        Another host's robots.txt is allowed. Its login page and a preview's production site are not.
        """
        origin_mapping = self._site.rewrites.origin_mapping
        if origin_mapping and origin_mapping.is_production_url(target):
            return None
        return (
            target
            if self._site.scope.has_host(target) or _ROBOTS_TXT_PATH_PATTERN.search(urls.get_path(target))
            else None
        )

    def _parse_response(self, origin: str, response: Response) -> RobotsTxtResult:
        if response.status >= 500 or response.status == 429:
            return RobotsTxtResult(status=response.status)
        if not 200 <= response.status < 300:
            return RobotsTxtResult()
        rules = RobotsTxtRules(response.body, self._user_agent)
        self._declared_sitemaps[origin] = list(
            filter(None, (urls.resolve_url(url, response.url) for url in rules.sitemaps))
        )
        if self._options.robots and self._site.scope.has_host(origin + "/"):
            self._rate_limiter.apply_crawl_delay(rules.crawl_delay)
        return RobotsTxtResult(rules)


def _describe_robots_failure(origin: str, result: RobotsTxtResult) -> str:
    if result.error is None:
        return (
            f"{origin}/robots.txt returned HTTP {result.status}, which disallows all URLs. "
            "Set robots=false to ignore it."
        )
    if result.error.kind is NetworkErrorKind.DNS_FAILURE and "." not in origin:
        return f"Cannot reach {origin}: {result.error}. If you meant a directory, it does not exist."
    hint = " If only robots.txt fails, set robots=false to ignore it." if result.error.has_reached_server else ""
    return f"Cannot reach {origin}: {result.error}.{hint}"
