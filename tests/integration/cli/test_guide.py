"""The commands in docs/guide.md, run in order against one site."""

import csv
from zipfile import ZipFile

from tests.support.audit_sites import build_article, build_paragraphs
from tests.support.commands import find_code_blocks, run_shell_command
from tests.support.server import add_home_page, build_page, build_redirect


def test_guide_leads_from_audit_to_monitoring(site, tmp_path):
    audit, prioritise, draft, deploy, verify, monitor = (
        block.replace("example.com", site.url) for block in find_code_blocks("guide.md", "sh")
    )

    def read_columns(file_name, *columns):
        with (tmp_path / file_name).open(encoding="utf-8-sig", newline="") as file:
            return {
                row["Address"].removeprefix(site.origin): tuple(row[column] for column in columns)
                for row in csv.DictReader(file)
            }

    def build_tree_page(title, name):
        return build_page(title, body=f"<h1>{name} trees for small gardens</h1>{build_paragraphs(name, 3)}")

    pages = {"/roses": build_article("Roses"), "/growing-roses": build_article("Roses")}
    site.update(add_home_page(pages | {f"/{name.lower()}": build_tree_page("Shop", name) for name in ("Oak", "Elm")}))
    assert run_shell_command(tmp_path, audit) == 0
    assert read_columns("before/actions.csv", "Action")["/growing-roses"] == ("redirect",)

    with ZipFile(tmp_path / "performance.zip", "w") as archive:
        archive.writestr(
            "Pages.csv", f"Top pages,Clicks,Impressions\n{site.url}growing-roses,40,900\n{site.url}oak,3,70"
        )
    assert run_shell_command(tmp_path, prioritise) == 0
    assert read_columns("before/actions.csv", "Action", "To")["/roses"] == ("redirect", f"{site.url}growing-roses")

    oak_title, elm_title = "Oak trees for small gardens", "Elms that resist disease"
    actions = (tmp_path / "before/actions.csv").read_text(encoding="utf-8")
    (tmp_path / "titles.csv").write_text(actions.replace("Elm trees for small gardens", elm_title), encoding="utf-8")
    assert run_shell_command(tmp_path, draft) == 0
    assert read_columns("before/new-titles.csv", "New Title", "Collides With") == {
        "/oak": (oak_title, ""),
        "/elm": (elm_title, ""),
    }

    assert run_shell_command(tmp_path, deploy) == 0
    assert '"/roses") { return 301 "/growing-roses"; }' in (tmp_path / "before/redirects.nginx.conf").read_text()
    assert (tmp_path / "before/report.xlsx").exists()

    site["/roses"] = build_redirect("/", 302)
    assert run_shell_command(tmp_path, verify) == 1
    site["/roses"] = build_redirect("/growing-roses")
    site.update({"/oak": build_tree_page(oak_title, "Oak"), "/elm": build_tree_page(elm_title, "Elm")})
    assert run_shell_command(tmp_path, verify) == 0
    assert read_columns("after/edit-results.csv", "Status") == {
        "/roses": ("applied",),
        "/oak": ("applied",),
        "/elm": ("different",),
    }
    assert set(read_columns("after/new-titles.csv", "Status").values()) == {("applied",)}
    assert read_columns("after/page-changes.csv", "Clicks", "Impressions")["/oak"] == ("3", "70")

    assert run_shell_command(tmp_path, monitor) == 0
    site["/oak"] = build_tree_page("Coming soon", "Oak")
    assert run_shell_command(tmp_path, monitor) == 1
