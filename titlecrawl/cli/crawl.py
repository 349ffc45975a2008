"""Runs the spider as `scrapy crawl titles` would, from any working directory."""

import sys
from collections.abc import Mapping
from typing import Any

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.exceptions import UsageError
from scrapy.settings import Settings
from scrapy.utils.conf import arglist_to_dict, feed_process_params_from_cli

from titlecrawl.cli.arguments import ScrapyFlags
from titlecrawl.core.errors import CannotAudit
from titlecrawl.report.terminal import write_lines


def run_spider(options: Mapping[str, Any], flags: ScrapyFlags) -> int:
    """Run the spider with `options` as its arguments, and return the exit status."""
    process = AsyncCrawlerProcess(_build_settings(flags))
    crawler = process.create_crawler("titles")
    crawl_task = process.crawl(crawler, **options)
    try:
        process.start()
    except SystemExit as error:
        write_lines([(str(error), "bold red")], sys.stderr)
        return 2
    if process.bootstrap_failed:
        raise CannotAudit(f"The crawl could not start: {crawl_task.exception()}")
    return int(crawler.stats.get_value("titlecrawl/exit_status", 2))


def _build_settings(flags: ScrapyFlags) -> Settings:
    settings = Settings()
    settings.setmodule("titlecrawl.settings", "project")
    log_settings = {"LOG_LEVEL": flags.log_level, "LOG_FILE": flags.log_file}
    settings.setdict({name: value for name, value in log_settings.items() if value}, "cmdline")
    try:
        settings.setdict(arglist_to_dict(list(flags.settings)), "cmdline")
    except ValueError:
        raise CannotAudit("The value of -s must be NAME=VALUE.") from None
    if flags.append_feeds or flags.replace_feeds:
        try:
            feeds = feed_process_params_from_cli(
                settings, list(flags.append_feeds), overwrite_output=list(flags.replace_feeds)
            )
        except UsageError as error:
            raise CannotAudit(str(error)) from None
        settings.set("FEEDS", feeds, "cmdline")
    return settings
