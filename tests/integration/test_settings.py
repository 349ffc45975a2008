"""Each Scrapy setting either works as documented, or is rejected with an error that names it."""

import gzip
import re
import ssl
import threading
import time

import pytest
from scrapy.settings import Settings

from tests.support.commands import PROJECT_ROOT
from tests.support.server import MockResponse, add_home_page, build_page, build_text_response, build_tree_site
from titlecrawl.core.errors import CannotAudit
from titlecrawl.crawl.scrapy_settings import get_options_from_settings, install_defaults
from titlecrawl.settings import AUDIT_SETTINGS

REJECTED_SETTINGS = {
    "REQUEST_FINGERPRINTER_CLASS": "scrapy.utils.request.RequestFingerprinter",
    "SCHEDULER": "scrapy.core.scheduler.Scheduler",
    "SCHEDULER_DEBUG": "1",
    "DUPEFILTER_CLASS": "scrapy.dupefilters.BaseDupeFilter",
    "DEPTH_PRIORITY": "1",
    "REDIRECT_ENABLED": "0",
    "METAREFRESH_MAXDELAY": "5",
    "HTTPAUTH_PASS": "hunter22",
    "DNS_TIMEOUT": "5",
    "RETRY_EXCEPTIONS": "OSError",
    "ROBOTSTXT_PARSER": "scrapy.robotstxt.PythonRobotParser",
    "DOWNLOADER_CLIENT_TLS_CIPHERS": "HIGH",
    "COOKIES_DEBUG": "1",
    "DOWNLOAD_HANDLERS": '{"https": "scrapy.core.downloader.handlers.http11.HTTP11DownloadHandler"}',
    "DOWNLOAD_TLS_MIN_VERSION": "1.2",
    "DOWNLOAD_BIND_ADDRESS": "nowhere",
    "DOWNLOAD_MAXSIZE": "1.5",
    "DOWNLOAD_TIMEOUT": "0",
    "CLOSESPIDER_ITEMCOUNT": "some",
    "CONCURRENT_REQUESTS": "0",
    "ITEM_PIPELINES": '{"titlecrawl.pipelines.AuditPipeline": null}',
    "EXTENSIONS": '{"no.such.Thing": 0}',
    "TITLECRAWL_TRAP_PAGE": "5",
    "TITLECRAWL_STALL_TIMEOUT": "soon",
}


def parse_settings(**values):
    settings = Settings(values, "cmdline")
    install_defaults(settings)
    return get_options_from_settings(settings)


@pytest.mark.parametrize("name", REJECTED_SETTINGS)
def test_unsupported_setting_is_rejected_by_name(name):
    with pytest.raises(CannotAudit, match=name) as error:
        parse_settings(**{name: REJECTED_SETTINGS[name]})
    assert "hunter22" not in str(error.value)


def test_setting_that_matches_audit_behaviour_is_accepted():
    assert parse_settings(REDIRECT_ENABLED="1", DEPTH_PRIORITY="0", DEPTH_LIMIT="0", JOBDIR="jobs") == {}


def test_settings_map_to_options():
    options = parse_settings(ROBOTSTXT_OBEY="False", COOKIES_ENABLED="1", DEPTH_LIMIT="2", CONCURRENT_REQUESTS=3)
    assert options == {"robots": False, "cookies": True, "max_depth": 2, "concurrency": 3}


def test_every_titlecrawl_setting_is_documented():
    documented = set(re.findall(r"^\| `(TITLECRAWL_\w+)`", (PROJECT_ROOT / "docs/limits.md").read_text(), re.MULTILINE))
    assert documented == {name for name in AUDIT_SETTINGS if name.startswith("TITLECRAWL_")}


def test_unsupported_setting_is_rejected_before_any_request_even_from_an_addon(site, run_crawl_with_settings):
    site["/"] = build_page("Home")
    run_crawl_with_settings(REDIRECT_ENABLED=0).assert_rejected("REDIRECT_ENABLED")
    addon = "class Custom:\n def update_settings(self, settings): settings.set('DEPTH_PRIORITY', 1, 'addon')"
    run = run_crawl_with_settings(addon, ADDONS={"custom.Custom": 1})
    run.assert_rejected("DEPTH_PRIORITY")
    assert (site.requests, run.output_directory.exists()) == ([], False)


def test_per_domain_concurrency_is_enforced(site, run_crawl_with_settings):
    lock, overlaps = threading.Lock(), []

    def handle_request(request):
        overlaps.append(lock.locked())
        with lock:
            time.sleep(0.02)
        return build_page(request.target)

    site |= add_home_page({f"/p{n}": handle_request for n in range(20)})
    assert len(run_crawl_with_settings(CONCURRENT_REQUESTS_PER_DOMAIN=1).titles) == 21
    assert not any(overlaps)


def test_noindex_pages_do_not_trigger_closespider_pagecount_no_item(site, run_crawl_with_settings):
    site |= add_home_page({f"/p{n}": build_page(n, head='<meta name="robots" content="noindex">') for n in range(80)})
    assert len(run_crawl_with_settings(CLOSESPIDER_PAGECOUNT_NO_ITEM=40, sample="false").titles) == 81


def test_gzipped_sitemap_is_parsed_with_unlimited_download_size(site, run_crawl_with_settings):
    site |= {"/": build_page("Home"), "/orphan": build_page("Orphan")}
    site["/sitemap.xml"] = MockResponse(gzip.compress(f"{site.url}orphan".encode()), content_type="application/gzip")
    assert "/orphan" in run_crawl_with_settings(DOWNLOAD_MAXSIZE=0).titles


def test_minimum_tls_version_is_enforced(make_site, certificate, run_crawl_with_settings):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    tls.maximum_version = ssl.TLSVersion.TLSv1_2
    site = make_site(tls=tls)
    site["/"] = build_page("Home")
    options = {"url": site.url, "verify_tls": "false", "RETRY_TIMES": 0}
    assert run_crawl_with_settings(DOWNLOAD_TLS_MIN_VERSION="TLSv1.2", **options).exit_code == 0
    run_crawl_with_settings(DOWNLOAD_TLS_MIN_VERSION="TLSv1.3", **options).assert_rejected("TLS")


def test_disabled_scrapy_component_is_enabled_by_its_setting(site, run_crawl_with_settings):
    site |= add_home_page({"/a": build_page("A"), "/" + "long" * 30: build_page("Long")})
    assert set(run_crawl_with_settings(REFERER_ENABLED=1, URLLENGTH_LIMIT=100).titles) == {"/", "/a"}
    assert next(request.headers["Referer"] for request in site.requests if request.target == "/a") == site.url


def test_retries_follow_scrapys_settings(site, run_crawl_with_settings):
    site |= add_home_page({"/teapot": build_text_response("", 418), "/broken": build_text_response("", 500)})
    run_crawl_with_settings(RETRY_HTTP_CODES="418", RETRY_TIMES=1)
    assert (site.count_requests("/teapot"), site.count_requests("/broken")) == (2, 1)


def test_an_audit_runs_without_a_reactor(site, run_crawl_with_settings):
    site |= build_tree_site(30)
    assert len(run_crawl_with_settings(TWISTED_REACTOR_ENABLED=0).titles) == 30
    assert all(request.headers["User-Agent"].startswith("titlecrawl/") for request in site.requests)
