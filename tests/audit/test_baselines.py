"""Selection of the default baseline, mapping of its URLs, and detection of a site that became noindex."""

import io
import json
from itertools import count

import pytest

from tests.support.in_process import InProcessCrawl
from tests.support.server import add_home_page, build_page
from titlecrawl.audit.default_baseline import find_default_baseline, mark_as_approved_baseline
from titlecrawl.report.exports import baseline as saved_baseline

NOINDEX = '<meta name="robots" content="noindex">'
UNIQUE = {"/a": build_page("A"), "/b": build_page("B")}
ONE_GROUP = {"/a": build_page("Same"), "/b": build_page("Same")}
TWO_GROUPS = ONE_GROUP | {"/c": build_page("Other"), "/d": build_page("Other")}


def build_site(base_path="/", head=""):
    links = [f"{base_path}a", f"{base_path}b"]
    return {base_path: build_page("Home", *links, head=head)} | dict.fromkeys(links, build_page("Same", head=head))


@pytest.fixture
def store_run(tmp_path):
    """Return a function that crawls a site into a new report directory, as a run with no `out` does."""
    run_numbers = count(10)

    def crawl_and_store(site, *, has_default_baseline=True, is_approved=False, **options):
        (directory := tmp_path / str(next(run_numbers))).mkdir()
        crawl = InProcessCrawl(site, path=directory / "crawl.db", **options)
        baseline = find_default_baseline(tmp_path, crawl.config) if has_default_baseline else None
        (directory / "report.json").write_text(crawl.render_json(baseline=baseline))
        if is_approved:
            mark_as_approved_baseline(crawl.db)
        crawl.db.finalize()
        crawl.db.close()
        return directory

    return crawl_and_store


@pytest.fixture
def get_default_baseline(tmp_path):
    return lambda **options: find_default_baseline(tmp_path, InProcessCrawl({}, **options).config)


@pytest.mark.parametrize("has_default_baseline", [True, False])
def test_a_run_with_a_new_group_is_not_the_default_baseline(store_run, get_default_baseline, has_default_baseline):
    first = store_run(add_home_page(ONE_GROUP))
    store_run(add_home_page(TWO_GROUPS), has_default_baseline=has_default_baseline)
    store_run(add_home_page(TWO_GROUPS), has_default_baseline=has_default_baseline)
    assert get_default_baseline() == first
    repaired = store_run(add_home_page(ONE_GROUP), has_default_baseline=has_default_baseline)
    assert get_default_baseline() == repaired


def test_an_ungated_run_does_not_overrule_a_gate_that_had_no_baseline(store_run, get_default_baseline):
    store_run(add_home_page(ONE_GROUP), fail_on="new")
    store_run(add_home_page(ONE_GROUP))
    assert get_default_baseline() is None


def test_an_approved_run_is_the_default_baseline_despite_its_new_group(store_run, get_default_baseline):
    store_run(add_home_page(UNIQUE))
    approved = store_run(add_home_page(ONE_GROUP), is_approved=True)
    assert get_default_baseline() == approved


def test_the_default_baseline_may_have_another_scheme_but_not_another_port(store_run, get_default_baseline):
    first = store_run(add_home_page(ONE_GROUP))
    assert (get_default_baseline(url="https://shop.test"), get_default_baseline(url="http://shop.test:8000")) == (
        first,
        None,
    )


def test_a_run_that_became_noindex_is_not_the_default_baseline(store_run, get_default_baseline):
    first = store_run(build_site())
    store_run(build_site(head=NOINDEX))
    assert get_default_baseline() == first


@pytest.mark.parametrize(
    ("old_origin", "old_path", "new_origin", "new_path", "scope"),
    [
        ("http://shop.test", "/", "https://shop.test", "/", "host"),
        ("https://www.shop.test", "/", "http://shop.test", "/", "host"),
        ("http://shop.test", "/docs/", "http://shop.test", "/pr-12/", "prefix"),
        ("http://shop.test", "/docs/", "https://shop.test", "/docs/pr-12/", "prefix"),
        ("http://shop.test", "/docs/", "http://preview.test", "/", "prefix"),
        ("http://shop.test", "/", "http://shop.test", "/pr-12/", "host"),
    ],
)
def test_a_baseline_matches_under_another_origin_or_base_path(
    store_run, old_origin, old_path, new_origin, new_path, scope
):
    baseline = store_run(build_site(old_path), url=old_origin + old_path, scope=scope)
    crawl = InProcessCrawl(build_site(new_path), url=new_origin + new_path, scope=scope)
    report = crawl.build_report(baseline=baseline, fail_on="new")
    assert (report["failed"], len(report["changes"]["unchanged"]), report["changed_pages"]) == (None, 1, [])


def test_a_section_of_the_site_is_not_treated_as_a_base_path(store_run):
    site = build_site("/docs/") | {"/": build_page("Start", "/docs/")}
    crawl = InProcessCrawl(site, url="http://shop.test/docs/", scope="prefix")
    assert len(crawl.build_report(baseline=store_run(site))["changes"]["unchanged"]) == 1


@pytest.mark.parametrize("fail_on", ["new", "duplicates", "missing"])
@pytest.mark.parametrize("url", ["http://shop.test", "https://shop.test"])
def test_a_production_site_that_becomes_noindex_fails_every_gate(store_run, fail_on, url):
    report = InProcessCrawl(build_site(head=NOINDEX), url=url).build_report(
        baseline=store_run(build_site()), fail_on=fail_on
    )
    assert ("noindex" in report["failed"], report["indexable"]) == (True, 0)
    assert {"site_noindex", "staging_noindex"} & report.warnings.keys() == {"site_noindex"}


@pytest.mark.parametrize(
    ("baseline_head", "options"), [(NOINDEX, {}), ("", {"url": "http://preview.test"}), ("", {"staging": "true"})]
)
def test_a_staging_site_is_still_compared_with_its_baseline(store_run, baseline_head, options):
    baseline = store_run(build_site(head=baseline_head))
    report = InProcessCrawl(build_site(head=NOINDEX), **options).build_report(baseline=baseline, fail_on="new")
    assert (report["failed"], len(report["changes"]["unchanged"])) == (None, 1)


@pytest.mark.parametrize(("baseline_head", "expected_count"), [("", 3), (NOINDEX, 0)])
def test_a_saved_baseline_records_whether_the_site_was_indexable(tmp_path, baseline_head, expected_count):
    saved_baseline.write_baseline(InProcessCrawl(build_site(head=baseline_head)).run_audit(), text := io.StringIO())
    (tmp_path / "titles.json").write_text(text.getvalue())
    report = InProcessCrawl(build_site(head=NOINDEX)).build_report(baseline=tmp_path / "titles.json", fail_on="new")
    assert (json.loads(text.getvalue())["indexable"], bool(report["failed"])) == (expected_count, bool(expected_count))


@pytest.mark.parametrize(
    ("baseline_site", "options", "should_fail"),
    [(build_site(), {}, True), (build_site(), {"staging": "true"}, False), (add_home_page(UNIQUE), {}, False)],
)
def test_the_groups_of_a_format_2_baseline_show_an_indexable_site(tmp_path, baseline_site, options, should_fail):
    saved_baseline.write_baseline(InProcessCrawl(baseline_site).run_audit(), text := io.StringIO())
    baseline = json.loads(text.getvalue()) | {"format": 2}
    del baseline["indexable"]
    (tmp_path / "titles.json").write_text(json.dumps(baseline))
    report = InProcessCrawl(build_site(head=NOINDEX), **options).build_report(baseline=tmp_path / "titles.json")
    assert ("site_noindex" in report.warnings) == should_fail
