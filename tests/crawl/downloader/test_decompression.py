import gzip
import random
import zlib
from compression import zstd
from io import BytesIO

import brotli
import pytest

from titlecrawl.crawl.downloader.decompression import decompress_body, parse_encodings
from titlecrawl.crawl.downloader.errors import NetworkError, NetworkErrorKind, ResponseTooLargeError

BODY = random.Random(0).randbytes(100_000).hex().encode()


def compress_with_file_name(body):
    buffer = BytesIO()
    with gzip.GzipFile("page.html", "wb", fileobj=buffer) as file:
        file.write(body)
    return buffer.getvalue()


parametrize_encodings = pytest.mark.parametrize(
    ("encoding", "compress"),
    [
        (b"gzip", compress_with_file_name),
        (b"X-Gzip", lambda body: gzip.compress(body[:10]) + gzip.compress(body[10:])),
        (b"deflate", zlib.compress),
        (b"deflate", lambda body: zlib.compress(body, wbits=-15)),
        (b"br", lambda body: brotli.compress(body, quality=1)),
        (b"zstd", zstd.compress),
        (b"deflate, identity, gzip", lambda body: gzip.compress(zlib.compress(body))),
    ],
)


@parametrize_encodings
def test_a_complete_body_is_decoded_up_to_the_size_limit(encoding, compress):
    assert decompress_body(compress(BODY), parse_encodings([encoding]), 2 * len(BODY)) == BODY
    with pytest.raises(ResponseTooLargeError):
        decompress_body(compress(BODY), parse_encodings([encoding]), len(BODY) - 1)


@parametrize_encodings
def test_a_truncated_body_is_an_error(encoding, compress):
    compressed = compress(BODY)
    for length in (1, 5, 12, 35, len(compressed) // 2, len(compressed) - 20):
        with pytest.raises(NetworkError) as raised:
            decompress_body(compressed[:length], parse_encodings([encoding]), len(BODY))
        assert raised.value.kind is NetworkErrorKind.TRUNCATED_RESPONSE


@pytest.mark.parametrize("trailer", [b"", bytes(3), bytes(8), bytes(8) + b"<!-- cached -->"])
def test_the_trailer_of_a_complete_stream_is_ignored(trailer):
    assert decompress_body(gzip.compress(BODY)[:-8] + trailer, [b"gzip"], len(BODY)) == BODY
    assert decompress_body(zlib.compress(BODY)[:-4] + trailer, [b"deflate"], len(BODY)) == BODY


@pytest.mark.parametrize("encoding", [b"gzip", b"deflate", b"br", b"zstd"])
def test_a_corrupt_body_is_an_error(encoding):
    with pytest.raises(NetworkError) as raised:
        decompress_body(b"\xff" * 100, [encoding], 1000)
    assert raised.value.kind is NetworkErrorKind.UNDECODABLE
