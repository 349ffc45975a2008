"""Secret headers, and the URLs that an authenticated crawl may request."""

import pytest

from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import Options
from titlecrawl.core.secrets import build_secret_headers
from titlecrawl.core.site import Site, SiteRules

START_URL = "https://a.test/one"


def test_secret_headers_are_read_from_the_environment_and_the_url():
    environment = {"TITLECRAWL_HEADERS": "Cookie: a=1\r\n\nX-Token:t\ncookie: b=2"}
    assert build_secret_headers(environment, "u:p%40@a.test") == {
        "cookie": "a=1; b=2",
        "x-token": "t",
        "authorization": "Basic dTpwQA==",
    }
    with pytest.raises(CannotAudit, match="Line 1") as error:
        build_secret_headers({"TITLECRAWL_HEADERS": "hunter22"}, None)
    assert "hunter22" not in str(error.value)


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://www.a.test/", True),
        ("http://a.test/", False),
        ("https://a.test:8443/", False),
        ("https://b.a.test/", False),
    ],
)
def test_secrets_are_sent_only_to_start_host_over_https(url, expected):
    assert (
        Site(
            CrawlConfig(Options(url=START_URL, scope="subdomains"), [START_URL]), SiteRules()
        ).scope.can_receive_secrets(url)
        is expected
    )


@pytest.mark.parametrize(
    ("path", "can_request"), [("logout", False), ("?action=sign_out", False), ("blog/outfits", True)]
)
def test_sign_out_links_are_skipped_when_authenticated(path, can_request):
    assert (
        Site(CrawlConfig(Options(url=START_URL), [START_URL], is_authenticated=True), SiteRules()).can_request(
            f"https://a.test/{path}"
        )
        is can_request
    )
