"""Estimates how wide a title is in a search result: Arial at 20 px, without kerning."""

import unicodedata
from bisect import bisect_right
from itertools import accumulate

FONT_SIZE_PIXELS = 20
UNITS_PER_EM = 1000
MAX_MEASURED_LENGTH = 400  # characters; a search result shows far fewer

# Advance widths in thousandths of the font size. Digits and unlisted characters have the default.
_DEFAULT_ADVANCE = 556
_CHARACTERS_BY_ADVANCE = {
    191: "'", 222: "ijlł‘’‚ιіј", 260: "|¦", 278: " !,./:;I[\\]ft·ıΙІ", 333: "()-`r¡¨²³´¸¹“”„‹›", 334: "{}", 350: "•",
    355: '"', 365: "ºг", 370: "ª", 389: "*", 395: "τ", 400: "°", 438: "к", 441: "ζ", 446: "ε", 448: "ξ", 458: "зт",
    469: "^", 482: "ς", 500: "JcksvxyzγκλνсухЈ", 510: "эє", 521: "чь", 525: "χ", 531: "в", 537: "¶", 542: "Гпя",
    547: "υ", 549: "±÷", 551: "Γ", 552: "¯н", 559: "и", 569: "ρ", 573: "бц", 575: "β", 576: "µμ", 578: "α",
    583: "Кдл", 584: "+<=>~¬×", 604: "З", 611: "FTZ¿ßøΖΤТ", 617: "σ", 618: "Σ", 625: "ъ", 635: "У", 648: "φ",
    650: "Ξ", 656: "БЛЬ", 667: "&ABEKPSVXYÞΑΒΕΚΡΥΧАВЕРХЧ", 668: "ΔΛ", 669: "ж", 677: "Д", 688: "м", 690: "π",
    713: "ψ", 719: "ИПЭыЄ", 722: "CDHNRUwÐĐΗΝΠНСЯ", 737: "©®", 740: "Ц", 748: "Ω", 750: "ю", 760: "Ф", 778: "GOQØΘΟО",
    781: "ω", 792: "Ъ", 798: "Φ", 802: "ш", 812: "њ", 823: "фщ", 833: "MmΜМ", 834: "¼½¾", 835: "Ψ", 885: "Ы",
    889: "%æ", 906: "љ", 917: "Ш", 923: "Ж", 938: "Щ", 944: "Wœ", 1000: "ÆŒ—…™←→", 1010: "ЮЊ", 1015: "@", 1057: "Љ",
}  # fmt: skip


class _AdvanceWidths(dict[str, int]):
    def __missing__(self, char: str) -> int:
        letter = unicodedata.normalize("NFD", char)[0]
        if unicodedata.category(char) in ("Mn", "Me", "Cf", "Cc"):
            advance = 0
        elif unicodedata.east_asian_width(char) in ("W", "F"):
            advance = UNITS_PER_EM
        elif char.isspace():
            advance = self[" "]
        else:
            advance = _DEFAULT_ADVANCE if letter == char else self[letter]
        self[char] = advance
        return advance


_get_advance = _AdvanceWidths(
    {char: size for size, chars in _CHARACTERS_BY_ADVANCE.items() for char in chars}
).__getitem__


def estimate_pixel_width(title: str) -> int:
    return round(sum(map(_get_advance, title)) * FONT_SIZE_PIXELS / UNITS_PER_EM)


def truncate_to_width(title: str, max_width: int) -> str:
    """Return the longest prefix of `title` that fits in `max_width` pixels."""
    offsets = list(accumulate(map(_get_advance, title[:MAX_MEASURED_LENGTH])))
    return title[: bisect_right(offsets, (max_width + 0.5) * UNITS_PER_EM / FONT_SIZE_PIXELS)]
