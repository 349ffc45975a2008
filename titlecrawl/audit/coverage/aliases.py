"""Lists the URL variants that were treated as aliases of another URL."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from titlecrawl.core.canonical import NormalizedUrl
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.store.crawl import CrawlStore

PAGE_CACHE_ENTRY_COUNT = 20_000
QUERY_CACHE_ENTRY_COUNT = 1000


class Alias(NamedTuple):
    url: str
    same_as: str
    rule: str
    verified: bool  # requests confirmed its rules, on this URL or on other samples


def find_aliases(crawl: CrawlStore) -> Iterator[Alias]:
    """Yield the aliases of `crawl`, unordered and possibly repeated."""
    canonicalizer, normalize_url = crawl.site.canonicalizer, crawl.site.canonicalizer.normalize_url
    verified_rows = crawl.urls.iter_by_state(UrlState.ALIAS) if crawl.config.options.verify_aliases else ()
    verified_rules = {
        rule
        for row in verified_rows
        for rule in normalize_url(row.url).get_differing_rules(normalize_url(row.target or row.url))
    }

    @lru_cache(maxsize=PAGE_CACHE_ENTRY_COUNT)  # one page can have thousands of variants
    def resolve_target(variant_url: str) -> tuple[str, NormalizedUrl]:
        """Return the final URL of `variant_url`, and the normalized URL to compare: its own, if it redirects."""
        final_row = crawl.urls.find_final_row(variant_url)
        same_as = final_row.url if final_row else variant_url
        return same_as, normalize_url(
            same_as if normalize_url(same_as).canonical_url == normalize_url(variant_url).canonical_url else variant_url
        )

    def describe_rules(rules: list[str]) -> tuple[str, bool]:
        return ", ".join(rules), verified_rules.issuperset(rules)

    for row in crawl.urls.iter_by_state(UrlState.ALIAS, UrlState.MERGED):
        same_as, normalized_target = resolve_target(row.target or row.url)
        yield Alias(row.url, same_as, *describe_rules(normalize_url(row.url).get_differing_rules(normalized_target)))
    get_query_rules = lru_cache(maxsize=QUERY_CACHE_ENTRY_COUNT)(canonicalizer.get_rules_removing_query)
    describe_query_rules = lru_cache(maxsize=QUERY_CACHE_ENTRY_COUNT)(
        lambda query: describe_rules(sorted(get_query_rules(query)))
    )
    for _, links in crawl.pages.iter_tracked_links():
        for url in links:
            base_url, _, query = url.partition("?")
            same_as, normalized_target = resolve_target(base_url)
            if url == same_as or not get_query_rules(query):
                continue
            if same_as == base_url:  # the common case: only the query differs
                yield Alias(url, same_as, *describe_query_rules(query))
            else:
                normalized_url = normalize_url(base_url)._replace(
                    applied_rules=normalize_url(base_url).applied_rules | get_query_rules(query)
                )
                yield Alias(url, same_as, *describe_rules(normalized_url.get_differing_rules(normalized_target)))
