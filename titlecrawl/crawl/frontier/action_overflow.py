"""Limits the rows in `urls` per command. A shop can link a distinct add-to-cart URL per page and product."""

from collections import Counter

from titlecrawl.core.urls.state_changes import StateChangeKind
from titlecrawl.store.crawl import CrawlStore

MAX_ROWS_PER_COMMAND = 2000  # later URLs are stored in bulk, so the report counts them but does not list them


class ActionOverflowFilter:
    def __init__(self, crawl: CrawlStore) -> None:
        self._site = crawl.site
        self._url_counts = Counter(crawl.action_overflow.count_rows_by_detail())

    def split_links(self, links: list[str]) -> tuple[list[str], list[str]]:
        """Return the `links` that need a row, and those whose command has exceeded MAX_ROWS_PER_COMMAND."""
        remaining_links: list[str] = []
        overflow_links: list[str] = []
        for url in links:
            match = self._site.detect_state_change(url)
            if match and match.kind is StateChangeKind.COMMAND and not self._site.scope.get_excluding_option(url):
                detail = match.detail
                self._url_counts[detail] += 1
                if self._url_counts[detail] > MAX_ROWS_PER_COMMAND:
                    overflow_links.append(url)
                    continue
            remaining_links.append(url)
        return remaining_links, overflow_links
