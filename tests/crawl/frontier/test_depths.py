"""Depths, crawl order and limits, for any order of responses."""

import random

import pytest

from tests.support.frontier_sites import build_sitemap, get_external_requests, parametrize_crawl_modes
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import MockResponse, add_home_page, build_page, build_redirect, build_text_response
from titlecrawl.core.fetch_result import UNLINKED_DEPTH, UrlState
from titlecrawl.crawl.downloader.errors import NetworkError, NetworkErrorKind
from titlecrawl.crawl.frontier.updater import CrawlDbUpdater
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.database import Database

SEEDS = range(20)


def build_random_site(seed):
    """Return a site of randomly linked pages and redirects, and each page's distance from the start URL."""
    rng = random.Random(seed)
    paths = ["/", *(f"/p{n}" for n in range(40))]
    links = {path: rng.sample(paths, rng.randint(1, 3)) for path in paths}
    redirect_targets = {path: links[path][0] for path in rng.sample(paths[1:], 6)}
    distances, has_changed = {"/": 0}, True
    while has_changed:
        has_changed = False
        for path, depth in list(distances.items()):
            for target, cost in (
                [(redirect_targets[path], 0)] if path in redirect_targets else [(link, 1) for link in links[path]]
            ):
                if depth + cost < distances.get(target, 99):
                    distances[target], has_changed = depth + cost, True
    site = {
        path: build_redirect(redirect_targets[path]) if path in redirect_targets else build_page(path, *links[path])
        for path in paths
    }
    return site, {path: depth for path, depth in distances.items() if path not in redirect_targets}


@pytest.mark.parametrize("order", ["breadth", "depth"])
@pytest.mark.parametrize("seed", SEEDS)
def test_depth_is_the_shortest_path(seed, order):
    site, distances = build_random_site(seed)
    crawl = InProcessCrawl(site, seed=seed, in_flight=8, order=order)
    assert crawl.page_depths == distances
    assert len(crawl.fetched_paths) == len(set(crawl.fetched_paths))
    assert InProcessCrawl(site, seed=seed, in_flight=8, order=order, resume_every=5).page_depths == distances
    shallow_distances = {path: depth for path, depth in distances.items() if depth <= 3}
    assert InProcessCrawl(site, seed=seed, in_flight=8, order=order, max_depth=3).page_depths == shallow_distances


@pytest.mark.parametrize("seed", SEEDS[:5])
def test_replaying_results_twice_builds_the_same_database(seed):
    crawl = InProcessCrawl(build_random_site(seed)[0], seed=seed, in_flight=8)
    replica = Database.create(None, crawl.config)
    updater = CrawlDbUpdater(CrawlStore(replica, crawl.config))
    updater.start_crawl()
    for result in crawl.results:
        updater.record_result(result)
        updater.record_result(result)
    for table in ("urls", "pages", "contents", "url_patterns", "sitemaps"):
        query = f"SELECT * FROM {table}"
        assert replica.execute(query).fetchall() == crawl.db.execute(query).fetchall()


def test_depth_first_order_builds_one_request_per_menu_link():
    paths = [f"/p{n}" for n in range(10)]
    site = {"/": build_page("Home", "/p0"), **{path: build_page(path, *paths, f"{path}/a") for path in paths}}
    crawl = InProcessCrawl(site, order="depth")
    assert sum(result.links.count(f"{ORIGIN}/p5") for result in crawl.results) == 1


def test_depth_first_order_crawls_children_before_siblings():
    site = add_home_page(
        {"/a": build_page("A", "/a1"), "/b": build_page("B", "/b1"), "/a1": build_page("A1"), "/b1": build_page("B1")},
        "/a",
        "/b",
    )
    assert InProcessCrawl(site).fetched_paths == ["/", "/a", "/b", "/a1", "/b1"]
    assert InProcessCrawl(site, order="depth").fetched_paths == ["/", "/b", "/b1", "/a", "/a1"]


@pytest.mark.parametrize("limit", [1, 5, 11])
def test_max_pages_is_exact(limit):
    crawl = InProcessCrawl(add_home_page({f"/{n}": build_page(n) for n in range(10)}), in_flight=8, max_pages=limit)
    assert (len(crawl.page_depths), len(crawl.fetched_paths), len(crawl.get_paths_in_state(UrlState.QUEUED))) == (
        limit,
        limit,
        11 - limit,
    )


@parametrize_crawl_modes
def test_a_page_reachable_only_from_a_sitemap_has_the_unlinked_depth(crawl_options):
    site = add_home_page({"/a": build_page("A")}) | {
        "/lone": build_page("Lone", "/next", "/a"),
        "/next": build_page("Next"),
    }
    site["/sitemap.xml"] = build_sitemap(f"{ORIGIN}/lone", f"{ORIGIN}/a")
    assert InProcessCrawl(site, **crawl_options).page_depths == {
        "/": 0,
        "/a": 1,
        "/lone": UNLINKED_DEPTH,
        "/next": UNLINKED_DEPTH,
    }
    assert InProcessCrawl(site, max_depth=5, **crawl_options).page_depths == {"/": 0, "/a": 1}


def test_each_page_keeps_the_urls_that_it_links():
    crawl = InProcessCrawl(
        add_home_page({"/a": build_page("A", "/", "/b", "/gone"), "/b": build_page("B", "/a")})
    ).store
    linked = {record.url: crawl.pages.get_link_ids(record.id) for record in crawl.pages.list_after(0, 9)}
    assert {crawl.urls.get(row_id).url for row_id in linked[f"{ORIGIN}/a"]} == {
        ORIGIN + path for path in ("/", "/b", "/gone")
    }
    assert linked[f"{ORIGIN}/b"] == (crawl.urls.find(f"{ORIGIN}/a").id,)


def test_cyclic_and_unbounded_redirects_are_loops():
    def serve_path(path):
        if path.startswith("/on"):
            return build_redirect(path + "n")
        return add_home_page(
            {"/x": build_redirect("/y"), "/y": build_redirect("/x"), "/on": build_text_response("")}
        ).get(path)

    assert InProcessCrawl(serve_path).get_paths_in_state(UrlState.REDIRECT_LOOP) == {"/x", "/y", "/on" + "n" * 20}


def test_each_response_sets_the_expected_url_state():
    responses = {
        "/203": (MockResponse(build_page("Proxied"), 203), UrlState.PAGE),
        "/202": (MockResponse(build_page("Challenge"), 202), UrlState.STATUS),
        "/206": (MockResponse(build_page("Part"), 206), UrlState.STATUS),
        "/204": (MockResponse("", 204), UrlState.FILE),
        "/text": (build_text_response("words"), UrlState.FILE),
        "/away": (build_redirect("http://other.test/"), UrlState.OFFSITE_REDIRECT),
        "/mail": (build_redirect("mailto:a@shop.test"), UrlState.OFFSITE_REDIRECT),
        "/photo": (build_redirect("/photo.jpg"), UrlState.REDIRECT),
        "/down": (NetworkError(NetworkErrorKind.CONNECTION_REFUSED), UrlState.NETWORK),
    }
    crawl = InProcessCrawl(add_home_page({path: response for path, (response, _) in responses.items()}))
    assert {path: crawl.store.urls.find(ORIGIN + path).state for path in responses} == {
        path: state for path, (_, state) in responses.items()
    }
    assert (get_external_requests(crawl), "/photo.jpg" in crawl.requests, crawl.updater.failure_count) == ([], False, 4)


def test_a_redirect_that_sets_a_cookie_is_followed_immediately():
    site = add_home_page(
        {"/gate": build_redirect("/in", Set_Cookie="seen=1"), "/again": build_redirect("/", Set_Cookie="seen=1")}
    )
    crawl = InProcessCrawl(site | {"/in": build_page("In")})
    assert (crawl.page_depths, crawl.get_paths_in_state(UrlState.REDIRECT)) == ({"/": 0, "/in": 1}, {"/gate", "/again"})
    assert crawl.fetched_paths == ["/", "/gate", "/in", "/again"]


def test_the_scope_follows_a_redirect_of_the_start_url():
    www = "https://www.shop.test"
    site = {"/": build_redirect(f"{www}/"), f"{www}/": build_page("Home", "/a"), f"{www}/a": build_page("A")}
    assert InProcessCrawl(site).page_depths == {f"{www}/": 0, f"{www}/a": 1}
    assert InProcessCrawl({"/": build_redirect("http://other.test/")}).get_paths_in_state(
        UrlState.OFFSITE_REDIRECT
    ) == {"/"}


@pytest.mark.parametrize(
    ("options", "expected_details"),
    [
        ({"exclude": "/café/"}, {"/d/caf%C3%A9/": "exclude"}),
        ({"include": "/d/c"}, {"/d/tea": "include", "/top": "include"}),
        ({"scope": "prefix"}, {"/top": "scope"}),
    ],
)
def test_a_skipped_url_records_the_excluding_option(options, expected_details):
    crawl = InProcessCrawl({"/d/": build_page("Home", "café/", "tea", "/top")}, url=f"{ORIGIN}/d/", **options)
    assert {
        row.url.removeprefix(ORIGIN): row.detail for row in crawl.store.urls.iter_by_state(UrlState.SKIPPED)
    } == expected_details
    assert not expected_details.keys() & set(crawl.requests)
