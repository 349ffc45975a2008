"""Divides a duplicate group into subgroups, each with one cause and one action."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from functools import partial
from itertools import chain
from typing import NamedTuple

from titlecrawl.advice.merges import Dependents, MergeFinder
from titlecrawl.advice.preferred_url import PreferredPage, PreferredUrlSelector
from titlecrawl.advice.removals import RemovalFinder
from titlecrawl.advice.retitle import RetitlePlanner
from titlecrawl.advice.sampled_variants import SampledVariants
from titlecrawl.advice.subgroups import Action, Cause, Subgroup
from titlecrawl.audit.groups import TitleGroup
from titlecrawl.core.urls.variants import get_path_key
from titlecrawl.store.pages import PageRecord

type FindSubgroups = Callable[[list[PageRecord]], Iterable[Subgroup]]


class Advice(NamedTuple):
    subgroups: list[Subgroup]  # those of the group's main cause first
    preferred: PreferredPage | None  # None if every page has an edit


class GroupAnalyzer:
    def __init__(
        self,
        removals: RemovalFinder,
        merge_finders: Sequence[MergeFinder],
        retitle_planner: RetitlePlanner,
        url_selector: PreferredUrlSelector,
        sampled_variants: SampledVariants,
        strict: Container[str],
    ) -> None:
        self._removals, self._merge_finders, self._retitle_planner, self._url_selector = (
            removals,
            merge_finders,
            retitle_planner,
            url_selector,
        )
        self._sampled_variants, self._strict = sampled_variants, strict

    def analyze(self, group: TitleGroup) -> Advice:
        """Try each cause in order, as if the earlier edits were made. The remaining pages get new titles."""
        dependent_rows = [row for row in group.expected if row.reason in ("pagination", "hreflang")]
        dependents = Dependents.from_rows(dependent_rows)
        finders: list[FindSubgroups] = [
            lambda pages: self._removals.find_soft_404s(self._filter_removable(pages, dependents)),
            lambda pages: self._removals.find_noindex_pages(
                self._exclude_clicked(self._filter_removable(pages, dependents), group), pages
            ),
            *(partial(finder.find_subgroups, dependents=dependents) for finder in self._merge_finders),
        ]
        subgroups: list[Subgroup] = []
        remaining = [page for page in group.members if page.id not in group.strict_only_members]
        for find_subgroups in finders:
            # With strict=noindex or strict=canonical, that edit would not resolve the group.
            found = (
                [subgroup for subgroup in find_subgroups(remaining) if subgroup.rule.action not in self._strict]
                if remaining
                else []
            )
            subgroups += found
            remaining = _exclude_edited(remaining, found)
        subgroups = _resolve_chains(subgroups)
        _add_dependent_edits(subgroups, group)
        remaining += [row.record for row in group.strict_only_members.values()]
        if len(remaining) > 1:
            first_page_urls = {
                page_id: row.related_url or ""
                for page_id, row in group.strict_only_members.items()
                if row.reason == "pagination"
            }
            edited_ids = {page.id for subgroup in subgroups for page, _ in subgroup.edits}
            subgroups += self._retitle_planner.iter_subgroups(
                remaining, [row for row in dependent_rows if row.record.id not in edited_ids], first_page_urls
            )
        subgroups = list(chain.from_iterable(map(self._sampled_variants.generalize, subgroups)))
        return Advice(
            _sort_by_cause_size(subgroups), self._choose_preferred(_exclude_edited(remaining, subgroups), subgroups)
        )

    def _filter_removable(self, pages: list[PageRecord], dependents: Dependents) -> list[PageRecord]:
        """Exclude the home page, which many sites return for any URL, and pages that hreflang alternates depend on."""
        home_path = get_path_key(self._url_selector.home_url)

        def is_home(page: PageRecord) -> bool:
            return get_path_key(page.url) == home_path and (
                "?" not in page.url or page.page.content_hash in home_contents
            )

        home_contents = {page.page.content_hash for page in pages if page.url == self._url_selector.home_url}
        return [page for page in pages if not is_home(page) and page.url not in dependents.alternates]

    def _exclude_clicked(self, pages: list[PageRecord], group: TitleGroup) -> list[PageRecord]:
        """Exclude the pages that have clicks, and those whose edit would extend to a dependent page with clicks."""
        get_clicks = self._url_selector.traffic.get_clicks
        required_urls = {row.related_url for row in group.expected if get_clicks(row.record.url)}
        return [page for page in pages if not get_clicks(page.url) and page.url not in required_urls]

    def _choose_preferred(self, unedited: list[PageRecord], subgroups: list[Subgroup]) -> PreferredPage | None:
        if not unedited:
            return None
        page = unedited[0]
        reasons = [
            subgroup.evidence["keep_reason"] for subgroup in subgroups if subgroup.evidence.get("keep") == page.url
        ]
        is_title_owner = any(subgroup.rule.action is Action.RETITLE for subgroup in subgroups)
        if is_title_owner and self._url_selector.is_home(page):
            return PreferredPage(page, "home")
        return PreferredPage(page, reasons[-1] if reasons else "title" if is_title_owner else "content")


def _exclude_edited(pages: list[PageRecord], subgroups: list[Subgroup]) -> list[PageRecord]:
    edited_ids = {page.id for subgroup in subgroups for page, _ in subgroup.edits}
    return [page for page in pages if page.id not in edited_ids] if edited_ids else pages


def _resolve_chains(subgroups: list[Subgroup]) -> list[Subgroup]:
    """Point a variant of a copy at the original. It is redirected only if every step of the chain is a redirect."""
    edits_by_url = {
        page.url: (target, subgroup.rule.action) for subgroup in subgroups for page, target in subgroup.edits if target
    }
    resolved = []
    for subgroup in subgroups:
        target, action = subgroup.evidence.get("keep"), subgroup.rule.action
        if target in edits_by_url:
            while target in edits_by_url:
                target, next_action = edits_by_url[target]
                action = next_action if action is Action.REDIRECT else action
            edits: list[tuple[PageRecord, str | None]] = [(page, target) for page, _ in subgroup.edits]
            subgroup = Subgroup(
                subgroup.rule._replace(action=action),
                edits,
                subgroup.unedited_pages,
                {**subgroup.evidence, "keep": target},
            )
        resolved.append(subgroup)
    return resolved


def _add_dependent_edits(subgroups: list[Subgroup], group: TitleGroup) -> None:
    """Extend a removal to the pages that are canonicalised to a removed page, and to later pages of search results."""
    for subgroup in subgroups:
        if subgroup.rule.action in (Action.NOINDEX, Action.STATUS) and group.expected:
            removed_urls = {page.url for page, _ in subgroup.edits}
            reasons = ("canonical", "pagination") if subgroup.rule.kind == "search" else ("canonical",)
            subgroup.edits.extend(
                (row.record, None)
                for row in group.expected
                if row.related_url in removed_urls and row.reason in reasons
            )


def _sort_by_cause_size(subgroups: list[Subgroup]) -> list[Subgroup]:
    page_counts: Counter[Cause] = Counter()
    for subgroup in subgroups:
        page_counts[subgroup.rule.cause] += len(subgroup.edits) + len(subgroup.unedited_pages)
    order = list(Cause)
    return sorted(
        subgroups,
        key=lambda subgroup: (
            -page_counts[subgroup.rule.cause],
            order.index(subgroup.rule.cause),
            -len(subgroup.edits),
        ),
    )
