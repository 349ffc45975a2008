"""Counts inlinks from the complete link graph, so that the counts do not depend on the crawl order."""

from collections import Counter, defaultdict
from functools import cached_property
from typing import NamedTuple

from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.urls.variants import is_compound_query
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.page_results import PageResultStore
from titlecrawl.store.urls import FORWARDING_STATES

MAX_LISTED_INLINKS = 5


class Inlinks(NamedTuple):
    counts: Counter[int]
    source_page_ids: dict[int, list[int]]  # the indexable pages nearest to the start


class LinkGraph:
    """Attributes a link to a redirect or an alias to its final URL."""

    def __init__(self, crawl: CrawlStore, queries: AuditQueries, page_results: PageResultStore) -> None:
        self._urls, self._queries, self._page_results = crawl.urls, queries, page_results

    @cached_property
    def inlink_counts(self) -> Counter[int]:
        """The number of other indexable pages that link each duplicate.

        Links to a redirect are not counted, nor are links from parameter combinations, which may have been sampled.
        """
        excluded_ids = self._page_results.get_non_indexable_ids()
        excluded_ids.update(page_id for page_id, url in self._queries.iter_query_urls() if is_compound_query(url))
        final_ids = self._map_to_final_ids(
            {page_id for _, page_id in self._page_results.iter_duplicate_ids_by_section()},
            UrlState.ALIAS,
            UrlState.MERGED,
        )
        counts: Counter[int] = Counter()
        for page_id, linked_ids in self._queries.iter_outlinks():
            if page_id not in excluded_ids:
                counts.update(set(filter(None, map(final_ids.get, linked_ids))) - {page_id})
        return counts

    @cached_property
    def mean_inlinks_by_section(self) -> dict[str, float]:
        """The mean inlink count of the duplicates in each section."""
        counts = defaultdict(list)
        for section, page_id in self._page_results.iter_duplicate_ids_by_section():
            counts[section].append(self.inlink_counts[page_id])
        return defaultdict(
            float, {section: sum(section_counts) / len(section_counts) for section, section_counts in counts.items()}
        )

    def get_inlinks(self, row_ids: set[int]) -> Inlinks:
        """Return the inlinks of `row_ids` from other pages, including links to the URLs that forward to them."""
        final_ids = self._map_to_final_ids(row_ids, *FORWARDING_STATES)
        inlinks = Inlinks(Counter(), defaultdict(list))
        for page_id, linked_ids in self._queries.iter_outlinks() if row_ids else ():
            for row_id in {final_ids[linked_id] for linked_id in final_ids.keys() & linked_ids} - {page_id}:
                inlinks.counts[row_id] += 1
                if inlinks.counts[row_id] <= MAX_LISTED_INLINKS:
                    inlinks.source_page_ids[row_id].append(page_id)
        return inlinks

    def _map_to_final_ids(self, row_ids: set[int], *states: UrlState) -> dict[int, int]:
        """Map each of `row_ids`, and each URL that reaches one only through `states`, to the final ID."""
        final_ids = {row_id: row_id for row_id in row_ids}
        for row in self._urls.iter_by_state(*states) if row_ids else ():
            *steps, final_row = self._urls.get_redirect_chain(row.url)
            if final_row.id in row_ids and all(step.state in states for step in steps):
                final_ids.setdefault(row.id, final_row.id)
        return final_ids
