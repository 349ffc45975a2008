"""The effect of the `traffic` option on preferred URLs, noindex edits and the order of fixes."""

import pytest

from tests.support.audit_sites import apply_edits, build_article, build_paragraphs, build_site, get_edits
from tests.support.in_process import ORIGIN, InProcessCrawl
from titlecrawl.core.errors import CannotAudit
from titlecrawl.store.traffic import import_traffic

ARTICLE = build_article("Quince")


@pytest.fixture
def audit_with_clicks(tmp_path):
    def build_report(site, clicks_by_path, origin=ORIGIN, **options):
        crawl = InProcessCrawl(site, **options)
        lines = (f"{origin}{path},{clicks},{10 * clicks}\n" for path, clicks in clicks_by_path.items())
        (tmp_path / "Pages.csv").write_text("Page,Clicks,Impressions\n" + "".join(lines))
        import_traffic(crawl.store, str(tmp_path / "Pages.csv"))
        report = crawl.build_report()
        assert InProcessCrawl(apply_edits(site, report), **options).build_report().groups == []
        return report

    return build_report


@pytest.mark.parametrize(
    ("clicked_path", "action"),
    [
        ("/old/quince-2", "redirect"),
        ("/Quince", "redirect"),
        ("/quince?view=grid", "canonical"),
        ("/quince/print", "canonical"),
    ],
)
def test_copy_with_the_most_clicks_is_kept(audit_with_clicks, clicked_path, action):
    site = build_site({"/quince": ARTICLE, clicked_path: ARTICLE})
    assert "/quince" not in get_edits(InProcessCrawl(site).build_report())
    report = audit_with_clicks(site, {"/quince": 2, clicked_path: 40})
    assert get_edits(report) == {"/quince": (action, clicked_path)}
    assert [(group["keep_reason"], group["clicks"]) for group in report["duplicates"]] == [("clicks", 42)]


def test_home_page_is_kept_whatever_its_clicks(audit_with_clicks):
    site = build_site({"/welcome": ""})
    site["/welcome"] = site["/"]
    assert audit_with_clicks(site, {"/welcome": 40})["duplicates"][0]["keep"] == "/"


@pytest.mark.parametrize("clicked_path", ["/excerpt", "/quince?view=short"])
def test_clicks_do_not_replace_a_proof(audit_with_clicks, clicked_path):
    site = build_site({"/quince": build_article("Quince", body=build_paragraphs("Quince", 4)), clicked_path: ARTICLE})
    assert {action for action, _ in get_edits(audit_with_clicks(site, {clicked_path: 40})).values()} == {"retitle"}


def test_page_with_clicks_gets_no_noindex(audit_with_clicks):
    form = '<form method="post"><input name="name"><input name="email"><textarea name="text"></textarea></form>'
    site = build_site({"/quince": ARTICLE, "/quince/reply": build_article("Quince", after_body=form)})
    assert get_edits(InProcessCrawl(site).build_report()) == {"/quince/reply": ("noindex", None)}
    edits = get_edits(audit_with_clicks(site, {"/quince": 9, "/quince/reply": 1}))
    assert "noindex" not in {action for action, _ in edits.values()}


def test_fixes_are_ordered_by_the_impressions_of_pages_fragments_and_aliases(audit_with_clicks):
    archives = {f"/tag/{name}": build_article(name, title="Archive") for name in ("Ash", "Elm", "Fir")}
    site = build_site({**archives, "/quince": ARTICLE, "/old/quince-2": ARTICLE})
    assert [(fix["action"], fix["clicks"]) for fix in InProcessCrawl(site).build_report()["fixes"]] == [
        ("retitle", None),
        ("redirect", None),
    ]
    report = audit_with_clicks(site, {"/quince": 1, "/quince#care": 2, "/quince?utm_source=mail": 4})
    assert [(fix["action"], fix["impressions"]) for fix in report["fixes"]] == [("redirect", 70), ("retitle", 0)]


def test_export_for_another_site_needs_site_url(audit_with_clicks):
    site, origin = build_site({"/quince": ARTICLE, "/old/quince-2": ARTICLE}), "https://greenhouse.example"
    with pytest.raises(CannotAudit, match=f"is for {origin}.*site_url"):
        audit_with_clicks(site, {"/quince": 3}, origin)
    assert audit_with_clicks(site, {"/quince": 3}, origin, site_url=origin)["duplicates"][0]["clicks"] == 3
