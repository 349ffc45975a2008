"""The first URL filter that rejects a URL is recorded in `urls.rejected_by`."""

import pytest

from tests.support.frontier_sites import build_sitemap
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import add_home_page, build_page, build_redirect
from titlecrawl.crawl.frontier.traps import MAX_URL_LENGTH

LONG_PATH = "/" + "x" * MAX_URL_LENGTH


def get_rejections(crawl):
    """Return the state and the deciding filter of each rejected path."""
    rows = crawl.db.execute("SELECT url, state, rejected_by FROM urls WHERE rejected_by IS NOT NULL")
    return {url.removeprefix(ORIGIN): (state, filter_name) for url, state, filter_name in rows}


def build_delete_link(path):
    return f'<a href="{path}" data-method="delete">Go</a>'


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/private/logout", ("skipped", "scope")),
        ("/logout", ("action", "state_changing_url")),
        ("/x", ("action", "state_changing_markup")),
    ],
)
def test_the_first_filter_that_rejects_a_url_decides(path, expected):
    crawl = InProcessCrawl({"/": build_page("Home", body=build_delete_link(path))}, exclude="private")
    assert get_rejections(crawl) == {path: expected}


def test_the_trap_filter_is_recorded():
    assert get_rejections(InProcessCrawl({"/": build_page("Home", LONG_PATH)})) == {LONG_PATH: ("trap", "trap")}


def test_a_filter_that_rejects_queued_urls_is_recorded_and_its_code_is_reported_as_text():
    crawl = InProcessCrawl(add_home_page({f"/suosikit/{index}": build_redirect("/", 302) for index in range(8)}))
    assert list(get_rejections(crawl).values()) == [("action", "redirect_pattern")] * 3
    assert {url.detail for url in crawl.run_audit().coverage.iter_unchecked()} == {"redirect pattern: /suosikit/*"}


def test_requeueing_clears_the_recorded_filter():
    site = {"/": build_page("Home", "/logout", body=build_delete_link("/x"))}
    crawl = InProcessCrawl(site | {"/sitemap.xml": build_sitemap(f"{ORIGIN}/x")})
    assert set(get_rejections(crawl)) == {"/logout"}
    assert get_rejections(crawl.resume(follow_actions="true")) == {}
