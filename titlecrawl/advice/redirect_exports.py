"""Selects the `redirect` edits that each requested redirect file can express."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from titlecrawl.advice.fixes import Fix
from titlecrawl.advice.subgroups import Action
from titlecrawl.audit.warning import AuditWarning
from titlecrawl.core import urls
from titlecrawl.core.redaction import disable_placeholders
from titlecrawl.core.redirects.netlify import NETLIFY
from titlecrawl.core.redirects.redirect import MatchKey, Redirect, RedirectFormat, UnsupportedRedirectError
from titlecrawl.core.redirects.servers import APACHE, NGINX
from titlecrawl.core.redirects.wordpress import WORDPRESS
from titlecrawl.core.site import Site
from titlecrawl.store.results import ResultStore

REDIRECT_FORMATS = {"nginx": NGINX, "apache": APACHE, "netlify": NETLIFY, "wordpress": WORDPRESS}

_PRINTABLE_ASCII_PATTERN = re.compile(r"[!-~]+")


class RedirectExport(NamedTuple):
    format: RedirectFormat
    redirects: list[Redirect]
    omission_reasons: dict[str, str]  # by the source of each redirect that `format` cannot express


def build_redirect_exports(
    export_names: Iterable[str], site: Site, results: ResultStore, fixes: list[Fix]
) -> dict[str, RedirectExport]:
    """Return an export for each redirect format in `export_names`. The URLs of a preview become production URLs."""
    names = [name for name in export_names if name in REDIRECT_FORMATS]
    if not names:
        return {}
    mapping = site.rewrites.origin_mapping
    map_url: Callable[[str], str] = mapping.to_production_url if mapping else str

    def collect_targets(action: Action) -> dict[str, str]:
        edits = (edit for fix in fixes if fix.action == action for edit in results.iter_edits_for_rule(fix.rule))
        return {map_url(edit.url): map_url(edit.target) for edit in edits if edit.target}

    planner = RedirectPlanner(
        collect_targets(Action.REDIRECT),
        map_url(site.scope.start_url),
        lambda: (map_url(page.url) for page, _ in results.iter_pages()),
        collect_targets(Action.CANONICAL),
    )
    return {name: planner.build_export(REDIRECT_FORMATS[name]) for name in names}


def iter_export_warnings(exports: dict[str, RedirectExport]) -> Iterator[AuditWarning]:
    """Yield one warning if any of `exports` omits a redirect."""
    if counts := {name: len(export.omission_reasons) for name, export in exports.items() if export.omission_reasons}:
        yield AuditWarning("redirects_not_exported", {"counts": counts})


class RedirectPlanner:
    """Restricts or omits each rule that would match a page other than its source."""

    def __init__(
        self,
        target_by_source: dict[str, str],
        start_url: str,
        iter_page_urls: Callable[[], Iterable[str]],
        canonical_by_url: dict[str, str],
    ) -> None:
        self._target_by_source, self._canonical_by_url = target_by_source, canonical_by_url
        self._iter_page_urls, self._start_url = iter_page_urls, start_url
        self._redirects = list(self._build_redirects())

    def build_export(self, redirect_format: RedirectFormat) -> RedirectExport:
        reasons = {}
        for redirect in self._redirects:
            try:
                _validate_urls(redirect)
                redirect_format.format_rule(redirect)
            except UnsupportedRedirectError as error:
                reasons[redirect.source] = str(error)
        for redirect, url in self._iter_unintended_matches(redirect_format):
            page = "its target" if url == redirect.target else "another page"
            reasons.setdefault(redirect.source, f"the rule would also match {page}")
        return RedirectExport(redirect_format, self._redirects, reasons)

    def _build_redirects(self) -> Iterator[Redirect]:
        """Yield the redirects, each with a scheme or host condition only where its path alone is ambiguous."""
        start_url, main_origin = self._start_url, urls.get_origin(self._start_url)
        source_paths = set(map(urls.strip_origin, self._target_by_source))
        urls_by_path, has_several_sites = defaultdict(list), False
        for url in self._iter_urls():
            if not url.startswith(main_origin + "/"):
                has_several_sites |= urls.get_site_key(url) != urls.get_site_key(start_url)
                if urls.strip_origin(url) in source_paths:
                    urls_by_path[urls.strip_origin(url)].append(url)
        for source, target in sorted(self._target_by_source.items()):
            same_path_urls = urls_by_path.get(urls.strip_origin(source), ())
            related_urls = [start_url, target, *(url for url in same_path_urls if self._get_target(url) != target)]
            scheme, host = source.partition(":")[0], urls.get_hostname(source)
            needs_scheme = any(not url.startswith(scheme + ":") for url in related_urls)
            needs_host = has_several_sites or any(urls.get_hostname(url) != host for url in related_urls)
            is_on_main_origin = urls.get_origin(source) == main_origin
            yield Redirect(
                source, target, is_on_main_origin, scheme if needs_scheme else None, host if needs_host else None
            )

    def _iter_unintended_matches(self, redirect_format: RedirectFormat) -> Iterator[tuple[Redirect, str]]:
        """Yield each redirect with a URL that its rule would match, but that must not lead to its target."""
        if not (get_match_key := redirect_format.get_match_key):
            return
        redirects_by_key: dict[MatchKey, list[Redirect]] = defaultdict(list)
        name_sets_by_path: dict[str, set[frozenset[str]]] = defaultdict(set)
        for redirect in self._redirects:
            key = get_match_key(redirect.source)
            redirects_by_key[key].append(redirect)
            name_sets_by_path[key.path].add(frozenset(name for name, _ in key.parameters))
        for url in self._iter_urls():
            keys = [key := get_match_key(url)]
            if redirect_format.allows_extra_parameters:
                keys = [
                    MatchKey(key.path, tuple(pair for pair in key.parameters if pair[0] in names))
                    for names in name_sets_by_path.get(key.path, ())
                ]
            for redirect in chain.from_iterable(redirects_by_key.get(key, ()) for key in keys):
                is_same_site = urls.get_site_key(url)[0] == urls.get_site_key(redirect.source)[0]
                is_match = redirect.matches_origin(url) if redirect_format.has_origin_conditions else is_same_site
                if is_match and (url == redirect.target or self._get_target(url) != redirect.target):
                    yield redirect, url

    def _iter_urls(self) -> Iterator[str]:
        return chain(self._target_by_source.values(), self._iter_page_urls())

    def _get_target(self, url: str) -> str | None:
        return self._target_by_source.get(url) or self._canonical_by_url.get(url)


def _validate_urls(redirect: Redirect) -> None:
    """Raise UnsupportedRedirectError if no format can express `redirect`."""
    text = redirect.source + redirect.target
    if "#" in redirect.source:
        raise UnsupportedRedirectError("a server does not receive the fragment of a URL")
    if disable_placeholders(text) != text:
        raise UnsupportedRedirectError("a URL contains a redacted credential")
    if not _PRINTABLE_ASCII_PATTERN.fullmatch(text):
        raise UnsupportedRedirectError("a URL is not percent-encoded")
