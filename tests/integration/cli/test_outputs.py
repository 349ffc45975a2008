"""A run replaces or deletes only files that titlecrawl wrote, and never one of its inputs."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.commands import PROJECT_ROOT, read_directory_files
from tests.support.projects import PRODUCTION_URL
from tests.support.server import build_page
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import EXPORT_FILE_NAMES, Options
from titlecrawl.store.output_checks import check_outputs
from titlecrawl.store.output_directory import OutputDirectory
from titlecrawl.store.output_files import DATABASE_FILE_NAME, REPORT_FILES, is_own_file

ALL_EXPORTS = ("--export", ",".join(EXPORT_FILE_NAMES))
PAGES_CSV = (
    "\ufeffAddress,Title 1,Occurrences,Title 1 Length,Title 1 Pixel Width,Indexability,Indexability Status,"
    "H1,Description,Canonical\r\n"
)


def test_every_written_file_is_recognised(manual_project, run_report_command):
    manual_project.audit("--save-baseline", "titles.json")
    (manual_project.path / "proposed.csv").write_text(f"Address,New Title\n{PRODUCTION_URL}pricing,Pricing\n")
    shutil.copytree(manual_project.output_directory, manual_project.path / "before")
    assert run_report_command(*ALL_EXPORTS, "--baseline", "before", "--new-titles", "proposed.csv").returncode == 0
    assert {path.name: is_own_file(path) for path in manual_project.output_directory.iterdir()} == dict.fromkeys(
        [DATABASE_FILE_NAME, *REPORT_FILES], True
    )
    assert run_report_command("--save-baseline", "titles.json").returncode == 0


@pytest.mark.parametrize("name", ["finished/crawl.db", "finished/report.json", "killed/crawl.db"])
def test_format_1_files_are_recognised(name):
    assert is_own_file(PROJECT_ROOT / "tests/fixtures/format1" / name)


@pytest.mark.parametrize("name", REPORT_FILES)
def test_foreign_file_with_an_output_name_is_rejected(tmp_path, name):
    (tmp_path / name).write_text("Address,Title 1\n")
    with pytest.raises(CannotAudit, match=f"did not write {tmp_path / name}"):
        check_outputs(Options(export=list(EXPORT_FILE_NAMES), baseline="elsewhere", new_titles="elsewhere"), tmp_path)


def test_foreign_database_is_rejected_despite_overwrite(tmp_path):
    with closing(sqlite3.connect(tmp_path / DATABASE_FILE_NAME)) as database:
        database.execute("CREATE TABLE customers (name)")
    with pytest.raises(CannotAudit, match="did not write"):
        OutputDirectory.create_for_crawl(str(tmp_path), "example.com", None, overwrite=True)


@pytest.mark.parametrize("option", ["urls", "accept", "config", "baseline"])
@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_linked_input_is_rejected_as_an_output(tmp_path, option, link):
    (tmp_path / "pages.csv").write_text(PAGES_CSV)
    getattr(tmp_path / "input", link)(tmp_path / "pages.csv")
    check_outputs(Options(), tmp_path)
    options = Options(**{option: str(tmp_path / "input")})
    with pytest.raises(CannotAudit, match=f"run's {option} input"):
        check_outputs(options, tmp_path)
    with pytest.raises(CannotAudit, match=f"feed output would replace {tmp_path / 'input'}"):
        check_outputs(options, None, {tmp_path / "pages.csv": "feed"})


def test_save_baseline_replaces_only_a_baseline(tmp_path):
    shutil.copytree(PROJECT_ROOT / "tests/fixtures/format1/finished", tmp_path / "previous")
    (tmp_path / "package.json").write_text('{"name": "site"}')
    for name in ("package.json", "previous", "previous/report.json", "out/pages.csv", "feed.json"):
        with pytest.raises(CannotAudit, match=name):
            check_outputs(
                Options(save_baseline=str(tmp_path / name)), tmp_path / "out", {tmp_path / "feed.json": "feed"}
            )


def test_urls_file_in_the_output_directory_stops_the_run_before_any_request(site, project):
    site["/"] = build_page("Home")
    (project.path / "pages.csv").write_text(f"Top pages,Clicks\n{site.url},80\n")
    expected_files = read_directory_files(project.path)
    result = project.run("--urls", "pages.csv", "--out", ".")
    assert (result.returncode, str(project.path / "pages.csv") in result.stderr) == (2, True)
    assert (site.requests, read_directory_files(project.path)) == ([], expected_files)


def test_foreign_files_survive_a_report_and_an_overwrite(manual_project, run_report_command):
    manual_project.audit()
    foreign_files = dict.fromkeys((*EXPORT_FILE_NAMES.values(), "changes.csv"), b"from another program")
    for name, content in foreign_files.items():
        (manual_project.output_directory / name).write_bytes(content)
    assert (run_report_command().returncode, manual_project.audit().returncode) == (0, 0)
    result = run_report_command("--export", "junit")
    assert (result.returncode, "junit.xml" in result.stderr) == (2, True)
    assert foreign_files.items() < read_directory_files(manual_project.output_directory).items()


def test_file_created_during_the_crawl_is_kept(site, project):
    def create_file(request):
        (project.output_directory / "issues.csv").write_text("from another program")
        return build_page("Home")

    site["/"] = create_file
    assert project.run(site.url, "--out", "audit").returncode == 2
    assert ((project.output_directory / "issues.csv").read_text(), project.report["pages"]) == (
        "from another program",
        1,
    )
