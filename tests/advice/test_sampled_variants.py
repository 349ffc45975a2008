"""Fixes for URL variants that were only sampled."""

from itertools import product
from urllib.parse import parse_qsl, urlencode

from tests.support.audit_sites import build_article, build_paragraphs, build_site, get_edits
from tests.support.in_process import InProcessCrawl
from tests.support.server import build_text_response

FACETS = {"sort": ["id", "name", "soil"], "grower": "123456", "soil": "abcd"}


def build_faceted_site():
    """Return a site with two real duplicates, and a table whose parameter combinations each show different text."""
    duplicates = {f"/{name}": build_article(name, title="Overview") for name in ("Beds", "Lawns")}
    site = build_site(duplicates, *duplicates, "/table")

    def serve_path(target):
        path, _, query = target.partition("?")
        if path != "/table":
            return site.get(target)
        parameters = dict(parse_qsl(query))
        queries = (urlencode(parameters | {name: value}) for name in FACETS for value in FACETS[name])
        body = build_paragraphs(sorted(parameters.items()))
        return build_article("Table", "/Beds", *(f"/table?{query}" for query in queries), body=body)

    return serve_path


def test_sampled_variants_get_one_rule_that_ranks_below_real_pages():
    report = InProcessCrawl(build_faceted_site()).build_report()
    real_fix, variant_fix = report["fixes"]
    assert {edit["url"] for edit in real_fix["edits"]} == {"/Beds", "/Lawns"}
    assert variant_fix["pages"] > real_fix["pages"]
    assert "examples" in variant_fix["fix"] and "?grower=" in variant_fix["fix"]
    assert "examples" not in real_fix["fix"]
    assert {edit["to"] for edit in variant_fix["edits"]} == {None}


def test_links_from_parameter_combinations_do_not_select_the_preferred_url():
    combinations = {
        f"/table?{urlencode({'a': a, 'b': b})}": build_article(f"Table {a}{b}", "/old/quince")
        for a, b in product("xy", repeat=2)
    }
    copies = dict.fromkeys(["/quince", "/old/quince"], build_article("Quince"))
    report = InProcessCrawl(build_site(copies | combinations)).build_report()
    assert get_edits(report) == {"/old/quince": ("redirect", "/quince")}


def test_noindex_advice_mentions_robots_txt_only_if_the_crawl_ignored_it():
    results = {f"/search?q={word}": build_article("Search", body=build_paragraphs(word)) for word in ("fig", "yew")}
    site = build_site(results) | {"/robots.txt": build_text_response("")}
    for robots in ("true", "false"):
        (fix,) = InProcessCrawl(site, robots=robots).build_report()["fixes"]
        assert ("robots.txt" in fix["fix"]) == (robots == "false")
