"""The proofs. An edit that removes a URL from the index needs one of them; without one, the action is `retitle`.

Each is a set operation on complete content records. The rules in divergence.py can still forbid a proven merge.
"""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import islice

from titlecrawl.advice.listings import collect_listed_items, is_listing_control, is_listing_url
from titlecrawl.audit.comparison import CACHED_PAGE_COUNT, ContentComparator, has_content_record, is_app_shell
from titlecrawl.core import urls
from titlecrawl.core.blocks import HAS_NUMBER, QUOTES_URL, TEXT_KINDS, Block, BlockKind
from titlecrawl.core.html.content import SHORT_PAGE_BYTES, hash_text
from titlecrawl.core.probe_results import ProbeResults
from titlecrawl.core.urls.locales import get_language
from titlecrawl.core.urls.parameters import ParameterRole, classify_parameter
from titlecrawl.core.urls.variants import get_path_key
from titlecrawl.core.words.not_found import NOT_FOUND_HEADING_PATTERN
from titlecrawl.core.words.page_types import SEARCH_HEADING_PATTERN
from titlecrawl.store.pages import PageRecord, PageStore

MAX_HEADING_LENGTH = 200
MAX_SIBLING_COUNT = 20


class Proofs:
    def __init__(self, pages: PageStore, comparator: ContentComparator, probe_results: ProbeResults) -> None:
        self._pages, self._comparator = pages, comparator
        self._nonexistent_pages = probe_results.nonexistent_pages
        self._content_scripts = set(probe_results.content_scripts)
        self._get_listed_items = lru_cache(maxsize=4)(partial(collect_listed_items, pages, comparator))
        self._get_sibling = lru_cache(MAX_SIBLING_COUNT)(pages.get)
        self.has_only_image = lru_cache(CACHED_PAGE_COUNT)(self._has_only_image)  # tested for each candidate parent

    # redirect and canonical

    def is_contained_in(self, page: PageRecord, target: PageRecord) -> bool:
        """Return whether `target` has all of the content of `page`."""
        if not self._is_comparable(page, target) or page.page.form_field_count > target.page.form_field_count:
            return False
        if any(self._comparator.iter_missing_blocks(page, target)):
            return False
        if not self._comparator.has_same_text_order(page, target):
            return False
        other_link_ids = set(self._pages.get_link_ids(page.id)) - set(self._pages.get_link_ids(target.id))
        if self._comparator.queries.count_files(other_link_ids):  # downloads whose URLs have no extension
            return False
        if self._has_own_content(page, target):
            return True
        # Every page contains an empty one. It is merged only into an equal page of its own path.
        return get_path_key(page.url) == get_path_key(target.url) and not self._find_missing(target, page)

    def is_identical(self, page: PageRecord, other: PageRecord) -> bool:
        """Return whether the two records are equal. It is proof only for variants of one URL, which scripts equate."""
        if not (has_content_record(page) and has_content_record(other)):
            return page.page.content_hash == other.page.content_hash
        hashes = [[block.hash for block in self._comparator.get_blocks(each.id)] for each in (page, other)]
        return hashes[0] == hashes[1] and _has_same_language(page, other)

    # canonical

    def is_listed_by(self, page: PageRecord, first_page: PageRecord) -> bool:
        """Return whether `page` is a sorted or filtered listing of items that `first_page` or its later pages list."""
        if not self._is_comparable(page, first_page) or self._comparator.has_different_heading(page, first_page):
            return False
        sequence_ids, listed_hashes, listed_ids = self._get_listed_items(first_page)
        if page.id in sequence_ids:
            return False
        content = self._comparator.get_content(page)
        missing = [block for block in content if block.hash not in listed_hashes]
        items = self._comparator.get_items(page)
        has_other_items = bool(items) and items != self._comparator.get_items(first_page)
        if not (has_other_items or self._comparator.is_listing(page)):
            # Its rows are text, so the URL must also say that it sorts or filters them.
            added = urls.get_added_parameters(page.url, first_page.url)
            is_sorted = all(
                classify_parameter(*parameter) in (ParameterRole.DISPLAY, ParameterRole.FILTER) for parameter in added
            )
            if not (is_sorted and len(content) > 2 * len(missing) + 1):
                return False
        other_urls = self._comparator.queries.get_link_urls(set(self._pages.get_link_ids(page.id)) - listed_ids)
        if not all(is_listing_url(url, first_page.url) for url in other_urls):
            return False
        iter_replaced = partial(self._comparator.iter_missing_blocks, first_page, page)
        return all(is_listing_control(block, iter_replaced() if has_other_items else None) for block in missing)

    def get_declared_variant_ids(self, target: PageRecord) -> set[int]:
        """Return the IDs of the pages that `target` declares as its AMP or mobile alternates."""
        return {page.id for page in map(self._pages.find_by_url, target.page.variant_alternates.split()) if page}

    # noindex

    def is_search_result(self, page: PageRecord) -> bool:
        """Return whether the page itself, and not only its URL, shows that it lists the results of a site search."""
        if page.page.has_declared_search_box or not has_content_record(page):
            return bool(page.page.has_declared_search_box)
        if page.page.has_query_in_search_box:
            return _has_search_heading(page) or self._comparator.is_listing(page)
        parameters = urls.get_query_parameters(page.url)
        names = [
            name for name, value in parameters if value and classify_parameter(name, value) is ParameterRole.SEARCH
        ]
        if not (names and _has_search_heading(page)):
            return False
        # On some sites ?q= selects any page. Then other values of it give pages that are not about a search.
        sibling_ids = islice(self._comparator.selectors.iter_sibling_ids(page.url, names[0]), MAX_SIBLING_COUNT)
        return all(map(_has_search_heading, filter(None, map(self._get_sibling, sibling_ids))))

    def has_only_added_form(self, page: PageRecord, other: PageRecord) -> bool:
        """Return whether `page` repeats content of `other`, and adds nothing but a form and its labels."""
        if page.page.form_field_count <= other.page.form_field_count or not self._is_comparable(page, other):
            return False
        missing = self._find_missing(page, other)
        heading, other_heading = self._comparator.get_heading(page), self._comparator.get_heading(other)
        if other_heading and other_heading in heading:  # "Ask about Oak desk" repeats "Oak desk"
            missing = [block for block in missing if block.hash != hash_text(heading)]
        if all(block.kind == BlockKind.FORM_TEXT or block in missing for block in self._comparator.get_content(page)):
            return False  # a search or contact form that is a page of its own
        return all(block.kind == BlockKind.FORM_TEXT or self._comparator.is_label(block) for block in missing)

    def get_image_parent_ids(self, page: PageRecord) -> list[int]:
        """Return the IDs of the pages that `page` names and links, if it shows only an image and links its file."""
        content = self._comparator.get_content(page)
        if not (self.has_only_image(page) and any(block.kind == BlockKind.DOWNLOAD for block in content)):
            return []
        hashes = {block.hash for block in content}
        linked_pages = self._comparator.queries.get_linked_pages(self._pages.get_link_ids(page.id))
        return [page_id for page_id, _, h1 in linked_pages if h1 and hash_text(h1) in hashes]

    def is_attachment_of(self, page: PageRecord, other: PageRecord) -> bool:
        """Return whether `page` shows only an image, with a heading and labels, that `other` shows or links."""
        if not (self.has_only_image(page) and self._is_comparable(page, other)) or self.has_only_image(other):
            return False
        content = self._get_content_below_heading(page)
        other_hashes = self._comparator.get_block_hashes(other.id)
        links_image = any(block.kind == BlockKind.DOWNLOAD for block in content)
        return all(
            block.kind == BlockKind.MEDIA_VARIANT
            or self._comparator.is_label(block)
            or (links_image and block.kind == BlockKind.LINK_TEXT and block.flags & HAS_NUMBER)  # its dimensions
            for block in content
            if block.hash not in other_hashes
        )

    # status

    def find_equal_nonexistent_urls(self, page: PageRecord) -> list[str]:
        """Return the probed nonexistent URLs that returned the content of `page`, apart from quotes of the URL."""
        if not self._is_comparable(page, page):
            return []
        found = []
        for url, title, structure_hash, block_hashes in self._nonexistent_pages:
            if (title, structure_hash) == (page.page.title, page.page.structure_hash):
                missing = [block for block in self._comparator.get_content(page) if block.hash not in block_hashes]
                if all(map(_quotes_url, missing)):
                    found.append(url)
        return found

    def is_repeated_error(self, pages: Sequence[PageRecord]) -> bool:
        """Return whether `pages`, which have one title and structure, are several URLs under a not-found heading.

        Pages with one file name, such as /v1/errors/404 and /v2/errors/404, are documentation and count as one.
        """
        first = pages[0]
        if not (
            all(map(has_content_record, pages)) and any(map(NOT_FOUND_HEADING_PATTERN.search, _get_headings(first)))
        ):
            return False
        names = {(*urls.get_path_segments(page.url)[-1:], page.url.partition("?")[2]) for page in pages}
        return len(names) > 1 and all(_quotes_url(block) for page in pages for block in self._find_missing(page, first))

    def _is_comparable(self, page: PageRecord, other: PageRecord) -> bool:
        """Return whether both records are complete and in one language, and no script adds to that of `page`."""
        if not (has_content_record(page) and has_content_record(other) and _has_same_language(page, other)):
            return False
        if page.page.rendered or not page.page.has_scripts:
            return True
        is_app = is_app_shell(page) or (page.page.script_files_hash and not self._pages.get_link_ids(page.id))
        return not (is_app or page.page.fills_content or page.page.script_files_hash in self._content_scripts)

    def _has_own_content(self, page: PageRecord, target: PageRecord) -> bool:
        """Return whether `page` has more than a heading and labels. A few words need an equal meta description too."""
        content = [
            block for block in self._get_content_below_heading(page) if not self._comparator.is_template_text(block)
        ]
        if not all(block.is_short_text for block in content):
            return True
        records = filter(None, map(self._pages.get, (page.id, target.id)))
        return bool(content) and len({record.page.description for record in records}) == 1

    def _has_only_image(self, page: PageRecord) -> bool:
        """Return whether the content of `page` has one image, and no sentence other than its heading."""
        if not page.page.has_media or page.page.text_length > SHORT_PAGE_BYTES:
            return False
        content = self._get_content_below_heading(page)
        has_sentence = any(block.kind == BlockKind.TEXT and not block.is_short_text for block in content)
        return not has_sentence and len({block.hash for block in content if block.kind == BlockKind.IMAGE}) == 1

    def _find_missing(self, page: PageRecord, target: PageRecord) -> list[Block]:
        return list(self._comparator.iter_missing_blocks(page, target))

    def _get_content_below_heading(self, page: PageRecord) -> list[Block]:
        heading_hash = hash_text(self._comparator.get_heading(page))
        return [block for block in self._comparator.get_content(page) if block.hash != heading_hash]


def get_text_language(record: PageRecord) -> str:
    return record.page.text_language or get_language(record.page.lang)


def _has_same_language(one: PageRecord, other: PageRecord) -> bool:
    """Compare the languages detected from the text if both pages have one, or else the declared ones."""
    if one.page.text_language and other.page.text_language:
        return one.page.text_language == other.page.text_language
    languages = get_text_language(one), get_text_language(other)
    return not all(languages) or languages[0] == languages[1]


def _has_search_heading(page: PageRecord) -> bool:
    return any(map(SEARCH_HEADING_PATTERN.search, _get_headings(page)))


def _quotes_url(block: Block) -> bool:
    return block.kind in TEXT_KINDS and bool(block.flags & QUOTES_URL)


def _get_headings(page: PageRecord) -> list[str]:
    return [text[:MAX_HEADING_LENGTH].lower() for text in (page.page.title, page.page.h1) if text]
