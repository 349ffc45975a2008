"""The wording of "not found" errors, as regular expressions for lower-case titles and headings."""

import re

# Each phrase, with the complete heading that it forms ("{}" is the phrase), or None if it proves nothing alone.
_PHRASES = {
    r"\b404\b": None,  # NOT_FOUND_HEADING_PATTERN has its own rule for the status code
    r"not found|(?:cannot|can.t|could not) be found|does(?: not|n.t) exist": (
        r"(?:(?:this |that |the )?(?:page|product|article|file) )?{}"
    ),
    r"nothing (?:was )?found": "{}",
    r"couldn.t be found": None,
    r"nicht gefunden": r"seite (?:wurde )?{}",
    r"introuvable|non trouvée": "page {}",
    r"no encontrada|não encontrada|non trovata|niet gevonden": r"p[aá]gina {}",
    r"non trouvé|no encontrado|não encontrado|non trovato": None,
    r"nie znaleziono": "{} strony",
    r"bulunamadı": "sayfa {}",
    r"не найден": "страница {}а",
    r"не знайден": None,
    r"見つかりません": r"ページが{}(?:でした)?",
    r"未找到|不存在": "页面{}",
    r"找不到": "{}页面",
    r"찾을 수 없": None,
}
_HEADINGS = "|".join(heading.format(f"(?:{phrase})") for phrase, heading in _PHRASES.items() if heading)

# Matches a phrase anywhere. Such a page may be a soft 404, so it is not classified as an interstitial.
NOT_FOUND_PHRASE_PATTERN = re.compile("|".join(_PHRASES))

# Matches only a whole segment between separators, so not "How to fix a 404". A `status` edit depends on it.
NOT_FOUND_HEADING_PATTERN = re.compile(
    r"(?:^|[^\w\s] )(?:(?:oops|sorry|error|fehler|erreur)\W+)?"
    rf"(?:404(?: error)?|(?:404\W+)?(?:{_HEADINGS}))\W*(?:$|[^\w\s] )"
)
