"""Selects the requests that are sent without the user's credentials, because their URLs may change state."""

from scrapy import Request

from titlecrawl.core.redaction import disable_placeholders
from titlecrawl.core.site import Site
from titlecrawl.core.urls.state_changes import find_possible_command, is_same_resource
from titlecrawl.crawl.meta import ACTION_MARKUP, ENTRY, HTML_ONLY, IN_SITEMAP, WITHHELD_FOR


class AnonymousRequestPolicy:
    """Applies to pages and probes. Sitemaps and the subresources of a rendered page keep their credentials."""

    def __init__(self, site: Site, secret_headers: dict[str, str]) -> None:
        config = site.config
        self._site = site
        self._is_enabled = (
            config.is_authenticated or config.has_shared_cookie_jar
        ) and not config.options.follow_actions
        # Basic authentication and custom headers usually guard a whole staging site, and identify no session.
        self._gateway_headers = {name: value for name, value in secret_headers.items() if not _is_session(name, value)}
        self._has_credentials = bool(secret_headers)
        self._has_session = len(self._gateway_headers) < len(secret_headers)

    def select_secret_headers(self, request: Request) -> dict[str, str] | None:
        """Return the secret headers that `request` may carry, or None if it may carry all of them, and cookies.

        Sets `request.meta[WITHHELD_FOR]` to the text that matched.
        """
        meta = request.meta
        meta.pop(WITHHELD_FOR, None)  # it was copied from the previous redirect hop
        if not (self._is_enabled and self._is_page_request(request)) or self._is_start_request(request):
            return None
        match = self._site.detect_state_change(request.url)
        if text := (match and match.text) or meta.get(ACTION_MARKUP):  # a sitemap or the urls file lists it
            meta[WITHHELD_FOR] = text
            return self._gateway_headers
        # A credential in the path is not the ID of an object that a command could change.
        if self._has_credentials and (
            word := find_possible_command(disable_placeholders(request.url), accepts_unknown_word=self._has_session)
        ):
            meta[WITHHELD_FOR] = word
            return self._gateway_headers if self._is_listed(request) else {}
        return None

    def _is_listed(self, request: Request) -> bool:
        """Return whether a sitemap or the urls file lists the URL of `request`. A redirect target is not listed."""
        entry = request.meta.get(ENTRY)
        is_entry_listed = self._site.mode.seeds_from_list or request.meta.get(IN_SITEMAP)
        return bool(entry and is_entry_listed and is_same_resource(entry.url, request.url))

    def _is_page_request(self, request: Request) -> bool:
        entry = request.meta.get(ENTRY)
        return not entry.is_sitemap if entry else HTML_ONLY in request.meta

    def _is_start_request(self, request: Request) -> bool:
        config, entry = self._site.config, request.meta.get(ENTRY)
        is_start = (
            entry.depth == 0 if entry else request.url in (config.start_urls[0], *self._site.rules.start_redirects)
        )
        return is_start and self._site.mode.has_start_page


def _is_session(header_name: str, value: str) -> bool:
    return header_name == "cookie" or (header_name == "authorization" and not value.lower().startswith("basic "))
