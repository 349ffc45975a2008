"""Decides when a rendered page has finished setting its title and links."""

import math
from typing import NamedTuple

MIN_ANIMATION_FRAME_COUNT = 30  # fewer consecutive frames may be a finite sequence on a slow machine


class SettleTimeouts(NamedTuple):
    """How long the title and links must be unchanged, by the state of the page."""

    idle_seconds: float  # nothing is pending
    busy_seconds: float  # timers keep firing, or the page polls
    loading_seconds: float  # a request is still open: a slow API, or a long poll


READY_TIMEOUTS = SettleTimeouts(0.07, 3.2, 8)
UNREADY_TIMEOUTS = SettleTimeouts(1, 6.2, math.inf)  # the page is blank, or an app still has its shell's title


class DomSnapshot(NamedTuple):
    """The state that watch.js reports."""

    title: str = ""
    signature: str = ""  # the URL, the title and the links; empty while the document is being replaced
    has_text: bool = False
    has_heading_or_link: bool = False
    is_loading: bool = False
    is_busy: bool = False
    has_long_timer: bool = False
    has_overdue_timer: bool = False
    has_pending_frame: bool = False
    timer_count: int = 0  # callbacks that have run
    frame_count: int = 0

    @property
    def is_blank(self) -> bool:
        return bool(self.signature) and not (self.has_text or self.has_heading_or_link)


class SettleDetector:
    """Tracks the snapshots and network activity of one page. All times are from `time.monotonic`."""

    def __init__(self, shell_title: str | None) -> None:
        self.snapshot = DomSnapshot()
        self._shell_title = shell_title
        self._last_change_time = self._last_activity_time = self._last_slow_response_time = 0.0
        self._frame_count_at_change = 0

    @property
    def has_shell_title(self) -> bool:
        return self.snapshot.title == self._shell_title

    @property
    def is_unready(self) -> bool:
        return self.snapshot.is_blank or self.has_shell_title

    def record_activity(self, now: float, *, is_slow_response: bool = False) -> None:
        self._last_activity_time = now
        if is_slow_response:
            self._last_slow_response_time = now

    def record_snapshot(self, snapshot: DomSnapshot, now: float) -> None:
        previous, self.snapshot = self.snapshot, snapshot
        if snapshot.signature != previous.signature or not snapshot.signature:
            self._last_change_time = self._last_activity_time = now
            self._frame_count_at_change = snapshot.frame_count
        has_timers = snapshot.has_long_timer or snapshot.timer_count != previous.timer_count
        if snapshot.is_busy or (self.is_unready and has_timers):
            self._last_activity_time = now

    def is_settled(self, snapshot_time: float, *, has_slow_request: bool, throttle_seconds: float) -> bool:
        """Return whether the DOM can be captured.

        `snapshot_time` is when the last snapshot was requested. Time that passed while it was in transit is no
        evidence that the page was idle. `throttle_seconds` is what a rate limit may add to a slow request.
        """
        timeouts = UNREADY_TIMEOUTS if self.is_unready else READY_TIMEOUTS
        if has_slow_request:
            return snapshot_time - self._last_change_time >= timeouts.loading_seconds + throttle_seconds
        if self._is_waiting_for_cpu():
            return False
        is_idle = snapshot_time - self._last_activity_time >= timeouts.idle_seconds
        busy_since = max(self._last_change_time, self._last_slow_response_time)
        return is_idle or snapshot_time - busy_since >= timeouts.busy_seconds

    def _is_waiting_for_cpu(self) -> bool:
        """Return whether the page has work that is due, so that elapsed time does not show it to be a polling page."""
        snapshot = self.snapshot
        is_animation = snapshot.frame_count - self._frame_count_at_change >= MIN_ANIMATION_FRAME_COUNT
        return snapshot.is_loading or snapshot.has_overdue_timer or (snapshot.has_pending_frame and not is_animation)
