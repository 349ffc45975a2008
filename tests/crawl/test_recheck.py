"""A recheck fetches the pages of duplicate groups, their redirect and canonical targets, and their new links."""

import random
from dataclasses import replace

import pytest

from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import add_home_page, build_canonical_link, build_page, build_redirect, build_text_response
from titlecrawl.core.fetch_result import UrlState


@pytest.fixture
def site():
    return add_home_page(
        {"/a": build_page("Same", "/c", body="a"), "/b": build_page("Same", body="b"), "/c": build_page("C")}
    )


@pytest.mark.parametrize(
    "fixed_response",
    [build_redirect("/c"), build_redirect("/c", Set_Cookie="a=b"), build_page("Same", head=build_canonical_link("/c"))],
)
def test_new_redirect_or_canonical_target_is_refetched_once(site, fixed_response):
    crawl = InProcessCrawl(site)
    site |= {"/a": fixed_response, "/b": fixed_response, "/c": build_page("New", "/unknown")}
    crawl.recheck()
    assert set(crawl.fetched_paths) == {"/a", "/b", "/c", "/unknown"}
    assert crawl.store.pages.find_by_url(f"{ORIGIN}/c").page.title == "New"
    assert crawl.store.pages.count == len(crawl.page_depths)


def test_pages_in_a_canonical_loop_are_fetched_once(site):
    crawl = InProcessCrawl(site)
    site |= {
        "/a": build_page("Same", head=build_canonical_link("/b")),
        "/b": build_page("Same", head=build_canonical_link("/a")),
    }
    assert crawl.recheck().fetched_paths == ["/a", "/b"]


@pytest.mark.parametrize("target", ["/logout", "http://other.test/"])
def test_recheck_skips_state_changing_and_out_of_scope_targets(site, target):
    crawl = InProcessCrawl(site)
    site |= {"/a": build_redirect(target), "/b": build_page("Same", head=build_canonical_link(target))}
    assert crawl.recheck().fetched_paths == ["/a", "/b"]


def test_only_the_new_links_of_a_page_are_fetched(site):
    site |= {"/c": build_page("C", "/d"), "/d": build_page("D")}
    crawl = InProcessCrawl(site)
    site |= {"/a": build_page("Fixed", "/c", "/d", "/new"), "/new": build_page("New", "/")}
    assert sorted(crawl.recheck().fetched_paths) == ["/a", "/b", "/d", "/new"]


def test_urls_excluded_by_max_pages_are_not_fetched(site):
    crawl = InProcessCrawl(site, max_pages=3).recheck()
    assert (crawl.fetched_paths, crawl.get_paths_in_state(UrlState.LIMIT)) == (["/a", "/b"], {"/c"})


def test_a_new_page_does_not_reopen_a_crawl_that_a_limit_stopped(site):
    crawl = InProcessCrawl(site, max_pages=3)
    site |= {
        "/a": build_page("Fixed", "/c", "/new"),
        "/new": build_page("New", "/c", "/deeper"),
        "/deeper": build_page("Deeper"),
    }
    crawl.config = replace(crawl.config, options=crawl.config.options.with_overrides({"max_pages": None}))
    assert (sorted(crawl.recheck().fetched_paths), crawl.get_paths_in_state(UrlState.LIMIT)) == (
        ["/a", "/b", "/new"],
        {"/c", "/deeper"},
    )


def test_a_duplicate_that_moved_is_found_on_the_page_that_linked_it(site):
    crawl = InProcessCrawl(site)
    site |= {"/": build_page("Home", "/a", "/moved"), "/moved": site.pop("/b")}
    assert crawl.recheck().build_report().groups == [["/a", "/moved"]]


def test_a_duplicate_that_moved_is_found_in_the_sitemap(site):
    sitemap = f"<urlset><url><loc>{ORIGIN}{{}}</loc></url></urlset>"
    site |= {"/": build_page("Home", "/a"), "/sitemap.xml": build_text_response(sitemap.format("/b"))}
    crawl = InProcessCrawl(site)
    site |= {"/sitemap.xml": build_text_response(sitemap.format("/moved")), "/moved": site.pop("/b")}
    assert crawl.recheck().build_report().groups == [["/a", "/moved"]]


def test_paginated_pages_of_a_retitled_listing_are_fetched():
    def build_listing(title):
        return {
            "/blog/": build_page(title, "/blog/page/2/", body="First"),
            "/blog/page/2/": build_page(title, body="Second"),
        }

    site = add_home_page(build_listing("Blog") | {"/news": build_page("Blog", body="News")})
    crawl = InProcessCrawl(site)
    assert crawl.build_report().groups == [["/blog/", "/news"]]
    site |= build_listing("Journal")
    assert crawl.recheck().build_report().groups == []


def test_a_new_title_is_not_compared_with_a_stale_one(site):
    crawl = InProcessCrawl(site)
    site |= {"/a": build_page("C", "/c"), "/c": build_page("Renamed")}
    assert crawl.recheck().build_report().groups == []


class RandomSite:
    """A site whose pages are all linked from the home page or from their parent, with random edits."""

    def __init__(self, seed):
        self._rng = random.Random(seed)
        self.responses = {}
        self._pages = {"/": {"title": "Home", "links": [], "head": ""}}
        self._redirects = {}
        self._unused_paths = (f"/{first}{second}" for first in "abcdefgh" for second in "klmnopqr")
        for _ in range(20):
            self._add_page(self._rng.choice(list(self._pages)))
        self._build_responses()

    def update_pages(self, paths):
        """Apply a random edit to some of `paths`, and give three other pages unique titles."""
        for path in self._rng.sample(paths, self._rng.randint(1, len(paths))):
            if path in self._pages:
                self._update_page(path)
        for path in self._rng.sample([path for path in self._pages if path != "/"], 3):
            self._pages[path]["title"] = f"Renamed {path}"
        self._build_responses()

    def _update_page(self, path):
        page, other_path = self._pages[path], self._rng.choice([other for other in self._pages if other != path])
        match self._rng.choice(["retitle", "noindex", "canonical", "link", "add", "move", "redirect"]):
            case "retitle":
                page["title"] = self._choose_title()
            case "noindex":
                page["head"] = '<meta name="robots" content="noindex">'
            case "canonical":
                page["head"] = build_canonical_link(other_path)
            case "link":
                page["links"].append(other_path)
            case "add":
                self._add_page(self._add_page(path))
            case "move":
                self._pages[new_path := next(self._unused_paths)] = self._pages.pop(path)
                for other in self._pages.values():
                    other["links"] = [new_path if link == path else link for link in other["links"]]
                self._redirects = {old: new_path if new == path else new for old, new in self._redirects.items()}
            case "redirect":
                self._pages[new_path := next(self._unused_paths)] = self._pages.pop(path)
                self._redirects[path] = new_path

    def _add_page(self, parent_path):
        self._pages[path := next(self._unused_paths)] = {"title": self._choose_title(), "links": [], "head": ""}
        self._pages[parent_path]["links"].append(path)
        return path

    def _choose_title(self):
        return f"Title {self._rng.randrange(22)}"

    def _build_responses(self):
        self.responses.clear()
        self.responses |= {path: build_redirect(target) for path, target in self._redirects.items()}
        for path, page in self._pages.items():
            self.responses[path] = build_page(
                page["title"], *page["links"], head=page["head"], body=f"<p>About {path}</p>"
            )


@pytest.mark.parametrize("seed", range(40))
def test_recheck_finds_the_same_groups_as_a_full_crawl_after_random_edits(seed):
    site = RandomSite(seed)
    crawl = InProcessCrawl(site.responses, seed=seed, in_flight=1 + seed % 4, resume_every=None if seed % 3 else 3)
    site.update_pages([path for group in crawl.build_report().groups for path in group])
    assert crawl.recheck().build_report().groups == InProcessCrawl(site.responses).build_report().groups
