"""Classifies a URL as a variant of a crawled page, or as a page of its own."""

from collections.abc import Callable
from enum import Enum, auto
from functools import cached_property, partial
from typing import NamedTuple
from urllib.parse import unquote

from xxhash import xxh3_64_intdigest

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.urls.pagination import get_non_paging_parameters
from titlecrawl.core.urls.parameters import Parameter, ParameterRole, classify_parameter, is_page_selector
from titlecrawl.core.urls.patterns import (
    ENCODED_URL_PLACEHOLDER,
    get_query_pattern,
    get_referrer_pattern,
    get_section_pattern,
)
from titlecrawl.core.urls.segments import decode_base64_url, is_id
from titlecrawl.core.urls.variants import Listing, get_page_names, is_item_id, normalize_name, parse_listing
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.urls import FORWARDING_STATES, UrlRow


class VariantKind(Enum):
    PAGE_VARIANT = auto()  # /oak?view=history, /history/oak
    NUMBERED_VARIANT = auto()  # /oak?reply=7; only its content shows that 7 is not the ID of another page
    REFERENCE = auto()  # /login?next=/oak, /index.php?title=Oak&oldid=7
    COMBINATION = auto()  # /shop?color=red&sort=price, where each parameter also occurs singly
    LOOSE_COMBINATION = auto()  # three or more known values, of which some never occur singly


COMBINATIONS = (VariantKind.COMBINATION, VariantKind.LOOSE_COMBINATION)
_KIND_BIT_COUNT = 3  # the low bits of a pattern ID


class Variant(NamedTuple):
    pattern_id: int
    kind: VariantKind
    subject: str  # the URL or the name of the page that it is a variant of


def get_pattern_id(pattern: str, kind: VariantKind) -> int:
    """Return the value of `urls.family` for `pattern`. `get_pattern_kind` recovers `kind` from it."""
    return (xxh3_64_intdigest(pattern.encode()) >> (_KIND_BIT_COUNT + 1) << _KIND_BIT_COUNT) | kind.value  # 63 bits


def get_pattern_kind(pattern_id: int) -> VariantKind:
    """Return the `kind` that `get_pattern_id` encoded in `pattern_id`."""
    return VariantKind(pattern_id % (1 << _KIND_BIT_COUNT))


class VariantClassifier:
    def __init__(self, crawl: CrawlStore) -> None:
        self._urls, self._site = crawl.urls, crawl.site
        self._page_names: set[int] | None = None  # hashes; loaded on first use

    def add_page(self, url: str) -> None:
        """Record the crawled page at `url`, so that later URLs can be variants of it."""
        if "?" in url:
            self._add_modifiers(parse_listing(self._get_clean_url(url)), self._known_modifiers)
        if self._page_names is not None:
            self._page_names.update(map(hash, get_page_names(self._get_clean_url(url))))

    def classify_all(self, rows: list[UrlRow]) -> list[tuple[UrlRow, Variant | None]]:
        """Classify `rows`, fewest parameters first. The result does not depend on their order."""
        clean_urls = {row.id: self._get_clean_url(row.url) for row in rows}
        listings = {row_id: parse_listing(clean_url) for row_id, clean_url in clean_urls.items()}
        classified = []
        for row in sorted(rows, key=lambda row: (len(listings[row.id].modifiers), clean_urls[row.id])):
            classified.append((row, self._classify_combination(listings[row.id]) or self.classify_page_variant(row)))
            self._add_modifiers(listings[row.id], self._known_modifiers)
        return classified

    def classify_page_variant(self, row: UrlRow) -> Variant | None:
        """Return the variant if the path or the query of `row` names a crawled page."""
        url = self._get_clean_url(row.url)
        if "?" not in url:
            pattern = row.found_on and get_referrer_pattern(url, row.found_on)
            if not (pattern and row.found_on):
                return None
            kind = VariantKind.REFERENCE if pattern.endswith(ENCODED_URL_PLACEHOLDER) else VariantKind.PAGE_VARIANT
            return _build_variant(pattern, kind, row.found_on)
        parameters = get_non_paging_parameters(url)
        return (
            _classify_reference(url, parameters, partial(self._is_page_url, url))
            or self._classify_parameter_variant(url, parameters)
            or _classify_reference(url, parameters, self._is_page_name)
        )

    def _classify_combination(self, listing: Listing) -> Variant | None:
        base_url, modifiers = listing
        known_hashes = self._known_modifiers
        if len(modifiers) <= 1 or any(hash((base_url, modifier)) not in known_hashes for modifier in modifiers):
            return None
        selectors = frozenset(
            pair for pair in modifiers if classify_parameter(*pair) not in (ParameterRole.DISPLAY, ParameterRole.FILTER)
        )
        is_variant = selectors != modifiers and hash((base_url, selectors)) in known_hashes
        if is_variant or all(hash((base_url, name)) in known_hashes for name, _ in selectors):
            return _build_variant(base_url, VariantKind.COMBINATION, base_url)
        # Two such parameters are usually one composite key, as in ?book=3&chapter=7.
        return _build_variant(base_url, VariantKind.LOOSE_COMBINATION, base_url) if len(modifiers) > 2 else None

    def _classify_parameter_variant(self, url: str, parameters: list[Parameter]) -> Variant | None:
        """Classify a URL that adds parameters to a crawled page, which is its path with its item parameters."""
        items = [parameter for parameter in parameters if classify_parameter(*parameter) is ParameterRole.ITEM]
        others = [parameter for parameter in parameters if parameter not in items]
        page_url = url.partition("?")[0] + ("?" + "&".join(map("=".join, items)) if items else "")
        if not others or not self._is_crawled(page_url):
            return None
        roles = {classify_parameter(*parameter) for parameter in others}
        is_numbered = roles.isdisjoint((ParameterRole.COMMAND, ParameterRole.ROUTE)) and any(
            classify_parameter(name, value) is ParameterRole.UNKNOWN and is_id(value) for name, value in others
        )
        path = urls.get_path(url)
        scope = path if items else f"{get_section_pattern(url)} {path.rstrip('/').count('/')}"
        kind = VariantKind.NUMBERED_VARIANT if is_numbered else VariantKind.PAGE_VARIANT
        return _build_variant(f"{scope} {get_query_pattern(others)}", kind, page_url)

    def _is_page_url(self, base_url: str, value: str) -> bool:
        """Return whether `value` is a crawled URL or path. It may be in base64, or lack its leading slash."""
        decoded = decode_base64_url(value) or unquote(value)
        target = urls.resolve_url(decoded, urls.get_origin(base_url) + "/") if "/" in decoded else None
        return target is not None and self._is_crawled(target)

    def _is_page_name(self, value: str) -> bool:
        if not value or is_id(value):
            return False
        if self._page_names is None:
            clean_urls = (self._get_clean_url(row.url) for row in self._urls.iter_by_state(UrlState.PAGE))
            self._page_names = {hash(name) for clean_url in clean_urls for name in get_page_names(clean_url)}
        return hash(normalize_name(value)) in self._page_names

    def _is_crawled(self, url: str) -> bool:
        row = self._urls.find(url)
        return row is not None and row.state in (UrlState.PAGE, *FORWARDING_STATES)

    @cached_property
    def _known_modifiers(self) -> set[int]:
        """Hashes of each base URL's modifiers, their sets, and the names that occurred singly."""
        known_hashes: set[int] = set()
        for row in self._urls.iter_by_state(UrlState.PAGE, UrlState.SAMPLED):
            if "?" in row.url:
                self._add_modifiers(parse_listing(self._get_clean_url(row.url)), known_hashes)
        return known_hashes

    @staticmethod
    def _add_modifiers(listing: Listing, known_hashes: set[int]) -> None:
        base_url, modifiers = listing
        if not modifiers:
            return
        known_hashes.update(hash((base_url, modifier)) for modifier in modifiers)
        known_hashes.add(hash((base_url, modifiers)))
        if len(modifiers) == 1:
            known_hashes.update(hash((base_url, name)) for name, _ in modifiers)

    def _get_clean_url(self, url: str) -> str:
        return self._site.canonicalizer.normalize_url(url).clean_url


def _classify_reference(
    url: str, parameters: list[Parameter], is_page_reference: Callable[[str], bool]
) -> Variant | None:
    """Classify a URL that has a parameter whose value satisfies `is_page_reference`."""
    # The operand is tried before the script's own selector, as in ?title=Special:Login&returnto=Oak.
    for name, value in sorted(parameters, key=lambda parameter: is_page_selector(*parameter)):
        others = [parameter for parameter in parameters if parameter[0] != name]
        selects_page = classify_parameter(name, value) in (ParameterRole.ITEM, ParameterRole.ROUTE)
        if (selects_page and not others) or not is_page_reference(value):
            continue
        if not selects_page and any(is_item_id(*parameter) for parameter in others):
            return None
        return _build_variant(f"{urls.get_path(url)} {name} {get_query_pattern(others)}", VariantKind.REFERENCE, value)
    return None


def _build_variant(pattern: str, kind: VariantKind, subject: str) -> Variant:
    return Variant(get_pattern_id(pattern, kind), kind, subject)
