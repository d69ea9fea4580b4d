"""What the engine needs to know about a language, and the reading of a wording that follows from it."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass

import simplemma

from nlp.types import Language

NEGATION = "¬"
# Its cache would keep students' words for the life of the process.
_LEMMATIZER = simplemma.Lemmatizer(cache_max_size=0)
_COMPARISON = re.compile(r"<=|>=|!=|[<>≤≥≠=]")
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠"}
_TOKEN = re.compile(r"(?:(?<![\w)])-)?\d+(?:[.,]\d+)*(?!\w)|\w+(?:\+\+|#)?")


@dataclass(frozen=True)
class Rules:
    code: Language
    stop_words: frozenset[str]
    negations: frozenset[str]
    alternatives: frozenset[str]
    """Words that offer a choice, as in a hedged answer."""
    numbers: tuple[str, ...]
    """Number words, from zero up."""
    signs: Mapping[str, str]
    respellings: Mapping[str, str]
    """Regular expressions for keyboard habits, and what they stand for."""

    def spoken(self, wording: str) -> str:
        """Return the text that the models read. They understand "greater than" far better than ">"."""
        for pattern, replacement in self.respellings.items():
            wording = re.sub(pattern, replacement, wording)
        return " ".join(_COMPARISON.sub(lambda sign: f" {self.signs[_SIGNS.get(sign[0], sign[0])]} ", wording).split())

    def words(self, spoken: str) -> list[str]:
        return _TOKEN.findall(spoken.lower())

    def term(self, word: str) -> str | None:
        """Return the base form of a word, the same one for every negation, or None for a stop word."""
        if word in self.negations:
            return NEGATION
        if word in self.stop_words:
            return None
        if word in self.numbers:
            return str(self.numbers.index(word))
        return _lemma(word, self.code) if word.isalpha() else word.replace(",", ".")


def _lemma(word: str, language: Language) -> str:
    letters = unicodedata.normalize("NFD", _LEMMATIZER.lemmatize(word, language).lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
