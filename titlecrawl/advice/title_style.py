"""Splits a title into its subject and the site name, and builds titles in the same style."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from titlecrawl.audit.checks import is_placeholder
from titlecrawl.audit.similar_titles import SiteName, split_title
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.words.pagination import PAGE_NUMBERING_PATTERN

DEFAULT_SEPARATOR = " - "
MAX_AFFIX_PART_COUNT = 3

_WORD_PATTERN = re.compile(r"\w+(?:\.\d+)*")
_NUMBER_PATTERN = re.compile(r"\(.*\)|v?\d+(?:\.[\w.-]+)?")  # also a date in parentheses, or a version
_ACCENT_PATTERN = re.compile("[\u0300-\u036f]")


def remove_accents(text: str) -> str:
    return _ACCENT_PATTERN.sub("", unicodedata.normalize("NFD", text))


def split_words(text: str) -> set[str]:
    """Return the words of `text`, in lower case and without accents. A version number is one word."""
    return set(_WORD_PATTERN.findall(remove_accents(get_match_key(text))))


class TitleStyle:
    """The subject, page number and site name of one title."""

    def __init__(self, title: str, site_name: SiteName) -> None:
        self.title, self.site_name = title, site_name
        is_spaced = site_name.separator.startswith(" ") and site_name.separator.strip()
        self.separator = site_name.separator if is_spaced else DEFAULT_SEPARATOR
        parts = split_title(title.removesuffix(site_name.name) if site_name.separator == " " else title)
        self._name_keys = {
            get_match_key(part).rstrip(".") for part in (site_name.name, *split_title(site_name.name)[::2])
        }
        self._page_number = next((part for part in parts[::2] if PAGE_NUMBERING_PATTERN.fullmatch(part)), None)
        indexes = [
            index
            for index in range(0, len(parts), 2)
            if not self.is_site_name(parts[index]) and parts[index] != self._page_number
        ]
        subject = "".join(parts[indexes[0] : indexes[-1] + 1]) if indexes else ""
        self.subject = "" if is_placeholder(get_match_key(subject)) else subject

    def is_site_name(self, text: str) -> bool:
        return get_match_key(text).rstrip(".") in self._name_keys

    def remove_site_name(self, text: str) -> str:
        """Return `text` without a site name at either end, as og:title often has."""
        parts = split_title(text)
        while parts and self.is_site_name(parts[-1]):
            del parts[-2:]
        while parts and self.is_site_name(parts[0]):
            del parts[:2]
        return "".join(parts)

    def append_qualifier(self, subject: str, qualifier: str) -> str:
        """Return `subject` and `qualifier`, with a separator unless the qualifier is a number or follows a colon."""
        needs_separator = not (subject.endswith(":") or _NUMBER_PATTERN.fullmatch(qualifier))
        return subject + (self.separator if needs_separator else " ") + qualifier

    def iter_titles(self, subject: str, context: str = "") -> Iterator[str]:
        """Yield the title for `subject` with the site name, or else with `context`; then the title with neither."""
        if self._page_number and not PAGE_NUMBERING_PATTERN.search(subject):
            subject += self.separator + self._page_number
        if self.site_name.name:
            yield self.site_name.format_title(subject)
        elif context:
            yield subject + self.separator + context
        yield subject


class TitleStyles:
    """Finds the site name of a title: the prefix or suffix that it shares with other titles of the site."""

    def __init__(self, default_name: SiteName, iter_site_titles: Callable[[], Iterable[str]]) -> None:
        self._default_name, self._iter_site_titles = default_name, iter_site_titles

    def parse_title(self, title: str, shared_h1: str | None = None) -> TitleStyle:
        """Return the style of `title`. A last part that is `shared_h1`, the H1 of all its pages, names a manual."""
        site_name, parts = self._find_site_name(title), split_title(title)
        if not site_name.name and len(parts) > 1 and parts[-1] == shared_h1:
            site_name = SiteName(parts[-1], parts[-2])
        elif title == shared_h1 and self._affix_counts[_hash_affix(SiteName(title))] <= 1:
            site_name = site_name._replace(name="")  # no other title has it, so it is a subject
        return TitleStyle(title, site_name)

    def _find_site_name(self, title: str) -> SiteName:
        default_name = self._default_name
        affixes = list(_iter_affixes(title))
        counts = {affix: self._affix_counts[_hash_affix(affix)] for affix in affixes}
        # Of affixes that the same titles share, the longest has a separator of its own, as a date range does.
        affix = max(affixes, key=lambda affix: (counts[affix], not affix.is_prefix, len(affix.name)), default=None)
        has_default_name = bool(default_name.name) and TitleStyle(title, default_name).subject != title
        if affix and counts[affix] > 1 and (default_name.is_in(affix.name) or not has_default_name):
            return affix if affix.separator else affix._replace(separator=default_name.separator or DEFAULT_SEPARATOR)
        # A section may extend the default name, at the same end.
        end = split_title(title)[0 if default_name.is_prefix else -1]
        if end != title and default_name.is_in(end):
            return default_name._replace(name=end)
        return default_name if has_default_name else SiteName()

    @cached_property
    def _affix_counts(self) -> Counter[int]:
        return Counter(_hash_affix(affix) for title in self._iter_site_titles() for affix in _iter_affixes(title))


def _iter_affixes(title: str) -> Iterator[SiteName]:
    """Yield the suffixes and prefixes of `title` that end at a separator. The whole title has an empty separator."""
    parts = split_title(title)
    for length in range(1, min(len(parts), 2 * MAX_AFFIX_PART_COUNT) + 1, 2):
        if length == len(parts):
            yield SiteName("".join(parts))
        else:
            yield SiteName("".join(parts[-length:]), parts[-length - 1])
            yield SiteName("".join(parts[:length]), parts[length], is_prefix=True)


def _hash_affix(affix: SiteName) -> int:
    return hash((affix.name, affix.is_prefix))
