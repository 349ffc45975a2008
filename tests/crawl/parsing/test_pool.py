import asyncio
import itertools

import pytest

from titlecrawl.core.page import Document
from titlecrawl.crawl.downloader.errors import ResponseTooLargeError
from titlecrawl.crawl.parsing import pool as pool_module
from titlecrawl.crawl.parsing.pool import MAX_BATCH_BYTES, ParserPool


def parse_concurrently(bodies, timeout_seconds=2):
    async def parse_all():
        pool = ParserPool(timeout_seconds)
        try:
            jobs = (pool.parse_document(Document("http://example.com/", body.encode())) for body in bodies)
            return await asyncio.wait_for(asyncio.gather(*jobs, return_exceptions=True), 60)
        finally:
            await pool.close()

    return asyncio.run(parse_all())


def build_large_page(number):
    return f"<title>Page {number}</title>" + "<p>Some words.</p>" * 20_000


@pytest.mark.parametrize(("crawler_cpu_seconds", "expected_worker_count"), [(0, 2), (1000, 1)])
def test_workers_are_added_only_if_parsing_is_the_bottleneck(monkeypatch, crawler_cpu_seconds, expected_worker_count):
    processes, start_process = [], pool_module._start_process
    monkeypatch.setattr(pool_module, "_start_process", lambda: processes.append(start_process()) or processes[-1])
    monkeypatch.setattr(pool_module, "MAX_WORKER_COUNT", 2)
    monkeypatch.setattr("time.thread_time", itertools.count(step=crawler_cpu_seconds).__next__)

    async def parse_all():
        pool = ParserPool(2)
        documents = [Document("http://example.com/", build_large_page(number).encode()) for number in range(12)]
        try:
            first_result = await pool.parse_document(documents[0])
            return [first_result, *await asyncio.gather(*map(pool.parse_document, documents[1:]))]
        finally:
            await pool.close()

    assert [result.page.title for result in asyncio.run(parse_all())] == [f"Page {number}" for number in range(12)]
    assert len(processes) == expected_worker_count


def test_jobs_queued_after_a_timeout_are_parsed():
    nested_result, *results = parse_concurrently(
        ["<ul><li>" * 100_000, *map(build_large_page, range(10))], timeout_seconds=0.2
    )
    assert isinstance(nested_result, ResponseTooLargeError)
    assert [result.page.title for result in results] == [f"Page {number}" for number in range(10)]


def parse_with_failing_restart(monkeypatch, bodies):
    async def parse_all():
        pool = ParserPool(0.1)
        monkeypatch.setattr("sys.executable", "/no/such/python")
        jobs = (pool.parse_document(Document("http://example.com/", body)) for body in bodies)
        results = await asyncio.wait_for(asyncio.gather(*jobs, return_exceptions=True), 60)
        await pool.close()
        return results

    return asyncio.run(parse_all())


def test_jobs_fail_when_the_worker_cannot_restart(monkeypatch):
    batch_sized_body = b"<title>Next</title>".ljust(MAX_BATCH_BYTES)
    nested_result, next_result = parse_with_failing_restart(monkeypatch, [b"<ul><li>" * 50_000, batch_sized_body])
    assert isinstance(nested_result, ResponseTooLargeError)
    assert "the parser process failed" in str(next_result)


def test_crash_is_not_attributed_to_a_job_that_was_not_retried_alone(monkeypatch):
    results = parse_with_failing_restart(monkeypatch, [b"<ul><li>" * 50_000, b"<title>Next</title>"])
    assert ["the parser process failed" in str(result) for result in results] == [True, True]
