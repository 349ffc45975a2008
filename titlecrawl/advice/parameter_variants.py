"""Finds one page, or one sorted or filtered listing, at URLs that differ in their query."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from titlecrawl.advice import divergence
from titlecrawl.advice.merges import Dependents, MergeFinder
from titlecrawl.advice.preferred_url import PreferredPage
from titlecrawl.advice.subgroups import Action, Cause, FixRule, Subgroup
from titlecrawl.audit.clusters import group_by_key
from titlecrawl.audit.groups.expected import get_url_complexity
from titlecrawl.core import urls
from titlecrawl.core.urls.locales import get_locale
from titlecrawl.core.urls.pagination import exclude_pagination, is_first_page_parameter
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.urls.variants import get_path_key
from titlecrawl.store.pages import PageRecord


class ParameterVariantFinder(MergeFinder):
    @cached_property
    def _selector_cache(self) -> dict[tuple[int, str], bool]:
        """The results of `_is_page_selector`, by target ID and parameter name."""
        return {}

    def find_subgroups(self, pages: list[PageRecord], dependents: Dependents) -> Iterator[Subgroup]:
        """Merge each page into a proven one of its path: that with the most clicks, or the fewest parameters."""
        if not any("?" in page.url for page in pages):
            return
        score_clicks = self._url_selector.score_clicks
        for same_path in group_by_key(pages, lambda page: (get_path_key(page.url), get_locale(page.url))):
            targets: dict[frozenset[tuple[str, str]] | int, PageRecord] = {}
            variants = defaultdict(list)
            ranked = sorted(same_path, key=lambda page: (-score_clicks(page), *_rank_by_parameters(page)))
            most_clicked = [page for page in ranked[:1] if score_clicks(page)]
            for page in ranked:
                parameters = frozenset(urls.get_query_parameters(page.url))
                selectors = frozenset(parameter for parameter in parameters if not _is_droppable_parameter(parameter))
                keys = [
                    frozenset(),
                    selectors,
                    *(parameters - {each} for each in sorted(parameters)),
                    page.page.content_hash,
                ]
                candidates = dict.fromkeys([*most_clicked, *(targets[key] for key in keys if key in targets)])
                if target := next((each for each in candidates if self._choose_rule(page, each, dependents)), None):
                    variants[target].append(page)
                else:
                    targets.setdefault(parameters, page)
                    targets.setdefault(page.page.content_hash, page)
            for target, found in variants.items():
                has_most_clicks = score_clicks(target) > score_clicks(found[0])
                reason = self._url_selector.choose([target, found[0]]).reason if has_most_clicks else "plainest"
                yield from self._merge(found, PreferredPage(target, reason), dependents)

    def _choose_rule(self, page: PageRecord, target: PageRecord, dependents: Dependents) -> FixRule | None:
        added = urls.get_added_parameters(page.url, target.url)
        if page.url.partition("?")[1:] == target.url.partition("?")[1:] or divergence.is_other_locale(page, target):
            return None
        if not self._is_parameter_variant(page, target):
            return None
        if any(self._is_page_selector(name, page, target) for name, _ in exclude_pagination(added)):
            return None
        if urls.get_added_parameters(target.url, page.url) or not added:
            return FixRule(Cause.PARAMETER, Action.CANONICAL, "same_page")
        return FixRule(
            Cause.PARAMETER, Action.CANONICAL, "first_page" if all(map(is_first_page_parameter, added)) else "view"
        )

    def _get_evidence(self, rule: FixRule, merged: list[PageRecord], target: PageRecord) -> dict[str, Any]:
        added = set().union(*(_get_differing_parameters(page, target) for page in merged))
        return {"names": sorted({f"{name}={value if rule.kind == 'first_page' else ''}" for name, value in added})}

    def _is_parameter_variant(self, page: PageRecord, target: PageRecord) -> bool:
        added = urls.get_added_parameters(page.url, target.url)
        is_display_only = all(
            classify_parameter(*parameter) is ParameterRole.DISPLAY or is_first_page_parameter(parameter)
            for parameter in _get_differing_parameters(page, target)
        )
        if (is_display_only and self._proofs.is_identical(page, target)) or self._proofs.is_contained_in(page, target):
            return True
        if urls.get_added_parameters(target.url, page.url) or not exclude_pagination(added):
            return False
        return self._proofs.is_listed_by(page, target)

    def _is_page_selector(self, name: str, page: PageRecord, target: PageRecord) -> bool:
        """Return whether another value of the parameter `name` gives a page that is not a variant of `target`."""
        if self._comparator.selectors.is_heading_selector(name):
            return True
        if (key := (target.id, name)) not in self._selector_cache:
            siblings = filter(None, map(self._pages.get, self._comparator.selectors.iter_sibling_ids(page.url, name)))
            self._selector_cache[key] = not all(
                sibling.id == target.id or self._is_parameter_variant(sibling, target) for sibling in siblings
            )
        return self._selector_cache[key]


def _rank_by_parameters(page: PageRecord) -> tuple[object, ...]:
    return len(urls.get_query_parameters(page.url)), not page.in_sitemap, get_url_complexity(page.url)


def _get_differing_parameters(page: PageRecord, target: PageRecord) -> set[tuple[str, str]]:
    """Return the parameters that `page` adds, or else those that it lacks, as when `target` has more clicks."""
    return urls.get_added_parameters(page.url, target.url) or urls.get_added_parameters(target.url, page.url)


def _is_droppable_parameter(parameter: tuple[str, str]) -> bool:
    """Return whether the name suggests a sort order, a filter or the first page. It only selects a candidate target."""
    return classify_parameter(*parameter) in (ParameterRole.DISPLAY, ParameterRole.FILTER) or is_first_page_parameter(
        parameter
    )
