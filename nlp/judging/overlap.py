"""How much of one text's terms another has, and in what order."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

from rapidfuzz import fuzz

from nlp.reading.languages import RULES
from nlp.reading.languages.rules import NEGATION
from nlp.running.texts import Texts
from nlp.running.tf_idf import term_weight

# Terms at least this alike, out of 100, count as one term misspelt.
SPELLING = 80
# So do terms that start with the same this many letters, or name the same end of a scale.
STEM = 6
# Roles are compared in texts that share up to this many terms. Longer ones reorder them for many reasons.
ROLE_TERMS = 10


def coverage(texts: Texts, of: int, by: int) -> float:
    """The share of one text's terms that the other has too, or has in another spelling or form."""
    return _share_found(texts, texts.terms[of], by)


def clause_coverage(texts: Texts, entry: int, row: int) -> list[float]:
    """The same for each clause of a key entry."""
    return [_share_found(texts, clause, row) for clause in _clauses(texts, entry)]


def swaps_roles(texts: Texts, row: int, entry: int) -> bool:
    """Whether two of the entry's terms have changed places: "rabbits eat foxes", "from the spoon to the soup"."""
    own = _once_each(texts, row)
    shared = [term for term in _once_each(texts, entry) if term in own]
    if len(shared) > ROLE_TERMS:
        return False
    places = [own.index(term) for term in shared]
    if any(first > middle > last for first, middle, last in combinations(places, 3)):
        return True
    own_leads = _leading_words(texts, row)
    key_leads = _leading_words(texts, entry)
    for clause in _clauses(texts, entry):
        led = [term for term in shared if term in clause and own_leads[term] and key_leads[term]]
        for first, second in combinations(led, 2):
            # "To the spoon from the soup" has another order, but each term is led by the same words.
            if own.index(first) > own.index(second) and own_leads[first] != key_leads[first]:
                return True
    return False


def _once_each(texts: Texts, row: int) -> list[str]:
    terms = texts.terms[row]
    return [term for term in terms if term != NEGATION and terms.count(term) == 1]


def _leading_words(texts: Texts, row: int) -> dict[str, list[str]]:
    """Return the stop words just before each term. Articles and prepositions show what role it has."""
    leads: dict[str, list[str]] = defaultdict(list)
    stop_words: list[str] = []
    for word in texts.words[row]:
        if term := texts.term_of[row].get(word):
            leads[term] = stop_words
            stop_words = []
        else:
            stop_words.append(word)
    return leads


def _clauses(texts: Texts, row: int) -> list[list[str]]:
    rules = RULES[texts.question.language]
    clauses: list[list[str]] = []
    for phrase in rules.phrases(texts.spoken[row]):
        clauses.append([])
        for word in phrase:
            if word in rules.connectives:
                clauses.append([])
            elif term := texts.term_of[row].get(word):
                clauses[-1].append(term)
    return [clause for clause in clauses if clause] or [texts.terms[row]]


def _share_found(texts: Texts, wanted: Sequence[str], row: int) -> float:
    places = RULES[texts.question.language].places
    terms = sorted(set(wanted))
    others = set(texts.terms[row])
    kin = {places.get(term) or term[:STEM] for term in others if term.isalpha()}

    def found(term: str) -> float:
        if term in others or not term.isalpha():  # 100 is no misspelling of 1000.
            return term in others
        # Nor is "independent" one of "dependent".
        spellings = (fuzz.ratio(term, other, score_cutoff=SPELLING) for other in others if other[:2] == term[:2])
        is_kin = (places.get(term) or term[:STEM]) in kin
        likeness = max(spellings, default=0)
        return max(likeness, SPELLING if is_kin else 0) / 100

    weights = [term_weight(term, texts.prompt_terms) for term in terms]
    return sum(weight * found(term) for weight, term in zip(weights, terms, strict=True)) / sum(weights)
