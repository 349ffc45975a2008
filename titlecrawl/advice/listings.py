"""Collects what a paginated listing lists, and recognises the controls of a sorted or filtered variant."""

from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

from titlecrawl.audit.comparison import ContentComparator
from titlecrawl.core import urls
from titlecrawl.core.blocks import HAS_NUMBER, QUOTES_URL, Block, BlockKind
from titlecrawl.core.urls.pagination import get_first_page_sequence_key, get_pagination_position
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.urls.variants import is_parameter_variant
from titlecrawl.store.pages import PageRecord, PageStore

MAX_COUNT_SIZE_DIFFERENCE_BYTES = 2  # between "120 results" and "3 results"


class ListedItems(NamedTuple):
    page_ids: set[int]  # of the paginated pages
    block_hashes: set[int]
    link_ids: set[int]


def collect_listed_items(pages: PageStore, comparator: ContentComparator, first_page: PageRecord) -> ListedItems:
    """Return the blocks and links of `first_page` and of the later pages that it leads to, whatever their titles."""
    page_ids = [first_page.id]
    items = ListedItems(set(), set(), set())
    for page_id in page_ids:  # the loop appends the later pages
        items.page_ids.add(page_id)
        new_link_ids = set(pages.get_link_ids(page_id)) - items.link_ids
        items.block_hashes.update(block.hash for block in comparator.get_blocks(page_id))
        items.link_ids.update(new_link_ids)
        linked_pages = comparator.queries.get_linked_pages(new_link_ids)
        page_ids += [linked_id for linked_id, url, _ in linked_pages if _is_later_page(url, first_page.url)]
    return items


def is_listing_url(url: str, listing_url: str) -> bool:
    """Return whether `url` is a variant of the listing, or has a query and names it, as an export or a login does."""
    if is_parameter_variant(url, listing_url):
        return True
    names_listing = urls.get_path(listing_url).rstrip("/") in unquote(url)
    return names_listing and "?" in url and urls.get_path(url) != urls.get_path(listing_url)


def is_listing_control(block: Block, replaced_blocks: Iterable[Block] | None) -> bool:
    """Return whether `block` is a pager or filter link, a caption, or a result count.

    `replaced_blocks` are those that only the unfiltered listing has, or None if both list the same items in the same
    order. Only a caption that quotes the query counts then.
    """
    if block.flags & QUOTES_URL and (block.is_short_text or block.kind == BlockKind.DOWNLOAD):
        return True
    if not block.is_short_text or block.kind != BlockKind.TEXT:
        return block.is_short_text
    if replaced_blocks is None or not block.flags & HAS_NUMBER:
        return replaced_blocks is not None
    return any(
        other.flags & HAS_NUMBER and abs(other.size - block.size) <= MAX_COUNT_SIZE_DIFFERENCE_BYTES
        for other in replaced_blocks
    )


def _is_later_page(url: str, first_page_url: str) -> bool:
    """Return whether `url` adds a page number to `first_page_url`, or one number under an unknown parameter name."""
    position = get_pagination_position(url)
    if position.style is not None:
        return position.sequence_key == get_first_page_sequence_key(first_page_url)
    added = set(urls.get_query_parameters(url)) ^ set(urls.get_query_parameters(first_page_url))
    return (
        urls.get_path(url) == urls.get_path(first_page_url)
        and len(added) == 1
        and all(value.isdigit() and classify_parameter(name, value) is ParameterRole.UNKNOWN for name, value in added)
    )
