"""Changes the site's URL normalization during a crawl, and updates the rows that depend on it."""

from collections.abc import Callable

from titlecrawl.core.fetch_result import UrlState
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.discovery import UrlDiscovery
from titlecrawl.crawl.frontier.filters import LinkSource
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import UrlRow


class SiteRuleUpdater:
    def __init__(self, crawl: CrawlStore, discovery: UrlDiscovery, on_queue_change: Callable[[], None]) -> None:
        self._crawl, self._urls, self._pages, self._site = crawl, crawl.urls, crawl.pages, crawl.site
        self._discovery, self._on_queue_change = discovery, on_queue_change

    def add_start_redirect(self, target: str) -> None:
        """Move the site to `target`, to which the start URL redirects."""
        self._crawl.update_site_rules(start_redirects=(*self._site.rules.start_redirects, target))
        self._rebuild_url_keys(self._urls.list_all())

    def drop_rules(self, rules: list[str]) -> None:
        """Stop applying the disproved normalization `rules`, and queue the URLs that they merged."""
        if not rules:
            return
        self._crawl.update_site_rules(dropped_rules=tuple(sorted({*self._site.rules.dropped_rules, *rules})))
        self._rebuild_url_keys(self._urls.list_with_applied_rules())
        for page_id, links in list(self._pages.iter_tracked_links()):
            if page_row := self._urls.get(page_id):
                row_ids = self._discovery.add_urls(self.select_untrusted_links(links), LinkSource.from_page(page_row))
                self._pages.add_links(page_id, row_ids)

    def select_untrusted_links(self, tracked_links: list[str]) -> list[str]:
        """Return the `tracked_links` whose query the remaining rules no longer remove."""
        get_rules = self._site.canonicalizer.get_rules_removing_query
        return [url for url in tracked_links if not get_rules(url.partition("?")[2])]

    def _rebuild_url_keys(self, rows: list[UrlRow]) -> None:
        """Recompute the keys of `rows`, and queue each alias whose fingerprint now differs from its target's."""
        for row in rows:
            self._urls.update(row, **self._urls.get_key(row.url)._asdict())
        self._urls.refresh_shared_fingerprints()
        get_fingerprint = self._site.canonicalizer.fingerprint
        for row in list(self._urls.iter_by_state(UrlState.ALIAS, UrlState.MERGED)):
            if row.target and get_fingerprint(row.url) != get_fingerprint(row.target):
                transitions.requeue_url(self._urls, row)
        self._on_queue_change()
