"""Trap detection ends the crawl of infinite sites, and crawls large finite sites completely."""

import calendar
import itertools
import re
from urllib.parse import parse_qsl, quote, urlsplit
from zlib import crc32

import pytest
from scrapy import Request

from tests.support.frontier_sites import NOINDEX_TAG, build_sitemap
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import add_home_page, build_page
from titlecrawl.core.fetch_result import UrlState

TRAP_PAGE_LIMIT = 100


def get_last_number(path):
    return int(re.findall(r"-?\d+", path)[-1]) if re.search(r"\d", path) else 0


def serve_facets(path):
    selected = dict(parse_qsl(urlsplit(path).query))
    choices = (sorted((selected | {name: value}).items()) for name, value in itertools.product("abcdefgh", "uvwx"))
    links = ("/trap/?" + "&".join(map("=".join, choice)) for choice in choices)
    return build_page(f"Shop {selected}", *links, body=f"<h1>Filtered by {selected}</h1>")


def serve_calendar(path):
    year, month, *day = map(int, re.findall(r"\d+", path) or (2020, 1))
    if not 1 <= month <= 12:  # a probe for a nonexistent URL
        return None
    days = [f"/trap/{year}/{month:02}/{n:02}" for n in range(1, 8)]
    next_month_path = f"/trap/{year + month // 12}/{month % 12 + 1:02}"
    name = f"{calendar.month_name[month]} {year}"
    return build_page(name, *([] if day else [next_month_path, *days]), body=f"<h1>{day} {name}</h1>No events")


INFINITE_SITES = {
    "relative links": lambda path: build_page("Oops", "trap/", "more/"),
    "relative links that are echoed": lambda path: build_page(path, "trap/", "more/", body=f"<h1>{path}</h1>"),
    "growing query": lambda path: build_page("List", path + ("&" if "?" in path else "?") + "view=all"),
    "facets": serve_facets,
    "calendar": serve_calendar,
    "counter": lambda path: build_page(
        "Results", f"/trap/?page={get_last_number(path) + 1}", body=f"Page {get_last_number(path)} is empty"
    ),
    "counter with one image": lambda path: build_page(
        "Results", f"/trap/{get_last_number(path) + 1}", body="<img src=/empty.png>"
    ),
    "fresh token on each link": lambda path: build_page(
        "Cart", *(f"/trap/?k={crc32(path.encode(), n)}" for n in range(3))
    ),
    "growing tokens": lambda path: build_page("Sign in", *(f"/trap/{form}?s=x{quote(path)}" for form in ("in", "up"))),
}


@pytest.mark.parametrize("name", INFINITE_SITES)
def test_the_crawl_of_an_infinite_site_ends_and_reports_the_trap_pattern(name):
    finite_pages = add_home_page({"/a": build_page("A", "/b"), "/b": build_page("B")}, "/trap/", "/a")
    crawl = InProcessCrawl(
        lambda path: INFINITE_SITES[name](path) if path.startswith("/trap") else finite_pages.get(path),
        trap_pages=TRAP_PAGE_LIMIT,
        in_flight=4,
    )
    report = crawl.build_report()
    assert {"/a", "/b"} <= set(crawl.page_depths)
    assert len(crawl.fetched_paths) < 1500
    assert not report["complete"]
    assert set(report.unchecked.values()) == {"trap"}
    assert "/trap/" in report.warnings["trap"]
    if suggested := re.search(r"exclude='(.*)'", report.warnings["trap"]):
        assert all(re.search(suggested[1], ORIGIN + path) for path in report.unchecked)
        assert not any(re.search(suggested[1], ORIGIN + path) for path in finite_pages)


def test_noindex_facets_are_sampled_and_not_a_trap():
    finite_pages = add_home_page({path: build_page(path) for path in ("/a", "/b")}, "/a", "/b", "/trap/")

    def serve_path(path):
        return (
            serve_facets(path).replace("<head>", "<head>" + NOINDEX_TAG) if "trap" in path else finite_pages.get(path)
        )

    crawl = InProcessCrawl(serve_path, trap_pages=400, in_flight=4)
    assert len(crawl.fetched_paths) < 100
    assert crawl.build_report()["complete"]


@pytest.mark.parametrize("name", ["relative links", "counter"])
def test_a_trap_is_suspected_before_its_scope_is_blocked(name):
    def get_suspected_trap_url(max_pages):
        return InProcessCrawl(
            INFINITE_SITES[name], trap_pages=240, max_pages=max_pages
        ).updater.traps.suspected_trap_url

    assert get_suspected_trap_url(15) is None
    assert get_suspected_trap_url(60).startswith(ORIGIN)


@pytest.mark.parametrize("name", ["growing tokens", "counter"])
def test_a_resume_restores_the_trap_counters(name):
    uninterrupted = InProcessCrawl(INFINITE_SITES[name], trap_pages=TRAP_PAGE_LIMIT)
    resumed = InProcessCrawl(
        INFINITE_SITES[name], trap_pages=TRAP_PAGE_LIMIT, resume_every=len(uninterrupted.results) - 5, max_pages=1000
    )
    assert resumed.fetched_paths == uninterrupted.fetched_paths


def test_a_sitemap_overrides_trap_detection():
    listed = {"/sitemap.xml": build_sitemap(f"{ORIGIN}/trap/?page={TRAP_PAGE_LIMIT + 3}")}
    crawl = InProcessCrawl(lambda path: listed.get(path) or INFINITE_SITES["counter"](path), trap_pages=TRAP_PAGE_LIMIT)
    assert f"/trap/?page={TRAP_PAGE_LIMIT + 3}" in crawl.page_depths


def build_product_page(n):
    return build_page(
        "Shop", *(f"/item?cat=1&id={child}" for child in (2 * n, 2 * n + 1) if child < 1500), body=f"<h1>No. {n}</h1>"
    )


def build_manual_page(version, n):
    return build_page(f"Topic {n}", *(f"/{version}/t{child}" for child in (2 * n, 2 * n + 1) if child < 400))


FINITE_SITES = {
    "products under one title": add_home_page(
        {f"/item?cat=1&id={n}": build_product_page(n) for n in range(1, 1500)}, "/item?cat=1&id=1"
    ),
    "a long pagination sequence": add_home_page(
        {
            f"/list?page={n}": build_page("List", f"/list?page={min(n + 1, 500)}", f"/item/{n}", body=f"Page {n}")
            for n in range(1, 501)
        }
        | {f"/item/{n}": build_page("Item", body=f"No. {n}") for n in range(1, 501)},
        "/list?page=1",
    ),
    "a chain of near-duplicates": add_home_page(
        {f"/photo/{n}": build_page("Photo", f"/photo/{min(n + 1, 90)}") for n in range(1, 91)}, "/photo/1"
    ),
    "a comic": add_home_page(
        {
            f"/comic/{n}": build_page("Comic", f"/comic/{min(n + 1, 300)}", body=f"<img src=/{n}.png>")
            for n in range(1, 301)
        },
        "/comic/1",
    ),
    "a daily comic": add_home_page(
        {
            f"/daily/{n}/01": build_page("Comic", f"/daily/{min(n + 1, 2200)}/01", body=f"<img src='/strips/{n}.png'>")
            for n in range(1900, 2201)
        },
        "/daily/1900/01",
    ),
    "versions of one manual": add_home_page(
        {f"/v{v}/t{n}": build_manual_page(f"v{v}", n) for v in range(4) for n in range(1, 400)},
        *(f"/v{v}/t1" for v in range(4)),
    ),
    "many copies of one page": add_home_page({f"/copy?n={n}": build_page("Copy") for n in range(500)}),
}


@pytest.mark.parametrize("name", FINITE_SITES)
def test_a_finite_site_is_crawled_completely(name):
    crawl = InProcessCrawl(FINITE_SITES[name], trap_pages=TRAP_PAGE_LIMIT, in_flight=4)
    assert set(crawl.page_depths) == set(FINITE_SITES[name])
    assert crawl.build_report()["complete"]


def test_traps_can_be_turned_off():
    crawl = InProcessCrawl(
        lambda path: INFINITE_SITES["counter"](path), trap_pages=TRAP_PAGE_LIMIT, traps="false", max_pages=300
    )
    assert len(crawl.page_depths) == 300


def test_a_blocked_scope_is_stored_and_exempts_links_from_ordinary_pages():
    site = add_home_page({"/far": build_page("Far")}, "/trap/", "/far")

    def serve_path(path):
        return INFINITE_SITES["growing tokens"](path) if path.startswith("/trap") else site.get(path)

    crawl = InProcessCrawl(serve_path, trap_pages=TRAP_PAGE_LIMIT)
    assert crawl.db.get_metadata("cut_families") == [f"{ORIGIN}/trap/?"]
    assert crawl.resume().fetched_paths == []
    trap_path = min(crawl.get_paths_in_state(UrlState.TRAP))
    site["/late"] = build_page("Late", trap_path)
    crawl.scheduler.enqueue_request(Request(f"{ORIGIN}/late"))
    assert crawl.resume().fetched_paths[:2] == ["/late", trap_path]
