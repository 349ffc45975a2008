"""Adapts the number of concurrent requests to the server's latency and overload responses."""

from statistics import median

INITIAL_WINDOW_REQUESTS = 2

# The number of successful responses after which the ceiling is raised by one.
INITIAL_SUCCESSES_BEFORE_INCREASE = 20
MIN_SUCCESSES_BEFORE_INCREASE = 5
MAX_SUCCESSES_BEFORE_INCREASE = 640

INITIAL_LATENCY_SAMPLE_COUNT = 4
MIN_LATENCY_SAMPLE_COUNT = 8
BASELINE_SMOOTHING_RATIO = 0.25  # the weight of a new sample, so that one fast round does not reset the baseline
IMPROVED_LATENCY_RATIO = 0.8  # a backoff has helped if latency falls below this fraction
SLOW_LATENCY_FACTOR = 2.5
SLOW_LATENCY_MARGIN_SECONDS = 0.1  # a smaller increase is noise

INITIAL_DOWNLOAD_DELAY_SECONDS = 0.05
MAX_DOWNLOAD_DELAY_SECONDS = 2.0
NEGLIGIBLE_DOWNLOAD_DELAY_SECONDS = 0.002
DELAY_INCREASE_FACTOR = 1.5  # per HTTP 429
DELAY_DECAY_FACTOR = 0.99  # per successful response


class ConcurrencyController:
    """Grows the concurrency window while latency is low, up to a ceiling below the load that overloaded the server.

    AIMD would overload a small server repeatedly. Here each failed attempt to raise the ceiling doubles the number of
    successes that the next attempt requires.
    """

    def __init__(self, max_concurrency: int) -> None:
        self.window = min(INITIAL_WINDOW_REQUESTS, max_concurrency)  # the maximum number of requests in flight
        self.download_delay = 0.0  # seconds between requests, for a server that limits their rate
        self._max_concurrency = self._ceiling = max_concurrency
        self._successes_before_increase = INITIAL_SUCCESSES_BEFORE_INCREASE
        self._success_count = 0
        self._was_ceiling_raised = False
        self._stale_response_count = 0  # pending responses to requests sent before the last reduction
        self._latencies: list[float] = []
        self._baseline_latency: float | None = None
        self._latency_before_backoff: float | None = None

    def record_success(self, latency: float) -> None:
        is_negligible = self.download_delay <= NEGLIGIBLE_DOWNLOAD_DELAY_SECONDS
        self.download_delay = 0.0 if is_negligible else self.download_delay * DELAY_DECAY_FACTOR
        self._success_count += 1
        if self._ceiling < self._max_concurrency and self._success_count >= self._successes_before_increase:
            if self._was_ceiling_raised:  # the previous increase caused no overload
                self._successes_before_increase = max(
                    self._successes_before_increase // 2, MIN_SUCCESSES_BEFORE_INCREASE
                )
            self._ceiling, self._success_count, self._was_ceiling_raised = self._ceiling + 1, 0, True
        self._stale_response_count -= 1
        if self._stale_response_count < 0:
            self._latencies.append(latency)
        sample_count = (
            max(self.window, MIN_LATENCY_SAMPLE_COUNT) if self._baseline_latency else INITIAL_LATENCY_SAMPLE_COUNT
        )
        if len(self._latencies) >= sample_count:
            self._evaluate_latency(median(self._latencies))
            self._latencies.clear()
        self.window = min(self.window + 1, self._ceiling)

    def record_overload(self, in_flight_count: int, *, is_rate_limited: bool) -> None:
        """Record a rejected or timed-out request. `in_flight_count` is as of when it was sent, and includes it."""
        if is_rate_limited and self.window == 1:
            delay = max(self.download_delay * DELAY_INCREASE_FACTOR, INITIAL_DOWNLOAD_DELAY_SECONDS)
            self.download_delay = min(delay, MAX_DOWNLOAD_DELAY_SECONDS)
        if in_flight_count <= self._ceiling:  # otherwise it was sent before the last reduction
            self._reduce_ceiling(in_flight_count // 2 if is_rate_limited else in_flight_count - 1)

    def reset_limits(self) -> None:
        """Remove the ceiling and the delay, after failures have proved to depend on the URL and not on the load."""
        self._ceiling = self._max_concurrency
        self._successes_before_increase = INITIAL_SUCCESSES_BEFORE_INCREASE
        self.download_delay = 0.0
        self.window = max(self.window, self._max_concurrency // 2)

    def _evaluate_latency(self, latency: float) -> None:
        baseline = self._baseline_latency or latency
        self._baseline_latency = baseline = min(baseline, baseline + (latency - baseline) * BASELINE_SMOOTHING_RATIO)
        if latency < max(baseline * SLOW_LATENCY_FACTOR, baseline + SLOW_LATENCY_MARGIN_SECONDS):
            self._latency_before_backoff = None
        elif self._latency_before_backoff is None:
            self._latency_before_backoff = latency
            self._reduce_ceiling(self.window * 2 // 3)
        elif latency < self._latency_before_backoff * IMPROVED_LATENCY_RATIO or self.window > max(
            self._max_concurrency // 4, 1
        ):
            self._latency_before_backoff = max(latency, self._latency_before_backoff * IMPROVED_LATENCY_RATIO)
            self._reduce_ceiling(self.window * 2 // 3)
        else:  # lower concurrency did not help, so these pages are slow at any load
            self._baseline_latency, self._latency_before_backoff = latency, None
            self.reset_limits()

    def _reduce_ceiling(self, ceiling: int) -> None:
        if self._was_ceiling_raised:
            self._successes_before_increase = min(self._successes_before_increase * 2, MAX_SUCCESSES_BEFORE_INCREASE)
        self._ceiling, self._success_count, self._was_ceiling_raised = max(ceiling, 1), 0, False
        self.window, self._stale_response_count = min(self.window, self._ceiling), self.window
