"""Finds the query parameters that select different pages, from the pages that the crawl fetched."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from titlecrawl.core import urls
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.pagination import get_non_paging_parameters
from titlecrawl.core.urls.variants import get_path_key
from titlecrawl.store.content_queries import ContentQueries

type SiblingKey = tuple[str, int]  # a parameter's name, and a hash of the rest of the URL


class _Sibling(NamedTuple):
    id: int
    title_hash: int
    h1_hash: int


class SelectorIndex:
    """Siblings are pages whose URLs differ only in the value of one parameter that is not pagination."""

    def __init__(self, queries: ContentQueries) -> None:
        self._queries = queries

    def iter_sibling_ids(self, url: str, name: str) -> Iterator[int]:
        return (sibling.id for sibling in self._siblings.get(_get_sibling_key(url, name), ()))

    def is_heading_selector(self, name: str) -> bool:
        """Return whether any siblings by the parameter `name` have different H1s."""
        return name in self._selector_names

    def is_heading_selector_at(self, url: str, name: str) -> bool:
        """Return whether the siblings of `url` by the parameter `name` have different titles or H1s."""
        siblings = self._siblings.get(_get_sibling_key(url, name), [])
        return any((sibling.title_hash, sibling.h1_hash) != siblings[0][1:] for sibling in siblings)

    @cached_property
    def _siblings(self) -> dict[SiblingKey, list[_Sibling]]:
        siblings = defaultdict(list)
        for page_id, url, title, h1 in self._queries.iter_query_pages():
            sibling = _Sibling(page_id, hash(get_match_key(title or "")), hash(get_match_key(h1 or "")))
            for name in {name for name, _ in get_non_paging_parameters(url)}:
                siblings[_get_sibling_key(url, name)].append(sibling)
        return {key: pages for key, pages in siblings.items() if len(pages) > 1}

    @cached_property
    def _selector_names(self) -> set[str]:
        return {name for (name, _), pages in self._siblings.items() if len({page.h1_hash for page in pages}) > 1}


def _get_sibling_key(url: str, name: str) -> SiblingKey:
    other_parameters = frozenset(parameter for parameter in urls.get_query_parameters(url) if parameter[0] != name)
    return name, hash((get_path_key(url), other_parameters))
