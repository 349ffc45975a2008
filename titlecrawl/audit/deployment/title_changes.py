"""Describes how a title changed, so that the pages of one template get the same description."""

from os.path import commonprefix

from titlecrawl.audit.similar_titles import SiteName, split_title, strip_punctuation
from titlecrawl.core.titles import get_match_key
from titlecrawl.store.page_changes import ChangePattern


def find_title_pattern(before: str, after: str, old_site_name: SiteName, new_site_name: SiteName) -> ChangePattern:
    """Return the segments that were removed from `before` and added to `after`."""
    if not after:
        return ChangePattern("title_removed")
    if _has_added_site_name(before, after, old_site_name):
        return ChangePattern("site_name_removed")
    if before and _has_added_site_name(after, before, new_site_name):
        return ChangePattern("site_name_added")
    old_parts, new_parts = split_title(before), split_title(after)
    prefix_length = len(commonprefix([old_parts, new_parts]))
    old_parts, new_parts = old_parts[prefix_length:], new_parts[prefix_length:]
    suffix_length = len(commonprefix([old_parts[::-1], new_parts[::-1]]))
    removed, added = ("".join(parts[: len(parts) - suffix_length]).strip() for parts in (old_parts, new_parts))
    return ChangePattern("segments", removed, added)


def _has_added_site_name(title: str, shorter_title: str, site_name: SiteName) -> bool:
    """Return whether `title` is `shorter_title` plus the site name, with any separator."""
    key, shorter_key = get_match_key(title), get_match_key(shorter_title)
    name = strip_punctuation(get_match_key(site_name.name))
    remainders = key.removeprefix(shorter_key), key.removesuffix(shorter_key)
    return bool(name) and any(remainder != key and strip_punctuation(remainder) == name for remainder in remainders)
