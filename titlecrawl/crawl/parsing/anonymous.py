"""Interprets the response to a request that downloader/anonymous.py sent without the user's session."""

from scrapy import Request
from scrapy.http import HtmlResponse, Response

from titlecrawl.core.fetch_result import is_page_status
from titlecrawl.core.urls.state_changes import is_same_resource
from titlecrawl.crawl.downloader.redirects import get_redirect_url

_OVERLOAD_STATUSES = (408, 429, 502, 503, 504)  # these say nothing about the URL, so they remain failures


def is_refused(request: Request, response: Response) -> bool:
    """Return whether `response` is neither an HTML page nor a redirect that only normalizes the URL."""
    if target := get_redirect_url(response):
        return not is_same_resource(request.url, target)
    is_page = is_page_status(response.status) and response.status != 204 and isinstance(response, HtmlResponse)
    return not is_page and response.status not in _OVERLOAD_STATUSES
