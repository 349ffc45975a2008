"""Words for "page" in URLs, titles and headings."""

import re

PAGE_WORD_REGEX = r"(?:page[sd]?|pg|seite|pagina|página|strona|sayfa|sida|side|halaman)"
# "Page 2", "Seite 2 von 9"
PAGE_NUMBERING_PATTERN = re.compile(
    rf"\b{PAGE_WORD_REGEX}\W{{0,3}}\d+(?:\W{{0,3}}(?:of|von|de|/)\W{{0,3}}\d+)?", re.IGNORECASE
)

# By language: the label of a page of a listing, and of a page of comments.
PAGE_LABELS = {
    "ar": ("صفحة {}", "التعليقات، صفحة {}"),
    "de": ("Seite {}", "Kommentare, Seite {}"),
    "en": ("Page {}", "Comments, Page {}"),
    "es": ("Página {}", "Comentarios, página {}"),
    "fr": ("Page {}", "Commentaires, page {}"),
    "id": ("Halaman {}", "Komentar, halaman {}"),
    "it": ("Pagina {}", "Commenti, pagina {}"),
    "ja": ("{}ページ目", "コメント {}ページ目"),
    "ko": ("{}페이지", "댓글 {}페이지"),
    "nl": ("Pagina {}", "Reacties, pagina {}"),
    "pl": ("Strona {}", "Komentarze, strona {}"),
    "pt": ("Página {}", "Comentários, página {}"),
    "ru": ("Страница {}", "Комментарии, страница {}"),
    "tr": ("Sayfa {}", "Yorumlar, sayfa {}"),
    "uk": ("Сторінка {}", "Коментарі, сторінка {}"),
    "zh": ("第{}页", "评论 第{}页"),
}
NEUTRAL_PAGE_LABELS = ("({})", "({})")  # for any other language
COMMENT_PAGE_PATTERN = re.compile(r"comments?[-_/]page|[?&]cpage=")  # in a URL
