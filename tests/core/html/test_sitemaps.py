import gzip

import pytest

from titlecrawl.core.html.sitemaps import parse_sitemap

URL = "http://a.test/p?a=1&b=2"
URLSET = (
    '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:i="urn:image">'
    "<url><loc>{}</loc>{}</url></urlset>"
)
SITEMAP_XML = URLSET.format("http://a.test/p?a=1&amp;b=2", "<i:image><i:loc>http://a.test/photo</i:loc></i:image>")


def parse_body(body, max_bytes=10**6):
    return parse_sitemap("http://a.test/map", body if isinstance(body, bytes) else body.encode(), max_bytes)


@pytest.mark.parametrize(
    "body",
    [
        SITEMAP_XML,
        f'\ufeff\n<?xml version="1.0"?>{SITEMAP_XML}',
        SITEMAP_XML.encode("utf-16"),
        gzip.compress(SITEMAP_XML.encode()),
        URLSET.format(URL, ""),
        URLSET.format(f" <![CDATA[{URL}]]> ", ""),
        f"# pages\r\n{URL}\r\n",
        f"<rss><channel><link>http://a.test/</link><item><link>{URL}</link></item></channel></rss>",
        '<feed xmlns="http://www.w3.org/2005/Atom">'
        f'<entry><link rel="edit" href="/e"/><link href="{URL}"/></entry></feed>',
    ],
)
def test_every_format_yields_page_urls(body):
    assert parse_body(body) == ([URL], [], {}, None)


@pytest.mark.parametrize("entry", ["<loc>/more</loc>", "http://a.test/more"])
def test_sitemap_index_yields_sitemap_urls(entry):
    assert parse_body(f"<sitemapindex><sitemap>{entry}</sitemap></sitemapindex>") == (
        [],
        ["http://a.test/more"],
        {},
        None,
    )


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("", "it lists no URL"),
        ("<", "it is not a sitemap"),
        ("<!doctype html><title>Not found</title>", "it is an HTML page"),
        (gzip.compress(SITEMAP_XML.encode())[:-20], "its gzip data is corrupt"),
        ("<urlset/>", None),
        ("<urlset></urlset>", None),
    ],
)
def test_empty_result_reports_its_error(body, error):
    assert parse_body(body) == ([], [], {}, error)


def test_truncated_sitemap_yields_its_parsed_urls():
    assert parse_body(SITEMAP_XML.removesuffix("</urlset>")) == ([URL], [], {}, "it is truncated")


def test_oversized_sitemap_reports_the_limit():
    assert "over 1,000 bytes" in parse_body(gzip.compress(f"{URL}\n".encode() * 1000), 1000).error


def test_large_limit_is_not_preallocated():
    assert parse_body(gzip.compress(SITEMAP_XML.encode()), 2**50).page_urls == [URL]


def test_entities_are_not_expanded(tmp_path):
    (tmp_path / "private").write_text("private")
    declaration = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{(tmp_path / "private").as_uri()}">]>'
    assert not any(
        "private" in url for url in parse_body(declaration + URLSET.format("http://a.test/&e;", "")).page_urls
    )


def test_a_long_comment_after_the_root_element_is_not_a_truncation():
    body = b"<urlset><url><loc>/a</loc></url></urlset><!-- " + b"debug " * 5000 + b"-->"
    assert parse_sitemap("http://shop.test/sitemap.xml", body, 10**6).error is None
