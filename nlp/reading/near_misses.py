"""Wordings that the models can't tell from a right one, though a teacher can: cystine and cysteine, a = b and a == b.

This only ever holds a suggestion back. It needs no model, so a guide applies it again after every grade.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz import process
from rapidfuzz.distance import OSA

from nlp.reading.languages import any_of, in_any_language
from nlp.reading.pieces import Pieces
from nlp.reading.typography import loose, stripped

# From this length a word or a notation resembles those two edits away (meiosis, mitosis), and below it only one.
LONG_PIECE = 6
# "A mitochondrion" has one letter more than "mitochondrion", but in a word of its own.
_ARTICLES = in_any_language(lambda rules: rules.typing.letter_articles)
# The same words in another order may say something else, unless one of these joins them.
_AND = in_any_language(lambda rules: rules.typing.ands)
_NEGATIONS = in_any_language(lambda rules: rules.negations)
_ENDINGS = in_any_language(lambda rules: [rules.typing.ending])

_SYMBOL = re.compile(r"[\d.]+|\S")
_COMPARISON = re.compile(r"[<>]")
_BEFORE_ENDING = re.compile(rf"(?<=[a-z]{{3}})(?={any_of(_ENDINGS)}$)")
_MARKS = re.compile(r"[.!=]")
_DIGITS = re.compile(r"[\d.,]")


class References:
    """Wordings with one known verdict: the key's entries, or those that the teacher has graded alike."""

    def __init__(self, wordings: Sequence[str]) -> None:
        self._known = set(wordings)
        self._with_article = {f"{article} {wording}" for wording in wordings for article in _ARTICLES}
        self._loose = {form for wording in wordings for form in _loose_forms(wording)}
        self._ordered = {_in_any_order(wording) for wording in wordings if _AND.isdisjoint(wording.split())}
        self._skeletons = list(map(_skeleton, wordings))
        self._pieces = [Pieces.of(wording) for wording in wordings]
        self._outlines = {_outline(one) for one, own in zip(wordings, self._pieces, strict=True) if own.notations}
        self._holders: dict[str, set[int]] = defaultdict(set)
        """The references that have each word or notation."""
        for index, pieces in enumerate(self._pieces):
            for piece in pieces.all:
                self._holders[piece].add(index)
        self._lowered = {piece: piece.lower() for piece in self._holders}
        self._rivals_of: dict[str, list[str]] = {}

    def near_miss(self, wording: str, among: Sequence[int] | None = None) -> bool:
        """Whether a pass for these references must not make `wording` a sure pass.

        Its words and notations are compared with those of the references that `among` numbers, by default all.
        """
        if wording in self._known:
            return False
        if self.neighbour(wording) or _in_any_order(wording) in self._ordered:
            return True
        own = Pieces.of(wording)
        among = range(len(self._pieces)) if among is None else among
        return bool(self._lookalikes(own, among)) or self._other_notation(own, among)

    def neighbour(self, wording: str) -> bool:
        """Whether it is not one of them, but at most one character from one, whatever the typography."""
        if wording in self._known or wording in self._with_article:
            return False
        return process.extractOne(_skeleton(wording), self._skeletons, scorer=OSA.distance, score_cutoff=1) is not None

    def resembles(self, wording: str) -> bool:
        """Whether it is a near miss that is easily overlooked beside them, unlike one that leaves a formula out."""
        if wording in self._known:
            return False
        return self.neighbour(wording) or bool(self._lookalikes(Pieces.of(wording), range(len(self._pieces))))

    def alters_symbols(self, wording: str) -> bool:
        """Whether it has their formula with other signs, letters or capitals. That is seldom a mere slip."""
        formulas = [index for index, pieces in enumerate(self._pieces) if not pieces.is_sentence]
        notations = {notation for index in formulas for notation in self._pieces[index].notations}
        pairs = self._lookalikes(Pieces.of(wording), formulas)
        return any(rival in notations and _DIGITS.sub("", own) != _DIGITS.sub("", rival) for own, rival in pairs)

    def retypes(self, wording: str) -> bool:
        """Whether it may be one of them typed another way, or with its formula turned round, and so is no sure fail."""
        if not self._loose.isdisjoint(_loose_forms(wording)):
            return True
        return bool(self._outlines) and _outline(wording) in self._outlines

    def _lookalikes(self, own: Pieces, among: Sequence[int]) -> list[tuple[str, str]]:
        """Return each word or notation that it has in place of a similar one of theirs, with that one."""
        pieces = own.all
        pairs = ((piece, rival) for piece in pieces for rival in self._rivals(piece) if rival not in pieces)
        return [(piece, rival) for piece, rival in pairs if not self._holders[rival].isdisjoint(among)]

    def _rivals(self, piece: str) -> list[str]:
        """Return their pieces that resemble `piece`, unless some reference has `piece` without that one."""
        if piece not in self._rivals_of:
            edits = 2 if len(piece) >= LONG_PIECE else 1
            close = process.extract(piece.lower(), self._lowered, scorer=OSA.distance, score_cutoff=edits, limit=None)
            holders = self._holders.get(piece, set())
            rivals = (other for _, _, other in close if holders <= self._holders[other])
            self._rivals_of[piece] = [rival for rival in rivals if not self._inflects(piece, rival)]
        return self._rivals_of[piece]

    def _inflects(self, piece: str, theirs: str) -> bool:
        """Whether it is a word of their sentences with another ending, as another sentence may well need."""
        same_stem = not _stems(piece).isdisjoint(_stems(theirs)) and piece.isalpha()
        return same_stem and all(self._pieces[index].is_sentence for index in self._holders[theirs])

    def _other_notation(self, own: Pieces, among: Sequence[int]) -> bool:
        """Whether it has the notations of none of them, or a new notation in place of one's."""
        others = [self._pieces[index] for index in among]
        matches = [own.has_notations_of(other) or own.spells_out(other) for other in others]
        if all(matches):
            return False
        return not any(matches) or any(notation not in self._holders for notation in own.notations)


def _stems(word: str) -> set[str]:
    """Return the word, and what is left of it without each ending that it may have."""
    return {word} | {word[: cut.start()] for cut in _BEFORE_ENDING.finditer(word)}


def _in_any_order(wording: str) -> tuple[str, ...]:
    return tuple(sorted(wording.replace(",", " ").split()))


def _loose_forms(wording: str) -> list[str]:
    """An x that stands alone may be a letter or a sign for times."""
    return [loose(form) for form in {wording, wording.replace(" x ", " × ")}]


def _skeleton(wording: str) -> str:
    """A wording drops its closing mark and writes ≤ as <=, so these signs must not count as a second edit."""
    return _MARKS.sub("", stripped(wording))


def _outline(wording: str) -> tuple[frozenset[str], tuple[str, ...]]:
    """Return what 2x + 1 > y and y < 1 + 2x share: the words, and the symbols on each side from least to greatest."""
    pieces = Pieces.of(wording)
    negations = _NEGATIONS.intersection(wording.split())
    formula = " ".join(map(loose, pieces.notations))
    sides = _COMPARISON.split(formula)
    if ">" in formula:
        sides.reverse()
    return pieces.words | negations, tuple(" ".join(sorted(_SYMBOL.findall(side))) for side in sides)
