"""Computes the static overview of report.html: the charts, the unchecked URL counts, and the issues by section."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from os.path import commonprefix
from typing import NamedTuple

from titlecrawl.advice.audit_result import AuditResult
from titlecrawl.audit.checks import CHECKS, TitleCheck
from titlecrawl.report.summary import INTENTIONAL_SKIP_REASONS, describe_unchecked_reason

MAX_SECTION_COUNT = 8
WIDTH_BAR_COUNTS = (5, 9, 6)  # for the titles that are too short, that fit, and that are truncated
HISTOGRAM_OVERFLOW_PIXELS = 240  # the range of the bars for truncated titles
MAX_AFFIX_LENGTH = 100


def count_unchecked_by_reason(audit: AuditResult, counts: Mapping[tuple[str, int | None], int]) -> Counter[str]:
    """Return `counts` of unchecked URLs by the label of their reason, with errors before intentional skips."""
    url_counts: Counter[str] = Counter()
    for (reason, status), count in sorted(counts.items(), key=lambda item: item[0][0] in INTENTIONAL_SKIP_REASONS):
        url_counts[describe_unchecked_reason(audit, reason, status)] += count
    return url_counts


@dataclass
class Rollup:
    """The pages of one section that fail one check."""

    page_count: int = 0
    example: str = ""
    common_prefix: str = ""  # of all their titles
    common_suffix: str = ""

    def add(self, title: str) -> None:
        if not self.page_count:
            self.example = self.common_prefix = self.common_suffix = title
        self.page_count += 1
        if not title.startswith(self.common_prefix):
            self.common_prefix = commonprefix([self.common_prefix, title])
        if not title.endswith(self.common_suffix):
            self.common_suffix = commonprefix([self.common_suffix[::-1], title[::-1]])[::-1]

    @property
    def template(self) -> str:
        """The titles' common prefix and suffix, in whole words, or one example title if they share none."""
        prefix = re.sub(r"\w+$", "", self.common_prefix[:MAX_AFFIX_LENGTH])
        suffix = re.sub(r"^\w+", "", self.common_suffix[-MAX_AFFIX_LENGTH:])
        is_shared = self.common_prefix != self.example and re.search(r"\w", prefix + suffix)
        if is_shared:
            return f"{prefix}…{suffix}"
        return f"such as “{self.example}”" if self.page_count > 1 and self.example else self.example


class Bar(NamedTuple):
    label: str
    value: int
    total: int


class TitleStatistics:
    """Title widths, issues and duplicates of the indexable pages, counted by section."""

    def __init__(self, audit: AuditResult) -> None:
        options = audit.audit_config.options
        self.min_width, self.max_width = options.min_width, options.max_width
        self.section_sizes: Counter[str] = Counter()
        page_counts_by_check: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for section, checks, count in audit.page_results.count_checks():
            self.section_sizes[section] += count
            for name in checks.split():
                page_counts_by_check[name][section] += count
        self.issue_counts = +Counter(
            {check.label: page_counts_by_check.get(check.name, Counter()).total() for check in CHECKS}
        )
        # The key None collects all other sections.
        self._rollups: dict[str, dict[str | None, Rollup]] = {
            name: {section: Rollup() for section in (*_get_largest_sections(sections), None)}
            for name, sections in page_counts_by_check.items()
        }
        self._duplicate_counts = Counter(audit.results.count_members_by_section())
        self._width_counts = Counter(audit.page_results.count_widths())
        for page in audit.page_results.iter_flagged_pages():
            for name in page.checks.split():
                rollups = self._rollups[name]
                rollups.get(page.section, rollups[None]).add(page.title or "")

    def list_check_rollups(self) -> list[tuple[TitleCheck, dict[str | None, Rollup]]]:
        return [
            (check, {section: rollup for section, rollup in self._rollups[check.name].items() if rollup.page_count})
            for check in CHECKS
            if check.name in self._rollups
        ]

    def build_section_bars(self) -> list[Bar]:
        """Return a bar for each of the sections with the most duplicates, or none if there is no duplicate."""
        if not self._duplicate_counts:
            return []
        bars = (Bar(section, self._duplicate_counts[section], size) for section, size in self.section_sizes.items())
        return sorted(bars, key=lambda bar: (-bar.value, -bar.total, bar.label))[:MAX_SECTION_COUNT]

    def build_width_bars(self) -> list[Bar]:
        """Return the histogram of title widths. `min_width` and `max_width` are bin edges, so no bar spans a limit."""
        limits = (0, self.min_width, self.max_width + 1, self.max_width + 1 + HISTOGRAM_OVERFLOW_PIXELS)
        edges = [
            low + (high - low) * index // bar_count
            for low, high, bar_count in zip(limits, limits[1:], WIDTH_BAR_COUNTS, strict=False)
            for index in range(bar_count)
        ]
        title_counts = [0] * len(edges)
        for width_pixels, count in self._width_counts.items():
            title_counts[bisect_right(edges, width_pixels) - 1] += count
        if not any(title_counts):
            return []
        return [
            Bar(f"from {edge} px", count, max(title_counts)) for edge, count in zip(edges, title_counts, strict=True)
        ]


def _get_largest_sections(sections: Counter[str]) -> list[str]:
    """Return the sections that get their own row: the largest with several pages, or the only section."""
    return [
        section
        for section, page_count in sections.most_common(MAX_SECTION_COUNT)
        if page_count > 1 or len(sections) == 1
    ]
