"""URL discovery through sitemaps, robots.txt and splash pages."""

import pytest

from tests.support.frontier_sites import (
    build_sitemap,
    build_sitemap_index,
    get_external_requests,
    parametrize_crawl_modes,
)
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import add_home_page, build_page, build_redirect, build_text_response
from titlecrawl.core.fetch_result import UrlState

BASE_SITE = {"/": build_page("Home"), "/lone": build_page("Lone")}
SITEMAP = build_sitemap(f"{ORIGIN}/lone", f"{ORIGIN}/photo.jpg")


def get_declared_sitemaps(crawl):
    return {
        row.url.removeprefix(ORIGIN): (row.state, row.detail)
        for row in crawl.store.sitemaps.list_all()
        if not row.guessed
    }


@parametrize_crawl_modes
def test_robots_txt_leads_through_indexes_and_redirects_to_pages(crawl_options):
    site = BASE_SITE | {
        "/robots.txt": build_text_response("Sitemap: /index.xml"),
        "/index.xml": build_sitemap_index("/index.xml", "/old.xml"),
        "/old.xml": build_redirect("/map"),
        "/map": SITEMAP,
    }
    crawl = InProcessCrawl(site, **crawl_options)
    assert (crawl.fetched_paths, crawl.store.pages.find_by_url(f"{ORIGIN}/lone").in_sitemap) == (["/", "/lone"], True)
    assert "/sitemap.xml" not in crawl.requests


@pytest.mark.parametrize("directory", ["/", "/docs/", "/docs/en/"])
def test_a_sitemap_is_tried_at_the_root_and_in_the_start_directory(directory):
    site = {"/docs/": build_redirect("/docs/en/"), "/docs/en/": build_page("Docs"), "/lone": build_page("Lone")}
    assert "/lone" in InProcessCrawl(site | {f"{directory}sitemap.xml": SITEMAP}, url=f"{ORIGIN}/docs/").page_depths


def test_sitemaps_can_be_turned_off():
    assert "/sitemap.xml" not in InProcessCrawl(BASE_SITE | {"/sitemap.xml": SITEMAP}, sitemaps="false").requests


def test_an_external_sitemap_is_fetched_unless_the_site_has_a_copy():
    site = BASE_SITE | {
        "/robots.txt": build_text_response("Sitemap: http://cdn.test/map.xml"),
        "http://cdn.test/map.xml": SITEMAP,
    }
    assert "/lone" in InProcessCrawl(site).page_depths
    assert "/lone" in InProcessCrawl(site | {"/map.xml": build_page("Not found")}).page_depths
    crawl = InProcessCrawl(site | {"/map.xml": SITEMAP})
    assert ("/lone" in crawl.page_depths, get_external_requests(crawl)) == (True, [])


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        (None, (UrlState.STATUS, None)),
        (build_page("Sign in"), (UrlState.FILE, "it is an HTML page")),
        (build_text_response("<urlset><url><loc>/lone</loc></url><url>"), (UrlState.FILE, "it is truncated")),
        (build_redirect("http://login.test/"), (UrlState.REDIRECT, None)),
    ],
)
def test_the_failure_of_a_declared_sitemap_is_stored(response, outcome):
    crawl = InProcessCrawl(BASE_SITE | {"/robots.txt": build_text_response("Sitemap: /map.xml"), "/map.xml": response})
    assert (get_declared_sitemaps(crawl), get_external_requests(crawl)) == ({"/map.xml": outcome}, [])


def test_sitemap_index_nesting_is_limited():
    crawl = InProcessCrawl(lambda path: BASE_SITE.get(path) or build_sitemap_index(path + "x"))
    assert get_declared_sitemaps(crawl)["/sitemap.xmlxxxxx"] == (
        UrlState.FILE,
        "its indexes are nested more than 5 deep",
    )
    assert "/sitemap.xmlxxxxxx" not in crawl.requests


def test_sitemap_urls_are_queued_after_max_pages_is_reached():
    assert InProcessCrawl(BASE_SITE | {"/sitemap.xml": SITEMAP}, max_pages=1).get_paths_in_state(UrlState.QUEUED) == {
        "/lone"
    }


def test_sitemap_hreflang_is_stored_with_its_page():
    entry = f'<url><loc>{ORIGIN}/lone</loc><x:link rel="alternate" hreflang="de" href="/de"/></url>'
    crawl = InProcessCrawl(
        BASE_SITE | {"/sitemap.xml": build_text_response(f'<urlset xmlns:x="urn:x">{entry}</urlset>')}
    ).store
    assert crawl.sitemaps.has_alternates()
    assert crawl.sitemaps.get_alternates(crawl.urls.find(f"{ORIGIN}/lone").fingerprint) == [f"{ORIGIN}/de"]


@pytest.mark.parametrize(
    ("robots", "options", "disallowed"),
    [
        ("User-agent: *\nDisallow: /a", {}, {"/a"}),
        ("User-agent: *\nDisallow: /a\n\nUser-agent: TitleCrawl\nDisallow: /b", {}, {"/b"}),
        ("User-agent: *\nDisallow: /a\n\nUser-agent: title\nDisallow: /b", {}, {"/a"}),
        ("User-agent: *\nDisallow: /a\n\nUser-agent: Googlebot\nDisallow: /b", {}, {"/a"}),
        ("User-agent: other\nUser-agent: titlecrawl/1.0\nDisallow: /b", {}, {"/b"}),
        ("User-agent: titlecrawl\nDisallow: /a\n\nUser-agent: titlecrawl\nDisallow: /b", {}, {"/a", "/b"}),
        (
            "User-agent: *\nDisallow: /a\n\nUser-agent: Googlebot\nDisallow: /b",
            {"user_agent": "Mozilla/5.0 (compatible; Googlebot/2.1)"},
            {"/b"},
        ),
        ("User-agent: *\nDisallow: /a", {"robots": "false"}, set()),
    ],
)
def test_the_group_of_robots_txt_that_names_this_crawler_is_obeyed(robots, options, disallowed):
    crawl = InProcessCrawl(
        add_home_page({"/a": build_page("A"), "/b": build_page("B")}) | {"/robots.txt": build_text_response(robots)},
        **options,
    )
    assert (crawl.get_paths_in_state(UrlState.ROBOTS), disallowed & set(crawl.requests)) == (disallowed, set())


@pytest.mark.parametrize(
    ("splash", "pages"),
    [
        (
            build_page("Welcome", head='<meta http-equiv="refresh" content="3; url=/en/">'),
            {"/": 0, "/en/": 1, "/en/a": 2},
        ),
        (build_page("Welcome", head='<meta http-equiv="refresh" content="0; url=/en/">'), {"/en/": 0, "/en/a": 1}),
        (build_page("Welcome", body='<noscript><a href="/en/">Enter</a></noscript>'), {"/": 0, "/en/": 1, "/en/a": 2}),
        ('<frameset><frame src="/en/"></frameset>', {"/": 0, "/en/": 1, "/en/a": 2}),
    ],
)
def test_a_site_behind_a_splash_page_is_crawled(splash, pages):
    assert (
        InProcessCrawl({"/": splash, "/en/": build_page("English", "a"), "/en/a": build_page("A")}).page_depths == pages
    )


def test_a_guessed_sitemap_that_an_index_names_is_declared():
    site = {"/docs/": build_page("Docs"), "/sitemap.xml": build_sitemap_index("/docs/sitemap.xml")}
    assert get_declared_sitemaps(InProcessCrawl(site, url=f"{ORIGIN}/docs/")) == {
        "/docs/sitemap.xml": (UrlState.STATUS, None)
    }


def test_a_linked_page_is_marked_as_in_the_sitemap():
    pages = InProcessCrawl(add_home_page({"/lone": build_page("Lone")}) | {"/sitemap.xml": SITEMAP}).store.pages
    assert [record.in_sitemap for record in pages.list_after(0, 9)] == [False, True]
