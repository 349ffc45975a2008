"""Packs the lists of an audit for report.html's script. data.js decodes them, and names the columns of each row."""

import gzip
import io
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import batched
from typing import Any, NamedTuple

import orjson

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.audit.checks import CHECKS
from titlecrawl.audit.fields import COMPARED_FIELDS
from titlecrawl.core import urls
from titlecrawl.report import advice_messages, rows, summary
from titlecrawl.report.html import display_text
from titlecrawl.report.html.baseline_rows import iter_baseline_lists
from titlecrawl.report.html.display_text import truncate_optional_text
from titlecrawl.report.html.group_rows import GroupRowBuilder
from titlecrawl.report.html.overview import count_unchecked_by_reason
from titlecrawl.report.html.row_encoder import Row, RowEncoder
from titlecrawl.report.html.url_rules import build_url_rules

MAX_URLS_PER_LIST = 120_000
MAX_COMPRESSED_BYTES = 6_750_000  # 9 MB in base64, which leaves 1 MB for the rest of the file
MAX_DESCRIPTION_LENGTH = 160
BASE64_CHUNK_BYTES = 3 * 2**14  # a multiple of 3, so that only the last chunk is padded
JSON_BATCH_ROW_COUNT = 500
CAPACITY_MARGIN = 0.9  # size is not linear in the URL count, so each retry aims below the limit


class PackedData(NamedTuple):
    gzipped: bytes  # JSON
    is_complete: bool
    totals: Counter[str]  # row count of each list, including omitted rows

    def iter_base64_chunks(self) -> Iterator[str]:
        for offset in range(0, len(self.gzipped), BASE64_CHUNK_BYTES):
            yield b64encode(self.gzipped[offset : offset + BASE64_CHUNK_BYTES]).decode()


def pack_report_data(audit: AuditResult) -> PackedData:
    """Return the audit's lists as gzipped JSON, truncated until they fit in `MAX_COMPRESSED_BYTES`."""
    capacity = MAX_URLS_PER_LIST
    while True:
        encoder = RowEncoder(urls.get_origin(audit.site.scope.start_url), capacity)
        gzipped = _compress_json(_ReportDataBuilder(audit, encoder).iter_sections())
        if len(gzipped) <= MAX_COMPRESSED_BYTES or not capacity:
            return PackedData(gzipped, encoder.is_complete, encoder.totals)
        capacity = int(CAPACITY_MARGIN * min(capacity, encoder.url_count) * MAX_COMPRESSED_BYTES / len(gzipped))


def _compress_json(members: Iterable[tuple[str, Any]]) -> bytes:
    """Return `members` as a gzipped JSON object. A value that is an iterator is streamed as an array."""
    buffer = io.BytesIO()
    with gzip.GzipFile(fileobj=buffer, mode="wb", compresslevel=6, mtime=0) as file:
        for index, (name, value) in enumerate(members):
            file.write(f'{"," if index else "{"}"{name}":'.encode())
            if isinstance(value, Iterator):
                separator = b"["
                for batch in batched(value, JSON_BATCH_ROW_COUNT, strict=False):
                    file.write(separator + orjson.dumps(batch)[1:-1])
                    separator = b","
                file.write(b"]" if separator == b"," else b"[]")
            else:
                file.write(orjson.dumps(value, option=orjson.OPT_NON_STR_KEYS))
        file.write(b"}")
    return buffer.getvalue()


class _ReportDataBuilder:
    def __init__(self, audit: AuditResult, encoder: RowEncoder) -> None:
        self._audit, self._encoder = audit, encoder
        self._groups = GroupRowBuilder(audit, encoder)
        self._unchecked_row_counts: Counter[str] = Counter()  # of unchecked.csv, by the label of the reason

    def iter_sections(self) -> Iterator[tuple[str, Any]]:
        """Yield the name and value of each section. Exhaust each iterator before requesting the next section."""
        audit = self._audit
        expected = ([row["url"], truncate_optional_text(row["evidence"])] for row in rows.iter_expected_rows(audit))
        similar = ((display_text.SIMILARITY_LABELS[row["reason"]], row["urls"]) for row in audit.iter_similar_titles())
        yield "groups", self._groups.iter_group_rows()
        yield "fixes", self._groups.iter_fix_rows()
        yield "edits", self._groups.iter_edit_rows()
        yield "baselineGroups", self._groups.iter_baseline_group_rows()
        yield "changedPages", self._encoder.iter_url_rows("changedPages", self._iter_changed_page_rows())
        for name, baseline_rows in iter_baseline_lists(audit):
            yield name, self._encoder.iter_url_rows(name, baseline_rows)
        yield "unchecked", self._iter_unchecked_rows()
        yield "expected", self._encoder.iter_url_rows("expected", expected)
        yield "aliases", self._iter_alias_rows()
        yield "redirects", self._iter_redirect_rows()
        yield "orphans", self._iter_orphan_rows()
        yield "newTitles", self._iter_new_title_rows()
        yield "similar", self._encoder.iter_url_set_rows("similar", similar)
        for field in COMPARED_FIELDS:
            yield field.key, self._encoder.iter_url_set_rows(field.key, audit.results.iter_field_duplicates(field.name))
        yield "pages", self._iter_page_rows()  # after the other lists, to include every page that they reference
        yield "overflowEdits", self._groups.iter_overflow_edit_rows()
        yield "urls", iter(self._encoder.index_by_url)
        yield "origin", self._encoder.origin
        yield "urlRules", build_url_rules(audit.site)
        yield "isTruncated", not self._encoder.is_complete
        yield "hasFullCoverage", summary.has_full_coverage(audit)
        yield "uncheckedRowCounts", self._unchecked_row_counts
        yield "totals", {**self._encoder.totals, "groups": audit.group_count}
        yield "fields", [field.key for field in COMPARED_FIELDS]
        labels = {
            "causes": advice_messages.CAUSE_LABELS,
            "actions": display_text.ACTION_LABELS,
            "changes": summary.GROUP_CHANGE_LABELS,
        }
        yield "labels", {**labels, "checks": {check.name: check.label for check in CHECKS}}

    def _iter_changed_page_rows(self) -> Iterator[Row]:
        """Yield the pages that left or joined a group, regressions first."""
        changes = self._audit.changes
        for page in sorted(changes.pages if changes else (), key=lambda page: not page.harm):
            yield [
                page.url,
                page.group,
                summary.PAGE_CHANGE_LABELS[page.change],
                truncate_optional_text(page.after),
                summary.REGRESSION_LABELS.get(page.harm or ""),
            ]

    def _iter_unchecked_rows(self) -> Iterator[Row]:
        acquire_row = self._encoder.create_row_limiter(
            count_unchecked_by_reason(self._audit, self._audit.coverage.unchecked_counts)
        )
        for row in self._audit.coverage.iter_unchecked():
            reason = summary.describe_unchecked_reason(self._audit, row.reason, row.status)
            self._unchecked_row_counts[reason] += 1
            if acquire_row(reason):
                yield [
                    self._encoder.get_url_index(row.url),
                    reason,
                    truncate_optional_text(row.detail),
                    row.links,
                    list(map(self._encoder.get_url_index, row.linked_from)),
                ]

    def _iter_alias_rows(self) -> Iterator[Row]:
        for url, same_as, rule, verified in self._encoder.iter_url_rows(
            "aliases", map(list, self._audit.coverage.iter_aliases())
        ):
            yield [url, self._encoder.get_url_index(same_as), truncate_optional_text(rule), verified]

    def _iter_redirect_rows(self) -> Iterator[Row]:
        for url, target in self._encoder.iter_url_rows("redirects", map(list, self._audit.coverage.iter_redirects())):
            yield [url, self._encoder.get_url_index(target)]

    def _iter_orphan_rows(self) -> Iterator[Row]:
        for url, inlink_count, inlinks in self._encoder.iter_url_rows(
            "orphans", map(list, self._audit.coverage.iter_orphans())
        ):
            yield [url, inlink_count, list(map(self._encoder.get_url_index, inlinks))]

    def _iter_new_title_rows(self) -> Iterator[Row]:
        """Yield the results of `new_titles`, violations first."""
        results = (
            result for first in (True, False) for result in self._audit.new_titles if result.is_violation == first
        )
        for url, _, title, width, checks, colliding_urls, status in self._encoder.iter_url_rows(
            "newTitles", map(list, results)
        ):
            url_indexes = list(map(self._encoder.get_url_index, colliding_urls))
            yield [url, truncate_optional_text(title), width, checks, url_indexes, status]

    def _iter_page_rows(self) -> Iterator[Row]:
        audit, referenced_url_count = self._audit, self._encoder.url_count
        counts_by_kind = Counter({"": audit.coverage.page_count - audit.page_results.indexable_count})
        for _, checks, page_count in audit.page_results.count_checks():
            counts_by_kind[checks] += page_count
        acquire_row = self._encoder.create_row_limiter(counts_by_kind)
        for page, group_id in audit.results.iter_pages():
            if self._encoder.is_among_first_urls(page.url, referenced_url_count) or acquire_row(page.checks):
                url_index = self._encoder.get_url_index(page.url)
                row = [
                    url_index,
                    truncate_optional_text(page.title),
                    page.width,
                    page.checks,
                    page.section if page.checks else "",
                ]
                row += [
                    page.non_indexable_reason,
                    page.depth,
                    page.found_on and self._encoder.get_url_index(page.found_on),
                ]
                if group_id:
                    row += [
                        group_id,
                        truncate_optional_text(page.h1),
                        truncate_optional_text(page.description, MAX_DESCRIPTION_LENGTH)
                        if url_index in self._groups.preferred_url_indexes
                        else "",
                    ]
                yield row
