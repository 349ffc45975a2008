"""The configuration of a crawl."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any, Self

from titlecrawl.core import urls
from titlecrawl.core.crawl_mode import CrawlMode
from titlecrawl.core.options import Options

# The keys that released formats store, where they differ from the field names.
_STORED_KEY_BY_FIELD = {
    "start_urls": "starts",
    "is_authenticated": "signed_in",
    "trap_page_limit": "trap_pages",
    "started_at": "began",
}
_FIELD_BY_STORED_KEY = {key: name for name, key in _STORED_KEY_BY_FIELD.items()}


@dataclass(frozen=True)
class CrawlConfig:
    """Stored with the crawl, so that a resume, a later report and every worker use the same configuration."""

    options: Options
    start_urls: list[str]
    is_authenticated: bool = False  # whether secrets are in use
    trap_page_limit: int = 1200  # consecutive redundant pages after which a URL pattern is a trap
    is_recheck: bool = False
    started_at: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))

    @property
    def mode(self) -> CrawlMode:
        return CrawlMode.from_options(self.options, is_recheck=self.is_recheck)

    @property
    def has_shared_cookie_jar(self) -> bool:
        """Whether one jar serves the whole crawl."""
        return self.is_authenticated if self.options.cookies is None else self.options.cookies

    def get_bounds(self) -> dict[str, str]:
        """Return the options that restrict the crawl. Two crawls with equal bounds target the same pages."""
        options, mode = self.options, self.mode
        bounds = {
            "origin": urls.get_origin(self.start_urls[0]),
            "urls": mode.seeds_from_list and sha256("\n".join(sorted(self.start_urls)).encode()).hexdigest()[:16],
            "prefix": options.scope == "prefix" and urls.strip_origin(self.start_urls[0]),
            "include": options.include,
            "exclude": options.exclude,
            "sitemaps": not options.sitemaps and "false",
            "folder": mode.seeds_from_files and "true",
            "recheck": mode.seeds_from_previous_crawl and "true",
        }
        return {name: value for name, value in bounds.items() if isinstance(value, str)}

    def to_dict(self) -> dict[str, Any]:
        serialized = {_STORED_KEY_BY_FIELD.get(name, name): value for name, value in vars(self).items()}
        return {**serialized, "options": self.options.select_by_lifetime("crawl", "limit", "run", "output")}

    @classmethod
    def from_dict(cls, serialized: dict[str, Any]) -> Self:
        values = {_FIELD_BY_STORED_KEY.get(key, key): value for key, value in serialized.items()}
        return cls(**{**values, "options": Options(**serialized["options"])})
