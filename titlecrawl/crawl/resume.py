"""Prepares a saved crawl for a resume, or for a recheck of its duplicates."""

from collections.abc import Iterable, Mapping
from typing import Any

from titlecrawl.advice.audit_runner import run_audit
from titlecrawl.audit.config import AuditConfig
from titlecrawl.audit.interstitials import list_interstitial_url_ids
from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.options import OPTION_SPECS
from titlecrawl.core.regex_alternatives import split_alternatives
from titlecrawl.crawl.frontier import transitions
from titlecrawl.crawl.frontier.recheck import Recheck
from titlecrawl.crawl.frontier.redirect_patterns import reset_skipped_patterns
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.database import Database
from titlecrawl.store.stale import mark_all_stale

_RETRYABLE_STATES = (UrlState.NETWORK, UrlState.NEEDS_BROWSER, UrlState.ERROR)
_AUTH_FAILURE_STATUSES = (401, 403)  # the resumed crawl may have credentials


def validate_option_changes(config: CrawlConfig, cli_options: Mapping[str, Any], *, is_authenticated: bool) -> None:
    """Raise CannotAudit if `cli_options` or missing credentials would invalidate the pages crawled with `config`."""
    subject = "A recheck" if "recheck" in cli_options else "A resumed crawl"
    for name, saved_value in config.options.select_by_lifetime("crawl").items():
        if _normalize_option(name, cli_options.get(name, saved_value)) != _normalize_option(name, saved_value):
            raise CannotAudit(f"{subject} cannot change the option {name}, which was {saved_value}.")
    saved_exclude = config.options.exclude
    if saved_exclude and not split_alternatives(saved_exclude) <= split_alternatives(
        cli_options.get("exclude", saved_exclude)
    ):
        raise CannotAudit(f"{subject} can only add patterns to exclude, as in exclude='{saved_exclude}|more'.")
    if config.is_authenticated and not is_authenticated:
        raise CannotAudit(
            "This crawl used credentials, which are not saved. "
            "Set TITLECRAWL_AUTH, TITLECRAWL_HEADERS or TITLECRAWL_COOKIE_FILE again."
        )


def _normalize_option(name: str, value: Any) -> Any:
    """Return `value` as a set if the option `name` is a list, since neither order nor repetition changes a crawl."""
    if not OPTION_SPECS[name].is_repeatable:
        return value
    return split_alternatives(value) if isinstance(value, str) else set(value or ())


def save_config(db: Database, config: CrawlConfig) -> None:
    db.commit()
    db.configure_for_crawl()
    db.set_metadata("plan", config.to_dict())
    db.set_metadata("fault", None)


def requeue_uncrawled(store: CrawlStore) -> None:
    """Requeue the URLs and sitemaps whose failure may be transient, and the URLs that the current options now allow."""
    options = store.config.options
    is_allowed = {
        UrlState.TRAP: not options.traps,
        UrlState.ROBOTS: not options.robots,
        UrlState.SAMPLED: not options.sample,
        UrlState.DEFERRED: not options.sample,
        UrlState.ACTION: options.follow_actions,
    }
    interstitial_url_ids = list_interstitial_url_ids(store)
    reset_skipped_patterns(store, interstitial_url_ids)
    _requeue_pages(store, interstitial_url_ids)
    transitions.requeue_matching(
        store.urls,
        [*_RETRYABLE_STATES, *(state for state, allowed in is_allowed.items() if allowed)],
        _AUTH_FAILURE_STATUSES,
    )
    for sitemap in store.sitemaps.list_all() if store.config.mode.explores_site else ():
        was_parsed = sitemap.state == UrlState.FILE and not sitemap.detail
        does_not_exist = sitemap.guessed and sitemap.status in (200, 404, 410)
        if not (was_parsed or does_not_exist or sitemap.state == UrlState.SKIPPED):
            store.sitemaps.requeue(sitemap)


def requeue_duplicates(db: Database, audit_config: AuditConfig) -> None:
    """Start a recheck: queue the pages that share a group's title, and any others that its fixes edit."""
    audit_result = run_audit(db, audit_config)
    results = audit_result.results
    page_ids = {page_id for group in results.iter_groups() for page_id, _ in results.iter_group_members(group.id)}
    page_ids |= {edit.page_id for fix in audit_result.fixes for edit in results.iter_edits_for_rule(fix.rule)}
    store = CrawlStore(db, db.load_config())
    transitions.mark_all_pending_limited(store.urls)
    store.sitemaps.mark_queued_as_limited()
    mark_all_stale(db)
    Recheck(store).refresh_urls(page_ids)


def _requeue_pages(store: CrawlStore, page_ids: Iterable[int]) -> None:
    for row in filter(None, map(store.urls.get, sorted(page_ids))):
        store.pages.invalidate(row.id)
        transitions.requeue_url(store.urls, row)
