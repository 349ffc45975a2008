from collections import Counter

import pytest

from titlecrawl.core.urls.production_origin import choose_mapping, infer_origin_mapping, list_base_urls
from titlecrawl.core.urls.rewrites import OriginMapping

PRODUCTION_URL, LOCAL_URL = "https://shop.test/", "http://localhost/"


def test_base_urls_are_listed_shortest_first():
    assert list_base_urls(f"{PRODUCTION_URL}a/b/c?next=/d/") == [PRODUCTION_URL + path for path in ("", "a/", "a/b/")]


@pytest.mark.parametrize(
    ("production_path", "local_path", "expected"),
    [
        ("oak/", "oak/index.html", (PRODUCTION_URL, LOCAL_URL)),
        ("docs/oak", "oak.html", (f"{PRODUCTION_URL}docs/", LOCAL_URL)),
        ("oak", "elm", None),
        ("wiki/Oak", "index.php?title=Oak", None),
    ],
)
def test_mapping_removes_common_trailing_segments(production_path, local_path, expected):
    assert infer_origin_mapping(PRODUCTION_URL + production_path, LOCAL_URL + local_path) == expected


def test_chosen_mapping_needs_a_majority_and_prefers_the_shortest_url():
    root, nested = OriginMapping(PRODUCTION_URL, LOCAL_URL), OriginMapping(f"{PRODUCTION_URL}docs/", LOCAL_URL)
    page_counts = Counter({nested: 2, root: 2})
    assert [choose_mapping(page_counts, majority_of=count) for count in (0, 3, 4)] == [root, root, None]
    assert choose_mapping(Counter()) is None
