"""The Redis state of a distributed crawl: a stream of URLs to fetch, and a log of fetch results."""

import secrets
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator
from importlib.resources import files
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import orjson
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from titlecrawl import __version__
from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.fetch_result import FetchResult, FrontierEntry, UrlState
from titlecrawl.core.page import Page
from titlecrawl.core.urls.rewrites import UrlRewrites
from titlecrawl.store.database import FORMAT_VERSION

LEASE_SECONDS = 15.0  # other workers may claim a URL whose lease was not renewed for this long
FINISHED_JOB_TTL_SECONDS = 7 * 24 * 3600
LOG_BATCH_ENTRY_COUNT = 500
MIN_REDIS_VERSION = (6, 2)

_JOIN_SCRIPT = """
if redis.call('HEXISTS', KEYS[1], 'failed') == 1 then redis.call('DEL', KEYS[1]) end
if redis.call('HSETNX', KEYS[1], 'plan', ARGV[1]) == 1 then
  redis.call('DEL', KEYS[2], KEYS[3], KEYS[4], KEYS[5])
  redis.call('XGROUP', 'CREATE', KEYS[3], 'workers', '0', 'MKSTREAM')
end
return redis.call('HMGET', KEYS[1], 'plan', 'reporter')
"""
_FINISH_SCRIPT = """
redis.call('HSETNX', KEYS[1], 'reporter', ARGV[1])
for index = 1, 5 do redis.call('EXPIRE', KEYS[index], ARGV[2]) end
return redis.call('HGET', KEYS[1], 'reporter')
"""
# The key expires when the next request is due, so its TTL is the delay.
_RESERVE_SCRIPT = """
local wait = math.max(redis.call('PTTL', KEYS[1]), 0)
redis.call('SET', KEYS[1], 1, 'PX', wait + ARGV[1])
return wait
"""
_PAUSE_SCRIPT = (
    "if redis.call('PTTL', KEYS[1]) < tonumber(ARGV[1]) then redis.call('SET', KEYS[1], 1, 'PX', ARGV[1]) end"
)


class LogEntry(NamedTuple):
    stream_id: str
    is_own: bool
    result: FetchResult


class SyncResponse(NamedTuple):
    entries: dict[str, FrontierEntry]  # by stream ID
    log_entries: list[LogEntry]
    unclaimed_count: int  # URLs that no worker has claimed yet
    pause_seconds: float


class RedisJob:
    def __init__(self, url: str, name: str) -> None:
        self.name = name
        try:
            self._redis = Redis.from_url(
                url, socket_timeout=10, socket_connect_timeout=5, retry=Retry(NoBackoff(), 0), protocol=2
            )
            self.server = urlsplit(url).netloc.rpartition("@")[2] or urlsplit(url).path  # without the password
        except ValueError, TypeError:
            raise CannotAudit("The option redis must look like redis://:password@host:6379/0.") from None
        self._worker_id = secrets.token_hex(4)
        prefix = f"titlecrawl:{{{name}}}:"
        self._keys = [prefix + key for key in ("job", "log", "work", "offered", "offered-again")]
        self._pause_key, self._rate_limit_key = prefix + "pause", prefix + "turn"
        self._sync_script = self._redis.register_script(files(__package__).joinpath("job.lua").read_text())

    async def join(self, config: CrawlConfig) -> None:
        """Create the job, or join it. Raise CannotAudit if it has finished or its configuration is not `config`."""
        await self._check_server()
        worker_config = {"version": __version__, "format": FORMAT_VERSION, **config.to_dict()}
        serialized, reporter = await self._run_script(_JOIN_SCRIPT, self._keys, orjson.dumps(worker_config))
        if reporter:
            raise CannotAudit(
                f"The job {self.name} has already finished. Choose another job name, or fetch its report with "
                f"titlecrawl report --redis URL --job {self.name} --out DIR."
            )
        job_config = self._parse_stored_config(serialized)
        value_pairs = {
            name: (value, job_config["options"].get(name))
            for name, value in config.options.select_by_lifetime("crawl", "limit").items()
        }
        value_pairs["fail_on"] = (config.options.fail_on, job_config["options"]["fail_on"])
        value_pairs["the use of secrets"] = (config.is_authenticated, job_config["signed_in"])
        value_pairs["TITLECRAWL_TRAP_PAGES"] = (config.trap_page_limit, job_config["trap_pages"])
        for name, (worker_value, job_value) in value_pairs.items():
            if worker_value != job_value:
                raise CannotAudit(
                    f"This worker's options differ from those of job {self.name}: "
                    f"{name} is {worker_value} for the worker and {job_value} for the job."
                )
        if config.start_urls != job_config["starts"]:
            raise CannotAudit(f"This worker's start urls differ from those of job {self.name}.")

    async def load_config(self) -> CrawlConfig:
        serialized = await self._redis.hget(self._keys[0], "plan")
        if serialized is None:
            raise CannotAudit(f"Redis at {self.server} has no job {self.name}. A finished job is kept for 7 days.")
        return CrawlConfig.from_dict(self._parse_stored_config(serialized))

    async def sync(
        self,
        results: list[tuple[str, FetchResult]],
        new_entries: list[FrontierEntry],
        leased_ids: list[str],
        claim_count: int,
        last_log_id: str,
    ) -> SyncResponse:
        """Exchange state with Redis in one round trip.

        Log `results`, each paired with the stream ID of the entry that it acknowledges, and enqueue `new_entries`.
        Renew the leases of `leased_ids` and claim up to `claim_count` URLs; a negative count releases the leases.
        The response has the log entries after `last_log_id`.
        """
        request = {
            "acks": [stream_id for stream_id, _ in results],
            "new_entries": [
                (abs(entry.id) * 2 + entry.is_sitemap, entry.attempt, orjson.dumps(list(entry)).decode())
                for entry in new_entries
            ],
            "leased_ids": leased_ids,
            "idle_ms": round(LEASE_SECONDS * 1000) if claim_count < 0 else 0,
            "lease_ms": round(LEASE_SECONDS * 1000),
            "claim_count": claim_count,
            "last_log_id": last_log_id,
            "log_batch_size": LOG_BATCH_ENTRY_COUNT,
        }
        arguments: list[str | bytes] = [
            self._worker_id,
            orjson.dumps(request),
            *(_encode_result(result) for _, result in results),
        ]
        response = await self._sync_script([*self._keys, self._pause_key], arguments)
        if response is None:
            raise CannotAudit(f"Redis at {self.server} has lost data of job {self.name}. Start the workers again.")
        claimed_entries, raw_log_entries, unclaimed_count, pause_ms = response
        entries = {stream_id.decode(): FrontierEntry(*orjson.loads(entry)) for stream_id, (_, entry) in claimed_entries}
        log_entries = [
            LogEntry(stream_id.decode(), worker.decode() == self._worker_id, _decode_result(result))
            for stream_id, (worker, result) in raw_log_entries
        ]
        return SyncResponse(entries, log_entries, unclaimed_count, max(pause_ms, 0) / 1000)

    async def iter_log(self) -> AsyncIterator[FetchResult]:
        last_log_id = "0"
        while log_entries := (await self.sync([], [], [], 0, last_log_id)).log_entries:
            for last_log_id, _, result in log_entries:  # noqa: B007
                yield result

    async def reserve_request_slot(self, delay_seconds: float) -> float:
        """Reserve the job's next request slot, which lasts `delay_seconds`, and return the seconds until it starts."""
        delay_ms = max(round(delay_seconds * 1000), 1)
        return int(await self._run_script(_RESERVE_SCRIPT, [self._rate_limit_key], delay_ms)) / 1000

    async def pause(self, seconds: float) -> None:
        await self._run_script(
            _PAUSE_SCRIPT, [self._pause_key], max(round(min(seconds, FINISHED_JOB_TTL_SECONDS) * 1000), 1)
        )

    async def finish(self, *, failed: bool) -> bool:
        """Set the keys to expire, and return whether this worker writes the report."""
        if failed:  # no page was crawled, so the job name may be reused
            await self._redis.hset(self._keys[0], "failed", 1)
        return bool(
            await self._run_script(_FINISH_SCRIPT, self._keys, self._worker_id, FINISHED_JOB_TTL_SECONDS)
            == self._worker_id.encode()
        )

    async def save_probe_results(self, probe_results: dict[str, Any]) -> None:
        await self._redis.hset(self._keys[0], "evidence", orjson.dumps(probe_results))

    async def load_probe_results(self) -> Any:
        return orjson.loads(await self._redis.hget(self._keys[0], "evidence") or b"{}")

    def wrap_error(self, error: Exception) -> CannotAudit:
        return CannotAudit(f"Cannot use Redis at {self.server}: {str(error).rstrip('.') or type(error).__name__}.")

    async def close(self) -> None:
        await self._redis.aclose()

    async def _check_server(self) -> None:
        info = await self._redis.info()
        version = str(info.get("redis_version", "99"))
        if tuple(map(int, version.split(".")[:2])) < MIN_REDIS_VERSION:
            raise CannotAudit(f"Redis at {self.server} is version {version}. A distributed crawl needs 6.2 or later.")
        if info.get("cluster_enabled"):
            raise CannotAudit(f"Redis at {self.server} is a cluster. A distributed crawl needs a single server.")

    def _parse_stored_config(self, serialized: bytes | str) -> dict[str, Any]:
        job_config: dict[str, Any] = orjson.loads(serialized)
        version, job_format = job_config.pop("version"), job_config.pop("format", 1)
        if (version, job_format) != (__version__, FORMAT_VERSION):
            raise CannotAudit(
                f"The job {self.name} is in format {job_format}, from titlecrawl version {version}. This is version "
                f"{__version__}, with format {FORMAT_VERSION}. Use that version for it, or choose another job name."
            )
        return job_config

    async def close_connections(self) -> None:
        """Close the pooled connections, so that after a failover the host name is resolved to the new primary."""
        await self._redis.connection_pool.disconnect()

    async def _run_script(self, script: str, keys: list[str], *arguments: str | bytes | int) -> Any:
        return await self._redis.register_script(script)(keys, arguments)


def _encode_result(result: FetchResult) -> bytes:
    def to_json(value: bytes | tuple[object, ...]) -> object:
        return b64encode(value).decode() if isinstance(value, bytes) else list(value)

    return orjson.dumps([getattr(result, name) for name in FetchResult.__slots__], default=to_json)


def _decode_result(serialized: bytes) -> FetchResult:
    fields = dict(zip(FetchResult.__slots__, orjson.loads(serialized), strict=True))
    fields["state"] = UrlState(fields["state"])
    fields["page"] = fields["page"] and Page(*fields["page"])
    fields["blocks"] = b64decode(fields["blocks"])
    fields["rewrites"] = fields["rewrites"] and UrlRewrites.from_json(fields["rewrites"])
    return FetchResult(**fields)
