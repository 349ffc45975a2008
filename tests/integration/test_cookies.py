"""Cookie handling: by default, cookies last only for one redirect chain, as for a search engine."""

import pytest

from tests.support.server import MockResponse, add_home_page, build_page, build_redirect, build_text_response

SESSION_ENV = {"TITLECRAWL_HEADERS": "Cookie: sid=old"}


def get_last_cookie_header(site, target):
    return next(request.headers["Cookie"] for request in reversed(site.requests) if request.target == target)


@pytest.mark.parametrize(
    ("arguments", "expected_cookie"),
    [
        ({}, None),
        ({"cookies": "true"}, "lang=de"),
        ({"COOKIES_ENABLED": 1}, "lang=de"),
        ({"env": {"TITLECRAWL_AUTH": "user:word"}}, "lang=de"),
        ({"env": SESSION_ENV, "cookies": "false"}, "sid=old"),
        ({"env": SESSION_ENV, "COOKIES_ENABLED": 0}, "sid=old"),
    ],
)
def test_cookies_persist_between_pages_only_with_a_cookie_jar(
    site, run_crawl_with_settings, arguments, expected_cookie
):
    site |= {
        "/": MockResponse(build_page("Home", "/a"), headers={"Set-Cookie": "lang=de; Path=/"}),
        "/a": build_page("A"),
    }
    run_crawl_with_settings(**arguments)
    assert get_last_cookie_header(site, "/a") == expected_cookie
    assert {request.headers["Accept-Language"] for request in site.requests} == {None}


def test_cookie_persists_along_a_redirect_chain(site, run_crawl):
    site |= add_home_page({"/first": build_redirect("/second", 302, Set_Cookie="key=1; Path=/")})
    site |= {
        "/second": build_redirect("/third", 302),
        "/third": build_page("Third", "/linked"),
        "/linked": build_page("Linked"),
    }
    assert set(run_crawl().titles) == {"/", "/third", "/linked"}
    assert (get_last_cookie_header(site, "/third"), get_last_cookie_header(site, "/linked")) == ("key=1", None)


@pytest.mark.parametrize("cookies", ["false", "true"])
def test_secure_and_non_ascii_cookies_are_returned_unchanged_on_loopback(site, run_crawl, cookies):
    city = "city=Zürich".encode().decode("latin-1")  # http.server treats header values as Latin-1
    site["/"] = build_redirect("/second", 302, Set_Cookie=f"{city}; Secure; Path=/")
    site |= {
        "/second": build_redirect("/third", 302, Set_Cookie="__Host-id=1; Path=/; secure"),
        "/third": build_page("Third"),
    }
    run_crawl(cookies=cookies)
    assert set(get_last_cookie_header(site, "/third").split("; ")) == {city, "__Host-id=1"}


def test_a_secure_cookie_is_not_sent_over_http_to_another_host(site, run_crawl):
    site["http://shop.test/"] = build_redirect("/next", 302, Set_Cookie="id=1; Secure; Path=/")
    site["http://shop.test/next"] = build_page("Next")
    run_crawl(url="http://shop.test/", env={"http_proxy": site.url})
    assert get_last_cookie_header(site, "http://shop.test/next") is None


@pytest.mark.parametrize("attributes", ["Path=/", "Domain=shop.test; Path=/"])
def test_set_cookie_replaces_a_cookie_from_the_environment(site, run_crawl, attributes):
    site["http://shop.test/"] = MockResponse(build_page("Home", "/a"), headers={"Set-Cookie": f"sid=new; {attributes}"})
    site["http://shop.test/a"] = build_page("A")
    run_crawl(url="http://shop.test/", env={"http_proxy": site.url, **SESSION_ENV})
    assert get_last_cookie_header(site, "http://shop.test/a") == "sid=new"


@pytest.mark.parametrize(
    ("job", "host", "is_sent"),
    [(None, "", True), ("1", "", False), ("1", "127.0.0.1", True), (None, "shop.test", False)],
)
def test_credentials_are_sent_only_to_the_secret_host(site, run_crawl, job, host, is_sent):
    site |= {"/": build_page("Home"), "/robots.txt": build_text_response("")}
    run = run_crawl(_job=job, env={**SESSION_ENV, "TITLECRAWL_SECRET_HOST": host})
    assert any(request.headers["Cookie"] for request in site.requests) == is_sent
    assert ("TITLECRAWL_SECRET_HOST" in run.console_output) != is_sent
