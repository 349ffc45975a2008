"""The console summary."""

import re

import pytest

from tests.support.server import add_home_page, build_page, build_text_response

GREEN_ESCAPE_CODE = "\x1b[1;32m"
COLOR_ENVIRONMENT = {"FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": ""}


@pytest.fixture
def get_headline(site, project):
    """Return a function that runs a crawl, and returns its first console line and whether that is green."""
    site |= add_home_page(
        {f"/shop/{index}": build_page(f"Item {index}") for index in range(3)}
        | {"/blog/": build_page("Blog", "/shop/0")}
    )

    def run_and_get_headline(*arguments, start_path=""):
        line = project.run(
            *([] if start_path is None else [site.url + start_path]), *arguments, env=COLOR_ENVIRONMENT
        ).stdout.splitlines()[0]
        return re.sub(r"\x1b\[[\d;]*m", "", line), line.startswith(GREEN_ESCAPE_CODE)

    return run_and_get_headline


def test_fully_crawled_site_without_duplicates_is_green(get_headline):
    assert get_headline() == ("No duplicate titles. The crawl covers 5 pages (5 indexable).", True)


@pytest.mark.parametrize(
    ("arguments", "start_path", "expected_suffix"),
    [
        (("--exclude", "/shop/"), "", "; exclude filtered out 3 URLs."),
        (("--include", "/shop/"), "", "; include filtered out 1 URL."),
        (("--scope", "prefix"), "blog/", "; scope=prefix filtered out 1 URL."),
        (("--max-pages", "2"), "", "incomplete: it covers 2 pages (2 indexable); max_pages=2 skipped 3 URLs."),
        (("--max-depth", "0"), "", "; max_depth=0 skipped 4 URLs."),
    ],
)
def test_headline_counts_urls_skipped_by_an_option(get_headline, arguments, start_path, expected_suffix):
    line, is_green = get_headline(*arguments, start_path=start_path)
    assert line.endswith(expected_suffix)
    assert not is_green
    assert line.startswith("No verdict" if "incomplete" in line else "No duplicate titles among the crawled pages")


def test_headline_counts_blocked_failed_and_state_changing_urls(site, get_headline):
    site["/robots.txt"] = build_text_response("User-agent: *\nDisallow: /shop/")
    site["/blog/"] = build_page(None, "/cart?add-to-cart=7", "/members")
    site["/members"] = build_text_response("no", 403)
    line, is_green = get_headline()
    assert not is_green
    assert line.split("; ")[1:] == [
        "robots.txt blocked 3 URLs",
        "1 URL could not be crawled",
        "1 page has no title",
        "1 URL was skipped as state-changing.",
    ]


def test_headline_names_list_mode_and_recheck(site, project, get_headline):
    (project.path / "list.txt").write_text(site.url)
    assert get_headline("--urls", "list.txt", start_path=None)[0].endswith(
        "; the urls option limits it to the 1 URL listed, so a duplicate of an unlisted page cannot be found."
    )
    site["/shop/1"] = build_page("Item 0", body="Another")
    get_headline("--out", "before")
    assert "The recheck crawled 2 of 5 pages" in get_headline("--recheck", "before", start_path=None)[0]


def test_site_without_titles_gets_no_verdict(project):
    result = project.write_site({"index.html": build_page(None), "a.html": build_page(None, body="a")}).audit()
    assert result.stdout.startswith("No verdict: no page has a title.")


def test_the_summary_of_many_groups_fits_one_screen(project):
    links = [f"/lost{index}" for index in range(40)]
    pages = {
        f"s{index % 7}/{side}{index}.html": build_page(f"Topic {index}", body=f"<h1>{side * index} {index}</h1>")
        for index in range(1, 61)
        for side in "ab"
    }
    lines = project.write_site(pages | {"index.html": build_page("Home", *links)}).audit().stdout.splitlines()
    assert lines[0] == "Duplicate titles: 120 pages share 60 titles. The crawl covers 121 pages (121 indexable)."
    assert re.search(r"1\. Resolves \d+ duplicate pages: .*/s\d/.*“Topic \d+”", " ".join(lines[3:5]))
    assert "Not crawled: 40 URLs returned 404. See unchecked.csv." in lines
    assert lines[-1].startswith("Report: ")
    assert len(lines) <= 20


def test_lost_title_is_a_regression(project):
    project.write_site({f"{name}.html": build_page("Same", body=name) for name in "ab"}).audit(
        "--save-baseline", "titles.json"
    )
    result = project.write_site({"b.html": build_page(None)}).audit("--baseline", "titles.json", env=COLOR_ENVIRONMENT)
    assert "Regressions since the baseline: 1 page lost its title." in result.stdout
    assert GREEN_ESCAPE_CODE not in result.stdout


def test_removed_preferred_url_is_reported_in_quiet_mode(project):
    project.write_site(
        {
            "index.html": build_page("Home", "guide"),
            "guide.html": build_page("Guide"),
            "guide-2.html": build_page("Guide"),
        }
    )
    project.audit("--save-baseline", "titles.json")
    (project.site_directory / "guide.html").unlink()
    lines = project.audit("--baseline", "titles.json", "--quiet").stdout.splitlines()
    assert lines[1:] == [
        "Regressions since the baseline: 1 preferred URL is no longer indexable. See changes.csv.",
        "  /guide (the preferred URL is no longer indexable)",
    ]
