"""The edit results and page changes in report.html, rendered in Chromium."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.audit_sites import build_article, build_site
from tests.support.baseline_crawls import store_crawl
from tests.support.html_report import expand_details, read_table_rows, render_reports
from tests.support.server import build_redirect

MARKUP_TITLE = "</script><img src=x id=injected>"


def test_edit_results_and_page_changes_are_listed(open_report, tmp_path):
    copies = dict.fromkeys(("/quince", "/old/quince", "/older/quince"), build_article("Quince"))
    site = build_site(copies | {f"/blog/{name}": build_article(name) for name in ("Medlar", "Damson")})
    with ThreadPoolExecutor() as pool:  # Playwright runs its event loop in this thread
        baseline = pool.submit(store_crawl, tmp_path / "before", site).result()
    site |= {f"/blog/{name}": build_article(name, title=name) for name in ("Medlar", "Damson")}
    site["/advice/seed"] = build_article("Seed", title=MARKUP_TITLE.replace("<", "&lt;"))
    page = open_report(render_reports(site | {"/old/quince": build_redirect("/", 302)}, baseline))

    different_edits = expand_details(page.locator("#edit-results"), "not as advised")
    assert read_table_rows(different_edits) == [["/old/quince", "Redirect", "http://shop.test/quince", "302 to /"]]
    assert "2 titles under /blog/ lost the site name" in page.locator(".change-summaries li").all_inner_texts()
    retitled_rows = read_table_rows(expand_details(page.locator("#page-changes"), "Retitled"))
    assert retitled_rows[0] == ["/advice/seed", "Advice on seed | Greenhouse", MARKUP_TITLE]
    assert page.locator("#injected").count() == 0

    page.locator("#changes a.harmed").click()
    assert "unrelated" in expand_details(page.locator("#group-results")).inner_text()
