"""Reading a misspelt word as the one that the key or the class has. The models make little of "captialism"."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from nlp.reading.languages.rules import Rules
from nlp.reading.polarity import opposites

# Shorter words are too near each other to mend.
_WORD = re.compile(r"\b[^\W\d_]{5,30}\b")
# A word of this many letters may have two mistakes, and a shorter one only one.
LONG_WORD = 8
# A word in this share of the wordings, and in this many, is one of the class's own and is never mended.
COMMON_SHARE = 0.05
COMMON_COUNT = 3
# Only the commonest of them are models for others, which keeps the time linear in a class of essays.
MAX_COMMON = 500


def respell(texts: Sequence[str], teachers: Sequence[str], rules: Rules) -> tuple[list[str], list[bool]]:
    """Mend words that neither the dictionary nor `teachers` texts have. Also tell which texts needed a guess.

    The dictionary lacks many technical terms, so "sulfite" is read as the key's "sulfate". That is a guess, unlike
    one letter dropped, added or swapped with its neighbour.
    """
    uses = Counter(word for text in texts for word in set(_WORD.findall(text)) if word.islower())
    least = max(COMMON_COUNT, COMMON_SHARE * len(texts))
    common = sorted((word for word, count in uses.items() if count >= least), key=lambda word: (-uses[word], word))
    trusted = dict.fromkeys([*_WORD.findall(" ".join(teachers)), *common])
    by_initial = defaultdict(list)
    for word in list(trusted)[:MAX_COMMON]:
        by_initial[word[0]].append(word)

    mended = {}
    for word in uses.keys() - trusted.keys():
        edits = 2 if len(word) >= LONG_WORD else 1
        found = process.extractOne(word, by_initial[word[0]], scorer=OSA.distance, score_cutoff=edits)
        if found is None or rules.knows(word):
            continue
        meant = found[0]
        if meant not in opposites(word, rules):
            mended[word] = meant
    guesses = {word for word, meant in mended.items() if not _is_slip(word, meant)}
    respelt = [_WORD.sub(lambda match: mended.get(match[0], match[0]), text) for text in texts]
    guessed = [not guesses.isdisjoint(_WORD.findall(text)) for text in texts]
    return respelt, guessed


def _is_slip(word: str, meant: str) -> bool:
    return OSA.distance(word, meant) == 1 and (len(word) != len(meant) or sorted(word) == sorted(meant))
