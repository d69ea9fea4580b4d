"""How much of one text's terms another has."""

from collections.abc import Sequence

from rapidfuzz import fuzz

from nlp.reading.languages import RULES
from nlp.running.texts import Texts
from nlp.running.tf_idf import term_weight

# Terms at least this alike, out of 100, count as one term misspelt.
SPELLING = 80
# So do terms that start with the same this many letters, or name the same end of a scale.
STEM = 6


def coverage(texts: Texts, of: int, by: int) -> float:
    """The share of one text's terms that the other has too, or has in another spelling or form."""
    return _share_found(texts, texts.terms[of], by)


def clause_coverage(texts: Texts, entry: int, row: int) -> list[float]:
    """The same for each clause of a key entry."""
    return [_share_found(texts, clause, row) for clause in clauses(texts, entry)]


def clauses(texts: Texts, row: int) -> list[list[str]]:
    """Return the terms of each of a text's clauses."""
    rules = RULES[texts.question.language]
    parts: list[list[str]] = []
    for phrase in rules.phrases(texts.spoken[row]):
        parts.append([])
        for word in phrase:
            if word in rules.connectives:
                parts.append([])
            elif term := texts.term_of[row].get(word):
                parts[-1].append(term)
    return [part for part in parts if part] or [texts.terms[row]]


def found_terms(texts: Texts, terms: Sequence[str], row: int) -> list[float]:
    """From 0 to 1 for each of `terms`: how nearly the text has it."""
    places = RULES[texts.question.language].places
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

    return list(map(found, terms))


def _share_found(texts: Texts, wanted: Sequence[str], row: int) -> float:
    terms = sorted(set(wanted))
    weights = [term_weight(term, texts.prompt_terms) for term in terms]
    found = found_terms(texts, terms, row)
    return sum(weight * share for weight, share in zip(weights, found, strict=True)) / sum(weights)
