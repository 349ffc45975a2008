"""How the scheduler handles the requests that a spider subclass yields."""

import pytest
from scrapy import Request

from tests.support.in_process import ORIGIN, InProcessCrawl
from tests.support.server import build_page
from titlecrawl.crawl.meta import ENTRY


@pytest.fixture
def scheduler():
    """Return the scheduler of a crawl that has fetched the home page."""
    return InProcessCrawl({"/": build_page("Home")}).scheduler


def schedule_and_drain(scheduler, *requests):
    for request in requests:
        scheduler.enqueue_request(request)
    dequeued = []
    while scheduler.has_pending_requests():
        dequeued.append(scheduler.next_request())
    assert scheduler.next_request() is None
    return dequeued


def test_the_first_get_request_for_a_site_url_becomes_its_entry(scheduler):
    first, second = (Request(f"{ORIGIN}/new#top", meta={"mine": n}) for n in (1, 2))
    (request,) = schedule_and_drain(scheduler, first, second, Request(f"{ORIGIN}/"))
    assert (request.meta[ENTRY].url, request.meta["mine"]) == (f"{ORIGIN}/new", 1)


@pytest.mark.parametrize(
    "other_request",
    [
        Request(f"{ORIGIN}/", method="POST"),
        Request("http://other.test/"),
        Request(f"{ORIGIN}/a.pdf"),
        Request("data:,x"),
    ],
    ids=str,
)
def test_any_other_request_is_sent_unchanged_and_deduplicated(scheduler, other_request):
    assert schedule_and_drain(scheduler, other_request, other_request.copy()) == [other_request]
    assert ENTRY not in other_request.meta
    for repeated_request in (other_request.replace(dont_filter=True), other_request.replace(meta={"retry_times": 1})):
        assert schedule_and_drain(scheduler, repeated_request) == [repeated_request]


def test_a_rule_link_to_another_host_is_rejected(scheduler):
    assert schedule_and_drain(scheduler, Request("http://other.test/", meta={"rule": 0})) == []


def test_dont_filter_refetches_a_known_page_except_for_a_start_request(scheduler):
    repeated_request = Request(f"{ORIGIN}/", dont_filter=True)
    assert schedule_and_drain(scheduler, repeated_request.replace(meta={"is_start_request": True})) == []
    assert schedule_and_drain(scheduler, repeated_request) == [repeated_request]


def test_a_start_request_is_at_depth_zero(scheduler):
    (request,) = schedule_and_drain(
        scheduler, Request(f"{ORIGIN}/door", dont_filter=True, meta={"is_start_request": True})
    )
    assert request.meta["depth"] == 0
