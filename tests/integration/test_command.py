"""The `titlecrawl` command, its feeds and its console."""

import csv
import json
import os
import pty
import subprocess
from pathlib import Path

import pytest

from tests.support.commands import build_environment, get_executable_path, run_titlecrawl
from tests.support.server import add_home_page, build_page, build_tree_site

UNSAFE_TITLE = "=1+1 茶 [bold]x[/no] \x1b[2J"


@pytest.fixture
def run_command(site, tmp_path):
    site |= add_home_page(dict.fromkeys(["/a", "/b"], build_page(UNSAFE_TITLE, body=f"<h1>{UNSAFE_TITLE}</h1>")))
    return lambda *arguments, **options: run_titlecrawl(*arguments, cwd=tmp_path, **options)


def read_csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_exit_code_distinguishes_success_violation_and_error(site, run_command):
    assert run_command(site.url).returncode == 0
    assert run_command(site.url, "--fail-on", "duplicates").returncode == 1
    for arguments in (
        [site.url + "gone"],
        [site.url, "--max-pages", "many"],
        [site.url, "--nope"],
        [],
        ["report", "nowhere"],
    ):
        result = run_command(*arguments)
        assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (2, "", 1)


def test_help_lists_the_options(run_command):
    assert "--max-pages" in run_command("--help").stdout


def test_site_text_is_escaped_in_console_and_csv(site, run_command, tmp_path):
    result = run_command(site.url, "--out", "out", "-O", "feed.csv", "-O", "feed.json")
    assert "[bold]x[/no]" in result.stdout
    assert "\x1b" not in result.stdout
    assert UNSAFE_TITLE in {item["title"] for item in json.loads((tmp_path / "feed.json").read_bytes())}
    feed = read_csv_rows(tmp_path / "feed.csv")
    assert list(feed[0])[:3] == ["url", "title", "h1"]
    assert {row["title"] for row in feed} == {"Home", f"'{UNSAFE_TITLE}"}
    for name in ("duplicates.csv", "issues.csv", "pages.csv"):
        assert (tmp_path / "out" / name).read_bytes().startswith(b"\xef\xbb\xbfAddress,Title 1,Occurrences,")
        assert f"'{UNSAFE_TITLE}" in {row["Title 1"] for row in read_csv_rows(tmp_path / "out" / name)}


def test_feed_on_stdout_moves_the_summary_to_stderr(site, run_command):
    result = run_command(site.url, "-o", "-:jsonl")
    assert len([json.loads(line) for line in result.stdout.splitlines()]) == 3
    assert "Report:" in result.stderr


@pytest.mark.parametrize("feed", ["file/items.csv", "items.nope", "/dev/full:jsonl"])
def test_unwritable_feed_fails_the_run(site, run_command, tmp_path, feed):
    if feed.startswith("/dev/") and not Path("/dev/full").exists():
        feed = "file/items.jsonl"
    (tmp_path / "file").touch()
    assert run_command(site.url, "-O", feed).returncode == 2


def test_the_default_baseline_is_the_last_crawl_that_passed(site, run_command):
    assert run_command(site.url).returncode == 0
    assert run_command(site.url, "--fail-on", "new").returncode == 0
    site |= add_home_page(
        {"/a": build_page("A"), "/b": build_page("B"), "/c": build_page("Fresh"), "/d": build_page("Fresh")}
    )
    for _ in range(2):
        result = run_command(site.url, "--fail-on", "new")
        assert (result.returncode, "1 new or grown, 1 fixed" in result.stdout) == (1, True)


def test_unlinked_baseline_duplicate_is_rechecked(site, run_command):
    run_command(site.url, "--out", "before")
    site["/"] = build_page("Home", "/a")
    assert "0 fixed, 0 unchanged, 1 not rechecked" in run_command(site.url, "--baseline", "before").stdout
    del site["/b"]
    assert "1 fixed" in run_command(site.url, "--baseline", "before").stdout


def test_report_command_sends_no_request(site, run_command, tmp_path):
    run_command(site.url, "--out", "out")
    report, request_count = (tmp_path / "out/report.json").read_text(), len(site.requests)
    (tmp_path / "out/report.json").unlink()
    assert run_command("report", "out").returncode == 0
    assert (tmp_path / "out/report.json").read_text() == report
    (tmp_path / "accept.txt").write_text(UNSAFE_TITLE)
    assert run_command("report", "out", "--fail-on", "duplicates").returncode == 1
    assert run_command("report", "out", "--fail-on", "duplicates", "--accept", "accept.txt").returncode == 0
    assert len(site.requests) == request_count


def test_default_crawl_imports_neither_playwright_nor_redis(site, run_command):
    import_log = run_command(site.url, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "selectolax" in import_log
    assert "playwright" not in import_log
    assert "redis" not in import_log


def test_terminal_shows_a_progress_line(site, tmp_path):
    site |= build_tree_site(30)
    master_fd, slave_fd = pty.openpty()
    command = [get_executable_path("titlecrawl"), site.url, "--rate", "15"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=slave_fd, stderr=slave_fd, env=build_environment({"TERM": "xterm"})
    ):
        output = b""
        while b"Report:" not in output:
            output += os.read(master_fd, 4096)
    assert b"pages crawled" in output
    assert b"queued" in output
    os.close(master_fd)
    os.close(slave_fd)


@pytest.mark.parametrize(("flags", "exit_code"), [((), 0), (("--fail-on", "duplicates"), 1), (("--nope",), 2)])
def test_closed_pipe_does_not_change_the_exit_code(site, run_command, tmp_path, flags, exit_code):
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    for command_arguments in ([site.url, "--out", "out"], ["report", "out"]):
        command = [get_executable_path("titlecrawl"), *command_arguments, *flags]
        result = subprocess.run(command, cwd=tmp_path, stdout=write_fd, stderr=write_fd, env=build_environment())
        assert result.returncode == exit_code
    os.close(write_fd)


def test_package_runs_as_a_module(tmp_path):
    result = subprocess.run(
        [get_executable_path("python"), "-m", "titlecrawl", "./none"], cwd=tmp_path, capture_output=True
    )
    assert (result.returncode, b"not a directory" in result.stderr) == (2, True)
