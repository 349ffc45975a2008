"""The download handler that serves a directory of built HTML as a static host would."""

import mimetypes
from pathlib import Path
from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import HtmlResponse, Response

from titlecrawl.core import urls
from titlecrawl.core.fetch_result import UNLINKED_DEPTH
from titlecrawl.crawl.context import get_context
from titlecrawl.crawl.downloader.bodies import get_max_body_size
from titlecrawl.crawl.downloader.errors import NetworkError, NetworkErrorKind, ResponseTooLargeError
from titlecrawl.crawl.meta import ENTRY, HTML_ONLY
from titlecrawl.store.static_files import has_html_suffix
from titlecrawl.store.static_site import OutsideLinkError, RuleResponse, StaticSite


class DirectoryDownloadHandler:
    """Reads files and makes no network request. Only the scripts of a rendered page can reach other hosts."""

    lazy = True

    def __init__(self, static_site: StaticSite, max_size: int) -> None:
        self._static_site, self._max_size = static_site, max_size

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        static_site = get_context(crawler).static_site
        assert static_site
        return cls(static_site, get_max_body_size(crawler.settings))

    async def download_request(self, request: Request) -> Response:
        url = urls.strip_fragment(request.url)
        try:
            target = self._static_site.resolve_url(url)
        except OutsideLinkError:
            raise NetworkError(
                NetworkErrorKind.UNREADABLE_FILE, "a symbolic link leads outside the directory"
            ) from None
        if target is None:
            return Response(request.url, 404, request=request)
        if isinstance(target, RuleResponse):
            headers = {"Location": target.location} if target.location else None
            return Response(request.url, target.status, headers, request=request)
        if isinstance(target, str):
            return Response(request.url, 301, {"Location": target}, request=request)
        if has_html_suffix(target.name):
            if (
                ENTRY in request.meta
                and request.meta[ENTRY].depth == UNLINKED_DEPTH
                and self._static_site.is_hidden(target)
            ):
                raise IgnoreRequest("the file is hidden and has no inlinks")
            is_error_page = self._static_site.is_error_page(target)
            response_class, media_type = (
                (Response, "text/plain") if is_error_page else (HtmlResponse, _get_media_type(target))
            )
        else:
            response_class, media_type = Response, _get_media_type(target)
        body = b"" if response_class is Response and HTML_ONLY in request.meta else self._read_file(target)
        return response_class(request.url, 200, {"Content-Type": media_type}, body, request=request)

    async def close(self) -> None:
        """Do nothing: no file stays open between requests."""

    def _read_file(self, file: Path) -> bytes:
        try:
            if file.stat().st_size > self._max_size:
                raise ResponseTooLargeError(f"the file exceeds {self._max_size:,} bytes")
            return file.read_bytes()
        except OSError as error:
            raise NetworkError(NetworkErrorKind.UNREADABLE_FILE, error.strerror) from None


def _get_media_type(file: Path) -> str:
    if file.suffix == ".html":
        return "text/html"
    media_type, content_encoding = mimetypes.guess_type(file)
    return media_type if media_type and not content_encoding else "application/octet-stream"
