"""Infers the URL at which a directory of built HTML will be served."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

from titlecrawl.core import urls
from titlecrawl.core.html.sitemaps import parse_sitemap
from titlecrawl.core.page import ParseResult
from titlecrawl.core.urls.default_documents import STATIC_INDEX_FILE_NAMES
from titlecrawl.core.urls.production_origin import choose_mapping, list_base_urls
from titlecrawl.core.urls.rewrites import OriginMapping
from titlecrawl.store.static_files import PLACEHOLDER_BASE_URL, PLACEHOLDER_ORIGIN, StaticFiles

DEFAULT_SITE_URL = "http://localhost/"
MAX_SITEMAP_BYTES = 2**26
MAX_SITEMAP_URL_COUNT = 200
MAX_LINK_COUNT = 100  # per page

_SITEMAP_NAMES = ("sitemap.xml", "sitemap-index.xml", "sitemap_index.xml")


def infer_site_url(files: StaticFiles, page_names: list[str]) -> str:
    """Return the base URL that canonicals or the sitemap name, or else the base path of root-relative links."""
    parse_results = {name: parse_result for name in page_names if (parse_result := files.parse_page(name))}
    canonicals = {
        name: url
        for name, parse_result in parse_results.items()
        if (url := parse_result.page.canonical) and not url.startswith(PLACEHOLDER_ORIGIN)
    }
    home_url = next((url for name, url in canonicals.items() if name in STATIC_INDEX_FILE_NAMES), None)
    page_urls, sitemap_urls = _read_sitemap_urls(files)
    canonical_counts = _count_mappings(files, canonicals.values(), home_url)
    sitemap_counts = _count_mappings(files, page_urls or sitemap_urls, min(page_urls, key=len, default=None))
    # A minority of canonicals may belong to syndicated articles.
    base_url_counts = canonical_counts if 2 * len(canonicals) > len(parse_results) else sitemap_counts
    if mapping := choose_mapping(base_url_counts or sitemap_counts or canonical_counts):
        return mapping.production_url
    origin = urls.get_origin(sitemap_urls[0] if sitemap_urls else DEFAULT_SITE_URL)
    base_url_counts = _count_mappings(
        files, (url for parse_result in parse_results.values() for url in _get_root_relative_urls(parse_result))
    )
    if mapping := choose_mapping(base_url_counts, majority_of=base_url_counts.total()):
        return origin + urls.strip_origin(mapping.production_url)
    return origin + "/"


def _read_sitemap_urls(files: StaticFiles) -> tuple[list[str], list[str]]:
    """Return the absolute URLs of the pages, and of the child sitemaps, that the root sitemap lists."""
    for file in filter(None, map(files.get_file, _SITEMAP_NAMES)):
        with suppress(OSError):
            sitemap = parse_sitemap(PLACEHOLDER_BASE_URL, file.read_bytes(), MAX_SITEMAP_BYTES)
            page_urls, sitemap_urls = (
                [url for url in listed_urls[:MAX_SITEMAP_URL_COUNT] if not url.startswith(PLACEHOLDER_ORIGIN)]
                for listed_urls in (sitemap.page_urls, sitemap.sitemap_urls)
            )
            return page_urls, sitemap_urls
    return [], []


def _count_mappings(
    files: StaticFiles, page_urls: Iterable[str], home_url: str | None = None
) -> Counter[OriginMapping]:
    """Count, for each URL, the shortest base URL under which it names a file. `home_url` may be its own base URL."""
    base_urls = []
    for page_url in set(page_urls):
        url = page_url.partition("?")[0]
        matches = [
            base for base in list_base_urls(url) if _has_file(files, unquote(url.removeprefix(base)).rstrip("/"))
        ]
        if matches or page_url == home_url:
            base_urls.append(matches[0] if matches else url.rstrip("/") + "/")
    return Counter(OriginMapping(base_url, DEFAULT_SITE_URL) for base_url in base_urls)


def _has_file(files: StaticFiles, path: str) -> bool:
    return bool(path and (files.get_file_name(path) or files.get_index_name(path + "/")))


def _get_root_relative_urls(parse_result: ParseResult) -> Iterator[str]:
    script_urls = filter(None, (urls.resolve_url(script, PLACEHOLDER_BASE_URL) for script in parse_result.scripts))
    for url in (*parse_result.links[:MAX_LINK_COUNT], *parse_result.head_links, *script_urls):
        if url.startswith(PLACEHOLDER_ORIGIN) and not url.startswith(PLACEHOLDER_ORIGIN + "-/"):
            yield url
