"""A failed run preserves existing output, and feed items agree with the final report."""

import os
import signal
import subprocess
import time

from tests.support.commands import (
    PROJECT_ROOT,
    build_environment,
    get_executable_path,
    read_directory_files,
    run_scrapy,
)
from tests.support.server import add_home_page, build_canonical_link, build_page, build_text_response, build_tree_site

BOT_CHECK_PAGE = build_page("Just a moment...", body="Checking your browser before you go on.")
NOINDEX_TAG = '<meta name="robots" content="noindex">'


def test_overwrite_keeps_the_previous_crawl_on_an_interstitial(site, run_crawl):
    site |= add_home_page({"/a": build_page("T"), "/b": build_page("T")})
    output_directory = run_crawl().output_directory
    original_files = read_directory_files(output_directory)
    site["/"] = BOT_CHECK_PAGE
    run_crawl(out=output_directory, overwrite="true").assert_rejected()
    assert read_directory_files(output_directory) == original_files


def test_overwrite_keeps_the_previous_crawl_on_a_component_error(site, run_crawl_with_settings):
    site["/"] = build_page("Home")
    output_directory = run_crawl_with_settings().output_directory
    original_files = read_directory_files(output_directory)
    source = "class Broken:\n def __init__(self): raise RuntimeError('injected')"
    run = run_crawl_with_settings(source, ITEM_PIPELINES={"custom.Broken": 300}, out=output_directory, overwrite="true")
    assert (run.exit_code, "injected" in run.console_output) == (1, True)
    assert read_directory_files(output_directory) == original_files


def test_overwrite_keeps_the_previous_crawl_after_a_kill_and_a_failure(site, start_crawl, run_crawl):
    site |= build_tree_site(20)
    output_directory = run_crawl().output_directory
    original_files = read_directory_files(output_directory)
    site |= build_tree_site(2000, delay=0.1)
    killed_run = start_crawl(out=output_directory, overwrite="true")
    site.wait_for_requests(len(site.requests) + 20)
    killed_run.process.kill()
    killed_run.wait()
    site["/"] = build_text_response("", 404)
    run_crawl(out=output_directory, overwrite="true").assert_rejected("404")
    assert read_directory_files(output_directory) == original_files


def test_interrupted_overwrite_keeps_the_previous_crawl_until_resumed(site, start_crawl, run_crawl):
    site |= build_tree_site(20)
    output_directory = run_crawl().output_directory
    original_files = read_directory_files(output_directory)
    site |= build_tree_site(150, delay=0.02)
    interrupted_run = start_crawl(out=output_directory, overwrite="true", concurrency=1)
    site.wait_for_requests(len(site.requests) + 10)
    interrupted_run.process.send_signal(signal.SIGINT)
    interrupted_run.wait().assert_rejected("keeps its previous crawl")
    assert original_files.items() < read_directory_files(output_directory).items()
    assert run_crawl(resume=output_directory).report["pages"] == 150
    assert sorted(file.name for file in output_directory.iterdir()) == sorted(original_files)


def test_foreign_files_in_the_output_directory_are_preserved(site, run_crawl, tmp_path):
    (output_directory := tmp_path / "artifacts").mkdir()
    (output_directory / "junit.xml").write_text("from another program")
    run_crawl(out=output_directory).assert_rejected("404")
    site["/"] = build_page("Home")
    assert run_crawl(out=output_directory).exit_code == 0
    assert (output_directory / "junit.xml").read_text() == "from another program"


def test_closed_feed_pipe_affects_neither_report_nor_exit_code(site, tmp_path):
    site |= build_tree_site(200)
    read_fd, write_fd = os.pipe()
    os.close(read_fd)
    command = [
        get_executable_path("scrapy"),
        "crawl",
        "titles",
        "-a",
        f"url={site.url}",
        "-a",
        f"out={tmp_path}",
        "-o",
        "-:csv",
    ]
    assert (
        subprocess.run(command, cwd=PROJECT_ROOT, env=build_environment(), stdout=write_fd, stderr=write_fd).returncode
        == 0
    )
    os.close(write_fd)
    assert (tmp_path / "report.json").exists()


def test_feed_on_stdout_escapes_control_characters(site, tmp_path):
    site["/"] = build_page("A \x1b[2J \x9b2J é")
    result = run_scrapy("crawl", "titles", "-a", f"url={site.url}", "-a", f"out={tmp_path}", "-o", "-:csv")
    assert r"A \u001b[2J \u009b2J é" in result.stdout
    assert len(result.stdout.splitlines()) == 2


def test_feed_error_fails_the_run_but_the_report_is_written(site, run_crawl_with_settings, tmp_path):
    site |= build_tree_site(30)
    source = """
        from scrapy.exporters import JsonLinesItemExporter

        class DiskFullExporter(JsonLinesItemExporter):
            def export_item(self, item):
                raise OSError("No space left on device")
    """
    run = run_crawl_with_settings(source, FEED_EXPORTERS={"jsonl": "custom.DiskFullExporter"})
    run.assert_rejected("feed could not be written", "No space")
    assert run.report["pages"] >= 1


def test_unsupported_feed_uri_is_rejected_before_any_request(site, tmp_path):
    result = run_scrapy("crawl", "titles", "-a", f"url={site.url}", "-a", f"out={tmp_path}", "-o", "nowhere://x/a.csv")
    assert (result.returncode, site.requests) == (1, [])
    assert "feed could not be written" in result.stderr


def test_error_on_a_feedback_url_is_not_reported_as_a_feed_error(site, run_crawl_with_settings):
    site |= add_home_page({"/feedback/failing": build_page("F", "/b"), "/a": build_page("A")})
    run = run_crawl_with_settings(ITEM_PIPELINES={"tests.support.components.FailingComponent": 90})
    assert run.report.unchecked["/feedback/failing"] == "error"
    assert "Internal error" in run.console_output.splitlines()[-1]


def test_feed_has_the_minimum_depth_regardless_of_response_order(site, run_crawl):
    site |= add_home_page(
        {"/slow": lambda request: time.sleep(1) or build_page("Slow", "/end"), "/quick": build_page("Quick", "/next")}
    )
    site |= {"/next": build_page("Next", "/end"), "/end": build_page("End")}
    item = run_crawl().items["/end"]
    assert (item["depth"], item["found_on"]) == (2, "/slow")


def test_feed_exports_an_aliased_page_once_at_its_reported_url(site, run_crawl):
    site |= add_home_page({"/d/index.html": build_page("D", "/next")}) | {
        "/next": build_page("Next", "/d/"),
        "/d/": build_page("D", "/next"),
    }
    run = run_crawl()
    assert (set(run.titles), run.report.aliases) == ({"/", "/d/", "/next"}, {"/d/index.html": "/d/"})


def test_feed_indexability_matches_the_report(site, run_crawl):
    site |= add_home_page(
        {
            "/a": build_page("A", head=build_canonical_link("/b")),
            "/b": build_page("A"),
            "/c": build_page("C", head=NOINDEX_TAG),
        }
    )
    assert {url for url, item in run_crawl().items.items() if item["indexable"]} == {"/", "/b"}
    staging_run = run_crawl(staging="true")
    assert {url for url, item in staging_run.items.items() if item["indexable"]} == {"/", "/b", "/c"}


def test_crawl_trap_warning_is_printed_unless_quiet(site, run_crawl_with_settings):
    site |= add_home_page({}, "/loop/")
    site.default_response = lambda request: (
        build_page("Oops", "more/", "again/") if "/loop/" in request.target else build_text_response("", 404)
    )
    options = {"TITLECRAWL_TRAP_PAGES": 60, "rate": 50, "max_pages": 80}
    assert "crawler trap at /loop/" in run_crawl_with_settings(**options).console_output
    assert "queued" not in run_crawl_with_settings(quiet="true", **options).console_output
