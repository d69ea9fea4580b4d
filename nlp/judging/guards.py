"""Answers that resemble the key in ways that fool models, and answers that give up."""

import re
from itertools import pairwise

from nlp.reading.languages import RULES
from nlp.running.texts import Texts

# The fewest bare terms that make a list.
LIST_LENGTH = 4
# With punctuation between them one item fewer will do, if the items have at most this many terms on average.
TERMS_IN_ITEM = 1.5
# Fewer of the question's words than this may well be the answer.
COPIED_WORDS = 4

_SHRUG = re.compile(r"[?.… ]+")
_SLASHED_WORDS = re.compile(r"\w{3} ?/ ?\w{3}")


def says_nothing(texts: Texts, row: int, entry: int) -> bool:
    """Whether the wording is "I don't know" or a shrug, or most of the question copied out."""
    if set(texts.terms[entry]) <= set(texts.terms[row]):
        return False
    if _SHRUG.fullmatch(texts.spoken[row]) and texts.words[entry]:
        return True
    text = " ".join(texts.words[row])
    prompt = " ".join(texts.prompt_words)
    is_most_of_prompt = prompt.startswith(text) and 2 * len(text) > len(prompt)
    copied = is_most_of_prompt and len(texts.words[row]) >= COPIED_WORDS
    return copied or bool(re.fullmatch(RULES[texts.question.language].giving_up, text))


def echoes_question(texts: Texts, row: int, entry: int) -> bool:
    """Whether the wording adds nothing to the question, unless that is how the key answers it too."""
    terms = set(texts.terms[row])
    expected = set(texts.terms[entry])
    return terms <= texts.prompt_terms and not terms <= expected <= texts.prompt_terms


def offers_choice(texts: Texts, row: int) -> bool:
    alternatives = RULES[texts.question.language].alternatives
    return not alternatives.isdisjoint(texts.words[row]) or bool(_SLASHED_WORDS.search(texts.spoken[row]))


def hedges(texts: Texts, row: int, entry: int) -> bool:
    return offers_choice(texts, row) and not offers_choice(texts, entry)


def changes_unit(texts: Texts, row: int, entry: int) -> bool:
    """Whether a number of the key's has another word after it, in place of the key's: 42 miles for 42 kilometres."""
    expected = _units(texts, entry)
    replaced = {number for number, unit in expected.items() if unit not in texts.terms[row]}
    return any(number in replaced and unit not in texts.terms[entry] for number, unit in _units(texts, row).items())


def _units(texts: Texts, row: int) -> dict[str, str]:
    """Return each number that is followed by a term, with that term."""
    terms = [texts.term_of[row].get(word) or "" for word in texts.words[row]]
    return {number: unit for number, unit in pairwise(terms) if number[-1:].isdecimal() and unit.isalpha()}


def lists_keywords(texts: Texts, row: int, entry: int) -> bool:
    """Whether the wording is terms with no sentence round them, where the key is no such list or a shorter one."""
    rules = RULES[texts.question.language]

    def listed(row: int) -> int:
        phrases = rules.phrases(texts.spoken[row])
        bare = len(texts.terms[row]) == len(texts.words[row]) >= LIST_LENGTH
        items = len(phrases) >= LIST_LENGTH - 1 and len(texts.terms[row]) <= TERMS_IN_ITEM * len(phrases)
        return len(texts.terms[row]) if bare or items else 0

    return listed(row) > listed(entry)
