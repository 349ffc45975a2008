"""The checks that apply to the title of a single page."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from titlecrawl.audit.similar_titles import split_title
from titlecrawl.core.options import Options
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.words.placeholders import PLACEHOLDER_TITLE_PATTERN, UNRENDERED_TEMPLATE_PATTERN

MAX_SEARCHED_TITLE_LENGTH = 300  # limits regex backtracking


@lru_cache(maxsize=256)
def is_placeholder(key: str) -> bool:
    """Return whether the match key `key` is a default title or has unrendered template syntax."""
    return bool(
        PLACEHOLDER_TITLE_PATTERN.fullmatch(key) or UNRENDERED_TEMPLATE_PATTERN.search(key[:MAX_SEARCHED_TITLE_LENGTH])
    )


class TitleCheckInput(NamedTuple):
    text: str | None
    match_key: str
    width_pixels: int
    element_count: int
    in_head: bool
    h1: str | None
    has_mismatched_canonical: bool
    options: Options
    has_paginated_canonical: bool = False
    has_alias_without_canonical: bool = False


class TitleCheck(NamedTuple):
    name: str
    label: str
    advice: str
    is_violated: Callable[[TitleCheckInput], object]
    is_for_indexable_pages: bool = True


def _has_repeated_segment(title: TitleCheckInput) -> bool:
    segments = split_title(title.match_key)[::2]
    return len(set(segments)) < len(segments) and any(
        count > 1 and any(map(str.isalpha, segment)) for segment, count in Counter(segments).items()
    )


CHECKS = (
    TitleCheck("missing", "No title", "Add a title element to the head.", lambda title: title.text is None),
    TitleCheck(
        "empty",
        "Empty title",
        "Fill in the title element.",
        lambda title: title.text is not None and not title.match_key,
    ),
    TitleCheck(
        "multiple",
        "More than one title",
        "Keep one title element. Browsers use only the first.",
        lambda title: title.element_count > 1,
    ),
    TitleCheck(
        "outside_head",
        "Title outside the head",
        "Move the title element into the head, before any element that is invalid there and so closes it.",
        lambda title: title.text is not None and not title.in_head,
    ),
    TitleCheck(
        "too_long",
        "Too long",
        "Search results truncate the title. Shorten it, or put the most important words first.",
        lambda title: title.width_pixels > title.options.max_width,
    ),
    TitleCheck(
        "too_short",
        "Too short",
        "Add descriptive words: search results can show a longer title.",
        lambda title: title.match_key and title.width_pixels < title.options.min_width,
    ),
    TitleCheck(
        "placeholder",
        "Placeholder",
        "Replace this default or unrendered template text with a descriptive title.",
        lambda title: is_placeholder(title.match_key),
    ),
    TitleCheck(
        "same_as_h1",
        "Same as the H1",
        "This is not an error, but the title could add other keywords.",
        lambda title: title.h1 and title.match_key and get_match_key(title.h1) == title.match_key,
    ),
    TitleCheck(
        "repeated",
        "Repeated title segment",
        "The page and its template both add the same text. Remove it from one of them.",
        _has_repeated_segment,
    ),
    TitleCheck(
        "canonical_mismatch",
        "Canonical to a different page",
        "Search engines may not index the page, or may ignore the canonical. Use a self-referencing canonical.",
        lambda title: title.has_mismatched_canonical,
    ),
    TitleCheck(
        "paginated_canonical",
        "Paginated page canonicalised to page 1",
        "Search engines may miss the items that it lists. Use a self-referencing canonical.",
        lambda title: title.has_paginated_canonical,
        is_for_indexable_pages=False,
    ),
    TitleCheck(
        "alias_without_canonical",
        "Alias without a canonical",
        "Its default document or www variant also returns 200. Redirect that URL, or add rel=canonical to the page.",
        lambda title: title.has_alias_without_canonical,
    ),
)


def get_failed_checks(title: TitleCheckInput, *, is_indexable: bool = True) -> list[str]:
    """Return the names of the checks that `title` fails, excluding those in `ignore_checks`."""
    ignored = title.options.ignore_checks or ()
    return [
        check.name
        for check in CHECKS
        if check.is_for_indexable_pages == is_indexable and check.is_violated(title) and check.name not in ignored
    ]
