"""Frequent words that identify the language of a text."""

STOP_WORDS_BY_LANGUAGE = {
    "en": "the and with that this from which your each",
    "de": "und der nicht mit für ist auf sich eine",
    "fr": "les est pour dans une avec vous sur être",
    "es": "los las por una del está más pero como",
    "it": "il che della sono gli nel più questo anche",
    "pt": "não uma com são você mais pelo também ao",
    "nl": "het een van niet voor zijn met ook naar",
    "da": "og ikke til af på som kan ved skal",
    "sv": "och att inte för är till från eller också",
    "pl": "się nie jest na oraz przez dla jak że",
    "tr": "ve bir için ile olarak bu veya daha gibi",
    "ru": "и не на что для это как по или",
}
