"""Crawls with TITLECRAWL_COOKIE_FILE."""

import pytest

from tests.support.server import add_home_page, build_page, build_text_response

SESSION_ID = "4c1d90be77aa03f2e5b6"
COOKIE_FILE_TEXT = (
    f"#HttpOnly_127.0.0.1\tFALSE\t/\tTRUE\t0\tsid\t{SESSION_ID}\n"
    "127.0.0.1\tFALSE\t/shop\tFALSE\t0\tcart\t1\n"
    "other.test\tFALSE\t/\tFALSE\t0\tforeign\t1\n"
)


@pytest.fixture
def cookie_env(tmp_path):
    (tmp_path / "cookies.txt").write_text(COOKIE_FILE_TEXT)
    return {"TITLECRAWL_COOKIE_FILE": str(tmp_path / "cookies.txt")}


def get_cookies_by_path(site):
    return {request.target: set((request.headers["Cookie"] or "").split("; ")) - {""} for request in site.requests}


@pytest.mark.parametrize("options", [{}, {"cookies": "false"}, {"flags": ["-sCOOKIES_ENABLED=False"]}], ids=str)
def test_cookies_keep_their_path_and_are_a_redacted_session(site, run_crawl, cookie_env, options):
    pages = {"/shop/a": build_page(f"Shop {SESSION_ID}"), "/order/7/refund": build_page("Refund")}
    site |= add_home_page(pages)
    run = run_crawl(env=cookie_env, **options)
    cookies = get_cookies_by_path(site)
    assert cookies["/"] == {f"sid={SESSION_ID}"}
    assert cookies["/shop/a"] == {f"sid={SESSION_ID}", "cart=1"}
    assert cookies["/order/7/refund"] == set()
    assert (run.exit_code, run.find_files_containing(SESSION_ID)) == (0, [])


def test_rendered_page_sends_the_cookies(site, run_crawl, cookie_env, browser):
    script = "<script>fetch('/api').then(response => response.text()).then(text => document.title = text)</script>"
    site["/"] = build_page("Loading", body=script)
    site["/api"] = lambda request: build_text_response("Member" if request.headers["Cookie"] else "Guest")
    assert run_crawl(env=cookie_env, render="always").titles == {"/": "Member"}


@pytest.mark.parametrize("secret_host", ["", "other.test", "127.0.0.1"])
def test_scrapyd_job_needs_a_matching_secret_host(site, run_crawl, cookie_env, secret_host):
    site["/"] = build_page("Home")
    run = run_crawl(env=cookie_env | {"TITLECRAWL_SECRET_HOST": secret_host}, _job="job1")
    is_match = secret_host == "127.0.0.1"
    assert bool(get_cookies_by_path(site)["/"]) == is_match
    assert ("No credentials are sent" in run.console_output) != is_match


def test_no_output_replaces_the_cookie_file(site, run_crawl, cookie_env, tmp_path):
    path = tmp_path / "cookies.txt"
    run_crawl(env=cookie_env, flags=["-O", f"{path}:csv"]).assert_rejected("TITLECRAWL_COOKIE_FILE")
    assert (path.read_text(), site.requests) == (COOKIE_FILE_TEXT, [])
