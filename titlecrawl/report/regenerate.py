"""Audits a saved crawl again and rewrites its reports, for `titlecrawl report`."""

import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from titlecrawl.advice.audit_runner import run_audit
from titlecrawl.audit.config import AuditConfig
from titlecrawl.audit.default_baseline import mark_as_approved_baseline
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import Options
from titlecrawl.report import warnings
from titlecrawl.report.console import iter_summary_lines
from titlecrawl.report.files import write_reports
from titlecrawl.report.terminal import write_lines
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.migrations import open_and_migrate
from titlecrawl.store.output_checks import check_outputs
from titlecrawl.store.output_directory import REPORT_FILE_NAME, OutputDirectory
from titlecrawl.store.traffic import import_traffic


def generate_report_from_stored_crawl(output_directory: OutputDirectory, cli_options: Mapping[str, Any]) -> bool:
    """Write the reports and return whether `fail_on` failed. `cli_options` override the crawl's saved options."""
    with closing(open_and_migrate(output_directory.database_path)) as db:
        db.configure_for_report()
        options = _drop_missing_file_options(
            db.load_config().options.reset_crawl_outputs(), cli_options, output_directory.path
        ).with_overrides(cli_options)
        check_outputs(options, output_directory.path)
        audit_config = AuditConfig.from_options(options)
        if options.traffic:
            import_traffic(CrawlStore(db, db.load_config()), options.traffic)
        audit = run_audit(db, audit_config)
        coverage = audit.coverage
        if coverage.cannot_audit or not coverage.page_count:
            raise CannotAudit(
                warnings.format_warning(coverage.primary_interstitial_warning)
                if coverage.primary_interstitial_warning
                else f"The crawl in {output_directory.path} has no pages."
            )
        try:
            write_reports(audit, output_directory.work_path)
        finally:
            write_lines(iter_summary_lines(audit, output_directory.path), sys.stdout)
        if options.save_baseline and not audit.gate.violations:
            mark_as_approved_baseline(db)
        return bool(audit.gate.violations)


def _drop_missing_file_options(options: Options, cli_options: Mapping[str, Any], output_directory: Path) -> Options:
    """Return `options` without a saved `baseline`, `accept` or `new_titles` file that no longer exists.

    A baseline in `output_directory` counts as missing, because this crawl has replaced it.
    """
    for name in ("baseline", "accept", "new_titles"):
        saved_path = getattr(options, name)
        if (
            not saved_path
            or name in cli_options
            or (
                Path(saved_path).exists()
                and output_directory not in (Path(saved_path), _get_report_directory(saved_path))
            )
        ):
            continue
        write_lines([(f"Ignoring {name}={saved_path}: that file no longer exists.", "yellow")], sys.stderr)
        options = options.with_overrides({name: None})
        if name == "baseline" and options.fail_on:  # with no baseline, every group would be new
            options = options.with_overrides(
                {"fail_on": [condition for condition in options.fail_on if condition != "new"]}
            )
    return options


def _get_report_directory(file_path: str) -> Path | None:
    """Return the directory of `file_path` if it is a report.json, otherwise None."""
    return Path(file_path).parent if Path(file_path).name == REPORT_FILE_NAME else None
