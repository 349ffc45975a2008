"""`titlecrawl.scan()`."""

import asyncio
import dataclasses
import subprocess
import sys

import pytest

import titlecrawl
from tests.support.projects import PRODUCTION_URL
from tests.support.server import add_home_page, build_page, build_text_response


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def assert_matches_json(actual, expected):
    if dataclasses.is_dataclass(actual):
        for name, value in expected.items():
            assert_matches_json(getattr(actual, name), value)
    elif isinstance(expected, list):
        for pair in zip(actual, expected, strict=True):
            assert_matches_json(*pair)
    else:
        assert actual == expected


def test_result_has_an_attribute_for_every_report_key(manual_project):
    titlecrawl.scan(manual_project.site_directory, save_baseline="titles.json")
    extra_files = {
        "v3/faq/index.html": build_page(
            "Questions", body="<h1>Third</h1>", head="<meta name=description content=Same>"
        ),
        "v4/faq/index.html": build_page(
            "Questions!", body="<h1>Third</h1><p>Else</p>", head="<meta name=description content=Same>"
        ),
        "draft.html": build_page("Questions", head="<meta name=robots content=noindex>"),
        "copy.html": build_page("Questions", body="<h1>Questions on version one</h1>"),
    }
    (manual_project.path / "accept.txt").write_text("No such title")
    options = {
        "out": manual_project.output_directory,
        "baseline": "titles.json",
        "fail_on": ["new"],
        "accept": "accept.txt",
    }
    report = titlecrawl.scan(manual_project.write_site(extra_files).site_directory, **options)
    assert report.duplicates[1].urls == [PRODUCTION_URL + "install/", PRODUCTION_URL + "pricing"]
    assert report.fixes[0].edits[0].url.startswith(PRODUCTION_URL)
    assert (report.failed, report.changes.new) == (
        "fail_on=new: 1 new or grown duplicate group.",
        [report.duplicates[0].id],
    )
    assert_matches_json(report, manual_project.report)


def test_scan_runs_in_an_event_loop_and_writes_no_file(site, tmp_path):
    async def scan_in_event_loop():
        return titlecrawl.scan(site.url, exclude=["/b", "/c"], sitemaps=False)

    site |= add_home_page({f"/{name}": build_page("Same", body=name) for name in "abc"})
    assert asyncio.run(scan_in_event_loop()).duplicates == []
    assert list(tmp_path.iterdir()) == []


def test_incomplete_crawl_emits_a_warning(manual_project):
    with pytest.warns(UserWarning, match="incomplete"):
        assert not titlecrawl.scan("./public", max_pages=1).duplicates


def test_failed_crawl_and_unknown_option_raise_cannot_audit(site):
    with pytest.raises(titlecrawl.CannotAudit, match=r"^No page was crawled.*404"):
        titlecrawl.scan(site.url)
    with pytest.raises(titlecrawl.CannotAudit, match="Did you mean max_pages"):
        titlecrawl.scan(site.url, max_page=1)


def test_password_is_sent_to_the_site_but_not_on_a_command_line(site, monkeypatch):
    site["/"] = lambda request: (
        build_page("Home")
        if request.headers["Authorization"] == "Basic dTpodW50ZXIyMg=="
        else build_text_response("no", 401)
    )
    commands, original_run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda command, **options: commands.append(command) or original_run(command, **options)
    )
    assert titlecrawl.scan(site.url.replace("//", "//u:hunter22@")).pages == 1
    assert commands
    assert "hunter22" not in str(commands)


def test_package_import_loads_only_the_error_module():
    script = (
        "import sys, titlecrawl; print(*(name for name in sys.modules if name.startswith(('titlecrawl', 'scrapy'))))"
    )
    module_names = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert sorted(module_names) == ["titlecrawl", "titlecrawl.core", "titlecrawl.core.errors"]
