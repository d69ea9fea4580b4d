"""Italian."""

from nlp.reading.languages.rules import Rules, Typing, number_words

# Elided forms (l', dell') are listed without their apostrophe, where words are split.
_STOP_WORDS = """
    a ad agli ai al all alla alle allo anche avere c che chi ci cioè come con cosa cui d da dagli dai dal dall dalla
    dalle dallo degli dei del dell della delle dello di dove dunque e ed era erano essa esse essere essi esso fra gli ha
    hanno ho i il in infatti l la le lo loro ma mi ne negli nei nel nell nella nelle nello o oppure per perche perché
    perchè poiché poichè quale quali quando quella quelle quelli quello quest questa queste questi questo quindi s se si
    sia sono su sua sue sugli sui sul sull sulla sulle sullo suo suoi tra un una uno vengono viene è
"""
_SHORT_WORDS = "ad ai al ci da dà di ed fa ha ho il in io la là le lì lo ma me mi ne né no sa se sé si sì su tu un va è"
_NEGATIONS = "mai neanche nemmeno neppure nessun nessuna nessuno niente no non nulla né senza"
_NUMBERS = """
    zero uno due tre quattro cinque sei sette otto nove dieci undici dodici tredici quattordici quindici sedici
    diciassette diciotto diciannove
"""
_SCALES = (
    (
        "accrescere allunga allungare alto alza alzare aumentare aumento crescente crescere cresce crescita elevato"
        " grande incrementare incremento ingrandire innalzare lungo maggiore massimo più raddoppiare salire sopra"
        " superare supera superiore",
        "abbassare accorcia accorciare basso breve calare cala calo corto decrescente decrescere dimezzare diminuire"
        " diminuzione inferiore meno minimo minore piccolo ridurre riduzione rimpicciolire scendere sotto",
        "costante identico immutato inalterato invariato stesso uguale",
    ),
    ("positivo positiva diretto diretta direttamente", "negativo negativa inverso inversa inversamente", "neutro"),
    (
        "accettare accetto accetta accogliere approvare",
        "bocciare rifiutare rifiuto rifiuta respingere respinto rigettare",
    ),
    ("vero corretto", "falso errato sbagliato"),
    ("forte rafforzare", "debole indebolire"),
    ("accelerare rapidamente rapido veloce velocemente velocizzare", "lentamente lento lenta rallentare"),
    ("pesante", "leggero"),
    ("caldo riscaldare scaldare", "freddo raffreddare"),
    ("anteriore precedere prima", "dopo posteriore seguire"),
    ("aperto aprire", "chiuso chiudere"),
    ("attrarre attirare", "allontanare"),
    ("assorbire", "cedere emettere rilasciare"),
    ("allargare dilatare espandere largo", "comprimere contrarre restringere stretto"),
    ("facile", "difficile"),
    ("buono migliorare migliore meglio", "cattivo peggiorare peggiore peggio"),
    ("sinistra", "destra"),
    ("dentro interno", "fuori esterno"),
    ("acido acida", "basico basica alcalino"),
    ("consentire consentito lecito permesso permettere", "proibire proibito vietare vietato"),
    ("attivare favorire stimolare", "inibire ostacolare"),
    ("dotato presente presenza", "assente assenza privo"),
    ("guadagnare guadagno profitto", "perdere perdita"),
    ("convergente convergere", "divergente divergere"),
    ("dominante", "recessivo"),
    ("galleggiare", "affondare"),
    ("fondere", "congelare solidificare"),
    ("obbligatorio", "facoltativo"),
)
_CONNECTIVES = "e ed infatti ma mentre o oppure perche perché perchè perciò però poiché quando quindi dunque se siccome"

ITALIAN = Rules(
    code="it",
    judge="multilingual",
    stanza_processors="tokenize,mwt,pos,lemma",
    typing=Typing(
        short_words=tuple(_SHORT_WORDS.split()),
        letter_words=("a", "e", "i", "o"),
        letter_articles=("i",),
        replies=("No", "Sì", "SÌ", "Ok", "OK"),
        after_names=("è", "e", "ed", "o", "ha"),
        ands=("e", "ed"),
        ending="ità|[aei]re|[ao]no|[ae]nte|[aeio]",
        elided_letters=("c", "d", "l"),
        never_symbols=("è", "e'"),
        block_keywords=("se", "per", "mentre", "ripeti", "altrimenti"),
    ),
    thousands_mark=".",
    stop_words=frozenset(_STOP_WORDS.split()),
    negations=frozenset(_NEGATIONS.split()),
    replies={"sì": 1, "si": 1, "no": -1},
    alternatives=frozenset({"o", "oppure", "forse"}),
    connectives=frozenset(_CONNECTIVES.split()),
    passive=r"\b(è|sono|viene|vengono|fu|furono|era|erano) (\w+ ){0,2}\w+[st][aeio] da(l|i|gli|ll[aeo]?)?\b",
    negating_prefixes=("in", "im", "ir", "il", "dis", "s", "a", "an", "anti"),
    opposed_prefixes=(
        ("in", "es"),
        ("im", "es"),
        ("endo", "eso"),
        ("iper", "ipo"),
        ("sovra", "sotto"),
        ("omo", "etero"),
    ),
    scales=_SCALES,
    degrees={"più": 1, "piu": 1, "meno": -1},
    unlike=frozenset({"differente", "differire", "distinto", "diverso", "separato"}),
    numbers=number_words(
        _NUMBERS, "venti trenta quaranta cinquanta sessanta settanta ottanta novanta", cento=100, mille=1000
    ),
    giving_up=r"non (me )?(lo |la )?(so|saprei|ricordo)( rispondere)?|(non ne ho|non ho|nessuna) idea|boh",
    signs={
        "<": "è minore di",
        ">": "è maggiore di",
        "≤": "è minore o uguale a",
        "≥": "è maggiore o uguale a",
        "=": "è uguale a",
        "≠": "è diverso da",
    },
    # Keyboards without accents (perche', e', puo`), and a verb that a sign's own words would repeat.
    respellings={
        r"(?<![\w)] )\bmeno (?=\d)": "-",
        r"che['`](?!\w)": "ché",
        r"\b[eE]['`]": "è ",
        r"\bè +(?=[<>=≤≥])": "",
        r"(?<=\w)a['`](?!\w)": "à",
        r"(?<=\w)i['`](?!\w)": "ì",
        r"(?<=\w\w)o['`](?!\w)": "ò",
        r"(?<=\w)u['`](?!\w)": "ù",
    },
)
