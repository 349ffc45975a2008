"""The texts by which a page names itself, other than its title, and their stored form."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import orjson

MAX_NAME_LENGTH_CHARS = 200  # a longer heading, name or anchor text is a paragraph, and is not recorded


class Heading(NamedTuple):
    level: int
    text: str
    link_url: str | None = None  # set if the heading is a link to a URL other than the page's own


class TitleSources(NamedTuple):
    headings: Sequence[Heading] = ()  # by level, then in document order
    og_title: str | None = None
    structured_names: Sequence[str] = ()  # headlines first

    def serialize(self) -> str:
        """Return the JSON array that `contents.title_sources` stores."""
        return orjson.dumps(tuple(self), default=tuple).decode()

    @classmethod
    def deserialize(cls, serialized: str) -> Self:
        headings, og_title, structured_names = orjson.loads(serialized)
        return cls([Heading(*heading) for heading in headings], og_title, structured_names)


def normalize_name(text: str) -> str:
    """Return `text` with its whitespace collapsed, or "" if it is then longer than MAX_NAME_LENGTH_CHARS."""
    name = " ".join(text.split())
    return name if len(name) <= MAX_NAME_LENGTH_CHARS else ""
