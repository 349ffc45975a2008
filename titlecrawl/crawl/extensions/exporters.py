"""Scrapy's feed exporters, with escaping for spreadsheets and terminals, and a fast path for title items."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import IO, Any, cast

from scrapy import Spider
from scrapy.exporters import BaseItemExporter, CsvItemExporter, JsonItemExporter, JsonLinesItemExporter, XmlItemExporter
from scrapy.extensions.feedexport import StdoutFeedStorage

from titlecrawl.core.text import escape_for_spreadsheet
from titlecrawl.items import TitleItem

_INVALID_XML_CHARACTER_PATTERN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_CONTROL_CHARACTER_PATTERN = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]|\xc2[\x80-\x9f]")  # in UTF-8


class _FastFieldsExporter(BaseItemExporter):
    """Skips Scrapy's per-field serializer lookup for a title item, whose values are all primitive."""

    def get_serialized_fields(
        self, item: Any, default_value: Any = None, include_empty: bool | None = None
    ) -> Iterable[tuple[str, Any]]:
        if type(item) is TitleItem and self.fields_to_export is None:
            return [(name, getattr(item, name)) for name in item.__dataclass_fields__]
        return super().get_serialized_fields(item, default_value, include_empty)


class JsonExporter(_FastFieldsExporter, JsonItemExporter):
    pass


class JsonLinesExporter(_FastFieldsExporter, JsonLinesItemExporter):
    pass


class SafeXmlExporter(XmlItemExporter):
    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        value = super().serialize_field(field, name, value)
        return _INVALID_XML_CHARACTER_PATTERN.sub("\ufffd", value) if isinstance(value, str) else value


class SafeCsvExporter(CsvItemExporter):
    def serialize_field(self, field: Mapping[str, Any], name: str, value: Any) -> Any:
        return escape_for_spreadsheet(super().serialize_field(field, name, value))


class SafeStdoutStorage(StdoutFeedStorage):
    """Escapes terminal control characters, and tolerates a reader such as `head` that closes the pipe early."""

    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        options = feed_options or {}
        is_binary = options.get("format") in ("pickle", "marshal") or "postprocessing" in options
        self._is_text = not is_binary and (options.get("encoding") or "utf-8").lower().startswith(("utf-8", "utf8"))

    def open(self, spider: Spider) -> IO[bytes]:
        return cast(IO[bytes], _StdoutWriter(is_text=self._is_text))

    def store(self, file: IO[bytes]) -> None:
        with _handle_broken_pipe():
            sys.stdout.buffer.flush()


class _StdoutWriter(io.RawIOBase):
    def __init__(self, *, is_text: bool) -> None:
        self._is_text = is_text

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        """Write `data`, replacing each control character of a text feed with its equivalent JSON escape."""
        escaped = (
            _CONTROL_CHARACTER_PATTERN.sub(lambda match: b"\\u%04x" % match[0][-1], data) if self._is_text else data
        )
        with _handle_broken_pipe():
            sys.stdout.buffer.write(escaped)
        return len(data)


@contextmanager
def _handle_broken_pipe() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # Python flushes again at exit, and would change the exit status if that failed too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
