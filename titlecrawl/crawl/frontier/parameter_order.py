"""Chooses the parameter order under which a deferred URL is fetched.

The choice is made in a sampling round, when the queue is empty. It therefore depends on the set of known URLs, and not
on which link was discovered first.
"""

from titlecrawl.core.fetch_result import UrlState
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.aliases import AliasVerifier
from titlecrawl.crawl.frontier.depths import DepthTracker
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import UrlRow

_UNREQUESTED_STATES = (UrlState.DEFERRED, UrlState.SAMPLED)


class ParameterOrderResolver:
    def __init__(self, crawl: CrawlStore, aliases: AliasVerifier, depths: DepthTracker) -> None:
        self._urls, self._site, self._aliases, self._depths = crawl.urls, crawl.site, aliases, depths

    def is_permutation(self, url: str) -> bool:
        """Return whether `url` has several parameters, and differs from its clean URL at most in their order."""
        return "&" in url and not self._site.canonicalizer.normalize_url(url).applied_rule_count

    def find_requested_variant(self, row: UrlRow) -> UrlRow | None:
        """Return a queued or fetched row that has the clean URL of the permutation `row`."""
        return next((other for other in self._list_variants(row) if other.state not in _UNREQUESTED_STATES), None)

    def list_unrequested_permutations(self, row: UrlRow) -> list[UrlRow]:
        """Return the deferred and sampled rows that differ from `row` only in parameter order."""
        variants = self._list_variants(row)
        return [other for other in variants if other.state in _UNREQUESTED_STATES and self.is_permutation(other.url)]

    def merge_if_trusted(self, row: UrlRow) -> bool:
        """Merge the deferred `row` with a requested variant unless it needs verification. Return whether it did."""
        variant = self.find_requested_variant(row)
        if variant is None:
            return False
        decision = self._aliases.classify_variant(row.url, self._urls.get_key(row.url), variant)
        if decision.sampled_rules:
            self._urls.update(row, rule=decision.sampled_rules)
        if not decision.should_fetch:
            transitions.mark_merged(self._urls, row, variant.url)
            self._depths.decrease_depth(variant, row.depth, row.found_on)
        return not decision.should_fetch

    def _list_variants(self, row: UrlRow) -> list[UrlRow]:
        """Return the other unmerged rows with the clean URL of `row`, in rank order, if `row` is a permutation."""
        if not self.is_permutation(row.url):
            return []
        clean_url = self._urls.get_key(row.url).clean_url
        variants = self._urls.list_other_variants(row)
        return sorted(
            (other for other in variants if self._urls.get_key(other.url).clean_url == clean_url),
            key=lambda other: self._aliases.rank_url(other.url),
        )
