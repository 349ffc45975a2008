"""Words that describe a link or its direction, and not its target."""

_WORDS_BY_LANGUAGE = {
    "en": "here click this the page link read on more see view details next previous prev back up top"
    " first last continue older newer permalink html slides online index overview contents start",
    "de": "hier klicken diese seite mehr weiter weiterlesen zurück nächste vorherige",
    "es": "aquí aqui esta página enlace leer ver más siguiente anterior volver",
    "fr": "ici cliquez cette lien lire la suite voir plus suivant précédent retour",
    "it": "qui clicca pagina leggi tutto avanti indietro",
    "pt": "clique leia mais próximo voltar",
    "ru": "здесь тут ссылка читать далее подробнее назад вперед",
    "ja": "こちら ここ 詳細 次へ 前へ 戻る 続きを読む",
    "ko": "여기 더보기 다음 이전",
    "zh": "这里 更多 详情 上一页 下一页 阅读全文",
}

GENERIC_LINK_WORDS = frozenset(word for words in _WORDS_BY_LANGUAGE.values() for word in words.split())

# A link text that begins with one of these is an instruction, whatever follows: "Back to the shop".
INSTRUCTION_WORDS = frozenset(
    ("back", "return", "click", "go", "zurück", "volver", "retour", "torna", "voltar", "terug", "назад", "вернуться")
)
