"""Builds the rows of report.json, including their messages. The other formats reuse them."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

import orjson

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.advice.subgroups import Action
from titlecrawl.report import advice_messages
from titlecrawl.report.warnings import format_warning
from titlecrawl.store.results import GroupRow, SubgroupRow

type Row = dict[str, Any]

_EXPECTED_REASON_MESSAGES = {
    "noindex": "The page is noindex.",
    "canonical": "The page is canonicalised to {}",
    "pagination": "The page is a paginated page of {}",
    "hreflang": "The page and {} are reciprocal hreflang alternates.",
}


def iter_group_rows(audit: AuditResult) -> Iterator[Row]:
    """Yield a row for each duplicate group, largest first."""
    return (_build_group_row(audit, group) for group in audit.results.iter_groups())


def iter_fix_rows(audit: AuditResult) -> Iterator[Row]:
    """Yield a row for each fix, in descending order of impressions, then of affected pages."""
    for fix in audit.fixes:
        yield {
            "id": fix.id,
            "cause": fix.cause,
            "fix": advice_messages.format_instruction(fix),
            "evidence": advice_messages.format_fix_evidence(fix),
            "groups": audit.results.list_group_ids_for_rule(fix.rule),
            "pages": fix.page_count,
            "action": fix.action,
            "pattern": fix.pattern,
            **audit.traffic.sum_for_rule(fix.rule)._asdict(),
            "edits": [{"url": edit.url, "to": edit.target} for edit in audit.results.iter_edits_for_rule(fix.rule)],
        }


def iter_expected_rows(audit: AuditResult) -> Iterator[Row]:
    for title, url, reason, related_url in audit.results.iter_expected():
        yield {
            "title": title,
            "url": url,
            "reason": reason,
            "evidence": _EXPECTED_REASON_MESSAGES[reason].format(related_url),
        }


def iter_warning_rows(audit: AuditResult) -> Iterator[Row]:
    return ({"code": warning.code, "message": format_warning(warning)} for warning in audit.warnings)


def _build_group_row(audit: AuditResult, group: GroupRow) -> Row:
    subgroups = audit.results.list_subgroups(group.id)
    first_index_by_rule = {subgroup.rule: index for index, subgroup in reversed(list(enumerate(subgroups)))}
    subgroups_by_rule = groupby(
        sorted(subgroups, key=lambda subgroup: first_index_by_rule[subgroup.rule]), key=lambda subgroup: subgroup.rule
    )
    subgroup_rows = [_build_subgroup_row(audit, list(rule_subgroups)) for _, rule_subgroups in subgroups_by_rule]
    member_urls = [url for _, url in audit.results.iter_group_members(group.id)]
    is_mixed = len(subgroup_rows) > 1 or len(subgroup_rows[0]["keep"]) > 1
    retitled_subgroups = [
        subgroup for subgroup in subgroups if orjson.loads(subgroup.evidence)["action"] == Action.RETITLE
    ]
    return {
        "id": group.id,
        "title": group.title,
        "urls": member_urls,
        **{name: subgroup_rows[0][name] for name in ("cause", "evidence", "fix")},
        "keep": group.keep,
        "keep_reason": group.keep_reason,
        "accepted": bool(group.accepted),
        "change": group.change if audit.changes else None,
        "fixes": [
            audit.fix_by_rule[rule].id
            for rule in sorted(first_index_by_rule, key=first_index_by_rule.__getitem__)
            if not group.accepted
        ],
        **audit.traffic.sum_for_urls(member_urls)._asdict(),
        "parts": subgroup_rows if is_mixed else [],
        "suggestions": [
            {"url": url, "h1": h1, "title": title}
            for subgroup in retitled_subgroups
            for url, h1, title in audit.results.iter_subgroup_headings(subgroup.id)
        ],
    }


def _build_subgroup_row(audit: AuditResult, rule_subgroups: list[SubgroupRow]) -> Row:
    """Merge `rule_subgroups`, which share one fix rule, into one row."""
    first = rule_subgroups[0]
    member_urls, unedited_urls = set(), set()
    for subgroup in rule_subgroups:
        for page in audit.results.iter_subgroup_pages(subgroup.id):
            if page.is_member:
                member_urls.add(page.url)
            if not page.is_edited:
                unedited_urls.add(page.url)
    return {
        "cause": first.cause,
        "evidence": advice_messages.format_evidence(
            first.cause, orjson.loads(first.evidence), audit.site.scope.root_url
        ),
        "fix": advice_messages.format_rule_instruction(audit, first.rule),
        "urls": sorted(member_urls),
        "keep": sorted(unedited_urls),
    }
