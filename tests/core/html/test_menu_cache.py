"""The menu cache must not change the parse result of any page."""

import random

import pytest

from titlecrawl.core.html import menu_cache
from titlecrawl.core.html.extract import parse_document
from titlecrawl.core.page import Document

ITEMS = "".join(f'<li class="menu-item"><a href="/c/{n}">Category {n}</a></li>' for n in range(40))
MENU_FRAGMENTS = (
    *(
        "",
        "<h1>Shop</h1>",
        "</div>",
        "</main>",
        "<b>",
        "<a href='/open'>",
        "<!--",
        "<!-- note -->",
        "<table>",
        "<p>",
        "</p>",
    ),
    *("<a href='/x' data-method='delete'>x</a>", "<a href='/?page=2'>Next</a>", "<title>T</title>", "<nav>", "<svg>"),
    *("<svg><path d='M0 0'/></svg>", "<div role=main>Text</div>", "<ol class=breadcrumb><li>Home</li></ol>", "<li>"),
    *("<input type=password>", "<span title='</nav>'>", "<a href='caf&eacute;'>é</a>", "<div>", "<script>"),
    *("<a href='/?q=1' rel=noopener>Find</a>", "<a href='/?x=1'>Log out</a>", "<a href='/f' download>File</a>"),
    *(
        "<button name=open><img src=/i.png>Open</button>",
        "<a href='/b'><button>In a link</button></a>",
        "<i>&nbsp;</i>",
    ),
    *("<form method=post><label>Age <input name=age></label><button>Go</button></form>", "<input type=image src=/g>"),
    *("<div itemscope itemtype=/Product><b itemprop=name>Desk</b></div>", "<div data-bg=/b.png></div>"),
)
MENU_WRAPPERS = (
    *(
        ("", ""),
        ("<header><div>", "</div></header>"),
        ("<main>", "</main>"),
        ("<p><b>", "</b>"),
        ("<form method=post>", "<input name=last></form>"),
        ("<a href='/'>", "</a>"),
    ),
    *(("<script>", "</script>"), ("<!--", "-->"), ("<noscript>", "</noscript>"), ("<template>", "</template>")),
    *(("<textarea>", "</textarea>"), ("<table>", "</table>"), ("<ul><li>", "</li></ul>"), ("<div title='", "'>")),
)


@pytest.mark.parametrize("control", ["", "<button>Menu</button>", "<form><input name=q></form>"])
def test_a_repeated_menu_is_not_parsed_again(control):
    markup = f"<nav>{control}<ul>{ITEMS}</ul></nav><h1>Hello</h1>".encode()
    menu_cache.replace_cached_menus(markup)
    shortened, menus = menu_cache.replace_cached_menus(markup)
    (hrefs,) = menus.values()
    assert (len(shortened) < 150, len(hrefs)) == (True, 40)


@pytest.mark.parametrize(("before", "after"), MENU_WRAPPERS)
def test_cached_menu_gives_the_same_parse_result(before, after):
    rng = random.Random(before)
    for fragment in MENU_FRAGMENTS:
        children = [f"<ul data-n='{rng.random()}'>{ITEMS}</ul>", fragment]
        rng.shuffle(children)
        markup = f"<title>Page</title><a href=/a>A</a>{before}<nav>{''.join(children)}</nav>{after}<h1>H</h1><p>Text"
        document = Document("http://shop.test/", markup.encode())
        assert parse_document(document) == parse_document(document), fragment
