import doctest

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.url_strategies import URLS
from titlecrawl.core import canonical
from titlecrawl.core.canonical import canonicalize_url


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("http://www.ExAmple.com/", "http://example.com/"),
        ("http://example.com:80/index.asp", "http://example.com/"),
        ("http://u:p@www.example.com/default.htm#x", "http://example.com/"),
        ("HTTP://example.com", "http://example.com/"),
        ("http://example.com/a/./b/../%7euser/%e2%82%ac", "http://example.com/a/~user/%E2%82%AC"),
        ("http://bücher.example/", "http://xn--bcher-kva.example/"),
        ("http://example.com/d/INDEX.PHP?b=2&a=1", "http://example.com/d/?a=1&b=2"),
        ("http://example.com/p?utm_source=x&GCLID=1&id=3", "http://example.com/p?id=3"),
        ("http://example.com/p;jsessionid=AB12?PHPSESSID=9", "http://example.com/p"),
        ("http://example.com/?sid=0123456789abcdef0123456789abcdef", "http://example.com/"),
    ],
)
def test_url_variants_have_one_canonical_url(url, expected):
    assert canonicalize_url(url, "example.com") == expected


@pytest.mark.parametrize(
    "url",
    [
        *(f"http://example.com{path}" for path in ("/A", "/a/", "/x%2Fy", "//a", "/myindex.html", "/index.json")),
        *(f"http://example.com/{query}" for query in ("?sid=7", "?a=2&a=1", "?ref=x", "?")),
        *("https://example.com/", "http://example.com:8080/", "http://www.other.example/", "mailto:a@example.com"),
    ],
)
def test_distinct_urls_are_unchanged(url):
    assert canonicalize_url(url, "example.com") == url


def test_www_variant_is_normalized_to_site_host():
    for host in ("www.example.com:443", "example.com"):
        assert canonicalize_url(f"https://{host}/", "www.example.com") == "https://www.example.com/"


def test_more_parameters_can_be_ignored():
    assert (
        canonicalize_url("http://a.test/?Ref=1&f[x]=2&at_b=3&id=4", None, ["ref", "f[x]", "at_*"])
        == "http://a.test/?id=4"
    )


def test_doctest_passes():
    assert doctest.testmod(canonical) == (0, 1)


@given(URLS | st.text(st.characters(exclude_categories=[])))
def test_canonicalizing_never_raises_and_is_idempotent(url):
    canonical_url = canonicalize_url(url, "example.com")
    assert canonicalize_url(canonical_url, "example.com") == canonical_url
