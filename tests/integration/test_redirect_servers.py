"""The exported redirect files on real nginx and Apache servers."""

import random
from urllib.parse import unquote

import pytest

from tests.report.test_redirect_exports import ORIGIN, render_redirects
from tests.support.web_servers import SERVER_NAMES, run_web_server
from titlecrawl.core import urls

pytestmark = pytest.mark.parametrize("server_name", SERVER_NAMES)

URL_FRAGMENTS = [
    *"aA1/.?&=;$%{}()[]*+^|\\\"'`<>~!@:, é日",
    *("$1", "%1", "${HOME}", "%{HTTP_HOST}", "$uri", "%0A", "%0D", "%20", "%25", "%2F", "%3F", "%23", "\\n", "; }"),
]


def start_server(server_name, target_by_source, page_urls=()):
    export_name = "nginx" if server_name == "nginx" else "apache"
    return run_web_server(server_name, render_redirects(export_name, target_by_source, page_urls))


def test_only_the_exact_source_is_redirected(server_name):
    redirects = {
        "/old": "/new",
        "/Lamp": "/lamp",
        "/rug": "/rug/",
        "/vase/": "/vase",
        "/a//b": "/a/b",
        "/section/index.html": "/section/",
        "/index.php": "/",
        "/index.php?id=7&x=a+b": "/seven",
        "/list?page=1": "/list",
        "/short": "/long?id=%26&b=2",
        "/caf%C3%A9": "/%E6%97%A5",
        "/double": "//other.test/",
    }
    other_paths = ["/old/", "/old/child", "/OLD", "/old?page=2", "/index.php?id=7", "/indexxphp", "/list?page=10"]
    with start_server(server_name, redirects) as server:
        assert {path: server.get_redirect(ORIGIN + path).removeprefix(ORIGIN) for path in redirects} == redirects
        assert server.get_redirect(ORIGIN + "/caf%c3%a9") == ORIGIN + "/%E6%97%A5"
        assert [path for path in [*redirects.values(), *other_paths] if server.get_redirect(ORIGIN + path)] == []


def test_scheme_and_host_variants_do_not_loop(server_name):
    redirects = {
        "http://shop.test/a": "https://shop.test/a",
        "https://shop.test/b": "http://shop.test/b",
        "http://www.shop.test/c": "http://shop.test/c",
        "http://shop.test/d": "http://www.shop.test/d",
        "http://shop.test/e": "http://shop.test/f",
    }
    other_urls = ["http://blog.shop.test/e", "https://shop.test/e"]
    with start_server(server_name, redirects, other_urls) as server:
        assert {url: server.get_redirect(url) for url in redirects} == redirects
        assert [url for url in [*redirects.values(), *other_urls] if server.get_redirect(url)] == []


def test_random_urls_redirect_to_their_targets_and_no_other_url_does(server_name):
    rng = random.Random(1)
    candidates = (urls.resolve_url(f"{ORIGIN}/p{''.join(rng.choices(URL_FRAGMENTS, k=4))}x") for _ in range(1200))
    # A server rejects a path with a malformed escape, so no page has one.
    page_urls = [url for url in dict.fromkeys(candidates) if "%" not in unquote(urls.get_path(url).replace("%25", ""))]
    page_urls = [url for url in page_urls if "%1" not in urls.get_path(url)]
    redirects = dict(zip(page_urls[0::3], page_urls[1::3], strict=False))
    with start_server(server_name, redirects) as server:
        for source, target in redirects.items():
            assert server.get_redirect(source) == (target.replace("$", "%24") if server_name == "nginx" else target)
        assert [url for url in page_urls[1::3] + page_urls[2::3] if server.get_redirect(url)] == []
    assert len(redirects) > 250


def test_omitted_redirects_add_no_directive(server_name):
    redirects = {"/a\nreturn 500;\nRewriteRule ^ - [R=500]": "/b", "/#/x": "/c?\\", "/" + "x" * 9000: "/d", "/z": "/e"}
    with start_server(server_name, redirects) as server:
        assert [server.get_redirect(ORIGIN + path) for path in ("/", "/a", "/z")] == [None, None, ORIGIN + "/e"]


def test_ten_thousand_rules_load(server_name):
    redirects = {f"/old/{index}": f"/new/{index}" for index in range(10_000)}
    with start_server(server_name, redirects) as server:
        assert server.get_redirect(ORIGIN + "/old/9999") == ORIGIN + "/new/9999"
        assert server.get_redirect(ORIGIN + "/old/10000") is None
