import pytest

from titlecrawl.audit.warning import AuditWarning
from titlecrawl.report.warnings import format_warning


@pytest.mark.parametrize("details", [{"title": "Sign in"}, {"login_url": "https://example.test/login"}])
def test_login_form_warning_recommends_a_cookie_instead_of_basic_authentication(details):
    message = format_warning(AuditWarning("login_wall", {"url_count": 3, **details}))
    assert "Cookie header in TITLECRAWL_HEADERS" in message
    assert "TITLECRAWL_AUTH" not in message


def test_status_401_warning_recommends_basic_authentication():
    assert "TITLECRAWL_AUTH" in format_warning(AuditWarning("login_wall", {"url_count": 3, "status": 401}))
