"""Store an in-process crawl as an output directory, so that a later crawl can use it as a baseline."""

from tests.support.in_process import InProcessCrawl
from titlecrawl.audit.default_baseline import mark_as_approved_baseline


def store_crawl(directory, site, *, is_approved=False, **options):
    """Crawl `site` into the new `directory`, and return `directory`."""
    directory.mkdir()
    crawl = InProcessCrawl(site, path=directory / "crawl.db", **options)
    (directory / "report.json").write_text(crawl.render_json())
    if is_approved:
        mark_as_approved_baseline(crawl.db)
    crawl.db.finalize()
    crawl.db.close()
    return directory
