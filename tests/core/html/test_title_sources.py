"""Headings, og:title, structured-data names and anchor texts: what is extracted, and what is stored."""

import json

import pytest

from tests.support.in_process import InProcessCrawl
from tests.support.server import add_home_page, build_page
from titlecrawl.core.html.extract import parse_document
from titlecrawl.core.html.title_sources import MAX_HEADING_COUNT_PER_LEVEL
from titlecrawl.core.page import Document
from titlecrawl.core.title_sources import Heading, TitleSources
from titlecrawl.store.anchor_texts import BUCKET_COUNT

ORIGIN = "http://shop.test"


def parse_page(markup):
    return parse_document(Document(ORIGIN + "/tea/", markup.encode()))


def extract_sources(markup):
    return TitleSources.deserialize(parse_page(markup).title_sources)


def build_json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<h3>Price</h3><h1>Green <b>t</b>ea</h1>", [Heading(1, "Green tea"), Heading(3, "Price")]),
        ("<h1><img src=logo.png></h1><h1> </h1><h1>Tea</h1>", [Heading(1, "Tea")]),
        (
            "<nav><div><h2>Menu</h2></div></nav><div role=navigation><h2>More</h2></div><h2>Tea</h2>",
            [Heading(2, "Tea")],
        ),
        ("<aside><h2>News</h2><h2>Tags</h2></aside><footer><h6>Legal</h6></footer>", []),
        ("<h1>Green<br>tea<script>track()</script></h1>", [Heading(1, "Green tea")]),
        ("<h1><a href=/>Shop</a></h1>", [Heading(1, "Shop", ORIGIN + "/")]),
        ("<a href=black><h2>Black tea</h2></a>", [Heading(2, "Black tea", ORIGIN + "/tea/black")]),
        ("<h1><a href=/tea/#top>Tea</a></h1>", [Heading(1, "Tea")]),
        ("<h1>Green tea <a href=/edit>edit</a></h1>", [Heading(1, "Green tea edit")]),
        ("<h1>" + "word " * 100, []),
        ("<h2>Tea</h2>" * 100, [Heading(2, "Tea")] * MAX_HEADING_COUNT_PER_LEVEL),
    ],
)
def test_headings_are_extracted(markup, expected):
    assert extract_sources(markup).headings == expected


@pytest.mark.parametrize("attribute", ["property", "name"])
def test_og_title_is_extracted(attribute):
    assert extract_sources(f'<meta {attribute}="og:title" content=" Tea &amp;\ncake">').og_title == "Tea & cake"


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        (build_json_ld({"@type": "Product", "name": "Tea &amp; cake", "brand": {"name": "Acme"}}), ["Tea & cake"]),
        (
            build_json_ld({"@graph": [{"@type": "WebPage", "name": "Page"}, {"@type": ["Article"], "headline": "Tea"}]})
            + build_json_ld([{"@type": "Person", "name": "Ann"}]),
            ["Tea", "Page"],
        ),
        (build_json_ld([{"@type": "Product", "name": name} for name in ("Tea", "Cake")]), []),
        (build_json_ld({"@type": [], "name": {"en": 1}, "@graph": 3}) + build_json_ld(None), []),
        ('<script type="application/ld+json">{"name": </script>', []),
        (
            "<div itemscope itemtype=https://schema.org/Product><p itemprop=brand itemscope><b itemprop=name>Acme</b>"
            "</p><meta itemprop=name content=Tea></div><b itemprop=name>No item</b>",
            ["Tea"],
        ),
    ],
)
def test_structured_names_are_extracted(markup, expected):
    assert extract_sources(markup).structured_names == expected


def test_anchor_texts_exclude_navigation_sections_and_tracking_parameters():
    markup = (
        "<nav><a href=/>Home</a></nav><a href='green?utm_source=list'>Green\n\ttea</a><a href=green#price>Price</a>"
        "<a href=black><img src=black.png></a><a href=mailto:a@shop.test>Mail</a><a href=/cake?p=1>Cake</a>"
        "<nav><a href=white>White tea</a></nav><a href=/>Shop</a><a name=end>End</a>"
    )
    assert parse_page(markup).anchor_texts.split("\n") == [f"{ORIGIN}/tea/green\tGreen tea", f"{ORIGIN}/cake?p=1\tCake"]


def test_title_sources_are_stored():
    pages = InProcessCrawl(add_home_page({"/tea": build_page("Tea", body="<h2>Green tea</h2>")})).store.pages
    assert pages.get_title_sources(pages.find_by_url(ORIGIN + "/tea")).headings == [Heading(2, "Green tea")]


def test_stored_anchor_texts_are_bounded_and_independent_of_response_order():
    links = "<a href=/tea>Tea, blend {}</a><a href=http://other.test/>Other</a>"
    site = add_home_page({f"/{index}": build_page(f"Page {index}", body=links.format(index)) for index in range(40)})
    site["/tea"] = build_page("Tea")
    results = []
    for seed in range(3):
        run = InProcessCrawl(site, seed=seed, in_flight=8)
        results.append(run.store.anchor_texts.get_texts(run.store.pages.find_by_url(ORIGIN + "/tea").id))
        assert not run.db.query_column("SELECT url FROM anchor_texts WHERE url LIKE '%other.test%'")
    assert results[0] == results[1] == results[2]
    assert len(results[0]) == BUCKET_COUNT
