"""Decodes a Content-Encoding. As in a browser, the compressed stream must be complete, but its checksum is ignored.

Scrapy's decoders return the data before a truncation, which would be mistaken for a complete page.
"""

import struct
import zlib
from collections.abc import Callable, Generator, Iterator
from compression import zstd
from contextlib import suppress
from io import BytesIO

import brotli
import deflate

from titlecrawl.crawl.downloader.errors import NetworkError, NetworkErrorKind, ResponseTooLargeError

INPUT_CHUNK_BYTES = 2**12  # deflate expands it to at most about 4 MB
OUTPUT_CHUNK_BYTES = 2**16

# RFC 1952, 2.3
_GZIP_MAGIC = b"\x1f\x8b\x08"
_GZIP_HEADER_BYTES, _GZIP_TRAILER_BYTES = 10, 8
_FHCRC, _FEXTRA, _FNAME, _FCOMMENT = 2, 4, 8, 16


def decompress_single_gzip_member(body: bytes, max_bytes: int) -> bytes | None:
    """Decompress `body` in one call. Return None unless its trailer proves that it is one complete gzip member."""
    with suppress(deflate.DeflateError, ValueError, struct.error):
        checksum, size = struct.unpack("<II", body[-_GZIP_TRAILER_BYTES:])
        if size <= max_bytes and deflate.crc32(output := deflate.gzip_decompress(body)) == checksum:
            return bytes(output)
    return None


def parse_encodings(header_values: list[bytes]) -> list[bytes]:
    """Return the supported encodings in `header_values`, outermost first."""
    names = [name.strip().lower() for name in b",".join(header_values).split(b",")]
    return [name for name in reversed(names) if name in _DECODERS]


def decompress_body(body: bytes, encodings: list[bytes], max_bytes: int) -> bytes:
    """Apply the decoder of each of `encodings`. Raise `NetworkError` if `body` is truncated or corrupt."""
    try:
        for encoding in encodings:
            output = BytesIO()
            for chunk in _DECODERS[encoding](body):
                output.write(chunk)
                if output.tell() > max_bytes:
                    raise ResponseTooLargeError(f"the body exceeds {max_bytes:,} bytes")
            body = output.getvalue()
    except EOFError:
        raise NetworkError(NetworkErrorKind.TRUNCATED_RESPONSE) from None
    except zlib.error, brotli.error, zstd.ZstdError:
        raise NetworkError(NetworkErrorKind.UNDECODABLE) from None
    return body


def _decode_raw_deflate(body: bytes, offset: int) -> Generator[bytes, None, int]:
    """Yield the output of the stream that starts at `offset`, and return the offset of its end."""
    decompressor = zlib.decompressobj(-zlib.MAX_WBITS)
    while not decompressor.eof:
        if not (chunk := body[offset : offset + INPUT_CHUNK_BYTES]):
            raise EOFError
        offset += len(chunk)
        yield decompressor.decompress(chunk)
    return offset - len(decompressor.unused_data)


def _decode_deflate(body: bytes) -> Iterator[bytes]:
    """Decode a zlib stream (RFC 1950, 2.2), or the raw deflate stream that some servers send instead."""
    header = int.from_bytes(body[:2])
    has_zlib_header = header & 0x0F00 == 0x0800 and header % 31 == 0
    yield from _decode_raw_deflate(body, 2 if has_zlib_header else 0)


def _decode_gzip(body: bytes) -> Iterator[bytes]:
    """Decode every member. Other trailing data is ignored."""
    offset = 0
    while (magic := body[offset : offset + len(_GZIP_MAGIC)]) and _GZIP_MAGIC.startswith(magic):
        offset = (yield from _decode_raw_deflate(body, _skip_gzip_header(body, offset))) + _GZIP_TRAILER_BYTES
    if not offset:
        raise zlib.error("the body has no gzip header")


def _skip_gzip_header(body: bytes, offset: int) -> int:
    flags = int.from_bytes(body[offset + 3 : offset + 4])
    offset += _GZIP_HEADER_BYTES
    if flags & _FEXTRA:
        offset += 2 + int.from_bytes(body[offset : offset + 2], "little")
    for string_flag in (_FNAME, _FCOMMENT):
        if flags & string_flag:
            offset = body.find(b"\0", offset) + 1 or len(body)
    return offset + 2 if flags & _FHCRC else offset


def _decode_brotli(body: bytes) -> Iterator[bytes]:
    decompressor = brotli.Decompressor()
    yield decompressor.process(body, output_buffer_limit=OUTPUT_CHUNK_BYTES)
    while not decompressor.is_finished():
        if not (chunk := decompressor.process(b"", output_buffer_limit=OUTPUT_CHUNK_BYTES)):
            raise EOFError
        yield chunk


def _decode_zstd(body: bytes) -> Iterator[bytes]:
    with zstd.ZstdFile(BytesIO(body)) as file:
        while chunk := file.read(OUTPUT_CHUNK_BYTES):
            yield chunk


_DECODERS: dict[bytes, Callable[[bytes], Iterator[bytes]]] = {
    b"gzip": _decode_gzip,
    b"x-gzip": _decode_gzip,
    b"deflate": _decode_deflate,
    b"br": _decode_brotli,
    b"zstd": _decode_zstd,
}
