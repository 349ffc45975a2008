import pytest

from tests.support.in_process import audit_site
from tests.support.server import add_home_page, build_page

IDENTICAL_PAGE = build_page("T")


def build_headed_page(heading, detail="", **options):
    return build_page("T", body=f"<h1>{heading}</h1>{detail}", **options)


@pytest.mark.parametrize(
    ("pages", "cause", "expected_text"),
    [
        ({"/a": IDENTICAL_PAGE, "/a/": IDENTICAL_PAGE}, "url_variant", "slash"),
        ({"/a": IDENTICAL_PAGE, "/A": IDENTICAL_PAGE}, "url_variant", "case"),
        ({"/a": IDENTICAL_PAGE, "https://shop.test/a": IDENTICAL_PAGE}, "url_variant", "https"),
        ({"/a": IDENTICAL_PAGE, "/a?ref=x": IDENTICAL_PAGE}, "parameter", "?ref="),
        (
            {"/a": build_headed_page("Boots", "cheap first"), "/a?sort=up": build_headed_page("Boots", "dear first")},
            "shared_title",
            "title",
        ),
        (
            {"/a?id=1": build_headed_page("Boots"), "/a?id=1&color=red": build_headed_page("Boots")},
            "parameter",
            "?color=",
        ),
        ({"/a": build_headed_page("Boots"), "/a?color=red": build_headed_page("Red boots")}, "shared_title", "H1"),
        ({"/a": IDENTICAL_PAGE, "/b/c": IDENTICAL_PAGE}, "copied_page", "redirect /b/c to /a"),
        (
            {"/en": build_headed_page("Hats"), "/de": build_headed_page("Hüte", lang="de-DE")},
            "untranslated",
            "Translate",
        ),
        ({"/p/1": build_headed_page("Saw"), "/p/2": build_headed_page("Drill")}, "shared_title", "/p/"),
        (
            {"/a": build_headed_page("Boots", "<p>all</p><p>some</p>"), "/a?f=7": build_headed_page("Boots", "some")},
            "parameter",
            "?f=",
        ),
        ({"/a?id=1": IDENTICAL_PAGE, "/a?id=2": IDENTICAL_PAGE}, "parameter", "preferred URL"),
        (
            {
                "/a": build_headed_page("404 - Page not found", "/a"),
                "/b": build_headed_page("404 - Page not found", "/b"),
            },
            "soft_404",
            "404",
        ),
        (
            {"/app": build_headed_page("Shop", "Home"), "/app?route=cart": build_headed_page("Shop", "Cart")},
            "shared_title",
            "title",
        ),
        (
            {"/a?order_id=1": build_headed_page("One"), "/a?order_id=2": build_headed_page("Two")},
            "shared_title",
            "title",
        ),
        (
            {"/a?id=1": build_headed_page("Shop", "Saw"), "/a?id=2": build_headed_page("Shop", "Drill")},
            "shared_title",
            "title",
        ),
    ],
)
def test_each_cause_has_its_fix(pages, cause, expected_text):
    (group,) = audit_site(add_home_page(pages))["duplicates"]
    assert group["cause"] == cause
    assert expected_text in group["fix"]


def test_a_title_that_says_not_found_is_a_soft_404():
    assert set(
        audit_site(add_home_page(dict.fromkeys(["/a", "/b"], build_page("Page not found | Shop")))).causes.values()
    ) == {"soft_404"}


def test_a_mixed_group_takes_the_cause_of_most_pages_and_shows_the_rest():
    (group,) = audit_site(
        add_home_page(
            {"/a": IDENTICAL_PAGE, "/a/": IDENTICAL_PAGE, **{f"/{name}": build_headed_page(name) for name in "xyz"}}
        )
    )["duplicates"]
    assert (group["cause"], group["keep"]) == ("shared_title", "/a")
    subgroups = [(subgroup["cause"], subgroup["urls"]) for subgroup in group["parts"]]
    assert subgroups == [("shared_title", ["/a", "/x", "/y", "/z"]), ("url_variant", ["/a", "/a/"])]


def test_a_title_is_proposed_from_the_heading_and_the_sites_name():
    others = {f"/{name}": build_page(f"{name} – Oak Shop") for name in ("Desks", "Lamps")}
    tools = {f"/{name}": build_page("Tools – Oak Shop", body=f"<h1>{name}</h1>") for name in ("Drill", "Saw")}
    (group,) = audit_site(add_home_page(others | tools))["duplicates"]
    assert [row["title"] for row in group["suggestions"]] == ["Drill – Oak Shop", "Saw – Oak Shop"]


def test_groups_roll_up_into_fixes_with_most_pages_first():
    sorted_pages = {f"/c{n}{query}": build_page(f"Category {n}") for n in range(5) for query in ("", "?sort=name")}
    fixes = audit_site(add_home_page({"/x": IDENTICAL_PAGE, "/x/": IDENTICAL_PAGE} | sorted_pages))["fixes"]
    assert [(fix["cause"], len(fix["groups"]), fix["pages"]) for fix in fixes] == [
        ("parameter", 5, 10),
        ("url_variant", 1, 2),
    ]
