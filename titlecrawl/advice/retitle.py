"""Plans new titles for the pages of a group that have no proven edit. At most one keeps the title."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from titlecrawl.advice.divergence import is_other_locale
from titlecrawl.advice.page_numbers import get_page_language
from titlecrawl.advice.preferred_url import PreferredUrlSelector, get_publication_date
from titlecrawl.advice.subgroups import Action, Cause, FixRule, Subgroup, is_descendant_url
from titlecrawl.advice.title_candidates import MIN_TEMPLATE_PAGE_COUNT
from titlecrawl.advice.title_proposals import Proposal, TitleProposer
from titlecrawl.audit.clusters import cluster_pages
from titlecrawl.audit.comparison import has_content_record
from titlecrawl.audit.groups.expected import ExcludedPage
from titlecrawl.audit.indexability import Indexability
from titlecrawl.core.blocks import TEXT_KINDS, Block, BlockKind, Region
from titlecrawl.core.probe_results import ProbeResults
from titlecrawl.core.urls.pagination import get_pagination_position
from titlecrawl.core.urls.patterns import get_section_pattern
from titlecrawl.store.pages import PageRecord

MAX_COMPARED_PAGE_COUNT = 50  # of one subgroup, in search of near duplicates to describe

type Edits = list[tuple[PageRecord, str | None]]


class RetitlePlanner:
    def __init__(
        self,
        indexability: Indexability,
        url_selector: PreferredUrlSelector,
        proposer: TitleProposer,
        probe_results: ProbeResults,
    ) -> None:
        self._indexability, self._url_selector, self._proposer = indexability, url_selector, proposer
        self._script_titles = probe_results.script_titles
        self._title_scripts = set(probe_results.title_scripts)

    def iter_subgroups(
        self, pages: list[PageRecord], dependent_rows: list[ExcludedPage], first_page_urls: dict[int, str]
    ) -> Iterator[Subgroup]:
        """Yield one retitle subgroup for each cause among `pages`, and for each section with its own title source.

        `dependent_rows` are the paginated pages and alternates that were excluded from the group. `first_page_urls`
        has, by page ID, the first page of each paginated page that `strict` included.
        """
        causes = self._classify_pages(pages)
        owner = self._choose_title_owner(pages, causes)
        proposals = self._propose_titles(pages, causes, owner, first_page_urls)
        if owner is None and (pages_without_proposal := [record for record in pages if record.id not in proposals]):
            owner = self._url_selector.choose(pages_without_proposal).record
        source_by_id = self._choose_section_sources([record for record in pages if record is not owner], proposals)
        edits: dict[tuple[Cause, str], Edits] = defaultdict(list)
        sources: dict[tuple[Cause, str], set[str]] = defaultdict(set)
        for record in pages:
            if record is not owner:
                title, source = proposals.pop(record.id, Proposal())  # a group can be too large to keep in memory twice
                key = causes[record.id], source_by_id[record.id] if causes[record.id] is Cause.SHARED_TITLE else ""
                edits[key].append((record, title))
                sources[key].add(source)
        owner_key = owner and min(edits, key=lambda key: key[0] is not causes[owner.id])
        for key, cause_edits in edits.items():
            cause, source = key
            unedited_pages = [owner] if owner and key == owner_key else []
            edited_pages = [record for record, _ in cause_edits]
            rule = self._build_rule(cause, source, edited_pages + unedited_pages)
            evidence = {
                "sources": sorted(sources[key]),
                **self._collect_evidence(cause, edited_pages + unedited_pages),
            }
            yield Subgroup(
                rule,
                cause_edits + list(self._iter_dependent_edits(cause_edits, dependent_rows)),
                unedited_pages,
                evidence,
            )

    def _choose_section_sources(self, pages: list[PageRecord], proposals: dict[int, Proposal]) -> dict[int, str]:
        """Return, by page ID, the most common title source of the page's section. Small sections count as one."""
        sections = [get_section_pattern(record.url, self._indexability.base_path) for record in pages]
        page_counts = Counter(sections)
        sections = [section if page_counts[section] >= MIN_TEMPLATE_PAGE_COUNT else "" for section in sections]
        source_counts: dict[str, Counter[str]] = defaultdict(Counter)
        for record, section in zip(pages, sections, strict=True):
            source_counts[section][proposals.get(record.id, Proposal()).source] += 1
        sources = {section: counts.most_common(1)[0][0] for section, counts in source_counts.items()}
        return {record.id: sources[section] for record, section in zip(pages, sections, strict=True)}

    def _classify_pages(self, pages: list[PageRecord]) -> dict[int, Cause]:
        languages = Counter(map(get_page_language, pages))
        # If one language has over two thirds of the pages, translation would resolve few duplicates.
        is_untranslated = len(languages.keys() - {""}) > 1 and 3 * max(languages.values()) <= 2 * len(pages)
        causes = {}
        for record in pages:
            if self._indexability.resolve_canonical(record).error:
                causes[record.id] = Cause.BROKEN_CANONICAL
            elif record.url in self._script_titles or record.page.script_files_hash in self._title_scripts:
                causes[record.id] = Cause.JAVASCRIPT
            else:
                causes[record.id] = Cause.UNTRANSLATED if is_untranslated else Cause.SHARED_TITLE
        return causes

    def _choose_title_owner(self, pages: list[PageRecord], causes: dict[int, Cause]) -> PageRecord | None:
        """Return the page that should keep the title, or None if no page has a better claim than the others."""
        candidates = [record for record in pages if causes[record.id] in (Cause.SHARED_TITLE, Cause.UNTRANSLATED)]
        if len(candidates) == 1:
            return candidates[0]
        if home := next(filter(self._url_selector.is_home, candidates), None):
            return home
        untranslated = [record for record in candidates if causes[record.id] is Cause.UNTRANSLATED]
        if originals := [record for record in untranslated if get_page_language(record) == self._main_language]:
            return self._url_selector.choose(originals).record
        shortest = min(candidates, key=lambda record: len(record.url), default=None)
        if shortest and all(record is shortest or _is_extension_of(record.url, shortest.url) for record in pages):
            return shortest
        if len(candidates) > 1 and self._is_reposted(candidates):
            return self._url_selector.choose(candidates).record
        return self._proposer.find_owner_by_heading(candidates) if candidates else None

    def _is_reposted(self, pages: list[PageRecord]) -> bool:
        """Return whether `pages` are near duplicates with different publication dates. The first keeps its title."""
        return len(set(map(get_publication_date, pages))) > 1 and self._describe_near_duplicates(pages[:2]) != {}

    def _describe_near_duplicates(self, pages: list[PageRecord]) -> dict[str, Any]:
        """Return the URLs, similarity and differences of the first near duplicates among `pages`, if there are any."""
        comparator = self._indexability.comparator
        cluster = next(cluster_pages(pages[:MAX_COMPARED_PAGE_COUNT], comparator, comparator.is_near_duplicate), None)
        if cluster is None:
            return {}
        one, other = cluster[:2]
        return {
            "near_duplicates": [one.url, other.url],
            "similarity": int(100 * comparator.measure_similarity(one, other)),
            "differences": Counter(map(_locate_block, comparator.iter_differences(one, other))),
        }

    @cached_property
    def _main_language(self) -> str:
        languages = Counter(map(get_page_language, self._indexability.comparator.sample))
        return max(languages, key=languages.__getitem__, default="")

    def _propose_titles(
        self,
        pages: list[PageRecord],
        causes: dict[int, Cause],
        owner: PageRecord | None,
        first_page_urls: dict[int, str],
    ) -> dict[int, Proposal]:
        proposals = {}
        for record in pages:
            if (title := self._script_titles.get(record.url)) and self._proposer.reserve_title(title):
                proposals[record.id] = Proposal(title, "script")
        if first_pages := [
            record for record in pages if record.id not in proposals and record.id not in first_page_urls
        ]:
            # An untranslated title needs a translation, not a qualifier.
            headings_only = Cause.UNTRANSLATED in causes.values()
            script_proposals, proposals = (
                proposals,
                self._proposer.propose(first_pages, owner, headings_only=headings_only),
            )
            proposals |= script_proposals
        titles = (
            {record.url: proposals.get(record.id, Proposal()).title for record in first_pages}
            if first_page_urls
            else {}
        )
        positions: Counter[str] = Counter()
        for record in sorted((record for record in pages if record.id in first_page_urls), key=_get_page_number):
            first = first_page_urls[record.id]
            positions[first] += 1
            title = titles.get(first) or record.page.title
            proposals[record.id] = self._proposer.propose_for_paginated_page(record, title, positions[first] + 1)
        return proposals

    def _iter_dependent_edits(
        self, edits: Edits, dependent_rows: list[ExcludedPage]
    ) -> Iterator[tuple[PageRecord, str | None]]:
        """Yield edits for the dependents of retitled pages, which would otherwise form a new group."""
        related_urls = {row.related_url for row in dependent_rows}
        titles = {record.url: title for record, title in edits if record.url in related_urls}
        positions: Counter[str | None] = Counter()
        # Alternates first, since they may have later pages of their own.
        for record, reason, related_url in sorted(
            dependent_rows, key=lambda row: (row.reason, _get_page_number(row.record))
        ):
            if related_url not in titles:
                continue
            if reason == "pagination":
                positions[related_url] += 1
                title = self._proposer.propose_for_paginated_page(
                    record, titles[related_url], positions[related_url] + 1
                ).title
            else:
                title = self._proposer.propose([record], None, headings_only=True).get(record.id, Proposal()).title
            titles[record.url] = title
            yield record, title

    def _build_rule(self, cause: Cause, source: str, pages: list[PageRecord]) -> FixRule:
        if cause is not Cause.SHARED_TITLE:
            return FixRule(cause, Action.RETITLE, "title")
        one, other = pages[0], pages[-1]
        if len({record.page.content_hash for record in pages}) == 1 and is_other_locale(one, other):
            return FixRule(Cause.COPIED_PAGE, Action.RETITLE, "regional")
        sections = sorted({get_section_pattern(record.url, self._indexability.base_path) for record in pages})
        return FixRule(cause, Action.RETITLE, source, " ".join(sections) if len(sections) <= 2 else "")

    def _collect_evidence(self, cause: Cause, pages: list[PageRecord]) -> dict[str, Any]:
        first = pages[0]
        if cause is Cause.BROKEN_CANONICAL:
            return {
                "canonical_error": self._indexability.resolve_canonical(first).error,
                "canonical": first.page.canonical,
            }
        if cause is Cause.UNTRANSLATED:
            return {"languages": sorted(set(map(get_page_language, pages)) - {""})}
        if cause is Cause.JAVASCRIPT:
            rendered_url = next((record.url for record in pages if record.url in self._script_titles), None)
            return {"url": rendered_url, "title": self._script_titles.get(rendered_url or "")}
        heading_count = len({self._indexability.comparator.get_heading(record) for record in pages} - {""})
        has_records = all(map(has_content_record, pages))
        return {"heading_count": heading_count, "has_records": has_records, **self._describe_near_duplicates(pages)}


def _is_extension_of(url: str, parent_url: str) -> bool:
    """Return whether `url` adds path segments or query parameters to `parent_url`."""
    return is_descendant_url(url, parent_url) or url.startswith((parent_url + "?", parent_url + "&"))


def _locate_block(block: Block) -> str:
    """Return the name of the region of a text block, or of the kind of any other block."""
    return (Region(block.region) if block.kind in TEXT_KINDS else BlockKind(block.kind)).name.lower()


def _get_page_number(record: PageRecord) -> int:
    return get_pagination_position(record.url).number
