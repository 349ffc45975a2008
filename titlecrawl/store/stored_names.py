"""Maps fields to their column or metadata key in crawl.db. Names that a release has stored never change."""

from collections.abc import Iterable

_STORED_NAME_BY_FIELD = {
    "canonical_error": "canonical_fault",
    "content_hash": "content",
    "structure_hash": "outline",
    "form_field_count": "form_fields",
    "has_password_field": "asks_password",
    "has_media": "shows_media",
    "has_query_in_search_box": "shows_query",
    "has_scripts": "scripted",
    "script_files_hash": "script_files",
    "has_title_script": "sets_title",
    "is_variant": "respelled",
    "redirect_count": "hops",
    "pattern_id": "family",
    "suspected_scope": "suspect",
    "chain_score": "chain",
    "clean_url": "form",
    "exact_url": "exact",
    "local_url": "stand_in",
    "start_redirects": "moves",
}


def get_stored_name(field: str) -> str:
    return _STORED_NAME_BY_FIELD.get(field, field)


def format_columns(fields: Iterable[str]) -> str:
    """Return the column names of `fields` as a comma-separated SQL list."""
    return ", ".join(map(get_stored_name, fields))
