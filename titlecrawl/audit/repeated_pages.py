"""Finds the pages that several URLs return or redirect to, and compares their structure with the site's."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from statistics import median
from typing import NamedTuple
from urllib.parse import unquote

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.html.content import SHORT_PAGE_BYTES
from titlecrawl.core.page import Page
from titlecrawl.core.titles import get_match_key, is_challenge_title, is_maintenance_title
from titlecrawl.core.urls.default_documents import strip_default_document
from titlecrawl.core.urls.page_types import is_login_url
from titlecrawl.core.urls.segments import is_id
from titlecrawl.core.urls.state_changes import StateChangeKind, has_state_change_kind
from titlecrawl.core.words.not_found import NOT_FOUND_PHRASE_PATTERN
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord
from titlecrawl.store.repeated_pages import get_common_form_hashes
from titlecrawl.store.urls import UrlRow

MIN_URL_COUNT = 3  # two URLs with one page are usually a page and its copy
MAX_FORM_TEXT_BYTES = 600
REFERENCE_PAGE_COUNT = 30
REFERENCE_SCAN_PAGE_COUNT = 300

_EXTENSION_PATTERN = re.compile(r"\.\w{2,5}$")


class RedirectGroup(NamedTuple):
    """The URLs that redirect to one page. `rows` includes those that were skipped because their pattern does."""

    target_url: str  # without its query
    rows: list[UrlRow]
    pages_by_id: dict[int, PageRecord]  # one for each query of the target; empty if it was not crawled

    @property
    def target(self) -> PageRecord | None:
        return next(iter(self.pages_by_id.values()), None)


class SiteStructure:
    """Compares a page with the site's first distinct pages."""

    def __init__(self, crawl: CrawlStore) -> None:
        self._crawl = crawl

    def get_navigation_ids(self, page: Page) -> set[int]:
        """Return the IDs of the URLs that over two thirds of the other pages link."""
        references = self._get_references(page)
        link_counts = Counter(url_id for record in references for url_id in self._linked_ids[record.id])
        min_count = max(MIN_URL_COUNT, 2 * len(references) // 3 + 1)
        return {url_id for url_id, link_count in link_counts.items() if link_count >= min_count}

    def is_missing_navigation(self, record: PageRecord) -> bool:
        navigation_ids = self.get_navigation_ids(record.page)
        return 2 * len(navigation_ids.intersection(self._crawl.pages.get_link_ids(record.id))) < len(navigation_ids)

    def has_gate_form(self, page: Page) -> bool:
        """Return whether `page` has a possible gate form that ordinary pages lack, unlike an add-to-cart form."""
        return bool(page.gate_form_hash) and page.gate_form_hash not in self._common_form_hashes

    def has_login_form(self, page: Page) -> bool:
        """Return whether `page` has a password field that most other pages lack."""
        if not page.has_password_field:
            return False
        references = self._get_references(page)
        return 2 * sum(other.page.has_password_field for other in references) <= len(references)

    def has_little_text(self, record: PageRecord) -> bool:
        """Return whether `record` has no more text than goes with a form. `text_length` may include boilerplate."""
        text_bytes = record.page.text_length
        if not MAX_FORM_TEXT_BYTES <= text_bytes < SHORT_PAGE_BYTES:
            return text_bytes < MAX_FORM_TEXT_BYTES
        return self.is_unusually_short(record.page) or self.is_missing_navigation(record)

    def is_unusually_short(self, page: Page) -> bool:
        """Return whether `page` has under half the median text length of the other pages."""
        return 2 * page.text_length < median([other.page.text_length for other in self._get_references(page)] or [0])

    def _get_references(self, page: Page) -> list[PageRecord]:
        return [other for other in self._references if (other.page.title, other.page.h1) != (page.title, page.h1)]

    @cached_property
    def _references(self) -> list[PageRecord]:
        first_pages = self._crawl.pages.list_after(0, REFERENCE_SCAN_PAGE_COUNT)
        by_heading = {(record.page.title, record.page.h1): record for record in first_pages}
        return list(by_heading.values())[:REFERENCE_PAGE_COUNT]

    @cached_property
    def _linked_ids(self) -> dict[int, set[int]]:
        return {record.id: set(self._crawl.pages.get_link_ids(record.id)) for record in self._references}

    @cached_property
    def _common_form_hashes(self) -> set[int]:
        return get_common_form_hashes(self._crawl.db, MIN_URL_COUNT)


def list_redirect_groups(crawl: CrawlStore) -> Iterator[RedirectGroup]:
    """Yield the redirects to each path that is a login URL or the target of several, split by the page returned."""
    rows_by_path = defaultdict(list)
    for row in crawl.urls.iter_by_state(UrlState.REDIRECT, UrlState.OFFSITE_REDIRECT, UrlState.ACTION):
        # A redirect of a request without credentials says nothing about the authenticated site.
        if (
            row.target
            and not has_state_change_kind(row.detail, StateChangeKind.ANONYMOUS)
            and not _is_normalizing_redirect(row.url, row.target)
        ):
            rows_by_path[row.target.partition("?")[0]].append(row)
    get_page = lru_cache(maxsize=1)(crawl.pages.find_by_url)
    for target_url, rows in sorted(rows_by_path.items()):
        groups: dict[object, RedirectGroup] = {}
        for row in rows if len(rows) > 1 or is_login_url(target_url) else ():
            target = get_page(row.target or "")
            key = target and (target.page.title, target.page.h1)
            group = groups.setdefault(key, RedirectGroup(target_url, [], {}))
            group.rows.append(row)
            if target:
                group.pages_by_id[target.id] = target
        yield from groups.values()


def count_unrelated_urls(page_urls: Collection[str], *, any_query: bool = False) -> int:
    """Count the distinct resources that `page_urls` name.

    URLs that end in one segment are related: /a/report and /b/report, or /v1/faq and /v2/faq.html. A query names a
    resource only if it is one ID or, with `any_query`, if it holds no return URL.
    """
    paths_without_query = {_get_base_path(url) for url in page_urls if "?" not in url}
    names = set()
    for url in page_urls:
        path, values = _get_base_path(url), [value for _, value in urls.get_query_parameters(url)]
        names_resource = not has_return_url(url) if any_query else len(values) == 1 and is_id(values[0])
        names.add(
            "&".join(values)
            if values and names_resource and path not in paths_without_query
            else path.rpartition("/")[2]
        )
    return len(names)


def has_return_url(url: str) -> bool:
    """Return whether a parameter of `url` holds a path or a URL, as in /login?next=/orders."""
    return any(unquote(value).startswith(("/", "http:", "https:")) for _, value in urls.get_query_parameters(url))


def count_listed_urls(rows: Iterable[UrlRow | PageRecord]) -> int:
    """Count the `rows` that a sitemap lists."""
    return sum(row.in_sitemap for row in rows)


def has_identical_content(pages: Sequence[PageRecord]) -> bool:
    return len({record.page.content_hash for record in pages}) == 1


def has_not_found_heading(page: Page) -> bool:
    return bool(NOT_FOUND_PHRASE_PATTERN.search(get_match_key(f"{page.title or ''} {page.h1 or ''}")))


def classify_heading(title: str | None, h1: str | None) -> str | None:
    """Return the warning code that `title` or `h1` suggests, if it is that of a known notice."""
    title_key = get_match_key(title or "")
    if is_challenge_title(title_key):
        return "firewall"
    return "maintenance" if any(map(is_maintenance_title, (title_key, get_match_key(h1 or "")))) else None


def _get_base_path(url: str) -> str:
    return _EXTENSION_PATTERN.sub("", strip_default_document(urls.get_path(url).lower())).rstrip("/")


def _is_normalizing_redirect(url: str, target_url: str) -> bool:
    """Return whether a redirect changes no more than the origin, slash, case or suffix, or drops parameters."""
    adds_parameters = not set(urls.get_query_parameters(target_url)) <= set(urls.get_query_parameters(url))
    return _get_base_path(url) == _get_base_path(target_url) and not adds_parameters
