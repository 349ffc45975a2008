"""report.json as frozen dataclasses, with a field for each JSON key. The manual documents the keys."""

from dataclasses import dataclass, field, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, get_args, get_origin, get_type_hints

import orjson


@dataclass(frozen=True, slots=True)
class Report:
    format: int
    site: str
    bounds: dict[str, str]
    complete: bool
    failed: str | None
    pages: int
    indexable: int
    # The lists are excluded from the repr, which a failing assertion prints.
    duplicates: list[Group] = field(repr=False)
    fixes: list[Fix] = field(repr=False)
    duplicate_descriptions: list[DuplicateText] = field(repr=False)
    duplicate_h1s: list[DuplicateText] = field(repr=False)
    duplicate_content: list[DuplicateContent] = field(repr=False)
    expected: list[ExpectedDuplicate] = field(repr=False)
    similar: list[SimilarTitles] = field(repr=False)
    issues: list[Issue] = field(repr=False)
    aliases: list[Alias] = field(repr=False)
    unchecked: list[UncheckedUrl] = field(repr=False)
    sitemap_only: list[str] = field(repr=False)
    warnings: list[AuditWarning] = field(repr=False)
    changes: Changes | None = field(repr=False)
    changed_pages: list[ChangedPage] = field(repr=False)
    edit_results: list[EditResult] = field(repr=False)
    page_changes: list[PageChange] = field(repr=False)
    new_titles: list[NewTitle] = field(repr=False)


@dataclass(frozen=True, slots=True)
class Group:
    title: str
    urls: list[str]
    id: str
    cause: str
    evidence: str
    fix: str
    keep: str | None
    keep_reason: str
    accepted: bool
    change: str | None
    fixes: list[str]
    parts: list[Subgroup]
    suggestions: list[Suggestion]
    clicks: int | None
    impressions: int | None


@dataclass(frozen=True, slots=True)
class Subgroup:
    cause: str
    evidence: str
    fix: str
    urls: list[str]
    keep: list[str]


@dataclass(frozen=True, slots=True)
class Suggestion:
    url: str
    h1: str | None
    title: str | None


@dataclass(frozen=True, slots=True)
class Fix:
    id: str
    cause: str
    fix: str
    evidence: str
    groups: list[str]
    pages: int
    action: str
    pattern: str | None
    edits: list[Edit]
    clicks: int | None
    impressions: int | None


@dataclass(frozen=True, slots=True)
class Edit:
    url: str
    to: str | None


@dataclass(frozen=True, slots=True)
class DuplicateText:
    text: str
    urls: list[str]


@dataclass(frozen=True, slots=True)
class DuplicateContent:
    urls: list[str]


@dataclass(frozen=True, slots=True)
class ExpectedDuplicate:
    title: str
    url: str
    reason: str
    evidence: str


@dataclass(frozen=True, slots=True)
class SimilarTitles:
    titles: list[str]
    urls: list[str]
    reason: str


@dataclass(frozen=True, slots=True)
class Issue:
    check: str
    url: str


@dataclass(frozen=True, slots=True)
class Alias:
    url: str
    same_as: str
    rule: str
    verified: bool


@dataclass(frozen=True, slots=True)
class UncheckedUrl:
    url: str
    reason: str
    status: int | None
    found_on: str | None
    detail: str | None
    links: int
    linked_from: list[str]


@dataclass(frozen=True, slots=True)
class AuditWarning:
    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Changes:
    new: list[str]
    fixed: list[str]
    unchanged: list[str]
    not_rechecked: list[str]
    harmed: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ChangedPage:
    url: str
    group: str
    before: str | None
    after: str | None
    change: str
    harm: str | None


@dataclass(frozen=True, slots=True)
class NewTitle:
    url: str
    current_title: str | None
    new_title: str
    width: int
    checks: list[str]
    collides_with: list[str]
    status: str


@dataclass(frozen=True, slots=True)
class EditResult:
    url: str
    action: str
    to: str | None
    status: str
    actual: str | None


@dataclass(frozen=True, slots=True)
class PageChange:
    url: str
    change: str
    before: str | None
    after: str | None


def read_report(path: Path) -> Report:
    report: Report = _convert_to_type(Report, orjson.loads(path.read_bytes()))
    return report


_get_field_types = cache(get_type_hints)


def _convert_to_type(target_type: Any, value: Any) -> Any:
    """Convert the JSON `value` to `target_type`, recursively. Keys with no matching field are ignored."""
    if not isinstance(value, list | dict):
        return value
    if isinstance(target_type, UnionType):  # `T | None`
        return _convert_to_type(get_args(target_type)[0], value)
    if get_origin(target_type) is list:
        return [_convert_to_type(get_args(target_type)[0], item) for item in value]
    if isinstance(target_type, type) and is_dataclass(target_type) and isinstance(value, dict):
        field_types = _get_field_types(target_type)
        return target_type(
            **{name: _convert_to_type(field_types[name], item) for name, item in value.items() if name in field_types}
        )
    return value
