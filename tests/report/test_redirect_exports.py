"""The text of the redirect files, and the redirects that each format omits."""

import csv
import io

import pytest

from tests.support.audit_sites import build_article, build_site, build_sitemap
from tests.support.in_process import InProcessCrawl
from titlecrawl.advice.redirect_exports import REDIRECT_FORMATS, RedirectPlanner
from titlecrawl.report.exports.redirects import write_export
from titlecrawl.report.warnings import format_warning

ORIGIN = "http://shop.test"


def render_export(export):
    file = io.StringIO()
    write_export(export, file)
    return file.getvalue()


def render_redirects(export_name, target_by_source, page_urls=()):
    """Return the redirect file for `target_by_source`. A path stands for its URL on ORIGIN."""

    def to_url(path):
        return ORIGIN + path if path.startswith("/") else path

    redirects = {to_url(source): to_url(target) for source, target in target_by_source.items()}
    planner = RedirectPlanner(redirects, ORIGIN + "/", lambda: [*redirects, *map(to_url, page_urls)], {})
    return render_export(planner.build_export(REDIRECT_FORMATS[export_name]))


def list_rules(text):
    return [line for line in text.splitlines() if not line.startswith(("#", "source,", "RewriteEngine"))]


@pytest.mark.parametrize(
    ("export_name", "source", "target", "expected_rule"),
    [
        ("netlify", "/old/", "/caf%C3%A9", "/old/ /caf%C3%A9 301!"),
        ("netlify", "/Lamp", "/lamp", "/Lamp /lamp 301!"),
        ("netlify", "/p?id=7&a=b", "/seven", "/p id=7 a=b /seven 301!"),
        ("netlify", "http://www.shop.test/a", "/a", "http://www.shop.test/a http://shop.test/a 301!"),
        ("wordpress", "/a(1),b", "/b", '"/a(1),b",/b,0,301'),
        ("wordpress", "/a?p=1", "/a", "/a?p=1,/a,0,301"),
        ("wordpress", "/a", "https://shop.test/b", "/a,https://shop.test/b,0,301"),
    ],
)
def test_rule_syntax(export_name, source, target, expected_rule):
    assert list_rules(render_redirects(export_name, {source: target})) == [expected_rule]


@pytest.mark.parametrize(
    ("export_name", "source", "target", "other_page"),
    [
        *((name, "/#/route", "/a", "/") for name in REDIRECT_FORMATS),
        *((name, "/a/REDACTED0123456789abcde0", "/a", "/") for name in REDIRECT_FORMATS),
        *((name, "/a", "http://shop.test:8080/a", "/") for name in REDIRECT_FORMATS),
        ("nginx", "/a%24", "/a$", "/"),
        ("apache", "/a", "/a?", "/"),
        ("netlify", "/a", "/a/", "/"),
        ("netlify", "/a", "/a?id=1", "/"),
        ("netlify", "/a?page=1", "/a", "/"),
        ("netlify", "/a*", "/b", "/"),
        ("netlify", "/a/:id", "/b", "/"),
        ("netlify", "/a?id=:id", "/b", "/"),
        ("netlify", "/a", "/b", "/a?page=2"),
        ("netlify", "/a?id=1", "/b", "/a/?page=2&id=1"),
        ("wordpress", "/a/", "/a", "/"),
        ("wordpress", "/%C3%89", "/%C3%A9", "/"),
        ("wordpress", "/a", "/b", "/A/"),
        ("wordpress", "/a", "https://shop.test/a", "/"),
        ("wordpress", "http://www.shop.test/a,b;c", "/b", "/"),
    ],
)
def test_unsupported_redirect_becomes_a_comment(export_name, source, target, other_page):
    text = render_redirects(export_name, {source: target}, [other_page])
    assert list_rules(text) == []
    (comment,) = next(csv.reader(text.splitlines()[-1:]))  # one cell, so the WordPress import skips it
    assert comment.startswith("# Not exported: ")


def crawl_copies(**options):
    pages = {path: build_article("Ferns") for path in ("/ferns", "/old/ferns")}
    pages |= {path: build_article("Moss") for path in ("/moss", "/moss/")}
    return InProcessCrawl(build_site(pages | {"/sitemap.xml": build_sitemap("/ferns", "/moss")}), **options)


def test_warning_names_each_file_that_omits_a_redirect():
    crawl = crawl_copies()
    assert crawl.run_audit(export="nginx,apache").warnings == []
    (warning,) = crawl.run_audit(export="nginx,netlify").warnings
    assert warning.code == "redirects_not_exported"
    assert format_warning(warning).startswith("_redirects omits 1 redirect.")


def test_preview_is_exported_with_production_paths():
    audit = crawl_copies(site_url="https://example.com/shop/").run_audit(export="netlify")
    assert list_rules(render_export(audit.redirect_exports["netlify"])) == ["/shop/old/ferns /shop/ferns 301!"]
