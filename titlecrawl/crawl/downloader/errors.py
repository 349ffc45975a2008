"""Download exceptions, and the classification of wreq's errors."""

import re
from enum import Enum

from scrapy.exceptions import IgnoreRequest


class NetworkErrorKind(Enum):
    CERTIFICATE = "the TLS certificate is not trusted; set verify_tls=false to skip verification"
    FILE_DESCRIPTOR_LIMIT = "the open file limit was reached; raise it (ulimit -n), or lower concurrency"
    DNS_FAILURE = "the DNS lookup failed"
    PROXY = "the proxy connection failed"
    CONNECTION_REFUSED = "the connection was refused"
    TIMED_OUT = "the request timed out"
    HANDSHAKE = "the TLS handshake failed; if the site has no https, start the url with http://"
    TRUNCATED_RESPONSE = "the response was truncated"
    UNDECODABLE = "the response could not be decompressed"
    CONNECTION_DROPPED = "the connection was dropped"
    MALFORMED = "the request is malformed"
    NOT_HTTP = "the response is not valid HTTP"
    OTHER = "the connection failed"
    ROBOTS_TXT = "robots.txt could not be fetched"
    BROWSER = "rendering failed"
    UNREADABLE_FILE = "the file could not be read"


# wreq distinguishes these errors only by their messages. The first matching pattern wins.
_MESSAGE_REGEX_BY_KIND = {
    NetworkErrorKind.FILE_DESCRIPTOR_LIMIT: r"Too many open files|code: 2[34]\b",
    NetworkErrorKind.CERTIFICATE: r"CERTIFICATE_VERIFY_FAILED|certificate",
    NetworkErrorKind.DNS_FAILURE: r"dns error|lookup address",
    NetworkErrorKind.PROXY: r"Tunnel|ProxyConnect",
    NetworkErrorKind.CONNECTION_REFUSED: r"ConnectionRefused",
    NetworkErrorKind.TIMED_OUT: r"Timeout|TimedOut",
    NetworkErrorKind.HANDSHAKE: r"\bssl\b|\btls",
    NetworkErrorKind.TRUNCATED_RESPONSE: r"IncompleteBody|UnexpectedEof",
    NetworkErrorKind.UNDECODABLE: r"Decod|Decompress",
    NetworkErrorKind.CONNECTION_DROPPED: r"IncompleteMessage|ConnectionReset|BrokenPipe",
    NetworkErrorKind.MALFORMED: r"Builder",
    NetworkErrorKind.NOT_HTTP: r"Parse\(",
}
_PERMANENT_KINDS = (
    NetworkErrorKind.CERTIFICATE,
    NetworkErrorKind.MALFORMED,
    NetworkErrorKind.ROBOTS_TXT,
    NetworkErrorKind.UNREADABLE_FILE,
)
_POST_CONNECTION_KINDS = (
    NetworkErrorKind.TIMED_OUT,
    NetworkErrorKind.TRUNCATED_RESPONSE,
    NetworkErrorKind.UNDECODABLE,
    NetworkErrorKind.CONNECTION_DROPPED,
    NetworkErrorKind.NOT_HTTP,
)


class NetworkError(Exception):
    def __init__(self, kind: NetworkErrorKind, detail: object = None) -> None:
        super().__init__(f"{kind.value}: {detail}" if detail else kind.value)
        self.kind = kind

    @property
    def is_transient(self) -> bool:
        """Whether a retry may succeed."""
        return self.kind not in _PERMANENT_KINDS

    @property
    def has_reached_server(self) -> bool:
        return self.kind in _POST_CONNECTION_KINDS


class ResponseTooLargeError(IgnoreRequest):
    """The response exceeds a limit on size, parse time or parser memory."""


class RobotsDisallowedError(IgnoreRequest):
    """robots.txt disallows the URL. `status` is set if the reason is that robots.txt returned an error."""

    def __init__(self, status: int | None = None) -> None:
        super().__init__(f"robots.txt returned HTTP {status}, which disallows all URLs" if status else "")
        self.status = status


def classify_network_error(error: Exception) -> NetworkError:
    """Return the `NetworkError` for `error`, without its message, which can contain a proxy password."""
    text = re.sub(r"\w+://\S+", "", f"{type(error).__name__} {error}")
    kinds = (kind for kind, regex in _MESSAGE_REGEX_BY_KIND.items() if re.search(regex, text, re.IGNORECASE))
    return NetworkError(next(kinds, NetworkErrorKind.OTHER))
