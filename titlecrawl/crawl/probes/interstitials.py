"""Sends the requests that identify interstitials with no distinctive form: notices, and pages whose text varies."""

from collections.abc import Iterable

from titlecrawl.core import blocks, urls
from titlecrawl.core.page import Page
from titlecrawl.core.probe_results import PageSignature, VaryingPage, get_signature
from titlecrawl.crawl.downloader.redirects import get_redirect_url
from titlecrawl.crawl.probes.nonexistent_urls import build_nonexistent_sibling
from titlecrawl.crawl.probes.prober import Prober
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord


class InterstitialProbe:
    """Tests candidates for interstitials. Each `confirm_*` method returns the signatures of those that are."""

    def __init__(self, crawl: CrawlStore, queries: AuditQueries, prober: Prober) -> None:
        self._crawl, self._queries, self._prober = crawl, queries, prober

    async def filter_catch_all_pages(self, candidates: Iterable[PageRecord]) -> list[PageRecord]:
        """Return the `candidates` that a nonexistent URL returns too."""
        return [
            record for record in candidates if _is_same_page((await self._prober.fetch_nonexistent_url()).page, record)
        ]

    async def confirm_transient_pages(self, candidates: list[PageRecord]) -> list[PageSignature]:
        """Confirm a page if its URL no longer returns it, or if it has since replaced an ordinary page."""
        by_signature = {get_signature(record.page): record for record in reversed(candidates)}
        return [signature for signature, record in by_signature.items() if await self._is_transient(record)]

    async def confirm_notices(self, candidates: Iterable[tuple[PageRecord, str]]) -> list[PageSignature]:
        """Confirm a notice unless it is a soft 404, which a nonexistent sibling of its paired URL would return too."""
        signatures = []
        for record, url in candidates:
            sibling = await self._prober.fetch(build_nonexistent_sibling(url), rendered=record.page.rendered)
            if not _is_same_page(sibling.page, record):
                signatures.append(get_signature(record.page))
        return signatures

    async def confirm_start_page(self, start_page: PageRecord) -> list[PageSignature]:
        """Confirm `start_page` if a nonexistent URL returns it or redirects to it."""
        result = await self._prober.fetch_nonexistent_url()
        target_url = get_redirect_url(result.response) if result.response else None
        start_path = urls.get_path(start_page.url)
        if target_url and start_path != urls.get_path(self._crawl.config.start_urls[0]):
            is_interstitial = urls.get_path(target_url) == start_path
        else:
            is_interstitial = _is_same_page(result.page, start_page)
        return [get_signature(start_page.page)] if is_interstitial else []

    async def find_varying_pages(self, candidates: Iterable[PageRecord]) -> list[VaryingPage]:
        """Return the `candidates` that lack some of their blocks when they are fetched again."""
        varying_pages = []
        for record in candidates:
            page = record.page
            second = (await self._prober.fetch(record.url, rendered=page.rendered)).content
            if second and (second.page.title, second.page.h1) == (page.title, page.h1):
                hashes = set(blocks.unpack_hashes(self._crawl.pages.get_blocks(record.id)))
                stable_hashes = hashes.intersection(blocks.unpack_hashes(second.blocks))
                if varying_block_count := len(hashes - stable_hashes):
                    varying_pages.append(VaryingPage(page.title, page.h1, sorted(stable_hashes), varying_block_count))
        return varying_pages

    async def _is_transient(self, candidate: PageRecord) -> bool:
        page = (await self._prober.fetch(candidate.url, rendered=candidate.page.rendered)).page
        if page and page.title != candidate.page.title and page.structure_hash != candidate.page.structure_hash:
            return True
        ordinary = self._queries.find_page_with_other_title(candidate.page.title) if page else None
        return ordinary is not None and _is_same_page((await self._prober.fetch(ordinary.url)).page, candidate)


def _is_same_page(page: Page | None, record: PageRecord) -> bool:
    return page is not None and get_signature(page) == get_signature(record.page)
