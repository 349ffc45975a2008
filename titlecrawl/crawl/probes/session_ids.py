"""Detects session and click IDs: parameters whose value changes with every response and does not affect content."""

import asyncio
import re
from collections import Counter, defaultdict

from titlecrawl.core import blocks, urls
from titlecrawl.core.page import ParseResult
from titlecrawl.core.site import Site
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.urls.rewrites import PATH_SESSION_PARAMETER, PATH_SESSION_PATTERN, UrlRewrites, remove_parameters
from titlecrawl.crawl.probes.prober import Prober

MAX_PROBE_COUNT = 20  # each sends one to a few requests
MAX_PAGES_PER_PARAMETER = 5  # a parameter that was no candidate on this many pages is classified as ordinary
MAX_PROBED_LINK_COUNT = 2
MIN_ID_LENGTH = 6  # for a value without digits
MIN_REMOVED_VALUE_LENGTH = 16  # for a parameter that URL normalization removes
MAX_MATCHED_VALUE_LENGTH = 200

_OPAQUE_VALUE_PATTERN = re.compile(r"(?=.*\d)[\w.%,=+-]{6,}|[\w-]{16,}")
_SESSION_CANDIDATE_ROLES = (ParameterRole.UNKNOWN, ParameterRole.ITEM, ParameterRole.SEARCH, ParameterRole.TOKEN)

type LinksByParameter = dict[str, dict[str, list[str]]]  # links by parameter name, then by value


class SessionIdProbe:
    def __init__(self, site: Site, prober: Prober) -> None:
        self._site, self._prober = site, prober
        self.detected_rewrites = UrlRewrites()
        self._page_count_by_parameter: Counter[str] = Counter()
        self._classified_parameters: set[str] = set()
        self._remaining_probe_count = MAX_PROBE_COUNT
        self._lock = asyncio.Lock()

    def has_unclassified_parameters(self, links: list[str]) -> bool:
        """Return whether `run` is needed for `links`. It is called for every page, so it must stay cheap."""
        if self._lock.locked():
            return True
        return self._remaining_probe_count > 0 and not self._classified_parameters.issuperset(
            _get_parameter_names(links)
        )

    async def run(self, url: str, links: list[str], parse_result: ParseResult) -> None:
        """Fetch `url` again if `links` have a possible session ID, and classify each parameter whose value changed."""
        async with self._lock:  # other pages wait, or their links would be queued with the ID
            first_links = self._group_links_by_parameter(links)
            candidates = [name for name, values in first_links.items() if self._is_session_candidate(name, values)]
            names = _get_parameter_names(links)
            self._page_count_by_parameter.update(names)
            self._classified_parameters.update(
                candidates, (name for name in names if self._page_count_by_parameter[name] >= MAX_PAGES_PER_PARAMETER)
            )
            if not candidates or self._remaining_probe_count <= 0:
                return
            self._remaining_probe_count -= 1
            # Remove the current session ID from the URL, or the site would reuse it.
            sent_names = tuple(
                name for name, value in _get_parameters(url) if name in candidates and [*first_links[name]] == [value]
            )
            second_result = (
                await self._prober.fetch(remove_parameters(url, sent_names), rendered=parse_result.page.rendered)
            ).parse_result
            second_links = (
                self._group_links_by_parameter(self._site.rewrites.apply_to_all(second_result.links), candidates)
                if second_result
                else {}
            )
            for name in candidates:
                if name in second_links and first_links[name].keys().isdisjoint(second_links[name]):
                    await self._classify_parameter(
                        name, [link for links in first_links[name].values() for link in links], parse_result
                    )

    async def _classify_parameter(self, name: str, links: list[str], source_page: ParseResult) -> None:
        if classify_parameter(name, "") is not ParameterRole.TOKEN:
            if await self._is_content_neutral(name, links, source_page):
                self.detected_rewrites = self.detected_rewrites.merge(UrlRewrites(session_parameters=(name,)))
        elif not self._site.config.options.follow_actions:
            self.detected_rewrites = self.detected_rewrites.merge(UrlRewrites(nonce_parameters=(name,)))

    async def _is_content_neutral(self, name: str, links: list[str], source_page: ParseResult) -> bool:
        """Return whether `links` return the same content without the parameter `name`.

        A false positive would hide every page that the parameter selects, as with links to random documents.
        """
        clean_urls = {link: remove_parameters(link, (name,)) for link in links if self._site.can_request(link)}
        is_only_difference = len(clean_urls) > 1 and len(set(clean_urls.values())) == 1
        boilerplate = frozenset(blocks.unpack_hashes(source_page.blocks))
        matches = []
        for link in list(clean_urls)[-MAX_PROBED_LINK_COUNT:]:
            if content := (await self._prober.fetch(link, rendered=source_page.page.rendered)).content:
                clean_content = (await self._prober.fetch(clean_urls[link], rendered=source_page.page.rendered)).content
                if clean_content is None or (
                    is_only_difference and content.page.content_hash != clean_content.page.content_hash
                ):
                    return False
                matches.append(blocks.is_same_page_content(content, clean_content, boilerplate))
        return bool(matches) and all(matches)

    def _group_links_by_parameter(self, links: list[str], names: list[str] | None = None) -> LinksByParameter:
        values: LinksByParameter = defaultdict(lambda: defaultdict(list))
        for link in links:
            if ("?" in link or ";" in link) and self._site.scope.has_host(link):
                for name, value in _get_parameters(link):
                    if name in names if names else name not in self._classified_parameters:
                        values[name][value].append(link)
        return values

    def _is_session_candidate(self, name: str, values: dict[str, list[str]]) -> bool:
        """Return whether the parameter `name` has an opaque value, or an ID-like one on links to several paths."""
        value = next(iter(values))
        if name == PATH_SESSION_PARAMETER:
            return True
        if self._site.canonicalizer.get_rules_removing_query(f"{name}={value}"):  # normalization removes it anyway
            return len(value) >= MIN_REMOVED_VALUE_LENGTH
        is_opaque = bool(_OPAQUE_VALUE_PATTERN.fullmatch(value[:MAX_MATCHED_VALUE_LENGTH]))
        is_on_several_paths = len({urls.get_path(link) for links in values.values() for link in links}) > 1
        if classify_parameter(name, value) not in _SESSION_CANDIDATE_ROLES:
            return is_opaque and is_on_several_paths
        return is_opaque or (is_on_several_paths and (len(value) >= MIN_ID_LENGTH or any(map(str.isdigit, value))))


def _get_parameter_names(links: list[str]) -> set[str]:
    joined_links = "".join(links)
    queries = {link.partition("?")[2] for link in links} if "?" in joined_links else ()
    names = {name for query in queries for name, _ in urls.split_query(query)}
    return (
        names | {PATH_SESSION_PARAMETER} if ";" in joined_links and PATH_SESSION_PATTERN.search(joined_links) else names
    )


def _get_parameters(url: str) -> list[tuple[str, str]]:
    return urls.get_query_parameters(url) + [
        (PATH_SESSION_PARAMETER, session) for session in PATH_SESSION_PATTERN.findall(url)
    ]
