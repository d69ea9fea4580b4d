"""Telling a question's language from its texts. It needs the languages' dictionaries, and no model."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from random import Random

from nlp.reading.languages import RULES, any_of, in_any_language
from nlp.types import Language

# The sample: this many texts, and this much of each.
MAX_TEXTS = 500
MAX_CHARACTERS = 300
# A language needs this many different words, since one or two may be loans. Its grammar is not borrowed, so a stop
# word counts double.
MIN_WORDS = 3
# It also needs this many times the texts that the other languages have.
MIN_LEAD = 2
# Shorter words, other than stop words, are often symbols: cos, log, max.
MIN_LETTERS = 4

_LETTER_WORDS = in_any_language(lambda rules: filter(str.isalpha, rules.typing.never_symbols))
# Other single letters are variables, and a word that touches a sign or a digit is part of a formula.
_WORD = re.compile(rf"(?<![\w\\.])(?:[^\W\d_]{{2,30}}|{any_of(_LETTER_WORDS)})(?![\w(])")
# Programs are written with English words in every country.
_CODE = re.compile(r"[{}\[\]_;]\s*$|[=_]|\w[(\[]|^\s*select\b.*\bfrom\b", re.MULTILINE | re.IGNORECASE)


def detect_language(answers: Sequence[str], prompt: str = "", key: Sequence[str] = ()) -> Language | None:
    """Return the language of the answers or, where they don't show it, of them with the prompt and the key.

    None where the texts don't say: numbers, formulas, code, a few names, or as much of one language as of the other.
    """
    drawn = Random(0).sample(answers, min(len(answers), MAX_TEXTS))
    sample = {text[:MAX_CHARACTERS] for text in drawn}
    prose = [text for text in sample if not _CODE.search(text)]
    teachers = [text[:MAX_CHARACTERS] for text in (prompt, *key[:MAX_TEXTS])]
    return _elect(prose) or _elect([*prose, *teachers]) or _elect(teachers[:1])


def _elect(texts: Sequence[str]) -> Language | None:
    """Each text votes for the language that has more of its words, so one long text can't outweigh a class."""
    words_by_text = [_WORD.findall(text.lower()) for text in texts]
    owners = {word: _owner(word) for word in set().union(*words_by_text)}
    votes = Counter[Language]()
    evidence: dict[Language, set[str]] = defaultdict(set)
    for words in words_by_text:
        counts = Counter(owner for word in words if (owner := owners[word]))
        if language := _leader(counts, lead=1):
            votes[language] += 1
            evidence[language].update(word for word in words if owners[word] == language)
    winner = _leader(votes, MIN_LEAD)
    if winner is None:
        return None
    stop_words = evidence[winner] & RULES[winner].stop_words
    return winner if len(evidence[winner]) + len(stop_words) >= MIN_WORDS else None


def _leader(counts: Counter[Language], lead: int) -> Language | None:
    for language, count in counts.items():
        others = counts.total() - count
        if count > others and count >= lead * others:
            return language
    return None


def _owner(word: str) -> Language | None:
    """Return the one language that has `word`, other than as a name."""
    listing = [rules for rules in RULES.values() if word in rules.stop_words]
    # The dictionaries have each other's commonest words, from titles and names.
    if len(listing) == 1 and len(word) > 2:
        return listing[0].code
    if len(word) < MIN_LETTERS and not listing:
        return None
    knowing = [rules for rules in RULES.values() if rules.knows(word)]
    if len(knowing) != 1 or knowing[0].knows_as_name(word):
        return None
    return knowing[0].code
