"""The frontier of a crawl that many workers share. docs/design.md explains the design."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from redis import exceptions

from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.fetch_result import FetchResult, FrontierEntry, UrlState
from titlecrawl.core.probe_results import ProbeResults
from titlecrawl.core.redaction import Redactor
from titlecrawl.crawl.frontier.local import Frontier
from titlecrawl.crawl.frontier.redis_client import RedisJobClient, RedisRateLimiter
from titlecrawl.crawl.frontier.updater import CrawlDbUpdater
from titlecrawl.crawl.status import CrawlStatus
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.database import Database
from titlecrawl.store.probe_results import decode_probe_results, encode_probe_results, save_probe_results
from titlecrawl.store.redis_job import LEASE_SECONDS, LOG_BATCH_ENTRY_COUNT, RedisJob, SyncResponse
from titlecrawl.store.urls import UrlRow

BUSY_SYNC_INTERVAL_SECONDS = 0.01  # results are batched over this interval
IDLE_SYNC_INTERVAL_SECONDS = 0.05
MAX_OFFERED_ENTRY_COUNT = 500
LEASE_RENEWAL_INTERVAL_SECONDS = LEASE_SECONDS / 5
# Entry counts, as multiples of the `concurrency` option.
OFFER_SIZE_FACTOR = 8
MAX_UNCLAIMED_FACTOR = 4
MAX_CLAIM_FACTOR = 4


class RedisFrontier(Frontier):
    """Takes entries from the job's stream, and appends results to its log, which every worker replays into crawl.db."""

    def __init__(
        self,
        crawl: CrawlStore,
        updater: CrawlDbUpdater,
        status: CrawlStatus,
        redactor: Redactor,
        client: RedisJobClient,
        rate_limiter: RedisRateLimiter,
        on_work: Callable[[], None],
    ) -> None:
        super().__init__(crawl.db, updater, status, redactor)
        options = crawl.config.options
        self.writes_report = False
        self._crawl, self._rate_limiter, self._on_work = crawl, rate_limiter, on_work
        self._client, self._job = client, client.job
        self._concurrency = options.concurrency
        self._ready: deque[FrontierEntry] = deque()
        self._stream_ids: dict[int, str] = {}  # by entry ID, for the entries that this worker has leased
        self._unsent_results: list[FetchResult] = []
        self._unreplayed_count = 0  # this worker's results that it has not yet replayed from the log
        self._replay_futures: dict[int, asyncio.Future[UrlRow | None]] = {}
        self._last_log_id = "0"
        self._unclaimed_count = 0
        self._is_lagging = True
        self._lease_renewed_at = 0.0
        self._is_closing = False
        self._sync_task: asyncio.Task[None] | None = None

    async def open(self) -> None:
        try:
            await self._job.join(self._crawl.config)
        except (exceptions.RedisError, TypeError) as error:  # TypeError: an unknown parameter in the Redis URL
            raise self._job.wrap_error(error) from None
        await super().open()
        self._sync_task = asyncio.create_task(self._run_sync_loop())

    def has_next(self) -> bool:
        return bool(self._ready)

    def has_work(self) -> bool:
        return self._is_lagging or self._unreplayed_count > 0 or super().has_work()

    async def record_result(self, result: FetchResult) -> UrlRow | None:
        self.in_progress.pop(result.entry_id, None)
        if self._sync_task is None or self._sync_task.done() or result.entry_id in self._replay_futures:
            return None
        self._submit_result(result)
        self._replay_futures[result.entry_id] = asyncio.get_running_loop().create_future()
        return await self._replay_futures[result.entry_id]

    async def finish(self) -> None:
        self.writes_report = await self._client.call_with_retry(
            partial(self._job.finish, failed=not self._crawl.pages.count)
        )
        await super().finish()

    async def save_probe_results(self, results: ProbeResults) -> None:
        await super().save_probe_results(results)
        await self._client.call_with_retry(partial(self._job.save_probe_results, encode_probe_results(results)))

    async def close(self) -> None:
        self._is_closing = True
        if self._sync_task:
            await self._sync_task
            with suppress(
                exceptions.RedisError, CannotAudit
            ):  # on an error, the entries are released when their lease expires
                await self._rate_limiter.publish_pause()
                await self._job.sync([], [], list(self._stream_ids.values()), -1, self._last_log_id)
        await self._job.close()
        await super().close()

    def _pop_entry(self) -> FrontierEntry | None:
        while self._ready:
            entry = self._ready.popleft()
            row = None if entry.is_sitemap else self._crawl.urls.get(entry.id)
            if row is None or row.state != UrlState.TRAP:
                return entry
            # It was rejected as a trap after it was offered. This result only releases it.
            self._submit_result(FetchResult(entry.id, entry.url, UrlState.QUEUED))
        return None

    def _submit_result(self, result: FetchResult) -> None:
        self._unsent_results.append(self._redactor.redact(result))
        self._unreplayed_count += 1

    async def _run_sync_loop(self) -> None:
        try:
            while not self._is_closing and not self.has_write_failure:
                results = [(self._stream_ids.pop(result.entry_id, ""), result) for result in self._unsent_results]
                self._unsent_results.clear()
                self._apply_sync_response(
                    await self._client.call_with_retry(partial(self._sync, results, self._take_entries_to_offer()))
                )
                is_busy = self._stream_ids or results
                await asyncio.sleep(
                    0 if self._is_lagging else BUSY_SYNC_INTERVAL_SECONDS if is_busy else IDLE_SYNC_INTERVAL_SECONDS
                )
        except CannotAudit as error:
            self._status.fail(str(error))
        except Exception as error:
            self._status.fail(f"An internal error stopped the crawl: {error!r}")
            raise
        finally:
            for future in self._replay_futures.values():
                if not future.done():
                    future.set_result(None)

    def _take_entries_to_offer(self) -> list[FrontierEntry]:
        """Return the entries for the stream, which stays short so that order, limits and traps apply to the rest."""
        offered_entries: list[FrontierEntry] = []
        entry_count = (
            0
            if self._is_lagging or self._unclaimed_count > MAX_UNCLAIMED_FACTOR * self._concurrency
            else min(OFFER_SIZE_FACTOR * self._concurrency, MAX_OFFERED_ENTRY_COUNT)
        )
        while len(offered_entries) < entry_count and (entry := self._updater.queue.take_entry()):
            offered_entries.append(entry)
        return offered_entries

    async def _sync(self, results: list[tuple[str, FetchResult]], offered_entries: list[FrontierEntry]) -> SyncResponse:
        now, leased_stream_ids = time.monotonic(), []
        if now - self._lease_renewed_at > LEASE_RENEWAL_INTERVAL_SECONDS:
            leased_stream_ids, self._lease_renewed_at = list(self._stream_ids.values()), now
        await self._rate_limiter.publish_pause()
        # Prefetching hides the round-trip latency; claiming more than this worker can fetch would starve the others.
        batch_size = min(max(self._concurrency // 2 + 1, 2 * len(results)), MAX_CLAIM_FACTOR * self._concurrency)
        entry_count = 0 if self._is_lagging else batch_size - len(self._ready)
        return await self._job.sync(results, offered_entries, leased_stream_ids, max(entry_count, 0), self._last_log_id)

    def _apply_sync_response(self, response: SyncResponse) -> None:
        for stream_id, is_own_result, result in response.log_entries:
            row = self.apply_write(partial(self._updater.record_result, result))
            self._last_log_id = stream_id
            self._unreplayed_count = max(self._unreplayed_count - is_own_result, 0)
            if is_own_result and (future := self._replay_futures.pop(result.entry_id, None)) and not future.done():
                future.set_result(row)
        for stream_id, entry in response.entries.items():
            if entry.id not in self._stream_ids:
                self._ready.append(entry)
            self._stream_ids[entry.id] = stream_id
        was_lagging = self._is_lagging
        self._unclaimed_count, self._is_lagging = (
            response.unclaimed_count,
            len(response.log_entries) == LOG_BATCH_ENTRY_COUNT,
        )
        self._rate_limiter.apply_job_pause(response.pause_seconds)
        if response.entries or response.log_entries or was_lagging:
            self._on_work()


async def replay_job(url: str, name: str) -> Database:
    """Rebuild the database of the job `name` from its log at the Redis `url`."""
    job = RedisJob(url, name)
    try:
        config = await job.load_config()
        db = Database.create(None, config)
        updater = CrawlDbUpdater(CrawlStore(db, config))
        updater.start_crawl()
        async for result in job.iter_log():
            updater.record_result(result)
        updater.finish_crawl()
        if encoded_results := await job.load_probe_results():
            save_probe_results(db, decode_probe_results(encoded_results))
    except exceptions.RedisError as error:
        raise job.wrap_error(error) from None
    finally:
        await job.close()
    return db
