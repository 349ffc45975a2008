"""`--fail-on`: exit codes, failure output, and accepting a failure."""

import json
import re
import shlex

import pytest

from tests.support.projects import PRODUCTION_URL
from tests.support.server import build_page

FAIL_ON_NEW_FLAGS = ("--baseline", "titles.json", "--fail-on", "new")
NEW_DUPLICATE_FILES = {f"{name}.html": build_page("Careers", body=f"<h1>{name}</h1>") for name in ("jobs", "team")}


def run_suggested_command(project, failed_result):
    assert failed_result.returncode == 1
    (command,) = re.findall(r"^\s*titlecrawl (.*)", failed_result.stdout, re.MULTILINE)
    assert project.run(*shlex.split(command)).returncode == 0


def test_saved_baseline_is_sorted_with_one_url_per_line(manual_project):
    manual_project.audit("--save-baseline", "ci/titles.json")
    text = (manual_project.path / "ci/titles.json").read_text()
    assert list(json.loads(text)) == ["format", "site", "bounds", "complete", "pages", "duplicates", "indexable"]
    assert [group["title"] for group in json.loads(text)["duplicates"]] == ["Questions", "Start here"]
    assert f'"{PRODUCTION_URL}v1/faq/",' in map(str.strip, text.splitlines())


def test_incomplete_crawl_writes_a_report_but_no_baseline(manual_project):
    previous_baseline = '{"format": 2, "site": "https://example.test/"}'
    (manual_project.path / "titles.json").write_text(previous_baseline)
    result = manual_project.audit("--save-baseline", "titles.json", "--max-pages", "2")
    assert (result.returncode, (manual_project.path / "titles.json").read_text()) == (2, previous_baseline)
    assert "incomplete" in result.stderr
    assert manual_project.report["pages"] == 2


def test_save_baseline_cannot_overwrite_the_crawl_database(manual_project, run_report_command):
    manual_project.audit()
    assert run_report_command("--save-baseline", "audit/crawl.db").returncode == 2
    assert run_report_command().returncode == 0


def test_quiet_failure_lists_only_new_groups_and_can_be_accepted(manual_project):
    manual_project.audit("--save-baseline", "titles.json")
    failed_result = manual_project.write_site(NEW_DUPLICATE_FILES).audit(*FAIL_ON_NEW_FLAGS, "--quiet")
    assert failed_result.stdout.splitlines()[1:5] == [
        "Failed on fail_on=new: 1 new or grown duplicate group.",
        "  Careers (2 pages, new or grown)",
        f"    {PRODUCTION_URL}jobs.html",
        f"    {PRODUCTION_URL}team.html",
    ]
    assert "Questions" not in failed_result.stdout + failed_result.stderr
    run_suggested_command(manual_project, failed_result)
    passed_result = manual_project.audit(*FAIL_ON_NEW_FLAGS, "--quiet")
    assert (passed_result.returncode, len(passed_result.stdout.splitlines()), passed_result.stderr) == (0, 1, "")


def test_failure_without_a_baseline_suggests_a_command(manual_project):
    arguments = ("./public", "--fail-on", "new")
    run_suggested_command(manual_project, manual_project.run(*arguments))
    assert manual_project.run(*arguments).returncode == 0
    assert manual_project.write_site(NEW_DUPLICATE_FILES).run(*arguments).returncode == 1


def test_fail_on_duplicates_suggests_baseline_flags(manual_project):
    failed_result = manual_project.audit("--fail-on", "duplicates")
    run_suggested_command(manual_project, failed_result)
    flags = re.search(r"--baseline \S+ --fail-on new", failed_result.stdout)[0]
    assert manual_project.audit(*flags.split()).returncode == 0


def test_new_url_in_a_large_group_is_listed_first(project):
    project.write_site({f"p{n}.html": build_page("Item", body=f"<h1>Model {n}</h1>") for n in range(30)})
    project.audit("--save-baseline", "titles.json")
    lines = (
        project.write_site({"zebra.html": build_page("Item", body="<h1>Zebra</h1>")})
        .audit(*FAIL_ON_NEW_FLAGS, "--quiet")
        .stdout.splitlines()
    )
    assert lines[3] == "    http://localhost/zebra.html"
    assert "    and 11 more URLs" in lines


@pytest.mark.parametrize(
    ("fail_on", "expected_output"),
    [
        ("missing", "1 page fails the check missing"),
        ("duplicate_descriptions", "Our usual words (duplicate description)"),
    ],
)
def test_failed_check_lists_its_urls(project, fail_on, expected_output):
    description_tag = '<meta name="description" content="Our usual words">'
    project.write_site(
        {
            "index.html": build_page("Home", head=description_tag),
            "bare.html": build_page(None, head=description_tag, body="Other"),
        }
    )
    failed_result = project.audit("--fail-on", fail_on, "--quiet")
    assert failed_result.returncode == 1
    assert expected_output in failed_result.stdout
    assert "    http://localhost/bare.html" in failed_result.stdout
    assert "--save-baseline" not in failed_result.stdout


def test_saved_crawl_is_evaluated_with_new_audit_options(manual_project, run_report_command):
    manual_project.audit("--fail-on", "too_long")
    assert run_report_command().returncode == 0
    assert run_report_command("--min-width", "0", "--max-width", "60").returncode == 1
    assert run_report_command("--fail-on", "too_wide").returncode == 2
    # An output file cannot also be an input.
    assert run_report_command("--fail-on", "duplicates", "--accept", "audit/duplicates.csv").returncode == 2
    (manual_project.output_directory / "duplicates.csv").copy(manual_project.path / "accepted.csv")
    assert run_report_command("--fail-on", "duplicates", "--accept", "accepted.csv").returncode == 0


def test_missing_baseline_is_skipped_with_a_warning(manual_project, run_report_command):
    manual_project.audit("--save-baseline", "titles.json")
    manual_project.audit(*FAIL_ON_NEW_FLAGS)
    (manual_project.path / "titles.json").unlink()
    result = run_report_command()
    assert (result.returncode, manual_project.report["changes"]) == (0, None)
    assert "titles.json: that file no longer exists" in result.stderr
    assert not (manual_project.output_directory / "changes.csv").exists()


def test_page_count_far_below_the_baseline_fails_until_accepted(project):
    project.write_site({f"p{n}.html": build_page(f"Page {n}") for n in range(9)}).audit(
        "--save-baseline", "titles.json"
    )
    for n in range(1, 9):
        (project.site_directory / f"p{n}.html").unlink()
    failed_result = project.audit(*FAIL_ON_NEW_FLAGS)
    assert failed_result.stdout.startswith("No duplicate titles among the crawled pages.")
    assert project.report["failed"] == "fail_on=new: only 1 page was crawled, and the baseline has 9."
    run_suggested_command(project, failed_result)
    assert project.audit(*FAIL_ON_NEW_FLAGS).returncode == 0


def test_an_incomplete_crawl_fails_and_cannot_be_accepted(manual_project):
    failed_result = manual_project.audit("--fail-on", "new", "--max-pages", "4")
    assert (failed_result.returncode, "the crawl is incomplete" in manual_project.report["failed"]) == (1, True)
    assert "--save-baseline" not in failed_result.stdout


def test_failed_run_does_not_overwrite_its_baseline(manual_project):
    flags = (*FAIL_ON_NEW_FLAGS, "--save-baseline", "titles.json")
    manual_project.audit("--save-baseline", "titles.json")
    saved_baseline = (manual_project.path / "titles.json").read_text()
    failed_result = manual_project.write_site(NEW_DUPLICATE_FILES).audit(*flags)
    assert (failed_result.returncode, (manual_project.path / "titles.json").read_text()) == (1, saved_baseline)
    run_suggested_command(manual_project, failed_result)
    assert manual_project.audit(*flags).returncode == 0


def test_report_command_does_not_inherit_save_baseline(manual_project, run_report_command):
    manual_project.audit("--save-baseline", "titles.json")
    (manual_project.path / "titles.json").unlink()
    assert (run_report_command().returncode, (manual_project.path / "titles.json").exists()) == (0, False)


def test_new_group_fails_against_the_default_baseline_until_accepted(manual_project):
    arguments = ("./public", "--fail-on", "new")
    manual_project.run("./public")
    manual_project.write_site(NEW_DUPLICATE_FILES).run("./public")
    run_suggested_command(manual_project, manual_project.run(*arguments))
    assert manual_project.run(*arguments).returncode == 0


def test_each_directory_has_its_own_default_baseline(manual_project):
    manual_project.run("./public")
    manual_project.site_directory.rename(manual_project.path / "other")
    assert manual_project.run("./other", "--fail-on", "new").returncode == 1


def test_config_file_applies_to_crawl_and_report_commands(manual_project, run_report_command):
    config = f'folder = "public"\nout = "audit"\nsite_url = "{PRODUCTION_URL}"\nfail_on = "duplicates"\n'
    (manual_project.path / "titlecrawl.toml").write_text(config)
    assert manual_project.run().returncode == 1
    (manual_project.path / "titlecrawl.toml").write_text(config + 'accept_urls = ["/v1/", "/pricing"]')
    assert run_report_command().returncode == 0
    assert run_report_command("--accept-urls", "/v1/").returncode == 1


def test_a_failed_gate_does_not_create_its_own_baseline(manual_project):
    flags = (*FAIL_ON_NEW_FLAGS, "--save-baseline", "./titles.json", "--overwrite")
    result = manual_project.audit(*flags)
    assert ((manual_project.path / "titles.json").exists(), "Baseline:" in result.stdout) == (False, False)
    run_suggested_command(manual_project, result)
    assert manual_project.audit(*flags).returncode == 0
