"""Selects the previous crawl that a run is compared with when it names neither `baseline` nor `out`."""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from titlecrawl.audit.baseline import Baseline, is_within_bounds, read_baseline
from titlecrawl.audit.config import CHANGE_CONDITIONS, PAGE_CHANGE_CONDITIONS, select_conditions
from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.errors import CannotAudit
from titlecrawl.store.database import Database, DatabaseError
from titlecrawl.store.output_directory import DATABASE_FILE_NAME, REPORT_FILE_NAME

_APPROVED_METADATA_KEY = "is_approved_baseline"
_DIRECTORY_METADATA_KEY = "relative_directory"


class _PreviousRun(NamedTuple):
    report_path: Path
    started_at: str = ""
    relative_directory: str | None = None
    gates_new_groups: bool = False
    is_approved: bool = False


def record_audited_directory(db: Database, config: CrawlConfig) -> None:
    """Store `folder` relative to the working directory, so that it still matches after the project has moved."""
    if config.options.folder:
        db.set_metadata(_DIRECTORY_METADATA_KEY, os.path.relpath(config.options.folder))


def mark_as_approved_baseline(db: Database) -> None:
    """Record that the user has accepted the groups of this crawl, including its new ones."""
    db.set_metadata(_APPROVED_METADATA_KEY, True)
    db.commit()


def find_default_baseline(site_directory: Path, config: CrawlConfig) -> Path | None:
    """Return the newest crawl in `site_directory` that passed and introduced no group, or that the user approved."""
    selected: Baseline | None = None
    uncompared: list[Baseline] = []  # passed, but had no baseline that could have shown a new group
    for run, baseline in _skip_rejected_changes(_read_comparable_runs(site_directory, config), config):
        if baseline.passed and (run.is_approved or not baseline.groups or baseline.new_group_count == 0):
            selected = baseline
            break
        if baseline.passed and baseline.new_group_count is None:
            uncompared.append(baseline)
        elif run.gates_new_groups and baseline.has_failed_gate and baseline.new_group_count is None:
            # With no baseline the gate rejected all of these groups, and a later ungated run does not overrule it.
            uncompared = [newer for newer in uncompared if newer.groups.keys().isdisjoint(baseline.groups)]
    for newer in reversed(uncompared):
        if selected is None or not _has_new_group(newer, selected):
            selected = newer
    return selected.path.parent if selected else None


def _skip_rejected_changes(
    runs: Iterator[tuple[_PreviousRun, Baseline]], config: CrawlConfig
) -> Iterator[tuple[_PreviousRun, Baseline]]:
    """Yield `runs`, except those that passed only for lack of a `fail_on` condition that an older run failed."""
    conditions = select_conditions(config.options, CHANGE_CONDITIONS)
    changed_runs: list[tuple[_PreviousRun, Baseline]] = []
    for run, baseline in runs:
        if run.is_approved or baseline.change_kinds.isdisjoint(conditions):
            yield from (*changed_runs, (run, baseline))
            changed_runs = []
        elif baseline.has_failed_gate:
            changed_runs = []
        else:
            changed_runs.append((run, baseline))
    yield from changed_runs


def _read_comparable_runs(site_directory: Path, config: CrawlConfig) -> Iterator[tuple[_PreviousRun, Baseline]]:
    """Yield the runs that audited the same directory or site and were no narrower than `config`, newest first."""
    relative_directory = config.options.folder and os.path.relpath(config.options.folder)
    needs_crawl = bool(select_conditions(config.options, PAGE_CHANGE_CONDITIONS))
    runs = map(_read_previous_run, site_directory.glob(f"*/{REPORT_FILE_NAME}"))
    for run in sorted(runs, key=lambda run: (run.started_at, run.report_path), reverse=True):
        if run.relative_directory != relative_directory:
            continue
        try:
            baseline = read_baseline(run.report_path)
        except CannotAudit:
            continue
        if is_within_bounds(config.get_bounds(), baseline.bounds) and (baseline.database_path or not needs_crawl):
            yield run, baseline


def _read_previous_run(report_path: Path) -> _PreviousRun:
    """Read what report.json omits from the crawl.db beside it, in any format. That file may have been deleted."""
    try:
        with closing(Database.open(report_path.with_name(DATABASE_FILE_NAME), read_only=True)) as db:
            config: dict[str, Any] = db.get_metadata("plan", {})
            options = config.get("options", {})
            directory = options.get("folder")
            return _PreviousRun(
                report_path,
                config.get("began", ""),
                directory and db.get_metadata(_DIRECTORY_METADATA_KEY, os.path.relpath(directory)),
                "new" in (options.get("fail_on") or ()),
                db.get_metadata(_APPROVED_METADATA_KEY, False),
            )
    except CannotAudit, DatabaseError:
        return _PreviousRun(report_path)


def _has_new_group(newer: Baseline, older: Baseline) -> bool:
    """Return whether `newer` has a group whose URLs were not all in one group of `older`."""
    older_group_ids = {url: group_id for group_id, group in older.groups.items() for url in group.urls}
    sources = ({older_group_ids.get(url) for url in group.urls} for group in newer.groups.values())
    return any(len(group_ids) > 1 or None in group_ids for group_ids in sources)
