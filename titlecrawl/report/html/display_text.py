"""Labels and text formatting that only the HTML report uses."""

from titlecrawl.audit.title_width import estimate_pixel_width, truncate_to_width

ACTION_LABELS = {
    "redirect": "Redirect",
    "canonical": "Canonical",
    "noindex": "Noindex",
    "retitle": "Retitle",
    "status": "Return 404",
}
SIMILARITY_LABELS = {
    "separator": "only in punctuation",
    "site_name": "only in the site name",
    "truncated": "only after the truncation point",
}

_ELLIPSIS = " …"


def truncate_optional_text(text: str | None, length: int = 300) -> str:
    return text[: length - 1] + "…" if text and len(text) > length else text or ""


def format_as_search_result(title: str, max_width: int) -> str:
    """Return `title` as a search result shows it: truncated with an ellipsis at `max_width` pixels."""
    if truncate_to_width(title, max_width) == title:
        return title
    return truncate_to_width(title, max_width - estimate_pixel_width(_ELLIPSIS)).rstrip() + _ELLIPSIS
