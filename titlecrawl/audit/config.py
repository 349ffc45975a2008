"""The configuration of an audit: its options, its baseline and the accepted duplicates."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, Self

from titlecrawl.audit.baseline import Baseline, read_baseline
from titlecrawl.audit.checks import CHECKS
from titlecrawl.audit.fields import COMPARED_FIELDS
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.input_files import read_accepted_titles
from titlecrawl.core.new_titles_file import NewTitleRow, read_new_titles
from titlecrawl.core.options import Options
from titlecrawl.core.urls.scope import Scope, matches_url
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.page_changes import ChangeKind

PAGE_CHANGE_CONDITIONS = (ChangeKind.TITLE_CHANGED, ChangeKind.DEINDEXED)  # they need a baseline that is a crawl
CHANGE_CONDITIONS = ("regressions", *PAGE_CHANGE_CONDITIONS)


class AuditConfig(NamedTuple):
    options: Options
    baseline: Baseline | None
    accepted_titles: dict[str, set[str]]  # each line of the accept file, and the match keys that it may denote
    new_titles: list[NewTitleRow]

    @classmethod
    def from_options(cls, options: Options) -> Self:
        check_names = [check.name for check in CHECKS]
        _validate_choices("ignore_checks", options.ignore_checks, check_names)
        _validate_choices(
            "fail_on",
            options.fail_on,
            [
                "duplicates",
                "new",
                "new_titles",
                *CHANGE_CONDITIONS,
                *(field.key for field in COMPARED_FIELDS),
                *check_names,
            ],
        )
        if conflicts := sorted(set(options.fail_on or ()) & set(options.ignore_checks or ())):
            raise CannotAudit(f"The check {conflicts[0]} is in both fail_on and ignore_checks.")
        if "new_titles" in (options.fail_on or ()) and not options.new_titles:
            raise CannotAudit("fail_on=new_titles needs the option new_titles.")
        if options.min_width > options.max_width:
            raise CannotAudit(f"min_width ({options.min_width}) is over max_width ({options.max_width}).")
        is_first_baseline = options.updates_baseline and not Path(options.baseline or "").exists()
        baseline = read_baseline(options.baseline) if options.baseline and not is_first_baseline else None
        if baseline and not baseline.database_path and (names := select_conditions(options, PAGE_CHANGE_CONDITIONS)):
            raise CannotAudit(
                f"fail_on={names[0]} compares every page, but the baseline {baseline.path} has only duplicate groups."
                " Set baseline to an output directory that has its crawl.db."
            )
        return cls(
            options,
            baseline,
            read_accepted_titles(options.accept) if options.accept else {},
            read_new_titles(options.new_titles) if options.new_titles else [],
        )

    def map_to_crawl(self, crawl: CrawlStore) -> Self:
        """Return a copy whose baseline maps its URLs to those of `crawl`."""
        return self._replace(baseline=self.baseline and self.baseline.map_to_crawl(crawl))

    def should_be_indexable(self, scope: Scope) -> bool:
        """Return whether the baseline shows the site in `scope` as indexable, and `staging` is not true."""
        return self.options.staging != "true" and self.baseline is not None and self.baseline.is_indexable_site(scope)

    def get_staging_mode(self, scope: Scope) -> str:
        """Return the `staging` option, or "false" for a site that should be indexable."""
        return "false" if self.should_be_indexable(scope) else self.options.staging


class AcceptedDuplicates:
    """Matches groups against the options `accept` and `accept_urls`."""

    def __init__(self, config: AuditConfig) -> None:
        self._keys_by_line = config.accepted_titles
        self._keys = {key for keys in self._keys_by_line.values() for key in keys}
        self._url_pattern = re.compile(config.options.accept_urls) if config.options.accept_urls else None
        self._matched_keys: set[str] = set()

    def is_accepted(self, title_key: str, page_urls: Iterable[str]) -> bool:
        """Return whether `accept` lists `title_key`, or `accept_urls` matches all but at most one of `page_urls`."""
        if title_key in self._keys:
            self._matched_keys.add(title_key)
            return True
        return self._url_pattern is not None and sum(not matches_url(self._url_pattern, url) for url in page_urls) <= 1

    def get_unmatched_lines(self) -> list[str]:
        """Return the lines of the `accept` file that no call of `is_accepted` has matched."""
        return [line for line, keys in self._keys_by_line.items() if keys.isdisjoint(self._matched_keys)]


def select_conditions(options: Options, conditions: Sequence[str]) -> list[str]:
    """Return those of `conditions` that `fail_on` lists."""
    return [name for name in options.fail_on or () if name in conditions]


def _validate_choices(option: str, names: list[str] | None, allowed: Sequence[str]) -> None:
    for name in names or ():
        if name not in allowed:
            raise CannotAudit(f"The option {option} must be a list of {', '.join(allowed)}, not {name!r}.")
