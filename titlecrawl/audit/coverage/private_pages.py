"""Finds the URLs that were skipped because they return no page without credentials. Some may be private pages."""

from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.urls.patterns import list_route_patterns
from titlecrawl.core.urls.state_changes import StateChangeKind, StateChangeMatch, has_state_change_kind
from titlecrawl.store.crawl import CrawlStore


def list_possible_private_pages(crawl: CrawlStore) -> list[str]:
    """Return the refused URLs, and those that were not requested because their URL pattern had been refused."""
    if not crawl.config.is_authenticated:
        return []
    refused_urls, pattern_details = [], set[str]()
    for row in crawl.urls.iter_by_state(UrlState.ACTION):
        if has_state_change_kind(row.detail, StateChangeKind.ANONYMOUS):
            refused_urls.append(row.url)
            patterns = list_route_patterns(row.url, row.found_on)
            pattern_details.update(StateChangeMatch(StateChangeKind.REDIRECT, pattern).detail for pattern in patterns)
    skipped_rows = crawl.urls.iter_by_state(UrlState.ACTION) if pattern_details else ()
    return refused_urls + [row.url for row in skipped_rows if row.detail in pattern_details]
