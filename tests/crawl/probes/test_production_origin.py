"""A preview's production URLs are mapped to local ones, and the production origin is never requested."""

import pytest

from tests.support.frontier_sites import (
    build_article,
    build_sitemap,
    build_sitemap_index,
    get_external_requests,
    parametrize_crawl_modes,
)
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import add_home_page, build_canonical_link, build_page, build_redirect, build_text_response
from titlecrawl.core.fetch_result import UrlState

PRODUCTION_ORIGIN = "https://live.test"
PATHS = ["/a/", "/b/", "/c/d/"]
PAGES = {path: build_article(path) for path in PATHS}


def get_production_url(crawl):
    assert get_external_requests(crawl) == []
    mapping = crawl.store.site.rewrites.origin_mapping
    return mapping and mapping.production_url


@parametrize_crawl_modes
@pytest.mark.parametrize(
    "production_url",
    [PRODUCTION_ORIGIN, f"{PRODUCTION_ORIGIN}/docs", f"{PRODUCTION_ORIGIN}/en/v2", "http://shop.test:1313"],
)
def test_the_production_origin_is_detected_from_start_page_links(production_url, crawl_options):
    site = {"/": build_page("Home", *(production_url + path for path in PATHS), "https://social.test/us"), **PAGES}
    site |= {"/a/": build_article("A", f"{production_url}/deep/"), "/deep/": build_article("Deep")}
    crawl = InProcessCrawl(site, **crawl_options)
    assert (crawl.page_depths, get_production_url(crawl)) == (
        {"/": 0, **dict.fromkeys(PATHS, 1), "/deep/": 2},
        production_url + "/",
    )


def test_the_production_origin_need_not_be_the_most_linked_host():
    links = [*(f"https://code.test/{n}" for n in range(5)), *(PRODUCTION_ORIGIN + path for path in PATHS)]
    assert get_production_url(InProcessCrawl({"/": build_page("Home", *links), **PAGES})) == f"{PRODUCTION_ORIGIN}/"


@pytest.mark.parametrize("production_url", [PRODUCTION_ORIGIN, f"{PRODUCTION_ORIGIN}/docs"])
def test_the_production_origin_is_detected_from_the_start_page_canonical(production_url):
    crawl = InProcessCrawl(
        {"/": build_page("Home", f"{production_url}/a/", head=build_canonical_link(f"{production_url}/")), **PAGES}
    )
    assert (set(crawl.page_depths), get_production_url(crawl)) == ({"/", "/a/"}, production_url + "/")


def test_a_home_page_canonical_to_a_locale_maps_the_whole_host():
    site = {
        "/": build_page("Home", f"{PRODUCTION_ORIGIN}/de/", head=build_canonical_link(f"{PRODUCTION_ORIGIN}/en/")),
        "/en/": build_page("En"),
        "/de/": build_page("De"),
    }
    assert set(InProcessCrawl(site).page_depths) == set(site)


@parametrize_crawl_modes
@pytest.mark.parametrize("page_count", [3, 30])
def test_the_production_origin_is_detected_from_most_canonicals(page_count, crawl_options):
    pages = {
        f"/p{n}": build_article(
            n, f"{PRODUCTION_ORIGIN}/docs/q{n}", head=build_canonical_link(f"{PRODUCTION_ORIGIN}/docs/p{n}")
        )
        for n in range(page_count)
    }
    site = add_home_page(pages) | {f"/q{n}": build_article(f"Q{n}") for n in range(page_count)}
    crawl = InProcessCrawl(site, **crawl_options)
    assert (set(crawl.page_depths), get_production_url(crawl)) == (set(site), f"{PRODUCTION_ORIGIN}/docs/")
    assert crawl.page_depths["/q0"] == 2


def test_links_to_other_hosts_are_not_mapped():
    site = add_home_page(
        {
            f"/p{n}": build_article(n, "https://social.test/us", head=build_canonical_link(f"{PRODUCTION_ORIGIN}/p{n}"))
            for n in range(3)
        }
    )
    crawl = InProcessCrawl(site)
    assert (get_production_url(crawl), len(crawl.store.urls.list_all())) == (f"{PRODUCTION_ORIGIN}/", 4)


@pytest.mark.parametrize(
    ("offsite_count", "onsite_count", "is_preview"), [(1, 0, False), (2, 0, True), (3, 2, False), (4, 2, True)]
)
def test_detection_requires_two_canonicals_and_a_majority_of_pages(offsite_count, onsite_count, is_preview):
    pages = {
        f"/p{n}": build_article(n, head=build_canonical_link(f"{PRODUCTION_ORIGIN}/p{n}") if n < offsite_count else "")
        for n in range(offsite_count + onsite_count)
    }
    assert bool(get_production_url(InProcessCrawl(add_home_page(pages)))) is is_preview


def test_the_production_origin_is_detected_under_max_pages():
    site = add_home_page(
        {f"/p{n}": build_article(n, head=build_canonical_link(f"{PRODUCTION_ORIGIN}/p{n}")) for n in range(9)}
    )
    assert get_production_url(InProcessCrawl(site, max_pages=5)) == f"{PRODUCTION_ORIGIN}/"


def test_a_few_syndicated_articles_do_not_indicate_a_preview():
    site = add_home_page(
        {
            f"/p{n}": build_article(n, head=build_canonical_link(f"{PRODUCTION_ORIGIN}/p{n}") if n < 12 else "")
            for n in range(40)
        }
    )
    site["/"] = build_page("Home", *reversed(site))
    assert get_production_url(InProcessCrawl(site)) is None


POSTS = {
    f"/posts/{n}": build_article(n, "/", head=build_canonical_link(f"{PRODUCTION_ORIGIN}/posts/{n}")) for n in range(14)
}
HOME_WITH_CANONICAL = build_page("Home", *POSTS, head=build_canonical_link(f"{ORIGIN}/"))


@pytest.mark.parametrize(
    ("pages", "start_path"),
    [
        ({"/": HOME_WITH_CANONICAL}, "/"),
        ({"/": HOME_WITH_CANONICAL}, "/posts/1"),
        (
            {
                "/": HOME_WITH_CANONICAL,
                "/sitemap.xml": build_sitemap(f"{ORIGIN}/", *(PRODUCTION_ORIGIN + path for path in POSTS)),
            },
            "/",
        ),
        ({"/": build_page("Home", *POSTS, "/about"), "/about": build_article("About")}, "/"),
    ],
    ids=["own canonical", "start at a post", "sitemap", "one section"],
)
def test_a_majority_of_syndicated_posts_does_not_indicate_a_preview(pages, start_path):
    assert get_production_url(InProcessCrawl(POSTS | pages, url=ORIGIN + start_path)) is None


def test_a_preview_may_have_only_one_section():
    assert get_production_url(InProcessCrawl(add_home_page(POSTS))) == f"{PRODUCTION_ORIGIN}/"


@parametrize_crawl_modes
@pytest.mark.parametrize(
    "declared_url", [None, f"{PRODUCTION_ORIGIN}/docs/sitemap.xml", f"{PRODUCTION_ORIGIN}/docs/map/index.xml"]
)
def test_the_production_origin_is_detected_from_the_sitemap(declared_url, crawl_options):
    sitemap = build_sitemap(*(f"{PRODUCTION_ORIGIN}/docs{path}" for path in PATHS))
    site = (
        add_home_page({"/old": build_redirect(f"{PRODUCTION_ORIGIN}/docs/new")})
        | PAGES
        | {"/new": build_article("New")}
    )
    if declared_url:
        site["/robots.txt"] = build_text_response(f"Sitemap: {declared_url}")
    if declared_url and "index" in declared_url:
        site |= {"/map/index.xml": build_sitemap_index(f"{PRODUCTION_ORIGIN}/docs/map/1.xml"), "/map/1.xml": sitemap}
    else:
        site["/sitemap.xml"] = sitemap
    crawl = InProcessCrawl(site, **crawl_options)
    assert (set(crawl.page_depths), get_production_url(crawl)) == ({"/", "/new", *PATHS}, f"{PRODUCTION_ORIGIN}/docs/")


def test_a_preview_in_a_directory_maps_only_that_directory():
    links = [f"{PRODUCTION_ORIGIN}/docs{path}" for path in PATHS]
    site = {
        "/docs/": build_page("Docs", *links, f"{PRODUCTION_ORIGIN}/shop/"),
        **{f"/docs{path}": html for path, html in PAGES.items()},
    }
    crawl = InProcessCrawl(site, url=f"{ORIGIN}/docs/")
    assert (set(crawl.fetched_paths), get_production_url(crawl)) == (set(site), f"{PRODUCTION_ORIGIN}/docs/")


def test_the_production_base_path_is_removed_from_root_relative_links():
    crawl = InProcessCrawl(
        {"/": build_page("Home", "/docs/a/", head=build_canonical_link(f"{PRODUCTION_ORIGIN}/docs/")), **PAGES}
    )
    assert crawl.fetched_paths == ["/", "/a/"]


def test_site_url_sets_the_production_origin():
    site = {
        "/": build_page("Home", f"{PRODUCTION_ORIGIN}/docs/a/"),
        "/robots.txt": build_text_response(f"Sitemap: {PRODUCTION_ORIGIN}/docs/map.xml"),
        **PAGES,
    }
    crawl = InProcessCrawl(
        site | {"/map.xml": build_sitemap(f"{PRODUCTION_ORIGIN}/docs/b/")}, site_url=f"{PRODUCTION_ORIGIN}/docs/"
    )
    assert (set(crawl.page_depths), get_production_url(crawl)) == ({"/", "/a/", "/b/"}, f"{PRODUCTION_ORIGIN}/docs/")


def test_a_redirect_to_the_production_url_of_the_same_page_is_not_followed():
    crawl = InProcessCrawl(
        {
            "/": build_page("Home", "/a", head=build_canonical_link(f"{PRODUCTION_ORIGIN}/")),
            "/a": build_redirect(f"{PRODUCTION_ORIGIN}/a"),
        }
    )
    assert (crawl.get_paths_in_state(UrlState.OFFSITE_REDIRECT), get_external_requests(crawl)) == ({"/a"}, [])


NON_PREVIEW_SITES = {
    "paths missing locally": {"/": build_page("Home", *(PRODUCTION_ORIGIN + path for path in PATHS))},
    "related site with the same paths": {
        "/": build_page("Home", *PATHS, *(PRODUCTION_ORIGIN + path for path in PATHS)),
        **PAGES,
    },
    "mostly onsite links": {
        "/": build_page("Home", *(f"/p{n}" for n in range(10)), *(PRODUCTION_ORIGIN + path for path in PATHS)),
        **PAGES,
    },
    "hreflang alternate": {
        "/": build_page(
            "Home",
            *(PRODUCTION_ORIGIN + path for path in PATHS),
            head=f'<link rel=alternate hreflang=de href="{PRODUCTION_ORIGIN}/">',
        ),
        **PAGES,
    },
    "self-referencing canonical": {
        "/": build_page("Home", *(PRODUCTION_ORIGIN + path for path in PATHS), head=build_canonical_link("/")),
        **PAGES,
    },
    "catch-all page": lambda path: build_page("Home", *(PRODUCTION_ORIGIN + path for path in PATHS)),
    "catch-all soft 404": lambda path: (
        build_page("Home", *(PRODUCTION_ORIGIN + path for path in PATHS)) if path == "/" else build_page("Not found")
    ),
}


@pytest.mark.parametrize("name", NON_PREVIEW_SITES)
def test_links_to_another_site_alone_do_not_indicate_a_preview(name):
    assert get_production_url(InProcessCrawl(NON_PREVIEW_SITES[name])) is None
