"""Finds the pages of a website that share a title, says why, and what to do about it."""

from importlib import import_module
from typing import TYPE_CHECKING

from titlecrawl.core.errors import CannotAudit

__all__ = ["CannotAudit", "Report", "scan"]
__version__ = "0.3.0"

if TYPE_CHECKING:
    from titlecrawl.api import Report, scan
else:

    def __getattr__(name):
        """Import the API on first use, so that parser processes, which import this package, start quickly."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module("titlecrawl.api"), name)
