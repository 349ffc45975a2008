"""Expected duplicates: noindex, canonicalised and paginated pages, and hreflang alternates."""

import pytest

from tests.support.in_process import audit_site
from tests.support.server import MockResponse, add_home_page, build_canonical_link, build_page, build_redirect

NOINDEX = '<meta name="robots" content="noindex">'


def build_hreflang_links(*paths):
    return "".join(f'<link rel="alternate" hreflang="en-{path[1:3]}" href="{path}">' for path in paths)


def build_same_title_page(heading, **options):
    return build_page("T", body=f"<h1>{heading[0]}</h1>{heading}", **options)


@pytest.mark.parametrize(
    ("duplicate", "reason"),
    [
        (build_page("T", head=NOINDEX), "noindex"),
        (MockResponse(build_page("T"), headers={"X-Robots-Tag": "none"}), "noindex"),
        (build_page("T", head=build_canonical_link("/a")), "canonical"),
        (build_page("T", head=build_canonical_link("/moved")), "canonical"),
        (build_page("T", head=build_canonical_link("/step")), "canonical"),
        (build_page("T", head=build_canonical_link("http://elsewhere.test/")), "canonical"),
        (MockResponse(build_page("T"), headers={"Link": '</a>; rel="canonical"'}), "canonical"),
    ],
)
def test_a_non_indexable_duplicate_is_expected(duplicate, reason):
    site = {
        "/a": build_page("T"),
        "/b": duplicate,
        "/moved": build_redirect("/a"),
        "/step": build_page("Step", head=build_canonical_link("/a")),
    }
    report = audit_site(add_home_page(site))
    assert (report.groups, report.expected) == ([], {"/b": reason})


@pytest.mark.parametrize(
    ("duplicate", "cause"),
    [
        (build_page("T", head='<meta name="otherbot" content="noindex">'), "copied_page"),
        (build_page("T", head=build_canonical_link("/b")), "copied_page"),
        (build_page("T", head=build_canonical_link("/back")), "copied_page"),
        (build_page("T", head=build_canonical_link("/gone")), "broken_canonical"),
        (build_page("T", head=build_canonical_link("/hidden")), "broken_canonical"),
        (build_page("T", head=build_canonical_link("/loop")), "broken_canonical"),
        (build_page("T", head=build_canonical_link("/a") + build_canonical_link("/")), "broken_canonical"),
        (build_page("T", head="<div></div>" + build_canonical_link("/a")), "broken_canonical"),
    ],
)
def test_an_ineffective_noindex_or_canonical_excludes_nothing(duplicate, cause):
    others = {
        "/back": build_redirect("/b"),
        "/hidden": build_page("H", head=NOINDEX),
        "/loop": build_page("L", head=build_canonical_link("/b")),
    }
    report = audit_site(add_home_page({"/a": build_page("T"), "/b": duplicate, **others}))
    assert (report.groups, report.causes) == ([["/a", "/b"]], {"T": cause})


@pytest.mark.parametrize(
    ("first_path", "paginated_path"),
    [
        ("/news", "/news?page=2"),
        ("/news?cat=1", "/news?paged=2&cat=1"),
        ("/blog/", "/blog/page/2/"),
        ("/c/page-1.html", "/c/page-2.html"),
        ("/forum", "/forum?start=20"),
        ("/shoes.html", "/shoes.html?p=2"),
    ],
)
def test_paginated_pages_are_expected(first_path, paginated_path):
    report = audit_site(
        add_home_page(
            {first_path: build_same_title_page("Same one"), paginated_path: build_same_title_page("Same two")}
        )
    )
    assert (report.groups, report.expected) == ([], {paginated_path: "pagination"})


@pytest.mark.parametrize(
    "pages",
    [
        {"/item?id=1": build_same_title_page("Same one"), "/item?id=2": build_same_title_page("Same two")},
        {"/?p=12": build_same_title_page("Same one"), "/?p=13": build_same_title_page("Same two")},
        {"/page/12": build_same_title_page("Saw"), "/page/47": build_same_title_page("Drill")},
        {"/cms?page=12": build_same_title_page("Same one"), "/cms?page=47": build_same_title_page("Same two")},
        {"/post/1": build_same_title_page("Same one"), "/post/2": build_same_title_page("Same two")},
        {"/cms?page=1": build_same_title_page("Saw"), "/cms?page=2": build_same_title_page("Drill")},
        {"/a?page=2": build_same_title_page("Same one"), "/b?page=3": build_same_title_page("Same two")},
        {"/news": build_same_title_page("Same"), "/news?page=2": build_same_title_page("Same")},
    ],
)
def test_a_number_in_the_url_is_not_sufficient_for_pagination(pages):
    assert audit_site(add_home_page(pages)).groups == [sorted(pages)]


def test_rel_next_marks_any_parameter_except_an_id_as_pagination():
    def build_linked_site(paginated_path):
        return add_home_page(
            {
                "/l": build_same_title_page("Same one", head=f'<link rel="next" href="{paginated_path}">'),
                paginated_path: build_same_title_page("Same two"),
            }
        )

    assert audit_site(build_linked_site("/l?after=abc")).expected == {"/l?after=abc": "pagination"}
    assert audit_site(build_linked_site("/l?id=7")).expected == {}


def test_a_canonical_to_production_is_checked_on_the_staging_host():
    def build_staging_page(title, production_path, *links):
        return build_page(title, *links, head=build_canonical_link(f"https://live.test{production_path}"))

    site = {
        "/": build_staging_page("Home", "/", "/a/", "/b"),
        "/a/": build_staging_page("T", "/a"),
        "/a": build_redirect("/a/"),
        "/b": build_staging_page("T", "/gone"),
    }
    assert audit_site(site).causes == {"T": "broken_canonical"}


def test_all_but_one_of_reciprocal_hreflang_alternates_are_expected():
    hreflang_links = build_hreflang_links("/us", "/gb")
    report = audit_site(
        add_home_page(
            {
                "/us": build_page("T", head=hreflang_links),
                "/gb": build_page("T", head=hreflang_links),
                "/ie": build_page("T", head=hreflang_links),
            }
        )
    )
    assert (report.groups, report.expected) == ([["/gb", "/ie"]], {"/us": "hreflang"})


def test_a_staging_site_is_audited_as_production():
    def build_staging_page(title, production_path, *links):
        return build_page(title, *links, head=NOINDEX + build_canonical_link(f"https://live.test{production_path}"))

    site = {
        "/": build_staging_page("Home", "/", "/a", "/b", "/b2"),
        "/a": build_staging_page("T", "/a"),
        "/b": build_staging_page("T", "/b"),
        "/b2": build_staging_page("T", "/b"),
    }
    report = audit_site(site)
    assert (report.groups, report.expected) == ([["/a", "/b"]], {"/b2": "canonical"})
    assert report.warnings.keys() == {"staging_noindex", "staging_canonical"}


def test_a_noindex_home_page_alone_does_not_indicate_staging():
    site = add_home_page({f"/{name}": build_page(name) for name in "abc"} | {"/draft": build_page("a", head=NOINDEX)})
    site["/"] = site["/"].replace("</head>", NOINDEX + "</head>")
    assert audit_site(site).groups == []
    assert audit_site(site, staging="true").groups == [["/a", "/draft"]]


def test_pagination_is_detected_from_a_first_page_with_another_title():
    paginated_pages = {f"/news?page={n}": build_same_title_page(f"Same {n}") for n in (5, 6)}
    assert audit_site(add_home_page({"/news": build_page("Latest"), **paginated_pages})).expected == {
        "/news?page=6": "pagination"
    }
