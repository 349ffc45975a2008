"""The results of the probes, which are the extra requests at the end of a crawl. The audit only reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from titlecrawl.core import blocks
from titlecrawl.core.page import Page


class PageSignature(NamedTuple):
    """Identifies a page that several URLs return."""

    title: str | None
    structure_hash: int


class VaryingPage(NamedTuple):
    """A page in which some text blocks change with every response, as a CAPTCHA's do."""

    title: str | None
    h1: str | None
    stable_hashes: list[int]
    varying_block_count: int

    def matches(self, packed_blocks: bytes) -> bool:
        hashes = set(blocks.unpack_hashes(packed_blocks))
        varying_block_count = len(hashes) - len(self.stable_hashes)
        return hashes.issuperset(self.stable_hashes) and varying_block_count == self.varying_block_count


class NonexistentPage(NamedTuple):
    """The page that the site returned for a URL that cannot exist: a soft 404."""

    url: str
    title: str | None
    structure_hash: int
    block_hashes: Sequence[int]


class UnlinkedPage(NamedTuple):
    """The current state of a page of the baseline that the crawl did not fetch, usually for lack of a link."""

    group: str | None  # the group ID of its title; empty if it is no longer indexable, None if that is unknown
    change: str | None = None  # "hidden", "canonicalised" or "redirected"
    title: str | None = None
    status: int | None = None
    target_url: str | None = None  # of its redirect, or of a valid canonical to another URL


@dataclass
class ProbeResults:
    """A field keeps its default if its probe did not run. A script set is identified by `Page.script_files_hash`."""

    interstitials: list[PageSignature] = field(default_factory=list)
    varying_pages: list[VaryingPage] = field(default_factory=list)
    nonexistent_pages: list[NonexistentPage] = field(default_factory=list)
    volatile_hashes: dict[str, list[int]] = field(default_factory=dict)  # by URL: blocks that a second fetch lacked
    script_titles: dict[str, str] = field(default_factory=dict)  # by URL: the title after rendering, if it differs
    title_scripts: list[int] = field(default_factory=list)  # script sets that replaced every title that was rendered
    content_scripts: list[int] = field(default_factory=list)  # script sets that give equal HTML different content
    browser_unavailable_reason: str | None = None
    duplicate_host: str | None = None  # the www variant of the host, if it serves the site too
    unlinked_pages: dict[str, UnlinkedPage] = field(default_factory=dict)  # by URL


def get_signature(page: Page) -> PageSignature:
    return PageSignature(page.title, page.structure_hash)
