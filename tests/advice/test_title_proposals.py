"""Title proposals: their sources, the site name, their width, and the texts that are never proposed."""

import random

import pytest

from tests.support.audit_sites import (
    PLANT_NAMES,
    build_article,
    build_breadcrumb,
    build_paragraphs,
    build_site,
    get_edits,
)
from tests.support.in_process import InProcessCrawl, audit_site
from tests.support.server import build_page
from titlecrawl.audit.title_width import estimate_pixel_width
from titlecrawl.core.options import Options

HEADLINES = {"/n/101": "Frost warning", "/n/102": "Seed swap", "/n/103": "Winter opening hours"}


def get_proposals(report):
    return {path: title for path, (action, title) in get_edits(report).items() if action == "retitle"}


def propose_titles(pages, *links):
    return get_proposals(audit_site(build_site(pages, *links)))


@pytest.mark.parametrize(
    ("head", "body", "instruction"),
    [
        ("", "<h2>{}</h2>", "Use the H2 as the title"),
        ("", "<h1>News</h1><h2>{}</h2>", "Use the H2 as the title"),
        ("", "<h1><img src=/logo.png></h1><h1>{}</h1>", "H1"),
        ("", "<h1><a href=/>Our nursery</a></h1><h1>{} ¶</h1>", "H1"),
        ('<meta property="og:title" content="{} | Greenhouse">', "", "og:title"),
        ('<script type="application/ld+json">{{"headline": "{}"}}</script>', "", "structured data"),
    ],
)
def test_each_source_of_a_name_is_used(head, body, instruction):
    pages = {
        path: build_page("News | Greenhouse", head=head.format(name), body=body.format(name) + build_paragraphs(name))
        for path, name in HEADLINES.items()
    }
    report = audit_site(build_site(pages))
    assert get_proposals(report) == {path: f"{name} | Greenhouse" for path, name in HEADLINES.items()}
    assert instruction in report["fixes"][0]["fix"]


def test_descriptive_anchor_text_is_used():
    texts = ("{}", "Click here to read more and see the details", "Back to the long list of news, number {}")
    links = "".join(f"<a href={path}>{text.format(name)}</a>" for path, name in HEADLINES.items() for text in texts)
    pages = {path: build_page("Spring talk", body=build_paragraphs(path)) for path in HEADLINES}
    proposals = propose_titles(pages | {"/n/": build_article("Contents", after_body=links)}, "/n/")
    assert proposals == {path: f"{name} - Spring talk" for path, name in HEADLINES.items()}


@pytest.mark.parametrize("heading", ["<h2><a href=/advice/{0}>On {0}</a></h2>", "<h2>Advice on {0}</h2>"])
def test_a_teaser_is_not_a_headline(heading):
    pages = {
        f"/list/{index}": build_page("Latest | Greenhouse", body=heading.format(word) + build_paragraphs(index))
        for index, word in ((1041, "seed"), (2077, "soil"))
    }
    assert set(propose_titles(pages).values()) == {None}


@pytest.mark.parametrize(
    "paths",
    [
        ("/staff/P0412.html", "/staff/P0977.html"),
        ("/talk/s68/", "/talk/s71/"),
        ("/da-dk/care", "/sv-se/care"),
        ("/log/index.html%3Fid=2.html", "/log/index.html%3Fid=3.html"),
        ("/talks/evanphx/", "/talks/pleasecontribute/"),
        ("/papers/guenther-rthreads/toc", "/papers/lvee-inside/toc"),
        ("/tea?sort=advice", "/tea?sort=greenhouse"),
        ("/item1.html", "/item2.html"),
    ],
)
def test_ids_handles_locale_codes_and_url_syntax_are_not_proposed(paths):
    assert set(
        propose_titles({path: build_article("Care", body=build_paragraphs(path)) for path in paths}).values()
    ) == {None}


def test_a_copied_version_number_is_replaced():
    pages = {
        f"/releases/planner-{version}.html": build_page("Planner release 3.1.0", body=build_paragraphs(version))
        for version in ("3.1.0", "3.1.1")
    }
    assert propose_titles(pages) == {"/releases/planner-3.1.1.html": "Planner release 3.1.1"}


@pytest.mark.parametrize(("map_title", "separator"), [("Map", "-"), ("Map - Fair, April 29 - May 2", "|")])
def test_a_date_range_is_not_split(map_title, separator):
    pages = {f"/fair/{name}": build_article(name, title="Fair, April 29 - May 2") for name in PLANT_NAMES[:3]}
    pages["/fair/map"] = build_article("Map", title=map_title)
    assert propose_titles(pages) == {
        f"/fair/{name}": f"{name} {separator} Fair, April 29 - May 2" for name in PLANT_NAMES[:3]
    }


def test_a_title_that_the_baseline_reported_is_not_proposed_again(tmp_path):
    shared = {path: build_article("Care", body=build_paragraphs(path)) for path in ("/trees/care", "/herbs/care")}
    (tmp_path / "report.json").write_text(InProcessCrawl(build_site(shared)).render_json())
    retitled = {
        path: build_article("Care", title="Tips | Greenhouse", body=build_paragraphs(path)) for path in ("/a/x", "/b/y")
    }
    retitled["/b/y"] = build_article("Tips")
    assert propose_titles(retitled) == {"/a/x": "Care | Greenhouse"}
    report = InProcessCrawl(build_site(retitled)).build_report(baseline=str(tmp_path / "report.json"))
    assert "Care | Greenhouse" not in get_proposals(report).values()


@pytest.mark.parametrize("seed", range(10))
def test_only_a_whole_headline_may_be_too_long(seed):
    rng = random.Random(seed)
    headlines = [" ".join(rng.sample(PLANT_NAMES * 2, rng.randint(1, 12))) for _ in range(6)]
    pages = {
        f"/{'-'.join(rng.sample(PLANT_NAMES, rng.randint(1, 4))).lower()}/{index}0{index}": build_article(
            rng.choice(headlines), title="News | Greenhouse", body=build_paragraphs(index)
        )
        for index in range(8)
    }
    titles = [title for title in propose_titles(pages).values() if title]
    assert titles
    assert len(set(titles)) == len(titles)
    assert all(title in headlines or estimate_pixel_width(title) <= Options().max_width for title in titles)


def build_news_pages(directory, body):
    return {
        f"/{directory}/{index}01": build_page(
            "News | Greenhouse", body=body.format(f"{name} {directory}") + build_paragraphs(name + directory)
        )
        for index, name in enumerate(PLANT_NAMES[:6], 1)
    }


def test_each_template_has_one_source_and_one_instruction():
    pages = build_news_pages("news", "<h2>{}</h2>") | build_news_pages("events", "<h1>{}</h1>")
    pages["/news/101"] = pages["/news/101"].replace("</h2>", "</h2><h1>Background</h1>")
    report = audit_site(build_site(pages))
    assert get_proposals(report)["/news/101"] == f"{PLANT_NAMES[0]} news | Greenhouse"
    assert {fix["fix"].partition(" 6 URLs")[0] for fix in report["fixes"]} == {
        "Use the H2 as the title in the /news/ template.",
        "Use the H1 as the title in the /events/ template.",
    }


@pytest.mark.parametrize(
    "body",
    [
        "<h5><a href=/>Post {0}</a></h5><h6>{0} min read</h6>",
        "<h2>📅 Aug {0}, 2017 · {0} min read</h2>",
        "<h1>trees: {0}</h1>",
        "<h2>Part {0}</h2><h2>Notes on part {0}</h2>",
    ],
    ids=["byline of a teaser", "date", "row ID", "section heading"],
)
def test_a_heading_that_does_not_name_the_page_is_not_proposed(body):
    pages = {
        f"/list/{number}041": build_page("Latest | Greenhouse", body=body.format(number) + build_paragraphs(number))
        for number in (3, 7)
    }
    assert set(propose_titles(pages).values()) == {None}


@pytest.mark.parametrize(
    ("language", "path", "label"),
    [
        ("en", "/log/index.html%3Fpage=2.html", "Page 2"),
        ("de", "/log/index.html%3Fpage=2.html", "Seite 2"),
        ("ja-JP", "/log/index.html%3Fpage=2.html", "2ページ目"),
        ("fr", "/log/comment-page-1/", "Commentaires, page 1"),
    ],
)
def test_a_page_number_is_labelled_in_the_language_of_the_page(language, path, label):
    pages = {
        page_path: build_article("Log", body=build_paragraphs(page_path), lang=language)
        for page_path in ("/log/", path)
    }
    assert propose_titles(pages) == {path: f"Log | {label} | Greenhouse"}


def test_a_slide_is_named_after_the_link_to_its_presentation():
    names = {"t1": "Pruning roses", "t2": "Sowing beans", "t3": "about some other things"}
    pages = {"/talks/": build_article("Talks", after_body="".join(f"<a href={k}/>{v}</a>" for k, v in names.items()))}
    for directory in names:
        pages[f"/talks/{directory}/"] = build_page(directory, body="<a href=s01.html>start</a>")
        for number in (1, 2):
            body = f"<img src={number}.png><a href=s0{3 - number}.html>next</a>"
            pages[f"/talks/{directory}/s0{number}.html"] = build_page("Foils", body=body)
    proposals = propose_titles(pages, "/talks/")
    assert proposals["/talks/t2/s02.html"] == "Sowing beans - Page 2"
    assert not any("other things" in title for title in proposals.values() if title)


def test_a_section_has_the_name_that_the_site_gives_it():
    pages = {
        f"/{directory}/care": build_article("Care", body=build_paragraphs(directory)) for directory in ("ft", "hb")
    }
    pages |= {"/ft/": build_article("Fruit trees"), "/hb/": build_article("Kitchen herbs")}
    assert propose_titles(pages) == {
        "/ft/care": "Care | Fruit trees | Greenhouse",
        "/hb/care": "Care | Kitchen herbs | Greenhouse",
    }


def test_a_slug_has_the_case_and_accents_of_the_site():
    pages = {f"/set-{slug}": build_article("Set", body=build_paragraphs(slug)) for slug in ("gruen", "xyzzy")}
    assert propose_titles(pages | {"/tea": build_article("Tee in Grün")}) == {"/set-gruen": "Set | Grün | Greenhouse"}


def test_an_extra_breadcrumb_step_before_the_same_parent_is_no_qualifier():
    pages = {
        path: build_article("Pump", before_h1=build_breadcrumb(*steps, "Pumps", "Pump"), body=build_paragraphs(path))
        for path, steps in (("/product/pump", ["Home"]), ("/shop/pumps/pump", ["Home", "Shop"]))
    }
    assert set(propose_titles(pages).values()) == {None}


def test_a_byline_does_not_replace_a_missing_headline():
    pages = build_news_pages("news", "<h2>{0}</h2><h6>Posted in {0}</h6>")
    pages["/news/101"] = build_page("News | Greenhouse", body="<h6>Posted on Monday</h6>" + build_paragraphs(1))
    assert propose_titles(pages).get("/news/101") is None


def test_an_english_directory_name_is_not_added_to_a_german_title():
    pages = {
        f"/{name}/anna": build_article("Anna", body=build_paragraphs(name), lang="de") for name in ("author", "tag")
    }
    assert set(propose_titles(pages).values()) == {None}


def test_every_version_of_a_page_names_its_version():
    pages = {
        f"/docs/{version}/setup": build_article("Setup", h1=h1, body=build_paragraphs(version))
        for version, h1 in (("1.0", "Quick start"), ("1.1", "Installation"), ("latest", "Installation"))
    }
    assert propose_titles(pages) == {
        "/docs/1.0/setup": "Quick start 1.0 | Greenhouse",
        "/docs/1.1/setup": "Installation 1.1 | Greenhouse",
        "/docs/latest/setup": "Installation (latest) | Greenhouse",
    }
