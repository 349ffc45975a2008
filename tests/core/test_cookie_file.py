"""Parsing a Netscape cookies.txt file."""

import pytest

from titlecrawl.core.cookie_file import read_cookie_file
from titlecrawl.core.errors import CannotAudit


def read_pairs(tmp_path, text, host="shop.a.test", encoding="utf-8"):
    (tmp_path / "cookies.txt").write_bytes(text.encode(encoding))
    return [cookie.pair for cookie in read_cookie_file(str(tmp_path / "cookies.txt"), host)]


@pytest.mark.parametrize(
    ("line", "expected_pair"),
    [
        ("#HttpOnly_shop.a.test\tFALSE\t/\tTRUE\t0\tsid\tx=y", "sid=x=y"),
        (".a.test\tTRUE\t/\tFALSE\t99999999999.5\tsid\ta b", "sid=a b"),
        ("www.SHOP.a.test:8080\tfalse\t/\tfalse\t\tsid\té", "sid=é"),
        ("shop.a.test\tFALSE\t/\tFALSE\t-1\tsid\t", "sid="),
        ("  shop.a.test   FALSE  /  FALSE  0   sid   value  ", "sid=value"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_line_variants(tmp_path, line, expected_pair, encoding):
    assert read_pairs(tmp_path, f"{line}\r\n\r\n# comment\r\n", encoding=encoding) == [expected_pair]


def test_only_unexpired_cookies_of_the_site_are_read(tmp_path):
    domains = ("a.test", ".op.a.test", "blog.a.test", "x.shop.a.test", "other.test", "shop.a.test")
    text = "".join(f"{domain}\tFALSE\t/\tFALSE\t0\tname\t{domain}\n" for domain in domains)
    assert read_pairs(tmp_path, text + "shop.a.test\tFALSE\t/\tFALSE\t1\texpired\t1") == ["name=shop.a.test"]


def test_ipv6_host(tmp_path):
    assert read_pairs(tmp_path, "::1\tFALSE\t/\tFALSE\t0\tsid\t1", host="[::1]") == ["sid=1"]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("# comment\nsid=hunter22", "Line 2 .* not in the Netscape"),
        ('[{"name": "sid", "value": "hunter22"}]', "Line 1 .* not in the Netscape"),
        ("shop.a.test\tFALSE\t/\tFALSE\t0\tsid\thunter22; Domain=test", "semicolon"),
        ("shop.a.test\tFALSE\t/\tFALSE\t1\tsid\thunter22", "only expired cookies"),
        ("other.test\tFALSE\t/\tFALSE\t0\tsid\thunter22", "no cookie for shop.a.test"),
    ],
)
def test_errors_do_not_quote_values(tmp_path, text, expected_message):
    with pytest.raises(CannotAudit, match=expected_message) as error:
        read_pairs(tmp_path, text)
    assert "hunter22" not in str(error.value)


def test_a_cookie_given_as_the_path_is_not_quoted():
    with pytest.raises(CannotAudit, match="Cannot read") as error:
        read_cookie_file("sid=hunter22", "a.test")
    assert "hunter22" not in str(error.value)
