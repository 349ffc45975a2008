"""A value from `scan()` or a config file is applied, or rejected by name. It is never passed to `str`."""

import datetime
import re
from pathlib import Path

import pytest

import titlecrawl
from tests.support.server import add_home_page, build_page
from titlecrawl.core.config_file import read_config
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import OPTION_SPECS, parse_options


@pytest.mark.parametrize("name", OPTION_SPECS)
def test_every_option_rejects_unrelated_types(name):
    for value in (object(), b"text", {"key": "value"}, iter(["text"]), [None], [["text"]], datetime.date(2026, 1, 1)):
        with pytest.raises(CannotAudit, match=f"option {name} "):
            parse_options({name: value})


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("include", True),
        ("exclude", 2024),
        ("exclude", Path("private")),
        ("exclude", re.compile(b"bytes")),
        ("exclude", re.compile("first\nsecond", re.VERBOSE)),
        ("ignore_params", re.compile("utm_.*")),
        ("out", False),
        ("out", 1),
        ("url", Path("example.com")),
        ("user_agent", False),
        ("max_pages", True),
        ("fail_on", False),
    ],
)
def test_type_of_another_option_is_rejected(name, value):
    with pytest.raises(CannotAudit, match=f"option {name} must be"):
        parse_options({name: value})


def test_native_types_are_applied():
    options = {"max_pages": 5, "rate": 0.5, "robots": False, "staging": True, "out": Path("/report")}
    expected = options | {"staging": "true", "out": "/report", "export": ["junit", "xlsx"]}
    assert parse_options(options | {"export": frozenset({"xlsx", "junit"})}) == expected


def test_compiled_patterns_keep_their_own_flags():
    patterns = [re.compile("/blog", re.IGNORECASE), re.compile("(?i)/news"), re.compile("/docs"), "/shop"]
    pattern = re.compile(parse_options({"include": patterns})["include"])
    matches = [path for path in ("/BLOG", "/NEWS", "/DOCS", "/docs", "/shop") if pattern.search(path)]
    assert matches == ["/BLOG", "/NEWS", "/docs", "/shop"]


def test_config_value_of_a_wrong_type_is_rejected(tmp_path):
    (tmp_path / "titlecrawl.toml").write_text("include = true")
    with pytest.raises(CannotAudit, match=r"titlecrawl\.toml: The option include must be a string.*not bool"):
        read_config(tmp_path / "titlecrawl.toml")


def test_scan_applies_a_compiled_pattern(site, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    site |= add_home_page({path: build_page("Same", body=path) for path in ("/blog/a", "/blog/b", "/shop")})
    (group,) = titlecrawl.scan(site.url, include=re.compile("/BLOG/", re.IGNORECASE)).duplicates
    assert group.urls == [site.url + "blog/a", site.url + "blog/b"]


@pytest.mark.parametrize("start", [b"example.com", 7, ["example.com"]])
def test_scan_rejects_a_start_of_a_wrong_type(start):
    with pytest.raises(CannotAudit, match="option url"):
        titlecrawl.scan(start)
