"""The fields other than the title that are compared across pages."""

from typing import NamedTuple


class ComparedField(NamedTuple):
    name: str  # the attribute of Page
    key: str  # the name in report.json and in `fail_on`
    label: str


TEXT_FIELDS = (
    ComparedField("description", "duplicate_descriptions", "description"),
    ComparedField("h1", "duplicate_h1s", "H1"),
)
CONTENT_FIELD = ComparedField("content", "duplicate_content", "page content")
COMPARED_FIELDS = (*TEXT_FIELDS, CONTENT_FIELD)
