"""The first words of a link to the next page of a listing."""

NEXT_PAGE_WORDS = ("next", "older", "weiter", "nächste", "suivant", "siguiente", "load more", "show more")
