"""Words that suggest the type of a page."""

import re

PRINT_URL_PATTERN = re.compile(r"(?<![a-z])print(?:able|er|thread|view|page|mail)?(?![a-z])", re.IGNORECASE)
# In a lower-case title or heading.
SEARCH_HEADING_PATTERN = re.compile(
    r"(?<![a-z])(?:search|such(?:e|ergebnis)|recherche|busca|búsqueda|pesquisa|ricerca|zoek|(?:wy)?szuk|arama)"
    r"|検索|搜索|поиск"
)
