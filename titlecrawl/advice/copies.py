"""Finds one page at unrelated URLs: copies, versions, print versions, and AMP or mobile alternates."""

from collections import defaultdict
from collections.abc import Iterator

from titlecrawl.advice import divergence
from titlecrawl.advice.merges import Dependents, MergeFinder
from titlecrawl.advice.preferred_url import PreferredPage
from titlecrawl.advice.subgroups import Action, Cause, FixRule, Subgroup, get_path_stem, is_descendant_url
from titlecrawl.audit.clusters import cluster_pages
from titlecrawl.core import urls
from titlecrawl.core.blocks import BlockKind
from titlecrawl.core.html.content import hash_text
from titlecrawl.core.urls.locales import get_version
from titlecrawl.core.urls.pagination import is_numbered_page
from titlecrawl.core.urls.patterns import get_section_pattern, replace_numbers
from titlecrawl.core.urls.variants import get_path_key
from titlecrawl.core.words.page_types import PRINT_URL_PATTERN
from titlecrawl.store.pages import PageRecord

MAX_ORIGINAL_COUNT = 5  # in one cluster of copies


class DeclaredVariantFinder(MergeFinder):
    def find_subgroups(self, pages: list[PageRecord], dependents: Dependents) -> Iterator[Subgroup]:
        pages_by_id = {page.id: page for page in pages}
        targets_by_variant = defaultdict(list)
        for target in pages:
            for variant_id in self._proofs.get_declared_variant_ids(target):
                if variant_id in pages_by_id and variant_id != target.id:
                    targets_by_variant[variant_id].append(target)
        for variant_id, (target, *other_targets) in targets_by_variant.items():
            if not other_targets and target.id not in targets_by_variant:  # else it is the mobile home page, or a loop
                yield from self._merge([pages_by_id[variant_id]], PreferredPage(target, "parent"), dependents)

    def _choose_rule(self, page: PageRecord, target: PageRecord, dependents: Dependents) -> FixRule:
        return FixRule(Cause.COPIED_PAGE, Action.CANONICAL, "declared_variant")


class CopyFinder(MergeFinder):
    def find_subgroups(self, pages: list[PageRecord], dependents: Dependents) -> Iterator[Subgroup]:
        for cluster in cluster_pages(pages, self._comparator, self._is_copy_pair):
            for _ in range(MAX_ORIGINAL_COUNT):
                preferred = self._choose_original(cluster, dependents)
                subgroups = list(self._merge(cluster, preferred, dependents))
                yield from subgroups
                done_ids = {preferred.record.id, *(page.id for subgroup in subgroups for page, _ in subgroup.edits)}
                if len(cluster := [page for page in cluster if page.id not in done_ids]) < 2:
                    break

    def _choose_rule(self, page: PageRecord, target: PageRecord, dependents: Dependents) -> FixRule | None:
        if get_path_key(page.url) == get_path_key(target.url) or not self._proofs.is_contained_in(page, target):
            return None
        if divergence.is_other_locale(page, target):
            is_fallback = divergence.is_untranslated_fallback(page, target)
            return FixRule(Cause.COPIED_PAGE, Action.CANONICAL, "edition") if is_fallback else None
        if self._is_declared_locale_pair(page, target) or divergence.is_permalink_and_alias(page.url, target.url):
            return None
        if self._indexability.resolve_canonical(page).error:
            return FixRule(Cause.BROKEN_CANONICAL, Action.CANONICAL, "copy")
        is_listing = self._is_listing_pair(page, target) and not (_is_print_version(page) or is_numbered_page(page.url))
        if get_version(page.url) != get_version(target.url):
            return FixRule(Cause.COPIED_PAGE, Action.CANONICAL, "version")
        if is_listing:
            return None  # a blog and an author's archive may list the same posts today, and others tomorrow
        if is_descendant_url(page.url, target.url):
            return FixRule(
                Cause.COPIED_PAGE,
                Action.CANONICAL,
                "view",
                replace_numbers(urls.get_path_segments(page.url)[-1]),
            )
        # A redirect would take from visitors what only this URL offers: its layout, its later pages or its revision.
        is_useful = page.url in dependents.paginated_pages or _is_print_version(page)
        is_useful = is_useful or divergence.is_other_revision(page.url, target.url)
        is_useful = is_useful or _is_print_version(target) or is_descendant_url(target.url, page.url)
        is_redirected = not is_useful and self._proofs.is_contained_in(target, page)
        sections = " ".join(get_section_pattern(each.url, self._indexability.base_path) for each in (page, target))
        return FixRule(Cause.COPIED_PAGE, Action.REDIRECT if is_redirected else Action.CANONICAL, "copy", sections)

    def _is_copy_pair(self, one: PageRecord, other: PageRecord) -> bool:
        return self._proofs.is_contained_in(one, other) or self._proofs.is_contained_in(other, one)

    def _choose_original(self, copies: list[PageRecord], dependents: Dependents) -> PreferredPage:
        """Return the page to keep. Only its clicks make a print version or a subpage the original."""
        stems = {get_path_stem(page.url) for page in copies}
        max_score = max(map(self._url_selector.score_clicks, copies))
        candidates = [page for page in copies if self._url_selector.score_clicks(page) == max_score]
        if len(candidates) == 1:
            return self._url_selector.choose(copies)
        originals = [page for page in candidates if not (_has_ancestor_in(page.url, stems) or _is_print_version(page))]
        if len(originals) == 1:
            return PreferredPage(originals[0], "parent")
        return self._url_selector.choose(originals or candidates, dependents.alternates)

    def _is_declared_locale_pair(self, page: PageRecord, target: PageRecord) -> bool:
        pairs = ((page, target), (target, page))
        return any(
            other.url in map(self._indexability.resolve_page_url, one.page.alternates.split()) for one, other in pairs
        )

    def _is_listing_pair(self, page: PageRecord, target: PageRecord) -> bool:
        """Return whether either page is a listing, also one whose only item is the other page."""
        heading_hash = hash_text(self._comparator.get_heading(page))
        kinds = {
            block.kind
            for each in (page, target)
            for block in self._comparator.get_blocks(each.id)
            if block.hash == heading_hash
        }
        return {BlockKind.TEXT, BlockKind.LINK_TEXT} <= kinds or any(map(self._comparator.is_listing, (page, target)))


def _has_ancestor_in(url: str, stems: set[str]) -> bool:
    segments = get_path_stem(url).split("/")
    return any("/".join(segments[:length]) in stems for length in range(2, len(segments)))


def _is_print_version(page: PageRecord) -> bool:
    return bool(PRINT_URL_PATTERN.search(urls.strip_origin(page.url)))
