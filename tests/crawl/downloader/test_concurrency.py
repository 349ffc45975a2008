from titlecrawl.crawl.downloader.concurrency import ConcurrencyController


def run_simulation(get_latency, round_count=400):
    """Return the window sizes and the rejection ratio. `get_latency` models the server; None is a rejection."""
    controller, windows, rejected_count = ConcurrencyController(16), [], 0
    for _ in range(round_count):
        windows.append(window := controller.window)
        for in_flight_count in range(1, window + 1):
            latency = get_latency(in_flight_count, window, len(windows))
            rejected_count += latency is None
            if latency is None:
                controller.record_overload(in_flight_count, is_rate_limited=False)
            else:
                controller.record_success(latency)
    return windows, rejected_count / sum(windows)


def test_window_starts_small_and_grows_to_max_concurrency():
    windows, _ = run_simulation(lambda *_: 0.05)
    assert windows[0] == 2
    assert set(windows[4:]) == {16}


def test_low_capacity_server_is_rarely_overloaded():
    windows, rejection_ratio = run_simulation(lambda in_flight_count, *_: 0.05 if in_flight_count <= 3 else None)
    assert rejection_ratio < 0.02
    assert min(windows[5:]) == 3


def test_window_shrinks_when_latency_increases_with_load():
    windows, _ = run_simulation(lambda in_flight_count, window, _: 0.04 * window)
    assert sum(windows) / len(windows) < 8


def test_load_independent_latency_does_not_limit_the_window():
    windows, _ = run_simulation(lambda in_flight_count, window, round_number: 0.02 if round_number < 20 else 1.0)
    assert windows[-1] == 16


def test_window_recovers_after_an_outage():
    windows, _ = run_simulation(lambda in_flight_count, window, round_number: None if 10 < round_number < 15 else 0.05)
    assert (min(windows), windows[-1]) == (1, 16)
