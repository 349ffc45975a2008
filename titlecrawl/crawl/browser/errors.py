"""Exceptions raised while rendering a page."""


class BrowserUnavailableError(Exception):
    """No browser could be launched. The message includes installation instructions."""


class RequestBlockedError(Exception):
    """A subrequest was not sent, or its response was blocked. The message is appended to the request's URL."""
