"""A crawl is complete only if no interstitial, failure or skipped link can hide pages."""

import re

import pytest

from tests.support.in_process import ORIGIN, InProcessCrawl, audit_site
from tests.support.server import MockResponse, add_home_page, build_page, build_redirect, build_text_response
from titlecrawl.audit.coverage.exclusions import suggest_exclude_pattern

LOGIN_PAGE = build_page("Sign in", body='<input type="password">')
GERMAN_NOTICE = "<title>Closed</title><p>Wir sind gleich wieder da."
PAGES = {f"/p{n}": build_page(f"Page {n}") for n in range(20)}


@pytest.mark.parametrize(
    ("response", "code"),
    [
        (build_text_response("no", 403), "firewall"),
        (build_text_response("no", 401), "login_wall"),
        (build_page("Just a moment..."), "firewall"),
        (build_page("Down for maintenance"), "maintenance"),
        (LOGIN_PAGE, "login_wall"),
        (build_redirect("/login"), "login_wall"),
    ],
)
def test_an_interstitial_is_a_warning_and_not_a_duplicate_group(response, code):
    report = audit_site(add_home_page(dict.fromkeys(PAGES, response)) | {"/login": LOGIN_PAGE})
    assert (report["complete"], report.groups, list(report.warnings)) == (False, [], [code])
    assert report.unchecked == dict.fromkeys(PAGES, "status")


@pytest.mark.parametrize("response", [build_page("Just a moment..."), LOGIN_PAGE])
def test_an_interstitial_at_only_a_few_urls_is_detected(response):
    report = audit_site(add_home_page(PAGES | dict.fromkeys(("/x", "/y", "/z"), response)))
    assert (report["complete"], report.groups, set(report.unchecked)) == (False, [], {"/x", "/y", "/z"})


def test_one_login_page_is_not_an_interstitial():
    assert audit_site(
        add_home_page({"/login": LOGIN_PAGE, "/account": build_redirect("/login"), "/a": build_page("A")})
    )["complete"]


def test_an_article_about_maintenance_is_not_an_interstitial():
    assert audit_site(add_home_page(PAGES | {"/news": build_page("Scheduled maintenance", *PAGES)}))["complete"]


@pytest.mark.parametrize("last_request_number", [15, 10**6], ids=["temporary", "permanent"])
def test_a_notice_with_unknown_wording_is_detected_by_a_second_request(last_request_number):
    site, requested_paths = add_home_page(PAGES), []

    def serve_page(path):
        requested_paths.append(path)
        return GERMAN_NOTICE if 10 < len(requested_paths) <= last_request_number and path in site else site.get(path)

    report = audit_site(serve_page)
    assert (report["complete"], report.groups, list(report.warnings)) == (False, [], ["maintenance"])


@pytest.mark.parametrize(
    "site",
    [
        {"/": build_page("Just a moment...")},
        {"/": LOGIN_PAGE},
        {"/": build_redirect("/login"), "/login": LOGIN_PAGE},
        lambda path: GERMAN_NOTICE,
    ],
)
def test_an_interstitial_at_the_start_url_prevents_the_audit(site):
    assert InProcessCrawl(site).run_audit().coverage.cannot_audit


def test_a_site_of_one_short_page_is_audited():
    assert not InProcessCrawl({"/": GERMAN_NOTICE}).run_audit().coverage.cannot_audit


@pytest.mark.parametrize(
    ("response", "is_complete"),
    [
        (build_text_response("", 404), True),
        (build_text_response("", 403), True),
        (build_text_response("", 503), False),
        (build_text_response("", 429), False),
    ],
)
def test_only_a_transient_error_status_makes_a_crawl_incomplete(response, is_complete):
    assert audit_site(add_home_page(PAGES | {"/x": response}))["complete"] is is_complete


@pytest.mark.parametrize(
    "response",
    [build_text_response("", 404), build_page("Home"), MockResponse("<urlset><url>", content_type="text/xml")],
)
def test_an_unreadable_sitemap_makes_a_crawl_incomplete_only_if_it_is_declared(response):
    site = {"/": build_page("Home"), "/sitemap.xml": response}
    declared = audit_site(site | {"/robots.txt": build_text_response(f"Sitemap: {ORIGIN}/sitemap.xml")})
    assert (declared["complete"], list(declared.warnings)) == (False, ["sitemap"])
    assert audit_site(site)["complete"]


def test_navigation_skipped_as_state_changing_makes_a_crawl_incomplete():
    report = audit_site({"/": build_page("Home", *(f"{path}?preview_token=9f8e7d6c" for path in PAGES))})
    assert (report["complete"], list(report.warnings)) == (False, ["actions"])


def test_a_broken_link_lists_its_inlinks():
    source_pages = {f"/p{n}": build_page(f"Page {n}", "/old" if n else "/gone") for n in range(8)}
    (row,) = audit_site(add_home_page(source_pages) | {"/old": build_redirect("/gone")}, in_flight=4)["unchecked"]
    assert (row["url"], row["links"], row["found_on"]) == ("/gone", 8, "/p0")
    assert row["linked_from"] == [f"/p{n}" for n in range(5)]


@pytest.mark.parametrize(
    ("www_response", "has_warning"),
    [
        (build_page("Home"), True),
        (build_redirect(ORIGIN + "/"), False),
        (build_page("Home", head=f'<link rel="canonical" href="{ORIGIN}/">'), False),
    ],
)
def test_a_www_variant_that_duplicates_the_site_is_a_warning(www_response, has_warning):
    assert (
        "twin_answers" in audit_site({"/": build_page("Home"), "http://www.shop.test/": www_response}).warnings
    ) is has_warning


@pytest.mark.parametrize(
    ("trap_paths", "content_paths"),
    [
        (["/shop?a=1&b=2&c=3", "/shop?b=1&c=2&a=4"], ["/shop", "/shop?a=1"]),
        (["/day/2031/7", "/day/2031/8"], ["/day/"]),
        (["/a/b/b/b/b/b/x", "/a/c/c/c/c/c/y", "/a/d/d/d/d/d/z", "/a/e/e/e/e/e/w"], ["/a/b/c/d/guide"]),
    ],
)
def test_a_suggested_exclude_pattern_matches_no_content_page(trap_paths, content_paths):
    pattern = suggest_exclude_pattern([ORIGIN + path for path in trap_paths], [ORIGIN + path for path in content_paths])
    assert [path for path in trap_paths + content_paths if re.search(pattern, ORIGIN + path)] == trap_paths


def test_no_exclude_pattern_is_suggested_if_content_pages_have_the_same_url_pattern():
    assert suggest_exclude_pattern([ORIGIN + "/day/2031/7"], [ORIGIN + "/day/2026/1"]) is None


@pytest.mark.parametrize(
    ("link", "link_count", "is_complete"), [("/p{}", 1, False), ("/x?id={}", 6, False), ("/x?id={}", 2, True)]
)
def test_links_with_a_token_are_navigation_if_they_outnumber_the_crawled_pages(link, link_count, is_complete):
    links = [link.format(n) + ("&" if "?" in link else "?") + "nonce=9f8e7d" for n in range(link_count)]
    site = {"/": build_page("Home", *links, *(["/a"] if "?" in link else [])), "/a": build_page("A")}
    assert audit_site(site)["complete"] is is_complete


def test_a_guessed_sitemap_that_fails_is_a_warning():
    assert list(audit_site({"/": build_page("Home"), "/sitemap.xml": build_text_response("", 503)}).warnings) == [
        "sitemap"
    ]


def test_a_crawl_with_a_recorded_error_is_incomplete():
    crawl = InProcessCrawl({"/": build_page("Home")})
    crawl.db.set_metadata("fault", "A pipeline failed.")
    assert (crawl.build_report()["complete"], crawl.build_report().warnings) == (False, {"fault": "A pipeline failed."})
