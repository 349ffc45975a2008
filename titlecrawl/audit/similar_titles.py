"""Computes keys that are equal for titles that nearly match, so that no pairwise comparison is needed."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from titlecrawl.audit.title_width import truncate_to_width
from titlecrawl.core.titles import get_match_key

MAX_SUFFIX_LENGTH = 100
MAX_TITLES_PER_SITE_NAME_USE = 5  # a site name is in at least one of this many titles
MIN_RELATIVE_FREQUENCY = 0.8  # of a site name, compared with the most frequent segment

# Each alternative starts with a literal, so that the regex engine skips all other characters.
_SEPARATOR_PATTERN = re.compile(r"( (?:(?:[-–—·•»«›‹→>/~]|::) |[|｜] ?)|\| ?|｜ ?|: )")
_BRACKETED_SUFFIX_PATTERN = re.compile(r"(?<=\w) (\([^()]+\))$")
_PUNCTUATION_CHARACTERS = r"""|｜\-–—:：;,.·•»«›‹→<>/\\~!?"'“”‘’()\[\]…、。・（）！？"""
# Punctuation before a digit is part of a number when a digit precedes it (1.5), or when it is a sign (-5).
_PUNCTUATION_PATTERN = re.compile(rf"[{_PUNCTUATION_CHARACTERS}](?:(?!\d)|(?<=[^\d\s].)|(?<![-.]))")
_SEPARATOR_CHARACTERS = "|｜-–—:：,·•»«›‹→<>/~_"
_NUMBER_PATTERN = re.compile(r"\d+")


class SiteName(NamedTuple):
    name: str = ""
    separator: str = ""
    is_prefix: bool = False

    def is_in(self, text: str) -> bool:
        """Return whether `text` contains the site name as whole words."""
        name, key = get_match_key(self.name), get_match_key(text)
        return bool(name and name in key and re.search(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", key))

    def format_title(self, heading: str) -> str:
        """Return `heading` with the site name added in the site's style, unless it already has the name."""
        if not self.name or self.is_in(heading):
            return heading
        return self.separator.join((self.name, heading) if self.is_prefix else (heading, self.name))


def split_title(title: str) -> list[str]:
    """Return the segments of `title`, alternating with the separators between them."""
    return _SEPARATOR_PATTERN.split(" ".join(title.split()))


def find_site_name(titles: Iterable[str]) -> SiteName:
    """Return the segment that most often ends or begins `titles`, which must be distinct."""
    styles: Counter[SiteName] = Counter()
    title_count = 0
    for title in titles:
        title_count += 1
        if len(segments := split_title(title)) > 1:
            styles[SiteName(segments[-1], segments[-2])] += 1
            styles[SiteName(segments[0], segments[1], is_prefix=True)] += 1
        if bracketed := _BRACKETED_SUFFIX_PATTERN.search(title[-MAX_SUFFIX_LENGTH:]):
            styles[SiteName(bracketed[1], " ")] += 1
        if len(segments) > 3:  # a name may have a tagline after it
            styles[SiteName("".join(segments[-3:]), segments[-4])] += 1
    name_counts: Counter[str] = Counter()
    for style, count in styles.items():
        name_counts[style.name] += count
    min_count = max(
        2, title_count / MAX_TITLES_PER_SITE_NAME_USE, MIN_RELATIVE_FREQUENCY * max(name_counts.values(), default=0)
    )
    common_styles = (style for style in styles if name_counts[style.name] >= min_count)
    return max(
        common_styles, key=lambda style: (not style.is_prefix, len(style.name), styles[style]), default=SiteName()
    )


def strip_punctuation(key: str) -> str:
    """Return the match key `key` without separators and punctuation."""
    return " ".join(_PUNCTUATION_PATTERN.sub(" ", key.replace("'s", "s").replace("’s", "s")).split())


class SimilarityKeyBuilder:
    def __init__(self, site_name: SiteName) -> None:
        self._site_name = get_match_key(site_name.name)

    def strip_site_name(self, key: str) -> str:
        if self._site_name:
            for remainder in (key.removesuffix(self._site_name).rstrip(), key.removeprefix(self._site_name).lstrip()):
                # Without a separator, the name is part of a sentence.
                if remainder != key and (stripped := remainder.strip(_SEPARATOR_CHARACTERS)) != remainder:
                    return stripped
        return key

    def get_core_key(self, key: str) -> str:
        """Return the match key `key` without the site name and punctuation."""
        return strip_punctuation(self.strip_site_name(key)) or key

    def get_truncated_key(self, title: str, max_width: int) -> str:
        """Return the text of `title` that fits in `max_width` pixels, plus the numbers that are cut off."""
        visible_text = truncate_to_width(title, max_width)
        return " ".join([get_match_key(visible_text), "…", *_NUMBER_PATTERN.findall(title, len(visible_text))])
