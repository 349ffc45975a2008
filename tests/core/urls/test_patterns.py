"""URL patterns."""

import re

import pytest

from titlecrawl.core import urls
from titlecrawl.core.urls.patterns import (
    build_path_regex,
    get_query_pattern,
    get_section_pattern,
    get_sibling_pattern,
    list_route_patterns,
)


def resolve_path(path):
    return urls.resolve_url(path, "https://shop.test/")


@pytest.mark.parametrize(
    ("path", "referrer", "expected"),
    [
        ("/suosikit/lisaa/7/", "/tee/7/", ["/suosikit/lisaa/*"]),
        ("/suosikit/oak-desk", "/", ["/suosikit/*"]),
        ("/artikel/7/hyva?v=ja", "/", ["/artikel/*/hyva?v=*"]),
        ("/shop/oak?suosikki=1", "/shop/oak", ["/shop/*?suosikki=*"]),
        ("/shop/oak/suosikki", "/shop/oak", ["/shop/oak/*", "/shop/*/suosikki"]),
        ("/index.php?id=7&action=show", "/index.php", ["/index.php?action=show&id=*"]),
        ("/about", "/", []),
        ("/shop?page=1", "/shop", []),
    ],
)
def test_route_patterns(path, referrer, expected):
    assert list_route_patterns(resolve_path(path), resolve_path(referrer)) == expected


@pytest.mark.parametrize(
    ("path", "other_path", "expected"),
    [
        ("/2020/oak", "/2021/elm/", True),
        ("/trees/oak", "/shrubs/oak", False),
        ("/p?id=1&tab=a", "/p?tab=b&id=2", True),
        ("/p?id=1", "/p?sku=1", False),
        ("/p?id=1", "/q?id=1", False),
    ],
)
def test_siblings_share_a_pattern(path, other_path, expected):
    assert (get_sibling_pattern(resolve_path(path)) == get_sibling_pattern(resolve_path(other_path))) is expected


@pytest.mark.parametrize(
    ("path", "base", "expected"),
    [
        ("/blog/oak", "/", "/blog/"),
        ("/oak", "/", "/"),
        ("/2020/oak", "/", "/#/"),
        ("/v2/api/oak", "/v2/", "/v2/api/"),
    ],
)
def test_section_pattern(path, base, expected):
    assert get_section_pattern(resolve_path(path), base) == expected


def test_query_pattern_keeps_only_words_that_select_a_page():
    assert get_query_pattern([("sort", "price"), ("id", "7"), ("action", "history")]) == "action=history&id=*&sort=*"


def test_path_regex_matches_other_numbers_only():
    pattern = re.compile(build_path_regex("/day-7/a.html"))
    assert list(filter(pattern.fullmatch, ["/day-123/a.html", "/day7/a.html", "/day-7/aXhtml"])) == ["/day-123/a.html"]
