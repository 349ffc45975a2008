"""A credential that the site echoes is redacted from every file, feed and log, and its URLs are still crawled."""

import gzip
from urllib.parse import quote

from tests.support.server import MockResponse, add_home_page, build_page, build_redirect, build_text_response

SESSION_ID, RENEWED_SESSION_ID = "4c1d90be77aa03f2e5b6", "e07b55d1c9f3a8264d10"
TOKEN, PASSWORD = "Tk9/Zw+Qx7==", "hunter&22"
CREDENTIALS_ENV = {
    "TITLECRAWL_HEADERS": f"Cookie: lang=en; sid={SESSION_ID}\nX-Token: {TOKEN}",
    "TITLECRAWL_AUTH": f"ann:{PASSWORD}",
}
DEBUG_LOG_FLAGS = ["-L", "DEBUG"]


def assert_no_leak(run):
    fragments = (SESSION_ID, RENEWED_SESSION_ID, "Tk9/", "Tk9%", "hunter")
    assert {fragment: run.find_files_containing(fragment) for fragment in fragments} == {name: [] for name in fragments}


def test_echoed_credentials_are_redacted_and_their_urls_are_crawled(site, run_crawl):
    html = f"{SESSION_ID} {TOKEN} hunter&amp;22"
    head = f'<meta name="description" content="{html}"><link rel="canonical" href="/a?sid={SESSION_ID}">'
    token_path = f"/en/b/{quote(TOKEN, safe='')}/"
    pages = {
        f"/a?sid={SESSION_ID}": build_page(f"Open {html}", head=head, body=f"<h1>{html}</h1>"),
        token_path: build_page(f"Open {html}", "c", body=f'<img src="/{SESSION_ID}.png"><a href="/">{html}</a>'),
        "/moved": build_redirect(f"/d?key={quote(PASSWORD)}"),
        "/away": build_redirect(f"http://other.test/?sid={SESSION_ID}"),
    }
    site |= add_home_page(pages, *pages, f"/missing?sid={SESSION_ID}")
    sitemap = f"<urlset><url><loc>{site.url}e?id={SESSION_ID}</loc></url></urlset>"
    site |= {
        f"{token_path}c": build_page("C"),
        f"/d?key={quote(PASSWORD)}": build_page("D"),
        f"/e?id={SESSION_ID}": build_page("E"),
        "/robots.txt": build_text_response(f"Sitemap: {site.url}{SESSION_ID}.xml.gz"),
        f"/{SESSION_ID}.xml.gz": MockResponse(gzip.compress(sitemap.encode()), content_type="application/gzip"),
    }
    run = run_crawl(env=CREDENTIALS_ENV, flags=DEBUG_LOG_FLAGS, links="true", export="junit,markdown")
    assert_no_leak(run)
    assert sorted(title.split()[0] for title in run.titles.values()) == ["C", "D", "E", "Home", "Open", "Open"]
    ((first_url, second_url),) = run.report.groups
    assert (first_url.startswith("/a?sid=REDACTED"), second_url.startswith("/en/b/REDACTED")) == (True, True)
    assert [request.target for request in site.requests if "REDACTED" in request.target] == []


def test_start_url_and_queued_urls_are_restored_on_resume(site, run_crawl):
    site[f"/?sid={SESSION_ID}"] = build_page("Home", f"/a/{SESSION_ID}")
    site[f"/a/{SESSION_ID}"] = build_page("A")
    options = {"url": f"{site.url}?sid={SESSION_ID}", "env": CREDENTIALS_ENV}
    first_run = run_crawl(max_pages=1, **options)
    assert run_crawl(resume=first_run.output_directory, max_pages=10, **options).report["pages"] == 2
    assert_no_leak(first_run)


def test_renewed_cookie_is_redacted(site, run_crawl):
    set_cookie = {"Set-Cookie": f"sid={RENEWED_SESSION_ID}; Path=/"}
    site["/"] = MockResponse(build_page("Home", f"/a/{RENEWED_SESSION_ID}"), headers=set_cookie)
    site[f"/a/{RENEWED_SESSION_ID}"] = build_page("A")
    run = run_crawl(env=CREDENTIALS_ENV)
    assert run.report["pages"] == 2
    assert_no_leak(run)


def test_redacted_csrf_token_still_marks_a_state_changing_url(site, run_crawl):
    site["/"] = build_page("Home", f"/orders?csrf_token={SESSION_ID}")
    assert list(run_crawl(env=CREDENTIALS_ENV).report.unchecked.values()) == ["action"]
    assert [request.target for request in site.requests if "csrf_token" in request.target] == []


def test_error_that_quotes_a_response_is_redacted(site, run_crawl_with_settings):
    site |= add_home_page({"/a": build_page(SESSION_ID)})
    source = """
        class Failing:
            def process_spider_input(self, response):
                if response.url.endswith("/a"):
                    raise ValueError(response.css("title::text").get())
    """
    run = run_crawl_with_settings(
        source, CREDENTIALS_ENV, SPIDER_MIDDLEWARES={"custom.Failing": 500}, LOG_LEVEL="ERROR"
    )
    assert (run.exit_code != 0, "ValueError: REDACTED" in run.console_output) == (True, True)
    assert_no_leak(run)


def test_credential_that_a_script_writes_is_redacted(site, run_crawl, browser):
    script = """fetch('/session').then(response => response.text()).then(id => {
        history.replaceState(null, '', '/?sid=' + id); document.title = 'App ' + id;
        document.body.innerHTML = `<h1>Inbox</h1><a href="/a/${id}">Next</a>` })"""
    site["/"] = f"<!doctype html><title>Loading</title><body><div></div><script>{script}</script>"
    site |= {"/session": build_text_response(SESSION_ID), f"/a/{SESSION_ID}": build_page("A")}
    run = run_crawl(env=CREDENTIALS_ENV, flags=DEBUG_LOG_FLAGS)
    assert sorted(title.split()[0] for title in run.titles.values()) == ["A", "App"]
    assert_no_leak(run)


def test_credential_in_a_link_to_a_subdomain_is_not_sent(site, run_crawl):
    site["http://shop.test/"] = build_page("Home hunter-proxy", f"http://blog.shop.test/?sid={SESSION_ID}")
    proxy_url = site.url.replace("//", "//bob:hunter-proxy@")
    run = run_crawl(url="http://shop.test/", scope="subdomains", env=CREDENTIALS_ENV | {"http_proxy": proxy_url})
    targets = [request.target for request in site.requests if request.target.startswith("http://blog.shop.test/?sid=")]
    assert targets
    assert not any(SESSION_ID in target for target in targets)
    assert_no_leak(run)
