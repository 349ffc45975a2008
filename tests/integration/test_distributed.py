"""Distributed crawls: several workers that share one job in Redis."""

import asyncio
import json
import signal
import socket
import subprocess
import time
from contextlib import suppress

import pytest
from redis import ConnectionError, Redis

from tests.support.commands import find_free_port, run_titlecrawl
from tests.support.server import (
    MockResponse,
    add_home_page,
    build_page,
    build_redirect,
    build_text_response,
    build_tree_site,
)
from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import Options
from titlecrawl.store import redis_job

PASSWORD = "hunter22"
MAX_REDIS_PORT = 55_000  # a cluster node also listens on its port + 10,000


class RedisServer:
    def __init__(self, program, directory, *arguments):
        self.port = next(port for port in iter(find_free_port, 0) if port < MAX_REDIS_PORT)
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"
        self.client = Redis.from_url(self.url)
        self._command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--dir", directory, *arguments]
        self._command += ["--requirepass", PASSWORD, "--save", "", "--appendonly", "yes"]

    def __enter__(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        while self._process.poll() is None:
            with suppress(ConnectionError):
                self.client.ping()
                return self
            time.sleep(0.02)
        raise AssertionError("redis-server did not start")

    def __exit__(self, *error):
        self._process.terminate()
        self._process.wait()


@pytest.fixture
def redis(redis_server, tmp_path):
    with RedisServer(redis_server, tmp_path) as server:
        yield server


@pytest.fixture
def start_worker(start_crawl, redis):
    return lambda **options: start_crawl(**{"redis": redis.url, "job": "nightly", **options})


def wait_for_report(runs):
    """Wait for all `runs` to succeed, and return the report, which exactly one of them must write."""
    assert [run.wait().exit_code for run in runs] == [0] * len(runs), [run.console_output for run in runs]
    (reporting_run,) = [run for run in runs if (run.output_directory / "report.json").exists()]
    return reporting_run.report


def test_workers_share_the_request_limit_of_a_redirecting_pattern(site, start_worker):
    links = [f"/suosikit/{index}" for index in range(60)]
    site |= build_tree_site(200, delay=0.1) | dict.fromkeys(links, build_redirect("/", 302))
    site["/n199"] = build_page("Last", *links)
    wait_for_report([start_worker() for _ in range(2)])
    assert sum(map(site.count_requests, links)) == 5


def test_three_workers_produce_the_same_report_as_one_process(site, start_worker, run_crawl, redis, tmp_path):
    site |= build_tree_site(900, delay=0.1)
    runs = [start_worker(flags=["-L", "DEBUG"]) for _ in range(3)]
    report = wait_for_report(runs)
    assert sorted(url for run in runs for url in run.titles) == sorted(site)
    assert all(run.titles and not run.find_files_containing(PASSWORD) for run in runs)
    assert max(site.count_requests(path) for path in ("/", "/n1", "/n899")) == 1
    site |= build_tree_site(900)
    assert report.data == run_crawl().report.data
    result = run_titlecrawl("report", "--redis", redis.url, "--job", "nightly", "--out", "fetched", cwd=tmp_path)
    assert "18 pages share 9 titles" in result.stdout
    assert all(redis.client.ttl(key) > 0 for key in redis.client.scan_iter())
    start_worker().wait().assert_rejected("already finished")


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_new_worker_finishes_the_job_of_a_stopped_worker(site, start_worker, signal_number):
    site |= build_tree_site(600, delay=0.05)
    first_run = start_worker()
    site.wait_for_requests(150)
    first_run.process.send_signal(signal_number)
    report = wait_for_report([start_worker()])
    assert (report["pages"], report["complete"]) == (600, True)


def test_anchor_texts_pass_through_the_job_log(site, start_worker):
    bodies = {"/talk/1041": "<h2>Glazing</h2>", "/talk/2077": "<p>Fire slowly.</p>", "/talk/3015": "<p>Wedge it.</p>"}
    site |= {path: build_page("Pottery talk", body=body) for path, body in bodies.items()}
    names = ("Glazing", "Firing", "Wedging")
    site["/"] = build_page(
        "Home", body="".join(f"<a href={path}>{name}</a>" for path, name in zip(bodies, names, strict=True))
    )
    (fix,) = wait_for_report([start_worker()])["fixes"]
    assert [edit["to"] for edit in fix["edits"]] == [f"{name} - Pottery talk" for name in names]


def test_slow_request_is_not_reassigned_to_another_worker(site, start_worker):
    site |= add_home_page({"/slow": lambda request: time.sleep(19) or build_page("Slow")})
    assert wait_for_report([start_worker(), start_worker()])["pages"] == 2
    assert site.count_requests("/slow") == 1


def test_max_pages_and_rate_apply_to_the_whole_job(site, start_worker):
    site |= build_tree_site(300)
    runs = [start_worker(max_pages=40, rate=10) for _ in range(2)]
    assert wait_for_report(runs)["pages"] == sum(len(run.titles) for run in runs) == 40
    assert site.requests[-1].received_at - site.requests[0].received_at >= 0.1 * (len(site.requests) - 5)


def test_retry_after_pauses_every_worker(site, start_worker):
    site |= build_tree_site(400, delay=0.05)
    responses = iter([build_text_response("", 429, Retry_After=4)])
    site["/n250"] = lambda request: next(responses, build_page("Late"))
    assert wait_for_report([start_worker(), start_worker()])["pages"] == 400
    pause_start_time = next(request.received_at for request in site.requests if request.target == "/n250")
    assert not [
        request for request in site.requests if pause_start_time + 2 < request.received_at < pause_start_time + 3.9
    ]


def test_worker_with_different_options_is_rejected(site, start_worker):
    site |= build_tree_site(600, delay=0.2)
    start_worker()
    site.wait_for_requests(3)
    start_worker(exclude="n1").wait().assert_rejected("exclude")


def test_redis_outage_is_retried_until_the_timeout(site, start_worker, redis):
    site |= build_tree_site(900, delay=0.05)
    run = start_worker()
    site.wait_for_requests(100)
    redis.__exit__()
    time.sleep(2)
    redis.__enter__()
    assert (wait_for_report([run])["pages"], len(run.titles)) == (900, 900)
    run = start_worker(job="other", flags=["-s", "TITLECRAWL_REDIS_TIMEOUT=1"])
    site.wait_for_requests(len(site.requests) + 100)
    redis.__exit__()
    run.wait().assert_rejected("Redis")


def test_wrong_redis_url_or_password_is_reported(site, start_worker, redis):
    start_worker(redis=f"redis://127.0.0.1:{find_free_port()}").wait().assert_rejected("Redis", "127.0.0.1")
    run = start_worker(redis=redis.url.replace(PASSWORD, "wrong-word")).wait()
    run.assert_rejected("Redis", "password")
    assert (run.find_files_containing("wrong-word"), site.requests) == ([], [])


def test_worker_connects_to_redis_over_tls(site, start_crawl, redis_server, certificate, tmp_path):
    site["/"], port = build_page("Home"), str(find_free_port())
    tls_flags = [
        "--tls-port",
        port,
        "--tls-cert-file",
        certificate,
        "--tls-key-file",
        certificate,
        "--tls-auth-clients",
        "no",
    ]
    with RedisServer(redis_server, tmp_path, *tls_flags):
        run = start_crawl(redis=f"rediss://:{PASSWORD}@127.0.0.1:{port}?ssl_ca_certs={certificate}", job="secure")
        assert wait_for_report([run])["pages"] == 1


def test_worker_survives_a_redis_failover(site, start_worker, redis):
    site |= build_tree_site(400, delay=0.03)
    run = start_worker()
    site.wait_for_requests(60)
    with socket.socket() as unresponsive_primary:
        unresponsive_primary.bind(("127.0.0.1", 0))
        redis.client.replicaof(*unresponsive_primary.getsockname())
        while "errorstat_READONLY" not in redis.client.info("errorstats") and run.process.poll() is None:
            time.sleep(0.02)
        redis.client.replicaof("NO", "ONE")
    assert (wait_for_report([run])["pages"], len(run.titles)) == (400, 400)


def test_redis_cluster_is_rejected(site, start_crawl, redis_server, tmp_path):
    with RedisServer(redis_server, tmp_path, "--cluster-enabled", "yes") as cluster:
        start_crawl(redis=cluster.url, job="nightly").wait().assert_rejected("cluster")
    assert site.requests == []


def test_unsupported_redis_version_is_rejected(redis, monkeypatch):
    async def join_job():
        job = redis_job.RedisJob(redis.url, "nightly")
        try:
            await job.join(CrawlConfig(Options(url="http://a.test/"), ["http://a.test/"]))
        finally:
            await job.close()

    monkeypatch.setattr(redis_job, "MIN_REDIS_VERSION", (99, 0))
    with pytest.raises(CannotAudit, match=r"is version \d"):
        asyncio.run(join_job())
    assert redis.client.keys() == []


def test_job_in_an_older_format_is_rejected_and_unchanged(site, start_worker, redis):
    job_config = json.dumps({"version": "0.1.0", "options": {"url": site.url}, "starts": [site.url]}).encode()
    redis.client.hset("titlecrawl:{nightly}:job", "plan", job_config)
    start_worker().wait().assert_rejected("format 1", "0.1.0")
    assert (redis.client.hgetall("titlecrawl:{nightly}:job"), site.requests) == ({b"plan": job_config}, [])


def test_late_worker_obtains_the_session_cookies(site, start_worker):
    def require_cookie(handler):
        return lambda request: handler(request) if request.headers["Cookie"] else build_text_response("", 404)

    site |= {path: require_cookie(handler) for path, handler in build_tree_site(300, delay=0.05).items()}
    site["/"] = MockResponse(
        build_page("Home", *(f"/n{n}" for n in range(1, 11))), headers={"Set-Cookie": "entered=1; Path=/"}
    )
    first_run = start_worker(cookies="true")
    site.wait_for_requests(40)
    first_run.process.send_signal(signal.SIGINT)
    first_run.wait()
    report = wait_for_report([start_worker(cookies="true")])
    assert (report["pages"], report.unchecked) == (300, {})


def test_echoed_redis_password_is_redacted_in_redis_and_the_report(site, start_worker, redis, tmp_path):
    site |= add_home_page({f"/{PASSWORD}": build_page(f"Welcome {PASSWORD}")})
    run = start_worker()
    assert wait_for_report([run])["pages"] == 2
    redis_bytes = b"".join(path.read_bytes() for path in (tmp_path / "appendonlydir").iterdir())
    assert (b"Welcome REDACTED" in redis_bytes, PASSWORD.encode() in redis_bytes) == (True, False)
    assert run.find_files_containing(PASSWORD) == []


def test_unfinished_job_does_not_replace_a_crawl(site, start_worker, run_crawl, redis, tmp_path):
    site |= build_tree_site(20)
    previous_run = run_crawl()
    site |= build_tree_site(600, delay=0.05)
    interrupted_run = start_worker()
    site.wait_for_requests(len(site.requests) + 30)
    interrupted_run.process.send_signal(signal.SIGINT)
    interrupted_run.wait()
    arguments = (
        "report",
        "--redis",
        redis.url,
        "--job",
        "nightly",
        "--out",
        previous_run.output_directory,
        "--overwrite",
    )
    result = run_titlecrawl(*arguments, cwd=tmp_path)
    assert (result.returncode, "has not finished" in result.stderr, previous_run.report["pages"]) == (2, True, 20)
    site |= build_tree_site(600)
    wait_for_report([start_worker()])
    assert (run_titlecrawl(*arguments, cwd=tmp_path).returncode, previous_run.report["pages"]) == (0, 600)


def test_workers_crawl_each_traffic_url_once(site, start_worker, tmp_path):
    site.update(build_tree_site(40, delay=0.05) | {"/unlinked": build_page("Landing page")})
    (tmp_path / "Pages.csv").write_text(f"Page,Clicks,Impressions\n{site.origin}/unlinked,9,99\n")
    report = wait_for_report([start_worker(traffic=tmp_path / "Pages.csv") for _ in range(2)])
    assert (report["pages"], report["complete"], site.count_requests("/unlinked")) == (41, True, 1)
