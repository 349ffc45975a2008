"""Names of query parameters, by purpose."""

from titlecrawl.core.words.pagination import PAGE_WORD_REGEX

# Presumed never to change a page. Only `*` is a wildcard.
TRACKING_PARAMETERS = (
    *("utm_*", "mtm_*", "pk_campaign", "pk_kwd", "pk_source", "pk_medium", "hsa_*", "_ga", "_gl", "gad_source"),
    *("gad_campaignid", "gclid", "gclsrc", "gbraid", "wbraid", "dclid", "srsltid", "fbclid", "igshid", "msclkid"),
    *("yclid", "twclid", "ttclid", "li_fat_id", "mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi", "__hstc"),
    *("__hssc", "__hsfp", "phpsessid", "jsessionid", "aspsessionid*", "sessionid", "session_id", "sessid"),
    *("cfid", "cftoken", "oscsid", "zenid"),
)

_ARRAY_INDEX_REGEX = r"(?:\[.*)?"
# The keys name members of ParameterRole. The first regex that matches a whole name gives its role.
NAME_REGEX_BY_ROLE = {
    "DISPLAY": r".*(?:sort|order_?by|list_(?:order|dir|limit|mode)).*|page\[(?:size|limit)\]"
    r"|(?:order|dir|direction|limit|per_?page|page_?size|print|printable|amp)" + _ARRAY_INDEX_REGEX,
    "PAGE_NUMBER": rf"(?:.*[_.\[-]|current|cur)?{PAGE_WORD_REGEX}[_\[-]?(?:num|number|no|nr|index"
    rf"|n_\d+)?\]?",
    "OFFSET": r"start|offset|limitstart|skip|from|startindex|page\[offset\]",
    "CURSOR": r"(?:page\[)?(?:cursor|after|before)\]?|(?:next|page|next_?page|continuation"
    r"|paging)[_-]?token",
    "TOKEN": r".*token\]?|.*[cx]srf.*|(?:.*[_.\[-]|_?wp|ajax)?nonce(?:[_\]-].*)?|sesskey|sesc"
    r"|form_key|sectok",
    "SEARCH": r"q|s|query|search|keywords?|terms?|(?:search|such)[_-]?(?:term|text|query|word|wort)"
    r"|suche|recherche",
    "LANGUAGE": r"lang|language|locale|hl|uselang|lng",
    "FILTER": r".*(?:filter|facet|price).*"
    r"|(?:colou?r|size|material|rating|(?:in_?)?stock|availability|currency|brand)" + _ARRAY_INDEX_REGEX,
    "COMMAND": r"(?:\w+[_-]|ve)?action|act|do|op|cmd|command|task|mode|func|function|method|route"
    r"|controller|aktion|acci[oó]n|azione|a[cç][aã]o|actie|akcja|akce|i[sş]lem|aksi",
    "ROUTE": r"module|option|view|show|section|tab",
    "ITEM": r"(?!grid$|valid$|paid$)(?:.*[_-])?"
    r"(?:[a-z]{0,8}id|[a-z]*code|sku|slug|product|item|article|post|story|topic|thread|doc|name|title|file|p|t|n|no)",
}

# These parameters select a layout if their value matches LAYOUT_VALUE_REGEX.
LAYOUT_PARAMETERS = ("view", "mode", "layout", "display", "show")
LAYOUT_VALUE_REGEX = r"grid|list|table|all|print|compact|\d\d"
