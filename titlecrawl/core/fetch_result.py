"""The frontier's output and input: entries to fetch, their results, and the states of a URL."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from titlecrawl.core.page import Page
from titlecrawl.core.urls.rewrites import UrlRewrites

UNLINKED_DEPTH = 10**9  # the depth of a URL that is not reachable by links from the start URL
MAX_REDIRECTS = 20

# Codes in `urls.detail`. StateChangeKind has the others.
HAS_CANONICAL = "has_canonical"  # an alias whose response declares another URL canonical
NOFOLLOW = "nofollow"  # a deferred or sampled URL that only noindex, nofollow pages link


class UrlState(StrEnum):
    """The state of a URL. From STATUS on, the values are the report's `unchecked` reasons.

    crawl/frontier/transitions.py defines every transition.
    """

    QUEUED = "queued"
    DEFERRED = "deferred"  # a possible variant, which sampling decides on when the queue is empty
    PAGE = "page"
    FILE = "file"  # a successful response that is not an HTML page
    REDIRECT = "redirect"
    ALIAS = "alias"  # fetched, and a duplicate of another URL variant
    MERGED = "merged"  # not fetched, and presumed a duplicate of another URL variant
    SKIPPED = "skipped"  # excluded by an option, which its detail names
    STATUS = "status"
    NETWORK = "network"
    ROBOTS = "robots"
    OFFSITE_REDIRECT = "offsite_redirect"
    REDIRECT_LOOP = "redirect_loop"
    TOO_LARGE = "too_large"
    TRAP = "trap"
    LIMIT = "limit"  # still queued when the crawl stopped
    NEEDS_BROWSER = "needs_browser"
    ACTION = "action"
    SAMPLED = "sampled"
    DROPPED = "dropped"  # a callback, middleware or pipeline dropped its request or item
    ERROR = "error"  # an exception was raised while it was processed


class FrontierEntry(NamedTuple):
    """A URL that the frontier has dequeued for fetching."""

    id: int  # its row in `urls`; for a sitemap, the negative of its row in `sitemaps`
    url: str
    depth: int = UNLINKED_DEPTH
    attempt: int = 0  # how often it has been queued again
    serialized_request: str | None = None  # a custom request, as JSON

    @property
    def is_sitemap(self) -> bool:
        return self.id < 0


# The IDs of results that belong to no entry, and only carry seed URLs.
START_REQUESTS_ENTRY_ID = 2**40
UNLINKED_URLS_ENTRY_ID = START_REQUESTS_ENTRY_ID + 1
INPUT_FILE_URLS_ENTRY_ID = START_REQUESTS_ENTRY_ID + 2


@dataclass(slots=True)
class FetchResult:
    """The outcome of one entry, which is stored atomically.

    The response processor builds it, the scheduler adds the followed links, and CrawlDbUpdater stores it.
    """

    entry_id: int
    url: str  # the response URL, which differs from the entry's if the downloader followed redirects
    state: UrlState
    status: int | None = None
    detail: str | None = None
    target: str | None = None  # of a redirect
    page: Page | None = None
    blocks: bytes = b""
    title_sources: str | None = None  # a serialized TitleSources
    anchor_texts: str = ""  # see html/anchor_texts.py
    links: list[str] = field(default_factory=list)  # the links that the spider's rules followed
    known_link_ids: list[int] = field(default_factory=list)  # the row IDs of the links that needed no request
    tracked_links: list[str] = field(default_factory=list)  # known URLs with tracking parameters added
    state_changing_links: dict[str, str] = field(default_factory=dict)  # see ParseResult.state_changing_links
    overflow_links: list[str] = field(default_factory=list)  # see crawl/frontier/action_overflow.py
    external_links: list[str] = field(default_factory=list)  # kept while an origin mapping may still be detected
    all_links: list[str] | None = None  # for the item, with `links=true`
    serialized_requests: dict[str, str] = field(default_factory=dict)  # by URL; see FrontierEntry
    sitemaps: list[str] = field(default_factory=list)
    alternates: dict[str, str] = field(default_factory=dict)  # the hreflang targets that a sitemap gives each page
    new_cookie_names: list[str] = field(default_factory=list)  # the cookies that this response set first
    rewrites: UrlRewrites | None = None  # the URL rewrites that were detected while processing it


def is_transient_status(status: int | None) -> bool:
    """Return whether a retry may succeed after the HTTP `status`."""
    return status is not None and (status >= 500 or status in (408, 429))


def is_page_status(status: int) -> bool:
    """Return whether `status` is a 2xx other than 202, which bot checks use, and 206, which is partial content."""
    return 200 <= status < 300 and status not in (202, 206)
