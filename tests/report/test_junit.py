from xml.etree import ElementTree

from tests.support.server import add_home_page, build_page


def test_titles_truncated_to_the_same_text_get_unique_names(site, run_crawl):
    titles = {f"/{suffix}{index}": "A long title. " * 30 + suffix for suffix in "abc" for index in range(2)}
    site |= add_home_page({path: build_page(title, body=f"<h1>{path}</h1>") for path, title in titles.items()})
    test_cases = ElementTree.parse(run_crawl(export="junit").output_directory / "junit.xml").iter("testcase")
    assert len({case.get("name") for case in test_cases if case.get("classname") == "titlecrawl.duplicates"}) == 3
