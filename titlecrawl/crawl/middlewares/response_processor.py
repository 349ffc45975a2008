"""Converts a response to a `FetchResult`, or to the follow-up request that its URL needs."""

import re
from collections.abc import Callable

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import MAX_REDIRECTS, FetchResult, FrontierEntry, UrlState, is_page_status
from titlecrawl.core.html.non_pages import is_non_page
from titlecrawl.core.page import ParseResult
from titlecrawl.core.urls.rewrites import UrlRewrites
from titlecrawl.core.urls.scope import has_non_html_extension
from titlecrawl.core.urls.state_changes import StateChangeKind, StateChangeMatch
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.downloader.bodies import get_max_body_size
from titlecrawl.crawl.downloader.errors import NetworkError, ResponseTooLargeError, RobotsDisallowedError
from titlecrawl.crawl.downloader.redirects import build_redirect_request, get_redirect_url, is_redirect
from titlecrawl.crawl.frontier.links import KnownLinkFilter
from titlecrawl.crawl.meta import (
    ENTRY,
    HTML_ONLY,
    NEW_COOKIES,
    NEW_LINKS,
    PARSE_RESULT,
    REDIRECT_COUNT,
    UNRENDERED_PAGE,
    WITHHELD_FOR,
)
from titlecrawl.crawl.parsing.anonymous import is_refused
from titlecrawl.crawl.parsing.documents import to_document
from titlecrawl.crawl.parsing.rendering import build_render_request
from titlecrawl.crawl.probes.production_origin import ProductionOriginProbe
from titlecrawl.crawl.probes.session_ids import SessionIdProbe

_SITEMAP_PATH_PATTERN = re.compile(r"sitemap|\.(?:xml|gz|txt)$", re.IGNORECASE)


class ResponseProcessor:
    def __init__(self, crawler: Crawler) -> None:
        context = get_context(crawler)
        crawl, updater, prober = context.store, context.updater, context.prober
        self._site, self._urls, self._options = crawl.site, crawl.urls, crawl.config.options
        self._mode = crawl.config.mode
        self._parser_pool, self._browser_status = context.parser_pool, context.browser_status
        self._declared_sitemaps = context.declared_sitemaps
        self._max_size = get_max_body_size(crawler.settings)
        self._link_filter = KnownLinkFilter(crawl.site, updater)
        self._origin_probe = ProductionOriginProbe(crawl.site, crawl.pages, prober)
        self._session_probe = SessionIdProbe(crawl.site, prober)
        self._detected_rewrites = UrlRewrites()  # detected by this worker; the frontier may not have them yet
        self._is_followed_by_rules: Callable[[str], bool] = getattr(
            crawler.spider, "is_followed_by_rules", lambda url: True
        )

    async def process(self, entry: FrontierEntry, request: Request, response: Response) -> FetchResult | Request:
        """Return the result for `entry`, or a redirect or render request.

        For a page, this also sets `PARSE_RESULT` and `NEW_LINKS` in `request.meta`.
        """
        result = FetchResult(
            entry.id, request.url, UrlState.FILE, response.status, new_cookie_names=request.meta.get(NEW_COOKIES, [])
        )
        try:
            if WITHHELD_FOR in request.meta and is_refused(request, response):
                return _mark_as_state_changing(result, request, get_redirect_url(response))
            if is_redirect(response):
                return self._process_redirect(entry, request, response, result)
            if not is_page_status(response.status):
                result.state = UrlState.STATUS
            elif entry.is_sitemap:
                await self._process_sitemap(response, result)
            elif isinstance(response, HtmlResponse) and response.status != 204 and not is_non_page(response.body):
                return await self._process_page(entry, request, response, result)
        except ResponseTooLargeError as error:
            result.state, result.detail = UrlState.TOO_LARGE, str(error)
        return result

    async def _process_page(
        self, entry: FrontierEntry, request: Request, response: HtmlResponse, result: FetchResult
    ) -> FetchResult | Request:
        parse_result = await self._parser_pool.parse_document(
            to_document(response, is_authenticated=self._site.config.is_authenticated)
        )
        if UNRENDERED_PAGE in request.meta and request.meta[UNRENDERED_PAGE].has_noindex:
            parse_result = parse_result._replace(page=parse_result.page._replace(noindex=True))
        page, is_start = parse_result.page, entry.depth == 0 and self._mode.has_start_page
        if WITHHELD_FOR in request.meta and (page.has_password_field or parse_result.refresh_url):
            return _mark_as_state_changing(result, request, parse_result.refresh_url)
        if is_start and self._site.can_be_preview and not self._detected_rewrites.origin_mapping:
            self._add_rewrites(UrlRewrites(await self._origin_probe.detect_from_start_page(result.url, parse_result)))
        if parse_result.refresh_url and not page.rendered:
            return self._mark_as_redirect(result, parse_result.refresh_url)
        if UNRENDERED_PAGE not in request.meta and self._should_render(result.url, parse_result):
            if not self._browser_status.unavailable_reason:
                return build_render_request(request, response, self._get_rewrites(), parse_result)
            if self._needs_browser(result.url, parse_result):
                result.state, result.detail = UrlState.NEEDS_BROWSER, self._browser_status.unavailable_reason
                return result
        # A script may have changed the URL, and a fragment may have proved not to be a hash route.
        final_url = (
            urls.resolve_url(response.url, keep_hash_routes=True) if page.rendered else None
        ) or urls.strip_fragment(result.url)
        if page.rendered and final_url != result.url and not self._site.can_request(final_url):
            return self._mark_as_redirect(result, final_url)
        links = self._get_rewrites().apply_to_all(parse_result.links + parse_result.head_links)
        if self._mode.probes_session_ids and self._session_probe.has_unclassified_parameters(links):
            state_changing_urls = set(map(self._get_rewrites().apply, parse_result.state_changing_links))
            await self._session_probe.run(
                entry.url, [url for url in links if url not in state_changing_urls], parse_result
            )
            self._add_rewrites(self._session_probe.detected_rewrites)
            links = self._get_rewrites().apply_to_all(links)
        rewrites = self._get_rewrites(result)
        result.url = rewrites._replace(origin_mapping=None).apply(final_url)
        result.state, result.page, result.blocks = UrlState.PAGE, page, parse_result.blocks
        result.title_sources, result.anchor_texts = parse_result.title_sources, parse_result.anchor_texts
        result.state_changing_links = {
            rewrites.apply(url): markup for url, markup in parse_result.state_changing_links.items()
        }
        result.all_links = parse_result.links if self._options.links else None
        result.sitemaps = self._declared_sitemaps.get(urls.get_origin(result.url), []) if is_start else []
        request.meta[PARSE_RESULT] = parse_result
        selection = self._link_filter.select_links(links, result.state_changing_links)
        result.known_link_ids, result.tracked_links = selection.known_link_ids, selection.tracked_links
        result.overflow_links, result.external_links = selection.overflow_links, selection.external_links
        request.meta[NEW_LINKS] = selection.new_links
        return result

    def _needs_browser(self, url: str, parse_result: ParseResult) -> bool:
        return (
            self._options.render == "always"
            or parse_result.is_app_shell
            or ("#" in url and parse_result.page.has_scripts)
        )

    def _should_render(self, url: str, parse_result: ParseResult) -> bool:
        """Return whether to render `url`. An untitled page with scripts is rendered, but does not need a browser."""
        may_set_title = parse_result.page.has_scripts and not (parse_result.page.title or "").strip()
        return self._options.render != "never" and (may_set_title or self._needs_browser(url, parse_result))

    async def _process_sitemap(self, response: Response, result: FetchResult) -> None:
        sitemap = await self._parser_pool.parse_sitemap(response.url, response.body, self._max_size)
        if self._site.can_be_preview and not self._detected_rewrites.origin_mapping:
            self._add_rewrites(UrlRewrites(await self._origin_probe.detect_from_urls(sitemap.page_urls)))
        rewrites, has_host = self._get_rewrites(result), self._site.scope.has_host
        page_urls = rewrites.apply_to_all(sitemap.page_urls)
        result.links = [
            url
            for url in page_urls
            if has_host(url) and not has_non_html_extension(url) and self._is_followed_by_rules(url)
        ]
        result.alternates = {rewrites.apply(url): targets for url, targets in sitemap.alternates.items()}
        result.sitemaps, result.detail = sitemap.sitemap_urls, sitemap.error

    def _process_redirect(
        self, entry: FrontierEntry, request: Request, response: Response, result: FetchResult
    ) -> FetchResult | Request:
        target = get_redirect_url(response)
        if target is None:
            result.state, result.detail = UrlState.OFFSITE_REDIRECT, "the redirect target is not an HTTP or HTTPS URL"
        elif request.meta.get(REDIRECT_COUNT, 0) >= MAX_REDIRECTS:
            result.state = UrlState.REDIRECT_LOOP
        elif self._should_follow_immediately(entry, request, response, target):
            return build_redirect_request(request, response, target)
        else:
            return self._mark_as_redirect(result, target)
        return result

    def _mark_as_redirect(self, result: FetchResult, target: str) -> FetchResult:
        rewritten_target = self._get_rewrites(result).apply(target)
        # If a preview redirects a page to its own production URL, keep that target and do not map it back to the page.
        result.state, result.target = UrlState.REDIRECT, target if rewritten_target == result.url else rewritten_target
        return result

    def _should_follow_immediately(
        self, entry: FrontierEntry, request: Request, response: Response, target: str
    ) -> bool:
        """Return whether to follow the redirect to `target` within this request, instead of queueing `target`.

        That is necessary if `target` needs this request's cookies or callback, or would be dropped as a duplicate.
        """
        site, normalize_url = self._site, self._site.canonicalizer.normalize_url
        origin_mapping = self._get_rewrites().origin_mapping
        if origin_mapping and origin_mapping.is_production_url(target):
            return False
        if entry.is_sitemap:
            return site.scope.has_host(target) or bool(_SITEMAP_PATH_PATTERN.search(urls.get_path(target)))
        if normalize_url(self._get_rewrites().apply(target)).exact_url == normalize_url(response.url).exact_url:
            return UNRENDERED_PAGE not in request.meta
        is_start = entry.depth == 0 and self._mode.has_start_page
        can_request = site.can_request(target) or (
            is_start and site.scope.is_allowed_start_redirect(target) and not site.detect_state_change(target)
        )
        is_custom_request = HTML_ONLY not in request.meta
        has_cookies = REDIRECT_COUNT in request.meta or b"set-cookie" in response.headers
        return can_request and (is_custom_request or (has_cookies and not self._is_crawled(target)))

    def _is_crawled(self, url: str) -> bool:
        row = self._urls.find(url)
        return row is not None and row.state == UrlState.PAGE and self._mode.follows_links

    def _add_rewrites(self, rewrites: UrlRewrites) -> None:
        self._detected_rewrites = self._detected_rewrites.merge(rewrites)

    def _get_rewrites(self, result: FetchResult | None = None) -> UrlRewrites:
        """Return the site's rewrites merged with the detected ones. Attach new ones to `result` for the frontier."""
        site_rewrites = self._site.rewrites
        if (
            not any(self._detected_rewrites)
            or (merged_rewrites := site_rewrites.merge(self._detected_rewrites)) == site_rewrites
        ):
            return site_rewrites
        if result:
            result.rewrites = self._detected_rewrites
        return merged_rewrites


def build_failure_result(request: Request, error: Exception) -> FetchResult:
    """Return the result of a `request` that raised `error`."""
    result = FetchResult(request.meta[ENTRY].id, request.url, UrlState.NETWORK, detail=str(error) or None)
    if isinstance(error, RobotsDisallowedError):
        result.state, result.status = UrlState.ROBOTS, error.status
    elif isinstance(error, ResponseTooLargeError):
        result.state = UrlState.TOO_LARGE
    elif isinstance(error, IgnoreRequest):
        result.state = UrlState.DROPPED
    elif not isinstance(error, NetworkError):
        result.state, result.detail = UrlState.ERROR, repr(error)
    return result


def _mark_as_state_changing(result: FetchResult, request: Request, redirect_target: str | None) -> FetchResult:
    """Mark `result` as refused without credentials. `redirect_target` is stored, but not followed."""
    result.state, result.target = UrlState.ACTION, redirect_target
    result.detail = StateChangeMatch(StateChangeKind.ANONYMOUS, request.meta[WITHHELD_FOR]).detail
    return result
