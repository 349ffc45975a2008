"""The probes on which proofs depend: a second fetch of near duplicates, and nonexistent URLs beside equal pages."""

import asyncio
from collections.abc import Iterable

from titlecrawl.core import blocks
from titlecrawl.core.probe_results import NonexistentPage
from titlecrawl.crawl.probes.nonexistent_urls import build_nonexistent_sibling
from titlecrawl.crawl.probes.prober import Prober
from titlecrawl.store.pages import PageRecord, PageStore


async def probe_volatile_blocks(
    prober: Prober, pages: PageStore, sections: Iterable[list[PageRecord]]
) -> dict[str, list[int]]:
    """Return, by URL, the hashes of the blocks that a second fetch lacks.

    The other pages of each of `sections` are fetched only if its first page has such blocks.
    """

    async def fetch_volatile_hashes(record: PageRecord) -> list[int]:
        second = (await prober.fetch(record.url, rendered=record.page.rendered)).parse_result
        if second is None or (second.page.title, second.page.h1) != (record.page.title, record.page.h1):
            return []
        return sorted(set(blocks.unpack_hashes(pages.get_blocks(record.id))) - set(blocks.unpack_hashes(second.blocks)))

    hashes_by_url = {}
    for first, *others in sections:
        if first_hashes := await fetch_volatile_hashes(first):
            other_hashes = await asyncio.gather(*map(fetch_volatile_hashes, others))
            hashes_by_url[first.url] = first_hashes
            hashes_by_url |= {record.url: hashes for record, hashes in zip(others, other_hashes, strict=True) if hashes}
    return hashes_by_url


async def probe_nonexistent_pages(
    prober: Prober, routes: Iterable[tuple[str, str | None]], *, rendered: bool
) -> list[NonexistentPage]:
    """Return the pages served for a nonexistent URL at the site root, and for one on each of `routes`.

    A route is an existing URL, with the name of the parameter that selects its page, or None if the path does.
    """
    responses = [await prober.fetch_nonexistent_url(rendered=rendered)]
    for url, parameter_name in routes:
        sibling_url = build_nonexistent_sibling(url, parameter_name)
        responses.append(await prober.fetch(sibling_url, rendered=rendered, should_follow_redirects=False))
    return [
        NonexistentPage(
            response.url, parsed.page.title, parsed.page.structure_hash, blocks.unpack_hashes(parsed.blocks)
        )
        for response, parsed in responses
        if response and parsed
    ]
