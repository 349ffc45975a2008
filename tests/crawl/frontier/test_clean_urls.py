"""Sites whose links have tracking parameters, and whose canonicals or sitemap omit them."""

import pytest

from tests.support.frontier_sites import NOINDEX_TAG, build_article, build_sitemap, parametrize_crawl_modes
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import build_canonical_link, build_page, build_redirect

PATHS = [f"/p{n}" for n in range(60)]


def build_tracked_site(build_clean_response=None, tracked_head=""):
    """Return a site. `build_clean_response` builds the response of a clean URL, which by default is the same page."""
    site = {"/": build_page("Home", *(f"{path}?utm_source=nav" for path in PATHS))}
    for path in PATHS:
        site[f"{path}?utm_source=nav"] = build_article(path, head=build_canonical_link(path) + tracked_head)
        site[path] = (
            build_clean_response(path) if build_clean_response else build_article(path, head=build_canonical_link(path))
        )
    return site


def get_clean_url_requests(crawl):
    return {path for path in crawl.fetched_paths if path in PATHS}


@parametrize_crawl_modes
def test_pages_are_reported_at_their_clean_urls(crawl_options):
    crawl = InProcessCrawl(build_tracked_site(), **crawl_options)
    assert crawl.page_depths == {"/": 0} | dict.fromkeys(PATHS, 1)
    assert crawl.build_report().aliases == {f"{path}?utm_source=nav": path for path in PATHS}
    assert crawl.render_json() == InProcessCrawl(build_tracked_site()).render_json()


def test_only_a_sample_of_clean_urls_is_requested():
    assert len(get_clean_url_requests(InProcessCrawl(build_tracked_site()))) == 8


def test_clean_urls_that_are_discovered_later_are_not_requested():
    site = build_tracked_site() | {"/": build_page("Home", "/p0?utm_source=nav")}
    for path, next_path in zip(PATHS, [*PATHS[1:], "/p0"], strict=True):
        site[path] = site[f"{path}?utm_source=nav"] = build_article(
            path, f"{next_path}?utm_source=nav", head=build_canonical_link(path)
        )
    crawl = InProcessCrawl(site)
    assert (len(get_clean_url_requests(crawl)), set(crawl.page_depths)) == (8, {"/", *PATHS})


@parametrize_crawl_modes
@pytest.mark.parametrize(
    "build_clean_response",
    [
        lambda path: None,
        lambda path: build_redirect(f"{path}?utm_source=nav"),
        lambda path: build_article(f"Other {path}"),
        lambda path: build_article(path, head=build_canonical_link(path) + NOINDEX_TAG),
        lambda path: build_article(path, head=build_canonical_link("/")),
    ],
    ids=["404", "redirect", "another page", "noindex", "another canonical"],
)
def test_all_clean_urls_are_requested_if_their_responses_differ(build_clean_response, crawl_options):
    assert get_clean_url_requests(InProcessCrawl(build_tracked_site(build_clean_response), **crawl_options)) == set(
        PATHS
    )


def test_a_page_that_is_noindex_only_with_tracking_is_fetched_at_its_clean_url():
    site = build_tracked_site() | {
        "/p50?utm_source=nav": build_article("/p50", head=build_canonical_link("/p50") + NOINDEX_TAG)
    }
    assert InProcessCrawl(site).build_report()["indexable"] == 61


def test_a_merged_clean_url_is_crawled_after_its_rule_is_dropped():
    site = build_tracked_site() | {
        "/p59": build_article("Other"),
        "/p7": build_article("/p7", "/late", head=build_canonical_link("/p7")),
    }
    site |= {"/late": build_page("Late", "/a", "/a?utm_id=1"), "/a": build_page("A"), "/a?utm_id=1": build_page("B")}
    crawl = InProcessCrawl(site)
    assert crawl.store.pages.find_by_url(f"{ORIGIN}/p59").page.title == "Other"


def test_a_sitemap_alone_costs_no_second_request():
    site = {"/": build_tracked_site()["/"]} | {
        path + query: build_article(path) for path in PATHS for query in ("", "?utm_source=nav")
    }
    site["/sitemap.xml"] = build_sitemap(*(ORIGIN + path for path in [*PATHS[:40], "/orphan"]))
    site["/orphan"] = build_page("Orphan", *PATHS[40:])
    crawl = InProcessCrawl(site)
    assert (len(get_clean_url_requests(crawl)), set(crawl.page_depths)) == (8, {"/", "/orphan", *PATHS})


def test_one_parameter_is_not_trusted_for_another():
    site = build_tracked_site() | {
        "/orphan": build_page("Orphan", "/story?sessionid=5"),
        "/story": build_page("Stories"),
    }
    site |= {
        "/sitemap.xml": build_sitemap(f"{ORIGIN}/orphan"),
        "/story?sessionid=5": build_page("Fifth story", "/story"),
    }
    assert {"/story", "/story?sessionid=5"} < set(InProcessCrawl(site).page_depths)


def test_a_sitemap_that_lists_a_merged_clean_url_lists_its_page():
    crawl = InProcessCrawl(build_tracked_site() | {"/sitemap.xml": build_sitemap(*(ORIGIN + path for path in PATHS))})
    assert all(crawl.store.pages.find_by_url(ORIGIN + path).in_sitemap for path in PATHS)
    assert len(get_clean_url_requests(crawl)) == 8
