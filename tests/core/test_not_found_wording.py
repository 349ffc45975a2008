"""A not-found phrase may occur anywhere in a heading, but only a complete error heading is proof of a soft 404."""

import pytest

from titlecrawl.core.words.not_found import NOT_FOUND_HEADING_PATTERN, NOT_FOUND_PHRASE_PATTERN


@pytest.mark.parametrize(
    ("heading", "has_phrase", "is_error_heading"),
    [
        ("404", True, True),
        ("oops! that page can’t be found.", True, True),
        ("shop | error 404: page not found", True, True),
        ("seite wurde nicht gefunden - laden", True, True),
        ("página no encontrada", True, True),
        ("страница не найдена", True, True),
        ("ページが見つかりませんでした", True, True),
        ("找不到页面", True, True),
        ("how to fix a 404 error", True, False),
        ("command not found", True, False),
        ("module introuvable", True, False),
        ("treiber nicht gefunden", True, False),
        ("lost and found", False, False),
        ("room 4040", False, False),
    ],
)
def test_the_heading_pattern_is_stricter_than_the_phrase_pattern(heading, has_phrase, is_error_heading):
    assert bool(NOT_FOUND_PHRASE_PATTERN.search(heading)) is has_phrase
    assert bool(NOT_FOUND_HEADING_PATTERN.search(heading)) is is_error_heading
