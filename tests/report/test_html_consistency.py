"""report.html, in Chromium, agrees with actions.csv, report.json and itself."""

import csv
import io
import json
from collections import defaultdict

import pytest

from tests.support.html_report import (
    build_article,
    download_csv,
    expand_details,
    list_group_titles,
    read_table_rows,
    render_reports,
)
from tests.support.in_process import ORIGIN
from tests.support.server import add_home_page, build_page
from titlecrawl.report.html import data
from titlecrawl.report.html.display_text import ACTION_LABELS

INLINK_COUNT = 97
CATEGORY_COUNT = 60
NOINDEX_TAG = '<meta name="robots" content="noindex">'

# Renders every row of every list, and returns the [URL, [[action label, target]]] of the rows that `selector` matches.
READ_EDITS_SCRIPT = """async (selector) => {
  for (let depth = 0; depth < 3; depth++) {
    for (const bar of document.querySelectorAll(".pagination")) {
      bar.dispatchEvent(new CustomEvent("showrows", { detail: Infinity }));
    }
    for (const details of document.querySelectorAll(".group, .url, .edits")) {
      details.open = true;
      details.dispatchEvent(new Event("toggle"));
    }
  }
  const readTarget = (edit) => edit.querySelector("a")?.href ?? edit.querySelector("bdi")?.textContent ?? "";
  const readEdit = (edit) => [edit.firstChild.textContent, readTarget(edit)];
  return Array.from(document.querySelectorAll(selector), (row) => ({
    url: row.querySelector("a").href,
    edits: Array.from(row.querySelectorAll(".edit"), readEdit),
    isGreen: Boolean(row.querySelector(".status-success")),
  }));
}"""


def build_site():
    """Return a site with canonical and retitle edits, and with pages that one subgroup keeps and another retitles."""
    site = {
        f"/c{index}{query}": build_article(f"Category {index}", f"c{index}")
        for index in range(CATEGORY_COUNT)
        for query in ("", "?sort=name")
    }
    site |= {
        f"/{section}/{index}": build_article("Pairs", f"pair {index}")
        for index in range(30)
        for section in ("sets", "kits")
    }
    site |= {
        f"/posts/{index}": build_article(f"Post {index}", f"post {index}", "/gone") for index in range(INLINK_COUNT)
    }
    return add_home_page(site)


@pytest.fixture(scope="module")
def reports():
    return render_reports(build_site())


@pytest.fixture(scope="module")
def truncated_reports():
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(data, "MAX_URLS_PER_LIST", 40)
        return render_reports(build_site())


def read_actions(reports):
    return list(csv.DictReader(io.StringIO(reports.actions_csv.removeprefix("\ufeff"))))


@pytest.mark.parametrize("fixture_name", ["reports", "truncated_reports"])
def test_every_edit_shown_equals_actions_csv(open_report, request, fixture_name):
    reports = request.getfixturevalue(fixture_name)
    page, actions = open_report(reports), read_actions(reports)
    expected_edits = defaultdict(list)
    for row in actions:
        expected_edits[row["Address"]].append([ACTION_LABELS[row["Action"]], row["To"]])
    assert len({row["Action"] for row in actions}) > 1

    group_rows = page.evaluate(READ_EDITS_SCRIPT, ".group tbody tr")
    for row in group_rows:
        assert row["edits"] == expected_edits[row["url"]]
        assert row["isGreen"] == (not row["edits"])

    for fix in reports.report["fixes"]:
        expected_rows = [(row["Address"], row["To"]) for row in actions if row["Fix ID"] == fix["id"]]
        exported_rows = [(row["Address"], row.get("To", "")) for row in download_csv(page.locator(f"#fix-{fix['id']}"))]
        assert exported_rows and set(exported_rows) <= set(expected_rows)
        assert exported_rows == expected_rows or fixture_name == "truncated_reports"

    page.fill("#search", "/")
    url_rows = page.evaluate(READ_EDITS_SCRIPT, ".url")
    duplicate_urls = {url for group in json.loads(reports.json)["duplicates"] for url in group["urls"]}
    for row in url_rows:
        assert row["edits"] == expected_edits[row["url"]]
        assert not (row["isGreen"] and (row["edits"] or row["url"] in duplicate_urls))
    if fixture_name == "reports":
        for rows in (group_rows, url_rows):
            assert {row["url"] for row in rows if row["edits"]} == {row["Address"] for row in actions}


def test_accepted_group_shows_no_edit(open_report, tmp_path):
    (tmp_path / "accepted.txt").write_text("Oak\n")
    site = add_home_page({f"/{name}": build_article("Oak", name) for name in "ab"})
    reports = render_reports(site, accept=str(tmp_path / "accepted.txt"))
    page = open_report(reports)
    assert read_actions(reports) == []
    assert read_table_rows(page.locator(".group")) == [["/a"], ["/b"]]
    assert "all accepted" in page.inner_text(".metrics")


def test_incomplete_crawl_is_not_called_clean(open_report):
    site = add_home_page({f"/{name}": build_article(f"The page about {name}", name) for name in "abcdef"})
    page = open_report(render_reports(site, max_pages=3))
    assert page.locator(".metrics small").nth(1).inner_text() == "none among the pages crawled"
    page.fill("#search", f"{ORIGIN}/a")
    assert page.inner_text(".url .badge") == "no duplicate among the pages crawled"
    assert page.locator(".status-success").count() == 0


def test_truncated_report_says_what_it_omits(open_report, truncated_reports):
    page = open_report(truncated_reports)
    page.fill("#search", "category")
    assert "truncated" in page.inner_text("#filter-summary")
    assert set(page.locator(".url > summary .badge").all_inner_texts()) == {"duplicate title"}
    page.fill("#search", f"{ORIGIN}/posts/96")
    assert "not in this report, which is truncated" in page.inner_text("#filter-summary")
    edits = expand_details(page.locator(".fixes li").first)
    row_count = len(download_csv(edits))
    assert edits.locator(".copy-status").inner_text() == f"Saved {row_count} of 60 rows; actions.csv has all of them."


@pytest.mark.parametrize(
    "leave_filter",
    [
        pytest.param(lambda page: page.click("#group-count"), id="total"),
        pytest.param(lambda page: page.go_back(), id="back"),
        pytest.param(lambda page: (page.fill("#search", "pairs"), page.fill("#search", "")), id="search"),
    ],
)
def test_fix_filter_is_cleared(open_report, reports, leave_filter):
    page = open_report(reports)
    all_titles = list_group_titles(page)
    page.locator(".fix-impact").first.click()
    assert list_group_titles(page) != all_titles
    leave_filter(page)
    page.wait_for_selector("#clear-filters", state="hidden")
    assert list_group_titles(page) == all_titles


def test_search_after_following_a_fix_covers_all_groups(open_report, reports):
    page = open_report(reports)
    page.locator(".fixes li", has_text="Category").locator(".fix-impact").click()
    page.fill("#search", "pairs")
    assert list_group_titles(page) == ["Pairs"]


def test_copied_inlinks_include_their_count(open_report, reports):
    broken_links = expand_details(open_report(reports).locator("#unchecked"), "404")
    broken_links.get_by_text("Copy", exact=True).click()
    broken_links.get_by_text("Copied").wait_for()
    [row] = csv.DictReader(io.StringIO(broken_links.page.evaluate("navigator.clipboard.readText()")), delimiter="\t")
    assert row["Inlinks"] == str(INLINK_COUNT)
    assert row["Linked from"].endswith(f" and {INLINK_COUNT - row['Linked from'].count(ORIGIN)} other pages")


def test_unlinked_file_in_a_directory_is_not_attributed_to_a_sitemap(open_report, project, reports):
    files = {
        "index.html": build_page("Home"),
        "draft.html": build_page("Draft", "draft.html", "notes.html"),
        "notes.html": build_page("Notes"),
    }
    project.write_site(files).audit("--out", "audit")
    page = open_report(reports._replace(html=(project.path / "audit" / "report.html").read_text(encoding="utf-8")))
    assert read_table_rows(expand_details(page.locator("#excluded"), "Orphan")) == [
        ["/draft.html", "Draft", "Not linked from any page"],
        ["/notes.html", "Notes", "/draft.html"],
    ]
    page.fill("#search", "/draft")
    assert "Not linked from any page" in page.inner_text(".url")
    assert "sitemap" not in page.inner_text("main")


def test_print_has_every_row_of_an_opened_list(open_report, reports):
    page = open_report(reports)
    edits = expand_details(page.locator(".fixes li", has_text="Category"))
    assert edits.locator("tbody tr").count() < CATEGORY_COUNT
    page.pdf()
    assert edits.locator("tbody tr").count() == CATEGORY_COUNT


def test_empty_sections_and_charts_are_hidden(open_report):
    page = open_report(render_reports({"/": build_page("Handmade oak furniture for every room")}))
    assert page.locator("main h2").all_inner_texts() == ["Look up a page", "Title widths"]
    page = open_report(render_reports({"/": build_page("Hidden", head=NOINDEX_TAG)}, staging=False))
    assert page.locator("main h2").all_inner_texts() == ["Look up a page"]
    for anchor in page.locator(".metrics a[href]").all():
        assert page.locator(anchor.get_attribute("href")).count() == 1


def test_comparison_without_groups_has_no_group_changes_section(open_report, tmp_path):
    site = {"/": build_page("Home")}
    (tmp_path / "report.json").write_text(render_reports(site).json)
    assert open_report(render_reports(site, baseline=tmp_path)).locator("#changes").count() == 0


def test_sampled_urls_are_not_headlined_as_not_crawled(open_report):
    site = {f"/c{index}": build_article(f"Category {index}", index, f"/c{index}?sort=up") for index in range(60)}
    variants = {f"{path}?sort=up": build_page("Sorted", head=NOINDEX_TAG) for path in site}
    reports = render_reports(add_home_page(site, *site, "/gone") | variants)
    sampled_count = sum(row["reason"] == "sampled" for row in reports.report["unchecked"])
    page = open_report(reports)
    assert page.inner_text("#unchecked-count") == "1"
    assert page.locator("#unchecked .count").all_inner_texts() == ["1 URL"]
    assert len(download_csv(expand_details(page.locator("#excluded"), "sampling"))) == sampled_count > 0


def test_stored_pages_of_a_recheck_are_not_headlined_as_crawled(open_report):
    site = {
        f"/{name}": build_article(title, name) for name, title in zip("abcd", ("Oak", "Oak", "Ash", "Elm"), strict=True)
    }
    page = open_report(render_reports(add_home_page(site), is_recheck=True))
    assert page.inner_text("#pages") == "2"
    assert "and 3 from the previous crawl" in page.inner_text(".metrics")
    assert page.inner_text(".coverage").startswith("The recheck crawled 2 of 5 pages")
