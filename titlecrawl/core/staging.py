"""Distinguishes a staging site, which is noindex as a whole, from a production site with many noindex pages."""

ALLOWED_INDEXABLE_PAGE_COUNT = 2
ALLOWED_INDEXABLE_PERCENT = 1  # applies if it allows more pages than the count does
MAX_INDEXABLE_PERCENT = 10


def is_possible_staging(page_count: int, noindex_count: int) -> bool:
    """Return whether almost none of the pages crawled so far is indexable."""
    allowed_count = max(ALLOWED_INDEXABLE_PAGE_COUNT, page_count * ALLOWED_INDEXABLE_PERCENT // 100)
    return page_count - noindex_count <= allowed_count


def is_staging(page_count: int, noindex_count: int) -> bool:
    """Return the same for a finished crawl. On a small site, two indexable pages exceed `MAX_INDEXABLE_PERCENT`."""
    is_below_limit = 100 * (page_count - noindex_count) <= MAX_INDEXABLE_PERCENT * page_count
    return is_below_limit and is_possible_staging(page_count, noindex_count)
