"""Normalizes titles for comparison, and recognizes those of bot checks and maintenance pages."""

import re
import unicodedata
from functools import lru_cache

from titlecrawl.core.words.interstitials import BOT_CHECK_TITLES, MAINTENANCE_PHRASES

MAX_SEARCHED_CHARS = 200

_INVISIBLE_CHARACTER_PATTERN = re.compile("[\u200b\u2060\ufeff\u00ad]")
_CHALLENGE_TITLE_PATTERN = re.compile(rf"(?:{'|'.join(BOT_CHECK_TITLES)})(?:\W*$|\W* [|-] | before | required)")
_MAINTENANCE_TITLE_PATTERN = re.compile(rf"\b(?:{'|'.join(MAINTENANCE_PHRASES)})\b")


@lru_cache(maxsize=256)  # each test of a title or heading normalizes it again
def get_match_key(title: str) -> str:
    """Return `title` normalized for case, whitespace, Unicode form and invisible characters.

    Joiners stay, since they change how scripts and emoji are displayed.
    """
    if not title.isascii():
        title = unicodedata.normalize("NFC", _INVISIBLE_CHARACTER_PATTERN.sub("", title))
    return " ".join(title.lower().split())


def is_challenge_title(match_key: str) -> bool:
    """Return whether `match_key` is that of the title of a firewall page or a bot check."""
    return bool(_CHALLENGE_TITLE_PATTERN.match(match_key))


def is_maintenance_title(match_key: str) -> bool:
    return bool(_MAINTENANCE_TITLE_PATTERN.search(match_key[:MAX_SEARCHED_CHARS]))
