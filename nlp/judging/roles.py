"""Who does what to whom. The models take "rabbits eat foxes" for "foxes eat rabbits", so word order is compared."""

import re
from collections import Counter, defaultdict
from itertools import combinations

from nlp.judging.overlap import clauses
from nlp.reading.languages import RULES
from nlp.reading.languages.rules import NEGATION
from nlp.running.texts import Texts

# Roles are compared in texts that share up to this many terms. Longer ones reorder them for many reasons.
ROLE_TERMS = 10
# Terms that start with the same this many letters have the same role: a verb's lemma is often not its participle's.
ROLE_STEM = 5


def swaps_roles(texts: Texts, row: int, entry: int) -> bool:
    """Whether two of the entry's terms have changed places: "rabbits eat foxes", "from the spoon to the soup"."""
    own = _once_each(texts, row)
    shared = [stem for stem in _once_each(texts, entry) if stem in own]
    if len(shared) > ROLE_TERMS:
        return False
    places = [own.index(stem) for stem in shared]
    if any(first > middle > last for first, middle, last in combinations(places, 3)):
        return True
    own_leads = _leading_words(texts, row)
    key_leads = _leading_words(texts, entry)
    for clause in clauses(texts, entry):
        in_clause = set(map(_stem, clause))
        led = [stem for stem in shared if stem in in_clause and own_leads[stem] and key_leads[stem]]
        for first, second in combinations(led, 2):
            # "To the spoon from the soup" has another order, but each term is led by the same words.
            if own.index(first) > own.index(second) and own_leads[first] != key_leads[first]:
                return True
    return False


def changes_voice(texts: Texts, row: int, entry: int) -> bool:
    """Whether just one of the two is a passive with an agent, so that the same roles need the other order."""
    passive = RULES[texts.question.language].passive
    return bool(re.search(passive, texts.spoken[row])) != bool(re.search(passive, texts.spoken[entry]))


def keeps_order(texts: Texts, row: int, entry: int) -> bool:
    """Whether they share a subject, a verb and an object, or as many other terms, all in the same order."""
    own = _once_each(texts, row)
    places = [own.index(stem) for stem in _once_each(texts, entry) if stem in own]
    return len(places) >= 3 and places == sorted(places)


def _stem(term: str) -> str:
    return term[:ROLE_STEM] if term.isalpha() else term


def _once_each(texts: Texts, row: int) -> list[str]:
    stems = [_stem(term) for term in texts.terms[row] if term != NEGATION]
    uses = Counter(stems)
    return [stem for stem in stems if uses[stem] == 1]


def _leading_words(texts: Texts, row: int) -> dict[str, list[str]]:
    """Return the stop words just before each stem. Articles and prepositions show what role it has."""
    leads: dict[str, list[str]] = defaultdict(list)
    stop_words: list[str] = []
    for word in texts.words[row]:
        if term := texts.term_of[row].get(word):
            leads[_stem(term)] = stop_words
            stop_words = []
        else:
            stop_words.append(word)
    return leads
