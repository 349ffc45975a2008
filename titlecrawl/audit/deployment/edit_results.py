"""Compares each edit that the baseline advised with the response that its URL gives now."""

from collections.abc import Iterator
from enum import StrEnum

from titlecrawl.audit.deployment.baseline_crawl import BaselineCrawl
from titlecrawl.audit.deployment.observations import GONE_STATUSES, Observation, UrlObserver
from titlecrawl.core import urls
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.titles import get_match_key
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.edit_results import EditResult
from titlecrawl.store.results import ResultStore

# 200 is a meta refresh, the only redirect that some static hosts offer.
_PERMANENT_REDIRECT_STATUSES = (301, 308, 200)


class EditStatus(StrEnum):
    APPLIED = "applied"
    PENDING = "pending"  # the URL responds as it did in the baseline
    DIFFERENT = "different"  # it has changed, but not as advised
    UNCHECKED = "unchecked"


class EditVerifier:
    def __init__(
        self, baseline_crawl: BaselineCrawl, crawl: CrawlStore, observer: UrlObserver, results: ResultStore
    ) -> None:
        self._baseline_crawl, self._crawl, self._observer, self._results = baseline_crawl, crawl, observer, results

    def iter_results(self) -> Iterator[EditResult]:
        for url, action, target in self._baseline_crawl.baseline.iter_edits(self._crawl.site.scope):
            after = self._observer.get_observation(url)
            if after is None:
                yield EditResult(url, action, target, EditStatus.UNCHECKED, None)
                continue
            before = self._baseline_crawl.get_observation(url) or after._replace(noindex=False, canonical=None)
            has_new_title = get_match_key(after.title or "") != get_match_key(before.title or "")
            if after.redirect_url:
                status = self._verify_redirect(after, after.redirect_url, target if action == "redirect" else None)
            elif after.is_page:
                status = self._verify_page(action, target, before, after, has_new_title=has_new_title)
            else:
                is_applied = action == "status" and after.status in GONE_STATUSES
                status = EditStatus.APPLIED if is_applied else EditStatus.DIFFERENT
            actual = describe_observation(url, after, includes_title=has_new_title or action == "retitle")
            yield EditResult(url, action, target, status, actual)

    def _verify_redirect(self, after: Observation, redirect_url: str, advised_url: str | None) -> EditStatus:
        """Return APPLIED if only permanent redirects lead from `after` to `advised_url`, and they end."""
        chain = self._crawl.urls.get_redirect_chain(redirect_url)
        hop_urls = [redirect_url, *(row.target for row in chain if row.state == UrlState.REDIRECT and row.target)]
        statuses = [after.status, *(row.status for row in chain if row.state == UrlState.REDIRECT)]
        index = next((index for index, url in enumerate(hop_urls) if self._is_same_url(url, advised_url)), None)
        if index is None or any(row.state == UrlState.REDIRECT_LOOP for row in chain):
            return EditStatus.DIFFERENT
        other_statuses = set(statuses[: index + 1]).difference(_PERMANENT_REDIRECT_STATUSES)
        if other_statuses == {None}:
            return EditStatus.UNCHECKED
        return EditStatus.DIFFERENT if other_statuses else EditStatus.APPLIED

    def _verify_page(
        self, action: str, target: str | None, before: Observation, after: Observation, *, has_new_title: bool
    ) -> EditStatus:
        has_new_noindex, has_new_canonical = after.noindex and not before.noindex, after.canonical != before.canonical
        if has_new_noindex:
            return EditStatus.APPLIED if action == "noindex" else EditStatus.DIFFERENT
        if action == "canonical" and after.canonical and self._is_same_url(after.canonical, target):
            return EditStatus.APPLIED if has_new_canonical or not self._is_duplicate(after) else EditStatus.PENDING
        if has_new_canonical and after.canonical:
            return EditStatus.DIFFERENT
        if not has_new_title:
            return EditStatus.PENDING
        if action != "retitle":  # a change to the title template leaves the duplicate, and so the edit, in place
            return EditStatus.PENDING if self._is_duplicate(after) else EditStatus.DIFFERENT
        title_key = get_match_key(after.title or "")
        is_applied = title_key == get_match_key(target) if target else title_key and not self._is_duplicate(after)
        return EditStatus.APPLIED if is_applied else EditStatus.DIFFERENT

    def _is_duplicate(self, observation: Observation) -> bool:
        return observation.page_id is not None and self._results.get_group_id(observation.page_id) is not None

    def _is_same_url(self, url: str, other_url: str | None) -> bool:
        return other_url is not None and self._crawl.urls.get_key(url) == self._crawl.urls.get_key(other_url)


def describe_observation(url: str, observation: Observation, *, includes_title: bool = False) -> str:
    """Return the response for `url` as text, such as "302 to /" or "200, noindex"."""
    if observation.redirect_url:
        kind = {None: "redirect", 200: "meta refresh"}.get(observation.status, observation.status)
        return f"{kind} to {shorten_url(observation.redirect_url, url)}"
    if not observation.is_page:
        return str(observation.status) + ("" if observation.status in GONE_STATUSES else ", not an HTML page")
    clauses = (
        str(observation.status),
        observation.noindex and "noindex",
        observation.canonical and f"canonical to {shorten_url(observation.canonical, url)}",
        includes_title and (f"title “{observation.title}”" if observation.title else "no title"),
    )
    return ", ".join(clause for clause in clauses if isinstance(clause, str))


def shorten_url(url: str, base_url: str) -> str:
    """Return `url` without its origin, if that is the origin of `base_url`."""
    return urls.strip_origin(url) if url.startswith(urls.get_origin(base_url) + "/") else url
