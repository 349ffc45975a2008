"""Selects the baseline's pages that the crawl did not fetch, and classifies the responses to their probes."""

from collections.abc import Collection
from itertools import chain

from titlecrawl.audit.baseline import Baseline, is_within_bounds
from titlecrawl.audit.deployment.baseline_crawl import open_baseline_crawl
from titlecrawl.audit.deployment.observations import GONE_STATUSES, UrlObserver
from titlecrawl.audit.groups import compute_group_id
from titlecrawl.audit.interstitials import is_possible_interstitial
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.page import Page
from titlecrawl.core.probe_results import PageSignature, UnlinkedPage, get_signature
from titlecrawl.core.site import Site
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.page_types import is_login_url
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore

MAX_PARTIAL_CRAWL_PROBE_COUNT = 500


def list_unfetched_baseline_urls(baseline: Baseline, crawl: CrawlStore, queries: AuditQueries) -> list[str]:
    """Return the URLs of `baseline` to probe: those with an edit, then other duplicates, then other pages.

    The probes of a crawl that is limited, or much smaller than the baseline, must not crawl the rest of the site.
    """
    baseline, scope, mode = baseline.map_to_crawl(crawl), crawl.site.scope, crawl.config.mode
    observer = UrlObserver(crawl, queries)
    edited_urls = (edit.url for edit in baseline.iter_edits(scope) if observer.needs_probe(edit.url))
    if not mode.explores_site:
        return list(filter(crawl.site.can_request, edited_urls)) if mode.seeds_from_previous_crawl else []
    is_limited = any(crawl.urls.iter_by_state(UrlState.QUEUED, UrlState.LIMIT))
    is_partial = (
        is_limited
        or not is_within_bounds(baseline.bounds, crawl.config.get_bounds())
        or baseline.is_much_larger_than(crawl.pages.count)
    )
    duplicate_urls = (url for group_id in baseline.groups for url in baseline.get_group_urls(scope, group_id))
    with open_baseline_crawl(None if is_limited else baseline, scope) as baseline_crawl:
        page_urls = baseline_crawl.iter_unsampled_urls() if baseline_crawl else ()
        undiscovered_urls = (url for url in chain(duplicate_urls, page_urls) if not crawl.urls.find_final_row(url))
        probed_urls = list(dict.fromkeys(filter(crawl.site.can_request, chain(edited_urls, undiscovered_urls))))
    return probed_urls[:MAX_PARTIAL_CRAWL_PROBE_COUNT] if is_partial and mode.uses_network else probed_urls


def classify_unlinked_page(site: Site, url: str, page: Page, interstitials: Collection[PageSignature]) -> UnlinkedPage:
    """Return the state of `url`, which returned `page`. An interstitial leaves it unknown."""
    if is_possible_interstitial(page) or get_signature(page) in interstitials:
        return UnlinkedPage(None)
    if site.is_declared_non_indexable(url, page):
        canonical = None if page.canonical_error else site.get_non_self_canonical(url, page)
        return UnlinkedPage("", "hidden" if page.noindex else "canonicalised", page.title, 200, canonical)
    return UnlinkedPage(compute_group_id(get_match_key(page.title or "")), None, page.title, 200)


def classify_unlinked_status(site: Site, status: int, redirect_url: str | None) -> UnlinkedPage:
    """Return the state of a URL that returned no page. A failure or a redirect to a login leaves it unknown."""
    if redirect_url and not is_login_url(redirect_url):
        return UnlinkedPage("", "redirected", status=status, target_url=site.rewrites.apply(redirect_url))
    return UnlinkedPage("", status=status) if status in GONE_STATUSES else UnlinkedPage(None)
