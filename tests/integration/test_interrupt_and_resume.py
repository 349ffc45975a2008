"""Interrupting a crawl with a signal, a limit or a resource error, and resuming it."""

import random
import signal
import time

import pytest

from tests.support.server import MockResponse, add_home_page, build_page, build_text_response, build_tree_site


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_signal_writes_a_partial_report_and_prints_the_resume_command(site, start_crawl, signal_number):
    site |= build_tree_site(3000, delay=0.05) | {"/n5": lambda request: time.sleep(25)}
    run = start_crawl()
    site.wait_for_requests(100)
    run.process.send_signal(signal_number)
    report = run.wait().report
    assert (report["complete"], report.unchecked["/n5"], len(run.titles)) == (False, "limit", report["pages"])
    assert f"resume={run.output_directory}" in run.console_output
    assert "Traceback" not in run.console_output


@pytest.mark.parametrize("limit_options", [{"flags": ["-s", "CLOSESPIDER_ITEMCOUNT=20"]}, {"max_pages": 20}])
def test_crawl_stopped_by_a_limit_can_be_resumed(site, run_crawl, limit_options):
    site |= build_tree_site(300)
    first_run = run_crawl(**limit_options)
    assert not first_run.report["complete"]
    run_crawl(resume=first_run.output_directory, scope="prefix").assert_rejected("scope")
    assert len(run_crawl(resume=first_run.output_directory, max_pages=1000).titles) == 300


def test_early_stop_is_not_attributed_to_max_depth(site, run_crawl):
    site |= build_tree_site(300)
    assert "an early stop skipped" in run_crawl(max_depth=9, flags=["-s", "CLOSESPIDER_ITEMCOUNT=20"]).console_output


def test_killed_and_resumed_crawl_matches_an_uninterrupted_crawl(site, start_crawl, run_crawl):
    site |= build_tree_site(1500, delay=0.03)
    rng, output_directory = random.Random(4), None
    for _ in range(3):
        run = start_crawl(resume=output_directory) if output_directory else start_crawl()
        site.wait_for_requests(len(site.requests) + rng.randrange(1, 400))
        run.process.kill()
        output_directory = run.wait().output_directory
    resumed_run, uninterrupted_run = run_crawl(resume=output_directory), run_crawl()
    assert resumed_run.report.data == uninterrupted_run.report.data
    assert resumed_run.items == uninterrupted_run.items


def test_output_directory_is_locked_during_a_crawl(site, start_crawl, run_crawl):
    site |= build_tree_site(3000, delay=0.2)
    first_run = start_crawl()
    site.wait_for_requests(5)
    for options in ({"resume": first_run.output_directory}, {"out": first_run.output_directory, "overwrite": "true"}):
        run_crawl(**options).assert_rejected("Another run")


def test_full_disk_is_reported_and_the_crawl_can_be_resumed(site, run_crawl):
    site |= build_tree_site(3000, delay=0.01)
    file_size_limit = ["bash", "-c", 'ulimit -f 600; exec "$@"', "-"]
    failed_run = run_crawl(wrapper=file_size_limit)
    failed_run.assert_rejected("crawl.db")
    assert "resume" in failed_run.console_output
    report = run_crawl(resume=failed_run.output_directory).report
    assert (report["pages"], report["complete"]) == (3000, True)


def test_resume_requires_the_credentials_again(site, run_crawl):
    site |= add_home_page({"/a": build_page("A")})
    credentials_env = {"TITLECRAWL_AUTH": "user:word"}
    first_run = run_crawl(max_pages=1, env=credentials_env)
    run_crawl(resume=first_run.output_directory).assert_rejected("TITLECRAWL_AUTH")
    assert run_crawl(resume=first_run.output_directory, max_pages=5, env=credentials_env).report["complete"]


def test_resume_retries_only_transient_failures(site, run_crawl):
    transient_failures = {
        "/down": build_text_response("", 500),
        "/dropped": lambda request: None,
        "/private": build_text_response("", 401),
        "/busy": build_text_response("", 408),
    }
    transient_failures |= dict.fromkeys(
        ("/x", "/y"), build_page("Just a moment...", body="Checking your browser before you go on.")
    )
    site |= add_home_page(
        {
            **transient_failures,
            "/gone": build_text_response("", 404),
            **{f"/p{n}": build_page(f"Page {n}") for n in range(12)},
        }
    )
    site |= {"/robots.txt": build_text_response("Sitemap: /map"), "/map": build_text_response("", 500)}
    first_run = run_crawl(flags=["-s", "RETRY_TIMES=0"])
    assert not first_run.report["complete"]
    site |= {path: build_page(path) for path in (*transient_failures, "/gone", "/orphan")} | {
        "/map": build_text_response(site.url + "orphan")
    }
    resumed_run = run_crawl(resume=first_run.output_directory)
    assert (resumed_run.report.unchecked, resumed_run.report["complete"]) == ({"/gone": "status"}, True)
    assert all(resumed_run.titles[path] == path for path in (*transient_failures, "/orphan"))
    assert site.count_requests("/gone") == 1


@pytest.mark.parametrize(
    ("path", "reason", "option"),
    [("/private", "robots", {"robots": "false"}), ("/?add-to-cart=7", "action", {"follow_actions": "true"})],
)
def test_resume_crawls_urls_that_new_options_allow(site, run_crawl, path, reason, option):
    site |= add_home_page({path: build_page("Allowed")}) | {
        "/robots.txt": build_text_response("User-agent: *\nDisallow: /private")
    }
    first_run = run_crawl()
    assert (run_crawl(resume=first_run.output_directory).report.unchecked, site.count_requests(path)) == (
        {path: reason},
        0,
    )
    assert run_crawl(resume=first_run.output_directory, **option).titles[path] == "Allowed"


def test_resume_obtains_the_session_cookies_again(site, run_crawl):
    site["/"] = MockResponse(build_page("Home", "/a", "/b"), headers={"Set-Cookie": "entered=tok-993; Path=/"})
    site.default_response = lambda request: (
        build_page(request.target)
        if request.headers["Cookie"] and len(request.target) == 2
        else build_text_response("", 404)
    )
    first_run = run_crawl(cookies="true", max_pages=1)
    resumed_run = run_crawl(resume=first_run.output_directory, max_pages=10)
    assert set(resumed_run.titles) == {"/", "/a", "/b"}
    assert first_run.find_files_containing("tok-993") == []


def test_failed_resume_leaves_the_crawl_resumable(site, run_crawl):
    site |= build_tree_site(60)
    first_run = run_crawl(max_pages=10)
    run_crawl(resume=first_run.output_directory, baseline="no-such-directory").assert_rejected("no-such-directory")
    assert run_crawl(resume=first_run.output_directory, max_pages=100).report["pages"] == 60


def test_file_descriptor_exhaustion_is_not_reported_as_a_network_error(site, run_crawl):
    site |= add_home_page({f"/p{n}": lambda request: time.sleep(0.5) or build_page(request.target) for n in range(300)})
    run = run_crawl(concurrency=200, wrapper=["bash", "-c", 'ulimit -n 60; exec "$@"', "-"])
    assert "ulimit -n" in run.console_output or run.report["pages"] == 301
    assert "network" not in run.report.unchecked.values()
    assert run_crawl(resume=run.output_directory).report["pages"] == 301


def test_stopped_directory_crawl_reports_unlinked_files_as_unchecked(run_crawl_with_settings, tmp_path):
    (site_directory := tmp_path / "public").mkdir()
    for name in ("index", "a", "b"):
        (site_directory / f"{name}.html").write_text(build_page("Same", body=name))
    first_run = run_crawl_with_settings(folder=site_directory, sitemaps="false", CLOSESPIDER_ITEMCOUNT=1)
    assert (first_run.report["complete"], list(first_run.report.unchecked.values())) == (False, ["limit", "limit"])
    assert run_crawl_with_settings(resume=first_run.output_directory).report["pages"] == 3
