"""The clicks and impressions of the `traffic` option, and their totals for pages, groups and fixes."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from titlecrawl.core import urls
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.traffic_file import TrafficRow, read_traffic
from titlecrawl.store.crawl import CrawlStore

_ADD_COUNTS = (
    "ON CONFLICT DO UPDATE SET clicks = clicks + excluded.clicks, impressions = impressions + excluded.impressions"
)


class TrafficCounts(NamedTuple):
    """Both counts are None if the traffic is unknown."""

    clicks: int | None = None
    impressions: int | None = None


UNKNOWN_TRAFFIC = TrafficCounts()


def import_traffic(crawl: CrawlStore, path: str) -> None:
    """Replace the stored traffic with that of the export at `path`, or raise CannotAudit if it is for another site."""
    rows, site = read_traffic(path), crawl.site
    if not any(site.scope.has_host(site.rewrites.apply(row.url)) for row in rows):
        raise CannotAudit(
            f"The traffic file {path} is for {urls.get_origin(rows[0].url)}, and has no URL of"
            f" {urls.get_origin(site.scope.root_url)}. To crawl a preview or a directory of that site, set site_url."
        )
    crawl.db.execute("DELETE FROM traffic")
    crawl.db.executemany(f"INSERT INTO traffic VALUES (?, ?, ?) {_ADD_COUNTS}", rows)
    crawl.db.commit()


def iter_traffic_rows(crawl: CrawlStore) -> Iterator[TrafficRow]:
    """Yield the stored rows in the export's order, with the URLs that the export names."""
    return map(TrafficRow._make, crawl.db.execute("SELECT url, clicks, impressions FROM traffic ORDER BY rowid"))


class Traffic:
    """The traffic of each URL of a crawl. That of a page includes its aliases and the URLs that redirect to it."""

    def __init__(self, crawl: CrawlStore) -> None:
        self._db = db = crawl.db
        self.is_available = bool(db.query_value("SELECT 1 FROM traffic"))
        db.reset_temp_table("url_traffic", "url PRIMARY KEY, clicks, impressions")
        db.executemany(f"INSERT INTO url_traffic VALUES (?, ?, ?) {_ADD_COUNTS}", _iter_resolved_rows(crawl))

    def get_counts(self, url: str) -> TrafficCounts:
        """Return the traffic of `url`. It is unknown if the export, which has a row limit, does not list the URL."""
        query = "SELECT clicks, impressions FROM url_traffic WHERE url = ?"
        row = self.is_available and self._db.execute(query, (url,)).fetchone()
        return TrafficCounts(*row) if row else UNKNOWN_TRAFFIC

    def get_clicks(self, url: str) -> int:
        """Return the known clicks of `url`. The export omits the URLs with the fewest."""
        return self.get_counts(url).clicks or 0

    def sum_for_urls(self, page_urls: Iterable[str]) -> TrafficCounts:
        """Return the total of the known traffic of `page_urls`."""
        if not self.is_available:
            return UNKNOWN_TRAFFIC
        counts = list(map(self.get_counts, page_urls))
        return TrafficCounts(sum(each.clicks or 0 for each in counts), sum(each.impressions or 0 for each in counts))

    def sum_for_rule(self, rule: int) -> TrafficCounts:
        """Return the total of the known traffic of the pages of the fix whose rule ID is `rule`."""
        if not self.is_available:
            return UNKNOWN_TRAFFIC
        query = "SELECT DISTINCT url FROM subgroups CROSS JOIN subgroup_pages ON subgroup_id = id WHERE rule = ?"
        return self.sum_for_urls(self._db.query_column(query, rule))


def _iter_resolved_rows(crawl: CrawlStore) -> Iterator[TrafficRow]:
    """Yield each stored row under its own URL, and under the URL at which its aliases and redirects end."""
    for row in iter_traffic_rows(crawl):
        url = crawl.site.rewrites.apply(row.url)
        yield row._replace(url=url)
        if (final_row := crawl.urls.find_final_row(url)) and final_row.url != url:
            yield row._replace(url=final_row.url)
