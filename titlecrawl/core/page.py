"""The input and the results of parsing one HTML page."""

from typing import NamedTuple

MAX_APP_SHELL_TEXT_LENGTH = 80  # an app shell has less main text than this


class Page(NamedTuple):
    """The metadata of a page. The fields are the columns of the `pages` table in crawl.db."""

    title: str | None
    title_count: int
    title_in_head: bool
    h1: str | None
    description: str | None
    lang: str | None
    canonical: str | None
    canonical_error: str | None  # why search engines ignore the canonical: "outside_head" or "conflict"
    noindex: bool
    nofollow: bool
    alternates: str  # the hreflang targets, one per line
    previous_page: str | None
    next_page: str | None
    breadcrumb: str  # its steps, one per line
    published: str | None  # YYYY, YYYY-MM or YYYY-MM-DD
    text_language: str | None  # detected from the text, for a URL that names a locale
    content_hash: int  # a hash of the main text, without timestamps and tokens
    structure_hash: int  # the same, also without its digits and its own URL
    text_length: int
    form_field_count: int  # the text fields in the main content
    has_password_field: bool
    has_media: bool
    has_query_in_search_box: bool  # a search box contains a value from the URL's query
    has_scripts: bool
    script_files_hash: int  # a hash of the names of the scripts that it loads; 0 for none
    has_title_script: bool  # an inline script may set the title
    rendered: bool
    content_version: int = 0  # of its record in `contents.blocks`; 0 for an incomplete record, as in formats 1 and 2
    variant_alternates: str = ""  # the declared AMP and mobile alternates, one per line
    fills_content: bool = False  # an inline script writes content that depends on the URL
    has_declared_search_box: bool = False  # see core/html/search_box.py
    gate_form_hash: int = 0  # see core/html/forms.py
    invalid_alternates: str = ""  # those of `alternates` that have no valid hreflang code, one per line


class ParseResult(NamedTuple):
    """A page's metadata, content record and links."""

    page: Page
    blocks: bytes  # see blocks.py
    links: list[str]  # anchors and frames
    head_links: list[str]  # canonicals, alternates, next, previous, and the target of a delayed refresh
    state_changing_links: dict[str, str]  # those of `links` whose markup shows a state change, with that markup
    scripts: list[str]  # the unresolved `src` of each script
    refresh_url: str | None  # the target of an instant refresh, or of a stub's delayed one
    is_app_shell: bool  # the page has scripts and almost no content
    title_sources: str  # a serialized TitleSources
    anchor_texts: str  # see html/anchor_texts.py


class Document(NamedTuple):
    """A response to be parsed."""

    url: str
    body: bytes
    encoding: str = "utf-8"
    headers: tuple[tuple[str, str], ...] = ()  # names in lower case
    rendered: bool = False
    is_authenticated: bool = False  # if so, the text of every link is checked for commands

    def get_header_values(self, name: str) -> list[str]:
        return [value for key, value in self.headers if key == name]
