"""Groups the pages that share a title or another field."""

from collections.abc import Container, Iterator
from hashlib import sha256
from typing import Any, NamedTuple

from titlecrawl.audit.fields import ComparedField
from titlecrawl.audit.groups.expected import ExcludedPage, ExpectedDuplicateFinder
from titlecrawl.core.titles import get_match_key
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.pages import PageRecord

_INTERNED_FIELDS = ("title", "lang", "breadcrumb", "published", "text_language", "text_length", "script_files_hash")


class TitleGroup(NamedTuple):
    """All pages with one title. It is a duplicate group if it has two or more members."""

    key: str
    members: list[PageRecord]
    expected: list[ExcludedPage]
    strict_only_members: dict[int, ExcludedPage]  # the members that only `strict` keeps from being excluded

    @property
    def id(self) -> str:
        return compute_group_id(self.key)


def compute_group_id(title_key: str) -> str:
    return sha256(title_key.encode(errors="replace")).hexdigest()[:16]


def iter_title_groups(
    queries: AuditQueries, expected_finder: ExpectedDuplicateFinder, strict: Container[str] = ()
) -> Iterator[TitleGroup]:
    """Yield a group for each shared title. A page whose exclusion reason is in `strict` stays a member."""
    for same_title in queries.group_pages_by_field("title"):
        pages = _reduce_page_memory(same_title)
        excluded = expected_finder.find_excluded_pages(pages)
        expected = [row for row in excluded.values() if row.reason not in strict]
        strict_only_members = {page_id: row for page_id, row in excluded.items() if row.reason in strict}
        members = [record for record in pages if record.id not in excluded or record.id in strict_only_members]
        yield TitleGroup(get_match_key(pages[0].page.title or ""), members, expected, strict_only_members)


def iter_field_groups(
    field: ComparedField,
    queries: AuditQueries,
    expected_finder: ExpectedDuplicateFinder,
    strict: Container[str],
    merged_page_ids: Container[int],
) -> Iterator[Iterator[tuple[str, str]]]:
    """Yield the text and URL of the duplicates for each value of `field`, excluding `merged_page_ids`."""
    for same_text in queries.group_pages_by_field(field.name):
        first = next(same_text)
        if field.name == "h1" and not expected_finder.comparator.get_heading(first):
            continue
        text, pages = getattr(first.page, field.name), [first, *_reduce_page_memory(same_text)]
        excluded = expected_finder.find_excluded_pages(pages)
        urls_by_content: dict[tuple[str | None, int], str] = {}
        for record in pages:
            if record.id not in merged_page_ids and (record.id not in excluded or excluded[record.id].reason in strict):
                urls_by_content.setdefault((record.page.title, record.page.content_hash), record.url)
        yield ((text, url) for url in urls_by_content.values())


def _reduce_page_memory(pages: Iterator[PageRecord]) -> list[PageRecord]:
    """Return `pages` with common values interned and without descriptions, as a group can have 100,000 pages."""
    interned: dict[Any, Any] = {}
    reduced_pages = []
    for record in pages:
        page = record.page
        common = {name: interned.setdefault(value := getattr(page, name), value) for name in _INTERNED_FIELDS}
        canonical = record.url if page.canonical == record.url else page.canonical
        reduced_pages.append(record._replace(page=page._replace(canonical=canonical, description=None, **common)))
    return reduced_pages
