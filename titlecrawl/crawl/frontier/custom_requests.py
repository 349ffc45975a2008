"""Stores the requests that a spider subclass or a middleware built, until the frontier dequeues their URLs."""

from contextlib import suppress
from typing import Any

import orjson
from scrapy import Request, Spider
from scrapy.utils.request import request_from_dict

_DEFAULT_META_KEYS = frozenset(("verbatim_url", "is_start_request", "depth"))


def is_default_request(request: Request) -> bool:
    """Return whether `request` can be rebuilt from its URL alone."""
    has_handlers = request.callback or request.errback or request.cb_kwargs
    has_payload = request.headers or request.cookies or request.body or request.flags
    return (
        not (has_handlers or has_payload) and _DEFAULT_META_KEYS.issuperset(request.meta) and type(request) is Request
    )


class CustomRequestStore:
    """Serializes requests to JSON, which is stored with the URL, survives a kill and reaches other workers."""

    def __init__(self, spider: Spider) -> None:
        self._spider = spider
        self._in_memory: dict[str, Request] = {}  # by URL; for example, a request whose callback is a lambda

    def serialize(self, url: str, request: Request) -> str | None:
        """Return `request` as JSON. If it has credentials or is not serializable, keep it in memory and return None."""
        has_credentials = request.cookies or b"Authorization" in request.headers or b"Cookie" in request.headers
        with suppress(ValueError, TypeError):
            fields = request.to_dict(spider=self._spider)
            del fields["id"], fields["parent_id"]  # too large for a JSON number; the restored request gets a new ID
            fields["body"] = request.body.decode("latin-1")
            fields["headers"] = [[name, value] for name, value in request.headers.to_tuple_list()]
            serialized_request = orjson.dumps(fields)
            if orjson.loads(serialized_request) == fields and not has_credentials:
                return serialized_request.decode()
        self._in_memory.setdefault(url, request)
        return None

    def restore(self, url: str, serialized_request: str | None) -> Request | None:
        """Return the custom request for `url`, or None if it has none."""
        if serialized_request is None:
            return self._in_memory.pop(url, None)
        fields: dict[str, Any] = orjson.loads(serialized_request)
        fields["body"] = fields["body"].encode("latin-1")
        fields["headers"] = [tuple(header) for header in fields["headers"]]
        with suppress(ValueError):  # the spider no longer has the callback
            return request_from_dict(fields, spider=self._spider)
        return None
