"""A component that raises for one URL, as a spider middleware, a downloader middleware or a pipeline."""


def _raise_for_failing_url(url, value):
    if url.endswith("/failing"):
        raise RuntimeError("injected")
    return value


class FailingComponent:
    def process_spider_input(self, response):
        return _raise_for_failing_url(response.url, None)

    def process_response(self, request, response):
        return _raise_for_failing_url(response.url, response)

    def process_item(self, item):
        return _raise_for_failing_url(item.url, item)
