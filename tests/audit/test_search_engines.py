"""The audit reads canonicals, robots directives, hreflang and refreshes as search engines document them."""

import pytest

from tests.support.frontier_sites import build_article, build_paragraphs
from tests.support.in_process import ORIGIN, InProcessCrawl, audit_site
from tests.support.server import (
    FILLER_TEXT,
    MockResponse,
    add_home_page,
    build_canonical_link,
    build_page,
    build_text_response,
)
from titlecrawl.core.html.directives import is_valid_hreflang, parse_robots_directives
from titlecrawl.report.summary import format_headline


def build_distinct_page(name, head=""):
    return build_page("Same", head=head, body=f"<h1>Heading {name}</h1><p>Only page {name} has this sentence.</p>")


def get_flagged_urls(report, check):
    return [issue["url"] for issue in report["issues"] if issue["check"] == check]


def test_a_canonical_to_a_disallowed_url_excludes_nothing():
    site = add_home_page({f"/{name}": build_distinct_page(name, build_canonical_link("/private/x")) for name in "ab"})
    assert audit_site(site | {"/robots.txt": build_text_response("User-agent: *\nDisallow: /private/")}).groups == [
        ["/a", "/b"]
    ]


@pytest.mark.parametrize(
    ("directives", "is_noindex"),
    [
        ("unavailable_after: 2020-09-21", True),
        ("unavailable_after: 2020-09-21T15:00:00Z", True),
        ("unavailable_after: 25 Nov 2010 15:00:00 PST", True),
        ("follow, unavailable_after: Friday, 25-Jun-10 15:00:00 GMT", True),
        ("googlebot: unavailable_after: 25 Jun 2010", True),
        ("otherbot: unavailable_after: 2020-09-21", False),
        ("unavailable_after: 2999-09-21", False),
        ("unavailable_after: Mon, 25 Nov 2999 15:00:00 +0100", False),
        ("unavailable_after: 2999-09-21 noindex", True),
        ("unavailable_after: 2020-13-45", False),
        ("unavailable_after: soon", False),
        ("unavailable_after:", False),
    ],
)
def test_unavailable_after_is_noindex_once_it_has_expired(directives, is_noindex):
    assert ("noindex" in parse_robots_directives(directives)) is is_noindex


def test_only_documented_hreflang_codes_are_valid():
    valid_codes = ["en", "en-GB", "DE-at", "zh-Hant", "zh-Hans-US", "x-default"]
    invalid_codes = ["", "english", "jp", "en-UK", "en_US", "eng", "us", "es-419", "gb-en"]
    assert list(filter(is_valid_hreflang, valid_codes + invalid_codes)) == valid_codes


@pytest.mark.parametrize(("code", "expected_groups"), [("en", []), ("english", [["/a", "/b"]])])
def test_an_invalid_hreflang_code_in_a_sitemap_excludes_nothing(code, expected_groups):
    links = "".join(f'<link rel="alternate" hreflang="{code}" href="{ORIGIN}/{name}"/>' for name in "ab")
    entries = "".join(f"<url><loc>{ORIGIN}/{name}</loc>{links}</url>" for name in "ab")
    site = add_home_page({f"/{name}": build_distinct_page(name) for name in "ab"})
    assert (
        audit_site(site | {"/sitemap.xml": build_text_response(f"<urlset>{entries}</urlset>")}).groups
        == expected_groups
    )


@pytest.mark.parametrize(
    ("paginated_url", "target_url", "paginated_text", "is_flagged"),
    [
        ("/blog/?page=2", "/blog/", "Older posts", True),
        ("/blog/page/5/", "/blog/", "Older posts", True),
        ("/blog/?start=20", "/blog/", "Older posts", True),
        ("/blog/?cursor=x7", "/blog/", "Older posts", True),
        ("/blog/?page=2", "/blog/?page=2", "Older posts", False),
        ("/blog/?page=2", "/blog/", "Recent posts", False),
        ("/blog/?page=1", "/blog/", "Older posts", False),
        ("/blog/?sort=name", "/blog/", "Older posts", False),
    ],
)
def test_a_paginated_page_with_a_canonical_to_the_first_page_is_flagged(
    paginated_url, target_url, paginated_text, is_flagged
):
    next_link = f'<link rel="next" href="{paginated_url}">' if "cursor" in paginated_url else ""
    site = {
        "/blog/": build_page("Blog", paginated_url, head=next_link, body="<h1>Blog</h1><p>Recent posts</p>"),
        paginated_url: build_page(
            "Blog", head=build_canonical_link(target_url), body=f"<h1>Blog</h1><p>{paginated_text}</p>"
        ),
    }
    crawl = InProcessCrawl(add_home_page(site))
    report = crawl.build_report(fail_on="paginated_canonical")
    assert get_flagged_urls(report, "paginated_canonical") == [paginated_url] * is_flagged
    assert bool(report["failed"]) is is_flagged
    assert get_flagged_urls(crawl.build_report(ignore_checks="paginated_canonical"), "paginated_canonical") == []


@pytest.mark.parametrize(
    ("head", "reason", "option"),
    [
        ('<meta name="robots" content="noindex">', "1 page is noindex", "staging=true"),
        (build_canonical_link("http://other.test/elsewhere"), "1 page has a canonical", "site_url"),
    ],
)
def test_the_headline_says_why_no_page_is_indexable(head, reason, option):
    headline = format_headline(
        InProcessCrawl({"/": build_page("Home", head=head)}, staging="false", site_url="http://live.test/").run_audit()
    )
    assert reason in headline
    assert option in headline


@pytest.mark.parametrize("is_header", [False, True])
@pytest.mark.parametrize(("code", "expected_groups"), [("en", []), ("english", [["/a", "/b"]])])
def test_an_invalid_hreflang_code_on_a_page_excludes_nothing(code, expected_groups, is_header):
    head = "".join(f'<link rel="alternate" hreflang="{code}" href="/{name}">' for name in "ab")
    headers = {"Link": ", ".join(f'</{name}>; rel="alternate"; hreflang="{code}"' for name in "ab")}
    site = {
        f"/{name}": MockResponse(build_distinct_page(name), headers=headers)
        if is_header
        else build_distinct_page(name, head)
        for name in "ab"
    }
    assert audit_site(add_home_page(site)).groups == expected_groups


@pytest.mark.parametrize(
    ("body", "is_page"),
    [
        (
            'This page has moved. If you are not redirected within five seconds, <a href="/new">follow this link</a>.',
            False,
        ),
        (f"<p>{FILLER_TEXT}</p>", True),
        ('<img src="/slide-1.jpg" alt="The first slide">', True),
    ],
)
def test_a_delayed_refresh_is_a_redirect_only_from_a_stub(body, is_page):
    old_page = f'<title>Old</title><meta http-equiv="refresh" content="5; url=/new">{body}'
    pages = InProcessCrawl(add_home_page({"/old": old_page}) | {"/new": build_page("New")}).page_depths
    assert ("/old" in pages, "/new" in pages) == (is_page, True)


@pytest.mark.parametrize("paginated_url", ["/blog/?p=2", "/blog/2/", "/blog/index2.html"])
def test_a_page_with_a_bare_number_and_a_canonical_to_the_first_page_is_flagged(paginated_url):
    head = build_canonical_link("/blog/")
    posts = {f"/posts/{name}": build_article(name) for name in "abcdef"}
    site = {
        "/blog/": build_article("Blog", paginated_url, head=f'{head}<link rel="next" href="{paginated_url}">'),
        paginated_url: build_page("Blog", head=head, body=f"<h1>Blog</h1>{build_paragraphs('older posts')}"),
    }
    report = InProcessCrawl(add_home_page(site | posts, "/blog/", *posts)).build_report()
    assert get_flagged_urls(report, "canonical_mismatch") == [paginated_url]
    assert get_flagged_urls(report, "paginated_canonical") == [paginated_url]
