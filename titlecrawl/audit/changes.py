"""Compares the duplicate groups of a crawl, and their pages, with those of the baseline."""

from collections.abc import Iterator
from typing import NamedTuple

from titlecrawl.audit.baseline import Baseline, BaselineGroup, is_within_bounds
from titlecrawl.audit.coverage import Coverage
from titlecrawl.audit.deployment.baseline_crawl import BaselineCrawl, open_baseline_crawl
from titlecrawl.audit.deployment.edit_results import EditVerifier
from titlecrawl.audit.deployment.observations import GONE_STATUSES, UrlObserver
from titlecrawl.audit.deployment.page_changes import PageChangeFinder
from titlecrawl.audit.deployment.targets import TargetChecker
from titlecrawl.audit.groups import compute_group_id
from titlecrawl.audit.indexability import Indexability
from titlecrawl.audit.interstitials import is_possible_interstitial
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.page_types import is_login_url
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.edit_results import EditResultStore
from titlecrawl.store.page_changes import PageChangeStore
from titlecrawl.store.pages import PageRecord
from titlecrawl.store.probe_results import load_probe_results
from titlecrawl.store.results import ResultStore


class ChangedPage(NamedTuple):
    """A page that joined or left a group. The field names are keys of report.json."""

    url: str
    group: str
    before: str | None
    after: str | None
    change: str
    harm: str | None = None  # a regression: "keep_lost", "title_lost" or "unrelated_target"


class _PageChange(NamedTuple):
    change: str | None  # None if the page is unchanged
    title: str | None = None
    page_id: int | None = None


class BaselineComparison:
    def __init__(
        self,
        baseline: Baseline,
        crawl: CrawlStore,
        queries: AuditQueries,
        indexability: Indexability,
        coverage: Coverage,
    ) -> None:
        self._baseline, self._crawl, self._queries, self._indexability = baseline, crawl, queries, indexability
        self._unlinked_page_results = load_probe_results(crawl.db).unlinked_pages
        # After a partial crawl, an undiscovered page may be linked only from a page that was not crawled.
        self._is_full_crawl = (
            coverage.is_complete
            and crawl.config.mode.follows_links
            and not coverage.has_too_few_pages(baseline)
            and is_within_bounds(baseline.bounds, crawl.config.get_bounds())
            and not any(
                reason == UrlState.ROBOTS or status in (401, 403) for reason, status in coverage.unchecked_counts
            )
        )
        self._baseline_group_by_url = {
            url: baseline_id for baseline_id in baseline.groups for url in self._get_group_urls(baseline_id)
        }
        for url, baseline_id in list(self._baseline_group_by_url.items()):
            if final_row := crawl.urls.find_final_row(url):
                self._baseline_group_by_url.setdefault(final_row.url, baseline_id)
        self._successor_group_ids: dict[str, set[str]] = {}  # by baseline group ID
        self._joined_pages: list[ChangedPage] = []
        self.groups: dict[str, dict[str, str]] = {"new": {}, "fixed": {}, "unchanged": {}, "not_rechecked": {}}
        self.pages: list[ChangedPage] = []
        self.edit_results: EditResultStore | None = None  # this and page_changes need a baseline that is a crawl
        self.page_changes: PageChangeStore | None = None

    def record_group(self, group_id: str, title: str, members: list[PageRecord]) -> str:
        """Record a current group. Return "unchanged" if one baseline group had all `members`, and otherwise "new"."""
        source_ids = {self._baseline_group_by_url.get(record.url) for record in members}
        is_unchanged = len(source_ids) == 1 and None not in source_ids
        baseline_id = source_ids.pop() if is_unchanged else group_id
        self._successor_group_ids.setdefault(baseline_id or group_id, set()).add(group_id)
        self._joined_pages += [
            ChangedPage(record.url, group_id, None, record.page.title, "joined")
            for record in members
            if self._baseline_group_by_url.get(record.url) != baseline_id
        ]
        change = "unchanged" if is_unchanged else "new"
        self.groups[change][group_id] = title
        return change

    def finish(self, results: ResultStore) -> None:
        """Classify the baseline's groups and pages. Call it after `record_group` has seen every group."""
        crawl = self._crawl
        with open_baseline_crawl(self._baseline, crawl.site.scope) as baseline_crawl:
            # A recheck reports the pages that it did not fetch again, but they show nothing about an edit.
            observer = UrlObserver(crawl, self._queries, includes_stale=True)
            self._classify_groups(results, TargetChecker(crawl, observer, baseline_crawl))
            self.pages += self._add_baseline_titles(self._joined_pages, baseline_crawl)
            if baseline_crawl:
                verifier = EditVerifier(baseline_crawl, crawl, UrlObserver(crawl, self._queries), results)
                self.edit_results = EditResultStore(crawl.db, verifier.iter_results())
                finder = PageChangeFinder(baseline_crawl, crawl, observer, self._indexability)
                self.page_changes = finder.find_changes()
        self.pages.sort(key=lambda page: page[:2])
        self.groups = {
            change: dict(sorted(groups.items(), key=lambda group: group[::-1]))
            for change, groups in self.groups.items()
        }

    @property
    def regression_count(self) -> int:
        """The number of pages that have a regression."""
        return sum(page.harm is not None for page in self.pages)

    def _classify_groups(self, results: ResultStore, target_checker: TargetChecker) -> None:
        advised_urls = {
            url: target
            for url, action, target in self._baseline.iter_edits(self._crawl.site.scope)
            if target and action != "retitle"
        }
        # A fix also edits pages that are in no group, such as the later pages of a listing.
        dependent_urls: dict[str | None, list[str]] = {}
        for url, target in advised_urls.items():
            if url not in self._baseline_group_by_url:
                dependent_urls.setdefault(self._baseline_group_by_url.get(target), []).append(url)
        for baseline_id, baseline_group in self._baseline.groups.items():
            successors = self._successor_group_ids.get(baseline_id, set())
            page_changes = {url: self._get_page_change(url, baseline_id) for url in self._get_group_urls(baseline_id)}
            changed_pages = []
            for url in (*page_changes, *dependent_urls.get(baseline_id, ())):
                change, title, page_id = page_change = page_changes.get(url) or _PageChange(None)
                is_grouped = page_id is not None and results.get_group_id(page_id) in successors
                if target_change := target_checker.find_unrelated_target(
                    url, baseline_group.title, advised_urls.get(url), is_grouped=is_grouped
                ):
                    changed_pages.append(
                        ChangedPage(url, baseline_id, baseline_group.title, title, target_change, "unrelated_target")
                    )
                elif change and not is_grouped:
                    regression = self._get_regression(url, page_change, baseline_group)
                    changed_pages.append(ChangedPage(url, baseline_id, baseline_group.title, title, change, regression))
            self.pages += changed_pages
            if any(page.harm for page in changed_pages):
                self.groups.setdefault("harmed", {})[baseline_id] = baseline_group.title
            elif not successors:
                self.groups["fixed" if all(page_changes.values()) else "not_rechecked"][baseline_id] = (
                    baseline_group.title
                )

    def _get_group_urls(self, baseline_id: str) -> list[str]:
        return self._baseline.get_group_urls(self._crawl.site.scope, baseline_id)

    def _get_page_change(self, url: str, baseline_id: str) -> _PageChange | None:
        """Return how `url` has changed since it was in the group `baseline_id`, or None if that is unknown."""
        final_row = self._crawl.urls.find_final_row(url)
        if final_row is None or (final_row.state == UrlState.ACTION and url in self._unlinked_page_results):
            return self._get_unlinked_page_change(url, baseline_id)
        redirect_chain = self._crawl.urls.get_redirect_chain(url) or [final_row]
        record = self._crawl.pages.get(final_row.id)
        title = record and record.page.title
        has_same_title = compute_group_id(get_match_key(title or "")) == baseline_id
        redirects_to_login = any(row.target and is_login_url(row.target) for row in redirect_chain)
        if (
            redirects_to_login
            or self._queries.is_interstitial(final_row.id)
            or (record and is_possible_interstitial(record.page) and not has_same_title)
        ):
            return None
        if final_row.status in GONE_STATUSES or final_row.state == UrlState.FILE:
            return _PageChange("gone")
        if not (record or final_row.state == UrlState.OFFSITE_REDIRECT):
            return None
        if record is None or any(row.state == UrlState.REDIRECT for row in redirect_chain):
            return _PageChange("redirected", title)
        if reason := self._indexability.get_non_indexable_reason(record):
            return _PageChange("hidden" if reason == "noindex" else "canonicalised", title, record.id)
        return _PageChange(None if has_same_title else "retitled", title, record.id)

    def _get_unlinked_page_change(self, url: str, baseline_id: str) -> _PageChange | None:
        """Return the same for a `url` that this crawl did not request, from its probe if it has one."""
        if probed := self._unlinked_page_results.get(url):
            if probed.group in (baseline_id, None):
                return None
            return _PageChange(probed.change or ("retitled" if probed.group else "gone"), probed.title)
        return _PageChange("gone") if self._is_full_crawl and self._crawl.site.scope.should_follow(url) else None

    def _get_regression(self, url: str, page_change: _PageChange, baseline_group: BaselineGroup) -> str | None:
        if page_change.change == "retitled" and page_change.page_id and not get_match_key(page_change.title or ""):
            return "title_lost"
        is_preferred_url = baseline_group.preferred_url is not None and url == self._baseline.translate_url(
            baseline_group.preferred_url, self._crawl.site.scope
        )
        return "keep_lost" if is_preferred_url and page_change.change in ("hidden", "gone") else None

    def _add_baseline_titles(
        self, joined_pages: list[ChangedPage], baseline_crawl: BaselineCrawl | None
    ) -> Iterator[ChangedPage]:
        for page in joined_pages:
            if baseline_crawl and (record := baseline_crawl.find_page(page.url)):
                yield page._replace(before=record.page.title)
            else:
                baseline_group = self._baseline.groups.get(self._baseline_group_by_url.get(page.url, ""))
                yield page._replace(before=baseline_group.title if baseline_group else None)
