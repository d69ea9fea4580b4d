"""A wording taken apart into its words and its notations: formulas, code, symbols, and numbers with their units."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Self

from nlp.reading.capitals import LETTER_WORDS, SHORT_WORDS
from nlp.reading.languages import RULES, any_of, in_any_language

# A wording with no more words than this is a term or a formula, of which every character counts.
FEW_WORDS = 2

# A guide doesn't know its language, and these lists seldom have a word that matters in the other.
_STOP_WORDS = in_any_language(lambda rules: rules.stop_words)
_UNTELLING = _STOP_WORDS | in_any_language(lambda rules: rules.negations)
_NEVER_SYMBOLS = in_any_language(lambda rules: rules.typing.never_symbols)
_NUMBERS = {word: str(number) for rules in RULES.values() for word, number in rules.numbers.items()}

# The small letters of Latin-1.
_LETTERS = "a-zà-öø-ÿ"
# Letters, perhaps with apostrophes and hyphens, inside a sentence's punctuation.
_PROSE = re.compile(rf"""[("']*((?:[{_LETTERS}]+'|[{_LETTERS}]{{2,}}-)*[{_LETTERS}]+)[)"'.,;:!?]*""")
_PART = re.compile(rf"[{_LETTERS}]+")
_ONLY_WORDS = re.compile(rf"(?:(?:[{_LETTERS}]{{3,}}+|{any_of(SHORT_WORDS)}),? )*+[{_LETTERS}]{{3,}}")
_OPERATOR = re.compile(r"[-+*/^=<>!&|%×·÷±→]+")
_COMPARISON = re.compile(r"[<>]=?")
_ASIDE = re.compile(r"\(([^()]*[<>=][^()]*)\)")
_BELOW_ONE = re.compile(r"(?<![^<>=-])(?:0,|\.)(?=\d)")
# "No, it sinks" does not name nobelium.
_OPENING_REPLIES = in_any_language(lambda rules: [reply + mark for reply in rules.typing.replies for mark in ",.:;"])
_PUNCTUATION = '".,;:?'


@dataclass(frozen=True)
class Pieces:
    words: frozenset[str]
    """Without stop words and negations."""
    notations: tuple[str, ...]
    """In order, each without its spaces."""
    figures: tuple[str, ...]
    """The notations again, and among them any number words as figures."""

    @classmethod
    def of(cls, wording: str) -> Self:
        if _ONLY_WORDS.fullmatch(wording):  # Most answers, and a guide reads many of them after every grade.
            words = wording.replace(",", "").split()
            return cls(frozenset(words) - _UNTELLING, (), _figures(words))
        chunks = wording.split()
        read = [(chunk, _prose(chunks, index)) for index, chunk in enumerate(chunks)]
        words = []
        notations = []
        figures: list[str] = []
        for is_notation, run in groupby(read, key=lambda pair: pair[1] is None):
            if is_notation:
                notations.append(_bare("".join(chunk for chunk, _ in run)))
                figures.append(notations[-1])
            else:
                own = _PART.findall(" ".join(prose or "" for _, prose in run))
                words += own
                figures += _figures(own)
        return cls(frozenset(words) - _UNTELLING, tuple(notations), tuple(figures))

    @property
    def all(self) -> frozenset[str]:
        return self.words.union(self.notations)

    @property
    def is_sentence(self) -> bool:
        return len(self.words) > FEW_WORDS

    def has_notations_of(self, other: "Pieces") -> bool:
        """Whether it has every one, and in the same order."""
        return _in_order(other.notations, self.figures)

    def spells_out(self, other: "Pieces") -> bool:
        """Whether it may say in words what the other, a sentence, says in signs: "t is over 5" for t > 5."""
        comparisons = (_COMPARISON.split(notation) for notation in other.notations)
        sides = (side for comparison in comparisons if len(comparison) > 1 for side in comparison)
        return other.is_sentence and _in_order(self.notations, sides)


def _in_order(some: Iterable[str], among: Iterable[str]) -> bool:
    remaining = iter(among)
    return all(one in remaining for one in some)


def _figures(words: list[str]) -> tuple[str, ...]:
    return tuple(_NUMBERS[word] for word in words if word in _NUMBERS)


def _bare(notation: str) -> str:
    """Return it without the sentence's punctuation, and with 0,5 and .5 as 0.5."""
    notation = notation.rstrip(_PUNCTUATION).lstrip('"') or notation
    if aside := _ASIDE.fullmatch(notation):
        notation = aside[1]
    return _BELOW_ONE.sub("0.", notation)


def _prose(chunks: list[str], index: int) -> str | None:
    """Return the chunk without its punctuation, or None if it belongs to a notation."""
    if index == 0 and len(chunks) > 1 and chunks[0] in _OPENING_REPLIES:
        return chunks[0][:-1].lower()
    match = _PROSE.fullmatch(chunks[index])
    if not match:
        return None
    word = match[1]
    is_stop_word = len(word) > 1 and word in _STOP_WORDS and len(chunks) > 1
    if is_stop_word or chunks[index] in _NEVER_SYMBOLS:
        return word
    neighbours = chunks[max(0, index - 1) : index + 2]
    if any(map(_OPERATOR.fullmatch, neighbours)):
        return None
    if len(word) > 2 or word in SHORT_WORDS:
        return word
    # An article leads on to a word. Any other letter or two are a variable or a unit.
    leads_on = index + 1 < len(chunks) and word == chunks[index]
    return word if word in LETTER_WORDS and leads_on else None
