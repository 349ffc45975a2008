"""The fixes for each kind of site. `assert_fixes_resolve_duplicates` also applies their edits."""

import itertools

import pytest

from tests.support.audit_sites import (
    NOINDEX_TAG,
    PLANT_NAMES,
    assert_fixes_resolve_duplicates,
    build_article,
    build_breadcrumb,
    build_paragraphs,
    build_site,
    build_sitemap,
    get_edits,
)
from tests.support.in_process import ORIGIN, InProcessCrawl, audit_site
from tests.support.server import build_canonical_link

FORM = "<form><label>Stars</label><input name=stars><textarea></textarea></form>"


def build_description(text):
    return f'<meta name="description" content="{text}">'


def get_targets(report):
    return {path: target for path, (_, target) in get_edits(report).items()}


def get_actions(report):
    return {fix["action"] for fix in report["fixes"]}


def build_plant_pages(*paths, **extra):
    return {path.format(name.lower()): build_article(name, **extra) for name in PLANT_NAMES for path in paths}


@pytest.mark.parametrize(
    "extra",
    [
        {"before_h1": build_breadcrumb("Sale", "Quince")},
        {"before_h1": "<p>Home › Sale › Quince</p>"},
        {"before_h1": '<nav><a href="/">Sale</a></nav>'},
    ],
)
def test_breadcrumbs_and_menus_are_not_content(extra):
    site = build_site({"/quince": build_article("Quince"), "/sale/quince": build_article("Quince", **extra)})
    assert assert_fixes_resolve_duplicates(site).causes == {"Quince | Greenhouse": "copied_page"}


def test_link_lists_at_unrelated_urls_are_not_merged():
    def build_changelog(title, count):
        rows = "".join(f'<a href="/">Change to the {name} bed</a>' for name in PLANT_NAMES[:count])
        return build_article("Changes", title=title, body=f"<p>The newest come first.</p>{rows}")

    others = {
        f"/{name}": build_changelog(f"Changes by {name}", 8).replace("The newest", name) for name in PLANT_NAMES[:6]
    }
    others = {path: html.replace("<h1>Changes", f"<h1>{path}") for path, html in others.items()}
    logs = {"/log/all": build_changelog("Log", 8), "/log/early": build_changelog("Log", 3)}
    assert_fixes_resolve_duplicates(build_site(others | logs), indexable_paths=logs)


def test_an_unknown_parameter_that_changes_the_content_is_kept():
    site = {
        f"/prices{query}": build_article("Prices", body=f"<p>{n}9 each</p>") for n, query in enumerate(("", "?j=2019"))
    }
    assert_fixes_resolve_duplicates(build_site(site), indexable_paths=site)


def test_parameters_may_be_separated_by_semicolons():
    site = build_site({"/?topic=7": build_article("Quince"), "/?topic=7;sort=new": build_article("Quince")})
    assert get_targets(assert_fixes_resolve_duplicates(site)) == {"/?topic=7;sort=new": "/?topic=7"}
    assert "?sort=" in assert_fixes_resolve_duplicates(site)["fixes"][0]["fix"]


def test_a_site_under_a_base_path_has_the_same_sections():
    site = build_site(
        build_plant_pages("/shop/{}", "/outlet/{}")
        | build_plant_pages("/a/guide-{}", "/b/guide-{}", h1="Guide", body="")
    )
    moved = {f"/base{path}": html.replace('href="/', 'href="/base/') for path, html in site.items()}
    at_root, at_base = audit_site(site), audit_site(moved, url=f"{ORIGIN}/base/")
    assert [fix["pages"] for fix in at_base["fixes"]] == [fix["pages"] for fix in at_root["fixes"]]
    assert {row[0] for row in InProcessCrawl(moved, url=f"{ORIGIN}/base/").run_audit().page_results.count_checks()} == {
        f"/base/{section}" for section in ("", "advice/", "shop/", "outlet/", "a/", "b/")
    }


def test_a_placeholder_is_not_proposed_as_the_name_of_the_site():
    site = {
        path: build_article(name, "/a", "/b", title="React App")
        for path, name in (("/", "Home"), ("/a", "A"), ("/b", "B"))
    }
    assert get_targets(assert_fixes_resolve_duplicates(site)) == {"/a": "A", "/b": "B"}


@pytest.mark.parametrize(
    ("style", "proposed"),
    [("{} (Plant API 17)", "Planters (Plant API 17)"), ("Plant: {}", "Plant: Planters")],
)
def test_a_proposed_title_keeps_a_name_in_brackets_or_in_front(style, proposed):
    site = {
        "/a": build_article("Planters", title=style.format("Pots")),
        "/b": build_article("Pots", title=style.format("Pots")),
    }
    site = build_site(site, filler=lambda name: build_article(name, title=style.format(name)))
    assert get_targets(assert_fixes_resolve_duplicates(site)) == {"/a": proposed}


@pytest.mark.parametrize("manual", ["The Manual", "Greenhouse by Example"])
def test_the_name_of_a_manual_in_the_h1_does_not_replace_the_subject(manual):
    site = {f"/{part}/tools": build_article(part, h1=manual, title=f"Tools | {manual}") for part in ("beds", "lawns")}
    assert get_targets(assert_fixes_resolve_duplicates(build_site(site)))["/beds/tools"] == f"Tools | Beds | {manual}"


def test_a_hash_in_the_url_is_not_proposed_for_a_title():
    site = {f"/dir_{code * 8}": build_article(code, h1="Files", title="Files | Greenhouse") for code in ("3f", "a7")}
    assert set(get_targets(assert_fixes_resolve_duplicates(build_site(site))).values()) == {None}


def test_a_default_document_is_preferred_to_its_sibling():
    site = {"/book/index.html": build_article("Book"), "/book/preface.html": build_article("Book")}
    site |= {"/book/one.html": build_article("One", "/book/preface.html")}
    assert get_targets(assert_fixes_resolve_duplicates(build_site(site))) == {"/book/preface.html": "/book/index.html"}


def test_a_few_duplicates_in_several_large_sections_are_one_fix():
    sections = ("trees", "herbs", "bulbs")
    site = {f"/{section}/plant-{n}": build_article(f"{section} {n}") for section in sections for n in range(70)}
    for section, name in itertools.product(sections, PLANT_NAMES[:3]):
        site |= {
            f"/{section}/{name}-{end}": build_article(f"{name} {section} {end}", title=name + section) for end in "ab"
        }
    assert len(assert_fixes_resolve_duplicates(build_site(site))["fixes"]) == 1


@pytest.mark.parametrize(
    "sidebar", ["", "".join(f'<a href="/">{name}</a>' for name in PLANT_NAMES)], ids=["bare", "sidebar"]
)
def test_an_archive_with_the_same_posts_as_its_blog_stays_indexable(sidebar):
    posts = "".join(f'<a href="/posts/{name.lower()}">{name}</a>{build_paragraphs(name, 1)}' for name in PLANT_NAMES)
    listings = {path: build_article("Blog", body=posts) for path in ("/blog/", "/blog/author/ann/", "/blog/page/1/")}
    site = build_site(
        build_plant_pages("/posts/{}", after_body=sidebar) | listings,
        filler=lambda name: build_article(name, after_body=sidebar),
    )
    report = assert_fixes_resolve_duplicates(site, indexable_paths=["/blog/author/ann/"])
    assert get_targets(report)["/blog/page/1/"] == "/blog/"


def test_the_base_path_is_not_proposed_as_a_section():
    site = {
        "/t/": build_article("Open", "/t/all", h1="Issues", title="Issues"),
        "/t/all": build_article("All", h1="Issues", title="Issues", head=build_description("All issues")),
    }
    assert get_targets(audit_site(site, url=f"{ORIGIN}/t/")) == {"/t/all": "Issues | All"}


def test_a_section_sidebar_is_boilerplate():
    def build_sidebar(section):
        links = f"<a href=/>{section} offers</a><a href=/>{section} news</a>"
        return f"<div><h3>In this section</h3>{links}{build_paragraphs(section, 4)}</div>"

    site = build_site(
        build_plant_pages("/shop/{}", after_body=build_sidebar("shop"))
        | build_plant_pages("/sale/{}", after_body=build_sidebar("sale"))
    )
    assert [(fix["action"], len(fix["edits"])) for fix in assert_fixes_resolve_duplicates(site)["fixes"]] == [
        ("redirect", 8)
    ]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("<p>£4.50</p>", "<p>£9.00</p>"),
        ("<p>Grown in Kent</p>", "<p>Grown in Fife</p>"),
        ('<a href="/">Kent</a>', '<a href="/">Fife</a>'),
        (
            "<table><tr><td>Model</td><td>QX-200</td></tr></table>",
            "<table><tr><td>Model</td><td>QX-300</td></tr></table>",
        ),
        ("<h2>For beginners</h2>", "<h2>For experts</h2>"),
    ],
)
def test_a_replaced_short_block_is_content_even_if_other_pages_have_it(one, other):
    pages = build_plant_pages("/a/{}", after_body=one) | build_plant_pages("/b/{}", after_body=other)
    assert get_actions(assert_fixes_resolve_duplicates(build_site(pages), indexable_paths=pages)) == {"retitle"}


def test_pages_with_different_images_are_retitled():
    pages = {
        f"/rose-{colour}": build_article(
            "Rose", after_body=f'<img src="/{colour}.jpg">', head=build_description("Red or white")
        )
        for colour in ("red", "white")
    }
    assert get_targets(assert_fixes_resolve_duplicates(build_site(pages), indexable_paths=pages)) == {
        "/rose-red": "Rose | Red | Greenhouse",
        "/rose-white": "Rose | White | Greenhouse",
    }


def test_a_paragraph_that_listings_quote_is_content():
    posts = {
        f"/open-day-{n}": build_article("Open day", after_body=build_paragraphs(n, 1)) for n in ("spring", "autumn")
    }
    quoted = "".join(f"<h2><a href=/>Open day</a></h2>{build_paragraphs(n, 1)}" for n in ("spring", "autumn"))
    listings = {f"/{name}": build_article(name, body=quoted) for name in ("news", "events", "archive")}
    assert get_actions(assert_fixes_resolve_duplicates(build_site(posts | listings), indexable_paths=posts)) == {
        "retitle"
    }


def test_a_view_counter_is_not_content():
    views = itertools.count(100)

    def serve_with_counter(request):
        return build_article("Quince", after_body=f"<p>Read {next(views)} times</p>")

    assert set(
        audit_site(build_site({"/quince": serve_with_counter, "/trees/quince": serve_with_counter})).causes.values()
    ) == {"copied_page"}


def test_listings_with_one_introduction_are_different_pages():
    def build_listing(names):
        return build_article("Trees", after_body="".join(f'<a href="/">{name}</a>' for name in names))

    pages = {"/fruit/trees": build_listing(PLANT_NAMES[:4]), "/herbs/trees": build_listing(PLANT_NAMES[4:])}
    assert get_actions(assert_fixes_resolve_duplicates(build_site(pages), indexable_paths=pages)) == {"retitle"}


def test_shells_that_were_not_rendered_are_neither_copies_nor_errors():
    shell = "<html><head><title>App</title></head><body><div id=root></div><script src=/app.js></script>"
    site = build_site({"/one": shell, "/two": shell})
    assert get_actions(audit_site(lambda path: site.get(path, shell), render="never")) == {"retitle"}


def test_a_copied_section_is_redirected_in_one_direction():
    linking_pages = {
        f"/fan-{n}": build_article(f"Fan {n}", "/sale/tansy", *(f"/shop/{name.lower()}" for name in PLANT_NAMES[:4]))
        for n in "ab"
    }
    (fix,) = assert_fixes_resolve_duplicates(build_site(build_plant_pages("/shop/{}", "/sale/{}") | linking_pages))[
        "fixes"
    ]
    assert (fix["pattern"], len(fix["edits"])) == ("/sale/*", 8)


def test_a_pattern_is_not_given_if_it_matches_other_pages_too():
    (fix,) = assert_fixes_resolve_duplicates(
        build_site(
            build_plant_pages("/shop/{}", "/sale/{}")
            | {"/sale/terms": build_article("Terms"), "/sitemap.xml": build_sitemap(*build_plant_pages("/shop/{}"))}
        )
    )["fixes"]
    assert fix["pattern"] is None
    assert "/sale/*" not in fix["fix"]


@pytest.mark.parametrize(
    ("preferred_path", "other", "extra", "reason"),
    [
        ("/b/long", "/a", {"/sitemap.xml": build_sitemap("/b/long")}, "sitemap"),
        ("/b/long", "/a", {"/print": build_article("Quince", head=build_canonical_link("/b/long"))}, "canonical"),
        ("/b/long", "/a", {"/fan": build_article("Fan", "/b/long")}, "links"),
        (
            "/b/c/",
            "/a",
            {"/fan": build_article("Fan", "/b/c/index.html"), "/b/c/index.html": build_article("Quince")},
            "links",
        ),
        ("/2020/05/quince-tree", "/2024/01/quince", {}, "date"),
        ("/trees/old/quince", "/node/7", {}, "words"),
        ("/en/quince", "/da/quince", {}, "edition"),
        ("/docs/stable/quince", "/docs/1.0/quince", {}, "version"),
        ("/a", "/b/c", {}, "plainest"),
    ],
)
def test_each_signal_selects_the_preferred_url(preferred_path, other, extra, reason):
    (group,) = assert_fixes_resolve_duplicates(
        build_site(dict.fromkeys((other, preferred_path), build_article("Quince")) | extra),
        indexable_paths=[preferred_path],
    )["duplicates"]
    assert (group["keep"], group["keep_reason"]) == (preferred_path, reason)
    assert f"The preferred URL is {preferred_path} because " in group["evidence"]


@pytest.mark.parametrize(
    "path_templates", [("/en-gb/{}", "/en-us/{}"), ("/uk/{}", "/us/{}"), ("/{}", "/au/{}"), ("/en/{}", "/ca/{}")]
)
def test_regional_copies_stay_indexable(path_templates):
    pages = build_plant_pages(*path_templates)
    (fix,) = assert_fixes_resolve_duplicates(build_site(pages), indexable_paths=pages)["fixes"]
    assert "hreflang" in fix["fix"]


def test_a_form_under_each_page_is_one_fix():
    forms = {f"/shop/{name.lower()}/review/": build_article(name, after_body=FORM) for name in PLANT_NAMES}
    (fix,) = assert_fixes_resolve_duplicates(
        build_site(build_plant_pages("/shop/{}/") | forms), indexable_paths=build_plant_pages("/shop/{}/")
    )["fixes"]
    assert (fix["action"], fix["pattern"], fix["pages"]) == ("noindex", "/shop/*/review/", 16)


def test_a_page_with_a_form_and_unique_text_stays_indexable():
    pages = {
        "/visit/": build_article("Visit"),
        "/visit/groups/": build_article("Visit", body=build_paragraphs("groups") + FORM),
    }
    assert get_actions(assert_fixes_resolve_duplicates(build_site(pages), indexable_paths=pages)) == {"retitle"}


def test_an_attachment_gets_noindex_and_its_post_no_edit():
    image = '<img src="/quince.jpg">'
    site = build_site(
        {"/quince/": build_article("Quince", after_body=image), "/quince/photo/": build_article("Quince", body=image)}
    )
    assert get_edits(assert_fixes_resolve_duplicates(site)) == {"/quince/photo/": ("noindex", None)}


def test_search_results_get_noindex_but_a_page_selected_by_q_does_not():
    results = {f"/find?q={word}": build_article("Search", body=build_paragraphs(word)) for word in ("fig", "yew")}
    routed = {f"/index.php?q={word}": build_article(word, title="Greenhouse") for word in ("terms", "staff")}
    assert {
        path
        for path, (action, _) in get_edits(assert_fixes_resolve_duplicates(build_site(results | routed))).items()
        if action == "noindex"
    } == set(results)


def test_a_home_page_that_is_served_for_any_url_is_not_a_soft_404():
    site = build_site({}, "/lost", "/mislaid")
    assert get_edits(audit_site(lambda path: None if "." in path else site.get(path, site["/"]))) == dict.fromkeys(
        ["/lost", "/mislaid"], ("status", None)
    )


def test_a_variant_of_a_copy_is_redirected_directly_to_the_original():
    site = build_site(dict.fromkeys(["/quince", "/old/quince", "/old/quince/"], build_article("Quince")))
    assert get_targets(assert_fixes_resolve_duplicates(site)) == dict.fromkeys(
        ["/old/quince", "/old/quince/"], "/quince"
    )


def test_paginated_pages_get_their_number_when_the_first_page_is_retitled():
    pages = {
        f"/{kind}/pots{query}": build_article("Pots", body=build_paragraphs(kind + query))
        for kind in ("clay", "zinc")
        for query in ("", "?page=2")
    }
    assert (
        get_targets(assert_fixes_resolve_duplicates(build_site(pages), indexable_paths=pages))["/zinc/pots?page=2"]
        == "Pots | Zinc | Page 2 | Greenhouse"
    )


@pytest.mark.parametrize(
    ("pages", "title"),
    [
        ({"/a": {"h1": "Sowing ¶"}, "/b": {"h1": "Pruning ¶"}}, "Sowing | Greenhouse"),
        (
            {
                "/a": {"before_h1": build_breadcrumb("Trees", "Care")},
                "/b": {"before_h1": build_breadcrumb("Herbs", "Care")},
            },
            "Care | Trees | Greenhouse",
        ),
        ({"/fruit-trees/care": {}, "/herbs/care": {}}, "Care | Fruit trees | Greenhouse"),
        ({"/2024/04/care": {}, "/2025/04/care": {}}, "Care 2024 | Greenhouse"),
        (
            {"/care-in-winter": {"head": build_description("Winter care")}, "/care-in-summer": {}},
            "Care | Winter | Greenhouse",
        ),
        ({"/p/1041": {}, "/p/1042": {}}, None),
    ],
)
def test_a_title_is_proposed_from_a_distinguishing_source(pages, title):
    site = build_site(
        {path: build_article("Care", body=build_paragraphs(path), **extra) for path, extra in pages.items()}
    )
    assert get_targets(assert_fixes_resolve_duplicates(site, indexable_paths=pages)).get(next(iter(pages))) == title


def test_a_title_that_another_page_has_is_not_proposed():
    pages = {f"/{kind}/x": build_article("Care", h1=kind, body=build_paragraphs(kind)) for kind in ("Quince", "Medlar")}
    proposed = get_targets(assert_fixes_resolve_duplicates(build_site(pages | {"/quince": build_article("Quince")})))
    assert proposed["/Medlar/x"] == "Medlar | Greenhouse"
    assert proposed.get("/Quince/x") != "Quince | Greenhouse"


def test_isolated_duplicates_are_one_editorial_fix():
    dated = {f"/{year}/05/fair": build_article("Fair", body=build_paragraphs(year)) for year in (2024, 2025)}
    nested = {f"/{kind}/care": build_article("Care", body=build_paragraphs(kind)) for kind in ("trees", "herbs")}
    (fix,) = assert_fixes_resolve_duplicates(build_site(dated | nested))["fixes"]
    assert (len(fix["groups"]), fix["pages"], fix["pattern"]) == (2, 4, None)


def test_canonicals_from_every_page_to_the_home_page_exclude_nothing():
    pages = build_plant_pages("/{}", title="Greenhouse", head=build_canonical_link("/"))
    report = assert_fixes_resolve_duplicates(build_site(pages), indexable_paths=pages)
    assert report.causes == {"Greenhouse": "broken_canonical"}
    assert {row["url"] for row in report["issues"] if row["check"] == "canonical_mismatch"} == set(pages)


@pytest.mark.parametrize(
    ("path", "variant_options"),
    [
        ("/quince?sort=up", {"body": build_paragraphs("sorted")}),
        ("/quince/page/2/", {"body": build_paragraphs("later")}),
        ("/quince-potted", {"h1": "Quince, potted", "after_body": "<p>£30</p>"}),
    ],
)
def test_a_variant_of_the_canonical_page_is_not_a_mismatch(path, variant_options):
    report = audit_site(
        build_site(
            {
                "/quince": build_article("Quince"),
                path: build_article("Quince", head=build_canonical_link("/quince"), **variant_options),
            }
        )
    )
    assert (report.expected, [row for row in report["issues"] if row["check"] == "canonical_mismatch"]) == (
        {path: "canonical"},
        [],
    )


def test_copies_count_once_among_descriptions_and_headings():
    description = '<meta name="description" content="Plants by post.">'
    pages = {
        "/a": build_article("Quince", head=description),
        "/a/": build_article("Quince", head=description),
        "/b": build_article("Medlar", h1="Sale", head=description),
        "/c": build_article("Tansy", h1="sale"),
    }
    report = audit_site(build_site(pages))
    assert report["duplicate_descriptions"] == [{"text": "Plants by post.", "urls": ["/a", "/b"]}]
    assert [row["urls"] for row in report["duplicate_h1s"]] == [["/b", "/c"]]


def test_a_logo_is_not_a_duplicate_heading():
    assert audit_site(build_site({}, filler=lambda name: build_article(name, h1="Greenhouse")))["duplicate_h1s"] == []


def test_a_size_parameter_that_changes_the_price_is_kept():
    pages = {
        f"/quince{query}": build_article("Quince", after_body=f"<p>£{price}</p>")
        for query, price in (("", 4), ("?size=5", 9))
    }
    assert get_actions(assert_fixes_resolve_duplicates(build_site(pages), indexable_paths=pages)) == {"retitle"}


def test_a_tag_and_a_category_that_list_the_same_posts_are_both_kept():
    excerpts = "".join(f'<a href="/{name.lower()}">{name}</a>{build_paragraphs(name, 1)}' for name in PLANT_NAMES[:2])
    listings = dict.fromkeys(["/tags/fruit", "/categories/fruit"], build_article("Fruit", body=excerpts))
    assert get_actions(
        assert_fixes_resolve_duplicates(build_site(build_plant_pages("/{}") | listings), indexable_paths=listings)
    ) == {"retitle"}


def test_a_title_that_every_page_has_is_taken_for_the_sites_name():
    site = {"/": build_article("Home", "/a", title="Greenhouse"), "/a": build_article("Quince", title="Greenhouse")}
    assert get_targets(assert_fixes_resolve_duplicates(site)) == {"/a": "Quince | Greenhouse"}


def test_a_print_view_without_the_template_is_the_same_page():
    def build_footer_page(name):
        return build_article(name, after_body="<p>© 2026</p><a href=/>Top</a>")

    printed = f"<title>Quince | Greenhouse</title><head></head><h1>Quince</h1>{build_paragraphs('Quince')}"
    site = build_site({"/trees/quince": build_footer_page("Quince"), "/print/7": printed}, filler=build_footer_page)
    assert get_edits(audit_site(site)) == {"/print/7": ("canonical", "/trees/quince")}


def test_a_price_that_most_pages_have_is_still_a_price():
    def build_priced_page(name, price=10):
        return build_article(name, after_body=f"<p>£{price}</p>")

    pages = {"/a": build_priced_page("Quince", 12), "/b/c": build_priced_page("Quince")}
    assert get_actions(
        assert_fixes_resolve_duplicates(build_site(pages, filler=build_priced_page), indexable_paths=pages)
    ) == {"retitle"}


def test_a_form_with_another_pages_title_gets_noindex_at_any_url():
    forms = build_plant_pages("/enquire/{}", body=FORM)
    assert get_edits(
        assert_fixes_resolve_duplicates(build_site(build_plant_pages("/shop/{}") | forms))
    ) == dict.fromkeys(forms, ("noindex", None))


def test_an_attachment_is_recognised_by_the_srcset_of_its_post():
    image = '<img src="/quince-300x200.jpg" srcset="/quince-300x200.jpg 300w, /quince.jpg 1200w">'
    attachment = build_article("Quince", body='<img src="/quince.jpg"><a href="/quince.jpg">1200 by 800</a>')
    site = build_site({"/quince/": build_article("Quince", after_body=image), "/?attachment_id=7": attachment})
    assert get_edits(assert_fixes_resolve_duplicates(site)) == {"/?attachment_id=7": ("noindex", None)}


@pytest.mark.parametrize(
    ("path", "other", "is_mismatch"),
    [
        ("/medlar", build_article("Medlar", body="<p>Soon</p>", title="Quince | Greenhouse"), True),
        ("/old/quince", build_article("Quince", body=build_paragraphs("rewritten")), True),
        ("/v1/quince", build_article("Quince", body=build_paragraphs("rewritten")), False),
        ("/fr/quince", build_article("Quince", body=build_paragraphs("rewritten")), False),
        ("/short/quince", build_article("Quince", body="<p>A tree</p>"), False),
    ],
)
def test_canonical_mismatch_requires_a_clearly_different_page(path, other, is_mismatch):
    site = build_site(
        {
            "/quince": build_article("Quince"),
            path: other.replace("</head>", build_canonical_link("/quince") + "</head>"),
        }
    )
    assert [row["url"] for row in audit_site(site)["issues"] if row["check"] == "canonical_mismatch"] == [
        path
    ] * is_mismatch


def test_section_adverts_and_headers_are_boilerplate():
    def build_section(name):
        advert = f'<img src="/{name}.png">'
        advert += f"<p>In the {name} this week: all for the kitchen garden, from seed trays to glass cloches</p>"
        return build_plant_pages(f"/{name}/{{}}", before_h1=f"<header>The {name}</header>", after_body=advert)

    assert get_actions(assert_fixes_resolve_duplicates(build_site(build_section("shop") | build_section("sale")))) == {
        "redirect"
    }


def test_a_copy_that_lacks_a_comment_counts_once_among_headings_and_is_listed_with_its_edit():
    crawl = InProcessCrawl(
        build_site({"/a": build_article("Quince", after_body="<p>Thanks!</p>"), "/b/c": build_article("Quince")})
    )
    assert crawl.build_report()["duplicate_h1s"] == []
    members = crawl.run_audit().results.iter_members()
    assert [(bool(row.is_edited), row.target) for row in members] == [(False, None), (True, ORIGIN + "/a")]


def test_excluded_pages_share_no_description_unless_strict():
    description = '<meta name="description" content="Plants by post.">'
    crawl = InProcessCrawl(
        build_site(
            {
                "/a": build_article("Quince", head=description),
                "/b": build_article("Medlar", head=description + NOINDEX_TAG),
            }
        )
    )
    assert [len(crawl.build_report(**strict)["duplicate_descriptions"]) for strict in ({}, {"strict": "noindex"})] == [
        0,
        1,
    ]


def test_a_group_that_is_written_in_chunks_is_complete_in_the_report():
    paths = [f"/part/{n}" for n in range(1001)]
    site = {path: f"<title>Parts</title><h1>Part {path}</h1>" for path in paths}
    report = audit_site(site | {"/": "<title>Home</title>" + "".join(f'<a href="{path}">x</a>' for path in paths)})
    assert set(report["duplicates"][0]["urls"]) == set(paths)
    assert len(report["fixes"][0]["edits"]) == len(paths)
