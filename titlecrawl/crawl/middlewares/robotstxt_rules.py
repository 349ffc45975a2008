"""Parses robots.txt and selects the groups for the crawler's user agent. Protego matches the paths."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from protego import Protego
from w3lib.encoding import html_to_unicode

MAX_ROBOTS_TXT_BYTES = 500 * 1024  # RFC 9309, 2.5
MAX_UNINDEXED_LINE_COUNT = 200
MAX_CACHED_PARSER_COUNT = 500
NGRAM_CHARACTERS = 4

# The misspellings and the missing colon are those that search engines accept.
_RECORD_PATTERN = re.compile(
    r"\s*(?:(?P<agent>user[ -]?agent)|(?P<allow>allow)|(?P<disallow>diss?all?ow|diasllow|disallaw)"
    r"|(?P<sitemap>site-?maps?)|(?P<delay>crawl[ -]delay))(?:\s*:|\s)",
    re.IGNORECASE,
)
_PRODUCT_TOKEN_PATTERN = re.compile(r"\*(?!\S)|[\w.-]+")
_COMPATIBLE_PRODUCT_PATTERN = re.compile(r"compatible;\s*([\w.-]+)")
_USER_AGENT_COMMENT_PATTERN = re.compile(r"\([^)]*\)?")
_NON_LITERAL_PATTERN = re.compile(r"%..|index\.html|[^A-Za-z0-9/_-]")


class Record(NamedTuple):
    field: str  # the name of a group in _RECORD_PATTERN
    value: str


class RobotsTxtRules:
    def __init__(self, body: bytes, user_agent: str) -> None:
        truncated_body = body[:MAX_ROBOTS_TXT_BYTES].rpartition(b"\n")[0] if len(body) > MAX_ROBOTS_TXT_BYTES else body
        records = _parse_records(html_to_unicode("charset=utf-8", truncated_body)[1])
        self.sitemaps = [value for field, value in records if field == "sitemap" and value]
        self._records = _select_records(records, get_product_token(user_agent))
        self._indexes_by_ngram = _build_index(self._records) if len(self._records) > MAX_UNINDEXED_LINE_COUNT else {}
        indexed = {index for indexes in self._indexes_by_ngram.values() for index in indexes}
        self._unindexed_lines = [index for index in range(len(self._records)) if index not in indexed]
        self._get_parser = lru_cache(maxsize=MAX_CACHED_PARSER_COUNT)(self._build_parser)
        self.crawl_delay = self._get_parser(frozenset()).crawl_delay("*") or 0.0

    def is_allowed(self, url: str) -> bool:
        """Return whether `url` may be crawled.

        Protego scans its rules linearly, so for a large file it receives only those that share an n-gram with `url`.
        """
        ngrams = self._indexes_by_ngram.keys() & _get_ngrams(unquote(url)) if self._indexes_by_ngram else ()
        return self._get_parser(frozenset(ngrams)).can_fetch(url, "*")

    def _build_parser(self, ngrams: frozenset[str]) -> Protego:
        indexes = self._unindexed_lines + [index for ngram in ngrams for index in self._indexes_by_ngram[ngram]]
        records = (self._records[index] for index in indexes)
        lines = (f"{'crawl-delay' if field == 'delay' else field}: {value}" for field, value in records)
        return Protego.parse("\n".join(["user-agent: *", *lines]))


def get_product_token(user_agent: str) -> str:
    """Return the crawler's name in `user_agent`, in lower case (RFC 9309, 2.2.1).

    That is the first product. After `Mozilla`, it is the one that follows `compatible;`, or else the last.
    """
    user_agent = user_agent.lower()
    products = _USER_AGENT_COMMENT_PATTERN.sub(" ", user_agent).split()
    tokens = [match[0] for product in products if (match := _PRODUCT_TOKEN_PATTERN.match(product))] or ["*"]
    if tokens[0] != "mozilla":
        return tokens[0]
    return compatible[1] if (compatible := _COMPATIBLE_PRODUCT_PATTERN.search(user_agent)) else tokens[-1]


def _parse_records(text: str) -> list[Record]:
    lines = (line.partition("#")[0] for line in re.split(r"[\r\n]", text))
    return [
        Record(match.lastgroup or "", line[match.end() :].strip())
        for line in lines
        if (match := _RECORD_PATTERN.match(line))
    ]


def _select_records(records: list[Record], product_token: str) -> list[Record]:
    """Return the rules and crawl delays of all groups that name `product_token`, or else of those that name `*`.

    Only a rule ends a group's list of user agents (2.2.4). A crawl delay applies to those listed directly above it.
    """
    selected: dict[str, list[Record]] = {}
    group_tokens: set[str] = set()
    adjacent_tokens: set[str] = set()
    previous_field, group_has_rules = "", False
    for record in (record for record in records if record.field != "sitemap"):
        if record.field == "agent":
            if group_has_rules:
                group_tokens, group_has_rules = set(), False
            if previous_field != "agent":
                adjacent_tokens = set()
            if (match := _PRODUCT_TOKEN_PATTERN.match(record.value.lower())) and match[0] in (product_token, "*"):
                group_tokens.add(match[0])
                adjacent_tokens.add(match[0])
                selected.setdefault(match[0], [])
        else:
            group_has_rules |= record.field != "delay"
            for token in adjacent_tokens if record.field == "delay" else group_tokens:
                selected[token].append(record)
        previous_field = record.field
    return selected.get(product_token, selected.get("*", []))


def _build_index(records: list[Record]) -> dict[str, list[int]]:
    """Map substrings to rule indexes. Each rule is under the rarest substring that a matching URL must contain."""
    ngrams_by_index = {
        index: sorted({ngram for literal in _NON_LITERAL_PATTERN.split(value) for ngram in _get_ngrams(literal)})
        for index, (field, value) in enumerate(records)
        if field != "delay"
    }
    use_counts = Counter(ngram for ngrams in ngrams_by_index.values() for ngram in ngrams)
    indexes_by_ngram = defaultdict(list)
    for index, ngrams in ngrams_by_index.items():
        if ngrams:
            indexes_by_ngram[min(ngrams, key=lambda ngram: (ngram.isdigit(), use_counts[ngram]))].append(index)
    return dict(indexes_by_ngram)


def _get_ngrams(text: str) -> set[str]:
    return {text[start : start + NGRAM_CHARACTERS] for start in range(len(text) - NGRAM_CHARACTERS + 1)}
