"""One crawl's table stores and the site rules inferred so far."""

from collections.abc import Callable
from typing import Any

from titlecrawl.core.crawl_config import CrawlConfig
from titlecrawl.core.site import Site, SiteRules
from titlecrawl.core.urls.rewrites import UrlRewrites
from titlecrawl.store.action_overflow import ActionOverflowStore
from titlecrawl.store.anchor_texts import AnchorTextStore
from titlecrawl.store.database import Database
from titlecrawl.store.pages import PageStore
from titlecrawl.store.sitemaps import SitemapStore
from titlecrawl.store.stored_names import get_stored_name
from titlecrawl.store.urls import UrlStore


class CrawlStore:
    def __init__(self, db: Database, config: CrawlConfig, fingerprint: Callable[[str], bytes] | None = None) -> None:
        self.db, self.config = db, config
        rewrites = UrlRewrites.from_json(db.get_metadata("rewrites", UrlRewrites()))
        self.site = Site(
            config,
            SiteRules(tuple(db.get_metadata("moves", ())), tuple(db.get_metadata("dropped_rules", ())), rewrites),
        )
        self.urls = UrlStore(db, self.site, fingerprint)
        self.pages = PageStore(db, self.urls)
        self.anchor_texts = AnchorTextStore(db, self.site)
        self.action_overflow = ActionOverflowStore(db)
        self.sitemaps = SitemapStore(db)

    def update_site_rules(self, **changes: Any) -> None:
        """Store and apply `changes`, whose keys are fields of `SiteRules`."""
        for name, value in changes.items():
            self.db.set_metadata(get_stored_name(name), value)
        self.site.update_rules(**changes)
