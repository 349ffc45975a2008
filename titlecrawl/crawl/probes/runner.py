"""Runs the probes at the end of a crawl. The audit selects their targets, and later reads their results.

This is the only probe module that imports the audit.
"""

import asyncio
from itertools import batched

from titlecrawl.audit.interstitial_candidates import InterstitialCandidates
from titlecrawl.audit.interstitials import find_interstitials
from titlecrawl.audit.probe_targets import ProbeTargets
from titlecrawl.audit.unlinked_pages import (
    classify_unlinked_page,
    classify_unlinked_status,
    list_unfetched_baseline_urls,
)
from titlecrawl.core.probe_results import PageSignature, ProbeResults, UnlinkedPage
from titlecrawl.crawl.context import CrawlContext
from titlecrawl.crawl.downloader.redirects import get_redirect_url
from titlecrawl.crawl.probes.content import probe_nonexistent_pages, probe_volatile_blocks
from titlecrawl.crawl.probes.interstitials import InterstitialProbe
from titlecrawl.crawl.probes.prober import Prober
from titlecrawl.crawl.probes.script_titles import SCRIPT_SAMPLE_SIZE, ScriptTitleProbe
from titlecrawl.crawl.probes.www_variant import probe_www_variant
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.probe_results import load_probe_results, save_probe_results

PROBE_BATCH_URL_COUNT = 500


async def run_probes(context: CrawlContext) -> ProbeResults:
    crawl, prober, baseline = context.store, context.prober, context.audit_config.baseline
    mode, render_option, queries = crawl.config.mode, crawl.config.options.render, AuditQueries(crawl.db)
    rendered = render_option != "never" and queries.is_mostly_rendered()
    # A recheck keeps the results for the pages that it does not fetch again.
    results = load_probe_results(crawl.db) if mode.seeds_from_previous_crawl else ProbeResults()

    if mode.uses_network:
        probe, candidates = InterstitialProbe(crawl, queries, prober), InterstitialCandidates(crawl, queries)
        results.interstitials = await _confirm_interstitials(probe, candidates, explores_site=mode.explores_site)
        results.varying_pages = await probe.find_varying_pages(candidates.list_repeated_headings())
    # The other targets exclude interstitials, which `find_interstitials` reads from the database.
    save_probe_results(crawl.db, results)
    if any(interstitial.blocks_start_url for interstitial in find_interstitials(crawl, queries)) and mode.explores_site:
        return results

    targets = ProbeTargets(crawl, queries, SCRIPT_SAMPLE_SIZE)
    if render_option == "auto":
        script_probe = ScriptTitleProbe(crawl.site, prober, context.browser_status)
        titles = await script_probe.find_replaced_titles(targets.list_script_set_samples())
        results.script_titles, results.title_scripts = titles.titles_by_url, titles.script_sets
        results.browser_unavailable_reason = titles.browser_unavailable_reason or results.browser_unavailable_reason
        results.content_scripts += await script_probe.find_content_scripts(targets.list_equal_html_pairs())
    if mode.uses_network:
        sections = targets.list_near_duplicate_sections()
        results.volatile_hashes |= await probe_volatile_blocks(prober, crawl.pages, sections)
        if mode.explores_site:
            results.duplicate_host = await probe_www_variant(prober, crawl)
        if mode.follows_links and targets.has_duplicates:
            routes = targets.list_soft_404_routes()
            results.nonexistent_pages = await probe_nonexistent_pages(prober, routes, rendered=rendered)
    if baseline:
        page_urls = list_unfetched_baseline_urls(baseline, crawl, queries)
        results.unlinked_pages |= await _probe_unlinked_pages(
            prober, crawl, page_urls, results.interstitials, rendered=rendered
        )
    return results


async def _confirm_interstitials(
    probe: InterstitialProbe, candidates: InterstitialCandidates, *, explores_site: bool
) -> list[PageSignature]:
    repeated_pages, infrequent_pages = candidates.split_repeated_short_pages()
    if explores_site:
        repeated_pages += await probe.filter_catch_all_pages(infrequent_pages)
    signatures = await probe.confirm_transient_pages(repeated_pages + candidates.list_known_notices())
    signatures += await probe.confirm_notices(candidates.list_repeated_notices())
    if explores_site and (start_page := candidates.find_gated_start_page()):
        signatures += await probe.confirm_start_page(start_page)
    return list(dict.fromkeys(signatures))


async def _probe_unlinked_pages(
    prober: Prober, crawl: CrawlStore, page_urls: list[str], interstitials: list[PageSignature], *, rendered: bool
) -> dict[str, UnlinkedPage]:
    """Fetch `page_urls`, which are pages of the baseline, and return their states by URL."""

    async def fetch_state(url: str) -> UnlinkedPage:
        response, parse_result = await prober.fetch(url, rendered=rendered, should_follow_redirects=False)
        if response is None:
            return UnlinkedPage(None)
        if parse_result and not parse_result.refresh_url:
            return classify_unlinked_page(crawl.site, url, parse_result.page, interstitials)
        redirect_url = parse_result.refresh_url if parse_result else get_redirect_url(response)
        return classify_unlinked_status(crawl.site, response.status, redirect_url)

    states: dict[str, UnlinkedPage] = {}
    for batch in batched(page_urls, PROBE_BATCH_URL_COUNT, strict=False):
        states.update(zip(batch, await asyncio.gather(*map(fetch_state, batch)), strict=True))
    return states
