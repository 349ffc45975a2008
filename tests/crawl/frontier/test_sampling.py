"""Only variants of other pages are sampled, and one site always gives one result."""

import random
from base64 import urlsafe_b64encode
from functools import partial
from urllib.parse import parse_qsl, quote, urlencode

import pytest

from tests.support.frontier_sites import (
    NOFOLLOW_TAG,
    NOINDEX_TAG,
    build_article,
    build_noindex_article,
    build_sitemap,
    parametrize_crawl_modes,
)
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import MockResponse, add_home_page, build_canonical_link, build_redirect
from titlecrawl.core.fetch_result import UrlState

NAMES = [first + second for first in ("oak", "elm", "ash", "fir", "yew", "box") for second in "abcdefghij"]

VARIANT_TEMPLATES = {
    "a command": "/index.php?title={name}&action=history",
    "a revision": "/index.php?title={name}&oldid={n}",
    "a reply link": "/wiki/{name}?replytocom={n}",
    "a reply link on a paginated page": "/wiki/{name}/comment-page-2/?replytocom={n}",
    "a login with a return URL": "/login?next=%2Fwiki%2F{name}",
    "a path suffix": "/wiki/{name}/history",
    "a path prefix": "/history/{name}",
}


def build_wiki(variant_template, build_response=lambda name: build_noindex_article(name, "/", f"/wiki/{name}")):
    """Return a site in which each article links one variant of itself."""
    site = {}
    for n, name in enumerate(NAMES):
        path = variant_template.format(name=name, n=n)
        paginated_paths = [path.partition("?")[0]] if "page-2" in path else []
        site |= {f"/wiki/{name}": build_article(name, *paginated_paths, path), path: build_response(name)}
        site |= dict.fromkeys(paginated_paths, build_response(name))
    return add_home_page(site, *(f"/wiki/{name}" for name in NAMES))


@parametrize_crawl_modes
@pytest.mark.parametrize("name", VARIANT_TEMPLATES)
def test_noindex_variants_are_only_sampled(name, crawl_options):
    crawl = InProcessCrawl(build_wiki(VARIANT_TEMPLATES[name]), **crawl_options)
    assert {f"/wiki/{name}" for name in NAMES} < set(crawl.page_depths)
    assert len(crawl.get_paths_in_state(UrlState.SAMPLED)) == 48


@pytest.mark.parametrize("variant_template", ["/wiki/{name}?print=1", "/print/{name}"])
def test_canonicalised_variants_are_only_sampled(variant_template):
    crawl = InProcessCrawl(
        build_wiki(variant_template, lambda name: build_article(name, head=build_canonical_link(f"/wiki/{name}")))
    )
    assert len(crawl.get_paths_in_state(UrlState.SAMPLED)) == 48


@parametrize_crawl_modes
@pytest.mark.parametrize("query", ["?from=list", "?utm_source=list"])
@pytest.mark.parametrize("clean_link_indexes", [range(0), [n for n in range(200) if n != 101]])
def test_a_variant_that_is_the_only_link_to_its_page_is_crawled(query, clean_link_indexes, crawl_options):
    pages = {f"/shop/p{n}": build_article(n, head=build_canonical_link(f"/shop/p{n}")) for n in range(200)}
    site = pages | {path + query: html for path, html in pages.items()}
    site |= add_home_page({"/list": build_article("List", *(path + query for path in pages))})
    site["/"] = build_article("Home", *(f"/shop/p{n}" for n in clean_link_indexes), "/list")
    assert set(pages) < set(InProcessCrawl(site, **crawl_options).page_depths)


def test_a_canonical_to_an_unrelated_page_excludes_no_url():
    site = build_wiki("/more/{name}", lambda name: build_article(f"More on {name}", head=build_canonical_link("/")))
    assert set(InProcessCrawl(site).page_depths) == set(site)


@pytest.mark.parametrize("options", [{"sample": "false"}, {"staging": "true"}])
def test_an_option_disables_sampling(options):
    site = build_wiki(VARIANT_TEMPLATES["a command"])
    assert set(InProcessCrawl(site, **options).page_depths) == set(site)


@parametrize_crawl_modes
def test_noindex_is_ignored_on_a_staging_site(crawl_options):
    site = {
        path: MockResponse(html, headers={"X-Robots-Tag": "none"})
        for path, html in build_wiki(VARIANT_TEMPLATES["a command"]).items()
    }
    assert set(InProcessCrawl(site, **crawl_options).page_depths) == set(site)


@parametrize_crawl_modes
def test_a_production_site_with_a_noindex_home_page_is_still_sampled(crawl_options):
    site = build_wiki(VARIANT_TEMPLATES["a command"])
    assert InProcessCrawl(
        site | {"/": site["/"].replace("</head>", NOINDEX_TAG + "</head>")}, **crawl_options
    ).get_paths_in_state(UrlState.SAMPLED)


@parametrize_crawl_modes
@pytest.mark.parametrize("url", ["/x", "/tools/x/y", "/tools?id=7", "/tools?stelle=7"])
def test_a_page_linked_only_from_a_noindex_nofollow_page_is_crawled(url, crawl_options):
    site = add_home_page({"/tools": build_article("Tools", url, head=NOFOLLOW_TAG)}) | {url: build_article("X")}
    assert url in InProcessCrawl(site, **crawl_options).page_depths


@parametrize_crawl_modes
@pytest.mark.parametrize("listing", ["/archive?month={}", "/tag/t{}", "/index.php?action=list&id={}"])
def test_noindex_listings_that_link_new_pages_are_all_crawled(listing, crawl_options):
    posts = {f"/post/{n}": build_article(n) for n in range(80)}
    site = add_home_page({listing.format(n): build_noindex_article("Archive", f"/post/{n}") for n in range(80)})
    assert set(posts) < set(InProcessCrawl(site | posts, **crawl_options).page_depths)


@parametrize_crawl_modes
@pytest.mark.parametrize("listing", ["/archive?month={}", "/tag/t{}"])
def test_listings_are_all_crawled_even_if_the_first_link_only_known_pages(listing, crawl_options):
    posts = {f"/post/{n}": build_article(n) for n in range(90)}
    listings = {listing.format(n): build_noindex_article("Archive", "/", f"/post/{n}") for n in range(90)}
    site = add_home_page(posts | listings, *(path for path in posts if path != "/post/50"), *listings)
    assert "/post/50" in InProcessCrawl(site, **crawl_options).page_depths


def test_sort_variants_of_a_listing_are_only_sampled():
    site = {f"/c{n}?sort=up": build_noindex_article(n, f"/p{n}") for n in range(60)}
    categories = {f"/c{n}": build_article(n, f"/p{n}", f"/c{n}?sort=up") for n in range(60)}
    site |= add_home_page(categories) | {f"/p{n}": build_article(f"P{n}") for n in range(60)}
    assert len(InProcessCrawl(site).get_paths_in_state(UrlState.SAMPLED)) == 48


@parametrize_crawl_modes
def test_variants_that_link_new_pages_are_all_crawled(crawl_options):
    site = build_wiki("/wiki/{name}?view=all", lambda name: build_noindex_article(name, f"/notes/{name}-note"))
    site |= {f"/notes/{name}-note": build_article(f"Note {name}") for name in NAMES}
    assert set(InProcessCrawl(site, **crawl_options).page_depths) == set(site)


@parametrize_crawl_modes
def test_nested_noindex_listings_are_all_crawled(crawl_options):
    site = add_home_page(
        {f"/archive?year={n}": build_noindex_article("Year", f"/archive?month={n}") for n in range(40)}
    )
    site |= {f"/archive?month={n}": build_noindex_article("Month", f"/go/{n}") for n in range(40)}
    site |= {f"/go/{n}": build_redirect(f"/post/{n}") for n in range(40)}
    posts = {f"/post/{n}": build_article(n) for n in range(40)}
    assert set(posts) < set(InProcessCrawl(site | posts, **crawl_options).page_depths)


@parametrize_crawl_modes
@pytest.mark.parametrize(
    "url_template", ["/all?page={}", "/all/page/{}/", "/all?start={}0", "/all?after=c{}", "/all/{}"]
)
def test_a_noindex_pagination_sequence_is_crawled_to_its_end(url_template, crawl_options):
    site = {url_template.format(n): build_noindex_article("All", url_template.format(n + 1)) for n in range(1, 70)}
    site |= {url_template.format(70): build_noindex_article("All", "/oldest"), "/oldest": build_article("Oldest")}
    assert "/oldest" in InProcessCrawl(add_home_page(site, url_template.format(1)), **crawl_options).page_depths


def test_a_nofollow_pagination_sequence_is_crawled():
    site = {f"/all?page={n}": build_article("All", f"/all?page={n + 1}", head=NOFOLLOW_TAG) for n in range(1, 9)}
    assert set(site) < set(InProcessCrawl(add_home_page(site, "/all?page=1"), staging="false").page_depths)


@parametrize_crawl_modes
def test_an_indexable_variant_in_a_sitemap_is_crawled(crawl_options):
    url = f"/wiki/{NAMES[31]}?view=history"
    site = build_wiki("/wiki/{name}?view=history") | {url: build_article("Real")}
    assert url not in InProcessCrawl(site).page_depths
    assert url in InProcessCrawl(site | {"/sitemap.xml": build_sitemap(ORIGIN + url)}, **crawl_options).page_depths


@parametrize_crawl_modes
def test_a_pattern_whose_first_urls_differ_from_the_rest_is_crawled(crawl_options):
    site = build_wiki(
        "/wiki/{name}?view=history",
        lambda name: build_noindex_article(name) if name < "oak" else build_article(f"Of {name}"),
    )
    assert set(InProcessCrawl(site, **crawl_options).page_depths) == set(site)


@parametrize_crawl_modes
@pytest.mark.parametrize(
    "template",
    [
        "/jobs/{n}",
        "/jobs/all/{n}/details",
        "/jobs/all/{name}",
        "/jobs/all/?id={n}",
        "/jobs/all/?stelle={n}",
        "/jobs/all/?stelle={name}",
        "/job.php?cat=oak&id={n}",
        "/index.php?action=show&job_id={n}",
        "/jobs/{group}/?stelle={n}",
        "/jobs/{group}/?id={n}",
        "/jobs/all/?region={group}&stelle={n}",
    ],
)
def test_a_url_with_its_own_path_or_id_is_always_crawled(template, crawl_options):
    urls = [template.format(n=n, name=f"job-{name}", group=NAMES[n % 6]) for n, name in enumerate(NAMES)]
    site = {url: build_noindex_article(f"Expired {url}") for url in urls} | {urls[31]: build_article("Joiner")}
    parents = {f"/jobs/{name}/": build_article(name) for name in NAMES[:6]} | {"/tags/oak": build_article("Oak")}
    site |= add_home_page(parents | {"/jobs/all/": build_article("Jobs", *urls)})
    assert set(InProcessCrawl(site, **crawl_options).page_depths) == set(site)


@pytest.mark.parametrize("variant_template", ["/wiki/{name}?view=history", "/history/{name}", "/wiki/{name}/history"])
@pytest.mark.parametrize("indexable_index", [2, 31])
def test_the_samples_do_not_depend_on_the_order_of_responses(variant_template, indexable_index):
    site = build_wiki(variant_template) | {variant_template.format(name=NAMES[indexable_index]): build_article("Real")}
    crawls = (InProcessCrawl(site, seed=seed, in_flight=16, resume_every=(None, 9)[seed % 2]) for seed in range(6))
    assert len({frozenset(crawl.page_depths) for crawl in crawls}) == 1


def encode_base64(text):
    return urlsafe_b64encode(text.encode()).decode()


LOGIN_URL_BUILDERS = {
    "a path": lambda target: "/login/?next=" + quote(target),
    "a relative path": lambda target: "/login/?destination=" + quote(target[1:] or "/"),
    "base64 in the query": lambda target: "/login/?r=" + quote(encode_base64(target)),
    "base64 in the path": lambda target: f"/login/referer/{encode_base64(ORIGIN + target).replace('=', ',')}/",
}


def serve_forum(build_login_url, target):
    """Every page, the login page too, links the login page with its own URL as the return URL."""
    login_url = build_login_url(target)
    if target.startswith("/login/"):
        return build_article("Log in", login_url, "/register")
    if target == "/":
        return build_article("Forum", login_url, *(f"/topic/{n}/" for n in range(40)))
    return build_article(target, login_url) if target.startswith(("/topic/", "/register")) else None


@parametrize_crawl_modes
@pytest.mark.parametrize("name", LOGIN_URL_BUILDERS)
def test_an_indexable_login_page_with_nested_return_urls_is_sampled(name, crawl_options):
    crawl = InProcessCrawl(partial(serve_forum, LOGIN_URL_BUILDERS[name]), max_pages=100, **crawl_options)
    assert sum(url.startswith("/login/") for url in crawl.page_depths) == 11
    assert "/register" in crawl.page_depths
    assert crawl.build_report()["complete"]


def test_a_login_page_with_a_return_url_in_its_path_is_not_a_soft_404():
    def serve_path(target):
        if target.startswith("/login/"):
            return '<title>Log in</title><a href="/">Forum</a><form method="post"><input type="password"></form>'
        return serve_forum(LOGIN_URL_BUILDERS["base64 in the path"], target)

    report = InProcessCrawl(serve_path).build_report()
    assert report["complete"]
    assert [len(group) for group in report.groups] == [11]
    assert "soft_404" not in {fix["cause"] for fix in report["fixes"]}


def test_indexable_references_with_different_content_are_all_crawled():
    site = build_wiki("/reviews?of={name}", lambda name: build_article(f"Reviews of {name}"))
    assert set(InProcessCrawl(site).page_depths) == set(site)


FACETS = {"_sort": ["id", "label", "soil"], "_facet": ["soil", "grower"], "grower": "123456", "soil": "abcd"}


def build_table_site(get_links=lambda parameters: ["/rows/1", "/rows/2"]):
    """Return an indexable table whose sorts and facets combine freely."""

    def serve_path(target):
        path, _, query = target.partition("?")
        if path != "/table":
            return build_article(target, "/table") if path == "/" or path.startswith("/rows/") else None
        parameters = dict(parse_qsl(query))
        choices = (parameters | {name: value} for name, values in FACETS.items() for value in values)
        return build_article(
            str(sorted(parameters.items())),
            *get_links(parameters),
            *(f"/table?{urlencode(choice)}" for choice in choices),
        )

    return serve_path


@parametrize_crawl_modes
def test_indexable_combinations_of_known_parameters_are_sampled(crawl_options):
    crawl = InProcessCrawl(build_table_site(), **crawl_options)
    assert {f"/table?{name}={value}" for name, values in FACETS.items() for value in values} < set(crawl.page_depths)
    assert len(crawl.page_depths) < 40
    assert crawl.build_report()["complete"]
    assert crawl.db.query_column("SELECT status FROM url_patterns") == ["redundant"]


@pytest.mark.parametrize("is_listing", [True, False], ids=["sampled", "crawled in full"])
def test_the_parameter_order_of_a_variant_does_not_depend_on_the_order_of_responses(is_listing):
    """Each page appends a parameter to its own query, so the site links every order of each combination."""

    def serve_path(target):
        path, _, query = target.partition("?")
        if path != "/table":
            return build_article(target, "/table") if path in ("/", "/rows/1") else None
        parameters = dict(parse_qsl(query))
        choices = [{name: value} for name in ("sort", "color", "size") for value in "ab" if name not in parameters]
        links = [f"/table?{urlencode(parameters | choice)}" for choice in choices]
        return build_article(str(sorted(parameters.items())), *(["/rows/1"] if is_listing else []), *links)

    def get_url_states(seed):
        crawl = InProcessCrawl(serve_path, seed=seed, in_flight=16, resume_every=(None, None, 9)[seed % 3])
        assert len({frozenset(parse_qsl(url.partition("?")[2])) for url in crawl.page_depths if "?" in url}) == sum(
            "?" in url for url in crawl.page_depths
        )
        return {row.url: (row.state, row.depth) for row in crawl.store.urls.list_all()}

    expected = get_url_states(0)
    assert all(get_url_states(seed) == expected for seed in range(1, 9))


def test_combinations_that_lead_to_new_pages_are_crawled():
    site = build_table_site(lambda parameters: ["/rows/" + "-".join(sorted(parameters.values())[:2])])
    assert {f"/rows/{grower}-{soil}" for grower in "123456" for soil in "abcd"} < set(InProcessCrawl(site).page_depths)


def test_sort_variants_of_a_composite_key_are_sampled():
    keys = [f"/read?book={book}&chapter={n}" for book in range(6) for n in range(6)]
    site = {key: build_article(key, f"{key}&sort=up", f"{key}&sort=down") for key in keys}
    crawl = InProcessCrawl(
        lambda url: add_home_page(site).get(url) or (build_article(url, "/") if "sort" in url else None)
    )
    assert set(keys) < set(crawl.page_depths)
    assert len(crawl.get_paths_in_state(UrlState.SAMPLED)) > 50


@parametrize_crawl_modes
def test_a_compound_query_that_only_noindex_nofollow_pages_link_is_skipped(crawl_options):
    urls = [f"/log?type={name}&limit=50" for name in ("skipped", "linked", "listed")]
    site = add_home_page(
        {"/tools": build_article("Tools", *urls, head=NOFOLLOW_TAG), "/a": build_article("A", "/a?view=all")}
    )
    site |= {
        "/a?view=all": build_article("All", urls[1]),
        "/sitemap.xml": build_sitemap(ORIGIN + urls[2].replace("&", "&amp;")),
    }
    crawl = InProcessCrawl(site | {url: build_article(url) for url in urls}, **crawl_options)
    assert (crawl.get_paths_in_state(UrlState.SAMPLED), set(urls[1:]) - set(crawl.page_depths)) == ({urls[0]}, set())


def test_a_composite_key_is_not_a_combination():
    chapters = {
        f"/read?book={book}&chapter={n}": build_article(f"{book}:{n}", "/") for book in range(8) for n in range(8)
    }
    books = {f"/read?book={book}": build_article(f"Book {book}") for book in range(8)}
    site = add_home_page({"/read": build_article("Read")} | books | chapters)
    assert set(InProcessCrawl(site).page_depths) == set(site)


def test_max_depth_does_not_leave_variants_deferred():
    site = add_home_page({"/a": build_article("A", "/a?view=all", "/b")}) | {"/a?view=all": build_article("All")}
    crawl = InProcessCrawl(site | {"/b": build_article("B", "/c")}, max_depth=2)
    assert "/a?view=all" in crawl.page_depths


def test_deferred_urls_are_reported_as_limited_and_resumed():
    site = build_wiki(VARIANT_TEMPLATES["a command"])
    crawl = InProcessCrawl(site, max_pages=30)
    assert set(crawl.build_report().unchecked.values()) == {"limit"}
    assert crawl.resume(max_pages=1000).page_depths == InProcessCrawl(site).page_depths


def test_unrelated_pages_share_no_url_pattern():
    site = add_home_page({f"/{name}{other}": build_noindex_article(name) for name in NAMES for other in "xy"})
    assert set(InProcessCrawl(site).page_depths) == set(site)


def test_a_localized_page_is_not_a_variant_of_its_referrer():
    site = build_wiki("/de/{name}") | {f"/de/{NAMES[20]}": build_article("Eiche")}
    assert f"/de/{NAMES[20]}" in InProcessCrawl(site).page_depths


def test_the_target_of_a_redirect_is_never_sampled():
    url = f"/wiki/{NAMES[31]}?view=history"
    site = build_wiki("/wiki/{name}?view=history") | {"/old": build_redirect(url)}
    assert url in InProcessCrawl(site | {"/": site["/"] + '<a href="/old">Old</a>'}).page_depths


def build_random_site(rng):
    """Return a site and its indexable paths. Each section has its own discovery route, and noindex variants."""
    site, indexable_paths, sitemap_paths, home_links = {}, set(), [], []
    for section in "abcd":
        url_template = rng.choice(["/S/{}", "/S.php?id={}", "/S/post-{}/", "/S?k={}"]).replace("S", section)
        variant_template = rng.choice(["/login?next={url}&lang={k}", "/diff?of={url}&rev={k}"])
        paths = [url_template.format(n) for n in range(rng.randint(10, 50))]
        for path in paths:
            variant_urls = [variant_template.format(url=quote(path), k=k) for k in range(3)]
            site |= {path: build_article(path, *variant_urls)} | {
                variant_url: build_noindex_article(variant_url, path, "/") for variant_url in variant_urls
            }
        indexable_paths.update(paths)
        discovery_route = rng.choice(["home", "sitemap", "listings", "pagination"])
        listings = [
            f"/{section}-list?{'page' if discovery_route == 'pagination' else 'month'}={n}" for n in range(len(paths))
        ]
        if discovery_route == "listings":  # the home page has the newest posts, so the first listings link no new page
            site |= {
                listing: build_noindex_article("List", path) for listing, path in zip(listings, paths, strict=True)
            }
            home_links += paths[:8] + listings
        elif discovery_route == "pagination":
            site |= {
                listing: build_noindex_article("List", paths[n], *listings[n + 1 : n + 2])
                for n, listing in enumerate(listings)
            }
            home_links += paths[:8] + listings[:1]
        else:
            (home_links if discovery_route == "home" else sitemap_paths).extend(paths)
    return {
        "/": build_article("Home", *home_links),
        "/sitemap.xml": build_sitemap(*(ORIGIN + path for path in sitemap_paths)),
        **site,
    }, indexable_paths


@pytest.mark.parametrize("seed", range(20))
def test_sampling_never_skips_an_indexable_page(seed):
    rng = random.Random(seed)
    site, indexable_paths = build_random_site(rng)
    crawl_options = {"in_flight": rng.choice([1, 4, 16]), "resume_every": rng.choice([None, 23])}
    crawl = InProcessCrawl(site, seed=seed, order=rng.choice(["breadth", "depth"]), **crawl_options)
    assert indexable_paths - set(crawl.page_depths) == set()
    assert len(crawl.get_paths_in_state(UrlState.SAMPLED)) > len(indexable_paths) / 2


def test_a_canonical_outside_the_head_excludes_no_url():
    site = build_wiki(
        "/wiki/{name}?print=1", lambda name: build_article(name, extra_body=build_canonical_link(f"/wiki/{name}"))
    )
    assert set(InProcessCrawl(site).page_depths) == set(site)


@pytest.mark.parametrize("options", [{"sample": "false"}, {"staging": "true"}])
def test_a_resume_can_crawl_the_urls_that_sampling_skipped(options):
    site = build_wiki(VARIANT_TEMPLATES["a command"]) | {"/x": build_article("X")}
    site[f"/index.php?title={NAMES[0]}&action=history"] = build_article("History", "/x", head=NOFOLLOW_TAG)
    assert set(InProcessCrawl(site).resume(**options).page_depths) == set(site)
