"""`StaticSite`: URL resolution and detection of the site URL."""

import os
from pathlib import Path

import pytest

from tests.support.projects import PRODUCTION_URL, build_app_shell, build_sitemap
from tests.support.server import build_canonical_link, build_page
from titlecrawl.core.errors import CannotAudit
from titlecrawl.store.static_site import OutsideLinkError, StaticSite


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("", "index.html"),
        ("install/", "install/index.html"),
        ("install?x=1", PRODUCTION_URL + "install/?x=1"),
        ("pricing", "pricing.html"),
        ("pricing.html", "pricing.html"),
        ("pricing/", PRODUCTION_URL + "pricing"),
        ("caf%C3%A9%20menu", "café menu.html"),
        ("lost/", None),
        ("v1/", None),
        ("%00", None),
        ("x" * 5000, None),
    ],
)
def test_urls_resolve_as_on_a_static_host(manual_project, path, expected):
    manual_project.write_site({"café menu.html": build_page("Menu")})
    resolved = StaticSite(str(manual_project.site_directory), PRODUCTION_URL).resolve_url(PRODUCTION_URL + path)
    assert (
        str(resolved.relative_to(manual_project.site_directory)) if isinstance(resolved, Path) else resolved
    ) == expected


def test_paths_and_symlinks_cannot_escape_the_directory(manual_project):
    private_directory = manual_project.path / "public-drafts"
    private_directory.mkdir()
    (private_directory / "index.html").write_text(build_page("Private"))
    (manual_project.site_directory / "out").symlink_to(private_directory)
    (manual_project.site_directory / "leak.html").symlink_to(private_directory / "index.html")
    (manual_project.site_directory / "circle").symlink_to(manual_project.site_directory)
    (manual_project.site_directory / "dangling.html").symlink_to("nowhere")
    (manual_project.site_directory / "latest").symlink_to("v2")
    os.mkfifo(manual_project.site_directory / "pipe.html")
    static_site = StaticSite(str(manual_project.site_directory), PRODUCTION_URL)
    for path in ("..%2Fpublic-drafts/", "%2e%2e%2fpublic-drafts/index.html", "pipe.html", "dangling.html"):
        assert static_site.resolve_url(PRODUCTION_URL + path) is None, path
    for path in ("out/", "out", "out/index.html", "out/missing.html", "leak.html", "leak"):
        with pytest.raises(OutsideLinkError):
            static_site.resolve_url(PRODUCTION_URL + path)
    urls = sorted(url.removeprefix(PRODUCTION_URL) for url in static_site.iter_page_urls())
    pages = ["", "install/", "latest/faq/", "pricing.html", "v1/faq/", "v2/faq/"]
    assert urls == sorted([*pages, "dangling.html", "leak.html", "out/"])


@pytest.mark.parametrize(
    ("files", "path", "expected_name"),
    [
        ({"index.html": build_app_shell("/"), "privacy.html": build_page("Privacy")}, "shop/boots", "index.html"),
        ({"index.html": build_app_shell("/")}, "missing.css", None),
        ({"index.html": build_page("Home"), "200.html": build_app_shell("/")}, "boots/", "200.html"),
        ({"index.html": build_page("Home"), "app/index.html": build_app_shell("/")}, "app/boots", "app/index.html"),
        ({"index.html": build_page("Home"), "app/index.html": build_app_shell("/")}, "boots", None),
    ],
)
def test_a_route_with_no_file_falls_back_to_an_app_shell(project, files, path, expected_name):
    file = StaticSite(str(project.write_site(files).site_directory), PRODUCTION_URL).resolve_url(PRODUCTION_URL + path)
    assert (file and str(file.relative_to(project.site_directory))) == expected_name


@pytest.mark.parametrize(
    ("files", "expected_url"),
    [
        ({}, "http://localhost/"),
        ({"index.html": build_page("Home", head=build_canonical_link("https://a.test/docs"))}, "https://a.test/docs/"),
        ({"b.html": build_page("B", head=build_canonical_link("https://a.test/docs/b"))}, "https://a.test/docs/"),
        ({"sitemap.xml": build_sitemap("https://a.test/x/y/", "https://a.test/x/y/a/")}, "https://a.test/x/y/"),
        (
            {
                "sitemap.xml": build_sitemap("https://a.test/x/en/sitemap.xml", root="sitemapindex", entry="sitemap"),
                "en/sitemap.xml": build_sitemap(),
            },
            "https://a.test/x/",
        ),
        (
            {
                "b.html": build_page("B", head=build_canonical_link("https://other.test/ann/b")),
                "sitemap.xml": build_sitemap("https://a.test/"),
            },
            "https://a.test/",
        ),
        (
            {"b.html": build_page("B", head=build_canonical_link("https://other.test/a-guest-post/"))},
            "http://localhost/",
        ),
        ({"index.html": build_page("Home", "/repo/a/", "/repo/b", "a/", "b", "b.html")}, "http://localhost/repo/"),
        (
            {"sitemap.xml": build_sitemap("https://a.test/lost.xml", root="sitemapindex", entry="sitemap")},
            "https://a.test/",
        ),
        ({"index.html": build_page("Home", "/gone/")}, "http://localhost/"),
        ({"index.html": build_page("Home", "/a/", "/b", "/old/a/")}, "http://localhost/"),
        ({"index.html": build_app_shell("/app/"), "app.js": ""}, "http://localhost/app/"),
    ],
)
def test_site_url_is_inferred_from_the_files(project, files, expected_url):
    project.write_site(
        {"index.html": build_page("Home"), "a/index.html": build_page("A"), "b.html": build_page("B")} | files
    )
    assert StaticSite(str(project.site_directory), None).site_url == expected_url


@pytest.mark.parametrize("files", [{}, {"404.html": build_page("Not found"), "style.css": ""}])
def test_directory_without_pages_is_rejected(project, files):
    with pytest.raises(CannotAudit, match=r"public.*Build the site first"):
        StaticSite(str(project.write_site(files).site_directory), None)


def test_previous_report_in_the_directory_is_not_crawled(project):
    project.write_site(
        {"index.html": build_page("Home"), "reports/a/report.html": build_page("Report"), "reports/a/crawl.db": ""}
    )
    assert list(StaticSite(str(project.site_directory), PRODUCTION_URL).iter_page_urls()) == [PRODUCTION_URL]
