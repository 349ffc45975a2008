import pytest

from titlecrawl.core.urls.pagination import PageNumberStyle, exclude_pagination, get_pagination_position, is_paginated

ORIGIN = "https://shop.test"


@pytest.mark.parametrize(
    ("path", "number", "style"),
    [
        ("/blog/", 0, None),
        ("/blog.html", 0, None),
        ("/blog/index", 0, None),
        ("/blog/Default.aspx", 0, None),
        ("/blog/page/2/", 2, PageNumberStyle.PATH),
        ("/blog/index.php?page=2", 2, PageNumberStyle.WORD),
        ("/blog?start=20", 21, PageNumberStyle.OFFSET),
        ("/blog/index2.html", 2, PageNumberStyle.NUMBER),
    ],
)
def test_pages_of_one_sequence_share_its_key(path, number, style):
    assert get_pagination_position(ORIGIN + path) == (f"{ORIGIN}/blog", number, style)


@pytest.mark.parametrize(
    ("path", "expected"), [("/page/2", True), ("/?after=Y3Vy", True), ("/post/2", False), ("/?page=about", False)]
)
def test_only_explicit_pagination_counts(path, expected):
    assert is_paginated(ORIGIN + path) is expected


def test_pagination_parameters_are_excluded():
    assert exclude_pagination([("page", "2"), ("sort", "price"), ("offset", "20"), ("cursor", "x")]) == [
        ("sort", "price")
    ]
