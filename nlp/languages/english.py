from nlp.languages.rules import Rules

_STOP_WORDS = """
    a about also am an and any are as at be because been being but by can could d did do does for from had has have he
    her here him his how i if in into is it its just ll m may me might my of on or our re s shall she should since so
    some such than that the their them then there these they this those to us ve was we were what when where which
    while who whom why will with would you your
"""
_NEGATIONS = "neither never no nobody non none nor not nothing without"
_NUMBERS = """
    zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen
    eighteen nineteen twenty
"""

ENGLISH = Rules(
    code="en",
    stop_words=frozenset(_STOP_WORDS.split()),
    negations=frozenset(_NEGATIONS.split()),
    alternatives=frozenset({"or", "either", "maybe", "perhaps"}),
    numbers=tuple(_NUMBERS.split()),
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
        r"\bwon'?t\b": "will not",
        r"\b(is|are|was|were|do|does|did|has|have|had|could|should|would)n'?t\b": r"\1 not",
    },
)
