"""Decides whether a former duplicate now has a redirect or a canonical to an unrelated page."""

from titlecrawl.audit.deployment.baseline_crawl import BaselineCrawl
from titlecrawl.audit.deployment.observations import GONE_STATUSES, UrlObserver
from titlecrawl.audit.interstitials import is_possible_interstitial
from titlecrawl.core import urls
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.variants import is_parameter_variant
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord


class TargetChecker:
    def __init__(self, crawl: CrawlStore, observer: UrlObserver, baseline_crawl: BaselineCrawl | None) -> None:
        self._crawl, self._observer, self._baseline_crawl = crawl, observer, baseline_crawl

    def find_unrelated_target(self, url: str, title: str, advised_url: str | None, *, is_grouped: bool) -> str | None:
        """Return "redirected" or "canonicalised" if `url`, which had `title`, now leads to an unrelated page.

        `advised_url` is the target that the baseline advised, and `is_grouped` is whether `url` is still a duplicate.
        """
        observation = self._observer.get_observation(url)
        if observation is None or (target_url := observation.target_url) is None:
            return None
        if observation.canonical and self._is_old_canonical(url, observation.canonical, is_grouped=is_grouped):
            return None
        if self._is_related(url, title, target_url, advised_url):
            return None
        return "redirected" if observation.redirect_url else "canonicalised"

    def _is_old_canonical(self, url: str, canonical: str, *, is_grouped: bool) -> bool:
        """Return whether `canonical` predates the baseline. A baseline file does not say, so a duplicate's may."""
        if self._baseline_crawl is None:
            return is_grouped
        before = self._baseline_crawl.get_observation(url)
        return before is not None and before.canonical == canonical

    def _is_related(self, url: str, title: str, target_url: str, advised_url: str | None) -> bool:
        final_row = self._crawl.urls.find_final_row(target_url)
        if final_row and (final_row.state == UrlState.REDIRECT_LOOP or final_row.status in GONE_STATUSES):
            return False
        final_url = final_row.url if final_row else target_url
        if final_url in (url, advised_url):
            return True
        target = self._crawl.pages.get(final_row.id) if final_row else None
        if target is None:  # it was not crawled, so only a home page is known to be another page
            return urls.strip_origin(final_url) != "/" or urls.strip_origin(url) == "/"
        if is_possible_interstitial(target.page):  # the group is then not rechecked
            return True
        baseline_crawl = self._baseline_crawl
        if baseline_crawl and (source := baseline_crawl.find_page(url)):
            return _is_replacement(baseline_crawl, source, target, has_advised_target=advised_url is not None)
        return _has_title(target, title) or is_parameter_variant(url, final_url)


def _is_replacement(
    baseline_crawl: BaselineCrawl, source: PageRecord, target: PageRecord, *, has_advised_target: bool
) -> bool:
    """Return whether `target`, a current page, replaces `source`, a page of the baseline."""
    indexability, title = baseline_crawl.indexability, source.page.title or ""
    previous_target = baseline_crawl.find_page(target.url)
    if previous_target and previous_target.id != source.id:
        is_same_group = _has_title(previous_target, title)
        if indexability.is_mismatch(source, previous_target):
            # The owner may merge two pages that were to be retitled. The home page replaces no other page.
            is_home_page = previous_target.url == baseline_crawl.baseline.site
            return is_same_group and not (has_advised_target or is_home_page)
        if is_same_group or is_parameter_variant(source.url, previous_target.url):
            return True
    heading = indexability.comparator.get_heading(source)
    return (
        _has_title(target, title)
        or (bool(heading) and heading == indexability.comparator.get_heading(target))
        or (source.page.text_length > 0 and source.page.content_hash == target.page.content_hash)
    )


def _has_title(record: PageRecord, title: str) -> bool:
    return get_match_key(record.page.title or "") == get_match_key(title)
