"""Selects the pages that may be interstitials, but that only a probe can confirm."""

from collections import deque
from collections.abc import Iterator
from itertools import islice

from titlecrawl.audit.interstitials import MAX_GATED_SITE_PAGE_COUNT
from titlecrawl.audit.repeated_pages import (
    MIN_URL_COUNT,
    SiteStructure,
    classify_heading,
    count_unrelated_urls,
    has_identical_content,
    has_not_found_heading,
    list_redirect_groups,
)
from titlecrawl.core.html.content import SHORT_PAGE_BYTES
from titlecrawl.core.page import MAX_APP_SHELL_TEXT_LENGTH
from titlecrawl.core.urls.page_types import is_calendar_url
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord
from titlecrawl.store.repeated_pages import list_identical_pages, list_shared_headings

MAX_CANDIDATE_COUNT = 3  # for each kind of probe
MAX_NOTICE_TEXT_BYTES = 700
MAX_THEMED_NOTICE_TEXT_BYTES = 250  # a themed notice has the site's navigation
MIN_THEMED_NOTICE_URL_COUNT = 5
PERMANENT_REDIRECT_STATUSES = (301, 308)


class InterstitialCandidates:
    def __init__(self, crawl: CrawlStore, queries: AuditQueries) -> None:
        self._crawl, self._queries, self._structure = crawl, queries, SiteStructure(crawl)

    def split_repeated_short_pages(self) -> tuple[list[PageRecord], list[PageRecord]]:
        """Return the most repeated short pages: those at `MIN_URL_COUNT` URLs or more, and those at fewer."""
        frequent: list[PageRecord] = []
        infrequent: list[PageRecord] = []
        for title, structure_hash, page_count in self._queries.get_structure_clusters(MAX_CANDIDATE_COUNT):
            last = deque(self._queries.iter_cluster_pages(title, structure_hash), maxlen=1)[0]
            if last.page.text_length < SHORT_PAGE_BYTES:
                (frequent if page_count >= MIN_URL_COUNT else infrequent).append(last)
        return frequent, infrequent

    def list_known_notices(self) -> list[PageRecord]:
        """Return short pages whose title or H1 is that of a bot check or a maintenance notice."""
        short_pages = self._queries.iter_short_pages(SHORT_PAGE_BYTES)
        page_ids = (page_id for page_id, title, h1 in short_pages if classify_heading(title, h1))
        return list(filter(None, map(self._crawl.pages.get, list(islice(page_ids, MAX_CANDIDATE_COUNT)))))

    def list_repeated_notices(self) -> list[tuple[PageRecord, str]]:
        """Return the notices that most URLs return or temporarily redirect to, each with one of those URLs."""
        notices = sorted(self._iter_repeated_notices(), key=lambda notice: -len(notice[1]))
        return [(record, min(page_urls)) for record, page_urls in notices[:MAX_CANDIDATE_COUNT]]

    def find_gated_start_page(self) -> PageRecord | None:
        """Return the start page if it is only a gate form or a notice."""
        start_page = self._crawl.pages.get_start_page()
        if start_page is None or start_page.page.text_length >= MAX_NOTICE_TEXT_BYTES:
            return None
        page = start_page.page
        has_links = bool(self._crawl.pages.get_link_ids(start_page.id))
        is_only_page = not has_links and self._queries.find_page_with_other_title(page.title) is None
        is_notice = is_only_page and not (page.has_scripts or page.rendered)
        is_gate = self._structure.has_gate_form(page) and self._queries.count_pages() <= MAX_GATED_SITE_PAGE_COUNT
        return start_page if is_notice or is_gate else None

    def list_repeated_headings(self) -> list[PageRecord]:
        """Return gates and pages without navigation whose title and H1 several URLs share. Their text may vary."""
        candidates = (
            record
            for record in list_shared_headings(self._crawl.db, SHORT_PAGE_BYTES, MIN_URL_COUNT)
            if not has_not_found_heading(record.page)
            and (self._structure.has_gate_form(record.page) or self._structure.is_missing_navigation(record))
        )
        return list(islice(candidates, MAX_CANDIDATE_COUNT))

    def _iter_repeated_notices(self) -> Iterator[tuple[PageRecord, list[str]]]:
        for records in list_identical_pages(self._crawl.db, MAX_NOTICE_TEXT_BYTES):
            page_urls = [record.url for record in records]
            if has_identical_content(records) and self._is_notice(records[0], page_urls):
                yield records[0], page_urls
        start_page = self._crawl.pages.get_start_page()
        for group in list_redirect_groups(self._crawl):
            is_temporary = all(row.status not in PERMANENT_REDIRECT_STATUSES for row in group.rows)
            page_urls = [row.url for row in group.rows]
            target = group.target if is_temporary else None
            if target and target != start_page and self._is_notice(target, page_urls) and self._is_dead_end(target):
                yield target, page_urls

    def _is_notice(self, record: PageRecord, page_urls: list[str]) -> bool:
        page = record.page
        if len(page_urls) < MIN_URL_COUNT or not 0 < page.text_length < MAX_NOTICE_TEXT_BYTES:
            return False
        may_need_rendering = page.has_scripts and not page.rendered
        is_app_shell = may_need_rendering and page.text_length < MAX_APP_SHELL_TEXT_LENGTH
        if page.has_password_field or is_app_shell or has_not_found_heading(page):
            return False
        url_count = count_unrelated_urls([url for url in page_urls if not is_calendar_url(url)])
        if self._structure.is_missing_navigation(record):
            return url_count >= MIN_URL_COUNT
        has_only_text = not (may_need_rendering or page.noindex or page.form_field_count or page.has_media)
        is_short = page.text_length < MAX_THEMED_NOTICE_TEXT_BYTES and self._structure.is_unusually_short(page)
        return has_only_text and is_short and url_count >= MIN_THEMED_NOTICE_URL_COUNT

    def _is_dead_end(self, record: PageRecord) -> bool:
        """Return whether `record` does not link back into the site, as a confirmation page would."""
        return self._structure.is_missing_navigation(record) or not self._crawl.pages.get_link_ids(record.id)
