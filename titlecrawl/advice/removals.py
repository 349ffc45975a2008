"""Finds the pages of a group that should return 404 or be noindex: soft 404s, search results, forms and attachments."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice

from titlecrawl.advice.proofs import Proofs
from titlecrawl.advice.subgroups import Action, Cause, FixRule, Subgroup, is_descendant_url
from titlecrawl.audit.clusters import group_by_key
from titlecrawl.core import urls
from titlecrawl.core.html.content import SHORT_PAGE_BYTES
from titlecrawl.core.urls.patterns import get_section_pattern
from titlecrawl.core.urls.variants import get_path_key
from titlecrawl.store.pages import PageRecord, PageStore

MAX_ANCESTOR_COUNT = 3


class RemovalFinder:
    def __init__(self, pages: PageStore, proofs: Proofs, home_url: str, base_path: str) -> None:
        self._pages, self._proofs, self._home_url, self._base_path = pages, proofs, home_url, base_path
        self._get_ancestors = lru_cache(maxsize=64)(self._list_pages_along_path)

    def find_soft_404s(self, pages: list[PageRecord]) -> Iterator[Subgroup]:
        pages_by_proof = {
            "nonexistent_url": list(filter(self._matches_nonexistent_url, pages)),
            "not_found_heading": [],
        }
        found_ids = {page.id for page in pages_by_proof["nonexistent_url"]}
        for similar in group_by_key(pages, lambda page: page.page.structure_hash):
            if self._proofs.is_repeated_error(similar):
                pages_by_proof["not_found_heading"] += [page for page in similar if page.id not in found_ids]
        for proof, found in pages_by_proof.items():
            if found:
                rule = FixRule(Cause.SOFT_404, Action.STATUS, "error_page")
                yield Subgroup(rule, [(page, None) for page in found], [], {"proof": proof})

    def find_noindex_pages(self, pages: list[PageRecord], members: list[PageRecord]) -> Iterator[Subgroup]:
        """Yield the noindex subgroups of `pages`.

        `members` are all pages of the group. A form or an image must belong to one of them, or to an ancestor.
        """
        longest = max(members, key=lambda page: (page.page.text_length, -page.page.form_field_count, -len(page.url)))
        member_ids = {page.id for page in members}
        pages_by_kind = defaultdict(list)
        parents_by_kind: dict[str, dict[int, PageRecord]] = defaultdict(dict)
        for page in pages:
            if self._proofs.is_search_result(page):
                pages_by_kind["search"].append(page)
            elif match := self._find_parent(page, longest, members):
                kind, parent = match
                pages_by_kind[kind].append(page)
                if parent.id in member_ids:
                    parents_by_kind[kind][parent.id] = parent
        removed_ids = {page.id for found in pages_by_kind.values() for page in found}
        for kind, found in pages_by_kind.items():
            kept = [parent for parent in parents_by_kind[kind].values() if parent.id not in removed_ids]
            section = "" if kind == "attachment" else get_section_pattern(found[0].url, self._base_path)
            yield Subgroup(
                FixRule(Cause.SHARED_TITLE, Action.NOINDEX, kind, section), [(page, None) for page in found], kept
            )

    def _matches_nonexistent_url(self, page: PageRecord) -> bool:
        """Return whether `page` is a soft 404, and not a real page that the server returns for any URL below it."""
        probed_urls = self._proofs.find_equal_nonexistent_urls(page)
        if not probed_urls or any(is_descendant_url(url, page.url) for url in probed_urls):
            return False
        if any(ancestor.page.content_hash == page.page.content_hash for ancestor in self._list_ancestors(page)):
            return False
        home_page = self._pages.find_by_url(self._home_url)
        return page.page.text_length < SHORT_PAGE_BYTES or (
            home_page is not None and home_page.page.content_hash == page.page.content_hash
        )

    def _find_parent(
        self, page: PageRecord, longest: PageRecord, members: list[PageRecord]
    ) -> tuple[str, PageRecord] | None:
        """Return "form" or "attachment", and the indexable page that has the rest of the content of `page`."""
        if not (page.page.form_field_count or self._proofs.has_only_image(page)):
            return None
        for parent in (*self._list_ancestors(page), longest, *members[:MAX_ANCESTOR_COUNT]):
            if parent.id == page.id or parent.page.noindex:
                continue
            if self._proofs.is_attachment_of(page, parent):
                return "attachment", parent
            if self._proofs.has_only_added_form(page, parent):
                return "form", parent
        parents = filter(None, map(self._pages.get, self._proofs.get_image_parent_ids(page)))
        is_attachment_of = partial(self._proofs.is_attachment_of, page)
        return next((("attachment", parent) for parent in parents if is_attachment_of(parent)), None)

    def _list_ancestors(self, page: PageRecord) -> list[PageRecord]:
        """Return the pages whose paths `page` extends, nearest first, excluding the home page."""
        return self._get_ancestors(urls.get_origin(page.url), urls.get_path(page.url).rstrip("/").rpartition("/")[0])

    def _list_pages_along_path(self, origin: str, path: str) -> list[PageRecord]:
        found = (
            self._pages.find_by_url(f"{origin}{prefix}/") or self._pages.find_by_url(origin + prefix)
            for prefix in islice(_iter_path_prefixes(path), MAX_ANCESTOR_COUNT)
        )
        return [page for page in found if page and get_path_key(page.url) != get_path_key(self._home_url)]


def _iter_path_prefixes(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]
