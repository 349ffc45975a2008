"""The results of the `new_titles` option."""

import pytest

from tests.support.audit_sites import NOINDEX_TAG, build_article, build_site
from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import build_redirect
from titlecrawl.core.errors import CannotAudit

QUINCE, MEDLAR, DRAFT, UNUSED = (f"Growing {name} | Greenhouse" for name in ("quince", "medlar", "drafts", "figs"))


@pytest.fixture(scope="module")
def crawl():
    pages = {"/quince": build_article("Quince", title=QUINCE), "/medlar": build_article("Medlar", title=MEDLAR)}
    pages |= {"/draft": build_article("Draft", title=DRAFT, head=NOINDEX_TAG), "/old": build_redirect("/quince")}
    return InProcessCrawl(build_site(pages))


@pytest.fixture
def check_titles(crawl, tmp_path):
    def build_report(titles):
        lines = (f"{ORIGIN}{path},{title}\n" for path, title in titles.items())
        (tmp_path / "titles.csv").write_text("URL,Title\n" + "".join(lines))
        return crawl.build_report(new_titles=str(tmp_path / "titles.csv"), fail_on="new_titles")

    return build_report


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        ({"/quince": QUINCE}, [("applied", [], [])]),
        ({"/quince": QUINCE.lower()}, [("pending", [], [])]),
        ({"/quince": DRAFT}, [("pending", [], [])]),
        ({"/quince": MEDLAR, "/medlar": QUINCE}, [("pending", [], [])] * 2),
        ({"/quince?utm_source=mail": MEDLAR.upper()}, [("pending", [], ["/medlar"])]),
        ({"/quince": UNUSED, "/medlar": UNUSED}, [("pending", [], ["/medlar"]), ("pending", [], ["/quince"])]),
        ({"/quince": "W" * 60}, [("pending", ["too_long"], [])]),
        ({"/typo": UNUSED, "/old": UNUSED}, [("unknown_url", [], [])] * 2),
    ],
)
def test_titles_are_checked_as_if_all_were_applied(check_titles, titles, expected):
    report = check_titles(titles)
    assert [(row["status"], row["checks"], row["collides_with"]) for row in report["new_titles"]] == expected
    assert bool(report["failed"]) == any(status == "unknown_url" or any(problems) for status, *problems in expected)


def test_aliases_with_different_titles_are_rejected(check_titles):
    with pytest.raises(CannotAudit, match="Rows 2 and 3 "):
        check_titles({"/quince": QUINCE, "/quince?utm_source=mail": UNUSED})


def test_condition_needs_the_file(crawl):
    with pytest.raises(CannotAudit, match="needs the option new_titles"):
        crawl.build_report(fail_on="new_titles")
