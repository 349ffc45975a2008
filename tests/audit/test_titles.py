import pytest

from tests.support.in_process import audit_site
from tests.support.server import add_home_page, build_page
from titlecrawl.audit.title_width import estimate_pixel_width

VALID_TITLE = "Walnut dining tables, made by hand | Oak Shop"
LONG_TITLE = "A very long title that goes on and on about walnut dining tables, and then about"


@pytest.mark.parametrize(
    ("html", "checks"),
    [
        (build_page(VALID_TITLE, body="<h1>Tables</h1><svg><title>Icon</title></svg>"), []),
        (build_page(None), ["missing"]),
        (build_page("&nbsp;"), ["empty"]),
        (build_page(VALID_TITLE, head="<title>Again</title>"), ["multiple"]),
        (build_page(None, body=f"<title>{VALID_TITLE}</title>"), ["outside_head"]),
        (build_page("茶" * 29), ["too_long"]),
        (build_page("il " * 22), []),
        (build_page("Tables"), ["too_short"]),
        (build_page("Walnut tables | Oak Shop | oak shop"), ["repeated"]),
        (build_page("Holidays in Bora Bora, 2 - 2 weeks"), []),
        (build_page("Tables", head='<meta name="robots" content="noindex">'), []),
        (build_page("Untitled Document"), ["too_short", "placeholder"]),
        (build_page("{{ page.title }} | The Oak Shop"), ["placeholder"]),
        (build_page(VALID_TITLE, body=f"<h1>{VALID_TITLE.upper()}</h1>"), ["same_as_h1"]),
    ],
)
def test_a_title_fails_the_expected_checks(html, checks):
    assert [row["check"] for row in audit_site(add_home_page({"/p": html}))["issues"] if row["url"] == "/p"] == checks


@pytest.mark.parametrize(("title", "pixels"), [("W" * 10, 189), ("i" * 10, 44), ("e\u0301É", 24), ("茶茶", 40)])
def test_widths_follow_arial(title, pixels):
    assert estimate_pixel_width(title) == pixels


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        ("Chairs | Oak Shop", "Chairs - Oak Shop", "separator"),
        ("Chairs, oak | Oak Shop", "Chairs (oak) | Oak Shop", "separator"),
        ("Chairs | Oak Shop", "Chairs", "site_name"),
        ("Chairs | Oak Shop", "Oak Shop: Chairs", "site_name"),
        (f"{LONG_TITLE} chairs", f"{LONG_TITLE} stools", "truncated"),
        (f"{LONG_TITLE} model 1", f"{LONG_TITLE} model 2", None),
        ("Model 1.5 | Oak Shop", "Model 15 | Oak Shop", None),
        ("C++ | Oak Shop", "C# | Oak Shop", None),
        ("Chairs | Oak Shop", "Chairs | Sale", None),
    ],
)
def test_similar_titles_are_listed_with_their_reason(one, other, reason):
    other_pages = {f"/{name}": build_page(f"{name} | Oak Shop") for name in ("Desks", "Lamps", "Rugs")}
    similar = audit_site(add_home_page({"/a": build_page(one), "/b": build_page(other), **other_pages}))["similar"]
    assert [(row["urls"], row["reason"]) for row in similar] == ([(["/a", "/b"], reason)] if reason else [])


def test_max_width_and_ignore_checks_configure_the_checks():
    report = audit_site(add_home_page({"/p": build_page(VALID_TITLE)}), max_width=300, ignore_checks="too_short")
    assert report["issues"] == [{"check": "too_long", "url": "/p"}]
