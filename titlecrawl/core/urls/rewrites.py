"""Rewrites a link before it is followed: maps production URLs to local ones, and removes session IDs and nonces."""

import re
from typing import NamedTuple

from titlecrawl.core import urls

PATH_SESSION_PARAMETER = ";jsessionid"
PATH_SESSION_PATTERN = re.compile(r";jsessionid=[^/;?]*", re.IGNORECASE)


class OriginMapping(NamedTuple):
    """The base URL that a preview's pages name, and the one at which it is served. Both end in a slash."""

    production_url: str
    local_url: str

    def is_production_url(self, url: str) -> bool:
        return urls.get_site_key(url) == urls.get_site_key(self.production_url)

    def to_production_url(self, url: str) -> str:
        path, base_path = urls.strip_origin(url), urls.strip_origin(self.local_url)
        is_local = urls.get_site_key(url) == urls.get_site_key(self.local_url) and path.startswith(base_path)
        return self.production_url + path.removeprefix(base_path) if is_local else url

    def to_local_url(self, url: str) -> str:
        base_path = urls.strip_origin(self.production_url)
        # A root-relative link has the production base path, although it resolves to the local host.
        has_production_path = (
            base_path != "/"
            and url.startswith(urls.get_origin(self.local_url) + base_path)
            and not self.local_url.endswith(base_path)
        )
        if has_production_path or self.is_production_url(url):
            path = urls.strip_origin(url)
            if path.startswith(base_path) or path + "/" == base_path:
                return self.local_url + path[len(base_path) :]
        return url


class UrlRewrites(NamedTuple):
    origin_mapping: OriginMapping | None = None
    session_parameters: tuple[str, ...] = ()  # differ in every response and do not affect the page; removed
    nonce_parameters: tuple[str, ...] = ()  # tokens that differ in every response; their values are removed

    def apply(self, url: str) -> str:
        if self.origin_mapping:
            url = self.origin_mapping.to_local_url(url)
        if self.session_parameters or self.nonce_parameters:
            url = remove_parameters(url, self.session_parameters, emptied=self.nonce_parameters)
        return url

    def apply_to_all(self, links: list[str]) -> list[str]:
        return list(dict.fromkeys(map(self.apply, links))) if any(self) else links

    def merge(self, other: UrlRewrites) -> UrlRewrites:
        return UrlRewrites(
            self.origin_mapping or other.origin_mapping,
            tuple(sorted({*self.session_parameters, *other.session_parameters})),
            tuple(sorted({*self.nonce_parameters, *other.nonce_parameters})),
        )

    @classmethod
    def from_json(cls, values: list[list[str]]) -> UrlRewrites:
        mapping, session_names, nonce_names = values
        return cls(OriginMapping(*mapping) if mapping else None, tuple(session_names), tuple(nonce_names))


def remove_parameters(url: str, names: tuple[str, ...], emptied: tuple[str, ...] = ()) -> str:
    """Return `url` without the parameters in `names`, and without the values of those in `emptied`."""
    if PATH_SESSION_PARAMETER in names:
        url = PATH_SESSION_PATTERN.sub("", url)
    base_url, _, query = url.partition("?")
    if not query:
        return url
    new_query = ""
    for separator, pair in zip(
        ["&", *urls.PARAMETER_SEPARATOR_PATTERN.findall(query)],
        urls.PARAMETER_SEPARATOR_PATTERN.split(query),
        strict=True,
    ):
        name = pair.partition("=")[0]
        if name not in names:
            new_query += separator + (f"{name}=" if name in emptied else pair)
    return f"{base_url}?{new_query[1:]}" if new_query else base_url
