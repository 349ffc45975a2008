"""Selects the duplicate pages whose cause depends on a probe: a second fetch, a nonexistent URL or rendering."""

from collections import defaultdict
from itertools import islice

from titlecrawl.audit.clusters import cluster_pages, group_by_key
from titlecrawl.audit.groups import iter_title_groups
from titlecrawl.audit.groups.expected import ExpectedDuplicateFinder
from titlecrawl.audit.indexability import Indexability
from titlecrawl.audit.interstitials import is_login_page
from titlecrawl.core import urls
from titlecrawl.core.html.content import SHORT_PAGE_BYTES
from titlecrawl.core.urls.pagination import exclude_pagination
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.urls.patterns import get_section_pattern, get_url_pattern
from titlecrawl.core.urls.variants import get_path_key
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.pages import PageRecord

MAX_PATTERN_COUNT = 5  # URL patterns for each probe
MAX_SAMPLE_PAGE_COUNT = 5  # pages that are compared, of one cluster or URL pattern
MAX_REFETCH_PAGE_COUNT = 1000  # in one section
MAX_SCRIPT_SET_COUNT = 4


class ProbeTargets:
    """Collects the targets in one pass over the title groups, keeping at most `script_sample_size` per script set."""

    def __init__(self, crawl: CrawlStore, queries: AuditQueries, script_sample_size: int) -> None:
        indexability = Indexability(crawl, queries)
        self._comparator, self._script_sample_size = indexability.comparator, script_sample_size
        self._near_duplicates_by_section: dict[str, list[PageRecord]] = defaultdict(list)
        self._equal_pages_by_route: dict[tuple[str, str], list[PageRecord]] = {}
        self._pages_by_script_set: dict[tuple[int, bool], list[PageRecord]] = defaultdict(list)
        self._equal_pairs_by_script_set: dict[int, tuple[PageRecord, PageRecord]] = {}
        self.has_duplicates = False
        for group in iter_title_groups(queries, ExpectedDuplicateFinder(crawl, indexability)):
            if len(group.members) > 1:
                self.has_duplicates = True
                self._add_script_targets(group.members)
                if crawl.config.mode.uses_network:
                    self._add_content_targets(group.members)

    def list_near_duplicate_sections(self) -> list[list[PageRecord]]:
        """Return the near duplicates of the sections that have most. Their differences may be volatile."""
        sections = self._near_duplicates_by_section.values()
        return sorted(sections, key=lambda records: (-len(records), records[0].url))[:MAX_PATTERN_COUNT]

    def list_soft_404_routes(self) -> list[tuple[str, str | None]]:
        """Return a URL of each route that has equal short pages, with the parameter that selects its page, if any."""
        return list(islice(filter(None, map(self._find_route, self._equal_pages_by_route.values())), MAX_PATTERN_COUNT))

    def list_script_set_samples(self) -> list[list[PageRecord]]:
        """Return the unrendered duplicates of each script set: inline title scripts first, then the largest sets."""
        samples = self._pages_by_script_set
        keys = sorted(samples, key=lambda key: (not key[1], -len(samples[key]), key))
        return [sorted(samples[key], key=lambda record: record.url) for key in keys[:MAX_SCRIPT_SET_COUNT]]

    def list_equal_html_pairs(self) -> list[tuple[PageRecord, PageRecord]]:
        """Return, for each script set, two unrendered pages with equal content at different routes."""
        return [pair for _, pair in sorted(self._equal_pairs_by_script_set.items())[:MAX_SCRIPT_SET_COUNT]]

    def _add_content_targets(self, members: list[PageRecord]) -> None:
        comparator = self._comparator
        for cluster in cluster_pages(members, comparator, comparator.is_near_duplicate):
            if any(any(comparator.iter_differences(other, cluster[0])) for other in cluster[1:MAX_SAMPLE_PAGE_COUNT]):
                for record in cluster:
                    section = self._near_duplicates_by_section[get_section_pattern(record.url)]
                    if len(section) < MAX_REFETCH_PAGE_COUNT:
                        section.append(record)
        for equal_pages in group_by_key(members, lambda record: record.page.structure_hash):
            # A login page is served for any return URL in its path, but is not a soft 404.
            if equal_pages[0].page.text_length < SHORT_PAGE_BYTES and not is_login_page(equal_pages[0].page):
                for siblings in group_by_key(equal_pages, lambda record: _get_route_key(record.url)):
                    route_key = _get_route_key(siblings[0].url)
                    self._equal_pages_by_route.setdefault(route_key, siblings[:MAX_SAMPLE_PAGE_COUNT])

    def _add_script_targets(self, members: list[PageRecord]) -> None:
        for first, *others in group_by_key(members, lambda record: record.page.content_hash):
            other = next((record for record in others if _is_other_route(record.url, first.url)), None)
            if other and first.page.has_scripts and not first.page.rendered:
                self._equal_pairs_by_script_set.setdefault(first.page.script_files_hash, (first, other))
        has_equal_content = len({record.page.content_hash for record in members}) == 1
        for record in members:
            page = record.page
            if (page.has_title_script or (page.script_files_hash and not has_equal_content)) and not page.rendered:
                sample = self._pages_by_script_set[page.script_files_hash, bool(page.has_title_script)]
                if len(sample) < self._script_sample_size:
                    sample.append(record)

    def _find_route(self, siblings: list[PageRecord]) -> tuple[str, str | None] | None:
        """Return the first URL of `siblings` and the one parameter that differs among them, if they have a query.

        Return None for a parameter that selects no other page: a server that ignores it returns a real page.
        """
        url = siblings[0].url
        if "?" not in url:
            return url, None
        parameters = set(urls.get_query_parameters(url))
        names = {name for record in siblings for name, _ in set(urls.get_query_parameters(record.url)) - parameters}
        if len(names) != 1 or not self._comparator.selectors.is_heading_selector_at(url, *names):
            return None
        return url, names.pop()


def _get_route_key(url: str) -> tuple[str, str]:
    """Return the path and parameter names of `url`, or without a query, the template of its parent directory."""
    if "?" in url:
        return url.partition("?")[0], " ".join(name for name, _ in urls.get_query_parameters(url))
    parent_url = urls.get_directory_url(url.rstrip("/") if urls.get_path_segments(url) else url)
    return get_url_pattern(parent_url), ""


def _is_other_route(url: str, other_url: str) -> bool:
    """Return whether the URLs differ in more than normalization, pagination and sort order."""
    changed = set(urls.get_query_parameters(url)) ^ set(urls.get_query_parameters(other_url))
    is_other_query = any(
        classify_parameter(*parameter) is not ParameterRole.DISPLAY for parameter in exclude_pagination(changed)
    )
    return is_other_query or get_path_key(url) != get_path_key(other_url)
