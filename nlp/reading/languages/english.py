"""English."""

from nlp.reading.languages.rules import Rules, Typing, number_words

_STOP_WORDS = """
    a about also am an and any are as at be because been being but by can could d did do does for from had has have he
    her here him his how i if in into is it its just ll m may me might my of on or our re s shall she should since so
    some such than that the their them then there these they this those to us ve was we were what when where which
    while who whom why will with would you your
"""
_SHORT_WORDS = "am an as at be by do go he if in is it me my no of on or so to up us we"
_NEGATIONS = "neither never no nobody non none nor not nothing without"
_CONNECTIVES = "although and because but if or since so therefore thus when whereas while"
_NUMBERS = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen
"""
_SCALES = (
    (
        "above big bigger double enlarge exceed gain great greater grow high higher increase large larger lengthen long"
        " longer maximum more most raise rise up",
        "below decline decrease diminish drop fall few fewer halve least less lessen lose low lower minimum reduce"
        " short shorten shorter shrink small smaller down",
        "constant equal identical same unchanged",
    ),
    ("positive positively direct directly", "negative negatively inverse inversely", "neutral"),
    ("accept", "reject refuse"),
    ("true correct", "false wrong"),
    ("strong stronger strengthen", "weak weaker weaken"),
    ("accelerate fast faster quick quicker quickly", "decelerate slow slower slowly"),
    ("heavy heavier", "lighter"),
    ("hot hotter warm warmer", "cold colder cool cooler"),
    ("before earlier first", "after later last"),
    ("open", "close closed"),
    ("attract pull", "repel push"),
    ("absorb", "release emit"),
    ("dilate expand wide widen wider", "constrict contract narrow narrower"),
    ("easy easier", "hard harder difficult"),
    ("good better best improve", "bad worse worst worsen"),
    ("left", "right"),
    ("inside", "outside"),
    ("acid acidic", "basic alkaline"),
    ("allow permit", "ban forbid prohibit"),
    ("activate promote stimulate", "hinder inhibit suppress"),
    ("present presence", "absent absence"),
    ("profit surplus", "deficit loss"),
    ("converge convergent", "diverge divergent"),
    ("dominant", "recessive"),
    ("float", "sink"),
    ("melt", "freeze solidify"),
    ("thick thicker", "thin thinner"),
)

ENGLISH = Rules(
    code="en",
    judge="english",
    stanza_processors="tokenize,pos,lemma",
    typing=Typing(
        short_words=tuple(_SHORT_WORDS.split()),
        letter_words=("a", "i"),
        letter_articles=("a",),
        replies=("No", "Ok", "OK"),
        after_names=("is", "has", "and", "or", "allele", "gene", "equals"),
        ands=("and",),
        ending="e?[sd]",
    ),
    thousands_mark=",",
    stop_words=frozenset(_STOP_WORDS.split()),
    negations=frozenset(_NEGATIONS.split()),
    replies={"yes": 1, "no": -1},
    alternatives=frozenset({"or", "either", "maybe", "perhaps"}),
    connectives=frozenset(_CONNECTIVES.split()),
    passive=r"\b(is|are|was|were|be|been|gets?) (\w+ ){1,3}by\b",
    negating_prefixes=("un", "in", "im", "ir", "il", "dis", "non", "ab", "a", "anti"),
    opposed_prefixes=(
        ("in", "ex"),
        ("im", "ex"),
        ("endo", "exo"),
        ("hyper", "hypo"),
        ("over", "under"),
        ("homo", "hetero"),
    ),
    scales=_SCALES,
    degrees={"more": 1, "most": 1, "less": -1, "least": -1},
    unlike=frozenset({"differ", "different", "distinct", "separate", "unequal"}),
    numbers=number_words(_NUMBERS, "twenty thirty forty fifty sixty seventy eighty ninety", hundred=100, thousand=1000),
    giving_up=r"(i )?(really )?((do not|have no|no|not) (know|remember|idea|clue|sure|answer)|idk|dunno|forgot)",
    signs={
        "<": "is less than",
        ">": "is greater than",
        "≤": "is at most",
        "≥": "is at least",
        "=": "equals",
        "≠": "does not equal",
    },
    respellings={
        r"\bcan(?:'?t|not)\b": "can not",
        r"(?<![\w)] )\b(?:minus|negative) (?=\d)": "-",
        r"\bfail(?:s|ed)? to\b": "do not",
        r"\bis (?=[<>=≤≥])": "",
        r"\bwon'?t\b": "will not",
        r"\b(is|are|was|were|do|does|did|has|have|had|could|should|would)n'?t\b": r"\1 not",
    },
)
