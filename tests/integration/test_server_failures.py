"""Retries, rate limits, outages and malformed responses."""

import gzip
import threading
import time

import pytest

from tests.support.server import MockResponse, add_home_page, build_page, build_text_response, build_tree_site


def serve_with_override(site, pages, override):
    """Serve `pages` on `site`, except where `override` returns a response for the request."""
    site.default_response = lambda request: (
        override(request)
        or (pages[request.target](request) if request.target in pages else build_text_response("", 404))
    )


def test_transient_failures_are_retried(site, run_crawl):
    def build_flaky_handler(*failures):
        responses = iter(failures)
        return lambda request: next(responses, build_page(request.target))

    site |= add_home_page(
        {
            "/a": build_flaky_handler(build_text_response("", 500), None),
            "/b": build_flaky_handler(*[build_text_response("", 429)] * 3),
            "/dead": build_text_response("", 500),
        }
    )
    run = run_crawl()
    assert set(run.titles) == {"/", "/a", "/b"}
    assert (run.report.unchecked, run.report["complete"], site.count_requests("/dead")) == (
        {"/dead": "status"},
        False,
        3,
    )


def test_many_500_responses_are_not_treated_as_an_outage(site, run_crawl):
    site |= add_home_page(
        {**{f"/bad{n}": build_text_response("", 500) for n in range(60)}, "/last": build_page("Last")}
    )
    run = run_crawl()
    assert set(run.titles) == {"/", "/last"}
    assert set(run.report.unchecked.values()) == {"status"}


def test_retry_after_pauses_the_whole_site(site, run_crawl):
    serve_with_override(
        site,
        build_tree_site(60),
        lambda request: len(site.requests) == 20 and build_text_response("", 429, Retry_After=2),
    )
    assert len(run_crawl(concurrency=1).titles) == 60
    assert site.requests[20].received_at - site.requests[19].received_at >= 2


def test_retry_after_above_the_limit_stops_the_crawl(site, run_crawl):
    site |= add_home_page({"/a": build_text_response("", 503, Retry_After=86400)})
    run = run_crawl()
    assert not run.report["complete"]
    assert "86,400 s" in run.console_output
    assert "resume" in run.console_output


def test_concurrency_adapts_to_server_capacity(site, run_crawl):
    pages, workers, rejected_requests = build_tree_site(300, delay=0.02), threading.Semaphore(3), []

    def handle_request(request):
        if not workers.acquire(blocking=False):
            rejected_requests.append(request)
            return build_text_response("", 503)
        try:
            return pages[request.target](request) if request.target in pages else build_text_response("", 404)
        finally:
            workers.release()

    site.default_response = handle_request
    assert len(run_crawl().titles) == 300
    assert len(rejected_requests) < 30


@pytest.mark.parametrize(("options", "robots_txt"), [({"rate": 5}, ""), ({}, "User-agent: *\nCrawl-delay: 0.2")])
def test_rate_limit_is_enforced_and_announced(site, run_crawl, options, robots_txt):
    site |= build_tree_site(12) | {"/robots.txt": build_text_response(robots_txt)}
    assert "every 1,000 pages will take 0:03:20" in run_crawl(**options).console_output
    assert site.requests[-1].received_at - site.requests[1].received_at >= 0.2 * (len(site.requests) - 4)


def test_crawl_survives_a_short_outage(site, run_crawl):
    def get_outage_response(request):
        return (
            len(site.requests) > 50
            and request.received_at < site.requests[50].received_at + 4
            and build_text_response("", 502)
        )

    serve_with_override(site, build_tree_site(200), get_outage_response)
    assert run_crawl().report["complete"]


def test_crawl_can_be_resumed_after_a_long_outage(site, make_site, start_crawl, run_crawl):
    site |= build_tree_site(600, delay=0.02)
    first_run = start_crawl(flags=["-s", "TITLECRAWL_OUTAGE_TIMEOUT=2"])
    site.wait_for_requests(100)
    site.close()
    assert not first_run.wait().report["complete"]
    assert "stopped serving" in first_run.console_output
    make_site(port=site.port).update(build_tree_site(600))
    assert len(run_crawl(resume=first_run.output_directory).titles) == 600


def test_malformed_response_affects_only_its_own_url(site, run_crawl):
    def iter_stalled_body():
        yield b"<title>Stalled"
        time.sleep(20)

    def iter_endless_body():
        while True:
            yield b"\0" * 2**16

    site |= add_home_page(
        {
            "/bomb": MockResponse(gzip.compress(b" " * 70 * 2**20, 1), headers={"Content-Encoding": "gzip"}),
            "/nested": build_page("Nested", body="<ul><li>" * 200_000),
            "/stalled": lambda request: MockResponse(iter_stalled_body()),
            "/cut": lambda request: MockResponse(iter([b"<title>Cut"]), headers={"Content-Length": 999}),
            "/cut-gzip": MockResponse(
                gzip.compress(build_page("Cut").encode())[:-30], headers={"Content-Encoding": "gzip"}
            ),
            "/endless": lambda request: MockResponse(iter_endless_body()),
            "/download": lambda request: MockResponse(iter_endless_body(), content_type="video/mp4"),
            "/big": build_page("Big", body="<p>word</p>" * 300_000),
        }
    )
    run = run_crawl(flags=["-s", "TITLECRAWL_STALL_TIMEOUT=2"])
    assert (run.exit_code, run.titles) == (0, {"/": "Home", "/big": "Big"})
    assert run.report.unchecked == {
        **dict.fromkeys(["/bomb", "/nested", "/endless"], "too_large"),
        **dict.fromkeys(["/stalled", "/cut", "/cut-gzip"], "network"),
    }


def test_url_that_fails_under_concurrency_is_retried_alone(site, run_crawl):
    pages, in_flight = build_tree_site(700, delay=0.05), []

    def handle_request(request):
        in_flight.append(request)
        try:
            response = pages[request.target](request) if request.target in pages else build_text_response("", 404)
            return (
                build_text_response("database is locked", 500)
                if request.target in ("/n71", "/n72") and len(in_flight) > 1
                else response
            )
        finally:
            in_flight.remove(request)

    site.default_response = handle_request
    assert run_crawl().report.unchecked == {}
