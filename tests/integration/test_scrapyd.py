"""Deploying the project to Scrapyd and running jobs there."""

import json
import re
import shutil
import site as python_site
import subprocess
import sys
import time
import venv
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.support.commands import PROJECT_ROOT, build_environment, find_free_port, get_executable_path
from tests.support.server import add_home_page, build_page, build_text_response


class Scrapyd:
    def __init__(self, port):
        self.base_url = f"http://127.0.0.1:{port}/"

    def get(self, path, **form):
        with build_opener(ProxyHandler({})).open(self.base_url + path, urlencode(form).encode() or None) as response:
            return response.read().decode()

    def run(self, count, **arguments):
        """Schedule `count` concurrent jobs, wait for them, and return their entries from listjobs.json."""
        job_ids = [
            json.loads(self.get("schedule.json", project="titlecrawl", spider="titles", **arguments))["jobid"]
            for _ in range(count)
        ]
        for _ in range(1200):
            finished = [job for job in json.loads(self.get("listjobs.json"))["finished"] if job["id"] in job_ids]
            if len(finished) == count:
                return finished
            time.sleep(0.1)
        raise AssertionError("the jobs did not finish")


def create_dependency_venv(directory):
    """Create a venv in `directory` that can import the dependencies but not titlecrawl, and return its Python."""
    venv.create(directory, symlinks=True)
    (packages,) = directory.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(python_site.getsitepackages()))
    python = directory / "bin/python"
    assert subprocess.run([python, "-c", "import titlecrawl"], cwd=directory, capture_output=True).returncode
    return python


@pytest.fixture
def scrapyd(tmp_path, site):
    port, server_directory, checkout = find_free_port(), tmp_path / "host", tmp_path / "checkout"
    python = create_dependency_venv(server_directory)
    settings = {
        "bind_address": "127.0.0.1",
        "http_port": port,
        "poll_interval": 0.1,
        "items_dir": "items",
        "jobs_dir": "jobs",
    }
    (server_directory / "scrapyd.conf").write_text(
        "[scrapyd]\n" + "".join(f"{name} = {value}\n" for name, value in settings.items())
    )
    shutil.copytree(PROJECT_ROOT / "titlecrawl", checkout / "titlecrawl", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("README.md", "pyproject.toml", "requirements.txt", "setup.py"):
        shutil.copy(PROJECT_ROOT / name, checkout)
    (checkout / "scrapy.cfg").write_text(
        (PROJECT_ROOT / "scrapy.cfg").read_text().replace("localhost:6800", f"127.0.0.1:{port}")
    )
    env = build_environment({"TITLECRAWL_AUTH": "user:hunter22", "TITLECRAWL_SECRET_HOST": site.origin})
    with subprocess.Popen([python, "-m", "scrapyd"], cwd=server_directory, env=env, stdout=sys.stderr) as daemon:
        try:
            client = Scrapyd(port)
            while daemon.poll() is None:
                with suppress(OSError):
                    client.get("daemonstatus.json")
                    break
                time.sleep(0.1)
            result = subprocess.run(
                [get_executable_path("scrapyd-deploy")],
                cwd=checkout,
                env=build_environment(),
                capture_output=True,
                text=True,
            )
            assert '"status": "ok"' in result.stdout, result.stdout + result.stderr
            yield client
        finally:
            daemon.terminate()


def test_scrapyd_jobs_have_separate_outputs_and_send_credentials_only_to_the_secret_host(site, make_site, scrapyd):
    def require_auth(html):
        return lambda request: html if request.headers["Authorization"] else build_text_response("", 401)

    site |= {
        path: require_auth(html) for path, html in add_home_page({"/a": build_page("T"), "/b": build_page("T")}).items()
    }
    jobs = scrapyd.run(2, url=site.url) + scrapyd.run(1, url=site.url)
    for job in jobs:
        log = scrapyd.get(job["log_url"].lstrip("/"))
        html = Path(re.search(r"Report: (.*?\.html)", log)[1])
        assert job["id"] in html.parent.name
        assert "2 pages share 1 title" in html.read_text()
        assert "hunter22" not in log
        assert len(scrapyd.get(job["items_url"].lstrip("/")).splitlines()) == 3
    assert len(json.loads(html.with_name("report.json").read_text())["changes"]["unchanged"]) == 1
    other_site = make_site()
    other_site["/"] = build_page("Home")
    (job,) = scrapyd.run(1, url=other_site.url)
    assert "TITLECRAWL_SECRET_HOST" in scrapyd.get(job["log_url"].lstrip("/"))
    assert {request.headers["Authorization"] for request in other_site.requests} == {None}
