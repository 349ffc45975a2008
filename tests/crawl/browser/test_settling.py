import pytest

from titlecrawl.crawl.browser.settling import DomSnapshot, SettleDetector

INITIAL_SNAPSHOT = DomSnapshot(title="Oak", signature="Oak", has_text=True)


def build_detector(later_snapshot, now):
    detector = SettleDetector(shell_title=None)
    detector.record_snapshot(INITIAL_SNAPSHOT, 0)
    detector.record_snapshot(later_snapshot, now)
    return detector


@pytest.mark.parametrize(
    ("state", "expected"),
    [
        ({}, True),
        ({"has_pending_frame": True, "frame_count": 300}, True),
        ({"has_pending_frame": True, "frame_count": 3}, False),
        ({"has_overdue_timer": True}, False),
        ({"is_loading": True}, False),
    ],
)
def test_a_busy_page_times_out_only_if_it_has_been_able_to_run(state, expected):
    detector = build_detector(INITIAL_SNAPSHOT._replace(is_busy=True, **state), 5)
    assert detector.is_settled(5, has_slow_request=False, throttle_seconds=0) is expected


def test_a_snapshot_that_predates_a_response_does_not_show_an_idle_page():
    detector = build_detector(INITIAL_SNAPSHOT, 2)
    detector.record_activity(1.1)
    assert not detector.is_settled(1, has_slow_request=False, throttle_seconds=0)
    assert detector.is_settled(2, has_slow_request=False, throttle_seconds=0)
