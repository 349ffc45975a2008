"""Finds the pages that were retitled, deindexed, added or removed since the baseline crawl."""

from collections.abc import Iterator
from functools import cached_property

from titlecrawl.audit.deployment.baseline_crawl import BaselineCrawl, get_sampled_pattern_ids
from titlecrawl.audit.deployment.edit_results import describe_observation, shorten_url
from titlecrawl.audit.deployment.observations import UrlObserver
from titlecrawl.audit.deployment.title_changes import find_title_pattern
from titlecrawl.audit.indexability import Indexability
from titlecrawl.core import urls
from titlecrawl.core.urls.patterns import get_section
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.page_changes import (
    HOME_PAGE_SECTION,
    ChangeKind,
    ChangePattern,
    PageChange,
    PageChangeStore,
)
from titlecrawl.store.pages import PageRecord

type _Changes = Iterator[tuple[PageChange, ChangePattern]]


class PageChangeFinder:
    def __init__(
        self, baseline_crawl: BaselineCrawl, crawl: CrawlStore, observer: UrlObserver, indexability: Indexability
    ) -> None:
        self._baseline_crawl, self._crawl = baseline_crawl, crawl
        self._observer, self._indexability = observer, indexability
        self._store = PageChangeStore(crawl.db, baseline_crawl.iter_titles())

    def find_changes(self) -> PageChangeStore:
        """Store every change, and return the store. A page that was retitled and deindexed has two."""
        self._store.add_changes(
            (change, self._get_section(change.url), pattern) for change, pattern in self._iter_changes()
        )
        return self._store

    def _iter_changes(self) -> _Changes:
        for page_id, baseline_page_id in self._store.iter_candidate_pages():
            record = self._crawl.pages.get(page_id)
            if record is None:
                continue
            previous = (
                self._baseline_crawl.crawl.pages.get(baseline_page_id)
                if baseline_page_id
                else self._find_previous_variant(record)
            )
            if previous:
                yield from self._compare_pages(previous, record.url, record.page.title, self._get_exclusion(record))
            elif self._is_added(record):
                yield PageChange(record.url, ChangeKind.ADDED, None, record.page.title), ChangePattern()
        for baseline_page_id, url in self._store.iter_missing_pages():
            if previous := self._baseline_crawl.crawl.pages.get(baseline_page_id):
                yield from self._compare_missing_page(previous, url)

    def _compare_pages(self, previous: PageRecord, url: str, title: str | None, exclusion: str | None) -> _Changes:
        """`exclusion` is why the page at `url` is now non-indexable, or None if it is indexable."""
        if (before := previous.page.title or "") != (title or ""):
            site_names = self._baseline_crawl.indexability.site_name, self._indexability.site_name
            pattern = find_title_pattern(before, title or "", *site_names)
            yield PageChange(url, ChangeKind.TITLE_CHANGED, previous.page.title, title), pattern
        # The audit ignores the noindex of a staging baseline, but such a page has not been deindexed since.
        is_new_exclusion = exclusion and not (exclusion == "noindex" and previous.page.noindex)
        if is_new_exclusion and not self._baseline_crawl.indexability.get_non_indexable_reason(previous):
            pattern = ChangePattern("noindex" if exclusion == "noindex" else "canonical")
            yield PageChange(url, ChangeKind.DEINDEXED, "indexable", exclusion), pattern

    def _compare_missing_page(self, previous: PageRecord, url: str) -> _Changes:
        """Yield the changes to a page of the baseline that this crawl does not report at `url`."""
        observation = self._observer.get_observation(url)
        if observation is None or observation.page_id:  # unknown, or an alias of a page that is compared
            return
        if observation.is_page:
            exclusion = None
            if observation.noindex and self._indexability.honors_noindex:
                exclusion = "noindex"
            elif observation.canonical and observation.canonical != self._get_previous_canonical(url):
                exclusion = _describe_canonical(url, observation.canonical)
            yield from self._compare_pages(previous, url, observation.title, exclusion)
            return
        target = self._crawl.pages.find_by_url(observation.redirect_url) if observation.redirect_url else None
        if target is None or self._find_previous_variant(target) != previous:
            change = PageChange(url, ChangeKind.REMOVED, previous.page.title, describe_observation(url, observation))
            yield change, ChangePattern("redirect" if observation.redirect_url else "")

    def _get_previous_canonical(self, url: str) -> str | None:
        observation = self._baseline_crawl.get_observation(url)
        return observation.canonical if observation else None

    def _get_exclusion(self, record: PageRecord) -> str | None:
        if self._indexability.is_noindex(record):
            return "noindex"
        target_url = self._indexability.resolve_canonical(record).target_url
        return target_url and _describe_canonical(record.url, target_url)

    def _find_previous_variant(self, record: PageRecord) -> PageRecord | None:
        """Return the baseline's page if it was reported at another variant of the URL of `record`, such as /a/."""
        previous = self._baseline_crawl.find_page(record.url)
        if previous is None or (previous_url := self._baseline_crawl.translate_url(previous.url)) == record.url:
            return None
        get_key = self._crawl.urls.get_key
        if get_key(previous_url).fingerprint != get_key(record.url).fingerprint:
            return None
        current = self._crawl.pages.find_by_url(previous_url)
        return previous if current is None or current.id == record.id else None

    def _is_added(self, record: PageRecord) -> bool:
        """Return whether the baseline crawl would have found the page of `record`, had it existed."""
        previous_crawl, previous_url = self._baseline_crawl.crawl, self._baseline_crawl.restore_url(record.url)
        if previous_crawl.urls.find(previous_url):
            before = self._baseline_crawl.get_observation(record.url)
            return before is not None and not before.is_page
        row, previous_mode = self._crawl.urls.get(record.id), previous_crawl.config.mode
        if row is None or not (previous_mode.follows_links and previous_crawl.site.scope.should_follow(previous_url)):
            return False
        # Which variants a crawl discovers depends on which others it sampled.
        if row.pattern_id is not None and (row.pattern_id in self._sampled_pattern_ids or self._get_exclusion(record)):
            return False
        if row.found_on and self._baseline_crawl.find_page(row.found_on):
            return True
        return self._baseline_crawl.baseline.is_complete and (previous_mode.reads_sitemaps or not row.in_sitemap)

    def _get_section(self, url: str) -> str:
        if url == self._crawl.site.scope.root_url:
            return HOME_PAGE_SECTION
        base_path = self._indexability.base_path
        return get_section(url, base_path if urls.get_path(url).startswith(base_path) else "/")

    @cached_property
    def _sampled_pattern_ids(self) -> set[int]:
        return get_sampled_pattern_ids(self._crawl)


def _describe_canonical(url: str, canonical: str) -> str:
    return f"canonical to {shorten_url(canonical, url)}"
