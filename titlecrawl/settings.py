"""Scrapy's settings: only those that differ from its defaults."""

from typing import Any

BOT_NAME = "titlecrawl"
SPIDER_MODULES = ["titlecrawl.spiders"]

ASYNCIO_EVENT_LOOP = "uvloop.Loop"
TELNETCONSOLE_ENABLED = False  # this and the next open a port that executes Python code
REMOTE_CONTROL_ENABLED = False
LOG_LEVEL = "CRITICAL"  # the console shows progress and the summary; -L DEBUG enables the log
ADDONS = {"titlecrawl.crawl.extensions.log.LogLevelAddon": 0}  # enables the log for other spiders
FEED_EXPORT_ENCODING = "utf-8"
WARN_ON_GENERATOR_RETURN_VALUE = False  # the check reads source files, which a zipped egg does not have

# TitlesSpider uses these as its defaults. Other spiders, `scrapy shell` and `scrapy fetch` use Scrapy's.
#
# The *_BASE settings are replaced entirely. Most built-in components would distort an audit (they follow redirects,
# drop long URLs and persist cookies), and a disabled component is still imported. The settings without the suffix,
# such as ITEM_PIPELINES, remain available for your own components. See docs/extending.md.
AUDIT_SETTINGS: dict[str, Any] = {
    "REQUEST_FINGERPRINTER_CLASS": "titlecrawl.crawl.frontier.fingerprinter.CanonicalFingerprinter",
    "SCHEDULER": "titlecrawl.crawl.frontier.scheduler.FrontierScheduler",  # its queue is crawl.db
    "DOWNLOADER": "titlecrawl.crawl.downloader.downloaders.DirectDownloader",
    "DOWNLOAD_HANDLERS_BASE": {"data": "scrapy.core.downloader.handlers.datauri.DataURIDownloadHandler"},
    "DOWNLOADER_MIDDLEWARES_BASE": {
        "titlecrawl.crawl.middlewares.parse.ParseMiddleware": 10,  # runs last, so it parses the final response
        "titlecrawl.crawl.middlewares.redaction.RedactionMiddleware": 20,
        "titlecrawl.crawl.middlewares.robotstxt.RobotsTxtMiddleware": 100,
        "titlecrawl.crawl.middlewares.cookie_restore.CookieRestoreMiddleware": 200,
        "titlecrawl.crawl.middlewares.retry.RetryMiddleware": 550,
        "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware": 750,
        "titlecrawl.crawl.middlewares.stats.FastDownloaderStats": 850,
        # Closest to the download handler, so that it sees every request complete.
        "titlecrawl.crawl.middlewares.throttle.ThrottleMiddleware": 10_000,
    },
    "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,  # so that ParseMiddleware receives every error
    "SPIDER_MIDDLEWARES_BASE": {
        "titlecrawl.crawl.middlewares.item_tracking.ItemTrackingMiddleware": 10,
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware": 50,
    },
    "ITEM_PIPELINES_BASE": {"titlecrawl.pipelines.AuditPipeline": 100},
    "EXTENSIONS_BASE": {
        "titlecrawl.crawl.extensions.shutdown.ShutdownExtension": -1,  # first, to catch errors in the others
        "titlecrawl.crawl.extensions.progress.ProgressExtension": 0,
        "titlecrawl.crawl.extensions.feed_export.BufferedFeedExporter": 0,
        "scrapy.extensions.corestats.CoreStats": 0,
        "scrapy.extensions.logcount.LogCount": 0,
        "scrapy.extensions.memusage.MemoryUsage": 0,
        "scrapy.extensions.closespider.CloseSpider": 0,
    },
    "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"},
    "LOG_FORMATTER": "titlecrawl.crawl.extensions.log.QuietLogFormatter",
    "LOG_VERSIONS": [],  # looking up library versions slows startup
    # Limits. docs/limits.md explains each.
    "DOWNLOAD_MAXSIZE": 64 * 2**20,
    "DOWNLOAD_TIMEOUT": 30,
    "COMPRESSION_MAX_ENCODINGS": 3,
    "RESPONSE_MAX_ACTIVE_SIZE": 16 * 2**20,
    "TITLECRAWL_STALL_TIMEOUT": 10,
    "TITLECRAWL_PARSE_SECONDS": 2,
    "TITLECRAWL_OUTAGE_TIMEOUT": 30,
    "TITLECRAWL_THROTTLE_RETRIES": 5,
    "TITLECRAWL_MAX_RETRY_AFTER": 900,
    "TITLECRAWL_TRAP_PAGES": 1200,
    "TITLECRAWL_RENDER_TIMEOUT": 12,
    "TITLECRAWL_REDIS_TIMEOUT": 45,
}

# These entries are merged into the setting of the same name.
AUDIT_ADDITIONS: dict[str, dict[str, str]] = {
    "DOWNLOAD_HANDLERS": dict.fromkeys(
        ("http", "https"), "titlecrawl.crawl.downloader.http_handler.HttpDownloadHandler"
    ),
    "DOWNLOAD_HANDLERS_BY_NAME": {"browser": "titlecrawl.crawl.browser.lazy_handler.LazyBrowserDownloadHandler"},
    "FEED_STORAGES": {"stdout": "titlecrawl.crawl.extensions.exporters.SafeStdoutStorage"},
    "FEED_EXPORTERS": {
        "csv": "titlecrawl.crawl.extensions.exporters.SafeCsvExporter",
        "xml": "titlecrawl.crawl.extensions.exporters.SafeXmlExporter",
        "json": "titlecrawl.crawl.extensions.exporters.JsonExporter",
        **dict.fromkeys(("jsonlines", "jsonl", "jl"), "titlecrawl.crawl.extensions.exporters.JsonLinesExporter"),
    },
}
