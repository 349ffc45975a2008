"""report.html, rendered in Chromium."""

import csv
import io
import json
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.html_report import (
    build_article,
    download_csv,
    expand_details,
    list_group_titles,
    read_table_rows,
    render_reports,
)
from tests.support.in_process import ORIGIN
from tests.support.server import add_home_page, build_page, build_redirect, build_text_response
from titlecrawl.audit.title_width import estimate_pixel_width
from titlecrawl.report.html import data, row_encoder

MARKUP_TITLE = "</script><img src=x id=injected>"
FORMULA_TITLE = '=HYPERLINK("http://evil.test", "a,b")'
JAPANESE_TITLE = "春の 新作家具と北欧デザインのインテリア雑貨をまとめて紹介する特集ページの一覧と選び方の手引き"
JAPANESE_PATH = quote("/家具/")
LONG_TITLE = "A very long title that no search result has room to show in its full length"


def build_shop_site():
    site = {
        f"/c{index}{query}": build_article(
            f"Category {index:04}", f"c{index}", *(["/gone"] if index < 3 and not query else [])
        )
        for index in range(1110)
        for query in ("", "?sort=name")
    }
    site |= {f"/{name}": build_article(MARKUP_TITLE.replace("<", "&lt;"), name) for name in ("saw", "drill", "file")}
    site |= {f"/sums{query}": build_article(FORMULA_TITLE, "sums") for query in ("", "?sort=name")}
    site |= {
        f"{JAPANESE_PATH}{name}": build_article(JAPANESE_TITLE, name)
        for name in ("isu", "tsukue", "tana", "hako", "dai", "kagami", "futon")
    }
    site |= {
        f"/{section}/{index}": build_article("Twelve pairs", f"pair {index}")
        for index in range(12)
        for section in ("sets", "kits")
    }
    site |= {
        f"/blog/{index}": build_article(f"{index} {LONG_TITLE} | The Oak Blog", f"post {index}") for index in range(277)
    }
    site |= {
        "/z-lamp": build_article("Lamps - Brass", "brass"),
        "/a-lamp": build_article("Lamps | Brass", "more brass"),
    }
    description_tag = '<meta name="description" content="Furniture for every room">'
    site |= {
        f"/{name}": build_article(f"The one and only {name}", name, head=description_tag) for name in ("sofa", "stool")
    }
    blocked_paths = [f"/blocked/{index}" for index in range(300)]
    return add_home_page(site, *site, *blocked_paths) | {
        "/robots.txt": build_text_response("User-agent: *\nDisallow: /blocked/")
    }


@pytest.fixture(scope="module")
def shop_reports():
    return render_reports(build_shop_site())


@pytest.fixture
def page(open_report, shop_reports):
    return open_report(shop_reports)


def test_overview_renders_without_javascript_and_matches_report_json(chromium, shop_reports):
    report, page = shop_reports.report, chromium.new_page(java_script_enabled=False)
    page.set_content(shop_reports.html)
    metrics = [
        page.inner_text(f"#{name}") for name in ("pages", "indexable", "group-count", "issue-count", "unchecked-count")
    ]
    lengths = [len(report[name]) for name in ("duplicates", "issues", "unchecked")]
    assert metrics == [f"{number:,}" for number in (report["pages"], report["indexable"], *lengths)]
    assert "robots.txt blocked 300 URLs" in page.inner_text("header")
    fix, card = report["fixes"][0], page.locator(".fixes li").first
    for expected_text in (
        fix["fix"][:40],
        fix["pattern"],
        fix["evidence"],
        *fix["edits"][0].values(),
        f"{fix['pages']:,} pages",
    ):
        assert expected_text in card.inner_text()
    assert card.bounding_box()["y"] + card.bounding_box()["height"] < page.viewport_size["height"]
    page.close()


def test_search_finds_url_beyond_the_rendered_groups(page):
    page.fill("#search", f"{ORIGIN}/c1105?sort=name")
    assert list_group_titles(page) == ["Category 1105"]
    assert "Canonical /c1105" in page.inner_text(".url")


def test_search_shows_redirect_target(open_report):
    page = open_report(render_reports(add_home_page({"/old": build_redirect("/new")}) | {"/new": build_page("New")}))
    page.fill("#search", f"{ORIGIN}/old")
    assert "Redirects to /new" in " ".join(expand_details(page.locator(".url").locator("..")).inner_text().split())


def test_search_for_absolute_url_excludes_prefix_matches(page):
    page.fill("#search", f"{ORIGIN}/c11")
    assert list_group_titles(page) == ["Category 0011"]
    page.fill("#search", "/c11")
    assert page.locator(".url .name").first.inner_text() == "/c11"
    assert len(list_group_titles(page)) > 1


def test_search_finds_unique_pages_and_broken_links(page):
    page.fill("#search", "ONLY sofa")
    assert list_group_titles(page) == []
    assert all(
        expected_text in page.inner_text(".url") for expected_text in ("/sofa", "no duplicate", "1 link from the start")
    )
    page.fill("#search", "/gone")
    assert "returned 404" in page.inner_text(".url")
    assert page.locator(".url a").all_inner_texts() == ["/gone", "/c0", "/c1", "/c2"]


def test_fix_export_includes_all_edits_and_escapes_formulas(page, shop_reports):
    fix = json.loads(shop_reports.json)["fixes"][0]
    edits = expand_details(page.locator(".fixes li").first)
    table = download_csv(edits)
    assert [{"url": row["Address"], "to": row["To"]} for row in table] == fix["edits"]
    assert len(table) > 1100
    assert f"'{FORMULA_TITLE}" in [row["Title"] for row in table]
    edits.get_by_text("Copy", exact=True).click()
    edits.get_by_text("Copied").wait_for()
    copied = page.evaluate("navigator.clipboard.readText()")
    assert list(csv.DictReader(io.StringIO(copied), delimiter="\t")) == table


def test_fix_link_filters_groups(page, shop_reports):
    fix = shop_reports.report["fixes"][0]
    page.locator(".fixes .fix-impact").first.click()
    assert page.inner_text("#filter-summary") == f"Filter: fix 1. Found {len(fix['groups']):,} groups."
    page.click("#group-results > .pagination button")
    assert len(list_group_titles(page)) == 100


def test_group_shows_every_subgroup(page, shop_reports):
    group = next(group for group in shop_reports.report["duplicates"] if group["title"] == "Twelve pairs")
    page.fill("#search", "twelve pairs")
    assert page.locator(".group h4").count() == len(group["parts"]) > 1
    assert {row[0] for row in read_table_rows(page.locator(".group"))} == set(group["urls"])


def test_broken_links_precede_blocked_urls_and_list_their_inlinks(page):
    assert page.locator("#unchecked .name").all_inner_texts() == ["Returned 404", "Blocked by robots.txt"]
    assert read_table_rows(expand_details(page.locator("#unchecked"), "404")) == [["/gone", "/c0\n/c1\n/c2"]]
    assert len(download_csv(expand_details(page.locator("#unchecked"), "robots"))) == 300


def test_change_links_filter_groups_and_show_page_changes(open_report, tmp_path):
    names = {"Desks": "abc", "Beds": "de", "Rugs": "fg"}
    before = {f"/{name}": build_article(title, name) for title in names for name in names[title]}
    before["/e"] = before["/d"]  # a copy, so /d is the preferred URL
    (tmp_path / "report.json").write_text(render_reports(add_home_page(before)).json)
    after = before | {
        "/b": build_article("Oak desks", "b"),
        "/c": build_redirect("/a"),
        "/d": build_text_response("gone", 404),
    }
    after |= {"/x": build_article("Vases", "x"), "/y": build_article("Vases", "y")}
    page = open_report(render_reports(add_home_page(after), baseline=tmp_path))
    assert "/d was removed" in page.inner_text("#changes .warning")
    page.get_by_text("1 new").click()
    assert list_group_titles(page) == ["Vases"]
    assert ["/x", "joined the group", "Vases"] in read_table_rows(page.locator(".group"))
    page.get_by_text("1 regressed").click()
    assert list_group_titles(page) == ["Beds"]
    page.get_by_text("1 fixed").click()
    assert list_group_titles(page) == ["Desks"]
    assert sorted(read_table_rows(page.locator(".group", has_text="Desks"))) == [
        ["/a", "is unchanged", "Desks"],
        ["/b", "has a new title", "Oak desks"],
        ["/c", "now redirects", "Desks"],
    ]


def test_japanese_title_is_truncated_by_width_and_its_path_is_decoded(page):
    for query in ("/家具/", f"{ORIGIN}{JAPANESE_PATH}isu"):
        page.fill("#search", query)
        assert list_group_titles(page) == [JAPANESE_TITLE]
    preview = page.inner_text(".search-preview span")
    assert JAPANESE_TITLE.startswith(preview.removesuffix(" …"))
    assert 530 < estimate_pixel_width(preview) <= 561
    assert "/家具/" in page.locator(".fixes li", has_text=JAPANESE_TITLE[:10]).text_content()
    assert "%E5" not in page.text_content("main")


def test_print_shows_the_filter_and_expands_groups(page):
    page.fill("#search", "category 00")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.locator("#filter-summary:visible").inner_text().startswith("Filter: search “category 00”.")
    assert page.locator(".group[open] table:visible").count() == len(list_group_titles(page)) > 100
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert page.locator(".group[open]").count() == 1


def test_similar_titles_are_listed_with_their_urls(page):
    lamps = expand_details(expand_details(page.locator("#checks"), "Similar titles").locator(".content"), "Lamps")
    assert read_table_rows(lamps) == [["Lamps | Brass", "/a-lamp"], ["Lamps - Brass", "/z-lamp"]]


def test_incomplete_crawl_names_the_limit_option(open_report):
    page = open_report(
        render_reports(add_home_page({f"/{index}": build_article(index, index) for index in "abcdef"}), max_pages=3)
    )
    assert "max_pages=3" in page.inner_text(".coverage")
    assert page.get_attribute("h1", "class") == "status-warning"


def test_title_issues_are_grouped_by_section(page):
    too_long = expand_details(page.locator("#checks"), "Too long")
    lines = too_long.locator(".rollup > summary")
    assert lines.count() <= 3
    assert lines.first.inner_text().split("\n") == ["/blog/", f"… {LONG_TITLE} | The Oak Blog", "277 of 277 pages"]
    assert len(download_csv(expand_details(too_long.locator(".content"), "/blog/"))) == 277


def test_duplicate_descriptions_are_listed(page):
    descriptions = expand_details(page.locator("#fields"), "Duplicate description")
    assert "Furniture for every room" in descriptions.inner_text()
    assert [row[1] for row in read_table_rows(descriptions)] == ["/sofa", "/stool"]


def test_excluded_urls_are_listed_and_searchable(open_report):
    site = add_home_page(
        {"/a": build_article("Oak", "a"), "/a?utm_source=x": build_article("Oak", "a")}, "/a", "/a?utm_source=x", "/b"
    )
    site |= {
        "/b": build_article("Oak", "b", head='<meta name="robots" content="noindex">'),
        "/lone": build_article("Ash", "lone"),
    }
    site["/sitemap.xml"] = build_text_response(f"<urlset><url><loc>{ORIGIN}/lone</loc></url></urlset>")
    page = open_report(render_reports(site))
    excluded_section = page.locator("#excluded")
    assert excluded_section.locator(".count").all_inner_texts() == ["1 page", "1 URL", "1 page"]
    assert read_table_rows(expand_details(excluded_section, "Expected"))[0][:2] == ["/b", "Oak"]
    assert read_table_rows(expand_details(excluded_section, "Aliases"))[0][:2] == ["/a?utm_source=x", "/a"]
    assert read_table_rows(expand_details(excluded_section, "Orphan")) == [["/lone", "Ash", "Not linked from any page"]]
    page.fill("#search", "utm_source")
    assert "Same page as\n/a" in page.inner_text(".url")


def test_markup_in_titles_is_escaped(page):
    page.fill("#search", "injected")
    assert list_group_titles(page) == [MARKUP_TITLE]
    assert page.locator("#injected").count() == 0


def test_report_supports_keyboard_navigation(page):
    page.focus("#search")
    for key in ("Tab", "ArrowRight"):
        page.keyboard.press(key)
    assert "Found 1,11" in page.inner_text("#filter-summary")
    for key in ("Tab", "Tab", "Enter", "Tab", "Enter"):  # past "Show all", collapse group 1, expand group 2
        page.keyboard.press(key)
    assert page.locator(".group[open] .name").all_inner_texts() == list_group_titles(page)[1:2]


def test_report_fits_mobile_viewport_and_supports_dark_mode(page):
    light_background = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.set_viewport_size({"width": 360, "height": 700})
    page.emulate_media(color_scheme="dark")
    page.fill("#search", "/家具/")
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    page.wait_for_selector("#unchecked td")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light_background


def test_oversized_report_warns_and_keeps_rows_of_every_list(open_report, monkeypatch):
    monkeypatch.setattr(data, "MAX_COMPRESSED_BYTES", 15_000)
    page = open_report(render_reports(build_shop_site()))
    assert len(page.text_content("#data")) <= 20_000
    assert "CSV files" in page.inner_text("#truncation-warning")
    assert "duplicates.csv has all of them" in page.inner_text("#group-results > .pagination")
    assert read_table_rows(expand_details(page.locator("#unchecked"), "404"))[0][0] == "/gone"


@given(st.lists(st.integers(0, 300), max_size=8), st.integers(100, 1000))
def test_row_quota_is_the_largest_that_fits_capacity(sizes, capacity):
    quota = row_encoder.compute_row_quota(sizes, capacity)
    assert sum(min(size, quota) for size in sizes) <= capacity
    assert quota >= max(sizes, default=0) or sum(min(size, quota + 1) for size in sizes) > capacity
