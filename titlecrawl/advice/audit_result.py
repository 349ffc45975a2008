"""The result of an audit, from which every report format is rendered."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from titlecrawl.advice.fixes import Fix
from titlecrawl.advice.redirect_exports import RedirectExport
from titlecrawl.audit.changes import BaselineComparison
from titlecrawl.audit.config import AuditConfig
from titlecrawl.audit.coverage import Coverage
from titlecrawl.audit.gate import Gate
from titlecrawl.audit.new_titles import NewTitleResults
from titlecrawl.audit.pages import iter_similar_titles
from titlecrawl.audit.warning import AuditWarning
from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.site import Site
from titlecrawl.store.edit_results import EditResultStore
from titlecrawl.store.page_changes import PageChangeStore
from titlecrawl.store.page_results import PageResultStore
from titlecrawl.store.results import ResultStore
from titlecrawl.store.traffic import Traffic


@dataclass(frozen=True, kw_only=True)
class AuditResult:
    """The value that `run_audit` returns.

    `results` and `page_results` stream their rows from temporary tables, so that memory does not grow with the site.
    They are readable until the crawl database is closed.
    """

    crawl_config: CrawlConfig
    audit_config: AuditConfig
    site: Site
    is_staging: bool  # the site-wide noindex was ignored
    results: ResultStore
    page_results: PageResultStore
    group_count: int
    duplicate_page_count: int
    accepted_count: int
    fixes: list[Fix]
    fix_by_rule: dict[int, Fix]
    accepted_fix_by_rule: dict[int, Fix]  # for the groups that the `accept` option lists
    redirect_exports: dict[str, RedirectExport]  # for the formats that the `export` option lists
    coverage: Coverage
    changes: BaselineComparison | None  # None without a baseline
    traffic: Traffic
    new_titles: NewTitleResults  # empty without the option
    gate: Gate
    warnings: list[AuditWarning]

    @property
    def edit_results(self) -> EditResultStore | None:
        """The result of each edit of the baseline, or None if the baseline is not a crawl."""
        return self.changes.edit_results if self.changes else None

    @property
    def page_changes(self) -> PageChangeStore | None:
        """The pages that changed since the baseline, or None if it is not a crawl."""
        return self.changes.page_changes if self.changes else None

    def iter_similar_titles(self) -> Iterator[dict[str, Any]]:
        return iter_similar_titles(self.page_results)
