import pytest
from scrapy.http import Response

from titlecrawl.crawl.middlewares.throttle import parse_retry_after


@pytest.mark.parametrize(
    ("value", "expected_seconds"), [("7", 7), ("Sun, 06 Nov 1994 08:49:47 GMT", 10), ("soon", None)]
)
def test_retry_after_is_seconds_or_a_date_relative_to_the_date_header(value, expected_seconds):
    headers = {"Retry-After": value, "Date": "Sun, 06 Nov 1994 08:49:37 GMT"}
    assert parse_retry_after(Response("http://a.test/", headers=headers)) == expected_seconds
