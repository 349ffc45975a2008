"""Maps URLs to the files of a directory of built HTML, as a static host would, applying its `_redirects` file."""

from collections.abc import Iterator
from functools import lru_cache
from http import HTTPStatus
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from titlecrawl.core import urls
from titlecrawl.core.canonical import quote_path
from titlecrawl.core.errors import CannotAudit
from titlecrawl.core.redirects.rules_file import RULES_FILE_NAME, RedirectRules, RuleMatch
from titlecrawl.core.text import decode_text
from titlecrawl.core.urls.default_documents import INDEX_FILE_NAME, STATIC_INDEX_FILE_NAMES, is_directory_alias
from titlecrawl.store.site_url import infer_site_url
from titlecrawl.store.static_files import (
    FALLBACK_NAME,
    NOT_FOUND_NAMES,
    StaticFiles,
    has_html_suffix,
    is_hidden,
)

SITE_URL_SAMPLE_PAGE_COUNT = 12
PARSE_CACHE_FILE_COUNT = 64


class OutsideLinkError(Exception):
    """The URL's path passes through a symbolic link whose target is outside the directory."""


class RuleResponse(NamedTuple):
    """A redirect or an error that a rule in `_redirects` returns."""

    status: int
    location: str | None = None


class StaticSite:
    def __init__(self, directory: str, site_url: str | None) -> None:
        self._files = files = StaticFiles(directory)
        self._parse_page = lru_cache(maxsize=PARSE_CACHE_FILE_COUNT)(files.parse_page)
        if not files.root.is_dir():
            hint = "To audit a list of URLs, use the urls option." if files.root.exists() else "Build the site first."
            raise CannotAudit(f"{directory} is not a directory. {hint}")
        visible_names = (name for name in files.list_names() if not is_hidden(name))
        page_names = list(islice(visible_names, SITE_URL_SAMPLE_PAGE_COUNT))
        if not page_names:
            raise CannotAudit(f"The directory {directory} contains no HTML page. Build the site first.")
        self.site_url = site_url or infer_site_url(files, page_names)
        self._base_path = urls.strip_origin(self.site_url)
        self.rules = RedirectRules(self._read_rules_file(), self.site_url)

    @property
    def has_home_page(self) -> bool:
        return self._files.get_index_name("") is not None

    def iter_page_urls(self) -> Iterator[str]:
        """Yield the URL of each name in `StaticFiles.list_names`, except the error pages of `_redirects`."""
        error_names = set(map(self._find_file_name, self.rules.list_error_page_urls()))
        error_names.discard(self._files.get_index_name(""))  # a single-page app returns its home page with a 404
        names = (name for name in self._files.list_names() if name not in error_names)
        return (self.site_url + self._files.get_url_path(name) for name in names)

    def resolve_url(self, url: str) -> Path | str | RuleResponse | None:
        """Return the file at `url`, the URL that it redirects to, a rule's response, or None.

        May raise `OutsideLinkError`.
        """
        if (name := self._get_requested_name(url)) is None:
            return None
        path, separator, query = urls.strip_origin(url).partition("?")
        files, query = self._files, separator + query
        page_url = urls.get_origin(self.site_url) + path
        if not url.startswith(page_url):  # another scheme, or the www variant
            return page_url + query
        if self.rules and (match := self._match_rules(url, query)):
            return self._apply_rule(match)
        is_directory = path.endswith("/")
        if file_name := files.get_index_name(name) if is_directory else files.get_file_name(name):
            return self._get_redirect(page_url, query, file_name) or files.root / file_name
        if is_directory and files.get_file(name[:-1] + ".html"):
            return page_url[:-1] + query
        if not is_directory and files.get_index_name(name + "/"):
            return f"{page_url}/{query}"
        if any(files.is_outside_root(name + suffix) for suffix in ("", ".html", "/" + INDEX_FILE_NAME)):
            raise OutsideLinkError
        return None if "." in name.rpartition("/")[2] else self._find_app_shell(name)

    def is_error_page(self, file: Path) -> bool:
        """Return whether hosts reserve `file` for 404 responses. Any other file is a page if the site links it."""
        return self._get_name(file) in NOT_FOUND_NAMES

    def is_hidden(self, file: Path) -> bool:
        return is_hidden(self._get_name(file))

    def _get_name(self, file: Path) -> str:
        return str(file).removeprefix(f"{self._files.root}/")

    def _read_rules_file(self) -> str:
        file = self._files.get_file(RULES_FILE_NAME)
        try:
            return decode_text(file.read_bytes()) if file else ""
        except OSError as error:
            raise CannotAudit(f"Cannot read {file}: {error.strerror}.") from None

    def _get_requested_name(self, url: str) -> str | None:
        """Return the decoded path of `url` relative to the site URL, or None if it is outside the site."""
        path = urls.get_path(url)
        if urls.get_site_key(url) != urls.get_site_key(self.site_url) or not (path + "/").startswith(self._base_path):
            return None
        name = unquote(path[len(self._base_path) :], errors="surrogateescape")
        return None if "\0" in name or ".." in name.split("/") else name

    def _find_file_name(self, url: str) -> str | None:
        """Return the name of the file that `url` leads to without rules, with or without a trailing slash."""
        if (name := self._get_requested_name(url)) is None:
            return None
        stem = name.removesuffix("/")
        names = (self._files.get_file_name(stem), self._files.get_index_name(stem and stem + "/"))
        return next(filter(None, names if stem == name else reversed(names)), None)

    def _match_rules(self, url: str, query: str) -> RuleMatch | None:
        """Return the rule that applies to `url`. A file shadows every rule that is not forced.

        One file is one page, so a rule that moves or removes one of its URLs applies to the others too.
        """
        match, file_name = self.rules.match_url(url), self._find_file_name(url)
        if not file_name or (match and match.is_forced):
            return match
        file_url = self.site_url + quote_path(file_name)
        for alias in (self.site_url + self._files.get_url_path(file_name), file_url, file_url.removesuffix(".html")):
            match = self.rules.match_url(alias + query) if self._find_file_name(alias) == file_name else None
            is_removal = match and match.is_forced and match.status >= HTTPStatus.MULTIPLE_CHOICES
            if match and is_removal and self._find_file_name(match.target) != file_name:
                return match
        return None

    def _apply_rule(self, match: RuleMatch) -> Path | RuleResponse | None:
        if match.status >= HTTPStatus.MULTIPLE_CHOICES:
            return RuleResponse(match.status, match.target if match.is_redirect else None)
        if urls.get_site_key(match.target) != urls.get_site_key(self.site_url):  # a proxied page has no file
            return RuleResponse(HTTPStatus.FOUND, match.target)
        file_name = self._find_file_name(match.target)
        return self._files.root / file_name if file_name else None

    def _get_redirect(self, page_url: str, query: str, file_name: str) -> str | None:
        """Return the preferred URL of `file_name`, for the variants that `Canonicalizer` cannot merge by syntax."""
        name = page_url.rpartition("/")[2]
        is_unmerged_index = name in STATIC_INDEX_FILE_NAMES and not is_directory_alias(name, is_static_host=True)
        if is_unmerged_index and not self._files.get_url_path(file_name).endswith(name):
            return urls.get_directory_url(page_url) + query
        parse_result = self._parse_page(file_name) if query and has_html_suffix(file_name) else None
        return (
            page_url if parse_result and not parse_result.page.has_scripts else None
        )  # only a script can read the query

    def _find_app_shell(self, name: str) -> Path | None:
        """Return the single-page app's shell for the route `name`: 200.html, or the nearest directory index."""
        directory_names = [name[: index + 1] for index, character in enumerate(name) if character == "/"]
        for shell_name in (FALLBACK_NAME, *map(self._files.get_index_name, [*reversed(directory_names), ""])):
            if (
                shell_name
                and (parse_result := self._parse_page(shell_name))
                and parse_result.is_app_shell
                and not parse_result.refresh_url
            ):
                return self._files.root / shell_name
        return None
