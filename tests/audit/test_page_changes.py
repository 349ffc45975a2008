"""Pages that changed since a baseline crawl, their summaries, and the gates on them."""

import random
import shutil

import pytest

from tests.support.audit_sites import NOINDEX_TAG, build_article, build_site, build_sitemap
from tests.support.baseline_crawls import store_crawl
from tests.support.in_process import InProcessCrawl
from tests.support.server import build_canonical_link, build_page, build_redirect, build_text_response
from tests.support.stored_crawls import get_fixture_directory, serve_site
from titlecrawl.audit.default_baseline import find_default_baseline
from titlecrawl.audit.deployment.title_changes import find_title_pattern
from titlecrawl.audit.similar_titles import SiteName
from titlecrawl.core.errors import CannotAudit
from titlecrawl.report.change_messages import list_page_change_summaries

POSTS = {f"/blog/{name.lower()}": build_article(name) for name in ("Quince", "Medlar", "Damson")}
SITE = build_site(POSTS)
PATH, TITLE = "/blog/quince", "Quince | Greenhouse"
RETITLED_SITE = SITE | {PATH: build_article("Quince", title="Pears")}


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return store_crawl(tmp_path_factory.mktemp("pages") / "before", SITE)


def list_changes(site, baseline, **options):
    report = InProcessCrawl(site, baseline=baseline, **options).build_report()
    return [tuple(row.values()) for row in report["page_changes"]]


@pytest.mark.parametrize("is_linked", [True, False])
@pytest.mark.parametrize(
    ("response", "expected_changes"),
    [
        (POSTS[PATH], []),
        (build_article("Quince", title="Pears"), [("title_changed", TITLE, "Pears")]),
        (build_article("Quince", head=NOINDEX_TAG), [("deindexed", "indexable", "noindex")]),
        (
            build_article("Quince", head=build_canonical_link("http://other.test/")),
            [("deindexed", "indexable", "canonical to http://other.test/")],
        ),
        (
            build_article("Quince", title="Pears", head=NOINDEX_TAG),
            [("title_changed", TITLE, "Pears"), ("deindexed", "indexable", "noindex")],
        ),
        (build_text_response("", 404), [("removed", TITLE, "404")]),
        (build_redirect("/blog/medlar"), [("removed", TITLE, "301 to /blog/medlar")]),
        (build_redirect("/login"), []),
        (build_text_response("", 403), []),
        (build_text_response("", 503), []),
    ],
)
def test_a_page_is_listed_with_its_changes(baseline, response, expected_changes, is_linked):
    site = build_site(POSTS, *(path for path in POSTS if is_linked or path != PATH)) | {PATH: response}
    assert list_changes(site, baseline) == [(PATH, *change) for change in expected_changes]


def test_a_new_page_is_added(baseline):
    site = build_site(POSTS | {"/new": build_page("New", "/newer")}) | {"/newer": build_page("Newer")}
    assert list_changes(site, baseline) == [("/new", "added", None, "New"), ("/newer", "added", None, "Newer")]


@pytest.mark.parametrize("options", [{"max_pages": 3}, {"max_depth": 1}, {"exclude": "/blog/"}, {"sitemaps": "false"}])
def test_a_page_that_one_crawl_did_not_fetch_is_neither_removed_nor_added(tmp_path, options):
    site = build_site(POSTS | {"/1": build_page("1", "/2")}) | {"/2": build_page("2", "/3"), "/3": build_page("3")}
    site |= {"/sitemap.xml": build_sitemap("/orphan"), "/orphan": build_page("Orphan")}
    assert list_changes(site, store_crawl(tmp_path / "full", site), **options) == []
    assert list_changes(site, store_crawl(tmp_path / "limited", site, **options)) == []


def test_a_limited_crawl_does_not_probe_the_pages_that_it_skipped(tmp_path):
    site = build_site({"/1": build_page("1", "/2")}) | {"/2": build_page("2", "/3"), "/3": build_page("3")}
    assert "/3" not in InProcessCrawl(site, baseline=store_crawl(tmp_path / "full", site), max_depth=1).requests


@pytest.mark.parametrize("seed", range(3))
def test_sampling_other_variants_changes_nothing(tmp_path, seed):
    def build_variant_site(rng):
        """Return a site whose pages link to variants of themselves, which differ between crawls."""
        pages, variants = {}, {}
        for name in range(60):
            path = f"/wiki/topic-{name}"
            variant_paths = [f"{path}?replytocom={number}" for number in range(3)]
            pages[path] = build_article(f"Topic {name}", rng.choice(variant_paths))
            variants |= dict.fromkeys(variant_paths, build_article(f"Topic {name}", head=build_canonical_link(path)))
        return build_site(pages) | variants

    rng = random.Random(seed)
    baseline = store_crawl(tmp_path / "before", build_variant_site(rng))
    crawl = InProcessCrawl(build_variant_site(rng), baseline=baseline)
    assert crawl.get_paths_in_state("sampled")
    assert crawl.build_report()["page_changes"] == []


def test_a_page_at_another_variant_of_its_url_is_the_same_page(tmp_path):
    baseline = store_crawl(tmp_path / "before", build_site({"/a/index.html": build_article("Quince")}))
    site = build_site({"/a/": build_article("Quince", title="Pears")}) | {"/a/index.html": build_redirect("/a/")}
    assert list_changes(site, baseline) == [("/a/", "title_changed", TITLE, "Pears")]


def test_the_noindex_of_a_staging_baseline_is_not_new(tmp_path):
    staging_site = {path: page.replace("</head>", NOINDEX_TAG + "</head>") for path, page in SITE.items()}
    assert list_changes(SITE | {PATH: staging_site[PATH]}, store_crawl(tmp_path / "staging", staging_site)) == []


@pytest.mark.parametrize(
    ("template", "expected_summary"),
    [
        ("{}", "3 titles under /blog/ lost the site name"),
        ("{} | Blog | Greenhouse", "3 titles under /blog/ gained “Blog |”"),
        ("{} | Glasshouse", "3 titles under /blog/ changed “Greenhouse” to “Glasshouse”"),
        ("Growing a {} | Greenhouse", "3 titles under /blog/ changed"),
        ("Untitled | Greenhouse", "3 titles under /blog/ changed to “Untitled | Greenhouse”"),
    ],
)
def test_changes_are_summarized_by_template_after_the_home_page(baseline, template, expected_summary):
    names = {path: path.removeprefix("/blog/").title() for path in POSTS}
    site = SITE | {path: build_article(name, title=template.format(name)) for path, name in names.items()}
    site["/"] = site["/"].replace("Plants by post | Greenhouse", "Coming soon")
    assert list_page_change_summaries(InProcessCrawl(site, baseline=baseline).run_audit(), 5) == [
        "The home page was retitled from “Plants by post | Greenhouse” to “Coming soon”",
        expected_summary,
    ]


@pytest.mark.parametrize(
    ("before", "after", "expected_kind"),
    [
        ("Greenhouse news | Greenhouse", "Greenhouse news", "site_name_removed"),
        ("Greenhouse: Pears", "Pears", "site_name_removed"),
        ("Pears", "Pears (Greenhouse)", "site_name_added"),
        ("Pears | Fruit | Greenhouse", "Pears", "segments"),
        ("Pears | Greenhouse", "Greenhouse", "segments"),
        ("Pears", "", "title_removed"),
    ],
)
def test_a_title_change_is_classified_by_its_pattern(before, after, expected_kind):
    site_name = SiteName("Greenhouse", " | ")
    assert find_title_pattern(before, after, site_name, site_name).kind == expected_kind


@pytest.mark.parametrize("condition", ["title_changed", "deindexed", "regressions"])
def test_a_gate_fails_only_on_its_own_change(baseline, condition):
    sites = {"title_changed": RETITLED_SITE, "deindexed": SITE | {PATH: build_article("Quince", head=NOINDEX_TAG)}}
    for name, site in sites.items():
        report = InProcessCrawl(site).build_report(baseline=baseline, fail_on=condition)
        assert bool(report["failed"]) is (name == condition)


def test_a_page_gate_needs_a_baseline_crawl(baseline, tmp_path):
    crawl = InProcessCrawl(SITE)
    assert "fail_on=deindexed checked nothing" in crawl.build_report(fail_on="deindexed").warnings["no_baseline"]
    shutil.copy(baseline / "report.json", tmp_path)
    with pytest.raises(CannotAudit, match="fail_on=deindexed compares every page"):
        crawl.build_report(baseline=tmp_path, fail_on="deindexed")


def test_a_rejected_change_is_not_the_default_baseline_until_approved(tmp_path):
    config = InProcessCrawl({}, fail_on="title_changed").config
    first = store_crawl(tmp_path / "1", SITE)
    store_crawl(tmp_path / "2", RETITLED_SITE, baseline=first, fail_on="title_changed")
    assert find_default_baseline(tmp_path, config) == first
    store_crawl(tmp_path / "3", RETITLED_SITE, baseline=first)
    assert find_default_baseline(tmp_path, config) == first
    approved = store_crawl(tmp_path / "4", RETITLED_SITE, baseline=first, is_approved=True)
    assert find_default_baseline(tmp_path, config) == approved


class _FixtureSite(dict):
    url = ""


@pytest.mark.parametrize(("format_version", "edit_count"), [(1, 0), (2, 3)])
def test_an_older_format_is_compared_and_not_modified(tmp_path, format_version, edit_count):
    baseline = shutil.copytree(get_fixture_directory(format_version) / "finished", tmp_path / "before")
    contents = {path: path.read_bytes() for path in baseline.iterdir()}
    serve_site(site := _FixtureSite())
    pages = {url.removeprefix("http://shop.test"): response for url, response in site.items()}
    report = InProcessCrawl(pages | {"/orphan": build_page("Found")}, baseline=baseline).build_report()
    assert report["page_changes"] == [
        {"url": "/orphan", "change": "title_changed", "before": "Orphan", "after": "Found"}
    ]
    assert [row["status"] for row in report["edit_results"]] == ["pending"] * edit_count
    assert {path: path.read_bytes() for path in baseline.iterdir()} == contents
