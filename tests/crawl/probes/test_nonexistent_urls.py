"""A nonexistent sibling URL stays on the origin and the route of the URL that it is built from."""

import re

import pytest

from titlecrawl.crawl.probes.nonexistent_urls import build_nonexistent_sibling

ORIGIN = "http://shop.test"


@pytest.mark.parametrize(
    ("path", "parameter_name", "expected_path"),
    [
        ("/", None, "/NAME"),
        ("/about", None, "/NAME"),
        ("/shop/chair/", None, "/shop/NAME/"),
        ("/shop/12.html", None, "/shop/987654321.html"),
        ("/shop/12/reviews", None, "/shop/987654321/NAME"),
        ("/shop/chair?print", None, "/shop/NAME"),
        ("/view?lang=en&id=12", None, "/view?lang=en&id=987654321"),
        ("/view?item=chair&lang=en", "item", "/view?item=NAME&lang=en"),
    ],
)
def test_the_value_that_selects_the_page_is_replaced(path, parameter_name, expected_path):
    sibling_url = build_nonexistent_sibling(ORIGIN + path, parameter_name)
    assert re.sub("titlecrawl-no-such-page-[a-z]{4}", "NAME", sibling_url) == ORIGIN + expected_path
