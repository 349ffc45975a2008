"""Changes since a baseline, accepted duplicates, and the `fail_on` gate."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.support.in_process import InProcessCrawl
from tests.support.server import add_home_page, build_canonical_link, build_page, build_redirect, build_text_response
from titlecrawl.audit.baseline import read_baseline
from titlecrawl.audit.default_baseline import find_default_baseline
from titlecrawl.core.errors import CannotAudit
from titlecrawl.store.database import Database

BASELINE_PAGES = {"/a": build_page("T"), "/b": build_page("T")}


@pytest.fixture
def baseline(tmp_path):
    (tmp_path / "report.json").write_text(InProcessCrawl(add_home_page(BASELINE_PAGES)).render_json())
    return tmp_path


@pytest.mark.parametrize(
    ("site", "options", "change", "fails_gate"),
    [
        (add_home_page(BASELINE_PAGES), {}, "unchanged", False),
        (add_home_page(BASELINE_PAGES | {"/c": build_page("T")}), {}, "new", True),
        (add_home_page(BASELINE_PAGES | {"/b": build_page("Better")}), {}, "fixed", False),
        (add_home_page(BASELINE_PAGES | {"/b": build_redirect("/a")}), {}, "fixed", False),
        (add_home_page(BASELINE_PAGES | {"/b": build_text_response("", 410)}), {}, "fixed", False),
        (add_home_page(BASELINE_PAGES, "/a"), {}, "fixed", False),
        (add_home_page(BASELINE_PAGES | {"/b": build_text_response("", 500)}), {}, "not_rechecked", True),
        (add_home_page(BASELINE_PAGES | {"/b": build_text_response("", 403)}), {}, "not_rechecked", False),
        (
            add_home_page(BASELINE_PAGES | {"/b": build_redirect("/login"), "/login": build_page("L")}),
            {},
            "not_rechecked",
            False,
        ),
        (add_home_page(BASELINE_PAGES, "/a"), {"sitemaps": "false"}, "not_rechecked", False),
        (add_home_page(BASELINE_PAGES), {"exclude": "/b"}, "not_rechecked", False),
        (add_home_page(BASELINE_PAGES), {"max_pages": 2}, "not_rechecked", True),
    ],
)
def test_a_baseline_group_is_classified_by_its_change(baseline, site, options, change, fails_gate):
    report = InProcessCrawl(site, **options).build_report(baseline=baseline, fail_on="new")
    assert {name: ids for name, ids in report["changes"].items() if ids} == {
        change: list(read_baseline(baseline).groups)
    }
    assert bool(report["failed"]) is fails_gate


@pytest.mark.parametrize("fail_on", ["duplicates", "new"])
def test_an_accepted_group_is_listed_and_does_not_fail_the_gate(fail_on, tmp_path):
    (tmp_path / "accept.txt").write_text("t\nNo longer there\n")
    crawl = InProcessCrawl(add_home_page(BASELINE_PAGES))
    assert crawl.build_report(fail_on=fail_on)["failed"]
    report = crawl.build_report(fail_on=fail_on, accept=tmp_path / "accept.txt")
    assert "No longer there" in report.warnings["stale_accept"]
    assert (report["failed"], report["duplicates"][0]["accepted"], report["fixes"]) == (None, True, [])


@pytest.mark.parametrize(
    ("content", "message"), [(json.dumps({"format": 4}), "newer"), ("[]", "not a"), ("{", "not a")]
)
def test_an_invalid_baseline_is_rejected(tmp_path, content, message):
    (tmp_path / "report.json").write_text(content)
    with pytest.raises(CannotAudit, match=message):
        read_baseline(tmp_path)


def test_a_database_of_a_newer_format_is_rejected(tmp_path):
    with closing(sqlite3.connect(tmp_path / "crawl.db")) as db:
        db.execute("PRAGMA user_version = 4")
    with pytest.raises(CannotAudit, match="newer"):
        Database.open(tmp_path / "crawl.db")


NOINDEX = '<meta name="robots" content="noindex">'


@pytest.mark.parametrize(
    ("edit", "expected_row", "change"),
    [
        ({"/b": build_page("Better")}, ("/b", "retitled", "Better", None), "fixed"),
        ({"/b": build_redirect("/a")}, ("/b", "redirected", "T", None), "fixed"),
        ({"/b": build_page("T", head=build_canonical_link("/a"))}, ("/b", "canonicalised", "T", None), "fixed"),
        ({"/b": build_page("T", head=NOINDEX)}, ("/b", "hidden", "T", None), "fixed"),
        ({"/b": build_text_response("", 404)}, ("/b", "gone", None, None), "fixed"),
        ({"/c": build_page("T")}, ("/c", "joined", "T", None), "new"),
        ({"/a": build_page("T", head=NOINDEX)}, ("/a", "hidden", "T", "keep_lost"), "harmed"),
        ({"/a": build_text_response("", 404)}, ("/a", "gone", None, "keep_lost"), "harmed"),
        ({"/b": build_page(None)}, ("/b", "retitled", None, "title_lost"), "harmed"),
    ],
)
def test_each_changed_page_is_listed_with_its_change_and_regression(baseline, edit, expected_row, change):
    report = InProcessCrawl(add_home_page(BASELINE_PAGES | edit)).build_report(baseline=baseline)
    assert [(page["url"], page["change"], page["after"], page["harm"]) for page in report["changed_pages"]] == [
        expected_row
    ]
    assert [name for name, ids in report["changes"].items() if ids] == [change]
    assert ("harm" in report.warnings) is (change == "harmed")


def test_the_same_pages_under_a_new_title_are_unchanged(baseline):
    report = InProcessCrawl(add_home_page(dict.fromkeys(BASELINE_PAGES, build_page("T | Shop")))).build_report(
        baseline=baseline, fail_on="new"
    )
    assert [name for name, ids in report["changes"].items() if ids] == ["unchanged"]
    assert (report["failed"], report["changed_pages"]) == (None, [])


def test_a_page_that_is_only_unlinked_is_not_fixed(baseline):
    report = InProcessCrawl(add_home_page(BASELINE_PAGES, "/a"), baseline=baseline).build_report()
    assert (report["changes"]["fixed"], len(report["changes"]["not_rechecked"])) == ([], 1)


def test_a_baseline_from_another_host_is_compared_by_path(baseline):
    report = InProcessCrawl(add_home_page(BASELINE_PAGES), url="http://preview.test").build_report(
        baseline=baseline, fail_on="new"
    )
    assert (report["failed"], len(report["changes"]["unchanged"])) == (None, 1)


def test_a_crawl_with_too_few_pages_fails_the_gate_and_is_not_the_default_baseline(tmp_path):
    full_run, partial_run = tmp_path / "1", tmp_path / "2"
    for directory in (full_run, partial_run):
        directory.mkdir()
    (full_run / "report.json").write_text(
        InProcessCrawl(add_home_page({f"/{n}": build_page(f"P{n}") for n in range(6)})).render_json()
    )
    crawl = InProcessCrawl({"/": build_page("Home")})
    (partial_run / "report.json").write_text(crawl.render_json(baseline=full_run))
    assert "7" in crawl.build_report(baseline=full_run, fail_on="new")["failed"]
    assert find_default_baseline(tmp_path, crawl.config) == full_run


@pytest.mark.parametrize(("pattern", "accepted"), [("/b", True), ("/[ab]", True), ("/c", False)])
def test_a_group_is_accepted_when_at_most_one_page_matches_no_pattern(pattern, accepted):
    assert (
        InProcessCrawl(add_home_page(BASELINE_PAGES)).build_report(accept_urls=pattern)["duplicates"][0]["accepted"]
        is accepted
    )


@pytest.mark.parametrize(("fail_on", "fails_gate"), [("too_short", True), ("missing", False), ("duplicate_h1s", False)])
def test_fail_on_accepts_checks_and_other_fields(fail_on, fails_gate):
    assert bool(InProcessCrawl(add_home_page(BASELINE_PAGES)).build_report(fail_on=fail_on)["failed"]) is fails_gate


@pytest.mark.parametrize("options", [{"fail_on": "too_lung"}, {"ignore_checks": "new"}, {"min_width": 900}])
def test_invalid_audit_options_are_rejected(options):
    with pytest.raises(CannotAudit, match=next(iter(options))):
        InProcessCrawl({"/": build_page("Home")}).build_report(**options)


@pytest.mark.parametrize(
    ("responses", "change"),
    [
        ({"/robots.txt": build_text_response("User-agent: *\nDisallow: /x")}, "not_rechecked"),
        ({"/x": build_text_response("", 403)}, "not_rechecked"),
        ({"/x": build_text_response("", 404)}, "fixed"),
    ],
)
def test_an_unlinked_page_is_not_fixed_if_an_uncrawled_page_may_link_it(baseline, responses, change):
    report = InProcessCrawl(add_home_page(BASELINE_PAGES | responses, "/a", "/x")).build_report(baseline=baseline)
    assert [name for name, ids in report["changes"].items() if ids] == [change]


def test_a_page_that_now_requires_a_login_is_not_fixed(baseline):
    report = InProcessCrawl(
        add_home_page(BASELINE_PAGES | {"/b": build_page("Sign in", body="<input type=password>")})
    ).build_report(baseline=baseline)
    assert [name for name, ids in report["changes"].items() if ids] == ["not_rechecked"]


@pytest.mark.parametrize("edit", [{"/a": build_redirect("/b")}, {"/a": build_page("Better")}])
def test_the_preferred_url_may_be_redirected_or_retitled(baseline, edit):
    assert InProcessCrawl(add_home_page(BASELINE_PAGES | edit)).build_report(baseline=baseline)["changes"]["fixed"]


def test_a_group_with_a_redirected_member_is_not_new(baseline):
    site = add_home_page(BASELINE_PAGES | {"/b": build_redirect("/b/"), "/b/": build_page("T")})
    assert InProcessCrawl(site).build_report(baseline=baseline, fail_on="new")["failed"] is None


def test_merged_groups_and_groups_of_new_pages_are_new(tmp_path):
    (tmp_path / "report.json").write_text(
        InProcessCrawl(add_home_page(BASELINE_PAGES | {"/c": build_page("U"), "/d": build_page("U")})).render_json()
    )
    site = dict.fromkeys(["/a", "/b", "/c", "/d"], build_page("T")) | dict.fromkeys(["/e", "/f"], build_page("V"))
    assert len(InProcessCrawl(add_home_page(site)).build_report(baseline=tmp_path)["changes"]["new"]) == 2


def test_the_previous_title_of_a_joined_page_is_read_from_the_baseline_database(tmp_path):
    baseline_crawl = InProcessCrawl(
        add_home_page(BASELINE_PAGES | {"/c": build_page("Old")}), path=tmp_path / "crawl.db"
    )
    (tmp_path / "report.json").write_text(baseline_crawl.render_json())
    baseline_crawl.db.finalize()
    (row,) = InProcessCrawl(add_home_page(BASELINE_PAGES | {"/c": build_page("T")})).build_report(baseline=tmp_path)[
        "changed_pages"
    ]
    assert (row["before"], row["after"]) == ("Old", "T")


def test_an_incomplete_crawl_is_not_the_default_baseline(tmp_path):
    (tmp_path / "1").mkdir()
    crawl = InProcessCrawl(add_home_page(BASELINE_PAGES | {"/x": build_text_response("", 500)}))
    (tmp_path / "1" / "report.json").write_text(crawl.render_json())
    assert find_default_baseline(tmp_path, crawl.config) is None


def test_a_soft_404_group_has_no_preferred_url_to_lose(tmp_path):
    (tmp_path / "report.json").write_text(
        InProcessCrawl(add_home_page(dict.fromkeys(BASELINE_PAGES, build_page("Page not found")))).render_json()
    )
    assert InProcessCrawl(add_home_page({}, *BASELINE_PAGES)).build_report(baseline=tmp_path)["changes"]["fixed"]
