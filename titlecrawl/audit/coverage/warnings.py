"""Produces the warnings about the crawl itself, such as interstitials, failed sitemaps and crawl traps."""

from collections import defaultdict
from collections.abc import Iterator

from titlecrawl.audit.coverage import Coverage
from titlecrawl.audit.coverage.exclusions import suggest_exclude_pattern
from titlecrawl.audit.coverage.private_pages import list_possible_private_pages
from titlecrawl.audit.warning import AuditWarning
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.urls.patterns import get_trap_scope
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.probe_results import load_probe_results

MAX_WARNINGS_PER_CODE = 10


def iter_crawl_warnings(crawl: CrawlStore, queries: AuditQueries, coverage: Coverage) -> Iterator[AuditWarning]:
    probe_results, rewrites = load_probe_results(crawl.db), crawl.site.rewrites
    yield from coverage.interstitial_warnings[:MAX_WARNINGS_PER_CODE]
    if error := crawl.db.get_metadata("fault"):
        yield AuditWarning("fault", {"error": error})
    if coverage.has_navigation_skipped_as_state_changing:
        yield AuditWarning("actions", {})
    if private_urls := list_possible_private_pages(crawl):
        yield AuditWarning("private_pages", {"url_count": len(private_urls), "example": min(private_urls)})
    if host := crawl.db.get_metadata("unresolved_host"):
        yield AuditWarning("www_twin", {"host": host})
    if duplicate_host := probe_results.duplicate_host:
        yield AuditWarning("twin_answers", {"duplicate_host": duplicate_host, "host": crawl.site.scope.host})
    if unrendered := next(crawl.urls.iter_by_state(UrlState.NEEDS_BROWSER), None):
        yield AuditWarning("needs_browser", {"reason": unrendered.detail})
    elif reason := probe_results.browser_unavailable_reason:
        yield AuditWarning("render_skipped", {"reason": reason})
    if crawl.config.options.render == "never" and queries.is_mostly_app_shells():
        yield AuditWarning("app_shells", {})
    if hash_route := queries.find_hash_route():
        yield AuditWarning("hash_routes", {"example": hash_route})
    if mapping := crawl.site.rules.rewrites.origin_mapping:
        yield AuditWarning(
            "staging_canonical", {"production_url": mapping.production_url, "local_url": mapping.local_url}
        )
    if rewrites.session_parameters:
        yield AuditWarning("session_ids", {"names": rewrites.session_parameters})
    for rule in crawl.site.rules.dropped_rules:
        yield AuditWarning("rule_dropped", {"rule": rule})
    for sitemap in coverage.failed_sitemaps[:MAX_WARNINGS_PER_CODE]:
        yield AuditWarning("sitemap", sitemap._asdict())
    yield from _iter_trap_warnings(crawl, queries)


def _iter_trap_warnings(crawl: CrawlStore, queries: AuditQueries) -> Iterator[AuditWarning]:
    urls_by_trap = defaultdict(list)
    for url in sorted((row.url for row in crawl.urls.iter_by_state(UrlState.TRAP)), key=lambda url: (len(url), url)):
        urls_by_trap[get_trap_scope(url)].append(url)
    content_urls = queries.list_unique_content_urls() if urls_by_trap else []
    for trap_urls in sorted(urls_by_trap.values(), key=len, reverse=True)[:MAX_WARNINGS_PER_CODE]:
        yield AuditWarning(
            "trap",
            {
                "example": trap_urls[0],
                "url_count": len(trap_urls),
                "exclude": suggest_exclude_pattern(trap_urls, content_urls),
            },
        )
