"""Each style of page number needs its own evidence to be classified as pagination."""

import pytest

from tests.support.audit_sites import build_article, build_paragraphs, build_site
from tests.support.in_process import audit_site


def build_listing(path, h1="News", next_path=None):
    head = f'<link rel="next" href="{next_path}">' if next_path else ""
    return build_article("News", h1=h1, body=build_paragraphs(path), head=head)


@pytest.mark.parametrize(
    ("first_path", "paginated_path", "has_same_heading", "is_linked", "is_paginated"),
    [
        ("/news/", "/news/page/2/", False, False, True),
        ("/news/", "/news/page/7/", False, False, False),
        ("/news/", "/news/page/7/", False, True, True),
        ("/news/", "/news/page/7/", True, False, True),
        ("/news/page/1/", "/news/page/2/", False, False, True),
        ("/page/1/", "/page/2/", False, False, False),
        ("/news", "/news?page=7", True, False, True),
        ("/news", "/news?page=2", False, False, False),
        ("/news", "/news?page=2", False, True, True),
        ("/news?page=5", "/news?page=6", True, False, False),
        ("/news", "/news?page=1", True, False, False),
        ("/news", "/news?start=20", True, False, True),
        ("/news", "/news?start=20", False, False, False),
        ("/news?start=20", "/news?start=40", True, False, False),
        ("/news", "/news/2", True, False, False),
        ("/news", "/news/2", True, True, True),
        ("/news", "/news/2", False, True, False),
        ("/news/5", "/news/6", True, True, False),
        ("/news", "/news?after=abc", True, True, True),
        ("/news", "/news?after=abc", False, True, False),
        ("/news", "/other?after=abc", True, True, False),
    ],
)
def test_pagination_depends_on_the_url_heading_and_next_link(
    first_path, paginated_path, has_same_heading, is_linked, is_paginated
):
    pages = {
        first_path: build_listing(first_path, next_path=is_linked and paginated_path),
        paginated_path: build_listing(paginated_path, "News" if has_same_heading else "Hoes"),
    }
    assert audit_site(build_site(pages)).expected == ({paginated_path: "pagination"} if is_paginated else {})


def test_offsets_are_pagination_if_the_site_has_their_first_page():
    pages = {path: build_listing(path) for path in ("/news?start=20", "/news?start=40")}
    assert audit_site(build_site(pages | {"/news": build_article("Latest")})).expected == {
        "/news?start=40": "pagination"
    }


def test_every_page_of_a_linked_sequence_refers_to_the_first_page():
    paths = ["/news", "/news?after=c", "/news?after=a", "/news?after=b"]
    pages = {
        path: build_listing(path, next_path=next_path)
        for path, next_path in zip(paths, [*paths[1:], None], strict=True)
    }
    assert {row["evidence"] for row in audit_site(build_site(pages))["expected"]} == {
        "The page is a paginated page of http://shop.test/news"
    }


def test_a_cycle_of_next_links_excludes_all_but_one_page():
    pages = {
        one: build_listing(one, next_path=other) for one, other in (("/n?at=a", "/n?at=b"), ("/n?at=b", "/n?at=a"))
    }
    assert len(audit_site(build_site(pages)).expected) == 1
