"""End-to-end crawls with `scrapy crawl titles`."""

import gzip
import zlib
from base64 import b64encode

import pytest

from tests.support.commands import find_free_port
from tests.support.server import MockResponse, add_home_page, build_page, build_redirect, build_text_response


def test_a_crawl_yields_each_page_once_and_reports_its_duplicates(site, run_crawl):
    site |= add_home_page(
        {"/a": build_page("Boots", "d/e", "http://other.test/"), "/b": build_page("boots"), "/d/e": build_page("Hats")},
        "/a",
        "/b",
        "/gone",
        "#top",
        "/x/../",
    )
    run = run_crawl(links="true")
    assert run.exit_code == 0
    assert run.titles == {"/": "Home", "/a": "Boots", "/b": "boots", "/d/e": "Hats"}
    assert run.items["/a"] == {
        "url": "/a",
        "title": "Boots",
        "h1": None,
        "description": None,
        "canonical": None,
        "lang": "en",
        "indexable": True,
        "depth": 1,
        "found_on": "/",
        "rendered": False,
        "links": ["/d/e", "http://other.test/"],
    }
    assert (run.report.groups, run.report.unchecked, run.report["complete"]) == (
        [["/a", "/b"]],
        {"/gone": "status"},
        True,
    )
    assert site.count_requests("/") == 1
    assert sorted(file.name for file in run.output_directory.iterdir()) == [
        *("actions.csv", "crawl.db", "duplicates.csv", "issues.csv", "pages.csv"),
        *("report.html", "report.json", "unchecked.csv"),
    ]


def test_urls_are_requested_exactly_as_linked(site, run_crawl):
    paths = ["/q?b=1&a[]=2", "/%62", "/x%2Fy", "/node.js", "/a|b", "/" + "long" * 700]
    site |= add_home_page({path: build_page(n) for n, path in enumerate(paths)}, *paths, "/photo.JPG")
    assert set(run_crawl().titles) == {"/", *paths}
    assert site.count_requests("/photo.JPG") == 0


def test_html_is_detected_by_content_type_or_sniffing(site, run_crawl):
    site |= add_home_page(
        {
            "/pdf": MockResponse(build_page("No"), content_type="application/pdf"),
            "/bare": MockResponse(build_page("Yes"), content_type=None),
            "/blob": MockResponse(b"\0" * 5000, content_type=None),
        }
    )
    run = run_crawl()
    assert (run.titles, run.report.unchecked) == ({"/": "Home", "/bare": "Yes"}, {})


def test_every_charset_and_compression_gives_the_same_title(site, run_crawl):
    html = build_page("Café").encode()
    bodies_by_encoding = {
        "gzip": gzip.compress(html[:9]) + gzip.compress(html[9:]),
        "x-gzip": gzip.compress(html),
        "deflate": zlib.compress(html)[2:-4],
    }
    pages = {
        f"/{name}": MockResponse(body, headers={"Content-Encoding": name}) for name, body in bodies_by_encoding.items()
    }
    gzip_bodies = {
        "/whole": gzip.compress(html),
        "/padded": gzip.compress(html) + b"\0" * 8,
        "/with-a-comment": gzip.compress(html) + b"<!-- cached -->",
        "/equal-members": gzip.compress(b" " * len(html)) + gzip.compress(html),
    }
    pages |= {path: MockResponse(body, headers={"Content-Encoding": "gzip"}) for path, body in gzip_bodies.items()}
    pages |= {
        f"/{name}": MockResponse(build_page("Café").encode(name), content_type="text/html")
        for name in ("cp1252", "utf-16", "utf-8-sig")
    }
    site |= add_home_page(pages)
    assert run_crawl().report.groups == [sorted(pages)]


def test_redirect_targets_are_crawled(site, make_site, run_crawl):
    def require_cookie(request):
        return build_page("Shop") if request.headers["Cookie"] else build_redirect("/gate", 302)

    other_site = make_site()
    site |= add_home_page(
        {
            "/d/index.html": build_redirect("/d/"),
            "/%7Ea": build_redirect("/~a"),
            "/raw": build_redirect("/café".encode().decode("latin-1")),
            "/meta": build_page("Moved", head='<meta http-equiv="refresh" content="0; url=/new">'),
            "/shop": require_cookie,
            "/out": build_redirect(other_site.url),
        }
    )
    site |= {"/d/": build_page("D"), "/~a": build_page("A"), "/caf%C3%A9": build_page("C"), "/new": build_page("New")}
    site["/gate"] = build_redirect("/shop", 302, Set_Cookie="ok=1; Path=/")
    run = run_crawl()
    assert set(run.titles) == {"/", "/d/", "/~a", "/caf%C3%A9", "/new", "/shop"}
    assert (run.report.unchecked, other_site.requests) == ({"/out": "offsite_redirect"}, [])


def test_start_url_may_redirect_to_a_subdomain_but_not_to_another_site(site, run_crawl):
    site |= {
        "http://a.test/": build_redirect("http://shop.a.test/"),
        "http://shop.a.test/": build_page("Home", "http://a.test/x"),
    }
    site["http://b.test/"] = build_redirect("http://login.test/")
    proxy_env = {"http_proxy": site.url.replace("//", "//user:word@")}
    assert list(run_crawl(url="http://a.test", env=proxy_env).titles) == ["http://shop.a.test/"]
    assert {request.headers["Proxy-Authorization"] for request in site.requests} == {
        f"Basic {b64encode(b'user:word').decode()}"
    }
    run_crawl(url="http://b.test", env=proxy_env).assert_rejected("login.test")
    assert not any("login.test" in request.target for request in site.requests)


def test_scope_include_and_exclude_filter_urls(site, run_crawl):
    site |= {"/docs": build_redirect("/docs/"), "/docs/": build_page("Docs", "a1", "a2", "b1", "/docs-old/a1")}
    site |= {path: build_page(path) for path in ("/docs/a1", "/docs/a2", "/docs/b1", "/docs-old/a1")}
    assert set(run_crawl(url=site.url + "docs", scope="prefix", include="/a", exclude="2$").titles) == {
        "/docs/",
        "/docs/a1",
    }


def test_robots_txt_is_obeyed_unless_disabled(site, run_crawl):
    site |= add_home_page({"/private/a": build_page("A"), "/private/open": build_page("Open")})
    site["/robots.txt"] = build_redirect("/rules")
    site["/rules"] = build_text_response("\ufeffUser-agent: titlecrawl\nDisallow: /private/\nAllow: /private/open\n")
    assert run_crawl().report.unchecked == {"/private/a": "robots"}
    assert site.count_requests("/private/a") == 0
    assert "/private/a" in run_crawl(robots="false").titles


@pytest.mark.parametrize(("status", "is_disallowed"), [(200, True), (403, False), (500, True)])
def test_robots_txt_status_code_determines_access(site, run_crawl, status, is_disallowed):
    site |= {"/": build_page("Home"), "/robots.txt": build_text_response("User-agent: *\nDisallow: /\n", status)}
    run = run_crawl()
    assert site.count_requests("/") == (not is_disallowed)
    assert ("robots=false" in run.console_output) == is_disallowed == bool(run.exit_code)


def test_sitemaps_add_orphan_pages(site, run_crawl):
    def build_sitemap(root, entry, *paths):
        return f"<{root}>{''.join(f'<{entry}><loc>{site.origin}{path}</loc></{entry}>' for path in paths)}</{root}>"

    site |= add_home_page({"/linked": build_page("T")}) | {
        "/orphan": build_page("T"),
        "/robots.txt": build_text_response("Sitemap: /index\nSitemap: /lost"),
    }
    site["/index"] = MockResponse(build_sitemap("sitemapindex", "sitemap", "/index", "/gzipped"))
    site["/gzipped"] = MockResponse(
        gzip.compress(build_sitemap("urlset", "url", "/orphan", "/linked").encode()), content_type="image/png"
    )
    run = run_crawl()
    assert {url: item["depth"] for url, item in run.items.items()} == {"/": 0, "/linked": 1, "/orphan": None}
    assert (run.report["sitemap_only"], run.report.unchecked, run.report["complete"]) == (
        ["/orphan"],
        {},
        False,
    )
    assert "/lost" in run.report.warnings["sitemap"]
    assert "/orphan" not in run_crawl(sitemaps="false").titles


def test_sitemap_hreflang_requires_a_return_link(site, run_crawl):
    def build_url_element(path, *alternates):
        links = (
            f'<x:link rel="alternate" hreflang="en-{alternate[1:]}" href="{site.origin}{alternate}"/>'
            for alternate in alternates
        )
        return f"<url><loc>{site.origin}{path}</loc>{''.join(links)}</url>"

    entries = (
        build_url_element("/gb", "/gb", "/us")
        + build_url_element("/us", "/gb", "/us")
        + build_url_element("/au", "/gb")
    )
    site |= add_home_page({path: build_page("Boots", body=path) for path in ("/gb", "/us", "/au")})
    site["/sitemap.xml"] = build_text_response(f'<urlset xmlns:x="http://www.w3.org/1999/xhtml">{entries}</urlset>')
    report = run_crawl().report
    assert (report.expected, report.groups) == ({"/us": "hreflang"}, [["/au", "/gb"]])


def test_list_mode_follows_redirects_but_not_links(site, run_crawl, tmp_path):
    site |= {"/a": build_page("T", "/c"), "/old": build_redirect("/b"), "/b": build_page("T"), "/c": build_page("T")}
    (tmp_path / "list.csv").write_text(f"Address\n{site.url}a\n{site.url}old\n")
    assert run_crawl(urls=tmp_path / "list.csv").report.groups == [["/a", "/b"]]


def test_catch_all_200_responses_are_soft_404s(site, run_crawl):
    site |= add_home_page({}, "/gone", "/long/lost")
    site.default_response = lambda request: build_page(
        "Sorry", body=f"<h1>Sorry</h1>We looked everywhere for {request.target}."
    )
    assert run_crawl().report.causes == {"Sorry": "soft_404"}


def test_credentials_are_sent_only_to_the_start_host_and_never_saved(site, run_crawl):
    site["http://a.test/"] = MockResponse(
        build_page("Home", "/out", "/next", "/logout"), headers={"Set-Cookie": "more=1"}
    )
    site |= {
        "http://a.test/out": build_redirect("http://blog.a.test/"),
        "http://blog.a.test/": build_page("Blog"),
        "http://a.test/next": build_page("Next"),
    }
    env = {"http_proxy": site.url, "TITLECRAWL_HEADERS": "X-Token: tok-991\nCookie: session=tok-992"}
    run = run_crawl(url="http://user:hunter22@a.test", scope="subdomains", env=env, flags=["-L", "DEBUG"])
    assert len(run.titles) == 3
    for request in site.requests:
        credentials = [
            request.headers["Authorization"],
            request.headers["X-Token"],
            "tok-992" in request.headers.get("Cookie", ""),
        ]
        assert (
            all(credentials)
            if request.target.startswith(("http://a.test/", "http://www.a.test/"))
            else not any(credentials)
        )
    assert "more=1" in next(request.headers["Cookie"] for request in site.requests if request.target.endswith("/next"))
    assert site.count_requests("http://a.test/logout") == 0
    for secret in ("hunter22", "tok-99", b64encode(b"user:hunter22").decode()):
        assert run.find_files_containing(secret) == []


def test_certificates_are_verified(secure_site, certificate, run_crawl):
    secure_site["/"] = build_page("Home")
    run_crawl(url=secure_site.url).assert_rejected("certificate", "verify_tls")
    assert run_crawl(url=secure_site.url, verify_tls="false").exit_code == 0
    assert run_crawl(url=secure_site.url, env={"SSL_CERT_FILE": str(certificate)}).exit_code == 0


def test_crawl_without_pages_fails_with_a_one_line_error(site, run_crawl):
    run_crawl(url=f"127.0.0.1:{find_free_port()}").assert_rejected("127.0.0.1", "refused")
    site["/"] = build_text_response("no", 401)
    run = run_crawl()
    run.assert_rejected("401", "TITLECRAWL_AUTH")
    assert len(run.console_output.splitlines()) == 1
    assert not run.output_directory.exists()


def test_previous_crawl_is_overwritten_only_by_a_successful_crawl(site, run_crawl):
    site["/"] = build_page("Home")
    first_run = run_crawl()
    run_crawl(out=first_run.output_directory).assert_rejected("overwrite")
    run_crawl(url=site.url + "typo", out=first_run.output_directory, overwrite="true").assert_rejected("404")
    assert first_run.report["pages"] == 1
    site |= add_home_page({"/a": build_page("A")})
    assert run_crawl(out=first_run.output_directory, overwrite="true").report["pages"] == 2


def test_standard_scrapy_settings_apply(site, run_crawl, tmp_path):
    site |= add_home_page({"/a": build_page("A"), "/index.php": build_page("Forum")})
    settings = [
        "USER_AGENT=other/1",
        "DOWNLOAD_DELAY=0.01",
        "HTTPCACHE_ENABLED=1",
        f"HTTPCACHE_DIR={tmp_path}/cache",
        f"JOBDIR={tmp_path}/job",
    ]
    for _ in range(2):
        assert len(run_crawl(flags=[f"-s{setting}" for setting in settings]).titles) == 3
    assert {request.headers["User-Agent"] for request in site.requests} == {"other/1"}
    assert site.count_requests("/a") == 1


@pytest.mark.parametrize("setting", ["SPIDER_MIDDLEWARES", "ITEM_PIPELINES", "DOWNLOADER_MIDDLEWARES"])
def test_component_exception_makes_the_report_incomplete(site, run_crawl, setting):
    site |= add_home_page({"/failing": build_page("F"), "/a": build_page("A")})
    run = run_crawl(flags=["-s", f'{setting}={{"tests.support.components.FailingComponent": 90}}'])
    assert run.exit_code != 0
    assert not run.report["complete"]
    assert "No duplicate titles" not in run.console_output
    assert "/a" in run.titles
