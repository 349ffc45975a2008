"""Detects the language of a text from its stop words. An untranslated page often declares the wrong language."""

from collections import Counter

from titlecrawl.core.words.stop_words import STOP_WORDS_BY_LANGUAGE

SAMPLE_CHARACTER_COUNT = 3000
MIN_MATCHING_WORD_COUNT = 5
MAX_WORDS_PER_MATCH = 25

_LANGUAGE_BY_WORD = {word: language for language, words in STOP_WORDS_BY_LANGUAGE.items() for word in words.split()}


def detect_language(text: str) -> str | None:
    """Return the language code of `text`, or None if its words are inconclusive."""
    words = text[:SAMPLE_CHARACTER_COUNT].replace("\0", " ").lower().split()
    (language, count), (_, runner_up_count) = (
        *Counter(filter(None, map(_LANGUAGE_BY_WORD.get, words))).most_common(2),
        (None, 0),
        (None, 0),
    )[:2]
    is_conclusive = (
        count >= max(MIN_MATCHING_WORD_COUNT, len(words) / MAX_WORDS_PER_MATCH) and count > 2 * runner_up_count
    )
    return language if is_conclusive else None
