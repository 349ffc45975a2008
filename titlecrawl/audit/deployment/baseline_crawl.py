"""Opens the crawl.db of a baseline, without modifying it."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from titlecrawl.audit.baseline import Baseline
from titlecrawl.audit.deployment.observations import Observation, UrlObserver
from titlecrawl.audit.indexability import Indexability
from titlecrawl.audit.interstitials import find_interstitials
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.fetch_result import UrlState
from titlecrawl.core.urls.scope import Scope
from titlecrawl.store.audit_queries import AuditQueries
from titlecrawl.store.crawl import CrawlStore
from titlecrawl.store.database import Database, DatabaseError
from titlecrawl.store.migrations import open_read_only
from titlecrawl.store.page_changes import iter_page_titles
from titlecrawl.store.pages import PageRecord


class BaselineCrawl:
    """The crawl of a baseline. Its methods take and return URLs of the current crawl, whose scope is `scope`."""

    def __init__(self, baseline: Baseline, db: Database, scope: Scope) -> None:
        self.baseline, self._scope = baseline, scope
        self.crawl, self._queries = CrawlStore(db, db.load_config()), AuditQueries(db)
        find_interstitials(self.crawl, self._queries)
        self.indexability = Indexability(self.crawl, self._queries)
        self._observer = UrlObserver(self.crawl, self._queries, includes_stale=True)

    def restore_url(self, url: str) -> str:
        return self.baseline.restore_url(url, self._scope)

    def translate_url(self, baseline_url: str) -> str:
        return self.baseline.translate_url(baseline_url, self._scope)

    def iter_titles(self) -> Iterator[tuple[int, str, str | None]]:
        """Yield the ID, URL and title of each page."""
        return ((page_id, self.translate_url(url), title) for page_id, url, title in iter_page_titles(self.crawl.db))

    def iter_unsampled_urls(self) -> Iterator[str]:
        """Yield the URL of each page, except the samples of URL patterns whose other variants were skipped."""
        sampled_pattern_ids = get_sampled_pattern_ids(self.crawl)
        rows = self.crawl.urls.iter_by_state(UrlState.PAGE)
        return (self.translate_url(row.url) for row in rows if row.pattern_id not in sampled_pattern_ids)

    def find_page(self, url: str) -> PageRecord | None:
        """Return the page that `url` led to. The URL in the record is the baseline's."""
        record = self.crawl.pages.find_by_url(self.restore_url(url))
        return None if record and self._queries.is_interstitial(record.id) else record

    def get_observation(self, url: str) -> Observation | None:
        observation = self._observer.get_observation(self.restore_url(url))
        return observation and observation._replace(
            redirect_url=observation.redirect_url and self.translate_url(observation.redirect_url),
            canonical=observation.canonical and self.translate_url(observation.canonical),
        )


def get_sampled_pattern_ids(crawl: CrawlStore) -> set[int]:
    """Return the IDs of the URL patterns of which `crawl` fetched only a sample."""
    return {row.pattern_id for row in crawl.urls.iter_by_state(UrlState.SAMPLED) if row.pattern_id is not None}


@contextmanager
def open_baseline_crawl(baseline: Baseline | None, scope: Scope) -> Iterator[BaselineCrawl | None]:
    """Yield the crawl of `baseline`, or None if there is no baseline or it is only a file."""
    if baseline is None or baseline.database_path is None:
        yield None
        return
    with closing(open_read_only(baseline.database_path)) as db:
        try:
            baseline_crawl = BaselineCrawl(baseline, db, scope)
        except DatabaseError as error:
            raise CannotAudit(f"Cannot read the baseline {baseline.database_path}: {error}.") from None
        yield baseline_crawl
