"""Monitoring a directory from the command line and with `scan()`."""

import shlex

import titlecrawl
from tests.support.server import build_page
from titlecrawl.api.results import EditResult, PageChange

FILES = {
    "index.html": build_page("Home", "/a", "/b"),
    "a.html": build_page("Same", body="<h1>Oak desks</h1>"),
    "b.html": build_page("Same", body="<h1>Ash desks</h1>"),
    "unlinked.html": build_page("Unlinked"),
}


def test_a_changed_title_fails_every_run_until_it_is_accepted(project):
    arguments = ("./public", "--fail-on", "title_changed")
    assert "checked nothing" in project.write_site(FILES).run(*arguments).stdout
    project.write_site({"index.html": build_page("Coming soon", "/a", "/b")})
    assert project.run(*arguments).returncode == 1
    result = project.run(*arguments)
    assert (result.returncode, "The home page was retitled from “Home” to “Coming soon”" in result.stdout) == (1, True)
    command = next(line for line in result.stdout.splitlines() if line.startswith("  titlecrawl report"))
    assert project.run(*shlex.split(command)[1:]).returncode == 0
    assert project.run(*arguments).returncode == 0


def test_scan_returns_typed_edit_results_and_page_changes(project):
    project.write_site(FILES).audit()
    project.write_site({"a.html": build_page("Oak desks", body="<h1>Oak desks</h1>")})
    (project.site_directory / "unlinked.html").unlink()
    report = titlecrawl.scan(project.site_directory, baseline=project.output_directory, out=project.path / "after")
    url = f"{report.site}a"
    assert EditResult(url, "retitle", "Oak desks", "applied", "200, title “Oak desks”") in report.edit_results
    assert report.page_changes[0] == PageChange(url, "title_changed", "Same", "Oak desks")
    assert [(change.change, change.before) for change in report.page_changes[1:]] == [("removed", "Unlinked")]
