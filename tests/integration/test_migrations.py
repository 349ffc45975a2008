"""An output directory of format 1 or 2 can still be reported, resumed, rechecked and compared with."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from tests.support.commands import read_directory_files, run_titlecrawl
from tests.support.server import build_page
from tests.support.stored_crawls import ORIGIN, get_fixture_directory, serve_site
from titlecrawl.core.errors import CannotAudit
from titlecrawl.store import migrations
from titlecrawl.store.database import FORMAT_VERSION, read_schema


@pytest.fixture(params=[1, 2], ids="format{}".format)
def format_version(request):
    return request.param


@pytest.fixture
def fixture_directory(format_version):
    return get_fixture_directory(format_version)


@pytest.fixture
def original_report(fixture_directory):
    return json.loads((fixture_directory / "finished/report.json").read_text())


@pytest.fixture
def crawl_directory(fixture_directory, tmp_path):
    return shutil.copytree(fixture_directory, tmp_path / "crawls")


def summarize_report(report):
    url_lists = {name: sorted(row["url"] for row in report[name]) for name in ("expected", "aliases", "unchecked")}
    groups = sorted((group["id"], group["urls"], group["cause"]) for group in report["duplicates"])
    return report["pages"], report["complete"], report["sitemap_only"], groups, url_lists


def dump_database(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


def test_regenerated_report_keeps_every_original_key(crawl_directory, original_report, tmp_path):
    assert run_titlecrawl("report", crawl_directory / "finished", cwd=tmp_path).returncode == 0
    report = json.loads((crawl_directory / "finished/report.json").read_text())
    assert (report["format"], summarize_report(report)) == (3, summarize_report(original_report))
    assert {name: type(report[name]) for name in original_report} == {
        name: type(value) for name, value in original_report.items()
    }


def test_a_killed_crawl_is_reported_as_incomplete(crawl_directory, tmp_path):
    run_titlecrawl("report", crawl_directory / "killed", cwd=tmp_path)
    report = json.loads((crawl_directory / "killed/report.json").read_text())
    assert not report["complete"]
    assert (ORIGIN + "/cups", "limit") in [(row["url"], row["reason"]) for row in report["unchecked"]]


def test_killed_crawl_resumes_without_refetching_pages(site, run_crawl, crawl_directory, original_report):
    run = run_crawl(resume=crawl_directory / "killed", env=serve_site(site))
    assert summarize_report(run.report) == summarize_report(original_report)
    assert (len(run.titles), site.count_requests(ORIGIN + "/draft"), site.count_requests(ORIGIN + "/cups")) == (
        original_report["pages"],
        0,
        1,
    )


def test_recheck_does_not_modify_the_original_crawl(
    site, run_crawl, crawl_directory, fixture_directory, original_report
):
    env = serve_site(site)
    site[ORIGIN + "/cups/red"] = build_page("Red cup")
    changes = run_crawl(recheck=crawl_directory / "finished", env=env).report["changes"]
    group_ids = {group["title"]: group["id"] for group in original_report["duplicates"]}
    assert (changes["fixed"], changes["unchanged"]) == ([group_ids["Cup"]], [group_ids["Tea"]])
    assert read_directory_files(crawl_directory) == read_directory_files(fixture_directory)


def test_baseline_comparison_does_not_modify_the_original_crawl(site, run_crawl, crawl_directory, fixture_directory):
    run = run_crawl(url=ORIGIN, baseline=crawl_directory / "finished", fail_on="new", env=serve_site(site))
    assert (run.exit_code, len(run.report["changes"]["unchanged"])) == (0, 2)
    assert read_directory_files(crawl_directory) == read_directory_files(fixture_directory)


@pytest.mark.parametrize("name", ["finished", "killed"])
def test_failed_migration_is_rolled_back(crawl_directory, format_version, monkeypatch, name):
    def migrate_then_fail(db):
        last_migration(db)
        raise sqlite3.OperationalError("database or disk is full")

    last_migration = migrations._MIGRATIONS[FORMAT_VERSION - 1]
    path = crawl_directory / name / "crawl.db"
    original_dump = dump_database(shutil.copytree(path.parent, crawl_directory / "copy") / "crawl.db")
    with monkeypatch.context() as patch:
        patch.setitem(migrations._MIGRATIONS, FORMAT_VERSION - 1, migrate_then_fail)
        with pytest.raises(CannotAudit, match="unchanged"):
            migrations.open_and_migrate(path)
    assert (original_dump[0], dump_database(path)) == (format_version, original_dump)
    migrations.open_and_migrate(path).close()
    assert dump_database(path)[0] == FORMAT_VERSION


def describe_schema(db):
    """Return every table with its columns, and every index with its definition."""
    tables = "SELECT m.name, c.* FROM sqlite_master AS m, pragma_table_info(m.name) AS c ORDER BY m.name, c.cid"
    indexes = "SELECT name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL ORDER BY name"
    columns = [(*row[:5], row[5] or "NULL", row[6]) for row in db.execute(tables)]
    return columns, db.execute(indexes).fetchall()


def test_migrated_crawl_has_the_current_schema_and_content_version_0(crawl_directory):
    with (
        closing(migrations.open_and_migrate(crawl_directory / "finished/crawl.db")) as db,
        closing(sqlite3.connect("")) as expected,
    ):
        expected.executescript(read_schema())
        assert describe_schema(db) == describe_schema(expected)
        assert db.query_column("SELECT DISTINCT content_version FROM pages") == [0]


def test_newer_format_is_rejected(crawl_directory, run_crawl):
    with closing(sqlite3.connect(crawl_directory / "finished/crawl.db")) as db:
        db.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    run_crawl(resume=crawl_directory / "finished").assert_rejected("newer titlecrawl")
