"""A faster replacement for Scrapy's `DownloaderStats`."""

from scrapy import Request
from scrapy.downloadermiddlewares.stats import DownloaderStats
from scrapy.http import Response


class FastDownloaderStats(DownloaderStats):
    """Counts only the bytes of URLs and bodies. Scrapy serializes each request and response to count them."""

    def process_request(self, request: Request) -> None:  # type: ignore[override]
        increment_stat = self.stats.inc_value
        increment_stat("downloader/request_count")
        increment_stat(f"downloader/request_method_count/{request.method}")
        increment_stat("downloader/request_bytes", len(request.url) + len(request.body))

    def process_response(self, request: Request, response: Response) -> Response:  # type: ignore[override]
        increment_stat = self.stats.inc_value
        increment_stat("downloader/response_count")
        increment_stat(f"downloader/response_status_count/{response.status}")
        increment_stat("downloader/response_bytes", len(response.body))
        return response
