"""The CSV files and the exports."""

import zipfile
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from tests.support.commands import PROJECT_ROOT
from tests.support.projects import PRODUCTION_URL
from tests.support.server import build_page
from titlecrawl.audit.title_width import estimate_pixel_width
from titlecrawl.report import html, json
from titlecrawl.report.exports import workbook

COMMON_COLUMNS = "Address,Title 1,Occurrences,Title 1 Length,Title 1 Pixel Width,Indexability,Indexability Status"
COLUMNS = {
    "actions.csv": "Address,Action,To,Title 1,Fix ID,Fix,New Title Pixel Width",
    "changes.csv": "Address,Group,Before,After,Change,Harm",
    "duplicates.csv": f"{COMMON_COLUMNS},Group,Cause,Fix,Keep,H1,Suggested Title,Accepted,Change,Action,Fix ID",
    "issues.csv": f"{COMMON_COLUMNS},Check,H1,Fix",
    "pages.csv": f"{COMMON_COLUMNS},H1,Description,Canonical,Language,Depth,Found On,Rendered,Group,Checks",
    "unchecked.csv": "Address,Reason,Status Code,Detail,Found On,Inlinks,Linked From",
}
ALL_EXPORTS = ("--export", "junit,markdown,xlsx")
MARKUP_TITLES = [
    '=HYPERLINK("http://x.test")',
    "<r><t>rich</t></r>",
    "`` <img src=x> [a](http://x.test) | @team ]]> `",
    "bell \x07 \uffff",
]


def read_sheets(path):
    """Return the rows of each sheet in the workbook at `path`, keyed by sheet name."""
    with zipfile.ZipFile(path) as workbook_file:
        names = [
            sheet.get("name")
            for sheet in ElementTree.fromstring(workbook_file.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        ]
        trees = [
            ElementTree.fromstring(workbook_file.read(f"xl/worksheets/sheet{index + 1}.xml"))
            for index in range(len(names))
        ]
    assert not any(tree.findall(f".//{{*}}{tag}") for tree in trees for tag in ("f", "hyperlink"))
    return {
        name: [["".join(cell.itertext()) for cell in row] for row in tree.iterfind(".//{*}row")]
        for name, tree in zip(names, trees, strict=True)
    }


def read_junit_outcomes(path):
    suite = ElementTree.parse(path).find("testsuite")
    outcomes = {case.get("name"): next((child.tag for child in case), "passed") for case in suite}
    expected_totals = [len(outcomes), *(list(outcomes.values()).count(kind) for kind in ("failure", "skipped"))]
    assert [int(suite.get(name)) for name in ("tests", "failures", "skipped")] == expected_totals
    return outcomes


def test_csv_files_have_expected_columns_and_match_report_json(manual_project):
    manual_project.audit("--save-baseline", "titles.json")
    manual_project.write_site({"v1/faq/index.html": build_page("Old questions")}).audit("--baseline", "titles.json")
    headers = {file.name: file.read_text().splitlines()[0] for file in manual_project.output_directory.glob("*.csv")}
    assert headers == {name: f"\ufeff{columns},Clicks,Impressions" for name, columns in COLUMNS.items()}
    report = manual_project.report
    (group,) = report["duplicates"]
    members = [
        [row[name] for name in ("Address", "Occurrences", "Group", "Cause", "Change")]
        for row in manual_project.read_csv_rows("duplicates.csv")
    ]
    assert members == [[url, "2", group["id"], group["cause"], "unchanged"] for url in group["urls"]]
    edits = [
        (edit["url"], fix["action"], edit["to"] or "", fix["id"]) for fix in report["fixes"] for edit in fix["edits"]
    ]
    assert [
        (row["Address"], row["Action"], row["To"], row["Fix ID"]) for row in manual_project.read_csv_rows("actions.csv")
    ] == edits
    for row in manual_project.read_csv_rows("actions.csv"):
        has_proposal = row["Action"] == "retitle" and row["To"]
        assert row["New Title Pixel Width"] == (str(estimate_pixel_width(row["To"])) if has_proposal else "")
        assert "For example" not in row["Fix"]
    suggested_titles = {
        row["Address"]: row["Suggested Title"]
        for row in manual_project.read_csv_rows("duplicates.csv")
        if row["Action"]
    }
    assert suggested_titles == {url: title for url, _, title, _ in edits} != {}
    assert [
        {"check": row["Check"], "url": row["Address"]} for row in manual_project.read_csv_rows("issues.csv")
    ] == report["issues"]
    assert len(manual_project.read_csv_rows("pages.csv")) == report["pages"]
    (broken_link,) = manual_project.read_csv_rows("unchecked.csv")
    assert (broken_link["Status Code"], broken_link["Inlinks"], broken_link["Linked From"].split()) == (
        "404",
        "2",
        [PRODUCTION_URL, PRODUCTION_URL + "install/"],
    )
    page_changes = [
        (row["Address"], row["Before"], row["After"], row["Change"])
        for row in manual_project.read_csv_rows("changes.csv")
    ]
    assert (PRODUCTION_URL + "v1/faq/", "Questions", "Old questions", "retitled") in page_changes


@pytest.mark.parametrize(
    ("renderer", "function_name", "name"),
    [
        (html, "write_html", "report.html"),
        (json, "write_json", "report.json"),
        (workbook, "write_workbook", "report.xlsx"),
    ],
)
def test_renderer_error_affects_only_its_own_file(
    manual_project, run_report_command, monkeypatch, renderer, function_name, name
):
    def raise_error(audit, file):
        file.write("half")
        raise KeyError("a bug")

    manual_project.audit(*ALL_EXPORTS)
    all_file_names = {file.name for file in manual_project.output_directory.iterdir()}
    monkeypatch.setattr(renderer, function_name, raise_error)
    result = run_report_command("--save-baseline", "titles.json")
    assert (result.returncode, name in result.stderr, "4 pages share 2 titles" in result.stdout) == (2, True, True)
    assert {file.name for file in manual_project.output_directory.iterdir()} == all_file_names - {name}
    assert (manual_project.path / "titles.json").exists()


def test_exports_of_a_previous_report_are_removed(manual_project, run_report_command):
    manual_project.audit(*ALL_EXPORTS)
    run_report_command("--export", "junit")
    assert [
        (manual_project.output_directory / name).exists() for name in ("junit.xml", "summary.md", "report.xlsx")
    ] == [True, False, False]


def test_unrelated_file_with_an_export_name_is_preserved(manual_project):
    manual_project.output_directory.mkdir()
    (manual_project.output_directory / "junit.xml").write_text("other tests")
    manual_project.audit()
    assert (manual_project.output_directory / "junit.xml").read_text() == "other tests"


def test_junit_outcomes_follow_fail_on(manual_project, run_report_command):
    manual_project.audit("--export", "junit", "--accept-urls", "/v1/")
    coverage_outcome = {"The crawl is complete": "passed"}
    assert read_junit_outcomes(manual_project.output_directory / "junit.xml") == coverage_outcome | {
        "Start here": "failure",
        "Questions": "skipped",
    }
    run_report_command("--fail-on", "missing")
    skipped = {"Start here": "skipped", "Questions": "skipped"}
    assert read_junit_outcomes(manual_project.output_directory / "junit.xml") == coverage_outcome | skipped | {
        "fail_on=missing": "passed"
    }
    manual_project.audit("--export", "junit", "--max-pages", "1")
    assert read_junit_outcomes(manual_project.output_directory / "junit.xml") == {"The crawl is complete": "failure"}


def test_site_text_is_escaped_in_every_export(project):
    escaped = [title.replace("<", "&lt;") for title in MARKUP_TITLES]
    project.write_site(
        {
            f"{side}{index}.html": build_page(title, body=f"<h1>{side} {title}</h1>")
            for index, title in enumerate(escaped)
            for side in "ab"
        }
    )
    assert project.audit(*ALL_EXPORTS, "--fail-on", "duplicates").returncode == 1
    assert {*MARKUP_TITLES[:3], "bell \ufffd \ufffd"} < read_junit_outcomes(
        project.output_directory / "junit.xml"
    ).keys()
    sheets = read_sheets(project.output_directory / "report.xlsx")
    assert list(sheets) == ["Fixes", "Edits", "Groups", "Checks", "Unread", "Verdict"]
    assert set(MARKUP_TITLES[:3]) < {row[1] for row in sheets["Groups"]}
    blocks = MarkdownIt().parse((project.output_directory / "summary.md").read_text())
    spans = [span for block in blocks for span in block.children or ()]
    assert {span.type for span in spans} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert set(MARKUP_TITLES[:3]) < {span.content for span in spans if span.type == "code_inline"}
    assert not any("@" in span.content or "://" in span.content for span in spans if span.type == "text")


def test_sheet_at_row_limit_refers_to_csv_files(manual_project, run_report_command, monkeypatch):
    manual_project.audit()
    monkeypatch.setattr(workbook, "MAX_ROWS", 4)
    run_report_command("--export", "xlsx")
    rows = read_sheets(manual_project.output_directory / "report.xlsx")["Groups"]
    assert (len(rows), "CSV files" in rows[-1][0]) == (4, True)


def test_docs_list_the_columns_of_every_csv_file():
    docs = (PROJECT_ROOT / "docs/output.md").read_text(encoding="utf-8")
    for name, columns in COLUMNS.items():
        assert f"| `{name}` | {columns.replace(COMMON_COLUMNS, '…').replace(',', ', ')} |" in docs
