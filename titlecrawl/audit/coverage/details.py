"""The display text of the codes that are stored in `urls.detail`."""

from titlecrawl.core.fetch_result import NOFOLLOW
from titlecrawl.core.urls.state_changes import StateChangeKind

_TEXT_BY_CODE: dict[str, str] = {
    NOFOLLOW: "linked only from noindex, nofollow pages",
    StateChangeKind.REDIRECT: "redirect pattern",
    StateChangeKind.ANONYMOUS: "no page without credentials",
}


def format_detail(detail: str) -> str:
    """Return `detail`, which is `code`, `code: evidence` or free text, with its code replaced by display text."""
    code, separator, evidence = detail.partition(": ")
    return _TEXT_BY_CODE.get(code, code) + separator + evidence
