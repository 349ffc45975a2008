"""A URL that may change state is requested without the user's session."""

import pytest

from tests.support.frontier_sites import build_article, build_sitemap
from tests.support.server import MockResponse, add_home_page, build_page, build_redirect

SESSION_ENV = {"TITLECRAWL_HEADERS": "Cookie: sid=abc123"}


def get_header_values(site, target, name="Cookie"):
    return {request.headers[name] for request in site.requests if request.target == target}


def test_path_segment_after_an_id_is_requested_without_credentials(site, run_crawl):
    responses = {
        "/product/7/reviews": MockResponse(
            build_article("Reviews", "/last"), headers={"Set-Cookie": "sid=anonymous; Path=/"}
        ),
        "/product/7/photos": build_redirect("/product/7/photos/"),
        "/order/7/refund": build_redirect("/login", 302),
        "/tilaus/7/peruuta": MockResponse(status=403),
        "/order/7/reorder": build_page("Sign in", body='<input type="password">'),
    }
    site |= add_home_page(responses | {"/via": build_redirect("/order/8/refund", 302, Set_Cookie="step=1")})
    site |= {"/product/7/photos/": build_article("Photos"), "/last": build_article("Last")}
    run = run_crawl(env=SESSION_ENV | {"TITLECRAWL_AUTH": "user:password"})
    for target in (*responses, "/product/7/photos/", "/order/8/refund"):
        assert get_header_values(site, target) | get_header_values(site, target, "Authorization") == {None}
    assert "sid=abc123" in get_header_values(site, "/last").pop()
    assert set(run.titles) == {"/", "/product/7/reviews", "/product/7/photos/", "/last"}
    skipped = ["/order/7/refund", "/tilaus/7/peruuta", "/order/7/reorder", "/order/8/refund"]
    assert (run.report.unchecked, run.report["complete"]) == (dict.fromkeys(skipped, "action"), True)


def test_anonymous_redirects_to_a_login_page_are_not_interstitials(site, run_crawl):
    paths = [f"/order/{index}/refund" for index in range(12)]
    site |= add_home_page({path: build_redirect(f"/login?next={path}", 302) for path in paths})
    report = run_crawl(env=SESSION_ENV).report
    assert (report.unchecked, report["complete"]) == (dict.fromkeys(paths, "action"), True)
    assert report.warnings["private_pages"].startswith(f"12 URLs were not audited, such as {site.origin}{paths[0]}.")


def test_a_rendered_anonymous_page_does_not_replace_the_session(site, run_crawl, browser):
    script = "fetch('/api/7/cards').then(() => { document.title = 'Board'; app.innerHTML = '<h1>Board</h1>' })"
    app_shell = f'<title>App</title><div id="app"></div><script>{script}</script>'
    site |= add_home_page(
        {"/project/7/board": MockResponse(app_shell, headers={"Set-Cookie": "sid=anonymous; Path=/"})}
    )
    assert run_crawl(env=SESSION_ENV).titles["/project/7/board"] == "Board"
    assert get_header_values(site, "/project/7/board") == {None}
    assert get_header_values(site, "/api/7/cards") == {"sid=abc123"}


def test_urls_in_a_sitemap_are_crawled_without_the_session_cookie(site, run_crawl):
    paths = ["/konto/abmelden/", "/x/7"]
    site |= {path: build_article(path) for path in paths}
    site["/"] = build_page("Home", paths[0], body='<a href="/x/7" data-method="delete">Go</a>')
    site["/sitemap.xml"] = build_sitemap(*(site.origin + path for path in paths))
    assert set(run_crawl(env=SESSION_ENV | {"TITLECRAWL_AUTH": "user:password"}).titles) == {"/", *paths}
    for path in paths:
        assert get_header_values(site, path) == {None}
        assert None not in get_header_values(site, path, "Authorization")


def test_the_urls_file_is_crawled_without_the_session_cookie(site, run_crawl, tmp_path):
    paths = ["/films/7/undo", "/preview?token=9f8e7d6c5b", "/about"]
    site |= {path: build_article(path) for path in paths}
    (tmp_path / "urls.txt").write_text("\n".join(site.origin + path for path in paths))
    assert set(run_crawl(urls=tmp_path / "urls.txt", env=SESSION_ENV).titles) == set(paths)
    assert [get_header_values(site, path) for path in paths] == [{None}, {None}, {"sid=abc123"}]


def test_the_start_url_keeps_the_session_cookie(site, run_crawl):
    site |= {"/": build_redirect("/team/7/dashboard"), "/team/7/dashboard": build_article("Dashboard")}
    run_crawl(env=SESSION_ENV)
    assert get_header_values(site, "/team/7/dashboard") == {"sid=abc123"}


@pytest.mark.parametrize(
    ("header", "env"),
    [("Authorization", {"TITLECRAWL_AUTH": "user:password"}), ("X-Api-Key", {"TITLECRAWL_HEADERS": "X-Api-Key: k1y"})],
)
def test_credentials_without_a_session_are_withheld_only_from_unlisted_commands(site, run_crawl, header, env):
    commands = ["/posts/my-post/delete", "/posts/delete/my-post", "/order/7/refund"]
    pages = ["/product/7/reviews", "/api/customers/delete"]
    site |= add_home_page({path: MockResponse(status=401) for path in commands} | {pages[0]: build_article("Reviews")})
    site |= {pages[1]: build_article("Delete a customer"), "/sitemap.xml": build_sitemap(site.origin + pages[1])}
    run = run_crawl(env=env)
    assert [get_header_values(site, path, header) for path in commands] == [{None}] * len(commands)
    assert all(None not in get_header_values(site, path, header) for path in pages)
    assert (set(run.titles), run.report.unchecked) == ({"/", *pages}, dict.fromkeys(commands, "action"))
