"""The options that are saved for a resume, and the changes to them that it accepts."""

from contextlib import nullcontext

import pytest

from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import Options, parse_options
from titlecrawl.crawl.resume import validate_option_changes


def build_saved_config(**options):
    return CrawlConfig.from_dict(CrawlConfig(Options(**parse_options(options)), ["http://shop.test/"]).to_dict())


@pytest.mark.parametrize(
    ("name", "saved_value", "new_value", "is_accepted"),
    [
        ("exclude", "/tag", "/tags/old", False),
        ("exclude", "/tag", "/blog/tag", False),
        ("exclude", "/tag", "/tag|/more", True),
        ("exclude", ["/a", "/b"], ["/c", "/b", "/a"], True),
        ("exclude", ["/a", "/b"], "/b|/a", True),
        ("exclude", ["/a", "/b"], ["/a", "/c"], False),
        ("exclude", "(?i)/a|/b", ["(?i)/b", "/c", "(?i)/a"], True),
        ("exclude", "(?i)/a", ["/a", "/c"], False),
        ("exclude", "/b", "/x(?:/a|/b|/c)", False),
        ("exclude", "b", r"[a|b|c]|a\|b", False),
        ("exclude", "/a", "(?:/a|/b)(?:/c)", False),
        ("include", ["/a", "/b"], ["/b", "/a"], True),
        ("include", ["/a", "/b"], ["/b", "/a", "/c"], False),
        ("include", None, "/a", False),
        ("ignore_params", "a,b", ["b", "a", "b"], True),
        ("ignore_params", "a,b", "a", False),
    ],
)
def test_list_options_are_compared_as_sets(name, saved_value, new_value, is_accepted):
    with nullcontext() if is_accepted else pytest.raises(CannotAudit, match=name):
        validate_option_changes(
            build_saved_config(**{name: saved_value}), parse_options({name: new_value}), is_authenticated=False
        )


def test_save_baseline_is_stored_for_a_resume_only(tmp_path):
    options = build_saved_config(save_baseline=tmp_path / "titles.json").options
    assert (options.save_baseline, options.reset_crawl_outputs().save_baseline) == (str(tmp_path / "titles.json"), None)
