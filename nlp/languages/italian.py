from nlp.languages.rules import Rules

# Elided forms (l', dell') are listed without their apostrophe, where words are split.
_STOP_WORDS = """
    a ad agli ai al all alla alle allo anche avere c che chi ci cioè come con cosa cui d da dagli dai dal dall dalla
    dalle dallo degli dei del dell della delle dello di dove dunque e ed era erano essa esse essere essi esso fra gli ha
    hanno ho i il in infatti l la le lo loro ma mi ne negli nei nel nell nella nelle nello o oppure per perche perché
    perchè poiché poichè quale quali quando quella quelle quelli quello quest questa queste questi questo quindi s se si
    sia sono su sua sue sugli sui sul sull sulla sulle sullo suo suoi tra un una uno vengono viene è
"""
_NEGATIONS = "mai neanche nemmeno neppure nessun nessuna nessuno niente no non nulla né senza"
_NUMBERS = """
    zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici sedici
    diciassette diciotto diciannove venti
"""

ITALIAN = Rules(
    code="it",
    stop_words=frozenset(_STOP_WORDS.split()),
    negations=frozenset(_NEGATIONS.split()),
    alternatives=frozenset({"o", "oppure", "forse"}),
    numbers=tuple(_NUMBERS.split()),
    signs={
        "<": "è minore di",
        ">": "è maggiore di",
        "≤": "è minore o uguale a",
        "≥": "è maggiore o uguale a",
        "=": "è uguale a",
        "≠": "è diverso da",
    },
    # Keyboards without accents: perche', e', puo`.
    respellings={
        r"che['`](?!\w)": "ché",
        r"\b[eE]['`]": "è ",
        r"(?<=\w)a['`](?!\w)": "à",
        r"(?<=\w)i['`](?!\w)": "ì",
        r"(?<=\w\w)o['`](?!\w)": "ò",
        r"(?<=\w)u['`](?!\w)": "ù",
    },
)
