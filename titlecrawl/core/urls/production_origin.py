"""Infers the production URL of a preview or of a directory of built HTML, from the absolute URLs that it names.

The callers collect the evidence: responses to probes, the canonicals of crawled pages, or the names of files.
"""

from collections import Counter

from titlecrawl.core import urls
from titlecrawl.core.urls.default_documents import strip_index_file
from titlecrawl.core.urls.rewrites import OriginMapping


def list_base_urls(url: str) -> list[str]:
    """Return the base URLs that the site of `url` may have: its root, then each directory down to its own."""
    directory_url = urls.get_directory_url(url)
    indexes = range(len(urls.get_origin(url)), len(directory_url))
    return [directory_url[: index + 1] for index in indexes if directory_url[index] == "/"]


def infer_origin_mapping(production_url: str, local_url: str) -> OriginMapping | None:
    """Return the mapping under which the two URLs are one page, by removing their common trailing segments.

    Return None if their last segments differ, unless `local_url` is the root.
    """
    production, local = (
        strip_index_file(urls.get_path(url)).rstrip("/").split("/") for url in (production_url, local_url)
    )
    if len(local) > 1 and not _is_same_name(production[-1], local[-1]):
        return None
    while len(production) > 1 and len(local) > 1 and _is_same_name(production[-1], local[-1]):
        del production[-1], local[-1]
    return OriginMapping(
        urls.get_origin(production_url) + "/".join(production) + "/", urls.get_origin(local_url) + "/".join(local) + "/"
    )


def choose_mapping(page_counts: Counter[OriginMapping], *, majority_of: int = 0) -> OriginMapping | None:
    """Return the mapping that the most pages support; of equal ones, that with the shortest production URL.

    Return None unless over half of `majority_of` pages support it: a minority may be syndicated articles.
    """
    mapping = min(page_counts, key=lambda each: (-page_counts[each], len(each.production_url), each), default=None)
    return mapping if mapping and 2 * page_counts[mapping] > majority_of else None


def _is_same_name(name: str, other_name: str) -> bool:
    return name.removesuffix(".html") == other_name.removesuffix(".html")
