"""A warning about a crawl as a whole. report/warnings.py has the message for each code."""

from typing import Any, NamedTuple


class AuditWarning(NamedTuple):
    code: str
    details: dict[str, Any]
