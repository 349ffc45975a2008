"""Evaluates each page in one pass: its indexability, its title checks and its keys for similar titles."""

from collections.abc import Iterator
from typing import Any

from xxhash import xxh3_64_intdigest

from titlecrawl.audit.checks import TitleCheckInput, get_failed_checks
from titlecrawl.audit.groups.pagination import PaginationDetector
from titlecrawl.audit.indexability import CanonicalError, Indexability
from titlecrawl.audit.similar_titles import SimilarityKeyBuilder, SiteName, strip_punctuation
from titlecrawl.audit.title_width import estimate_pixel_width
from titlecrawl.core import urls
from titlecrawl.core.canonical import DEFAULT_DOCUMENT_RULE, Canonicalizer
from titlecrawl.core.options import Options
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.patterns import get_section
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.page_results import PageEvaluation, PageResultStore

_CANONICALIZER = Canonicalizer()


def evaluate_pages(
    queries: AuditQueries, indexability: Indexability, site_name: SiteName, options: Options
) -> Iterator[PageEvaluation]:
    key_builder, pagination = SimilarityKeyBuilder(site_name), PaginationDetector(indexability.pages, indexability)
    aliased_page_ids = _find_pages_with_undeclared_aliases(queries, indexability)
    for record in queries.iter_pages_by_url():
        page, url = record.page, record.url
        key, width = get_match_key(page.title or ""), estimate_pixel_width(page.title or "")
        checks, core_key, truncated_key = [], None, None
        if not (non_indexable_reason := indexability.get_non_indexable_reason(record)):
            is_mismatched = indexability.resolve_canonical(record).error is CanonicalError.MISMATCH
            title = TitleCheckInput(
                page.title, key, width, page.title_count, page.title_in_head, page.h1, is_mismatched, options
            )
            if record.id in aliased_page_ids:
                title = title._replace(has_alias_without_canonical=True)
            checks = get_failed_checks(title)
            if is_mismatched and pagination.has_canonical_to_first_page(record):
                checks += get_failed_checks(title._replace(has_paginated_canonical=True), is_indexable=False)
            if page.title and key:
                core_key = _hash_key(key_builder.get_core_key(key))
                if width > options.max_width:
                    truncated_key = _hash_key(key_builder.get_truncated_key(page.title, options.max_width))
        elif not indexability.is_noindex(record) and pagination.has_canonical_to_first_page(record):
            title = TitleCheckInput(
                page.title, key, width, page.title_count, page.title_in_head, page.h1, False, options
            )
            checks = get_failed_checks(title._replace(has_paginated_canonical=True), is_indexable=False)
        path, section = urls.strip_origin(url), get_section(url, indexability.base_path)
        yield PageEvaluation(
            record.id, url, path, section, width, " ".join(checks), non_indexable_reason, core_key, truncated_key
        )


def _find_pages_with_undeclared_aliases(queries: AuditQueries, indexability: Indexability) -> set[int]:
    """Return the IDs of the pages with a default-document or www alias, where neither URL has a canonical."""
    page_ids = set()
    for alias_url in queries.iter_aliases_without_canonical():
        record = indexability.pages.find_by_url(alias_url)
        if record is None or (record.page.canonical and not record.page.canonical_error):
            continue
        if _has_other_host_or_document(alias_url, record.url):
            page_ids.add(record.id)
    return page_ids


def _has_other_host_or_document(alias_url: str, page_url: str) -> bool:
    rules = _CANONICALIZER.normalize_url(alias_url).get_differing_rules(_CANONICALIZER.normalize_url(page_url))
    return DEFAULT_DOCUMENT_RULE in rules or urls.get_hostname(alias_url) != urls.get_hostname(page_url)


def iter_similar_titles(page_results: PageResultStore) -> Iterator[dict[str, Any]]:
    """Yield the sets of titles that nearly match, as rows of report.json."""
    for column in ("core_key", "truncated_key"):
        for rows in page_results.group_by_key(column):
            titles = {get_match_key(title): title for _, title, _ in rows}
            if column == "core_key":
                reason = "separator" if len(set(map(strip_punctuation, titles))) == 1 else "site_name"
            elif len({core_key for core_key, _, _ in rows}) > 1:
                reason = "truncated"
            else:  # already listed under their common core key
                continue
            if len(titles) > 1:
                yield {"titles": sorted(titles.values()), "urls": [url for _, _, url in rows], "reason": reason}


def _hash_key(key: str) -> int:
    """Return a 63-bit hash of `key`, which fits a signed SQLite integer."""
    return xxh3_64_intdigest(key.encode(errors="replace")) >> 1
