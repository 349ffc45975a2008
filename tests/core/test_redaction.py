"""Which values are credentials, and how they are redacted and restored."""

from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given
from hypothesis import strategies as st

from titlecrawl.core.credentials import list_credentials
from titlecrawl.core.redaction import MARKER, Redactor

START_URL = "https://staging.shop.test/docs/"
SESSION_ID = "4c1d90be77aa03f2e5b6"


def build_redactor(service_urls=None, **headers):
    return Redactor(list_credentials(headers, service_urls or {}, START_URL), "staging.shop.test")


def encode_basic(login):
    return f"Basic {b64encode(login.encode()).decode()}"


@pytest.mark.parametrize(
    ("headers", "secret"),
    [
        ({"cookie": f"lang=en; visitor={SESSION_ID}"}, SESSION_ID),
        ({"cookie": 'PHPSESSID="wxyz"'}, "wxyz"),
        ({"cookie": "u=abc123"}, "abc123"),
        ({"cookie": f"connect.sid=s%3A{SESSION_ID}.signature"}, SESSION_ID),
        ({"cookie": f"sid={SESSION_ID}"}, SESSION_ID.upper()),
        ({"authorization": "Bearer tok-991"}, "tok-991"),
        ({"x-bypass": "open-sesame-please"}, "open-sesame-please"),
        ({"authorization": encode_basic("ann:swordfish")}, "swordfish"),
        ({"authorization": encode_basic("ann:pässw@rd/1")}, "p%C3%A4ssw%40rd%2f1"),
        ({"authorization": encode_basic("ann:pw")}, "ann:pw"),
        ({"authorization": encode_basic("ann:swordfish")}, encode_basic("ann:swordfish").split()[1]),
        ({"service_urls": {"http_proxy": "bob:pro%40xy9@proxy.test:3128"}}, "pro@xy9"),
        ({"service_urls": {"redis": "redis://:r3dis-pass@localhost"}}, "r3dis-pass"),
        ({"service_urls": {"redis": "unix:///redis.sock?password=r3dis-pass"}}, "r3dis-pass"),
    ],
)
def test_credential_is_redacted(headers, secret):
    redactor = build_redactor(**headers)
    for text in (f"Hello {secret}!", f"{START_URL}?next=%2F%3Fkey%3D{secret}"):
        redacted = redactor.redact(text)
        assert secret not in redacted
        assert redactor.restore(redacted) == text


@pytest.mark.parametrize(
    "headers",
    [
        {"cookie": "lang=en; theme=dark; sidebar=open; auth=true; per_page=100; author=smith; locale=en-US"},
        {"cookie": "last_page=/docs/open-plan"},
        {"host": "staging.shop.test", "x-forwarded-host": "www.shop.test", "accept-language": "en"},
        {"authorization": encode_basic("staging:staging")},
        {"authorization": encode_basic("ann:plat")},
    ],
)
def test_ordinary_text_is_unchanged(headers):
    texts = [
        "100 dark open plates en masse, true to smith: staging at www.shop.test",
        "https://staging.shop.test/docs/open-plan?locale=en-US",
    ]
    assert build_redactor(**headers).redact(texts) == texts


@given(
    st.text(st.characters(min_codepoint=32, max_codepoint=0x24F, exclude_characters="%"), min_size=1, max_size=20),
    st.sampled_from([str, quote, quote_plus, lambda text: quote(quote(text, safe=""))]),
)
def test_any_encoding_is_redacted_and_restored(suffix, encode):
    password = f"Zq7x{suffix}"
    redactor = build_redactor(authorization=encode_basic(f"ann:{password}"))
    url = f"{START_URL}?key={encode(password)}"
    redacted = redactor.redact(url)
    assert "Zq7x" not in redacted
    assert (redactor.redact(redacted), redactor.restore(redacted)) == (redacted, url)


def test_truncated_credential_is_redacted_but_another_value_with_its_prefix_is_not():
    redactor = build_redactor(cookie=f"sid={SESSION_ID}{SESSION_ID}")
    assert redactor.redact(f"failed with '{SESSION_ID}4c1'") == f"failed with '{MARKER}'"
    assert redactor.redact(f"/files/{SESSION_ID}0000") == f"/files/{SESSION_ID}0000"


def test_placeholder_is_independent_of_the_value():
    redacted = build_redactor(cookie="sid=first-1").redact("/?sid=first-1")
    assert build_redactor(cookie="sid=second-2").restore(redacted) == "/?sid=second-2"


def test_site_cannot_obtain_a_credential_through_its_placeholder():
    credentials = {"cookie": f"sid={SESSION_ID}", "service_urls": {"redis": "redis://:r3dis-pass@localhost"}}
    session_url, redis_url = build_redactor(**credentials).redact([f"/?q={SESSION_ID}", "/?q=r3dis-pass"])
    redactor = build_redactor(**credentials)
    assert redactor.restore(redactor.redact_site_content(session_url)) == f"/?q={MARKER}"
    assert redactor.restore(redis_url) == redis_url


def test_only_renewals_of_the_users_cookies_are_redacted():
    redactor = build_redactor(cookie="sid=first-1")
    redactor.add_renewed_cookie("sid=second-2; Path=/")
    redactor.add_renewed_cookie("last_viewed=oak-desk-2000; Path=/")
    assert redactor.redact("second-2 oak-desk-2000") == redactor.redact("first-1") + " oak-desk-2000"
