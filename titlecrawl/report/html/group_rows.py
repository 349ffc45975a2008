"""Builds the rows of duplicate groups, fixes and edits for report.html."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.report import advice_messages, rows, summary
from titlecrawl.report.html import display_text
from titlecrawl.report.html.display_text import truncate_optional_text
from titlecrawl.report.html.row_encoder import Row, RowEncoder, compute_row_quota
from titlecrawl.store.results import EditRow
from titlecrawl.store.traffic import TrafficCounts

MAX_MESSAGE_LENGTH = 600


class GroupRowBuilder:
    def __init__(self, audit: AuditResult, encoder: RowEncoder) -> None:
        self._audit, self._encoder = audit, encoder
        self.preferred_url_indexes: set[int] = set()  # filled by iter_group_rows
        self._edit_quota = compute_row_quota([fix.edit_count for fix in audit.fixes], encoder.capacity)
        # Groups show the instruction without its example, which may belong to another group.
        fixes = (*audit.fixes, *audit.accepted_fix_by_rule.values())
        self._change_by_instruction = {
            advice_messages.format_instruction(fix): truncate_optional_text(
                advice_messages.describe_change(fix), MAX_MESSAGE_LENGTH
            )
            for fix in fixes
        }

    def iter_group_rows(self) -> Iterator[Row]:
        audit, capacity = self._audit, self._encoder.capacity
        quota = compute_row_quota([group.size for group in audit.results.iter_groups()], capacity)
        for group in rows.iter_group_rows(audit):
            if capacity <= 0:
                self._encoder.mark_truncated()
                return
            url_indexes, preferred_index = (
                self._encoder.get_url_indexes(group["urls"], quota),
                self._encoder.get_url_index(group["keep"]) if group["keep"] else None,
            )
            capacity -= len(url_indexes)
            if preferred_index is not None:
                self.preferred_url_indexes.add(preferred_index)
            truncated_title = display_text.format_as_search_result(group["title"], audit.audit_config.options.max_width)
            yield [
                *(
                    group["id"],
                    truncate_optional_text(group["title"]),
                    None if truncated_title == group["title"] else truncate_optional_text(truncated_title),
                ),
                *(
                    len(group["urls"]),
                    url_indexes,
                    preferred_index,
                    group["cause"],
                    group["accepted"],
                    group["change"],
                    group["fixes"],
                ),
                [self._build_subgroup_row(subgroup, quota) for subgroup in group["parts"] or [group]],
                summary.format_traffic(TrafficCounts(group["clicks"], group["impressions"])),
            ]

    def _build_subgroup_row(self, subgroup: dict[str, Any], quota: int) -> Row:
        """Return the row for `subgroup`. If that is a whole group, its URLs are not listed again."""
        is_group = "id" in subgroup
        url_indexes = None if is_group else self._encoder.get_url_indexes(subgroup["urls"], quota)
        return [
            subgroup["cause"],
            truncate_optional_text(subgroup["evidence"], MAX_MESSAGE_LENGTH),
            self._change_by_instruction[subgroup["fix"]],
            len(subgroup["urls"]),
            url_indexes,
        ]

    def iter_fix_rows(self) -> Iterator[Row]:
        for fix in self._audit.fixes:
            yield [
                fix.id,
                fix.action,
                self._change_by_instruction[advice_messages.format_instruction(fix)],
                fix.edit_count,
            ]

    def iter_edit_rows(self) -> Iterator[Row]:
        """Yield the edits of each fix, up to its quota."""
        for fix_index, fix in enumerate(self._audit.fixes):
            for edit in self._encoder.limit_items(self._audit.results.iter_edits_for_rule(fix.rule), self._edit_quota):
                yield self._build_edit_row(fix_index, edit)

    def iter_overflow_edit_rows(self) -> Iterator[Row]:
        """Yield the edits beyond the quota whose URL is in the report, so that no page appears without its edit."""
        url_count = self._encoder.url_count
        for fix_index, fix in enumerate(self._audit.fixes):
            if fix.edit_count > self._edit_quota:
                for edit in islice(self._audit.results.iter_edits_for_rule(fix.rule), self._edit_quota, None):
                    if self._encoder.is_among_first_urls(edit.url, url_count):
                        yield self._build_edit_row(fix_index, edit)

    def _build_edit_row(self, fix_index: int, edit: EditRow) -> Row:
        is_target_url = self._audit.fixes[fix_index].action != "retitle"
        url_index = self._encoder.get_url_index(edit.url)
        return [
            fix_index,
            url_index,
            self._encoder.get_url_index(edit.target) if edit.target and is_target_url else edit.target,
        ]

    def iter_baseline_group_rows(self) -> Iterator[Row]:
        """Yield the baseline's groups that have regressed or are not in this audit."""
        changes, baseline = self._audit.changes, self._audit.audit_config.baseline
        if changes and baseline:
            removed_changes = ("harmed", "fixed", "not_rechecked")
            removed_groups = [
                (group_id, change) for change in removed_changes for group_id in changes.groups.get(change, {})
            ]
            quota = compute_row_quota(
                [len(baseline.groups[group_id].urls) for group_id, _ in removed_groups], self._encoder.capacity
            )
            for group_id, change in self._encoder.limit_items(removed_groups, self._encoder.capacity // 2):
                group = baseline.groups[group_id]
                translated_urls = (baseline.translate_url(url, self._audit.site.scope) for url in group.urls)
                yield [
                    group_id,
                    truncate_optional_text(group.title),
                    change,
                    len(group.urls),
                    self._encoder.get_url_indexes(translated_urls, quota),
                ]
