"""An edit that removes a URL from the index needs proof, and proven edits are still made."""

import itertools
import random

import pytest

from tests.support.audit_sites import (
    PLANT_NAMES,
    assert_fixes_resolve_duplicates,
    build_article,
    build_paragraphs,
    build_site,
    get_edits,
)
from tests.support.in_process import audit_site
from tests.support.server import MockResponse, build_canonical_link

PRODUCTS = {f"/plants/{name.lower()}": build_article(name) for name in PLANT_NAMES}
UNIQUE_ITEMS = {
    "text": "<span>Lot {}</span>",
    "date": '<time datetime="2026-03-01T{}"></time>',
    "image": '<img src="/photos/{}.jpg">',
    "image query": '<img src="/image.php?id={}">',
    "lazy image": '<img src="/blank.gif" data-lazy-src="/photos/{}.jpg">',
    "srcset": '<picture><source srcset="/a.webp 1x, /photos/{}.webp 2x"></picture>',
    "background": "<div style=\"background: url('/photos/{}.jpg')\"></div>",
    "video": '<video src="/films/{}.mp4"></video>',
    "download": '<a href="/sheets/{}.pdf"></a>',
    "lazy element": '<div data-src="/photos/{}.jpg"></div>',
    "AMP image": '<amp-img src="/photos/{}.jpg"></amp-img>',
    "noscript image": '<noscript><img src="/photos/{}.jpg"></noscript>',
    "email link": '<a href="mailto:office{}@shop.test"></a>',
    "download attribute": '<a download href="https://files.test/{}"></a>',
}
LAYOUT = (
    "<html lang=en><head><title>{name} | Greenhouse</title></head><body>@<header>@<a href=/>Greenhouse</a></header>"
    "<nav>@<a href=/>Home</a></nav>@<div class=breadcrumb><a href=/>Home</a>@</div>"
    "<main>@<article><h1>{name}</h1>@{text}<footer>@</footer></article><aside>@</aside><form>@</form>"
    "<div id=comments>@</div></main><aside>@</aside><footer>@<p>Greenhouse Ltd</p></footer>@</body></html>"
)


def build_layout_page(name, item="", slot_index=0):
    parts = LAYOUT.format(name=name, text=build_paragraphs(name)).split("@")
    parts[slot_index] += item
    return "".join(parts)


def build_listing(names, caption="", heading="Plants"):
    cards = "".join(f'<h2><a href="/plants/{name.lower()}">{name}</a></h2><p>£{len(name)}</p>' for name in names)
    return build_article(heading, body=caption + cards)


def get_destructive_edits(report):
    return {path: edit for path, edit in get_edits(report).items() if edit[0] != "retitle"}


def test_a_copy_in_the_layout_is_redirected():
    pages = dict.fromkeys(["/quince", "/old/quince"], build_layout_page("Quince"))
    assert get_edits(assert_fixes_resolve_duplicates(build_site(pages, filler=build_layout_page))) == {
        "/old/quince": ("redirect", "/quince")
    }


@pytest.mark.parametrize("kind", UNIQUE_ITEMS)
def test_a_copy_with_one_unique_item_anywhere_stays_indexable(kind):
    rng = random.Random(kind)
    for slot_index in range(LAYOUT.count("@")):
        item = UNIQUE_ITEMS[kind].format(rng.randrange(10**6))
        path = rng.choice(["/old/quince", "/quince/", "/quince?sort=name", "/quince/print"])
        pages = {"/quince": build_layout_page("Quince"), path: build_layout_page("Quince", item, slot_index)}
        assert path not in get_destructive_edits(audit_site(build_site(pages, filler=build_layout_page))), slot_index


@pytest.mark.parametrize(
    "pages",
    [
        {f"/talks/{name}/1.html": build_article("Slide", body='<img src="slide1.jpg">') for name in ("figs", "yews")},
        {
            f"/plan-{n}": build_article("Plans", after_body=f"<p>Adult</p><p>{n}</p><p>Child</p><p>{8 - n}</p>")
            for n in (3, 5)
        },
        {f"/hotels?resort={name}": build_article("Hotels", body=build_paragraphs(name)) for name in ("aspen", "vail")},
        {"/quince": build_article("Quince"), "/quince?store=2": build_article("Quince", lang="fr")},
        {f"/{region}/quince": build_article("Quince") for region in ("europe", "asia")},
        {f"/{api}/errors/404": build_article("404 Not Found", body="<p>Unknown ID.</p>") for api in ("v1/a", "v1/b")},
        {
            f"/jobs/{town}": build_article("Gardener", after_body=f'<a href="https://apply.test/{n}">Apply</a>')
            for n, town in enumerate("xy")
        },
        {"/daily": build_article("Daily"), "/daily/2026-03-10": build_article("Daily")},
        {
            "/daily": build_article("Daily"),
            "/daily?day=2": build_article("Daily"),
            "/daily?day=1": build_article("Monday"),
        },
        {f"/{name}/gallery": build_article("Gallery", body="") for name in ("spring", "autumn")},
        {"/about": build_article("About"), "/find": build_article("About", h1=" ", body="<form><input name=q></form>")},
    ],
    ids=[
        *("relative image", "swapped prices", "sort-like name", "language", "region", "404 documentation"),
        *("external link", "dated path", "selecting parameter", "heading only", "search form"),
    ],
)
def test_pages_without_proof_are_only_retitled(pages):
    report = assert_fixes_resolve_duplicates(build_site(pages))
    assert report.groups
    assert not any(action in ("status", "noindex") for action, _ in get_edits(report).values())
    if "404" not in "".join(pages):
        assert get_destructive_edits(report) == {}


def test_month_archives_are_not_later_pages_of_the_year_archive():
    paths = ["/2024/", "/2024/02/", "/2024/03/"]
    pages = {
        path: build_article("Archive", body=build_paragraphs(path), head=f'<link rel=next href="{path}page/2/">')
        for path in paths
    }
    assert audit_site(build_site(pages)).expected == {}


def test_a_download_without_an_extension_is_content():
    pages = {f"/guide-{n}": build_article("Guide", after_body=f'<a href="/get?id={n}">Download</a>') for n in "ab"}
    files = {f"/get?id={n}": lambda _: MockResponse("%PDF", content_type="application/pdf") for n in "ab"}
    assert get_destructive_edits(audit_site(build_site(pages) | files)) == {}


def test_a_post_that_many_archives_quote_keeps_its_content():
    posts = {
        f"/open-day-{season}": build_article("Open day", body=build_paragraphs(season, 1)) for season in ("may", "june")
    }
    archives = {
        f"/tag/{name}": build_article(name, body=build_paragraphs("may", 1) + build_paragraphs("june", 1))
        for name in PLANT_NAMES[:6]
    }
    assert get_destructive_edits(audit_site(build_site(posts | archives))) == {}


@pytest.mark.parametrize(
    ("query", "listing", "has_proof"),
    [
        ("sort=name", build_listing(sorted(PLANT_NAMES)[:4]), True),
        ("reihung=name", build_listing(sorted(PLANT_NAMES)[:4], "<p>Sorted by name</p>"), True),
        ("colour=red", build_listing(PLANT_NAMES[5:6]), True),
        ("colour=red", build_listing(PLANT_NAMES[5:6], build_paragraphs("red plants", 1)), False),
        (
            "colour=red",
            build_listing(PLANT_NAMES[5:6], heading="Red plants").replace("Red plants |", "Plants |"),
            False,
        ),
        ("sort=name", build_listing(["Quince", "Yarrow"]), False),
    ],
    ids=["sorted", "unknown name", "filtered", "own text", "own heading", "unlisted item"],
)
def test_a_listing_is_canonicalised_if_the_sequence_lists_its_items(query, listing, has_proof):
    pages = {
        "/all": build_listing(PLANT_NAMES[:4], '<a href="/all?page=2">2</a>'),
        "/all?page=2": build_listing(PLANT_NAMES[4:]),
        f"/all?{query}": listing,
    }
    report = assert_fixes_resolve_duplicates(build_site(PRODUCTS | pages | {"/plants/yarrow": build_article("Yarrow")}))
    assert get_destructive_edits(report) == ({f"/all?{query}": ("canonical", "/all")} if has_proof else {})


@pytest.mark.parametrize(("query", "title"), [("page=2", "Plants, page 2"), ("page_a31=2", "Plants | Greenhouse")])
def test_later_pages_count_whatever_their_title_or_parameter_name(query, title):
    pages = {
        "/all": build_listing(PLANT_NAMES[:4], f'<a href="/all?{query}">2</a>'),
        f"/all?{query}": build_listing(PLANT_NAMES[4:]).replace("Plants | Greenhouse", title),
        "/all?sort=price": build_listing(PLANT_NAMES[:-5:-1], "<p>Sortiert nach Preis</p>"),
    }
    report = assert_fixes_resolve_duplicates(build_site(PRODUCTS | pages))
    assert get_destructive_edits(report) == {"/all?sort=price": ("canonical", "/all")}


def test_archives_whose_headings_are_not_links_are_listings():
    excerpts = "".join(
        f'<h2>{name}</h2>{build_paragraphs(name, 1)}<a href="/plants/{name.lower()}">More</a>' for name in PLANT_NAMES
    )
    archives = dict.fromkeys(["/tag/all", "/category/all"], build_article("All", body=excerpts))
    assert get_destructive_edits(assert_fixes_resolve_duplicates(build_site(PRODUCTS | archives))) == {}


@pytest.mark.parametrize(
    "breadcrumb",
    [
        '<p><a href="/">Home</a> › <a href="/">{}</a> › Quince</p>',
        "<p class=breadcrumb><span>{}</span> / <span>Quince</span></p>",
    ],
)
def test_a_breadcrumb_without_a_list_is_not_content(breadcrumb):
    pages = {f"/{name}/quince": build_article("Quince", before_h1=breadcrumb.format(name)) for name in ("shop", "sale")}
    assert len(get_destructive_edits(assert_fixes_resolve_duplicates(build_site(pages)))) == 1


@pytest.mark.parametrize("url_template", ["/haku?sana={}", "/haku/{}"])
def test_a_search_box_with_the_query_identifies_search_results_in_any_language(url_template):
    box = "<form role=search><input name=sana value={}></form>"
    pages = {
        url_template.format(word): build_article("Haku", body=box.format(word) + build_paragraphs(word))
        for word in ("fig", "yew")
    }
    report = assert_fixes_resolve_duplicates(build_site(pages))
    assert get_edits(report) == dict.fromkeys(pages, ("noindex", None))


def test_pages_about_search_that_q_selects_stay_indexable():
    pages = {f"/index.php?q=node/{n}": build_article("Job search tips", body=build_paragraphs(n)) for n in (1, 2)}
    site = build_site(pages | {"/index.php?q=node/3": build_article("Opening hours")})
    assert get_destructive_edits(assert_fixes_resolve_duplicates(site)) == {}


def test_an_attachment_at_an_unrelated_url_is_recognised_by_the_post_that_it_links():
    body = '<a href="/{0}.jpg"><img src="/{0}.jpg"></a><a href="/quince">Quince</a>'
    attachments = {f"/?attachment_id={n}": build_article("Photo", body=body.format(n)) for n in (1, 2)}
    site = build_site(
        attachments | {"/quince": build_article("Quince", after_body='<img src="/1.jpg"><img src="/2.jpg">')}
    )
    assert get_edits(assert_fixes_resolve_duplicates(site)) == dict.fromkeys(attachments, ("noindex", None))


def test_error_documentation_that_differs_in_a_code_is_not_a_soft_404():
    pages = {
        f"/errors/{name}": build_article("404 Not Found", body=f"<p>Code E{code}</p>") for code, name in enumerate("ab")
    }
    assert get_destructive_edits(assert_fixes_resolve_duplicates(build_site(pages))) == {}


def test_a_declared_amp_page_is_canonicalised():
    pages = {
        "/quince": build_article("Quince", head='<link rel="amphtml" href="/q">'),
        "/q": build_article("Quince", after_body="AMP"),
    }
    assert get_edits(assert_fixes_resolve_duplicates(build_site(pages))) == {"/q": ("canonical", "/quince")}


@pytest.mark.parametrize(
    ("other", "preferred"),
    [
        ("develop", "stable"),
        ("main", "2.1"),
        ("release-1.9", "release-1.10"),
        ("2.0.0-rc1", "1.9.0"),
        ("1.9.0-beta", "1.10.0-beta"),
    ],
)
def test_a_version_is_canonicalised_to_the_newest_stable_one(other, preferred):
    pages = {f"/docs/{other}/a": build_article("Setup", head=build_canonical_link(f"/docs/{other}/a"))}
    pages |= {f"/docs/{other}/a/": build_article("Setup"), f"/docs/{preferred}/a": build_article("Setup")}
    assert set(get_edits(assert_fixes_resolve_duplicates(build_site(pages))).values()) == {
        ("canonical", f"/docs/{preferred}/a")
    }


def test_a_soft_404_is_confirmed_by_a_nonexistent_sibling():
    deleted = ["/topic?t=1", "/topic?t=2"]
    site = build_site(
        {f"/topic?t={n}": build_article(name) for n, name in enumerate(PLANT_NAMES, 3)}, "/topic?t=3", *deleted
    )
    error_page = build_article("Brak tematu", body="<p>Ten temat nie istnieje.</p>")
    report = audit_site(lambda path: site.get(path, error_page if path.startswith("/topic") else None))
    assert get_edits(report) == dict.fromkeys(deleted, ("status", None))


@pytest.mark.parametrize("paths", [["/quince?ref=a", "/quince?ref=b"], ["/quince/12/tree", "/quince/12/fruit"]])
def test_a_server_that_ignores_part_of_a_url_has_no_soft_404(paths):
    site = build_site({}, *paths)
    report = audit_site(
        lambda path: build_article("Quince") if path.startswith(("/quince?", "/quince/12/")) else site.get(path)
    )
    assert [action in ("canonical", "redirect") for action, _ in get_edits(report).values()] == [True]


def test_a_page_that_a_script_fills_is_not_merged():
    script = "<div id=item></div><script>item.textContent = location.pathname</script>"
    assert (
        get_destructive_edits(
            audit_site(build_site(dict.fromkeys(["/a", "/b"], build_article("Item", after_body=script))))
        )
        == {}
    )


def test_every_copy_with_a_view_counter_is_merged():
    view_counts = itertools.count(100)

    def build_handler(name):
        return lambda _: build_article(name, after_body=f"<p>Read {next(view_counts)} times</p>")

    pages = {f"/{section}/{name}": build_handler(name) for name in PLANT_NAMES for section in ("shop", "sale")}
    assert len(get_destructive_edits(audit_site(build_site(pages)))) == len(PLANT_NAMES)


def test_near_duplicates_get_their_similarity_and_differences():
    pages = {
        f"/job-{town}": build_article("Gardener", after_body=f'<aside>{town}</aside><img src="/{town}.png">')
        for town in "xy"
    }
    (group,) = assert_fixes_resolve_duplicates(build_site(pages), indexable_paths=pages)["duplicates"]
    assert "% similar" in group["evidence"]
    assert "2 images" in group["evidence"] and "2 text blocks outside the main content" in group["evidence"]


def test_keep_is_null_when_every_page_has_an_edit():
    pages = {f"/{name}": build_article(name, title="Plants | Greenhouse") for name in PLANT_NAMES[:2]}
    (group,) = assert_fixes_resolve_duplicates(build_site(pages))["duplicates"]
    assert (group["keep"], group["keep_reason"]) == (None, "none")


def test_identical_content_under_different_titles_is_listed_and_fails_its_gate():
    pages = {
        "/a": build_article("Quince"),
        "/b": build_article("Quince", title="Quince (Copy)"),
        "/c": build_article("Medlar"),
    }
    pages["/d"] = build_article("Medlar", title="Medlar (Copy)", after_body="<aside>Now in stock</aside>")
    report = audit_site(build_site(pages), fail_on="duplicate_content")
    assert report["duplicate_content"] == [{"urls": ["/a", "/b"]}]
    assert report["failed"]
