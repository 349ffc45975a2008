"""The item that the spider yields for each HTML page."""

from dataclasses import dataclass
from typing import Any

from itemadapter import ItemAdapter

from titlecrawl.core.page import Page


@dataclass
class TitleItem:
    url: str
    title: str | None
    h1: str | None
    description: str | None
    canonical: str | None
    lang: str | None
    indexable: bool
    depth: int | None  # AuditPipeline sets this and `found_on`
    found_on: str | None
    rendered: bool


@dataclass
class LinkedTitleItem(TitleItem):
    """The item that is yielded with `links=true`."""

    links: list[str]


def build_title_item(url: str, page: Page, links: list[str] | None, *, indexable: bool) -> TitleItem:
    values = (url, page.title, page.h1, page.description, page.canonical, page.lang, indexable)
    if links is None:
        return TitleItem(*values, None, None, bool(page.rendered))
    return LinkedTitleItem(*values, None, None, bool(page.rendered), links)


def get_title_fields(item: Any) -> Any:
    """Return a mutable mapping of the fields of a title item, even one converted to another type, or else None."""
    if type(item) in (TitleItem, LinkedTitleItem):
        return vars(item)  # much faster than ItemAdapter
    fields = ItemAdapter(item) if ItemAdapter.is_item(item) else {}
    return fields if "title" in fields and isinstance(fields.get("url"), str) else None
