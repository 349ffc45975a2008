"""URL variants that are presumed to be one page: verified, trusted, or separated."""

import itertools

import pytest

from tests.support.frontier_sites import build_article, build_paragraphs, build_sitemap, parametrize_crawl_modes
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import add_home_page, build_canonical_link, build_page, build_redirect
from titlecrawl.core.fetch_result import UrlState

SEEDS = range(8)


def get_aliases(crawl):
    rows = crawl.store.urls.iter_by_state(UrlState.ALIAS, UrlState.MERGED)
    return {
        row.url.removeprefix(ORIGIN): crawl.store.urls.find_final_row(row.url).url.removeprefix(ORIGIN) for row in rows
    }


def get_dropped_rules(crawl):
    return crawl.store.site.rules.dropped_rules


@pytest.mark.parametrize("seed", SEEDS)
def test_a_page_is_reported_at_its_cleanest_url(seed):
    variants = ["/d/index.html", "/d/?utm_source=x", "/d/"]
    site = add_home_page(
        {**dict.fromkeys(variants, build_page("D")), "/far": build_page("Far", "/d/")}, *variants[:2], "/far"
    )
    crawl = InProcessCrawl(site, seed=seed, in_flight=4)
    assert crawl.page_depths == {"/": 0, "/far": 1, "/d/": 1}
    assert get_aliases(crawl) == dict.fromkeys(variants[:2], "/d/")


@parametrize_crawl_modes
def test_a_page_that_is_only_linked_with_tracking_is_reported_at_the_shortest_link(crawl_options):
    hubs = {f"/hub{n}": build_page(n, *(f"/p{k}?utm_source={'x' * (9 - n)}" for k in range(12))) for n in range(5)}
    crawl = InProcessCrawl(
        lambda path: add_home_page(hubs).get(path) or build_page(path.partition("?")[0]), **crawl_options
    )
    assert {path for path in crawl.page_depths if "?" in path} == {f"/p{k}?utm_source=xxxxx" for k in range(12)}


def test_a_default_document_with_different_content_is_a_separate_page():
    crawl = InProcessCrawl(
        add_home_page({"/index.php": build_page("Forum"), "/index.php?utm_id=1": build_page("Forum")})
    )
    assert set(crawl.page_depths) == {"/", "/index.php"}
    assert (get_aliases(crawl), get_dropped_rules(crawl)) == ({"/index.php?utm_id=1": "/index.php"}, ())


@parametrize_crawl_modes
def test_a_tracking_parameter_rule_is_trusted_after_its_samples(crawl_options):
    crawl = InProcessCrawl(
        add_home_page({f"/p{n}{query}": build_page(n) for n in range(50) for query in ("", "?gclid=1")}),
        **crawl_options,
    )
    assert (len(crawl.page_depths), len(get_aliases(crawl)), len(set(crawl.fetched_paths))) == (51, 50, 59)


def test_samples_are_limited_per_page():
    crawl = InProcessCrawl(
        add_home_page({f"/p{query}": build_page("P") for query in ("", *(f"?gclid={n}" for n in range(20)))})
    )
    assert len(crawl.fetched_paths) == 5


@pytest.mark.parametrize("resume_every", [None, 3])
@pytest.mark.parametrize("seed", SEEDS[:4])
def test_a_disproved_rule_is_dropped_without_losing_pages(seed, resume_every):
    site = add_home_page({f"/story?sessionid={n}": build_page(f"Story {n}") for n in range(40)})
    crawl = InProcessCrawl(site, seed=seed, in_flight=6, resume_every=resume_every)
    assert (set(crawl.page_depths), get_dropped_rules(crawl)) == (set(site), ("sessionid",))


def test_trusted_links_are_crawled_after_their_rule_is_dropped():
    site = {f"/p{n}{query}": build_page(n) for n in range(9) for query in ("", "?utm_id=1")}
    site |= {
        "/hub": build_page("Hub", "/p0?utm_id=late"),
        "/p0?utm_id=late": build_page("Late"),
        "/p7?utm_id=1": build_page("Other"),
    }
    site = add_home_page(site, "/hub", *(path for path in site if "late" not in path))
    assert {"/p7?utm_id=1", "/p0?utm_id=late"} < set(InProcessCrawl(site).page_depths)


@pytest.mark.parametrize(
    "build_response",
    [lambda n: None, lambda n: build_redirect(f"/to{n}"), lambda n: build_redirect(f"/to{n}", Set_Cookie="a=b")],
    ids=["404", "redirect", "redirect with a cookie"],
)
def test_a_failed_url_variant_does_not_suppress_one_that_returns_a_page(build_response):
    site = add_home_page(
        {f"/go?sessionid={n}": build_response(n) for n in range(12)} | {"/go?sessionid=12": build_page("Last")}
    )
    assert "/go?sessionid=12" in InProcessCrawl(site).page_depths


def test_redirects_that_embed_the_query_disprove_no_rule():
    site = add_home_page({f"/a?utm_id={n}": build_redirect(f"/in?next=%2Fa%3Futm_id%3D{n}") for n in range(9)})
    assert get_dropped_rules(InProcessCrawl(site)) == ()


def test_the_links_of_a_www_alias_are_not_followed():
    home = build_page("Home", "/a", "http://www.shop.test/")
    crawl = InProcessCrawl({"/": home, "http://www.shop.test/": home, "/a": build_page("A")})
    assert crawl.fetched_paths == ["/", "/a", "http://www.shop.test/"]


def test_trusted_aliases_cost_no_request_and_lose_no_page():
    site = {
        "/": build_page("Home", "/index.html", "/e/", "/gone/index.html", "/far"),
        "/far": build_page("Far", "/gone/"),
        "/e/": build_redirect("/e/index.php"),
        "/e/index.php": build_page("E"),
        "/gone/": build_page("Here"),
    }
    crawl = InProcessCrawl(site, verify_aliases="false", in_flight=4)
    assert set(crawl.page_depths) == {"/", "/far", "/e/index.php", "/gone/"}
    assert "/index.html" not in crawl.fetched_paths


def test_a_sitemap_that_lists_an_alias_lists_its_page():
    site = add_home_page({"/d/": build_page("D")}) | {
        "/d/index.html": build_page("D"),
        "/sitemap.xml": build_sitemap(f"{ORIGIN}/d/index.html"),
    }
    assert InProcessCrawl(site).store.pages.find_by_url(f"{ORIGIN}/d/").in_sitemap


def test_the_start_page_is_kept_when_a_cleaner_url_replaces_it():
    home = build_page("Home", "/a", "/")
    crawl = InProcessCrawl({"/index.html": home, "/": home, "/a": build_page("A")}, url=f"{ORIGIN}/index.html")
    assert (crawl.store.pages.get_start_page().url, crawl.page_depths) == (f"{ORIGIN}/", {"/": 0, "/a": 1})


VOLATILE_CONTENT = {
    "a view counter": lambda request_number: f"<p>Viewed {request_number} times</p>",
    "related posts": lambda request_number: f"<h2>You may like</h2>{build_paragraphs(request_number, 2)}",
    "a rotating advert": lambda request_number: (
        f'<a href="http://ads.test/{request_number}"><img src="/ad{request_number}.png">Deal {request_number}</a>'
    ),
    "an occasional banner": lambda request_number: build_paragraphs("banner", 5) if request_number % 3 else "",
    "a new comment": lambda request_number: (
        f'<div id="comments">{build_paragraphs("comments", request_number % 9)}</div>'
    ),
}


@parametrize_crawl_modes
@pytest.mark.parametrize("name", VOLATILE_CONTENT)
def test_volatile_content_does_not_split_a_page_from_its_alias(name, crawl_options):
    request_numbers = itertools.count(1000)
    links = ["/index.html", *(f"/p{n}{query}" for n in range(12) for query in ("", "?utm_source=nav"))]

    def serve_path(target):
        path = target.partition("?")[0].replace("/index.html", "/")
        return (
            build_article(path, *links, extra_body=VOLATILE_CONTENT[name](next(request_numbers)))
            if "." not in path
            else None
        )

    crawl = InProcessCrawl(serve_path, **crawl_options)
    assert (len(crawl.page_depths), get_dropped_rules(crawl)) == (13, ())


def test_pages_with_one_title_and_different_text_are_not_aliases():
    site = add_home_page({f"/story?sessionid={n}": build_page("Story", body=build_paragraphs(n)) for n in range(12)})
    assert set(InProcessCrawl(site).page_depths) == set(site)


def build_tracked_site(hub_query):
    """Return a site of 20 pages, which a deeper page links again with `hub_query`."""
    pages = {f"/p{n}": build_page(n, f"/p{n}?utm_id=own") for n in range(20)}
    site = pages | {f"{path}?utm_id=own": html for path, html in pages.items()}
    site |= {"/far": build_page("Far", "/farther"), "/farther": build_page("Farther", "/hub")}
    return add_home_page(site | {"/hub": build_page("Hub", *(path + hub_query for path in pages))}, *pages, "/far")


def test_a_trusted_link_to_a_known_page_takes_no_row_and_still_counts_as_a_link():
    crawl = InProcessCrawl(build_tracked_site("?utm_id=hub")).store
    hub = crawl.pages.find_by_url(f"{ORIGIN}/hub")
    assert not any("=hub" in row.url for row in crawl.urls.list_all())
    assert {crawl.urls.get(row_id).url for row_id in crawl.pages.get_link_ids(hub.id)} == {
        f"{ORIGIN}/p{n}" for n in range(20)
    }
    assert len(dict(crawl.pages.iter_tracked_links())[hub.id]) == 20


def test_a_rule_that_is_not_yet_trusted_is_checked_on_links_to_known_pages():
    site = build_tracked_site("?gclid=1") | {f"/p{n}?gclid=1": build_page(f"Other {n}") for n in range(20)}
    assert {f"/p{n}?gclid=1" for n in range(20)} < set(InProcessCrawl(site).page_depths)


def test_a_404_for_a_tracked_url_disproves_its_rule():
    assert get_dropped_rules(InProcessCrawl(add_home_page({"/a": build_page("A"), "/a?utm_id=1": None}))) == ("utm_*",)


def test_url_variants_that_redirect_to_one_page_disprove_no_rule():
    site = add_home_page({f"/old?utm_id={n}": build_redirect(f"/new?utm_id={n}") for n in range(4)})
    assert get_dropped_rules(InProcessCrawl(site | {f"/new?utm_id={n}": build_page("New") for n in range(4)})) == ()


def test_requests_for_variants_of_a_failing_url_are_limited():
    assert (
        len(
            InProcessCrawl(
                add_home_page({f"/gone?utm_id={n}": None for n in range(60)} | {"/gone": None})
            ).fetched_paths
        )
        == 26
    )


def test_the_fetched_url_variant_becomes_an_alias_of_the_reported_url():
    links = [f"/p{n}?utm_id=longer" for n in range(12)]
    site = {
        "/": build_page("Home", *links),
        "/p11?utm_id=longer": build_page("Hub", *(f"/p{n}?utm_id=1" for n in range(11))),
    }
    crawl = InProcessCrawl(lambda path: site.get(path) or build_page(path.partition("?")[0]))
    assert get_aliases(crawl) == {f"/p{n}?utm_id=longer": f"/p{n}?utm_id=1" for n in range(11)}


@parametrize_crawl_modes
def test_a_trusted_rule_does_not_merge_urls_whose_clean_url_is_never_named(crawl_options):
    offers = {f"/offer?utm_id={name}": build_article(name) for name in ("spring", "autumn")}
    site = build_tracked_site("") | offers | {"/hub": build_page("Hub", *offers)}
    crawl = InProcessCrawl(site, **crawl_options)
    assert {url for url in crawl.page_depths if "?" in url} == set(offers)
    assert get_dropped_rules(crawl) == ()


def test_a_canonical_to_the_clean_url_makes_later_variants_trusted():
    variants = [f"/offer?utm_id={n}" for n in range(40)]
    site = build_tracked_site("") | dict.fromkeys(
        ["/offer", *variants], build_article("Offer", head=build_canonical_link("/offer"))
    )
    crawl = InProcessCrawl(site | {"/hub": build_page("Hub", *variants)})
    assert "/offer" in crawl.page_depths
    assert [url for url in crawl.fetched_paths if url.startswith("/offer")] == [variants[0], "/offer"]


@pytest.mark.parametrize(
    ("alias", "page_head", "alias_head", "is_flagged"),
    [
        ("/d/index.html", "", "", True),
        ("http://www.shop.test/d/", "", "", True),
        ("/d/index.html", build_canonical_link("/d/"), build_canonical_link("/d/"), False),
        ("/d/index.html", "", build_canonical_link("/d/"), False),
        ("/d/?utm_id=1", "", "", False),
    ],
)
@pytest.mark.parametrize("is_alias_first", [False, True])
def test_an_alias_without_a_canonical_is_flagged(alias, page_head, alias_head, is_flagged, is_alias_first):
    pages = {"/d/": build_page("D", head=page_head), alias: build_page("D", head=alias_head)}
    links = ("/far", alias) if is_alias_first else ("/d/", alias)
    report = InProcessCrawl(add_home_page(pages | {"/far": build_page("Far", "/d/")}, *links)).build_report()
    flagged = [row["url"] for row in report["issues"] if row["check"] == "alias_without_canonical"]
    assert flagged == (["/d/"] if is_flagged else [])


@pytest.mark.parametrize("url", ["/rows/1.json", "/rows.CSV?size=max"])
def test_a_data_export_is_not_requested(url):
    assert InProcessCrawl(add_home_page({url: build_page("Export")})).fetched_paths == ["/"]
