"""Reads and decompresses response bodies, enforcing the size limit and the stall timeout."""

import asyncio
import re
from contextlib import suppress

import wreq
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Headers
from scrapy.settings import Settings

from titlecrawl.core.fetch_result import is_page_status
from titlecrawl.crawl.downloader.decompression import decompress_body, decompress_single_gzip_member, parse_encodings
from titlecrawl.crawl.downloader.errors import ResponseTooLargeError
from titlecrawl.crawl.downloader.signals import DownloadSignals
from titlecrawl.crawl.meta import HTML_ONLY

MAX_DRAIN_BYTES = 2**16  # draining an unused body up to this size is cheaper than reconnecting
MAX_SINGLE_READ_BYTES = 2**16  # up to this size, one read is faster than streaming
SNIFF_BYTES = 1024
DRAIN_TIMEOUT_SECONDS = 0.2
UNLIMITED_BODY_BYTES = 2**40

_HTML_TYPES = (b"text/html", b"application/xhtml+xml")
_UNKNOWN_TYPES = (b"", b"unknown/unknown", b"application/unknown", b"*/*")
_POSSIBLE_HTML_TYPES = _HTML_TYPES + _UNKNOWN_TYPES
# WHATWG MIME Sniffing, 7.1, extended with <meta> and <link>.
_HTML_SIGNATURE_PATTERN = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*(?=<!doctype html|<html))?<(?:!--|(?:!doctype html|html|head|script|iframe"
    rb"|h1|div|font|table|a|style|title|b|body|br|p|meta|link)[\s>])",
    re.IGNORECASE,
)


def is_html(media_type: bytes, body: bytes) -> bool:
    return media_type in _HTML_TYPES or (media_type in _UNKNOWN_TYPES and bool(_HTML_SIGNATURE_PATTERN.match(body)))


def get_max_body_size(settings: Settings) -> int:
    return settings.getint("DOWNLOAD_MAXSIZE") or UNLIMITED_BODY_BYTES  # 0 means no limit


class BodyReader:
    def __init__(self, crawler: Crawler) -> None:
        self._signals = DownloadSignals(crawler)
        self._crawler = crawler
        self._max_encoding_count = crawler.settings.getint("COMPRESSION_MAX_ENCODINGS")
        self._max_size = get_max_body_size(crawler.settings)
        self._stall_timeout_seconds = crawler.settings.getfloat("TITLECRAWL_STALL_TIMEOUT")

    async def read(self, response: wreq.Response, request: Request, media_type: bytes, encodings: list[bytes]) -> bytes:
        """Return the decoded body of `response`. It is empty if `request` is HTML-only and `response` is not a page."""
        is_html_only, content_length = HTML_ONLY in request.meta, response.content_length
        if has_receivers := self._signals.has_receivers:
            headers = Headers((bytes(name), bytes(value)) for name, value in response.headers)
            self._signals.send(signals.headers_received, request, headers=headers, body_length=content_length)
        if is_html_only and not (media_type in _POSSIBLE_HTML_TYPES and is_page_status(response.status.as_int())):
            await (
                self._drain(response)
                if content_length is not None and content_length <= MAX_DRAIN_BYTES
                else response.close()
            )
            return b""
        should_sniff = is_html_only and media_type in _UNKNOWN_TYPES and not encodings
        if content_length and content_length > self._max_size and not should_sniff:
            await response.close()
            raise self._make_too_large_error()
        if (
            content_length is not None
            and content_length <= MAX_SINGLE_READ_BYTES
            and "retry_times" not in request.meta
            and not has_receivers
        ):
            # A slow body that has not stalled also times out here. Its retry is streamed.
            async with asyncio.timeout(self._stall_timeout_seconds):
                body = bytes(await response.bytes())
        else:
            body = await self._read_stream(response, request, should_sniff=should_sniff)
        if encodings and body:
            body = await self._decompress_body(body, encodings)
            if stats := self._crawler.stats:
                stats.inc_value("httpcompression/response_bytes", len(body))
                stats.inc_value("httpcompression/response_count")
        return body

    async def _read_stream(self, response: wreq.Response, request: Request, *, should_sniff: bool) -> bytes:
        chunks: list[memoryview] = []
        size, get_time = 0, asyncio.get_running_loop().time
        async with asyncio.timeout(self._stall_timeout_seconds) as stall_timeout, response.stream() as stream:
            async for chunk in stream:
                if not isinstance(chunk, memoryview):  # trailers
                    continue
                if chunks:
                    stall_timeout.reschedule(get_time() + self._stall_timeout_seconds)
                if self._signals.has_receivers:
                    self._signals.send(signals.bytes_received, request, data=bytes(chunk))
                chunks.append(chunk)
                size += len(chunk)
                if size > self._max_size:
                    raise self._make_too_large_error()
                if should_sniff and size >= SNIFF_BYTES:
                    if not _HTML_SIGNATURE_PATTERN.match(b"".join(chunks)):
                        return b""
                    should_sniff = False
        return b"".join(chunks)

    async def _drain(self, response: wreq.Response) -> None:
        with suppress(TimeoutError, wreq.DecodingError, wreq.BodyError):
            await asyncio.wait_for(response.bytes(), DRAIN_TIMEOUT_SECONDS)

    async def _decompress_body(self, body: bytes, header_values: list[bytes]) -> bytes:
        if header_values == [b"gzip"] and (output := decompress_single_gzip_member(body, self._max_size)):
            return output
        encodings = parse_encodings(header_values)
        if len(encodings) > self._max_encoding_count:
            raise ResponseTooLargeError(f"the response has more than {self._max_encoding_count} content encodings")
        return await asyncio.to_thread(decompress_body, body, encodings, self._max_size)

    def _make_too_large_error(self) -> ResponseTooLargeError:
        return ResponseTooLargeError(f"the body exceeds {self._max_size:,} bytes")
