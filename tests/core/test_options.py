"""Option errors, and the documentation of each option."""

import re

import pytest

from tests.support.commands import PROJECT_ROOT
from titlecrawl import settings
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import OPTION_SPECS, parse_options


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("max_page", "5", "Did you mean max_pages"),
        ("max_pages", "0", "from 1"),
        ("rate", "nan", "above 0"),
        ("include", "(", "regular expression"),
        ("robots", "maybe", "true or false"),
        ("url", "ftp://user:hunter22@a.test", "url must be"),
        ("redis", "http://:hunter22@a.test", "redis must be"),
    ],
)
def test_option_error_names_the_option_and_omits_passwords(name, value, message):
    with pytest.raises(CannotAudit, match=message) as error:
        parse_options({name: value})
    assert "hunter22" not in str(error.value)


def test_the_docs_describe_every_option_and_setting():
    options, limits = ((PROJECT_ROOT / "docs" / name).read_text() for name in ("options.md", "limits.md"))
    assert re.findall(r"^\| `(\w+)` \|", options.partition("\n## ")[0], re.MULTILINE) == list(OPTION_SPECS)
    assert [name for name in vars(settings) if name.startswith("TITLECRAWL_") and f"`{name}`" not in limits] == []
