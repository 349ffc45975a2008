"""The resolution of links and of user input."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.url_strategies import URL_SUFFIXES, URLS
from titlecrawl.core import urls
from titlecrawl.core.urls.links import LinkResolver


@given(
    st.lists(URL_SUFFIXES | URLS | URL_SUFFIXES.map("http:{}".format)),
    st.sampled_from(["/", "/a/b", "/a/?q=/x", "/c/d/"]),
)
def test_cached_resolution_equals_uncached_resolution(hrefs, path):
    base = f"http://example.com{path}"
    uncached_urls = dict.fromkeys(urls.resolve_url(href, base) for href in hrefs)
    assert LinkResolver(base).resolve(hrefs) == [url for url in uncached_urls if url]


@given(st.text("/aB1._-?=&%+#: ", max_size=10), st.sampled_from(["a/b", "a/c?d=/e", "f/#/g/h"]), st.booleans())
def test_fast_path_equals_full_parse(href, path, keep_hash_routes):
    base = f"http://example.com:81/{path}"
    parsed = urls.resolve_url(href, base, keep_hash_routes=keep_hash_routes)
    assert LinkResolver(base, keep_hash_routes=keep_hash_routes).resolve([href]) == ([parsed] if parsed else [])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" Example.COM ", "https://example.com/"),
        ("example.com:8443/a", "https://example.com:8443/a"),
        ("localhost:8000", "http://localhost:8000/"),
        ("[::1]:8000", "http://[::1]:8000/"),
        ("user:word@127.0.0.1", "http://127.0.0.1/"),
        ("ftp://example.com", None),
    ],
)
def test_user_input_gets_default_scheme(text, expected):
    assert urls.resolve_url(urls.add_default_scheme(text)) == expected


def test_only_hash_route_fragments_are_kept():
    resolved_urls = [
        urls.resolve_url(href, "http://a.test/", keep_hash_routes=True) for href in ("#/x", "#!/x", "#top", "#/")
    ]
    assert resolved_urls == ["http://a.test/#/x", "http://a.test/#!/x", "http://a.test/", "http://a.test/"]


@pytest.mark.parametrize(("href", "expected"), [("#/x#usage", "http://a.test/#/x"), ("#/#usage", "http://a.test/")])
def test_the_fragment_of_a_hash_route_is_removed(href, expected):
    assert urls.resolve_url(href, "http://a.test/", keep_hash_routes=True) == expected
