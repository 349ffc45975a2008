"""Writes redirects to crawl.db, and adds their targets to the frontier."""

from collections.abc import Callable

from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.urls.scope import has_non_html_extension
from titlecrawl.core.urls.state_changes import is_same_resource
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.aliases import AliasVerifier
from titlecrawl.crawl.frontier.filters import LinkSource
from titlecrawl.crawl.frontier.site_rules import SiteRuleUpdater
from titlecrawl.crawl.frontier.trap_scores import get_stored_score
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import UrlRow


class RedirectRecorder:
    def __init__(
        self,
        crawl: CrawlStore,
        aliases: AliasVerifier,
        site_rules: SiteRuleUpdater,
        add_target: Callable[[str, LinkSource], UrlRow],
        on_queue_change: Callable[[], None],
    ) -> None:
        self._urls, self._pages, self._site, self._mode = crawl.urls, crawl.pages, crawl.site, crawl.config.mode
        self._aliases, self._site_rules = aliases, site_rules
        self._add_target, self._on_queue_change = add_target, on_queue_change

    def record_unfollowed_redirect(self, row: UrlRow, target: str, status: int | None) -> None:
        """Record that `row` redirects to `target`, which the downloader did not request."""
        self._record_redirect(row, target, status)
        self._mark_redirect_loop(row)
        self._site_rules.drop_rules(self._aliases.compare_redirect(row, target))

    def resolve_final_row(self, row: UrlRow, url: str) -> UrlRow | None:
        """Return the row of `url`, to which the downloader followed redirects, or None if it is already crawled."""
        if self._urls.get_key(row.url) == self._urls.get_key(url):
            self._urls.update(row, url=url)
            return row._replace(url=url)
        self._site_rules.drop_rules(self._aliases.compare_redirect(row, url))
        target = self._record_redirect(row, url)
        if target is None or target.state in (UrlState.PAGE, UrlState.ALIAS):
            return None
        self._on_queue_change()
        return self._urls.get(target.id)

    def _record_redirect(self, row: UrlRow, target: str, status: int | None = None) -> UrlRow | None:
        """Record that `row` redirects to `target`, and return the row of `target` if it is followed."""
        scope = self._site.scope
        is_start = row.depth == 0 and self._mode.has_start_page
        if is_start and not self._pages.count and scope.is_allowed_start_redirect(target):
            self._site_rules.add_start_redirect(target)
        is_in_scope = self._site.scope.contains(target)
        can_follow = transitions.mark_redirect(self._urls, row, target, status, is_in_scope=is_in_scope)
        if not can_follow or (has_non_html_extension(target) and not is_start):
            return None
        is_start = is_start and not self._site.detect_state_change(target)
        source = LinkSource(row.depth, row.found_on, row.redirect_count + 1, get_stored_score(row), is_start)
        if (row.in_sitemap or self._mode.seeds_from_list) and is_same_resource(row.url, target):
            source = source._replace(is_listed_variant=True)
        target_row = self._add_target(target, source)
        # A redirect target is never sampled, since it determines what `row` is. Nor does it stay merged with a URL
        # variant that gave no page, since the server named this exact URL.
        should_requeue = target_row.state in (UrlState.DEFERRED, UrlState.SAMPLED) or (
            target_row.state == UrlState.MERGED
            and self._urls.get_redirect_chain(target)[-1].state not in (UrlState.QUEUED, UrlState.PAGE)
        )
        return transitions.requeue_url(self._urls, target_row) if should_requeue else target_row

    def _mark_redirect_loop(self, row: UrlRow) -> None:
        redirect_chain = self._urls.get_redirect_chain(row.url)
        last_row = redirect_chain[-1]
        if (
            last_row.state == UrlState.REDIRECT
            and last_row.target
            and self._urls.get_key(last_row.target) == self._urls.get_key(row.url)
        ):
            transitions.mark_redirect_loop(self._urls, redirect_chain)
