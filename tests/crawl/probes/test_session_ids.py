"""Detection of parameters whose value changes with every response and does not affect content."""

import itertools
import random
from string import ascii_lowercase
from urllib.parse import parse_qs

import pytest

from tests.support.frontier_sites import build_article, build_paragraphs, parametrize_crawl_modes
from tests.support.in_process import InProcessCrawl
from tests.support.server import add_home_page, build_page, build_redirect

PATHS = ["/", *(f"/board/{name}" for name in ("oak", "elm", "ash", "fir", "yew", "teak"))]

VALUE_GENERATORS = {
    "hex": lambda rng: rng.randbytes(16).hex(),
    "letters": lambda rng: "".join(rng.choices(ascii_lowercase, k=8)),
    "short number": lambda rng: rng.randrange(100, 99999),
}


def get_session_parameters(crawl):
    return crawl.store.site.rewrites.session_parameters


def build_forum(build_link, *, session_parameter=None):
    """Return a site whose links come from `build_link(path, value)`. It reuses the value of `session_parameter`."""
    rng = random.Random(0)

    def serve_page(target):
        path, _, query = target.partition("?")
        value = parse_qs(query).get(session_parameter, [rng.randbytes(8).hex()])[0]
        path = path.partition(";")[0]
        return build_article(path, *(build_link(other, value) for other in PATHS)) if path in PATHS else None

    return serve_page


def test_a_session_id_after_a_semicolon_is_detected():
    crawl = InProcessCrawl(build_forum(lambda path, value: f"{path}?lang=en;zq9={value};x=1"))
    assert (get_session_parameters(crawl), set(crawl.page_depths)) == (
        ("zq9",),
        {"/", *(f"{path}?lang=en;x=1" for path in PATHS)},
    )


@parametrize_crawl_modes
@pytest.mark.parametrize("name", ["zq9", "s", "sid", "id", "from", "PHPSESSID"])
def test_a_session_id_of_any_name_is_detected(name, crawl_options):
    crawl = InProcessCrawl(build_forum(lambda path, value: f"{path}?{name}={value}"), **crawl_options)
    assert (set(crawl.page_depths), get_session_parameters(crawl)) == (set(PATHS), (name,))
    assert len(crawl.requests) < 30


@pytest.mark.parametrize("value_kind", VALUE_GENERATORS)
def test_a_click_id_that_differs_on_every_link_is_detected(value_kind):
    rng = random.Random(1)
    crawl = InProcessCrawl(build_forum(lambda path, _: f"{path}?clk={VALUE_GENERATORS[value_kind](rng)}"))
    assert (set(crawl.page_depths), get_session_parameters(crawl)) == (set(PATHS), ("clk",))


def test_a_session_in_the_path_is_detected():
    assert set(InProcessCrawl(build_forum(lambda path, value: f"{path};jsessionid={value}")).page_depths) == set(PATHS)


def test_two_session_ids_are_detected_in_one_probe():
    crawl = InProcessCrawl(build_forum(lambda path, value: f"{path}?u={value}&amp;w={value[::-1]}"))
    assert (set(crawl.page_depths), get_session_parameters(crawl)) == (set(PATHS), ("u", "w"))


@parametrize_crawl_modes
def test_a_session_id_added_by_a_redirect_is_detected(crawl_options):
    pages, sessions = (
        build_forum(lambda path, value: f"{path}?zq={value}", session_parameter="zq"),
        itertools.count(10**9),
    )

    def serve_site(target):
        return build_redirect(f"{target}?zq={next(sessions)}", 302) if target in PATHS else pages(target)

    crawl = InProcessCrawl(serve_site, **crawl_options)
    assert (set(crawl.page_depths), get_session_parameters(crawl)) == (set(PATHS), ("zq",))


@parametrize_crawl_modes
def test_a_session_id_on_deep_pages_does_not_affect_other_parameters(crawl_options):
    sessions = itertools.count(10**9)
    other_pages = add_home_page(
        {f"/p{n}": build_article(n) for n in range(20)} | {"/door": build_article("Door", "/view?t=0")}
    )

    def serve_site(target):
        if not target.startswith("/view"):
            return other_pages.get(target)
        session = next(sessions)
        return build_article(f"Topic {target[8]}", *(f"/view?t={n}&amp;zq={session}" for n in range(9)))

    assert set(InProcessCrawl(serve_site, **crawl_options).page_depths) == {
        *other_pages,
        *(f"/view?t={n}" for n in range(9)),
    }


def test_randomly_linked_ids_that_select_pages_are_not_session_ids():
    rng = random.Random(2)
    keys = [rng.randbytes(16).hex() for _ in range(30)]
    key_cycle = itertools.cycle(keys)

    def serve_site(target):
        links = (f"/view?k={key}" for key in itertools.islice(key_cycle, 3))
        return build_page("Documents", *links, body=build_paragraphs(target)) if "." not in target else None

    crawl = InProcessCrawl(serve_site)
    assert (len(crawl.page_depths), get_session_parameters(crawl)) == (31, ())


def test_a_constant_parameter_is_not_a_session_id_and_costs_one_request():
    crawl = InProcessCrawl(build_forum(lambda path, _: f"{path}?ref=abc12345"))
    assert (len(crawl.page_depths), get_session_parameters(crawl)) == (8, ())
    assert crawl.requests.count("/") == crawl.fetched_paths.count("/") + 1


def test_the_number_of_session_probes_is_limited():
    site = add_home_page({f"/p{n}": build_article(n, f"/gone?name{n}x=abc12345") for n in range(40)})
    assert sum(request.startswith("/p") for request in InProcessCrawl(site).requests) == 60
