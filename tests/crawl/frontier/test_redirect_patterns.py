"""A URL pattern that only redirects to one URL, or back to the referrer, gets at most 5 requests."""

import pytest

from tests.support.frontier_sites import build_article, build_sitemap, parametrize_crawl_modes
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import add_home_page, build_redirect
from titlecrawl.core.fetch_result import UrlState

PRODUCT_PATHS = [f"/tee/laatu-{first}{second}" for first in "abcde" for second in "abcdef"]
LINK_TEMPLATES = ["/suosikit/lisaa/{index}/", "/suosikki.php?tuote={index}", "{path}?suosikki=1", "{path}/suosikki"]


def build_shop(link_template, get_target):
    """Return a site whose products each link one redirecting URL, and those URLs."""
    links = {path: link_template.format(index=index, path=path) for index, path in enumerate(PRODUCT_PATHS)}
    site = add_home_page({path: build_article(path, link) for path, link in links.items()})
    return site | {link: build_redirect(get_target(path), 302) for path, link in links.items()}, set(links.values())


@parametrize_crawl_modes
@pytest.mark.parametrize("link_template", LINK_TEMPLATES)
@pytest.mark.parametrize("target", ["/", "{path}", "/kori"])
def test_a_redirecting_pattern_gets_five_requests(crawl_options, link_template, target):
    site, links = build_shop(link_template, lambda path: target.format(path=path))
    crawl = InProcessCrawl(site | {"/kori": build_article("Kori")}, **crawl_options)
    requested = links & set(crawl.requests)
    assert len(requested) == 5
    assert crawl.get_paths_in_state(UrlState.ACTION) == links - requested
    assert set(PRODUCT_PATHS) <= set(crawl.page_depths)
    assert crawl.build_report()["complete"]


def test_the_limit_holds_when_one_page_links_every_url():
    links = [f"/suosikit/{index}" for index in range(200)]
    crawl = InProcessCrawl(add_home_page(dict.fromkeys(links, build_redirect("/", 302))), in_flight=32, seed=3)
    assert len(set(links) & set(crawl.requests)) == 5
    assert {row.detail for row in crawl.store.urls.iter_by_state(UrlState.ACTION)} == {"redirect_pattern: /suosikit/*"}


@parametrize_crawl_modes
def test_redirects_to_distinct_pages_are_all_followed(crawl_options):
    redirects = {f"/old/{index}": build_redirect(path) for index, path in enumerate(PRODUCT_PATHS)}
    site = add_home_page(redirects) | {path: build_article(path) for path in PRODUCT_PATHS}
    assert set(PRODUCT_PATHS) <= set(InProcessCrawl(site, **crawl_options).page_depths)


@parametrize_crawl_modes
def test_one_page_among_the_first_responses_lifts_the_limit(crawl_options):
    site = {
        f"/post/{index}": build_article(f"Post {index}") if index in (4, 29) else build_redirect("/")
        for index in range(30)
    }
    assert set(InProcessCrawl(add_home_page(site), **crawl_options).page_depths) == {"/", "/post/4", "/post/29"}


@parametrize_crawl_modes
def test_urls_in_a_sitemap_are_exempt(crawl_options):
    site = add_home_page({f"/post/{index}": build_redirect("/") for index in range(20)})
    site |= {"/post/19": build_article("Linked"), "/post/99": build_article("Unlinked")}
    crawl = InProcessCrawl(
        site | {"/sitemap.xml": build_sitemap(f"{ORIGIN}/post/19", f"{ORIGIN}/post/99")}, **crawl_options
    )
    assert set(crawl.page_depths) == {"/", "/post/19", "/post/99"}


def test_a_recheck_requests_every_page_that_now_redirects():
    copies = [f"/copy/{index}" for index in range(20)]
    site = add_home_page(dict.fromkeys(["/original", *copies], build_article("Original")))
    crawl = InProcessCrawl(site)
    site |= dict.fromkeys(copies, build_redirect("/original"))
    assert crawl.recheck().get_paths_in_state(UrlState.REDIRECT) == set(copies)


def test_a_pattern_that_redirects_to_a_consent_page_makes_the_crawl_incomplete():
    paths = [f"/news/story-{index}" for index in range(30)]
    consent = '<title>Privacy</title><h1>Your choices</h1><form method="post"><button>Accept</button></form>'
    crawl = InProcessCrawl(add_home_page(dict.fromkeys(paths, build_redirect("/consent", 302))) | {"/consent": consent})
    report = crawl.build_report()
    assert len(set(paths) & set(crawl.fetched_paths)) == 5
    assert ({report.unchecked[path] for path in paths}, report["complete"]) == ({"status"}, False)


def test_follow_actions_lifts_the_limit():
    site, links = build_shop(LINK_TEMPLATES[0], lambda path: path)
    crawl = InProcessCrawl(site)
    skipped = crawl.get_paths_in_state(UrlState.ACTION)
    assert set(crawl.resume(follow_actions="true").fetched_paths) == skipped
    assert links <= set(InProcessCrawl(site, follow_actions="true").fetched_paths)
