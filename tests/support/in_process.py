"""A crawl with no network and no subprocess, using the real scheduler, response processor, frontier and audit."""

import asyncio
import io
import random
from dataclasses import replace
from email.message import Message
from types import SimpleNamespace

from scrapy import Request, Spider
from scrapy.http import Headers, HtmlResponse, Response
from scrapy.settings import Settings
from scrapy.statscollectors import MemoryStatsCollector

from tests.support.commands import ParsedReport
from tests.support.server import MockResponse, RecordedRequest
from titlecrawl.advice.audit_runner import run_audit
from titlecrawl.audit.config import AuditConfig
from titlecrawl.core import urls
from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.html.extract import parse_document
from titlecrawl.core.html.sitemaps import parse_sitemap
from titlecrawl.core.options import Options, parse_options
from titlecrawl.core.secrets import Secrets
from titlecrawl.crawl import resume
from titlecrawl.crawl.context import attach_context, get_context
from titlecrawl.crawl.context_factory import build_context
from titlecrawl.crawl.downloader.bodies import is_html
from titlecrawl.crawl.downloader.errors import NetworkError, RobotsDisallowedError
from titlecrawl.crawl.frontier.fingerprinter import CanonicalFingerprinter
from titlecrawl.crawl.frontier.links import SiteLinkExtractor
from titlecrawl.crawl.frontier.scheduler import FrontierScheduler
from titlecrawl.crawl.meta import ENTRY, FETCH_RESULT, FOUND_BY, build_verbatim_request
from titlecrawl.crawl.middlewares.parse import ParseMiddleware
from titlecrawl.crawl.middlewares.robotstxt import RobotsTxtMiddleware
from titlecrawl.crawl.probes.runner import run_probes
from titlecrawl.report import json
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.database import Database

ORIGIN = "http://shop.test"
MAX_REQUEST_COUNT = 30_000

SETTINGS = Settings()
SETTINGS.setmodule("titlecrawl.settings")
SETTINGS.freeze()


class InProcessCrawl:
    """Crawls `site` on construction, with `in_flight` concurrent requests. `seed` decides the order of responses.

    `site` maps a path, or an absolute URL on another host, to a value that `tests.support.server.MockSite` accepts.
    It may also be a function of the path. Any other path returns 404. An exception value, such as a NetworkError,
    is raised by the download. With `resume_every`, the crawl is interrupted and resumed from its
    database at that interval of results. There is no browser, and there are no cookies or retries.
    """

    def __init__(self, site, *, seed=0, in_flight=1, path=None, trap_pages=1200, resume_every=None, **options):
        is_authenticated = options.pop("is_authenticated", False)
        parsed_options = Options(**parse_options({"url": ORIGIN, **options}))
        self.config = CrawlConfig(parsed_options, [parsed_options.url], is_authenticated, trap_pages)
        self.origin = urls.get_origin(parsed_options.url)
        self.db = Database.create(path, self.config)
        self.fetched_paths = []  # the paths that were requested as pages
        self.requests = []  # the paths of all requests, including robots.txt, sitemaps and probes
        self.results = []
        self._site = site if callable(site) else site.get
        self._rng, self._in_flight, self._resume_every = random.Random(seed), in_flight, resume_every
        asyncio.run(self._crawl_until_finished())

    def resume(self, **options):
        """Resume the crawl with `options`. `fetched_paths` and `requests` are reset."""
        self.config = replace(self.config, options=self.config.options.with_overrides(parse_options(options)))
        resume.save_config(self.db, self.config)
        resume.requeue_uncrawled(CrawlStore(self.db, self.config))
        return self._restart()

    def recheck(self):
        """Recheck the duplicate groups, with no baseline. `fetched_paths` and `requests` are reset."""
        resume.requeue_duplicates(self.db, self.build_audit_config())
        self.config = replace(self.config, is_recheck=True)
        resume.save_config(self.db, self.config)
        return self._restart()

    @property
    def page_depths(self):
        """The depth of each crawled page, by path."""
        return {self._to_path(record.url): record.depth for record in self.store.pages.list_after(0, MAX_REQUEST_COUNT)}

    def get_paths_in_state(self, state):
        return {self._to_path(row.url) for row in self.store.urls.iter_by_state(state)}

    def build_audit_config(self, **options):
        return AuditConfig.from_options(self.config.options.with_overrides(parse_options(options)))

    def run_audit(self, **options):
        return run_audit(self.db, self.build_audit_config(**options))

    def render_json(self, **options):
        output = io.StringIO()
        json.write_json(self.run_audit(**options), output)
        return output.getvalue()

    def build_report(self, **options):
        return ParsedReport(self.render_json(**options), self.origin)

    def _restart(self):
        self.fetched_paths, self.requests = [], []
        asyncio.run(self._crawl_until_finished())
        return self

    async def _crawl_until_finished(self):
        while not await self._run_session():
            pass
        await self.frontier.finish()
        if self.store.pages.count:
            await self.frontier.save_probe_results(await run_probes(get_context(self._crawler)))
        await self.frontier.close()
        assert self.status.error is None

    async def _run_session(self):
        """Crawl with new components until the next interruption. Return whether the crawl finished."""
        self._build_components()
        await self.frontier.open()
        self.scheduler.enqueue_request(build_verbatim_request(self.config.start_urls[0], {"is_start_request": True}))
        tasks, initial_result_count = set(), len(self.results)
        try:
            while not (self._resume_every and len(self.results) - initial_result_count >= self._resume_every):
                while len(tasks) < self._in_flight and (request := self.scheduler.next_request()):
                    tasks.add(asyncio.create_task(self._handle_request(request)))
                if not tasks:
                    return True
                done, tasks = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                for task in done:
                    task.result()
            return False
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _build_components(self):
        engine = SimpleNamespace(running=True, download_async=self._download, close_spider_async=_discard_call)
        self._crawler = crawler = SimpleNamespace(settings=SETTINGS, engine=engine, spider=Spider("in_process"))
        crawler.stats = MemoryStatsCollector(crawler)
        context = build_context(
            crawler,
            self.db,
            self.config,
            self.build_audit_config(),
            destination=None,
            secrets=Secrets({}),
            parser_pool=_InProcessParser(),
        )
        attach_context(crawler, context)
        context.browser_status.mark_unavailable("an in-process crawl has no browser")
        _collect_results(context.updater, self.results)
        crawler.request_fingerprinter = CanonicalFingerprinter.from_crawler(crawler)
        self.store, self.status = context.store, context.status
        self.updater, self.frontier = context.updater, context.frontier
        self.scheduler = FrontierScheduler.from_crawler(crawler)
        self._robots_middleware = RobotsTxtMiddleware.from_crawler(crawler)
        self._parse_middleware = ParseMiddleware.from_crawler(crawler)

    async def _handle_request(self, request):
        """Process `request` as Scrapy's engine, the spider's rule and the audit pipeline would."""
        try:
            response = await self._parse_middleware.process_response(request, await self._download(request))
        except (RobotsDisallowedError, NetworkError) as error:
            await self._parse_middleware.process_exception(request.replace(errback=_discard_call), error)
            return
        if isinstance(response, Request):
            self.scheduler.enqueue_request(response)
        elif result := request.meta.get(FETCH_RESULT):
            for link in _LINK_EXTRACTOR.extract_links(response):
                self.scheduler.enqueue_request(build_verbatim_request(link.url, {FOUND_BY: result}))
            await self._yield_to_event_loop()
            await self.frontier.record_result(result)

    async def _download(self, request):
        await self._robots_middleware.process_request(request)
        path = self._to_path(request.url)
        self.requests.append(path)
        assert len(self.requests) < MAX_REQUEST_COUNT, "the crawl does not end"
        if ENTRY in request.meta and not request.meta[ENTRY].is_sitemap:
            self.fetched_paths.append(path)
        mock_response = self._site(path)
        mock_response = (
            mock_response(RecordedRequest(path, Message(), 0.0)) if callable(mock_response) else mock_response
        )
        await self._yield_to_event_loop()
        if isinstance(mock_response, Exception):
            raise mock_response
        return _build_response(
            request,
            MockResponse(mock_response)
            if isinstance(mock_response, str | bytes)
            else mock_response or MockResponse(status=404),
        )

    async def _yield_to_event_loop(self):
        for _ in range(self._rng.randrange(2 * self._in_flight - 1)):
            await asyncio.sleep(0)

    def _to_path(self, url):
        return url.removeprefix(self.origin) if url.startswith(self.origin + "/") else url


def audit_site(site, **options):
    return InProcessCrawl(site, **options).build_report()


_LINK_EXTRACTOR = SiteLinkExtractor()


class _InProcessParser:
    async def parse_document(self, document):
        return parse_document(document)

    async def parse_sitemap(self, url, body, max_size):
        return parse_sitemap(url, body, max_size)


def _collect_results(updater, results):
    """Append each fetch result that `updater` records to `results`."""
    record = updater.record_result

    def record_and_collect(result):
        results.append(result)
        return record(result)

    updater.record_result = record_and_collect


def _build_response(request, mock_response):
    body = mock_response.body.encode() if isinstance(mock_response.body, str) else mock_response.body
    header_values = {"Content-Type": mock_response.content_type, **mock_response.headers}
    headers = Headers({name.replace("_", "-"): value for name, value in header_values.items() if value is not None})
    response_class = (
        HtmlResponse if is_html((mock_response.content_type or "").partition(";")[0].encode(), body) else Response
    )
    return response_class(request.url, status=mock_response.status, headers=headers, body=body, request=request)


async def _discard_call(*arguments, **keyword_arguments):
    pass
