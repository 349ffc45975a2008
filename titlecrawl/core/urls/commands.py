"""Indexes the table in core/words/commands.py, to classify a path segment, parameter or link text by one lookup."""

import re
import string
import unicodedata
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from functools import cache, lru_cache
from itertools import product

from titlecrawl.core.words.commands import COMMAND_WORDS, CommandWords

MAX_TERM_LENGTH = 60

_SEPARATORS_PATTERN = re.compile(r"[\W_]+")  # also matches the combining marks that NFKD splits off
# Only ASCII punctuation separates words: \W also matches the vowel signs of Hindi and Thai.
_WORD_BOUNDARY_PATTERN = re.compile(rf"(?<=[a-z])(?=[A-Z])|[\s{re.escape(string.punctuation)}]+")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_LETTERS_WITHOUT_DECOMPOSITION = str.maketrans("ıł", "il")


class Term(Enum):
    """The meanings that a word or phrase can have. Most are columns of CommandWords."""

    COMMAND = auto()
    AMBIGUOUS_COMMAND = auto()
    COMMAND_WITH_OBJECT = auto()  # delete-comment
    CART = auto()
    CART_VERB = auto()
    CART_COMMAND = auto()  # add-to-cart
    SIGN_OUT = auto()
    AMBIGUOUS_SIGN_OUT = auto()
    ACCOUNT = auto()
    CONTENT_SECTION = auto()


@lru_cache(maxsize=4096)
def get_terms(text: str) -> tuple[Term, ...]:
    """Return the meanings of `text` as a whole. A word inside a longer text does not count."""
    return _build_index().get(_normalize_text(text), ()) if len(text) <= MAX_TERM_LENGTH else ()


def split_words(text: str) -> list[str]:
    """Split `text` at separators and camelCase boundaries."""
    return list(filter(None, _WORD_BOUNDARY_PATTERN.split(text)))


def _normalize_text(text: str) -> str:
    text = text.casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).translate(_LETTERS_WITHOUT_DECOMPOSITION)
    return _SEPARATORS_PATTERN.sub("", text)


@cache
def _build_index() -> dict[str, tuple[Term, ...]]:
    index: dict[str, tuple[Term, ...]] = {}
    for words in COMMAND_WORDS.values():
        for term, keys in _generate_keys(words):
            for key in keys:
                index[key] = (*index.get(key, ()), term)
    return index


def _generate_keys(words: CommandWords) -> Iterator[tuple[Term, Iterable[str]]]:
    """Yield the normalized words and phrases of one language, by meaning."""
    commands, objects, carts = _parse_column(words.commands), _parse_column(words.objects), _parse_column(words.carts)
    cart_verbs, connectors = _parse_column(words.cart_verbs), {"", *_parse_column(words.connectors)}
    sign_outs, accounts = _parse_column(words.sign_outs), _parse_column(words.accounts)
    yield Term.COMMAND, commands
    yield Term.AMBIGUOUS_COMMAND, _parse_column(words.ambiguous_commands)
    yield Term.COMMAND_WITH_OBJECT, _join_all(commands, objects) | _join_all(objects, commands)
    yield Term.CART, carts
    yield Term.CART_VERB, cart_verbs
    yield Term.CART_COMMAND, _join_all(cart_verbs, connectors, carts) | _join_all(carts, connectors, cart_verbs)
    yield Term.CART_COMMAND, _parse_column(words.cart_commands)
    yield Term.SIGN_OUT, _join_all({"", *accounts}, sign_outs)
    yield Term.AMBIGUOUS_SIGN_OUT, _parse_column(words.ambiguous_sign_outs)
    yield Term.ACCOUNT, accounts
    yield Term.CONTENT_SECTION, _parse_column(words.content_sections)


def _parse_column(column: str) -> set[str]:
    return set(map(_normalize_text, f"{column} {column.translate(_UMLAUTS)}".split()))


def _join_all(*columns: set[str]) -> set[str]:
    return set(map("".join, product(*columns)))
