"""Regular expressions for lower-case titles that a tool or a template left in a page."""

import re

# Matched against a whole title.
PLACEHOLDER_TITLE_PATTERN = re.compile(
    r"untitled(?:[ -](?:document|page))?(?:[ -]?\d+)?|(?:new|blank|default) (?:page|document|tab)(?: \d+)?"
    r"|(?:page |site |default |my |no |your )?title(?: goes)?(?: here)?|insert title here|document|index|default"
    r"|undefined|null|none|\[object object\]|todo|test|loading\W*|lorem ipsum.*|just another wordpress site"
    r"|(?:create |my )?(?:react|vue|next|vite|svelte|nuxt|angular) app|vite \+ .*|unbenanntes dokument"
    r"|(?:document )?sans titre|documento sin título|无标题文档|無題ドキュメント"
)
# Matched anywhere in a title.
UNRENDERED_TEMPLATE_PATTERN = re.compile(
    r"\{\{.*\}\}|%%\w+%%|<%=|<no title>|\$\{\w.*\}|\[object object\]|^(?:undefined|null) [|–-] "
)
