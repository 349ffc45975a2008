"""transitions.py is the only module that changes the state of a URL."""

import re
from pathlib import Path

import pytest

import titlecrawl

PACKAGE_DIRECTORY = Path(titlecrawl.__file__).parent


@pytest.mark.parametrize(
    ("pattern", "expected_path"),
    [
        (r"urls\.(insert|set_state|replace_states|requeue|requeue_all)\(", "crawl/frontier/transitions.py"),
        (r"UPDATE urls SET state\b", "store/urls.py"),
    ],
)
def test_one_module_writes_url_states(pattern, expected_path):
    paths = [path for path in PACKAGE_DIRECTORY.rglob("*.py") if re.search(pattern, path.read_text(encoding="utf-8"))]
    assert paths == [PACKAGE_DIRECTORY / expected_path]
