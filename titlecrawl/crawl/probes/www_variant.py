"""Detects a site that is served both with and without `www.`, so that each page has two URLs."""

from titlecrawl.core import urls
from titlecrawl.core.words.domains import SECOND_LEVEL_DOMAINS
from titlecrawl.crawl.probes.prober import Prober
from titlecrawl.store.crawl import CrawlStore

TIMEOUT_SECONDS = 5


async def probe_www_variant(prober: Prober, crawl: CrawlStore) -> str | None:
    """Return the www variant of the host if it serves the start page with no redirect, canonical or noindex."""
    host, start_page = crawl.site.scope.host, crawl.pages.get_start_page()
    if start_page is None or crawl.site.rewrites.origin_mapping or not _can_have_www_variant(host):
        return None
    variant_host = urls.get_www_variant(host)
    response = await prober.fetch(
        start_page.url.replace(host, variant_host, 1),
        should_follow_redirects=False,
        dont_obey_robotstxt=True,
        download_timeout=TIMEOUT_SECONDS,
    )
    page = response.page
    if page is None or page.noindex or page.title != start_page.page.title:
        return None
    return None if page.canonical and urls.get_hostname(page.canonical) == host else variant_host


def _can_have_www_variant(host: str) -> bool:
    labels = host.split(".")
    is_apex_domain = len(labels) == 2 or (len(labels) == 3 and labels[1] in SECOND_LEVEL_DOMAINS)
    return (is_apex_domain or labels[0] == "www") and not urls.is_localhost_or_ip(host)
