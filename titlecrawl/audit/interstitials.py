"""Recognises interstitials: gates, bot checks, logins and notices that a site returns in place of its pages.

The rules that need a request are in interstitial_candidates.py and crawl/probes/interstitials.py.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from titlecrawl.audit.repeated_pages import (
    MAX_FORM_TEXT_BYTES,
    MIN_URL_COUNT,
    RedirectGroup,
    SiteStructure,
    classify_heading,
    count_listed_urls,
    count_unrelated_urls,
    has_identical_content,
    has_not_found_heading,
    has_return_url,
    list_redirect_groups,
)
from titlecrawl.audit.warning import AuditWarning
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.html.content import SHORT_PAGE_BYTES
from titlecrawl.core.page import Page
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.page_types import is_login_url
from titlecrawl.core.words.url_types import LOGIN_PATTERN
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord
from titlecrawl.store.probe_results import load_probe_results
from titlecrawl.store.repeated_pages import list_identical_pages, list_pages_with_heading
from titlecrawl.store.urls import UrlRow

MAX_GATED_SITE_PAGE_COUNT = 9  # beside a gate at the start URL, only pages such as the privacy policy are public
REFUSAL_STATUSES = (202, 401, 403, 406, 451)  # some firewalls challenge with 202, or refuse with 406 or 451


class Interstitial(NamedTuple):
    warning: AuditWarning | None  # None for a few redirects to a login page, which many public sites have
    url_ids: list[int]  # the URLs that return the interstitial or redirect to it
    blocks_start_url: bool = False


def find_interstitials(crawl: CrawlStore, queries: AuditQueries) -> list[Interstitial]:
    """Return the crawl's interstitials, and remove their URLs from `queries`. A directory has none."""
    return _InterstitialDetector(crawl, queries).find_all() if crawl.config.mode.uses_network else []


def list_interstitial_url_ids(crawl: CrawlStore) -> list[int]:
    """Return the IDs of the URLs that an interstitial hides, which a resume requests again."""
    return [
        row_id
        for interstitial in find_interstitials(crawl, AuditQueries(crawl.db))
        if interstitial.warning
        for row_id in interstitial.url_ids
    ]


def is_possible_interstitial(page: Page) -> bool:
    """Return whether `page` resembles an interstitial. It is still audited, but its new title proves no fix."""
    return is_login_page(page) or (
        page.text_length < SHORT_PAGE_BYTES and classify_heading(page.title, page.h1) is not None
    )


def is_login_page(page: Page) -> bool:
    """Return whether `page` is a login form, without comparing it with other pages."""
    return bool(page.has_password_field and LOGIN_PATTERN.search(get_match_key(f"{page.title or ''} {page.h1 or ''}")))


class _InterstitialDetector:
    def __init__(self, crawl: CrawlStore, queries: AuditQueries) -> None:
        self._crawl, self._queries, self._structure = crawl, queries, SiteStructure(crawl)
        self._probe_results = load_probe_results(crawl.db)
        self._start_page, self._page_count = crawl.pages.get_start_page(), queries.count_pages()
        self._is_small_site = self._page_count <= MAX_GATED_SITE_PAGE_COUNT and crawl.config.mode.follows_links
        self._codes_by_page_id: dict[int, str] = {}

    def find_all(self) -> list[Interstitial]:
        interstitials = []
        finders = (
            self._find_repeated,
            self._find_probed,
            self._find_at_start,
            self._find_redirects,
            self._find_refusals,
        )
        for find in finders:
            found = [interstitial for interstitial in find() if interstitial.warning or interstitial.url_ids]
            self._queries.mark_interstitials(row_id for interstitial in found for row_id in interstitial.url_ids)
            interstitials += found
        return _merge_by_title(interstitials)

    def _find_repeated(self) -> Iterator[Interstitial]:
        for pages in list_identical_pages(self._crawl.db, SHORT_PAGE_BYTES):
            if code := self._classify_repeated_page(pages):
                yield self._create_interstitial(code, pages)

    def _classify_repeated_page(self, pages: list[PageRecord]) -> str | None:
        """Return the warning code if `pages`, which have one title and structure hash, are an interstitial."""
        structure, first, page_urls = self._structure, pages[0], [record.url for record in pages]
        if code := classify_heading(first.page.title, first.page.h1):
            lacks_navigation = structure.is_missing_navigation(first) or not self._crawl.pages.get_link_ids(first.id)
            url_count = count_unrelated_urls(page_urls, any_query=True)
            if url_count > 1 if lacks_navigation else url_count >= MIN_URL_COUNT and has_identical_content(pages):
                return code
        is_login = structure.has_login_form(first.page)
        if not (is_login or structure.has_gate_form(first.page)) or has_not_found_heading(first.page):
            return None
        # A page that the site itself excludes from the index hides nothing, unless it replaces the site's content.
        hides_content = count_listed_urls(pages) >= MIN_URL_COUNT or 2 * len(pages) > self._page_count
        if first.page.noindex and not hides_content and (is_login or not structure.is_missing_navigation(first)):
            return None
        if is_login:  # account pages, which the menu links, need a login on public sites too
            navigation_ids = structure.get_navigation_ids(first.page)
            page_urls = [
                record.url for record in pages if record.id not in navigation_ids and not is_login_url(record.url)
            ]
        if count_unrelated_urls(page_urls, any_query=not is_login) < MIN_URL_COUNT:
            return None
        return ("login_wall" if is_login else "interstitial") if structure.has_little_text(first) else None

    def _find_probed(self) -> Iterator[Interstitial]:
        for title, structure_hash in self._probe_results.interstitials:
            if pages := list(self._queries.iter_cluster_pages(title, structure_hash)):
                yield self._create_interstitial(
                    classify_heading(pages[0].page.title, pages[0].page.h1) or self._classify_form(pages[0].page), pages
                )
        for varying_page in self._probe_results.varying_pages:
            candidates = list_pages_with_heading(self._crawl.db, varying_page.title, varying_page.h1)
            pages = [record for record in candidates if varying_page.matches(self._crawl.pages.get_blocks(record.id))]
            if count_unrelated_urls([record.url for record in pages], any_query=True) >= MIN_URL_COUNT:
                yield self._create_interstitial("firewall", pages)

    def _find_at_start(self) -> Iterator[Interstitial]:
        """Yield a start page that is a login form, or a known notice that links nothing."""
        start_page = self._start_page
        if start_page is None or not self._is_small_site or self._queries.is_interstitial(start_page.id):
            return
        is_only_form = (
            self._structure.has_login_form(start_page.page) and start_page.page.text_length < MAX_FORM_TEXT_BYTES
        )
        code = "login_wall" if is_only_form or is_login_page(start_page.page) else None
        if (
            not code
            and start_page.page.text_length < SHORT_PAGE_BYTES
            and not self._crawl.pages.get_link_ids(start_page.id)
        ):
            code = classify_heading(start_page.page.title, start_page.page.h1)
        if code:
            yield self._create_interstitial(
                code, list(self._queries.iter_cluster_pages(start_page.page.title, start_page.page.structure_hash))
            )

    def _find_redirects(self) -> Iterator[Interstitial]:
        login_groups = []
        for group in list_redirect_groups(self._crawl):
            target = group.target
            if target and (code := self._codes_by_page_id.get(target.id) or self._classify_target(target, group.rows)):
                yield self._create_interstitial(code, list(group.pages_by_id.values()), group.rows)
            elif self._is_login_target(group):
                login_groups.append(group)
        if login_groups:
            yield self._create_login_interstitial(login_groups)

    def _classify_target(self, target: PageRecord, rows: list[UrlRow]) -> str | None:
        """Return the warning code if `target`, to which `rows` redirect, is a gate or a known notice."""
        if len(rows) < MIN_URL_COUNT or target.page.has_password_field or has_not_found_heading(target.page):
            return None
        code = classify_heading(target.page.title, target.page.h1) or (
            self._structure.has_gate_form(target.page) and "interstitial"
        )
        if not code or not self._structure.has_little_text(target):
            return None
        if self._start_page and target.id == self._start_page.id and not (self._is_small_site and _has_start_url(rows)):
            return None
        if target.id in self._structure.get_navigation_ids(target.page):  # a cart, to which its commands redirect
            return code if self._is_content_replaced(rows) else None
        return code if count_unrelated_urls([row.url for row in rows], any_query=True) >= MIN_URL_COUNT else None

    def _is_login_target(self, group: RedirectGroup) -> bool:
        """Return whether `group` redirects to a login. An offsite or disallowed target is known only by its URL."""
        if group.target:
            return self._structure.has_login_form(group.target.page) or is_login_url(group.target_url)
        is_gate_url = len(group.rows) >= MIN_URL_COUNT and has_return_url(group.rows[0].target or "")
        return is_gate_url or is_login_url(group.target_url)

    def _create_login_interstitial(self, groups: list[RedirectGroup]) -> Interstitial:
        rows = [row for group in groups for row in group.rows if not is_login_url(row.url)]
        blocks_start_url = self._is_small_site and _has_start_url(rows)
        if not (blocks_start_url or self._is_content_replaced(rows)):
            return Interstitial(None, [row.id for row in rows if row.state == UrlState.REDIRECT])
        login_url = max(groups, key=lambda group: len(group.rows)).target_url
        return Interstitial(
            AuditWarning("login_wall", {"login_url": login_url, "url_count": len(rows)}),
            _get_ids(rows),
            blocks_start_url,
        )

    def _is_content_replaced(self, rows: list[UrlRow]) -> bool:
        """Return whether `rows` are content: a sitemap lists several, or they outnumber the audited pages."""
        url_count = count_unrelated_urls([row.url for row in rows])
        return count_listed_urls(rows) >= MIN_URL_COUNT or url_count > max(self._page_count, MIN_URL_COUNT - 1)

    def _find_refusals(self) -> Iterator[Interstitial]:
        url_counts = {
            status: count for _, status, count in self._queries.count_unchecked() if status in REFUSAL_STATUSES
        }
        if (url_count := sum(url_counts.values())) > self._queries.count_pages():
            status = max(url_counts, key=url_counts.__getitem__)
            yield Interstitial(
                AuditWarning("login_wall" if status == 401 else "firewall", {"status": status, "url_count": url_count}),
                [],
            )

    def _classify_form(self, page: Page) -> str:
        if self._structure.has_login_form(page):
            return "login_wall"
        return "interstitial" if self._structure.has_gate_form(page) else "maintenance"

    def _create_interstitial(
        self, code: str, pages: list[PageRecord], redirects: Sequence[UrlRow] = ()
    ) -> Interstitial:
        new_ids = [record.id for record in pages if record.id not in self._codes_by_page_id]
        self._codes_by_page_id |= dict.fromkeys(new_ids, code)
        url_ids = new_ids + _get_ids(redirects)
        warning = AuditWarning(code, {"title": pages[0].page.title or "", "url_count": len(url_ids)})
        return Interstitial(warning, url_ids, self._start_page is not None and self._start_page.id in url_ids)


def _get_ids(redirects: Sequence[UrlRow]) -> list[int]:
    return [row.id for row in redirects if row.state != UrlState.OFFSITE_REDIRECT]  # those are unchecked already


def _has_start_url(redirects: list[UrlRow]) -> bool:
    return any(row.depth == 0 for row in redirects)


def _merge_by_title(interstitials: list[Interstitial]) -> list[Interstitial]:
    """Merge the `interstitials` that have the same warning code and title, so that they give one warning."""
    merged: dict[object, Interstitial] = {}
    for index, interstitial in enumerate(interstitials):
        key = (
            (interstitial.warning.code, interstitial.warning.details.get("title", index))
            if interstitial.warning
            else index
        )
        if (previous := merged.setdefault(key, interstitial)) is not interstitial and interstitial.warning:
            url_ids = previous.url_ids + interstitial.url_ids
            warning = AuditWarning(
                interstitial.warning.code, {**interstitial.warning.details, "url_count": len(url_ids)}
            )
            merged[key] = Interstitial(warning, url_ids, previous.blocks_start_url or interstitial.blocks_start_url)
    return list(merged.values())
