"""On sites with a random mix of causes, the fixes are few, consistent, lossless, and resolve every group."""

import random

import pytest

from tests.support.audit_sites import (
    NOINDEX_TAG,
    assert_fixes_resolve_duplicates,
    build_article,
    build_breadcrumb,
    build_paragraphs,
    build_site,
    build_sitemap,
)
from tests.support.in_process import InProcessCrawl
from tests.support.server import build_canonical_link

FORM = "<form><label>Your question</label><textarea></textarea></form>"


def build_hreflang_links(*paths):
    return "".join(f'<link rel="alternate" hreflang="{path[1:3]}" href="{path}">' for path in paths)


# Each generator returns more pages with `title`: those that may be deindexed, and those that must stay indexable.
def add_slash_variant(path, name, title):
    return {path + "/": build_article(name, title=title)}, {}


def add_sorted_variant(path, name, title):
    return {path + "?sort=price": build_article(name, title=title, body=build_paragraphs(f"{name} by price"))}, {}


def add_copy(path, name, title):
    markup = build_article(name, title=title, before_h1=build_breadcrumb("Sale"))
    return {f"/sale{path}": markup, f"/sale{path}/": markup}, {}


def add_comment_pages(path, name, title):
    comment_markup = {n: f'<div id="comments">{build_paragraphs((name, n), 1)}</div>' for n in (1, 2)}
    return {
        f"{path}/comment-page-{n}/": build_article(name, title=title, after_body=comment_markup[n])
        for n in comment_markup
    }, {}


def add_form_page(path, name, title):
    return {f"{path}/ask/": build_article(name, title=title, body=FORM)}, {}


def add_pagination(path, name, title):
    later_pages = {
        f"{path}?page={n}": build_article(name, title=title, body=build_paragraphs((name, n))) for n in (2, 3)
    }
    return {f"{path}?page=1": build_article(name, title=title)}, later_pages


def add_second_listing(path, name, title):
    queries = ("", "?page=2", "?page=3")
    return {}, {
        f"/tag{path}{query}": build_article(name, title=title, body=build_paragraphs(("tag", name, query)))
        for query in queries
    }


def add_price_variants(path, name, title):
    return {}, {
        f"{path}-{pot}": build_article(name, title=title, after_body=f"<p>£{price}</p>")
        for pot, price in (("small", 4), ("large", 9))
    }


def add_translations(path, name, title):
    hreflang_links = build_hreflang_links(f"/fr{path}", f"/nl{path}")
    pages = {
        f"/{code}{path}": build_article(
            name, title=title, lang=code, head=hreflang_links, body=build_paragraphs((code, name))
        )
        for code in ("fr", "nl")
    }
    return {}, pages


def add_mismatched_canonical(path, name, title):
    return {}, {f"/notes{path}": build_article(f"Notes on {name}", title=title, head=build_canonical_link("/"))}


def add_broken_canonical(path, name, title):
    return {f"/old{path}": build_article(name, title=title, head=build_canonical_link("/gone"))}, {}


def add_non_indexable_copies(path, name, title):
    return {
        f"/print{path}": build_article(name, title=title, head=build_canonical_link(path)),
        f"/draft{path}": build_article(name, title=title, head=NOINDEX_TAG),
    }, {}


PAGE_GENERATORS = (
    add_slash_variant,
    add_sorted_variant,
    add_copy,
    add_comment_pages,
    add_form_page,
    add_pagination,
    add_second_listing,
    add_price_variants,
    add_translations,
    add_mismatched_canonical,
    add_broken_canonical,
    add_non_indexable_copies,
)


def generate_site(rng, subject_count):
    generators = rng.sample(PAGE_GENERATORS, rng.randint(2, 6))
    pages, originals, indexable_paths = {}, [], []
    for number in range(subject_count):
        name = f"Plant {''.join(rng.choices('bdklmnrst', k=6))}"
        path, title = f"/plants/{name[6:]}", "Greenhouse" if number % 7 == 6 else f"{name} | Greenhouse"
        pages[path] = build_article(name, title=title)
        originals.append(path)
        for generate_pages in rng.sample(generators, rng.randint(0, 2)):
            removable_pages, unique_pages = generate_pages(path, name, title)
            pages |= removable_pages | unique_pages
            indexable_paths += unique_pages
    return build_site(pages | {"/sitemap.xml": build_sitemap(*originals)}), originals + indexable_paths, generators


@pytest.mark.parametrize("seed", range(25))
def test_the_edits_leave_no_duplicate_and_deindex_no_content(seed):
    site, indexable_paths, generators = generate_site(random.Random(seed), subject_count=30)
    report = assert_fixes_resolve_duplicates(site, indexable_paths, seed=seed, in_flight=4)
    assert report.groups
    assert len(report["fixes"]) <= 2 * len(generators) + 2


@pytest.mark.parametrize("seed", range(4))
def test_the_response_order_does_not_change_the_report(seed):
    site, _, _ = generate_site(random.Random(seed), subject_count=20)
    reports = [InProcessCrawl(site, seed=order, in_flight=8, sample="false").render_json() for order in range(2)]
    assert reports[0] == reports[1]


@pytest.mark.parametrize("strict", ["pagination", "hreflang", "canonical", "noindex"])
def test_the_edits_work_under_strict_too(strict):
    for seed in range(3):
        site, indexable_paths, _ = generate_site(random.Random(f"{strict}{seed}"), subject_count=15)
        assert assert_fixes_resolve_duplicates(site, indexable_paths, strict=strict, sample="false").groups
