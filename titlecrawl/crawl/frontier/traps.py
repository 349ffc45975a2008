"""Detects crawler traps by whether their pages still add content. docs/limits.md has the rules."""

import re
from collections import Counter
from typing import NamedTuple

from titlecrawl.core import blocks, urls
from titlecrawl.core.blocks import PageContent
from titlecrawl.core.titles import get_match_key
from titlecrawl.core.urls.page_types import is_calendar_url
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.urls.patterns import get_trap_scope, get_url_pattern

MAX_URL_LENGTH = 8000  # what servers accept (RFC 9110, 4.1)
MAX_PAGE_REPEAT_COUNT = 10  # a site may have this many mirrors or versions of a page
MAX_PARAMETER_SET_COUNT = 8  # a path with more sets of parameter names than this accepts any combination
MAX_SEGMENT_REPEAT_COUNT = 5
MAX_COUNTER_ENTRY_COUNT = 100_000  # a trap is detected within far fewer entries, so the counters can be cleared
CHAIN_SCORE_PER_PAGE = 10  # a near-duplicate page that links another URL template scores 1
EARLY_WARNING_DIVISOR = 12  # the user is warned after page_limit / EARLY_WARNING_DIVISOR pages
MIN_PERMUTATION_COMPONENT_COUNT = 3
MAX_ORDINARY_COMPONENT_REPEAT_COUNT = 2

_MEDIA_KINDS = frozenset((blocks.BlockKind.IMAGE, blocks.BlockKind.EMBED))
_DIGITS_PATTERN = re.compile(r"\d+")
_VALUE_SEPARATOR_PATTERN = re.compile(r"[,|+]|%2C|%7C|%20", re.IGNORECASE)


class TrapScore(NamedTuple):
    """The trap evidence that a URL inherits from the page on which it was discovered."""

    suspected_scope: str | None = None  # that page's trap scope, if the page was redundant: it added no content
    chain_score: int = 0  # the total score of the consecutive near-duplicate pages that end there


ZERO_TRAP_SCORE = TrapScore()


class TrapDetector:
    def __init__(self, page_limit: int, blocked_scopes: list[str]) -> None:
        """A trap scope is added to `blocked_scopes` after more than `page_limit` consecutive redundant pages."""
        self.blocked_scopes = blocked_scopes
        self.suspected_trap_url: str | None = None  # the latest URL that passed the early-warning threshold
        self._page_limit = page_limit
        self._redundant_run_lengths: Counter[str] = Counter()
        self._counts: dict[int, int] = {}

    def record_page(
        self, url: str, content: PageContent, inherited_score: TrapScore, new_links: list[str]
    ) -> TrapScore:
        """Count the crawled page at `url`, and return the score that its `new_links` inherit."""
        is_near_duplicate, is_redundant = self._count_page(url, content)
        run_length = (
            self._update_run_length(inherited_score.suspected_scope, is_redundant=is_redundant)
            if inherited_score.suspected_scope
            else 0
        )
        chain_score = (
            inherited_score.chain_score + _get_chain_increment(url, new_links) if is_near_duplicate and new_links else 0
        )
        if max(run_length, chain_score / CHAIN_SCORE_PER_PAGE) > self._page_limit / EARLY_WARNING_DIVISOR:
            self.suspected_trap_url = url
        return TrapScore(get_trap_scope(url) if is_redundant else None, chain_score)

    def is_trap(self, url: str, score: TrapScore) -> bool:
        if len(url) > MAX_URL_LENGTH or score.chain_score > self._page_limit * CHAIN_SCORE_PER_PAGE:
            return True
        if score.suspected_scope is None:
            return False
        return (
            get_trap_scope(url) in self.blocked_scopes
            or _count_max_repeats(_split_url_components(url)) > MAX_SEGMENT_REPEAT_COUNT
        )

    def clear_cache(self) -> None:
        self._counts.clear()

    def _count_page(self, url: str, content: PageContent) -> tuple[bool, bool]:
        """Return whether the page is a near-duplicate of an earlier one in its scope, and whether it is redundant."""
        if len(self._counts) > MAX_COUNTER_ENTRY_COUNT:
            self.clear_cache()
        scope, page = get_trap_scope(url), content.page
        title = get_match_key(page.title or "")
        is_near_duplicate = self._increment_count(scope, page.structure_hash) > 1
        if is_near_duplicate:  # a comic or a gallery repeats its text, but not its media
            is_near_duplicate = self._increment_count(scope, "media", _get_media_hashes(content)) > 1
        if is_near_duplicate and is_calendar_url(url):  # a calendar's days differ in their dates alone
            repeats_text = self._increment_count(scope, "structure", page.structure_hash) > MAX_PAGE_REPEAT_COUNT
        else:
            repeats_text = (
                self._increment_count(scope, page.content_hash, _DIGITS_PATTERN.sub("", title)) > MAX_PAGE_REPEAT_COUNT
            )
        repeats_heading = self._increment_count(scope, title, page.h1) > MAX_PAGE_REPEAT_COUNT
        return is_near_duplicate, self._is_known_component_permutation(
            url, repeats_heading=repeats_heading
        ) or repeats_text

    def _update_run_length(self, scope: str, *, is_redundant: bool) -> int:
        run_length = self._redundant_run_lengths[scope] = self._redundant_run_lengths[scope] + 1 if is_redundant else 0
        if run_length > self._page_limit and scope not in self.blocked_scopes:
            self.blocked_scopes.append(scope)
        return run_length

    def _is_known_component_permutation(self, url: str, *, repeats_heading: bool) -> bool:
        """Return whether `url` only recombines known components, as faceted filters and relative-link loops do."""
        path, query = urls.get_path_and_query(url)
        names = [name for name, _ in urls.split_query(query)] if query else []
        accepts_any_parameters = bool(names) and self._count_parameter_sets(path, names) > MAX_PARAMETER_SET_COUNT
        components = _split_url_components(url)
        counts = [self._increment_count(component) for component in components]
        if len(components) < MIN_PERMUTATION_COMPONENT_COUNT:
            return False
        # In a hierarchy a segment keeps its index. Among filters the index varies.
        counts_at_index = [
            self._increment_count(component, index) for index, component in enumerate(components[: path.count("/")])
        ]
        if min(counts) == 1:  # a component is new
            return False
        has_moved = any(
            count_at_index < total_count / 2
            for count_at_index, total_count in zip(counts_at_index, counts, strict=False)
        )
        return (
            repeats_heading
            or accepts_any_parameters
            or has_moved
            or _count_max_repeats(components) > MAX_ORDINARY_COMPONENT_REPEAT_COUNT
        )

    def _count_parameter_sets(self, path: str, names: list[str]) -> int:
        is_new_set = self._increment_count(path, frozenset(names)) == 1
        return self._increment_count(path, "sets") if is_new_set else self._counts.get(hash((path, "sets")), 0)

    def _increment_count(self, *key: object) -> int:
        key_hash = hash(key)
        count = self._counts[key_hash] = self._counts.get(key_hash, 0) + 1
        return count


def _get_media_hashes(content: PageContent) -> frozenset[int]:
    media = (block for block in blocks.unpack_blocks(content.blocks) if block.kind in _MEDIA_KINDS)
    return frozenset(block.hash for block in media if block.region == blocks.Region.MAIN)


def _get_chain_increment(url: str, links: list[str]) -> int:
    template = get_url_pattern(url)
    return CHAIN_SCORE_PER_PAGE if all(get_url_pattern(link) == template for link in links) else 1


def _split_url_components(url: str) -> list[str]:
    """Return the path segments and parameter values of `url`. A number is replaced by the path, an ID by the URL."""
    path, query = urls.get_path_and_query(url)
    components = [path if segment.isdigit() else segment for segment in path.split("/") if segment]
    for name, value in urls.split_query(query) if query else ():
        if classify_parameter(name, value) is ParameterRole.ITEM:
            components.append(url)
        else:
            components += [f"{name}={value_item}" for value_item in _VALUE_SEPARATOR_PATTERN.split(value)]
    return components


def _count_max_repeats(components: list[str]) -> int:
    return max(Counter(component for component in components if "/" not in component).values(), default=0)
