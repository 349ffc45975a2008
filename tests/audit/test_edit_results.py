"""Verification of a baseline's edits, and regressions by a redirect or canonical to an unrelated page."""

import io
import json

import pytest

from tests.support.audit_sites import NOINDEX_TAG, apply_edits, build_article, build_site, get_edits
from tests.support.baseline_crawls import store_crawl
from tests.support.commands import ParsedReport
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import MockResponse, build_canonical_link, build_redirect, build_text_response
from titlecrawl.report.exports import baseline as saved_baseline
from titlecrawl.report.exports.markdown import write_markdown

ERROR_PAGE = build_article("Page not found", body="<p>Sorry, that page was not found.</p>")
COPY, VARIANT, RETITLED, SEARCH, SOFT_404 = "/old/quince", "/medlar?sort=new", "/b", "/search?q=ash", "/missing/one"
SITE = build_site(
    {
        **dict.fromkeys(("/quince", COPY), build_article("Quince")),
        **dict.fromkeys(("/medlar", VARIANT), build_article("Medlar")),
        "/a": build_article("Sorrel", title="Herbs | Greenhouse"),
        RETITLED: build_article("Lovage", title="Herbs | Greenhouse"),
        **{
            f"/search?q={term}": build_article(
                "Search", body=f'<form role="search"><input type="search" name="q" value="{term}"></form>'
            )
            for term in ("ash", "elm")
        },
        **dict.fromkeys((SOFT_404, "/missing/two", "/lost"), ERROR_PAGE),
    }
)
UNLINKED_HOME_PAGE = build_site({})["/"]


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return store_crawl(tmp_path_factory.mktemp("edits") / "before", SITE)


@pytest.fixture(scope="module")
def baseline_report(baseline):
    return ParsedReport((baseline / "report.json").read_text(), ORIGIN)


def get_results(report):
    return {row["url"]: (row["status"], row["actual"]) for row in report["edit_results"]}


def get_statuses(report):
    return {row["status"] for row in report["edit_results"]}


def test_every_edit_of_an_unchanged_site_is_pending(baseline, baseline_report):
    report = InProcessCrawl(SITE, baseline=baseline).build_report(fail_on="regressions")
    assert {row["url"]: (row["action"], row["to"]) for row in report["edit_results"]} == get_edits(baseline_report)
    assert {row["action"] for row in report["edit_results"]} == {
        "redirect",
        "canonical",
        "noindex",
        "retitle",
        "status",
    }
    assert (get_statuses(report), report["failed"]) == ({"pending"}, None)


@pytest.mark.parametrize("is_linked", [True, False])
def test_every_deployed_edit_is_applied(baseline, baseline_report, is_linked):
    site = apply_edits(SITE, baseline_report)
    if not is_linked:
        site["/"] = build_site({}, "/quince", "/medlar")["/"]
    report = InProcessCrawl(site, baseline=baseline).build_report(fail_on="regressions")
    assert (get_statuses(report), report["failed"]) == ({"applied"}, None)


def test_a_full_crawl_verifies_many_redirects_to_one_page(tmp_path):
    copies = [f"/archive/copy-{index}" for index in range(8)]
    site = build_site(dict.fromkeys(("/quince", *copies), build_article("Quince")))
    before = store_crawl(tmp_path / "before", site)
    report = InProcessCrawl(site | dict.fromkeys(copies, build_redirect("/quince")), baseline=before).build_report()
    assert get_results(report) == dict.fromkeys(copies, ("applied", "301 to /quince"))
    assert (len(report["changes"]["fixed"]), report["changes"]["not_rechecked"]) == (1, [])


def test_a_recheck_verifies_every_edit(baseline, baseline_report):
    site = dict(SITE)
    crawl = InProcessCrawl(site, baseline=baseline)
    site |= apply_edits(SITE, baseline_report)
    assert get_statuses(crawl.recheck().build_report()) == {"applied"}


@pytest.mark.parametrize("is_linked", [True, False])
@pytest.mark.parametrize(
    ("path", "response", "expected_result", "is_regression"),
    [
        (COPY, build_redirect("/quince", 308), ("applied", "308 to /quince"), False),
        (COPY, build_redirect("/quince", 302), ("different", "302 to /quince"), False),
        (COPY, build_redirect("/", 302), ("different", "302 to /"), True),
        (COPY, build_redirect("/medlar"), ("different", "301 to /medlar"), True),
        (COPY, build_redirect("/login"), ("unchecked", None), False),
        (COPY, build_text_response("", 410), ("different", "410"), False),
        (COPY, build_text_response("", 403), ("unchecked", None), False),
        (
            COPY,
            build_article("Quince", head='<meta http-equiv="refresh" content="0; url=/quince">'),
            ("applied", "meta refresh to /quince"),
            False,
        ),
        (
            COPY,
            build_article("Quince", head=build_canonical_link("/quince")),
            ("different", "200, canonical to /quince"),
            False,
        ),
        (VARIANT, build_article("Medlar", head=build_canonical_link("/")), ("different", "200, canonical to /"), True),
        (VARIANT, build_article("Medlar", head=NOINDEX_TAG), ("different", "200, noindex"), False),
        (RETITLED, build_article("Lovage", title="Other"), ("different", "200, title “Other”"), False),
        (RETITLED, build_redirect("/a"), ("different", "301 to /a"), False),
        (RETITLED, build_redirect("/quince"), ("different", "301 to /quince"), True),
        (SEARCH, build_text_response("", 404), ("different", "404"), False),
        (SOFT_404, build_text_response("", 410), ("applied", "410"), False),
    ],
)
def test_a_response_is_compared_with_its_edit(baseline, path, response, expected_result, is_regression, is_linked):
    site = SITE | {path: response}
    if not is_linked:
        site["/"] = build_site({}, *(other for other in SITE if other not in (path, "/")))["/"]
    report = InProcessCrawl(site, baseline=baseline).build_report(fail_on="regressions")
    assert get_results(report)[path] == expected_result
    regressions = [(page["url"], page["group"]) for page in report["changed_pages"] if page["harm"]]
    assert [url for url, _ in regressions] == ([path] if is_regression else [])
    assert report["changes"].get("harmed", []) == [group_id for _, group_id in regressions]
    assert set(report["changes"]["fixed"]).isdisjoint(report["changes"].get("harmed", []))
    assert bool(report["failed"]) is is_regression


def test_an_unlinked_url_that_was_not_probed_is_unchecked(baseline):
    report = InProcessCrawl(SITE | {"/": UNLINKED_HOME_PAGE}).build_report(baseline=baseline)
    assert get_statuses(report) == {"unchecked"}


def test_a_temporary_redirect_that_sets_a_cookie_is_different(baseline):
    response = MockResponse(status=302, headers={"Location": "/moved", "Set-Cookie": "a=1"})
    site = SITE | {COPY: response, "/moved": build_redirect("/quince")}
    assert get_results(InProcessCrawl(site, baseline=baseline).build_report())[COPY] == ("different", "302 to /moved")


@pytest.mark.parametrize(
    ("changes", "is_regression"),
    [
        ({"/quince": build_redirect("/"), COPY: build_redirect("/quince")}, True),
        ({"/quince": build_redirect(COPY), COPY: build_redirect("/quince")}, True),
        ({COPY: build_redirect("/nowhere")}, True),
        ({"/quince": build_redirect(COPY)}, False),
        (
            dict.fromkeys(("/quince", COPY), build_redirect("/fruit/quince"))
            | {"/fruit/quince": build_article("Quince", title="Quince trees")},
            False,
        ),
    ],
    ids=["preferred URL", "loop", "broken target", "reversed", "moved and retitled"],
)
def test_only_a_redirect_that_loses_the_page_is_a_regression(baseline, changes, is_regression):
    report = InProcessCrawl(SITE | changes, baseline=baseline).build_report(fail_on="regressions")
    assert (bool(report["failed"]), bool(report["changes"]["fixed"])) == (is_regression, not is_regression)


@pytest.mark.parametrize(("path", "target"), [("/quince", "/medlar"), ("/medlar", "/")])
def test_a_shared_title_excuses_neither_the_home_page_nor_ignored_advice(tmp_path, path, target):
    names = {"/quince": "Quince", COPY: "Quince", "/medlar": "Medlar"}
    site = build_site({page_path: build_article(name, title="Greenhouse") for page_path, name in names.items()})
    site["/"] = site["/"].replace("Plants by post | ", "")
    crawl = InProcessCrawl(site | {path: build_redirect(target)}, baseline=store_crawl(tmp_path / "before", site))
    report = crawl.build_report()
    assert [page["url"] for page in report["changed_pages"] if page["harm"]] == [path]
    assert report["changes"]["harmed"] == report["changes"]["unchanged"]


@pytest.mark.parametrize(("target", "is_regression"), [("/", True), ("/quince", False)])
def test_a_baseline_file_detects_an_unrelated_target(tmp_path, target, is_regression):
    with (tmp_path / "titles.json").open("w") as file:
        saved_baseline.write_baseline(InProcessCrawl(SITE).run_audit(), file)
    crawl = InProcessCrawl(SITE | {COPY: build_redirect(target)}, baseline=tmp_path / "titles.json")
    report = crawl.build_report(fail_on="regressions")
    assert (bool(report["failed"]), report["edit_results"], report["page_changes"]) == (is_regression, [], [])


def test_the_markdown_summary_starts_with_the_regressions(baseline):
    output = io.StringIO()
    write_markdown(InProcessCrawl(SITE | {COPY: build_redirect("/", 302)}, baseline=baseline).run_audit(), output)
    assert output.getvalue().startswith("## Regressions since the baseline: 1 page has a redirect")
    assert f"- {COPY}: expected 301 to /quince, found 302 to /\n" in output.getvalue()


def test_edits_are_translated_to_a_preview(baseline, baseline_report):
    crawl = InProcessCrawl(apply_edits(SITE, baseline_report), url="http://preview.test", baseline=baseline)
    rows = json.loads(crawl.render_json())["edit_results"]
    result = {"action": "redirect", "status": "applied", "actual": "301 to /quince"}
    assert {"url": f"http://preview.test{COPY}", "to": "http://preview.test/quince", **result} in rows
