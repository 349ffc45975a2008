"""Detects titles and content that scripts replace. The browser starts only if a site's own script may do so."""

import asyncio
from collections.abc import Iterable
from typing import NamedTuple

from titlecrawl.core import urls
from titlecrawl.core.html.scripts import can_set_title
from titlecrawl.core.site import Site
from titlecrawl.core.titles import get_match_key
from titlecrawl.crawl.parsing.rendering import BrowserStatus
from titlecrawl.crawl.probes.prober import Prober
from titlecrawl.store.pages import PageRecord

SCRIPT_SAMPLE_SIZE = 41  # if scripts replace the title of this many pages, the script set is assumed to replace all
MAX_FETCHED_SCRIPT_COUNT = 6  # for each script set
INITIAL_RENDERED_PAGE_COUNT = 2  # the rest of a sample is rendered only if one of these titles changes
MAX_INLINE_SCRIPT_PAGE_COUNT = 8  # up to this many pages with an inline title script are all rendered


class ScriptTitles(NamedTuple):
    titles_by_url: dict[str, str]
    script_sets: list[int]  # those that replaced the title of every page in a full sample
    browser_unavailable_reason: str | None = None


class ScriptTitleProbe:
    def __init__(self, site: Site, prober: Prober, browser: BrowserStatus) -> None:
        self._site, self._prober, self._browser = site, prober, browser
        self._can_set_title_by_url: dict[str, bool] = {}

    async def find_replaced_titles(self, samples: Iterable[list[PageRecord]]) -> ScriptTitles:
        """Render the pages of `samples`, each of which has one script set, if those scripts can set the title."""
        result = ScriptTitles({}, [])
        for sample in samples:
            first_page = sample[0].page
            if not (first_page.has_title_script or await self._has_external_title_script(sample[0].url)):
                continue
            titles = await self._render_titles(sample[-INITIAL_RENDERED_PAGE_COUNT:])
            result.titles_by_url.update(titles)
            if self._browser.unavailable_reason:
                return result._replace(browser_unavailable_reason=self._browser.unavailable_reason)
            if titles or (first_page.has_title_script and len(sample) <= MAX_INLINE_SCRIPT_PAGE_COUNT):
                titles |= await self._render_titles(sample[:-INITIAL_RENDERED_PAGE_COUNT])
                result.titles_by_url.update(titles)
            if len(titles) >= SCRIPT_SAMPLE_SIZE and first_page.script_files_hash:
                result.script_sets.append(first_page.script_files_hash)
        return result

    async def find_content_scripts(self, pairs: Iterable[tuple[PageRecord, PageRecord]]) -> list[int]:
        """Return the script set of each of `pairs` whose equal HTML has different content after rendering."""
        script_sets = []
        for pair in pairs:
            one, other = await asyncio.gather(*(self._prober.fetch(record.url, rendered=True) for record in pair))
            if one.page and other.page and one.page.rendered and one.page.content_hash != other.page.content_hash:
                script_sets.append(pair[0].page.script_files_hash)
        return script_sets

    async def _has_external_title_script(self, page_url: str) -> bool:
        parse_result = (await self._prober.fetch(page_url)).parse_result
        sources = parse_result.scripts if parse_result else ()
        script_urls = list(filter(None, (urls.resolve_url(source, page_url) for source in sources)))
        onsite_urls = [url for url in map(self._site.rewrites.apply, script_urls) if self._site.scope.has_host(url)]
        # A site's own code comes after its libraries. If its host serves no script, that code is on a CDN.
        for url in reversed((onsite_urls or script_urls)[-MAX_FETCHED_SCRIPT_COUNT:]):
            if url not in self._can_set_title_by_url:
                self._can_set_title_by_url[url] = can_set_title(await self._prober.fetch_text(url))
            if self._can_set_title_by_url[url]:
                return True
        return False

    async def _render_titles(self, records: list[PageRecord]) -> dict[str, str]:
        """Render `records`, and return by URL the titles that scripts replaced."""
        responses = await asyncio.gather(*(self._prober.fetch(record.url, rendered=True) for record in records))
        return {
            record.url: page.title
            for record, response in zip(records, responses, strict=True)
            if (page := response.page)
            and page.rendered
            and page.title
            and _is_title_replaced(page.title, record.page.title or "")
        }


def _is_title_replaced(rendered_title: str, html_title: str) -> bool:
    """Return whether the titles differ by more than a chat widget's counter prefix, such as "(1) "."""
    key = get_match_key(rendered_title)
    key_without_counter = key.partition(") ")[2] if key.startswith("(") else key
    return bool(key) and get_match_key(html_title) not in (key, key_without_counter)
