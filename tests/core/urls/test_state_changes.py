"""The classification of single URLs as state-changing."""

import pytest

from tests.support.state_change_corpus import ORDINARY_URLS, STATE_CHANGING_URLS
from titlecrawl.core import urls
from titlecrawl.core.urls.state_changes import find_possible_command, match_state_change


def resolve_path(path):
    return urls.resolve_url(path, "https://shop.test/")


@pytest.mark.parametrize("language", ORDINARY_URLS)
def test_ordinary_urls_are_not_state_changing(language):
    matches = {path: match_state_change(resolve_path(path)) for path in ORDINARY_URLS[language].split()}
    assert {path: match for path, match in matches.items() if match} == {}


def test_a_match_names_its_word():
    expected = {path: text for text, paths in STATE_CHANGING_URLS.items() for path in paths.split()}
    assert {path: (match := match_state_change(resolve_path(path))) and match.text for path in expected} == expected


def test_a_token_without_its_value_matches_only_if_the_crawl_removed_the_value():
    url = resolve_path("/go?token=")
    assert (match_state_change(url), match_state_change(url, ("token",)).detail) == (None, "token: token")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/order/7/refund", "refund"),
        ("/tilaus/7/peruuta/", "peruuta"),
        ("/order/7/إلغاء", "إلغاء"),
        ("/order/7/request-refund", "request-refund"),
        ("/thread/7/lock.php", "lock"),
        ("/accept/7", "accept"),
        ("/posts/my-post/delete", "delete"),
        ("/posts/delete/my-post", "delete"),
        ("/users/ann/ban", "ban"),
        ("/order/7/वापसी", "वापसी"),
        ("/order/7/คืนเงิน", "คืนเงิน"),
        ("/posts/my-post?wat=verwijderen", "verwijderen"),
        ("/posts/delete/my-post.html", None),
        ("/force-logout", "force-logout"),
        ("/docs/logout", "logout"),
        ("/oak?do=subscribe", "subscribe"),
        ("/viewtopic.php?t=7&watch=topic", "watch"),
        ("/order/7", None),
        ("/product/7/oak-desk", None),
        ("/2020/11/hello", None),
        ("/docs/v2/intro", None),
        ("/docs/3/intro.html", None),
        ("/design-outlet", None),
        ("/questions/4711/delete-git-branch", None),
    ],
)
def test_possible_commands(path, expected):
    assert find_possible_command(resolve_path(path)) == expected


@pytest.mark.parametrize("query", ["aktion=loeschen", "accion=eliminar", "acci%C3%B3n=eliminar", "akcja=usun"])
def test_a_command_parameter_matches_in_other_languages(query):
    assert match_state_change(resolve_path(f"/index.php?{query}&id=7")).text == query.partition("=")[2]
