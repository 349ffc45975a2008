"""Finalizes a crawl: writes the report and the summary, or records why no report can be written."""

from collections.abc import Iterator

from scrapy.settings import Settings

from titlecrawl.advice.audit_runner import run_audit
from titlecrawl.audit.config import AuditConfig
from titlecrawl.core.errors import CannotAudit
from titlecrawl.crawl.destination import ReportDestination
from titlecrawl.crawl.extensions.feed_export import get_summary_stream
from titlecrawl.crawl.extensions.log import print_lines
from titlecrawl.crawl.frontier.local import Frontier
from titlecrawl.crawl.status import CrawlStatus
from titlecrawl.report import crawl_messages
from titlecrawl.report.console import iter_summary_lines
from titlecrawl.report.files import write_reports
from titlecrawl.report.terminal import Line
from titlecrawl.report.warnings import format_warning
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.database import DiskError
from titlecrawl.store.output_files import REPORT_FILE_NAME


class CrawlFinalizer:
    def __init__(
        self,
        settings: Settings,
        store: CrawlStore,
        frontier: Frontier,
        status: CrawlStatus,
        audit_config: AuditConfig,
        destination: ReportDestination,
    ) -> None:
        self._settings, self._store, self._frontier, self._status = settings, store, frontier, status
        self._audit_config, self._destination = audit_config, destination
        self._initial_page_count = self._store.pages.count
        self._lines: list[Line] = []
        self._should_keep_output = True
        self._is_report_final = False  # whether the crawl finished and report.json was written

    def finalize_crawl(self, *, was_rejected: bool) -> None:
        """Write the report, then keep or roll back the output directory.

        `was_rejected` means that the crawl failed before its first request.
        """
        try:
            self._finalize(was_rejected=was_rejected)
        except CannotAudit as error:
            self._status.replace_error(str(error))
        except (OSError, DiskError) as error:
            directory = self._destination.directory
            self._status.replace_error(
                f"Cannot write the report in {directory and directory.path}: {error}. Is the disk full?"
            )
            self._lines += self._iter_resume_instructions()
        finally:
            self._store.db.close()
            self._replace_previous_crawl()
            self._destination.close() if self._should_keep_output else self._destination.rollback()
            print_lines(self._settings, self._lines, get_summary_stream(self._settings))

    def _finalize(self, *, was_rejected: bool) -> None:
        store, status = self._store, self._status
        has_no_new_pages = store.pages.count == self._initial_page_count
        if self._frontier.has_write_failure:
            self._should_keep_output = bool(store.pages.count)
            self._lines += self._iter_resume_instructions()
        elif was_rejected or (store.config.mode.seeds_from_previous_crawl and status.stop_reason and has_no_new_pages):
            self._abort(status.stop_reason)
        elif not store.pages.count:
            self._abort(status.stop_reason or crawl_messages.describe_empty_crawl(store))
        elif self._frontier.writes_report:
            self._write_report()
        else:
            self._finish_worker()

    def _abort(self, reason: str | None) -> None:
        self._status.record_error(reason)
        self._should_keep_output = False

    def _write_report(self) -> None:
        db, status = self._store.db, self._status
        db.set_metadata("fault", status.error)
        db.finalize()
        audit_result = run_audit(db, self._audit_config)
        coverage = audit_result.coverage
        if coverage.cannot_audit:
            self._abort(
                format_warning(coverage.primary_interstitial_warning)
                if coverage.primary_interstitial_warning
                else crawl_messages.describe_empty_crawl(self._store)
            )
            return
        directory = self._destination.open()
        if db.path is None:
            db.save_as(directory.database_path)
        if audit_result.gate.violations:
            status.mark_gate_failed()
        if failed_row := coverage.first_internal_error_url:
            status.record_error(f"An internal error prevented crawling {failed_row.url}: {failed_row.detail}")
        try:
            write_reports(audit_result, directory.work_path)
        finally:
            self._is_report_final = status.is_finished and (directory.work_path / REPORT_FILE_NAME).exists()
            self._lines += iter_summary_lines(
                audit_result, directory.path if self._is_report_final else directory.work_path
            )
        if not status.is_finished:
            self._lines += self._iter_resume_instructions()

    def _replace_previous_crawl(self) -> None:
        """Commit an overwrite if the crawl finished. Otherwise record an error, as `out` holds the previous result."""
        directory = self._destination.directory
        if not (directory and directory.is_replacing and self._should_keep_output):
            return
        if not self._is_report_final:
            self._status.record_error(f"The crawl did not finish, so {directory.path} keeps its previous crawl.")
            return
        try:
            directory.commit()
        except CannotAudit as error:
            self._status.record_error(str(error))

    def _finish_worker(self) -> None:
        """Add the summary of a Redis worker that does not write the report. An unfinished job fails `fail_on`."""
        options = self._store.config.options
        if self._status.is_finished:
            self._lines.append(crawl_messages.format_job_finished(options.job, self._store.pages.count))
        else:
            self._lines += self._iter_resume_instructions()
            if options.fail_on:
                self._status.mark_gate_failed()
        if not self._status.error:
            self._lines.append(crawl_messages.format_report_command(options.job))

    def _iter_resume_instructions(self) -> Iterator[Line]:
        status, directory = self._status, self._destination.directory
        if status.stop_reason and status.stop_reason != status.error:
            yield status.stop_reason, "yellow"
        if job_name := self._store.config.options.job:
            yield crawl_messages.format_rejoin_instructions(job_name)
        elif directory and self._store.pages.count:
            yield from crawl_messages.format_resume_instructions(directory.path)
