"""Finds one page at URLs that differ by scheme, www, letter case, a slash or an extension."""

from collections.abc import Iterator

from titlecrawl.advice.merges import Dependents, MergeFinder
from titlecrawl.advice.subgroups import Action, Cause, FixRule, Subgroup
from titlecrawl.audit.clusters import group_by_key
from titlecrawl.audit.comparison import has_content_record
from titlecrawl.core import urls
from titlecrawl.core.urls.segments import strip_extension
from titlecrawl.core.urls.variants import get_path_key
from titlecrawl.store.pages import PageRecord


class UrlVariantFinder(MergeFinder):
    def find_subgroups(self, pages: list[PageRecord], dependents: Dependents) -> Iterator[Subgroup]:
        for variants in group_by_key(pages, lambda page: (get_path_key(page.url), page.url.partition("?")[2])):
            preferred = self._url_selector.choose(variants, dependents.alternates)
            yield from self._merge(variants, preferred, dependents)

    def _choose_rule(self, page: PageRecord, target: PageRecord, dependents: Dependents) -> FixRule | None:
        difference = _get_url_difference(page.url, target.url)
        # URLs that differ by case may be two routes of an app shell. A page of an old format has no other proof.
        is_equality_proof = difference != "case" or not has_content_record(page)
        if (is_equality_proof and self._proofs.is_identical(page, target)) or self._proofs.is_contained_in(
            page, target
        ):
            return FixRule(Cause.URL_VARIANT, Action.REDIRECT, difference)
        return None


def _get_url_difference(url: str, other_url: str) -> str:
    if url.partition(":")[0] != other_url.partition(":")[0]:
        return "scheme"
    if urls.get_hostname(url) != urls.get_hostname(other_url):
        return "www"
    name, other_name = (urls.get_path(each).replace("/", "") for each in (url, other_url))
    if strip_extension(name) != strip_extension(other_name):
        return "case"
    return "slash" if name == other_name else "extension"
