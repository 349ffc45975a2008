"""Applies the audit's Scrapy settings and validates the user's. Each setting works as documented or is rejected."""

import difflib
import math
from fnmatch import fnmatchcase
from ipaddress import ip_address
from typing import Any
from urllib.request import getproxies

from scrapy import Spider
from scrapy.settings import Settings, default_settings
from scrapy.utils.misc import load_object

from titlecrawl.core.crawl_mode import CrawlMode
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import Options, parse_options
from titlecrawl.crawl.downloader.http_handler import TLS_VERSIONS
from titlecrawl.settings import AUDIT_ADDITIONS, AUDIT_SETTINGS

_DIRECTORY_HANDLER = "titlecrawl.crawl.downloader.directory_handler.DirectoryDownloadHandler"
_FEED_EXPORTER = "titlecrawl.crawl.extensions.feed_export.BufferedFeedExporter"
_OPTIONAL_COMPONENTS = (".ProgressExtension", ".BufferedFeedExporter", ".FastDownloaderStats")
_DOWNLOADER_MIDDLEWARES, _SPIDER_MIDDLEWARES, _EXTENSIONS = "DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "EXTENSIONS"

# Each setting supplies the value of its option, unless the option is given.
_OPTION_FOR_SETTING = {
    "USER_AGENT": "user_agent",
    "ROBOTSTXT_OBEY": "robots",
    "DOWNLOAD_VERIFY_CERTIFICATES": "verify_tls",
    "CONCURRENT_REQUESTS": "concurrency",
    "DEPTH_LIMIT": "max_depth",
    "COOKIES_ENABLED": "cookies",
}

# Each setting enables a built-in component: (the setting that lists it, its class name).
_COMPONENT_FOR_SETTING = {
    "HTTPCACHE_ENABLED": (_DOWNLOADER_MIDDLEWARES, "HttpCacheMiddleware"),
    "JSONVALIDATION_ENABLED": (_DOWNLOADER_MIDDLEWARES, "JsonValidationMiddleware"),
    "REFERER_ENABLED": (_SPIDER_MIDDLEWARES, "RefererMiddleware"),
    "REFERRER_POLICY": (_SPIDER_MIDDLEWARES, "RefererMiddleware"),
    "URLLENGTH_LIMIT": (_SPIDER_MIDDLEWARES, "UrlLengthMiddleware"),
    "STICKY_META_KEYS": (_SPIDER_MIDDLEWARES, "StickyMetaParamsMiddleware"),
    "AUTOTHROTTLE_ENABLED": (_EXTENSIONS, "AutoThrottle"),
    "TELNETCONSOLE_ENABLED": (_EXTENSIONS, "TelnetConsole"),
    "REMOTE_CONTROL_ENABLED": (_EXTENSIONS, "RemoteControl"),
    "LOGSTATS_INTERVAL": (_EXTENSIONS, "LogStats"),
    "LOG_FILE": (_EXTENSIONS, "LogStats"),
    "MEMDEBUG_ENABLED": (_EXTENSIONS, "MemoryDebugger"),
    "EVENT_LOOP_LAG_THRESHOLD": (_EXTENSIONS, "EventLoopLagMonitor"),
}
# These need the per-domain slots of Scrapy's own downloader.
_SLOT_SETTINGS = ("CONCURRENT_REQUESTS_PER_DOMAIN", "DOWNLOAD_DELAY", "AUTOTHROTTLE_ENABLED", "DOWNLOAD_SLOTS")

# The reason for the rejection, and the space-separated glob patterns of the settings that it applies to.
_UNSUPPORTED_SETTINGS = {
    "crawl.db is the queue and the duplicate filter; see the options order and ignore_params": (
        "REQUEST_FINGERPRINTER_CLASS SCHEDULER SCHEDULER_* DUPEFILTER_* DEPTH_PRIORITY DEPTH_STATS_VERBOSE"
    ),
    "an audit records each redirect and follows it as a search engine does": "REDIRECT_* METAREFRESH_*",
    "set credentials in TITLECRAWL_AUTH, which keeps them out of the log": "HTTPAUTH_*",
    "robots.txt is parsed by the audit's own middleware": "ROBOTSTXT_PARSER",
    "the audit has its own retry middleware": "RETRY_EXCEPTIONS RETRY_PRIORITY_ADJUST RETRY_GIVE_UP_LOG_LEVEL",
    "the audit's download handler has no such setting": (
        "DNS* TWISTED_DNS_RESOLVER DOWNLOADER_CLIENT* COOKIES_DEBUG DOWNLOAD_FAIL_ON_DATALOSS DOWNLOAD_WARNSIZE"
        " CONCURRENT_CONNECTIONS_PER_HANDLER CONCURRENT_REQUESTS_PER_IP CONNECTION_KEEPALIVE_TIMEOUT UPLOAD_TIMEOUT"
        " HTTP2_* HTTPX_*"
    ),
    "the audit must record all failures": "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS",
}
_ENVIRONMENT_HINT = " Credentials and the browser path are set in environment variables."
_MIN_SUGGESTION_SIMILARITY = 0.8
_LIMIT_SETTINGS = [name for name in AUDIT_SETTINGS if name.startswith("TITLECRAWL_")]
_NUMERIC_SETTINGS = (
    "DOWNLOAD_MAXSIZE",
    "DOWNLOAD_TIMEOUT",
    "DOWNLOAD_DELAY",
    "RETRY_TIMES",
    "CONCURRENT_REQUESTS_PER_DOMAIN",
)
_INTEGER_SETTING_SUFFIXES = ("_MAXSIZE", "_TIMES", "_DOMAIN", "_RETRIES", "_PAGES", "COUNT", "_NO_ITEM")
_POSITIVE_SETTINGS = (
    "DOWNLOAD_TIMEOUT",
    "TITLECRAWL_STALL_TIMEOUT",
    "TITLECRAWL_PARSE_SECONDS",
    "TITLECRAWL_TRAP_PAGES",
)


def get_options_from_settings(settings: Settings) -> dict[str, Any]:
    """Return the options that are set through an equivalent Scrapy setting."""
    options: dict[str, Any] = {}
    for name, option in _OPTION_FOR_SETTING.items():
        is_unlimited = name == "DEPTH_LIMIT" and str(settings[name]) == "0"
        if settings.getpriority(name) and not is_unlimited:
            try:
                options |= parse_options({option: settings[name]})
            except CannotAudit as error:
                raise CannotAudit(f"The setting {name} sets the option {option}. {error}") from None
    return options


def install_defaults(settings: Settings) -> None:
    settings.setdict(AUDIT_SETTINGS, "default")
    reject_unsupported_settings(settings)


def install_components(options: Options, spider: Spider, settings: Settings) -> None:
    """Add the handlers, exporters and built-in components that `options`, `spider` and `settings` require."""
    if options.cookies and not settings.getbool("COOKIES_ENABLED"):
        raise CannotAudit("The option cookies=true requires the setting COOKIES_ENABLED, which is false.")
    mode = CrawlMode.from_options(options)
    for name, additions in AUDIT_ADDITIONS.items():
        uses_directory_handler = not mode.uses_network and name == "DOWNLOAD_HANDLERS"
        for key, component in additions.items():
            settings[name].setdefault(key, _DIRECTORY_HANDLER if uses_directory_handler else component, "spider")
    for name, (setting_name, class_name) in _COMPONENT_FOR_SETTING.items():
        if _is_enabled(settings, name):
            _enable_scrapy_component(settings, setting_name, class_name)
    if getattr(spider, "allowed_domains", None):
        _enable_scrapy_component(settings, _DOWNLOADER_MIDDLEWARES, "OffsiteMiddleware")
    if any(_is_enabled(settings, name) for name in _SLOT_SETTINGS):
        settings.set("DOWNLOADER", "titlecrawl.crawl.downloader.downloaders.SlotDownloader", "default")
    if "scrapy.extensions.feedexport.FeedExporter" in settings[_EXTENSIONS]:  # the user configured it explicitly
        del settings["EXTENSIONS_BASE"][_FEED_EXPORTER]
    settings.set("CONCURRENT_REQUESTS", options.concurrency, "cmdline")
    settings.set("CONCURRENT_REQUESTS_PER_DOMAIN", options.concurrency, "default")
    settings.set("HTTPPROXY_ENABLED", bool(getproxies()), "default")


def reject_unsupported_settings(settings: Settings) -> None:
    for name in filter(settings.getpriority, settings):
        _validate_setting(name, settings[name])
    for scheme, default_handler in AUDIT_ADDITIONS["DOWNLOAD_HANDLERS"].items():
        if settings.getdict("DOWNLOAD_HANDLERS").get(scheme, default_handler) not in (
            default_handler,
            _DIRECTORY_HANDLER,
        ):
            reason = "another handler would not restrict credentials, cookies and response size"
            raise CannotAudit(f"The setting DOWNLOAD_HANDLERS cannot replace {scheme} in an audit: {reason}.")
    for name in (_DOWNLOADER_MIDDLEWARES, _SPIDER_MIDDLEWARES, _EXTENSIONS, "ITEM_PIPELINES"):
        _validate_components(settings, name)


def _validate_setting(name: str, value: Any) -> None:
    default_value = AUDIT_SETTINGS.get(name, vars(default_settings).get(name))
    for reason, patterns in _UNSUPPORTED_SETTINGS.items():
        is_unsupported = any(fnmatchcase(name, pattern) for pattern in patterns.split())
        if is_unsupported and _normalize_value(value) != _normalize_value(default_value):
            raise CannotAudit(f"The setting {name} cannot be changed in an audit: {reason}.")
    if name in ("DOWNLOAD_TLS_MIN_VERSION", "DOWNLOAD_TLS_MAX_VERSION") and value and value not in TLS_VERSIONS:
        raise CannotAudit(f"The setting {name} must be one of {', '.join(TLS_VERSIONS)}.")
    if name == "DOWNLOAD_BIND_ADDRESS" and value and not _is_ip_without_port(value):
        raise CannotAudit(f"The setting {name} must be an IP address, with no port.")
    if name.startswith("TITLECRAWL_") and name not in _LIMIT_SETTINGS:
        matches = difflib.get_close_matches(name, _LIMIT_SETTINGS, n=1, cutoff=_MIN_SUGGESTION_SIMILARITY)
        hint = f" Did you mean {matches[0]}?" if matches else _ENVIRONMENT_HINT
        raise CannotAudit(f"Unknown setting {name}.{hint}")
    if name in _LIMIT_SETTINGS or name in _NUMERIC_SETTINGS or name.startswith("CLOSESPIDER_"):
        _validate_number(name, value)


def _validate_number(name: str, value: Any) -> None:
    is_integer, is_positive = name.endswith(_INTEGER_SETTING_SUFFIXES), name in _POSITIVE_SETTINGS
    try:
        number = int(value) if is_integer else float(value)
    except TypeError, ValueError:
        number = math.nan
    if not 0 <= number < math.inf or (is_positive and not number):
        expected_type = "an integer" if is_integer else "a number"
        raise CannotAudit(f"The setting {name} must be {expected_type}, {'above 0' if is_positive else '0 or more'}.")


def _validate_components(settings: Settings, name: str) -> None:
    """Reject the setting `name` if a component in it cannot be loaded, or if a required component is disabled.

    Scrapy would only report a load error after the output directory is created.
    """
    if not (settings[name] or settings.getpriority(f"{name}_BASE")):
        return
    try:
        enabled_components = set(map(load_object, settings.get_component_priority_dict_with_base(name)))
    except ValueError as error:
        raise CannotAudit(str(error)) from None
    for path in AUDIT_SETTINGS[f"{name}_BASE"]:
        is_required = path.startswith("titlecrawl.") and not path.endswith(_OPTIONAL_COMPONENTS)
        if is_required and not any(
            isinstance(component, type) and issubclass(component, load_object(path)) for component in enabled_components
        ):
            raise CannotAudit(f"The setting {name} cannot disable {path}: the audit requires it.")


def _enable_scrapy_component(settings: Settings, setting_name: str, class_name: str) -> None:
    for path, priority in getattr(default_settings, f"{setting_name}_BASE").items():
        if path.endswith(f".{class_name}"):
            settings[f"{setting_name}_BASE"].set(path, priority, "default")


def _is_enabled(settings: Settings, name: str) -> bool:
    return bool(settings.getpriority(name) and settings[name]) and _normalize_value(settings[name]) != "0"


def _normalize_value(value: object) -> str:
    """Return `value` as a comparable string, because `-s` passes every value as a string."""
    text = str(value).lower()
    return {"true": "1", "false": "0"}.get(text, text)


def _is_ip_without_port(value: Any) -> bool:
    host, port = (value, 0) if isinstance(value, str) else value
    try:
        ip_address(host)
    except ValueError:
        return False
    return not port
