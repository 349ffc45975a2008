"""Auditing a directory of built HTML with the `titlecrawl` command."""

import titlecrawl
from tests.support.projects import PRODUCTION_URL, build_app_shell, build_sitemap
from tests.support.server import build_canonical_link, build_page


def test_symlink_outside_the_directory_makes_the_crawl_incomplete(project):
    project.write_site({"index.html": build_page("Home"), "../docs/a.html": build_page("A"), "../logo.png": ""})
    (project.site_directory / "docs").symlink_to("../docs")
    (project.site_directory / "logo.png").symlink_to("../logo.png")
    assert project.audit("--fail-on", "duplicates").returncode == 1
    (row,) = project.report["unchecked"]
    assert (row["url"], "symbolic link" in row["detail"]) == ("http://localhost/docs/", True)
    assert project.audit("--fail-on", "duplicates", "--exclude", "/docs/").returncode == 0


def test_every_html_file_is_crawled_once_or_reported_unchecked(project):
    links = [
        "/a/index",
        "/a//",
        "/a/?ref=nav",
        "/%5Bdraft%5D/",
        "/old/index.htm",
        "/notes",
        "/status/404.html",
        "/.env",
    ]
    page_names = ["a/index.html", "a/index.htm", "a/default.html", "[draft]/index.html", "old/index.htm", "notes.html"]
    page_names += ["posts/402.html", "posts/404.html", "status/404.html", ".env.html"]
    error_names = ["404.html", "500.html", "_not-found.html", "de/404.html", "fr/404/index.html"]
    project.write_site(
        {name: build_page("Same", body=f"<h1>{name}</h1>") for name in [*page_names, *error_names, ".tmp/a.html"]}
    )
    project.write_site({"index.html": build_page("Home", *links), "notes": "plain text"})
    project.write_site(
        {"feed/index.html": "<rss><channel><title>Same</title></channel></rss>", "g1.html": "a1b2c3d4e5"}
    )
    project.audit()
    headings = [row["H1"] for row in project.read_csv_rows("pages.csv") if row["Title 1"] != "Home"]
    assert sorted(headings) == sorted(page_names)
    assert [row["url"] for row in project.report["unchecked"]] == ["http://localhost/.tmp/a.html"]
    assert project.report["complete"]


def test_a_feed_served_as_html_is_not_a_page(site):
    site.update({"/": build_page("Blog", "/feed/"), "/feed/": "<rss><channel><title>Blog</title></channel></rss>"})
    report = titlecrawl.scan(site.url)
    assert (report.pages, report.complete) == (1, True)


def test_all_pages_are_crawled_without_network_requests(manual_project, site):
    result = manual_project.audit(env={"http_proxy": site.url, "https_proxy": site.url, "no_proxy": ""})
    report = manual_project.report
    assert (result.returncode, report["site"], report["pages"], report["complete"]) == (0, PRODUCTION_URL, 5, True)
    assert manual_project.groups == [["install/", "pricing"], ["v1/faq/", "v2/faq/"]]
    assert [(row["url"], row["status"]) for row in report["unchecked"]] == [(PRODUCTION_URL + "lost/", 404)]
    assert site.requests == []


def test_redirect_pages_and_absolute_links_create_no_false_duplicates(project):
    def build_redirect_page(target_url):
        refresh_tag = f'<meta http-equiv="refresh" content="0; url={target_url}">'
        return f"<title>{target_url}</title>{build_canonical_link(target_url)}{refresh_tag}"

    project.write_site(
        {
            "index.html": build_page("Blog", PRODUCTION_URL + "posts/", PRODUCTION_URL + "index.xml"),
            "posts/index.html": build_page("Posts", PRODUCTION_URL + "posts/one/", PRODUCTION_URL + "posts/page/1/"),
            "posts/page/1/index.html": build_redirect_page(PRODUCTION_URL + "posts/"),
            "old/index.html": build_redirect_page(PRODUCTION_URL + "posts/"),
            "posts/one/index.html": build_page("Hello", body="<h1>First post</h1>"),
            "posts/two/index.html": build_page("Hello", body="<h1>Second thoughts</h1>"),
            "index.xml": "<rss><channel><title>Blog</title></channel></rss>",
            "sitemap.xml": build_sitemap(
                PRODUCTION_URL, PRODUCTION_URL + "posts/", PRODUCTION_URL + "posts/one/", PRODUCTION_URL + "posts/two/"
            ),
        }
    ).audit()
    assert project.groups == [["posts/one/", "posts/two/"]]
    assert (project.report["pages"], project.report["unchecked"]) == (4, [])


def test_file_and_directory_with_the_same_name_resolve_under_a_base_path(project):
    project.write_site(
        {
            "index.html": build_page("Home", "/shop", "/shop/blog", "/shop/blog/one"),
            "blog.html": build_page("Blog", "/shop/blog/one"),
            "blog/one.html": build_page("Blog", "/shop/blog", body="<h1>One</h1>"),
            "404.html": build_page("Home"),
            "404/index.html": build_page("Home"),
        }
    ).audit()
    assert project.groups == [["blog", "blog/one"]]
    assert (project.report["site"], project.report["unchecked"]) == ("http://localhost/shop/", [])


def test_directory_without_a_home_page_is_crawled(project):
    result = project.write_site({f"en/{name}.html": build_page("Same", body=name) for name in "ab"}).audit()
    assert (result.returncode, project.groups, project.report["unchecked"]) == (0, [["en/a.html", "en/b.html"]], [])


def test_an_app_shell_is_rendered_at_each_of_its_routes(project, browser):
    script = """const route = location.pathname.split('/').pop();
        document.title = route ? 'Product' : 'Shop';
        root.innerHTML = `<h1>${route}</h1><a href="/app/boots">Boots</a><a href="/app/hats">Hats</a>`"""
    project.write_site({"index.html": build_app_shell("/app/"), "app.js": script}).audit(
        env={"TITLECRAWL_BROWSER": str(browser)}
    )
    assert (project.groups, project.report["complete"]) == ([["boots", "hats"]], True)


def test_interstitial_detection_is_disabled_for_directories(project):
    maintenance_page = '<title>Down for maintenance</title><form method="post"><button>Retry</button></form>'
    project.write_site(
        {"index.html": build_page("Home")} | dict.fromkeys(("a.html", "b.html", "c.html"), maintenance_page)
    ).audit()
    assert (project.groups, project.report["complete"]) == ([["a.html", "b.html", "c.html"]], True)
