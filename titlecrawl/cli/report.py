"""`titlecrawl report`: audits a saved crawl again, from an output directory or from Redis."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from titlecrawl.cli.arguments import DISTRIBUTED_CRAWL_OPTIONS
from titlecrawl.core import urls
from titlecrawl.core.config_file import merge_config_file
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.options import AUDIT_OPTIONS, parse_options
from titlecrawl.report.regenerate import generate_report_from_stored_crawl
from titlecrawl.store.database import DatabaseError
from titlecrawl.store.output_directory import OutputDirectory
from titlecrawl.store.output_files import CRAWL_FILE_NAMES, REPORT_FILE_NAME
from titlecrawl.store.probe_results import has_probe_results


def run_report(directory_path: str | None, arguments: Mapping[str, Any]) -> bool:
    """Regenerate the report, and return whether a `fail_on` condition was met."""
    options = parse_options(arguments)
    distributed_options = options.keys() & DISTRIBUTED_CRAWL_OPTIONS
    if bool(directory_path) == bool(distributed_options) or (
        distributed_options and not distributed_options >= {"redis", "job"}
    ):
        raise CannotAudit("Specify either an output directory, or --redis, --job and --out.")
    audit_options = {name: value for name, value in merge_config_file(options).items() if name in AUDIT_OPTIONS}
    try:
        return (
            _report_saved_crawl(Path(directory_path).absolute(), audit_options)
            if directory_path
            else _report_distributed_crawl(options, audit_options)
        )
    except (OSError, DatabaseError) as error:
        source = directory_path or options.get("out") or options["job"]
        raise CannotAudit(f"Cannot generate the report for {source}: {error}.") from None


def _report_saved_crawl(path: Path, audit_options: Mapping[str, Any]) -> bool:
    directory = OutputDirectory(path.parent if path.name in CRAWL_FILE_NAMES else path)
    try:
        return generate_report_from_stored_crawl(directory, audit_options)
    finally:
        directory.release_lock()


def _report_distributed_crawl(options: Mapping[str, Any], audit_options: Mapping[str, Any]) -> bool:
    import asyncio

    from titlecrawl.crawl.frontier.distributed import replay_job  # imported here to avoid loading Redis otherwise

    overwrite = options.get("overwrite", False)
    if "out" in options:
        OutputDirectory.validate(options["out"], overwrite=overwrite)
    with closing(asyncio.run(replay_job(options["redis"], options["job"]))) as db:
        host = urls.get_hostname(db.load_config().start_urls[0])
        directory = OutputDirectory.create_for_crawl(options.get("out"), host, options["job"], overwrite=overwrite)
        try:
            if directory.is_replacing and not has_probe_results(db):  # the last worker saves them when the job ends
                raise CannotAudit(f"The job has not finished, so it cannot replace the crawl in {directory.path}.")
            db.save_as(directory.database_path)
            return generate_report_from_stored_crawl(directory, audit_options)
        finally:
            directory.commit() if (directory.work_path / REPORT_FILE_NAME).exists() else directory.rollback()
            directory.release_lock()
