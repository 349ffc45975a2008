"""Reads the baseline: a previous report that a crawl is compared with."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

from titlecrawl.core import urls
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.staging import is_staging
from titlecrawl.core.text import decode_text
from titlecrawl.core.urls.scope import Scope
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.output_directory import DATABASE_FILE_NAME, REPORT_FILE_NAME

REPORT_FORMAT = 3
MAX_ALIGNMENT_URL_COUNT = 500  # the sample from which `map_to_crawl` chooses the base paths

_DISQUALIFYING_WARNINGS = frozenset(("few_pages", "site_noindex"))


class BaselineGroup(NamedTuple):
    title: str
    urls: list[str]
    preferred_url: str | None


class BaselineEdit(NamedTuple):
    url: str
    action: str
    target: str | None  # a URL, or the new title


class BasePaths(NamedTuple):
    """A path prefix of the baseline's URLs, and the prefix that replaces it in the current crawl."""

    baseline: str = "/"
    current: str = "/"


class Baseline(NamedTuple):
    path: Path
    site: str
    bounds: dict[str, str]  # see CrawlConfig.get_bounds
    page_count: int
    passed: bool  # it was complete, passed `fail_on`, and has no warning in _DISQUALIFYING_WARNINGS
    groups: dict[str, BaselineGroup]
    has_failed_gate: bool = False
    new_group_count: int | None = None  # None if it had no baseline of its own
    was_indexable: bool = False
    is_complete: bool = False
    edits: Sequence[BaselineEdit] = ()  # a saved baseline and a report of format 1 have none
    change_kinds: frozenset[str] = frozenset()  # of its own page changes, with "regressions" if it had any
    base_paths: BasePaths = BasePaths()  # set by `map_to_crawl`

    @property
    def database_path(self) -> Path | None:
        """The crawl.db beside the report, or None if the baseline is not a crawl."""
        path = self.path.with_name(DATABASE_FILE_NAME)
        return path if self.path.name == REPORT_FILE_NAME and path.is_file() else None

    def map_to_crawl(self, crawl: CrawlStore) -> Self:
        """Return a copy with the `base_paths` under which `crawl` has the most of this baseline's duplicates.

        A root such as /docs/ may be where the site is served, or a section of it, and only the URLs tell which.
        """
        scope = crawl.site.scope
        baseline_path = urls.strip_origin(self.site)
        rebased = BasePaths(baseline_path, urls.strip_origin(scope.root_url))
        are_directories = crawl.config.mode.has_base_path and "folder" in self.bounds
        is_preview = not scope.has_host(self.site) and rebased.current != "/"
        candidates = [rebased, BasePaths()] if are_directories or is_preview else [BasePaths(), rebased]
        candidates.append(BasePaths(baseline_path, urls.strip_origin(urls.get_directory_url(scope.start_url))))
        sample = list(islice((url for group in self.groups.values() for url in group.urls), MAX_ALIGNMENT_URL_COUNT))
        return max(
            (self._replace(base_paths=base_paths) for base_paths in dict.fromkeys(candidates)),
            key=lambda candidate: sum(
                crawl.pages.find_by_url(candidate.translate_url(url, scope)) is not None for url in sample
            ),
        )

    def is_much_larger_than(self, page_count: int) -> bool:
        """Return whether `page_count` is under half of this baseline's."""
        return 2 * page_count < self.page_count

    def is_indexable_site(self, scope: Scope) -> bool:
        """Return whether this baseline shows the site in `scope` as indexable, and not its production site."""
        return self.was_indexable and scope.has_host(self.site) and self.base_paths.baseline == self.base_paths.current

    def translate_url(self, url: str, scope: Scope) -> str:
        """Return the URL that the baseline's `url` has under this crawl's scheme, host and base path."""
        return _replace_base_url(url, urls.get_origin(self.site), self._get_current_origin(scope), *self.base_paths)

    def restore_url(self, url: str, scope: Scope) -> str:
        """Return the URL that this crawl's `url` has in the baseline. It is the inverse of `translate_url`."""
        return _replace_base_url(
            url, self._get_current_origin(scope), urls.get_origin(self.site), *self.base_paths[::-1]
        )

    def _get_current_origin(self, scope: Scope) -> str:
        """Return the origin that replaces the baseline's. One that the scope includes as another host is kept."""
        is_other_host = urls.get_site_key(self.site) != urls.get_site_key(scope.start_url)
        return urls.get_origin(self.site if is_other_host and scope.has_host(self.site) else scope.start_url)

    def get_group_urls(self, scope: Scope, group_id: str) -> list[str]:
        return [self.translate_url(url, scope) for url in self.groups[group_id].urls]

    def iter_edits(self, scope: Scope) -> Iterator[BaselineEdit]:
        """Yield the edits that the baseline advised, with the URLs of this crawl."""
        for url, action, target in self.edits:
            has_target_url = action != "retitle"
            translated_target = self.translate_url(target, scope) if target and has_target_url else target
            yield BaselineEdit(self.translate_url(url, scope), action, translated_target)


def read_baseline(location: str | Path) -> Baseline:
    """Read the report or saved baseline at `location`, which may be an output directory."""
    path = Path(location, REPORT_FILE_NAME) if Path(location).is_dir() else Path(location)
    try:
        report = json.loads(decode_text(path.read_bytes()), object_hook=_extract_compared_fields)
        if report["format"] > REPORT_FORMAT:
            raise CannotAudit(f"{path} has format {report['format']}, from a newer titlecrawl. Upgrade titlecrawl.")
        has_failed_gate, changes = bool(report.get("failed")), report.get("changes")
        passed = (
            report["complete"]
            and not has_failed_gate
            and _DISQUALIFYING_WARNINGS.isdisjoint(report.get("warnings", ()))
        )
        site = urls.resolve_url(report["site"]) or ""
        groups = dict(report["duplicates"])
        if not (site and all(urls.resolve_url(url) for group in groups.values() for url in group.urls)):
            raise ValueError
        return Baseline(
            path,
            site,
            report.get("bounds") or {},
            int(report["pages"]),
            passed,
            groups,
            has_failed_gate,
            len(changes["new"]) if changes else None,
            _is_indexable_report(report),
            bool(report["complete"]),
            [edit for edits in report.get("fixes", ()) for edit in edits or ()],
            frozenset(
                [*report.get("page_changes", ()), *(["regressions"] if changes and changes.get("harmed") else [])]
            ),
        )
    except OSError as error:
        raise CannotAudit(f"Cannot read the baseline {path}: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise CannotAudit(f"The baseline {path} is not a titlecrawl report: line {error.lineno} is not JSON.") from None
    except ValueError, KeyError, TypeError, AttributeError:
        raise CannotAudit(f"The baseline {path} is not a titlecrawl report or a saved baseline.") from None


def is_within_bounds(inner: dict[str, str], outer: dict[str, str]) -> bool:
    """Return whether a crawl with the bounds `outer` is no narrower than one with `inner`."""
    return all(
        urls.get_site_key(value) == urls.get_site_key(inner[name])
        if name == "origin" and name in inner
        else inner.get(name) == value
        for name, value in outer.items()
    )


def _replace_base_url(url: str, old_origin: str, new_origin: str, old_path: str, new_path: str) -> str:
    """Replace the origin and the path prefix of `url`. On another host, such as a subdomain, replace the scheme."""
    if not url.startswith(old_origin + "/"):
        old_scheme, new_scheme = old_origin.partition("//")[0], new_origin.partition("//")[0]
        return new_scheme + url.removeprefix(old_scheme) if url.startswith(old_scheme) else url
    path = urls.strip_origin(url)
    return new_origin + (new_path + path.removeprefix(old_path) if path.startswith(old_path) else path)


def _is_indexable_report(report: dict[str, Any]) -> bool:
    """Return whether the report shows an indexable site.

    A saved baseline of format 2 has no `indexable` count. Its groups are the evidence, as noindex pages form none.
    """
    page_count = int(report["pages"])
    indexable_count = int(report.get("indexable", page_count if report["format"] == 1 or report["duplicates"] else 0))
    was_staging = "staging_noindex" in report.get("warnings", ())
    return not (was_staging or is_staging(page_count, page_count - indexable_count))


def _extract_compared_fields(row: dict[str, Any]) -> Any:
    """Reduce the JSON object `row` to what a comparison needs, as a report can hold millions of rows."""
    if "id" in row and "urls" in row:
        has_preferred_url = row.get("cause") != "soft_404" and row.get("keep_reason") != "none"
        return row["id"], BaselineGroup(
            row["title"].strip(), row["urls"], row.get("keep") if has_preferred_url else None
        )
    if "to" in row:
        return row["url"], row["to"]
    if "edits" in row:
        return [BaselineEdit(url, row["action"], target) for url, target in row["edits"]]
    if "format" in row or "origin" in row or "not_rechecked" in row:
        return row
    return row.get("code") or row.get("change")
