"""Runs the stages of an audit on a crawl database: indexability, checks, coverage, groups, fixes and the gate."""

from collections.abc import Iterator
from itertools import count

import orjson

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.advice.causes import GroupAnalyzer
from titlecrawl.advice.copies import CopyFinder, DeclaredVariantFinder
from titlecrawl.advice.fixes import FixAggregator
from titlecrawl.advice.parameter_variants import ParameterVariantFinder
from titlecrawl.advice.preferred_url import PreferredUrlSelector
from titlecrawl.advice.proofs import Proofs
from titlecrawl.advice.redirect_exports import build_redirect_exports, iter_export_warnings
from titlecrawl.advice.removals import RemovalFinder
from titlecrawl.advice.retitle import RetitlePlanner
from titlecrawl.advice.sampled_variants import SampledVariants
from titlecrawl.advice.subgroups import Action, Subgroup
from titlecrawl.advice.title_proposals import TitleProposer
from titlecrawl.advice.url_variants import UrlVariantFinder
from titlecrawl.audit.changes import BaselineComparison
from titlecrawl.audit.checks import is_placeholder
from titlecrawl.audit.config import CHANGE_CONDITIONS, AcceptedDuplicates, AuditConfig, select_conditions
from titlecrawl.audit.coverage import Coverage
from titlecrawl.audit.coverage.warnings import iter_crawl_warnings
from titlecrawl.audit.duplicate_content import find_duplicate_content
from titlecrawl.audit.fields import CONTENT_FIELD, TEXT_FIELDS
from titlecrawl.audit.gate import Gate
from titlecrawl.audit.groups import TitleGroup, iter_field_groups, iter_title_groups
from titlecrawl.audit.groups.expected import ExpectedDuplicateFinder
from titlecrawl.audit.indexability import Indexability
from titlecrawl.audit.interstitials import find_interstitials
from titlecrawl.audit.links import LinkGraph
from titlecrawl.audit.new_titles import NewTitleResults
from titlecrawl.audit.pages import evaluate_pages
from titlecrawl.audit.similar_titles import SiteName, split_title
from titlecrawl.audit.warning import AuditWarning
from titlecrawl.core.titles import get_match_key
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.database import Database
from titlecrawl.store.page_results import PageResultStore
from titlecrawl.store.probe_results import load_probe_results
from titlecrawl.store.results import ExpectedRow, GroupRow, ResultStore, SubgroupPageRow, SubgroupRow
from titlecrawl.store.traffic import Traffic

_MERGE_ACTIONS = (Action.REDIRECT, Action.CANONICAL)

# In the order in which they are tried.
_MERGE_FINDER_CLASSES = (DeclaredVariantFinder, UrlVariantFinder, ParameterVariantFinder, CopyFinder)


def run_audit(db: Database, audit_config: AuditConfig) -> AuditResult:
    """Audit the crawl in `db`. No request is sent, and only temporary tables are written."""
    crawl, queries, results = CrawlStore(db, db.load_config()), AuditQueries(db), ResultStore(db)
    config = audit_config.map_to_crawl(crawl)
    scope, strict = crawl.site.scope, config.options.strict or []

    interstitials = find_interstitials(crawl, queries)  # first, as it excludes their URLs from `queries`
    indexability = Indexability(crawl, queries, config.get_staging_mode(scope))
    has_turned_noindex = config.should_be_indexable(scope) and indexability.is_noindex_site()
    site_name = indexability.site_name
    page_results = PageResultStore(db, evaluate_pages(queries, indexability, site_name, config.options))
    link_graph = LinkGraph(crawl, queries, page_results)
    coverage = Coverage(crawl, queries, interstitials, page_results, link_graph)
    changes = BaselineComparison(config.baseline, crawl, queries, indexability, coverage) if config.baseline else None

    accepted_duplicates, fix_aggregator = (
        AcceptedDuplicates(config),
        FixAggregator(obeys_robots=crawl.config.options.robots),
    )
    expected_finder = ExpectedDuplicateFinder(crawl, indexability)
    traffic = Traffic(crawl)
    analyzer = _build_group_analyzer(crawl, queries, indexability, link_graph, traffic, results, config, site_name)
    group_writer = _GroupWriter(results, analyzer, fix_aggregator, accepted_duplicates, changes)
    for group in iter_title_groups(queries, expected_finder, strict):
        group_writer.write_group(group)
    _write_field_duplicates(results, queries, indexability, expected_finder, strict, group_writer.merged_page_ids)

    group_count, duplicate_page_count, accepted_count = results.count_groups()
    fixes = fix_aggregator.build_fixes(results, page_results, accepted=False)
    fixes.sort(key=lambda fix: -(traffic.sum_for_rule(fix.rule).impressions or 0))
    accepted_fixes = fix_aggregator.build_fixes(results, page_results, accepted=True)
    if changes:
        changes.finish(results)

    new_titles = NewTitleResults(config.new_titles, crawl, results, config.options)
    warnings = list(iter_crawl_warnings(crawl, queries, coverage))
    if has_turned_noindex:
        warnings.append(AuditWarning("site_noindex", {}))
    if not indexability.honors_noindex:
        warnings.append(AuditWarning("staging_noindex", {"is_explicit": config.options.staging == "true"}))
    warnings += _iter_comparison_warnings(config, coverage, changes, accepted_duplicates)
    redirect_exports = build_redirect_exports(config.options.export or (), crawl.site, results, fixes)
    warnings += iter_export_warnings(redirect_exports)

    return AuditResult(
        crawl_config=crawl.config,
        audit_config=config,
        site=crawl.site,
        is_staging=not indexability.honors_noindex,
        results=results,
        page_results=page_results,
        group_count=group_count,
        duplicate_page_count=duplicate_page_count,
        accepted_count=accepted_count,
        fixes=fixes,
        fix_by_rule={fix.rule: fix for fix in fixes},
        accepted_fix_by_rule={fix.rule: fix for fix in accepted_fixes},
        redirect_exports=redirect_exports,
        coverage=coverage,
        changes=changes,
        traffic=traffic,
        new_titles=new_titles,
        gate=Gate(config, coverage, page_results, results, new_titles, changes, has_turned_noindex=has_turned_noindex),
        warnings=warnings,
    )


def _build_group_analyzer(
    crawl: CrawlStore,
    queries: AuditQueries,
    indexability: Indexability,
    link_graph: LinkGraph,
    traffic: Traffic,
    results: ResultStore,
    config: AuditConfig,
    site_name: SiteName,
) -> GroupAnalyzer:
    pages, scope, comparator = crawl.pages, crawl.site.scope, indexability.comparator
    probe_results = load_probe_results(crawl.db)
    start_page = pages.find_by_url(scope.start_url) if crawl.config.mode.has_start_page else None
    home_url = start_page.url if start_page else scope.root_url
    url_selector = PreferredUrlSelector(queries, indexability, link_graph, traffic, home_url)
    if not site_name.name:
        site_name = _infer_site_name((start_page and start_page.page.title) or "")
    proposer = TitleProposer(crawl, queries, results, config, site_name, comparator.sample)
    proofs = Proofs(pages, comparator, probe_results)
    return GroupAnalyzer(
        RemovalFinder(pages, proofs, home_url, indexability.base_path),
        [finder_class(pages, indexability, proofs, url_selector) for finder_class in _MERGE_FINDER_CLASSES],
        RetitlePlanner(indexability, url_selector, proposer, probe_results),
        url_selector,
        SampledVariants(queries),
        config.options.strict or [],
    )


def _infer_site_name(home_title: str) -> SiteName:
    """Return `home_title` as the site name, unless it is a placeholder or has several segments.

    It is the only source of the name on a site where nearly all pages have the home page's title.
    """
    if not home_title or is_placeholder(get_match_key(home_title)) or len(split_title(home_title)) > 1:
        return SiteName()
    return SiteName(home_title, " | ")


class _GroupWriter:
    """Analyzes each title group, and writes it to `results` with its subgroups and edits."""

    def __init__(
        self,
        results: ResultStore,
        analyzer: GroupAnalyzer,
        fix_aggregator: FixAggregator,
        accepted_duplicates: AcceptedDuplicates,
        changes: BaselineComparison | None,
    ) -> None:
        self._results, self._analyzer, self._fix_aggregator = results, analyzer, fix_aggregator
        self._accepted_duplicates, self._changes = accepted_duplicates, changes
        self._subgroup_ids = count()
        self.merged_page_ids: set[int] = set()  # the pages that get a redirect or a canonical

    def write_group(self, group: TitleGroup) -> None:
        self._results.add_expected(
            ExpectedRow(record.page.title or "", record.url, reason, related_url)
            for record, reason, related_url in group.expected
        )
        if len(group.members) > 1:
            self._write_duplicates(group)

    def _write_duplicates(self, group: TitleGroup) -> None:
        subgroups, preferred = self._analyzer.analyze(group)
        title = (preferred.record if preferred else group.members[0]).page.title or ""
        is_accepted = self._accepted_duplicates.is_accepted(group.key, (record.url for record in group.members))
        change = self._changes.record_group(group.id, title, group.members) if self._changes else "new"
        subgroup_rows = [self._build_subgroup_row(group.id, item, is_accepted=is_accepted) for item in subgroups]
        member_ids = {record.id for record in group.members}
        page_rows = (
            page_row
            for row, subgroup in zip(subgroup_rows, subgroups, strict=True)
            for page_row in _iter_subgroup_page_rows(row.id, subgroup, member_ids)
        )
        preferred_url, reason = (preferred.record.url, preferred.reason) if preferred else (None, "none")
        group_row = GroupRow(group.id, title, len(group.members), preferred_url, reason, is_accepted, change)
        self._results.add_group(group_row, subgroup_rows, page_rows, member_ids)
        for subgroup in subgroups:
            if subgroup.rule.action in _MERGE_ACTIONS:
                self.merged_page_ids.update(record.id for record, _ in subgroup.edits)

    def _build_subgroup_row(self, group_id: str, subgroup: Subgroup, *, is_accepted: bool) -> SubgroupRow:
        rule = subgroup.rule
        evidence = orjson.dumps({"kind": rule.kind, "action": rule.action, **subgroup.evidence}).decode()
        rule_id = self._fix_aggregator.register_subgroup(subgroup, accepted=is_accepted)
        return SubgroupRow(next(self._subgroup_ids), group_id, rule.cause, evidence, rule_id)


def _iter_subgroup_page_rows(subgroup_id: int, subgroup: Subgroup, member_ids: set[int]) -> Iterator[SubgroupPageRow]:
    for record, target in subgroup.edits:
        yield SubgroupPageRow(subgroup_id, record.id, record.url, record.id in member_ids, True, target)
    for record in subgroup.unedited_pages:
        yield SubgroupPageRow(subgroup_id, record.id, record.url, True, False, None)


def _write_field_duplicates(
    results: ResultStore,
    queries: AuditQueries,
    indexability: Indexability,
    expected_finder: ExpectedDuplicateFinder,
    strict: list[str],
    merged_page_ids: set[int],
) -> None:
    """Write the duplicates of the fields other than the title, excluding the pages of `merged_page_ids`."""
    for field in TEXT_FIELDS:
        for index, pages in enumerate(iter_field_groups(field, queries, expected_finder, strict, merged_page_ids)):
            results.add_field_duplicate(field.name, index, pages)
    for index, cluster in enumerate(find_duplicate_content(indexability, merged_page_ids)):
        titles_and_urls = ((record.page.title or "", record.url) for record in cluster)
        results.add_field_duplicate(CONTENT_FIELD.name, index, titles_and_urls)


def _iter_comparison_warnings(
    config: AuditConfig, coverage: Coverage, changes: BaselineComparison | None, accepted_duplicates: AcceptedDuplicates
) -> Iterator[AuditWarning]:
    """Yield the warnings from comparing the crawl with the `baseline` and `accept` files."""
    if config.baseline and coverage.has_too_few_pages(config.baseline):
        yield AuditWarning(
            "few_pages", {"page_count": coverage.page_count, "baseline_page_count": config.baseline.page_count}
        )
    if not config.baseline and (conditions := select_conditions(config.options, CHANGE_CONDITIONS)):
        yield AuditWarning("no_baseline", {"conditions": ",".join(conditions)})
    if changes and (regressions := [page for page in changes.pages if page.harm]):
        first = regressions[0]
        yield AuditWarning(
            "harm", {"page_count": len(regressions), "url": first.url, "change": first.change, "regression": first.harm}
        )
    if coverage.is_complete and (unmatched_lines := accepted_duplicates.get_unmatched_lines()):
        yield AuditWarning("stale_accept", {"titles": unmatched_lines})
