"""Validates the spider arguments and opens the crawl, before any request is sent."""

import asyncio
import dataclasses
import gc
import os
import socket
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings

from titlecrawl.audit.baseline import read_baseline
from titlecrawl.audit.config import AuditConfig
from titlecrawl.audit.default_baseline import find_default_baseline, record_audited_directory
from titlecrawl.core import urls
from titlecrawl.core.config_file import merge_config_file
from titlecrawl.core.cookie_file import COOKIE_FILE_VARIABLE, UserCookie, read_cookie_file
from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.crawl_mode import CrawlMode
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.input_files import read_url_list
from titlecrawl.core.options import Options, parse_options, validate_option_combination
from titlecrawl.core.secrets import Secrets, build_secret_headers, build_secrets, select_environment
from titlecrawl.crawl import resume, scrapy_settings
from titlecrawl.crawl.context import attach_context, get_context
from titlecrawl.crawl.context_factory import build_context
from titlecrawl.crawl.destination import ReportDestination
from titlecrawl.crawl.downloader.http_handler import load_trusted_certificates
from titlecrawl.crawl.extensions.feed_export import list_scrapy_outputs, validate_feeds
from titlecrawl.crawl.extensions.log import print_lines
from titlecrawl.crawl.redaction import build_redactor, install_log_redaction
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.database import Database, DatabaseError
from titlecrawl.store.migrations import open_and_migrate
from titlecrawl.store.output_checks import check_outputs
from titlecrawl.store.output_directory import OutputDirectory, get_site_directory
from titlecrawl.store.static_site import StaticSite
from titlecrawl.store.traffic import import_traffic

# A crawl allocates many short-lived objects and few cycles, so the default thresholds collect far too often.
_GC_THRESHOLDS = (20_000, 5, 10)


class _CrawlArguments(NamedTuple):
    cli_options: dict[str, Any]
    raw_url: str | None  # with its password, which parsing removes from the option `url`
    scrapyd_job_id: str | None
    read_cookies: Callable[[str, str], list[UserCookie]]  # cached, because a pipe can be read only once

    def load_secrets(self, options: Options, start_url: str) -> Secrets:
        environment = select_environment(start_url, os.environ, is_shared=bool(self.scrapyd_job_id))
        path = CrawlMode.from_options(options).uses_network and environment.get(COOKIE_FILE_VARIABLE)
        file_cookies = self.read_cookies(path, urls.get_hostname(start_url)) if path else []
        return build_secrets(build_secret_headers(environment, self.raw_url), file_cookies)


class _OpenedCrawl(NamedTuple):
    db: Database
    config: CrawlConfig
    audit_config: AuditConfig
    destination: ReportDestination


def initialize_crawl(crawler: Crawler, spider: Spider, arguments: Mapping[str, Any]) -> None:
    """Open the crawl that `arguments` describe and attach its context to `crawler`, or raise CannotAudit."""
    settings = crawler.settings
    scrapy_settings.install_defaults(settings)
    cli_options = merge_config_file(scrapy_settings.get_options_from_settings(settings) | parse_options(arguments))
    validate_option_combination(cli_options)
    if cli_options.get("verify_tls", True):
        load_trusted_certificates()  # Scrapy would report an invalid bundle as a failure to load the handler
    validate_feeds(settings)
    _check_outputs(Options(**cli_options), settings)
    crawl_arguments = _CrawlArguments(cli_options, arguments.get("url"), arguments.get("_job"), cache(read_cookie_file))
    if "resume" in cli_options:
        opened = _open_resumed_crawl(crawl_arguments)
    elif "recheck" in cli_options:
        opened = _open_recheck(crawl_arguments)
    else:
        opened = _open_new_crawl(crawl_arguments, settings)
    with _rollback_on_error(opened.destination):
        _check_outputs(opened.config.options, settings)  # again, with the saved options of a resumed crawl
        if traffic_path := cli_options.get("traffic"):
            import_traffic(CrawlStore(opened.db, opened.config), traffic_path)
        scrapy_settings.install_components(opened.config.options, spider, settings)
        secrets = crawl_arguments.load_secrets(opened.config.options, opened.config.start_urls[0])
        context = build_context(crawler, opened.db, opened.config, opened.audit_config, opened.destination, secrets)
    attach_context(crawler, context)
    install_log_redaction(context.redactor)
    _handle_startup_failure(crawler, opened.destination)
    gc.freeze()
    gc.set_threshold(*_GC_THRESHOLDS)


def get_start_urls(crawler: Crawler) -> list[str]:
    """Return the start URLs, or an empty list if the frontier seeds itself or the crawl is being resumed."""
    context = get_context(crawler)
    store, config = context.store, context.store.config
    is_home_page_missing = context.static_site and not context.static_site.has_home_page
    if not config.mode.explores_site or is_home_page_missing or store.urls.find(config.start_urls[0]):
        return []
    return config.start_urls


def select_resolvable_url(url: str) -> str:
    """Return `url`, or its www variant if only that host name resolves."""
    host = urls.get_hostname(url)
    uses_proxy = url.partition(":")[0] in getproxies() and not proxy_bypass(host)
    if (
        uses_proxy
        or urls.is_localhost_or_ip(host)
        or _is_resolvable(host)
        or not _is_resolvable(urls.get_www_variant(host))
    ):
        return url
    return url.replace(host, urls.get_www_variant(host), 1)


def _check_outputs(options: Options, settings: Settings) -> None:
    directory = options.resume or options.out
    check_outputs(options, Path(directory) if directory else None, list_scrapy_outputs(settings))


def _open_new_crawl(arguments: _CrawlArguments, settings: Settings) -> _OpenedCrawl:
    # robots.txt is ignored by default for a directory, which has no server to protect.
    options = Options(**{"robots": "folder" not in arguments.cli_options, **arguments.cli_options})
    if options.folder:
        start_urls = [StaticSite(options.folder, options.site_url).site_url]
    else:
        start_urls = (
            read_url_list(options.urls) if options.urls else [select_resolvable_url(arguments.cli_options["url"])]
        )
    redactor = build_redactor(options, start_urls[0], arguments.load_secrets(options, start_urls[0]).headers)
    start_urls, options = redactor.redact(start_urls), options.with_overrides({"url": redactor.redact(options.url)})
    host = urls.get_hostname(start_urls[0])
    if not options.out and not options.baseline:
        baseline_path = find_default_baseline(get_site_directory(host), CrawlConfig(options, start_urls))
        options = options.with_overrides({"baseline": baseline_path and str(baseline_path)})
    is_authenticated = CrawlMode.from_options(options).uses_network and bool(
        arguments.load_secrets(options, start_urls[0]).headers
    )
    config = CrawlConfig(options, start_urls, is_authenticated, settings.getint("TITLECRAWL_TRAP_PAGES"))
    audit_config = AuditConfig.from_options(options)
    destination = _create_destination(arguments, host)
    with _rollback_on_error(destination):
        if options.redis and options.out:
            OutputDirectory.validate(options.out, overwrite=options.overwrite)
        db = Database.create(None if options.redis else destination.open().database_path, config)
        record_audited_directory(db, config)
        if options.url and options.url != start_urls[0]:
            db.set_metadata("unresolved_host", urls.get_hostname(options.url))
    return _OpenedCrawl(db, config, audit_config, destination)


def _open_resumed_crawl(arguments: _CrawlArguments) -> _OpenedCrawl:
    destination = ReportDestination(
        partial(OutputDirectory.open_for_resume, Path(arguments.cli_options["resume"])), is_new=False
    )
    with _rollback_on_error(destination):
        db = open_and_migrate(destination.open().database_path)
        config = _apply_option_changes(db.load_config(), arguments)
        audit_config = AuditConfig.from_options(config.options)
        resume.save_config(db, config)
        resume.requeue_uncrawled(CrawlStore(db, config))
    return _OpenedCrawl(db, config, audit_config, destination)


def _open_recheck(arguments: _CrawlArguments) -> _OpenedCrawl:
    previous_path = Path(arguments.cli_options["recheck"])
    if "out" in arguments.cli_options and Path(arguments.cli_options["out"]).resolve() == previous_path.resolve():
        raise CannotAudit("A recheck does not modify the original crawl. Set out to another output directory.")
    destination = _create_destination(arguments, urls.get_hostname(read_baseline(previous_path).site))
    with _rollback_on_error(destination):
        with (
            destination.open().copy_crawl_from(previous_path) as draft_path,
            closing(open_and_migrate(draft_path)) as db,
        ):
            previous_config = db.load_config()
            previous_config = _apply_option_changes(
                dataclasses.replace(previous_config, options=previous_config.options.reset_crawl_outputs()), arguments
            )
            overrides = {
                "max_pages": None,
                "max_depth": None,
                "baseline": arguments.cli_options.get("baseline", str(previous_path)),
            }
            config = CrawlConfig(
                previous_config.options.with_overrides(overrides),
                previous_config.start_urls,
                previous_config.is_authenticated,
                previous_config.trap_page_limit,
                is_recheck=True,
            )
            audit_config = AuditConfig.from_options(config.options)
            resume.requeue_duplicates(db, audit_config)
            resume.save_config(db, config)
            db.finalize()
        db = Database.open(destination.open().database_path)
        db.configure_for_crawl()
    return _OpenedCrawl(db, config, audit_config, destination)


def _apply_option_changes(config: CrawlConfig, arguments: _CrawlArguments) -> CrawlConfig:
    is_authenticated = config.mode.uses_network and bool(
        arguments.load_secrets(config.options, config.start_urls[0]).headers
    )
    redactor = build_redactor(
        config.options, config.start_urls[0], arguments.load_secrets(config.options, config.start_urls[0]).headers
    )
    cli_options = {
        name: redactor.redact(value) if name == "url" else value for name, value in arguments.cli_options.items()
    }
    resume.validate_option_changes(config, cli_options, is_authenticated=is_authenticated)
    return dataclasses.replace(
        config, options=config.options.with_overrides(cli_options), is_authenticated=is_authenticated
    )


def _create_destination(arguments: _CrawlArguments, host: str) -> ReportDestination:
    cli_options = arguments.cli_options
    job_name, overwrite = arguments.scrapyd_job_id or cli_options.get("job"), cli_options.get("overwrite", False)
    return ReportDestination(
        partial(OutputDirectory.create_for_crawl, cli_options.get("out"), host, job_name, overwrite=overwrite),
        is_new=True,
    )


@contextmanager
def _rollback_on_error(destination: ReportDestination) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        database_name = destination.directory.database_path if destination.directory else "a temporary database"
        destination.rollback()
        if isinstance(error, DatabaseError):
            raise CannotAudit(f"Cannot use {database_name}: {error}.") from None
        raise


def _handle_startup_failure(crawler: Crawler, destination: ReportDestination) -> None:
    """Roll back `destination` and print the error if Scrapy cannot build a component.

    Scrapy sends no signal in that case, and reports it only in the log, which is disabled by default.
    """

    def on_task_done(task: asyncio.Task[Any]) -> None:
        destination.rollback_unless_started()
        if crawler.settings["LOG_LEVEL"] == "CRITICAL" and not task.cancelled() and (error := task.exception()):
            print_lines(
                crawler.settings,
                [(f"titlecrawl: The crawl could not start: {error!r}. Use -L ERROR for the traceback.", "bold red")],
            )

    weakref.finalize(crawler, destination.rollback_unless_started)
    with suppress(RuntimeError):  # Twisted's CrawlerProcess runs no task, and prints the error itself
        if task := asyncio.current_task():
            task.add_done_callback(on_task_done)


def _is_resolvable(host: str) -> bool:
    try:
        return bool(socket.getaddrinfo(host, None))
    except socket.gaierror, UnicodeError:
        return False
