"""Aggregates the subgroups of all duplicate groups into a few fixes."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from itertools import islice
from typing import Any

from titlecrawl.advice.patterns import find_common_patterns
from titlecrawl.advice.subgroups import Action, Cause, FixRule, Subgroup
from titlecrawl.store.page_results import PageResultStore
from titlecrawl.store.results import EditRow, ResultStore

MAX_SECTION_FIXES_PER_KIND = 4  # with more sections, one site-wide fix replaces theirs
MIN_TEMPLATE_EDIT_COUNT = 5  # fewer edits are editorial work, not a template change
MIN_SECTION_EDIT_RATIO = 0.1  # of a section's pages, for a section fix without a URL pattern
MAX_NAME_COUNT = 12
MIN_PATTERN_EDIT_RATIO = 0.75  # of the pages that a URL pattern matches, for a retitle fix to have it
EDITORIAL_LIST_KIND = "list"


@dataclass(frozen=True, eq=False)
class Fix:
    id: str
    rule: int  # the ID of its rule in the ResultStore
    cause: Cause
    action: Action
    kind: str
    sections: str
    pattern: str | None
    page_count: int  # in its subgroups, including pages without an edit
    group_count: int
    edit_count: int
    example: EditRow
    evidence: dict[str, Any]  # of the example's subgroup
    names: list[str]  # the parameters that it concerns, or the sources of its titles
    is_sample: bool  # its URL pattern was only sampled, so its edits are examples
    may_be_disallowed: bool  # the crawl ignored robots.txt


@dataclass
class _RuleTotals:
    rule_id: int
    subgroup_count: int = 0
    edit_count: int = 0
    names: set[str] = field(default_factory=set)
    is_sample: bool = False


class FixAggregator:
    """Assigns an ID to each rule. Accepted groups are counted separately, since they need no work."""

    def __init__(self, *, obeys_robots: bool) -> None:
        self._obeys_robots = obeys_robots
        self._totals: dict[bool, dict[FixRule, _RuleTotals]] = {False: {}, True: {}}

    def register_subgroup(self, subgroup: Subgroup, *, accepted: bool) -> int:
        totals_by_rule = self._totals[accepted]
        totals = totals_by_rule.setdefault(subgroup.rule, _RuleTotals(sum(map(len, self._totals.values()))))
        totals.subgroup_count += 1
        totals.edit_count += len(subgroup.edits)
        totals.names.update(subgroup.evidence.get("names", ()), subgroup.evidence.get("sources", ()))
        totals.is_sample |= subgroup.evidence.get("is_sample", False)
        return totals.rule_id

    def build_fixes(self, results: ResultStore, page_results: PageResultStore, *, accepted: bool) -> list[Fix]:
        """Return the fixes of the accepted or the other groups, in descending order of page count, samples last."""
        is_template_fix = partial(_is_template_fix, results=results, page_results=page_results)
        totals_by_rule = _merge_rules(
            self._totals[accepted], partial(_map_to_site_wide_rules, is_template_fix=is_template_fix), results
        )
        totals_by_rule = _merge_rules(totals_by_rule, _map_to_editorial_rule, results)
        fixes = [
            _build_fix(rule, totals, results, page_results, self._obeys_robots)
            for rule, totals in totals_by_rule.items()
        ]
        return sorted(fixes, key=lambda fix: (fix.is_sample, -fix.page_count, fix.cause, fix.id))


def _is_template_fix(rule: FixRule, totals: _RuleTotals, results: ResultStore, page_results: PageResultStore) -> bool:
    """Return whether `rule` is a template change. A few duplicate titles in a large section are not."""
    if totals.edit_count < MIN_TEMPLATE_EDIT_COUNT:
        return False
    if rule.action is not Action.RETITLE:
        return True
    section_page_count = sum(page_results.count_in_section(section) for section in rule.sections.split())
    return (
        totals.edit_count >= MIN_SECTION_EDIT_RATIO * section_page_count
        or _find_url_pattern(rule, totals, results, page_results) is not None
    )


def _map_to_site_wide_rules(
    totals_by_rule: dict[FixRule, _RuleTotals], is_template_fix: Callable[[FixRule, _RuleTotals], bool]
) -> dict[FixRule, FixRule]:
    """Map each section rule to its site-wide rule, unless it is one of a few template changes."""
    rules_by_kind = defaultdict(list)
    for rule in sorted(totals_by_rule, key=lambda rule: (-totals_by_rule[rule].edit_count, rule)):
        rules_by_kind[rule._replace(sections="")].append(rule)
    merged: dict[FixRule, FixRule] = {}
    for site_wide_rule, rules in rules_by_kind.items():
        matching_rules = (rule for rule in rules if is_template_fix(rule, totals_by_rule[rule]))
        template_rules = list(islice(matching_rules, MAX_SECTION_FIXES_PER_KIND + 1))
        separate_rules = template_rules if len(template_rules) <= MAX_SECTION_FIXES_PER_KIND else []
        merged |= {rule: site_wide_rule for rule in rules if rule not in separate_rules}
    return merged


def _map_to_editorial_rule(totals_by_rule: dict[FixRule, _RuleTotals]) -> dict[FixRule, FixRule]:
    small_rules = [
        rule
        for rule, totals in totals_by_rule.items()
        if rule[:2] == (Cause.SHARED_TITLE, Action.RETITLE)
        and totals.subgroup_count == 1
        and totals.edit_count < MIN_TEMPLATE_EDIT_COUNT
    ]
    return (
        dict.fromkeys(small_rules, FixRule(Cause.SHARED_TITLE, Action.RETITLE, EDITORIAL_LIST_KIND))
        if len(small_rules) > 1
        else {}
    )


def _merge_rules(
    totals_by_rule: dict[FixRule, _RuleTotals],
    map_rules: Callable[[dict[FixRule, _RuleTotals]], dict[FixRule, FixRule]],
    results: ResultStore,
) -> dict[FixRule, _RuleTotals]:
    target_rules = map_rules(totals_by_rule)
    merged: dict[FixRule, _RuleTotals] = {}
    new_ids = {}
    for rule, totals in totals_by_rule.items():
        merged_totals = merged.setdefault(target_rules.get(rule, rule), _RuleTotals(totals.rule_id))
        merged_totals.subgroup_count += totals.subgroup_count
        merged_totals.edit_count += totals.edit_count
        merged_totals.names |= totals.names
        merged_totals.is_sample |= totals.is_sample
        if merged_totals.rule_id != totals.rule_id:
            new_ids[totals.rule_id] = merged_totals.rule_id
    results.merge_rules(new_ids)
    return merged


def _find_url_pattern(
    rule: FixRule, totals: _RuleTotals, results: ResultStore, page_results: PageResultStore
) -> str | None:
    # A developer may apply the pattern literally, so one that deindexes pages must match no other page.
    max_match_count = int(totals.edit_count / (MIN_PATTERN_EDIT_RATIO if rule.action is Action.RETITLE else 1))
    patterns = find_common_patterns(edit.url for edit in results.iter_edits_for_rule(totals.rule_id))
    return next((pattern for pattern in patterns if not page_results.has_more_matches(pattern, max_match_count)), None)


def _build_fix(
    rule: FixRule, totals: _RuleTotals, results: ResultStore, page_results: PageResultStore, obeys_robots: bool
) -> Fix:
    example, evidence = results.get_example_edit(totals.rule_id)
    return Fix(
        id=sha256(" ".join(rule).encode(errors="replace")).hexdigest()[:12],
        rule=totals.rule_id,
        cause=rule.cause,
        action=rule.action,
        kind=rule.kind,
        sections=rule.sections,
        pattern=_find_url_pattern(rule, totals, results, page_results),
        page_count=results.count_pages_for_rule(totals.rule_id),
        group_count=len(results.list_group_ids_for_rule(totals.rule_id)),
        edit_count=totals.edit_count,
        example=example,
        evidence=evidence,
        names=sorted(totals.names)[:MAX_NAME_COUNT],
        is_sample=totals.is_sample,
        may_be_disallowed=not obeys_robots,
    )
