"""The search box of report.html, in Chromium."""

import pytest

from tests.support.html_report import build_article, list_group_titles, render_reports
from tests.support.in_process import ORIGIN
from tests.support.server import add_home_page, build_redirect

TYPOGRAPHIC_TITLE = "Zoë’s café – Straße"


@pytest.fixture(scope="module")
def reports():
    site = {f"/{name}/": build_article("Desks", name) for name in ("desks", "tables")}
    site |= {f"/archive/{index}": build_article(f"Oak chairs, part {index}", f"part {index}") for index in range(80)}
    site |= {
        "/desks/?utm_source=mail": site["/desks/"],
        "/desks/oak": build_article("Oak desks", "oak desks"),
        "/list?a=1&b=2": build_article("The list", "list"),
        "/a%3F": build_article("Escaped", "one"),
        "/b%3F": build_article("Escaped", "two"),
        "/older": build_redirect("/old"),
        "/zoe": build_article(TYPOGRAPHIC_TITLE, "zoe"),
        "/z-chairs": build_article("Oak chairs", "chairs"),
    }
    return render_reports(add_home_page(site) | {"/old": build_redirect("/desks/")})


@pytest.fixture
def page(open_report, reports):
    return open_report(reports)


def list_found_urls(page, query):
    page.fill("#search", query)
    return page.locator(".url > summary .name").all_inner_texts()


def test_url_variant_finds_its_page(page):
    for query in (
        "shop.test/desks/",
        "www.shop.test/desks/",
        "HTTPS://WWW.Shop.Test/desks",
        f" {ORIGIN}/desks/#top ",
        f"{ORIGIN}:80/desks/index.html",
        f"{ORIGIN}/desks/?utm_source=x&gclid=1",
        "/desks/index.html?utm_source=x#top",
    ):
        assert list_found_urls(page, query) == ["/desks/"], query
        assert list_group_titles(page) == ["Desks"]
    assert list_found_urls(page, "shop.test") == ["/"]
    assert list_found_urls(page, "shop.test/list?b=2&utm_medium=x&a=1") == ["/list?a=1&b=2"]


def test_url_on_a_fix_card_finds_its_page(page):
    card_urls = page.locator(".fix-details dd a").all_text_contents()
    assert any("%3F" in url for url in card_urls)
    for url in card_urls:
        assert list_found_urls(page, url)[0] == url


def test_unknown_url_is_reported_as_missing(page):
    for query in (
        f"{ORIGIN}/desk",
        "shop.test/archive",
        f"{ORIGIN}/desks/?a=1",
        "http://other.test/desks/",
        "http://[",
    ):
        assert list_found_urls(page, query) == list_group_titles(page) == [], query
        assert page.inner_text("#filter-summary").endswith("This URL is not in the audit.")
    assert list_found_urls(page, "/archive/")
    assert "This URL is not in the audit. Found 0 groups and 80 URLs with that text." in page.inner_text(
        "#filter-summary"
    )


def test_title_matches_without_typographic_punctuation_or_accents(page):
    for query in ("zoe's cafe - strasse", "Zoë's café | Straße", TYPOGRAPHIC_TITLE):
        assert list_found_urls(page, query) == ["/zoe"], query


def test_exact_title_is_listed_first(page):
    assert list_found_urls(page, "oak chairs")[0] == "/z-chairs"
    assert "81 URLs" in page.inner_text("#filter-summary")
    assert list_found_urls(page, "desks")[:2] == ["/desks/", "/tables/"]


@pytest.mark.parametrize(("path", "badge"), [("/desks/?utm_source=mail", "alias"), ("/older", "redirects")])
def test_alias_or_redirect_shows_the_title_and_group_of_its_target(page, path, badge):
    assert list_found_urls(page, ORIGIN + path) == [path]
    assert page.inner_text(".url > summary .cause") == "Desks"
    assert page.locator(".url > summary .badge").all_inner_texts() == [badge, "duplicate title"]
    assert list_group_titles(page) == ["Desks"]
