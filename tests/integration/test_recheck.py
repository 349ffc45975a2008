"""`recheck` fetches only the URLs in a crawl's duplicate groups, and still reports on the whole site."""

import subprocess
import sys

import pytest

from tests.support.commands import read_directory_files, run_titlecrawl
from tests.support.server import add_home_page, build_page, build_redirect, build_text_response, build_tree_site


@pytest.fixture
def first_run(site, run_crawl):
    site |= build_tree_site(400)
    run = run_crawl()
    site.requests.clear()
    return run


def test_recheck_reports_fixed_and_new_groups(site, first_run, run_crawl, tmp_path):
    original_files = read_directory_files(first_run.output_directory)
    group_ids = {group["urls"][0]: group["id"] for group in first_run.report["duplicates"]}
    site |= {
        "/n51": build_page("Fixed", "/new"),
        "/n151": build_redirect("/n150"),
        "/n251": build_page("Node 7", body="Another text"),
    }
    site["/new"] = build_page("New")
    recheck_run = run_crawl(recheck=first_run.output_directory, fail_on="new")
    assert (recheck_run.exit_code, recheck_run.report.groups) == (1, [["/n251", "/n7"], ["/n350", "/n351"]])
    assert sorted(recheck_run.report["changes"]["fixed"]) == sorted(
        group_ids[url] for url in ("/n50", "/n150", "/n250")
    )
    requested_paths = {request.target for request in site.requests if request.target.startswith("/n")}
    assert requested_paths == {"/n7", "/new"} | {f"/n{hundred + n}" for hundred in (0, 100, 200, 300) for n in (50, 51)}
    assert (recheck_run.report["pages"], len(recheck_run.titles), recheck_run.titles["/n51"]) == (400, 400, "Fixed")
    assert "recheck" in recheck_run.console_output.lower()
    assert read_directory_files(first_run.output_directory) == original_files
    original_report = recheck_run.report.data
    run_titlecrawl("report", recheck_run.output_directory, cwd=tmp_path)
    assert recheck_run.report.data == original_report


def test_recheck_follows_a_new_redirect(site, first_run, run_crawl):
    site |= {"/n51": build_redirect("/moved"), "/moved": build_page("Node 9", body="Another text")}
    assert ["/moved", "/n9"] in run_crawl(recheck=first_run.output_directory).report.groups


def test_a_page_that_fails_in_a_recheck_is_not_fixed(site, first_run, run_crawl):
    site["/n51"] = build_text_response("", 500)
    report = run_crawl(recheck=first_run.output_directory, flags=["-s", "RETRY_TIMES=0"]).report
    assert (report["changes"]["fixed"], len(report["changes"]["not_rechecked"]), report["complete"]) == ([], 1, False)


def test_recheck_of_an_unreachable_site_fails(site, first_run, run_crawl):
    site.close()
    run = run_crawl(recheck=first_run.output_directory, flags=["-s", "RETRY_TIMES=0"])
    run.assert_rejected("Cannot reach")
    assert not run.output_directory.exists()


def test_recheck_never_writes_to_the_original_crawl(first_run, run_crawl, tmp_path):
    original_files = read_directory_files(first_run.output_directory)
    (tmp_path / "link").symlink_to(first_run.output_directory)
    run_crawl(recheck=first_run.output_directory, out=tmp_path / "link", overwrite="true").assert_rejected(
        "another out"
    )
    run_crawl(recheck=tmp_path / "nothing").assert_rejected("nothing")
    assert read_directory_files(first_run.output_directory) == original_files


def test_recheck_skips_urls_that_the_original_crawl_skipped(site, run_crawl):
    site |= add_home_page({"/a": build_page("T", "/deep"), "/b": build_page("T", "/deep")}) | {
        "/deep": build_page("Deep")
    }
    recheck_run = run_crawl(recheck=run_crawl(max_depth=1).output_directory)
    assert (recheck_run.report.unchecked, recheck_run.report["complete"], site.count_requests("/deep")) == (
        {"/deep": "limit"},
        False,
        0,
    )


def test_directory_crawl_can_be_rechecked(run_crawl, tmp_path):
    (site_directory := tmp_path / "public").mkdir()
    for name, title in {"index": "Home", "a": "Same", "b": "Same"}.items():
        (site_directory / f"{name}.html").write_text(build_page(title, body=name))
    first_run = run_crawl(folder=site_directory)
    (site_directory / "b.html").write_text(build_page("Other"))
    report = run_crawl(recheck=first_run.output_directory).report
    assert (report["pages"], report.groups, len(report["changes"]["fixed"])) == (3, [], 1)
    (site_directory / "c.html").write_text(build_page("Same", body="c"))
    assert [len(group) for group in run_crawl(recheck=first_run.output_directory).report.groups] == [2]


def test_a_recheck_that_is_killed_during_setup_leaves_no_result_to_resume(first_run, run_crawl, tmp_path):
    kill_during_setup = (
        "import os, sys; from titlecrawl.cli import main; from titlecrawl.crawl import resume;"
        "resume.save_config = lambda db, config: (db.commit(), os._exit(9)); main()"
    )
    output_directory = tmp_path / "recheck"
    command = [
        sys.executable,
        "-c",
        kill_during_setup,
        "--recheck",
        first_run.output_directory,
        "--out",
        output_directory,
    ]
    assert subprocess.run(command, check=False).returncode == 9
    run_crawl(resume=output_directory).assert_rejected("contains no crawl")
    assert run_crawl(recheck=first_run.output_directory, out=output_directory).report["bounds"]["recheck"] == "true"
