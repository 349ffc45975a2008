import random
import uuid

import pytest

from tests.support.server import build_page
from titlecrawl.core.html.extract import parse_document
from titlecrawl.core.page import Document
from titlecrawl.core.titles import get_match_key


def parse_html(html, encoding="utf-8", **headers):
    fields = tuple((name.replace("_", "-"), value) for name, value in headers.items())
    return parse_document(Document("http://a.test/d/p", html.encode(encoding), encoding, fields))


@pytest.mark.parametrize(
    ("html", "title"),
    [
        ("<title>\n Tea &amp;\t cake&nbsp;</title>", "Tea & cake\xa0"),
        ("\ufeff<title>First</title><title>Second</title>", "First"),
        ("<svg><title>Icon</title></svg><title>Late</title>", "Late"),
        ("<svg><foreignObject><title>Inside</title></foreignObject></svg>", "Inside"),
        ("<template><title>No</title></template>", None),
        ("<title></title>", ""),
    ],
)
def test_title_equals_document_title(html, title):
    assert parse_html(html).page.title == title


def test_heading_is_its_visible_text():
    assert parse_html("<h1>Wal<b>nut</b><br>tables<script>x</script><form>Edit</form></h1>").page.h1 == "Walnut tables"


def test_noscript_content_does_not_close_head():
    page = parse_html('<head><noscript><img src=x></noscript><title>T</title><link rel="CANONICAL" href="c">').page
    assert (page.title_in_head, page.canonical, page.canonical_error) == (True, "http://a.test/d/c", None)


def test_self_closing_xhtml_script_is_empty():
    assert parse_html('<script src="a"/><title>T</title>', content_type="application/xhtml+xml").page.title == "T"


def test_links_come_from_anchors_frames_and_the_head():
    result = parse_html(
        '<base href="/b/"><link rel=next href=n><link rel=stylesheet href=s><link rel=alternate href=feed>'
        '<a href=" one#x ">.</a><area href=one><iframe src="//other.test"></iframe><a href="mailto:a@a.test"></a>',
        link='</de>; rel="alternate"; hreflang="de", </font>; rel=preload',
    )
    assert result.links == ["http://a.test/b/one", "http://other.test/"]
    assert sorted(result.head_links) == ["http://a.test/b/n", "http://a.test/de"]


def test_a_query_is_escaped_in_the_pages_encoding():
    assert parse_html('<a href="/é?q=é">', "cp1252").links == ["http://a.test/%C3%A9?q=%E9"]


@pytest.mark.parametrize(
    ("html", "is_shell"),
    [
        ('<div id="root"></div><script src="/app.js"></script><noscript>' + "Turn scripts on. " * 20, True),
        (
            "<nav>"
            + "".join(f'<a href="/{n}">x</a>' for n in range(9))
            + '</nav><div id="app"></div><script></script>',
            True,
        ),
        (build_page("Full", head='<script src="/stats.js"></script>'), False),
        ('<title>Data</title><script type="application/ld+json">{}</script>', False),
        ("<title>Just a moment...</title><script></script>", False),
    ],
)
def test_an_app_shell_has_scripts_and_little_else(html, is_shell):
    assert parse_html(html).is_app_shell is is_shell


@pytest.mark.parametrize(
    ("directives", "noindex"),
    [
        ("NoIndex, follow", True),
        ("none", True),
        ("max-snippet: 20, noindex", True),
        ("titlecrawl: noindex", True),
        ("otherbot: nofollow, noindex", False),
        ("max-image-preview:none", False),
        ("max-snippet:-1;noindex", True),
        ("unavailable_after: Friday, 25 Jun 2010 15:00:00 GMT, noindex", True),
        ("Yahoo! Slurp: noindex", False),
        ("noimageindex", False),
    ],
)
def test_noindex_applies_only_to_named_robots(directives, noindex):
    assert parse_html("", x_robots_tag=directives).page.noindex is noindex
    assert parse_html(f'<meta name="robots" content="{directives}">').page.noindex is noindex


@pytest.mark.parametrize(
    ("name", "noindex"), [("GoogleBot", True), ("titlecrawl", True), ("googlebot-news", False), ("bingbot", False)]
)
def test_a_meta_tag_may_name_the_robot(name, noindex):
    assert (
        parse_html(f'<meta name="robots" content="index"><meta name="{name}" content="noindex">').page.noindex
        is noindex
    )


@pytest.mark.parametrize(("content", "nofollow"), [("none", True), ("noindex nofollow", True), ("noindex", False)])
def test_nofollow_is_parsed(content, nofollow):
    assert parse_html(f'<meta name="robots" content="{content}">').page.nofollow is nofollow


@pytest.mark.parametrize("attribute", ['media="handheld"', 'hreflang="de"', 'lang="de"', 'type="text/html"'])
def test_canonical_with_disqualifying_attribute_is_ignored(attribute):
    assert parse_html(f'<link rel="canonical" {attribute} href="/x">').page.canonical is None
    assert parse_html("", link=f'</x>; rel="canonical"; {attribute}').page.canonical is None
    page = parse_html(f'<link rel="canonical" {attribute} href="/x"><link rel="canonical" href="/y">').page
    assert (page.canonical, page.canonical_error) == ("http://a.test/y", None)


@pytest.mark.parametrize(
    ("html", "error"),
    [
        ('<link rel="canonical" href="/x"><link rel="canonical" href="/x#top">', None),
        ('<link rel="canonical" href="/x"><link rel="canonical" href="/y">', "conflict"),
        ('<p>Text</p><link rel="canonical" href="/x">', "outside_head"),
    ],
)
def test_invalid_canonical_has_an_error(html, error):
    page = parse_html(html).page
    assert (page.canonical, page.canonical_error) == ("http://a.test/x", error)


@pytest.mark.parametrize(
    "html",
    [
        '<noscript><A href="/in">Enter</A></noscript>',
        '<head><noscript><meta http-equiv="refresh" content="0; url=/in"></noscript></head>',
        '<frameset><noframes><a href="/in">Enter</a></noframes></frameset>',
        '<div><template shadowrootmode="closed"><a href="/in">Enter</a></template></div>',
        '<p><template shadowrootmode=open><p><template shadowrootmode=open><a href="/in">Enter</a></template>',
    ],
)
def test_links_in_noscript_noframes_and_shadow_roots_are_extracted(html):
    result = parse_html(html)
    assert (result.links, result.refresh_url) == (["http://a.test/in"], None)


def test_links_in_inert_template_are_ignored():
    assert parse_html('<template><a href="/item/{id}">Item</a></template>').links == []


@pytest.mark.parametrize(
    ("content", "redirect", "links"),
    [
        ("0;URL='/a'", "http://a.test/a", []),
        ("0, /a", "http://a.test/a", []),
        ("5; url=/a", "http://a.test/a", []),
        ("600;url=/a", None, ["http://a.test/a"]),
        ("0; url=/d/p", None, []),
        ("0", None, []),
    ],
)
def test_a_refresh_on_an_empty_page_is_a_redirect_unless_its_delay_is_long(content, redirect, links):
    for result in (parse_html(f'<meta http-equiv="Refresh" content="{content}">'), parse_html("", refresh=content)):
        assert (result.refresh_url, result.head_links) == (redirect, links)


def test_titles_match_across_case_spaces_and_invisible_characters():
    assert get_match_key("CAFE\u0301\xa0\u200bMe\u00adnu ") == get_match_key("Café menu") != get_match_key("Cafe menu")


def test_content_hash_ignores_timestamps_and_tokens():
    rng = random.Random(1)

    def build_text():
        return (
            f"Boots, 49.99. Served at {rng.randrange(24)}:{rng.randrange(10, 60)}:07 in 0.{rng.randrange(99)} seconds, "
            f"token {uuid.UUID(int=rng.getrandbits(128))} {rng.randbytes(16).hex()} at {1.8e9 + rng.random() * 1e6}."
        )

    assert len({parse_html(build_text()).page.content_hash for _ in range(300)}) == 1


@pytest.mark.parametrize(("text", "other_text"), [("Model 100", "Model 200"), ("SKU AB1234", "SKU AB1235")])
def test_content_hash_includes_numbers(text, other_text):
    assert parse_html(text).page.content_hash != parse_html(other_text).page.content_hash


def test_content_hash_ignores_navigation():
    assert (
        parse_html("<nav>a</nav><p>Same  text<footer>1</footer>").page.content_hash
        == parse_html("<p>Same\ntext<aside>b").page.content_hash
    )
