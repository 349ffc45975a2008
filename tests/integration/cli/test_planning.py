"""The options `traffic` and `new_titles`, from a crawl to its report and its recheck."""

import csv
import zipfile

import titlecrawl
from tests.support.audit_sites import build_article, build_site
from tests.support.commands import run_titlecrawl

NEW_TITLE = "Growing quince in the north | Greenhouse"


def read_rows_by_url(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return {row["Address"]: row for row in csv.DictReader(file)}


def test_traffic_and_new_titles_apply_to_a_crawl_its_report_and_its_recheck(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    origin, logout_path = site.origin, "/logout?_wpnonce=0123456789"
    site.update(build_site({"/quince": build_article("Quince"), "/medlar": build_article("Medlar")}))
    site.update({"/old/quince-2": build_article("Quince"), "/new": build_article("New")})
    (tmp_path / "Pages.csv").write_text(
        f"Page,Clicks,Impressions\n{origin}/old/quince-2,40,900\n{origin}{logout_path},1,1\n"
    )
    assert run_titlecrawl(origin, "--traffic", "Pages.csv", "--out", "before", cwd=tmp_path).returncode == 0
    assert not site.count_requests(logout_path)

    (tmp_path / "Pages.csv").unlink()
    (tmp_path / "titles.csv").write_text(f"URL,Title\n{origin}/medlar,{NEW_TITLE}\n{origin}/new,{NEW_TITLE} 2\n")
    options = ("--new-titles", "titles.csv", "--fail-on", "new_titles", "--export", "xlsx")
    process = run_titlecrawl("report", "before", *options, cwd=tmp_path)
    assert process.returncode == 1
    assert "(40 clicks, 900 impressions)" in process.stdout
    assert "(new title: unknown URL)" in process.stdout
    pages = read_rows_by_url(tmp_path / "before/pages.csv")
    assert (pages[f"{origin}/old/quince-2"]["Clicks"], pages[f"{origin}/quince"]["Clicks"]) == ("40", "")
    assert read_rows_by_url(tmp_path / "before/new-titles.csv")[f"{origin}/medlar"]["Status"] == "pending"
    with zipfile.ZipFile(tmp_path / "before/report.xlsx") as workbook:
        assert b'name="New titles"' in workbook.read("xl/workbook.xml")

    site["/medlar"] = build_article("Medlar", title=NEW_TITLE)
    report = titlecrawl.scan(recheck="before", new_titles="titles.csv", out="after")
    assert [row.status for row in report.new_titles] == ["applied", "pending"]
    assert (report.fixes[0].clicks, report.duplicates[0].keep_reason) == (40, "clicks")
