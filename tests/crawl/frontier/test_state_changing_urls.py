"""State-changing URLs are never requested, and articles whose URLs only contain command words are crawled."""

import itertools

import pytest

from tests.support.frontier_sites import build_article, build_sitemap, parametrize_crawl_modes
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import MockResponse, add_home_page, build_page, build_redirect
from titlecrawl.core.fetch_result import UrlState


@parametrize_crawl_modes
def test_a_state_changing_url_is_not_requested_however_it_is_discovered(crawl_options):
    state_changing_paths = [f"/cart/add/{n}" for n in range(6)]
    site = add_home_page(
        {
            "/link": build_page("Link", state_changing_paths[0]),
            "/redirect": build_redirect(state_changing_paths[1]),
            "/cookie": build_redirect(state_changing_paths[2], Set_Cookie="a=b"),
            "/refresh": build_page(
                "Refresh", head=f'<meta http-equiv="refresh" content="0;url={state_changing_paths[3]}">'
            ),
            "/frame": build_page("Frame", body=f'<iframe src="{state_changing_paths[4]}"></iframe>'),
            "/canonical": build_page("Canonical", head=f'<link rel="canonical" href="{state_changing_paths[5]}">'),
        }
    )
    crawl = InProcessCrawl(site, **crawl_options)
    assert not set(state_changing_paths) & set(crawl.requests)
    assert crawl.get_paths_in_state(UrlState.ACTION) == set(state_changing_paths)


def test_follow_actions_requests_state_changing_urls():
    site = {"/": build_page("Home", "/logout", body='<a href="/x" data-method="delete">Go</a>')}
    assert {"/logout", "/x"} < set(InProcessCrawl(site, follow_actions="true").fetched_paths)


def test_the_start_url_bypasses_the_filters():
    assert InProcessCrawl(
        {"/p?token=9f8e7d6c": build_page("Preview")}, url=f"{ORIGIN}/p?token=9f8e7d6c"
    ).page_depths == {"/p?token=9f8e7d6c": 0}


@pytest.mark.parametrize(
    "anchor",
    [
        '<a href="/x/7" data-method="delete">Go</a>',
        '<a href="/x/7" data-turbo-method="post">Go</a>',
        '<a href="/x/7" data-confirm="Sure?">Go</a>',
        '<a href="/x/7" onclick="return confirm(1)">Go</a>',
        '<a href="/x/7" rel="nofollow">Delete</a>',
        '<a href="/x/7" rel="nofollow"> <b>Add to basket</b> </a>',
        '<noscript><a href="/x/7" rel="nofollow">Log out</a></noscript>',
    ],
)
def test_markup_rejects_a_url_unless_an_ordinary_link_also_leads_to_it(anchor):
    site = {"/": build_page("Home", "/a", body=anchor), "/a": build_page("A"), "/x/7": build_page("Seven")}
    assert InProcessCrawl(site).get_paths_in_state(UrlState.ACTION) == {"/x/7"}
    assert "/x/7" in InProcessCrawl(site | {"/a": build_page("A", "/x/7")}).page_depths
    assert "/x/7" in InProcessCrawl(site | {"/": build_page("Home", "/x/7", body=anchor)}).page_depths


def test_the_anchor_text_of_every_link_is_evidence_when_authenticated():
    site = {
        "/": build_page("Home", body='<a href="/bye">Sign out</a><a href="/x?n=7">Delete</a><a href="/film">Undo</a>')
    }
    assert InProcessCrawl(site, is_authenticated=True).get_paths_in_state(UrlState.ACTION) == {"/bye", "/x?n=7"}


@parametrize_crawl_modes
def test_a_sitemap_overrides_all_evidence_except_a_token(crawl_options):
    paths = ["/films/7/undo", "/logout", "/x/7", "/y?csrf=9f8e7d6c5b"]
    site = {path: build_article(path) for path in paths}
    site["/"] = build_page("Home", *paths[:2], paths[3], body='<a href="/x/7" data-method="delete">Go</a>')
    assert InProcessCrawl(site, **crawl_options).get_paths_in_state(UrlState.ACTION) == set(paths)
    crawl = InProcessCrawl(site | {"/sitemap.xml": build_sitemap(*(ORIGIN + path for path in paths))}, **crawl_options)
    assert (crawl.get_paths_in_state(UrlState.ACTION), set(crawl.page_depths)) == ({paths[3]}, {"/", *paths[:3]})


def test_a_listed_url_is_followed_to_its_trailing_slash():
    site = {
        "/": build_page("Home"),
        "/films/7/undo": build_redirect("/films/7/undo/"),
        "/films/7/undo/": build_article("Undo"),
    }
    assert (
        "/films/7/undo/" in InProcessCrawl(site | {"/sitemap.xml": build_sitemap(f"{ORIGIN}/films/7/undo")}).page_depths
    )


def test_the_detail_names_the_word_or_attribute():
    anchors = '<a href="/x" data-method="put">Go</a><a href="/y" rel="nofollow">In den Warenkorb</a>'
    crawl = InProcessCrawl(
        {"/": build_page("Home", "/post/7/delete", "/logout", "/z?_wpnonce=1a2b3c4d5e", body=anchors)}
    )
    assert {row.detail for row in crawl.store.urls.iter_by_state(UrlState.ACTION)} == {
        "command: delete",
        "sign-out: logout",
        "token: _wpnonce",
        "markup: data-method",
        'markup: link text "In den Warenkorb"',
    }


@parametrize_crawl_modes
def test_urls_beyond_the_row_limit_are_counted_and_can_be_resumed(crawl_options, monkeypatch):
    monkeypatch.setattr("titlecrawl.crawl.frontier.action_overflow.MAX_ROWS_PER_COMMAND", 4)
    links = [f"/cart/add/{index}" for index in range(30)]
    site = add_home_page({f"/p{index}": build_article(f"P{index}", *links[index : index + 3]) for index in range(28)})
    crawl = InProcessCrawl(
        site | {"/sitemap.xml": build_sitemap(ORIGIN + links[-1]), links[-1]: build_article("Listed")}, **crawl_options
    )
    assert set(links) & set(crawl.requests) == {links[-1]}
    assert len(crawl.get_paths_in_state(UrlState.ACTION)) < 12
    assert crawl.run_audit().coverage.unchecked_counts == {("action", None): 29}
    assert set(crawl.resume(follow_actions="true").fetched_paths) == set(links[:-1])


def test_a_state_changing_url_is_not_used_to_probe_a_session_id():
    counter = itertools.count(10**7)

    def serve_path(path):
        query = f"?visit={next(counter)}"
        anchor = f'<a href="/x{query}" data-method="delete">Go</a>'
        return (
            build_page("Home", f"/a{query}", f"/logout{query}", body=anchor)
            if "." not in path
            else MockResponse(status=404)
        )

    assert not any(request.startswith(("/x", "/logout")) for request in InProcessCrawl(serve_path).requests)


def test_a_nonce_that_changes_on_every_response_is_one_unchecked_url():
    counter = itertools.count(10**7)
    paths = [f"/p{n}" for n in range(10)]
    site = dict.fromkeys(["/", *paths], lambda hit: build_article(hit.target, *paths, f"/go?_wpnonce={next(counter)}"))
    assert InProcessCrawl(site).get_paths_in_state(UrlState.ACTION) == {"/go?_wpnonce="}


def test_a_resume_filters_the_queue_with_its_own_options():
    site = add_home_page({"/a": build_page("A"), "/logout": build_page("Bye"), "/private": build_page("Private")})
    crawl = InProcessCrawl(site, follow_actions="true", max_pages=1)
    crawl.resume(follow_actions="false", exclude="private", max_pages=9)
    assert (
        crawl.fetched_paths,
        crawl.get_paths_in_state(UrlState.ACTION),
        crawl.get_paths_in_state(UrlState.SKIPPED),
    ) == (["/a"], {"/logout"}, {"/private"})
    assert crawl.resume(follow_actions="true").fetched_paths == ["/logout"]
