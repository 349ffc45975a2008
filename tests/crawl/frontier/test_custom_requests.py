"""Requests that a spider subclass built are stored in the frontier with their URLs."""

import pytest
from scrapy import Request, Spider

from titlecrawl.crawl.frontier.custom_requests import CustomRequestStore, is_default_request

URL = "http://shop.test/a"


class ShopSpider(Spider):
    name = "shop"

    def parse_item(self, response):
        pass


SPIDER = ShopSpider()


@pytest.mark.parametrize(
    "request_options",
    [
        {"callback": SPIDER.parse_item},
        {"errback": SPIDER.parse_item},
        {"cb_kwargs": {"n": 1}},
        {"headers": {"X-Shop": "é"}},
        {"body": b"\xff"},
        {"flags": ["mine"]},
        {"meta": {"mine": [1]}},
    ],
)
def test_a_custom_request_round_trips_through_json(request_options):
    request = Request(URL, **request_options)
    assert not is_default_request(request)
    restored = CustomRequestStore(SPIDER).restore(URL, CustomRequestStore(SPIDER).serialize(URL, request))
    assert restored.to_dict(spider=SPIDER) == request.to_dict(spider=SPIDER) | {"id": restored.id}


@pytest.mark.parametrize(
    "request_options",
    [
        {"callback": lambda response: None},
        {"meta": {"mine": (1, 2)}},
        {"cookies": {"sid": "secret"}},
        {"headers": {"Authorization": "secret"}},
        {"headers": {"Cookie": "secret"}},
    ],
)
def test_a_request_that_is_not_serializable_or_has_credentials_stays_in_memory(request_options):
    request, store = Request(URL, **request_options), CustomRequestStore(SPIDER)
    assert (is_default_request(request), store.serialize(URL, request)) == (False, None)
    assert store.restore(URL, None) is request
    assert store.restore(URL, None) is None


def test_a_request_whose_callback_is_missing_is_not_restored():
    serialized = CustomRequestStore(SPIDER).serialize(URL, Request(URL, SPIDER.parse_item))
    assert CustomRequestStore(Spider("other")).restore(URL, serialized) is None


def test_a_request_with_only_a_url_and_depth_is_a_default_request():
    assert is_default_request(Request(URL, meta={"depth": 3}))
