"""The results of `traffic` and `new_titles` in report.html."""

from tests.support.html_report import build_article, expand_details, read_table_rows, render_reports
from tests.support.in_process import ORIGIN
from tests.support.server import add_home_page

SITE = add_home_page(
    {f"/{name}": build_article("Overview of our workshop tools", name) for name in ("saw", "drill", "file")}
)


def test_fixes_and_groups_show_their_traffic(open_report, tmp_path):
    (tmp_path / "Pages.csv").write_text(f"Page,Clicks,Impressions\n{ORIGIN}/saw,1200,9000\n{ORIGIN}/file,4,1\n")
    page = open_report(render_reports(SITE, traffic=str(tmp_path / "Pages.csv")))
    for selector in (".fixes li", ".group summary"):
        assert "1,204 clicks, 9,001 impressions" in page.locator(selector).first.inner_text()


def test_new_titles_are_listed_as_text_with_problems_first(open_report, tmp_path):
    old_title, new_title = "Overview of our workshop tools", "<b>Saws</b> for the workshop"
    (tmp_path / "titles.csv").write_text(f"URL,Title\n{ORIGIN}/saw,{new_title}\n{ORIGIN}/drill,{old_title}\n")
    page = open_report(render_reports(SITE, new_titles=str(tmp_path / "titles.csv")))
    rows = read_table_rows(expand_details(page.locator("#new-titles")))
    assert [(row[0], row[2], *row[-2:]) for row in rows] == [
        ("/drill", old_title, "/file", "applied"),
        ("/saw", new_title, "", "pending"),
    ]
