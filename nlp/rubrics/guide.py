"""New suggestions after each tick. It needs NumPy, but not the models, SciPy, scikit-learn or the answers."""

import io
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from nlp.arrays import Array, commonest, one_thread
from nlp.rubrics.belief import Belief, Evidence, most_informative
from nlp.rubrics.types import CriterionAdvice, Mark, MarkHint

# A mark is sure from this probability. docs/rubrics.md has what other values cost and save.
SURE = 0.9
# Before this many ticks the model may have misread the item as a whole. It then allows half the doubt, and holds back a
# level that only resemblance speaks for.
FEW_TICKS = 5
ASKED = 20
# These bound the time of a decision in a large class: the ticks that are learned from, and the wordings that may be
# asked for next.
MAX_TICKED = 300
MAX_CANDIDATES = 150
OPPOSED = "The passage seems to say the opposite, or gives another number."
NOT_ENTAILED = "The passage resembles the statement, but may not say all of it."
# What is stored names its kind and version.
_KIND = "criterion-gaussian-process-1"

Marks = Mapping[str, Mark]
"""The teacher's marks on one criterion, by wording. A wording that the guide lacks is ignored."""


@dataclass(frozen=True)
class CriterionGuide:
    """It depends on no other criterion, so a tick or an edit concerns only its own guide."""

    wordings: list[str]
    counts: Array
    """(wordings,): how many students wrote each."""
    levels: list[Evidence]

    def to_bytes(self) -> bytes:
        """Plain arrays, with the answers' text."""
        arrays = {"texts": np.frombuffer(json.dumps([_KIND, len(self.levels), self.wordings]).encode(), np.uint8)}
        for number, level in enumerate(self.levels):
            arrays |= {f"{name}{number}": values for name, values in vars(level).items()}
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, counts=self.counts, **arrays)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises ValueError for a guide of another kind or version."""
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            kind, count, wordings = json.loads(arrays["texts"].tobytes())
            if kind != _KIND:
                raise ValueError(f"This is no guide of the kind {_KIND}.")
            names = [field.name for field in fields(Evidence)]
            levels = [Evidence(*(arrays[f"{name}{number}"] for name in names)) for number in range(count)]
            return cls(wordings, arrays["counts"], levels)

    def advise(self, marks: Marks, sure_from: float = SURE) -> CriterionAdvice:
        decided = self.decided(marks)
        undecided = decided < 0
        with one_thread():
            probabilities = _mark_probabilities(self.beliefs(decided))
        probabilities[~undecided] = np.eye(len(self.levels) + 1)[decided[~undecided]]
        confidence = probabilities.max(axis=1)
        is_early = (~undecided).sum() < FEW_TICKS
        reasons = self._reasons(np.where(undecided, probabilities.argmax(axis=1), 0), is_early)
        needed = (1 + sure_from) / 2 if is_early else sure_from
        sure = (confidence >= needed) & ~reasons.astype(bool)
        hints = {
            wording: MarkHint(tuple(own), is_sure, reason)
            for wording, own, is_sure, reason in zip(
                self.wordings, probabilities.tolist(), sure.tolist(), reasons, strict=True
            )
        }
        doubtful = [row for row in np.argsort(confidence, kind="stable") if not sure[row]]
        ask = [self.wordings[row] for row in doubtful[:ASKED]]
        return CriterionAdvice(hints, ask, float(self.counts @ (1 - confidence)))

    def _reasons(self, suggested: Array, is_early: bool) -> Array:
        """Return why each wording's `suggested` mark is held back, or None. Mark 0 states nothing, and never is."""
        reasons = np.full(len(suggested), None)
        for mark, level in enumerate(self.levels, 1):
            reasons[(suggested == mark) & ~level.entailed & is_early] = NOT_ENTAILED
            reasons[(suggested == mark) & level.opposed] = OPPOSED
        return reasons

    def decided(self, marks: Marks) -> Array:
        """Return each wording's mark, or -1."""
        if not all(0 <= mark <= len(self.levels) for mark in marks.values()):
            raise ValueError(f"This criterion's marks go from 0 to {len(self.levels)}.")
        return np.array([marks.get(wording, -1) for wording in self.wordings], int)

    def beliefs(self, decided: Array) -> list[Belief]:
        """A mark says that its own level is reached and no higher one is. Of the lower ones it says nothing."""
        beliefs = []
        for mark, level in enumerate(self.levels, 1):
            rows = commonest(np.flatnonzero((decided >= 0) & (decided <= mark)), self.counts, MAX_TICKED)
            beliefs.append(Belief(level, rows, decided[rows] == mark))
        return beliefs


def answers_to_ask(guides: Sequence[CriterionGuide], marks: Sequence[Marks], how_many: int = ASKED) -> list[str]:
    """Return the wordings most worth grading on every criterion, the best first. Any first few are varied.

    The guides must be of the same answers.
    """
    beliefs = []
    stakes = []
    with one_thread():
        for guide, own in zip(guides, marks, strict=True):
            decided = guide.decided(own)
            beliefs += guide.beliefs(decided)
            stakes += [guide.counts * (decided < 0)] * len(guide.levels)
        at_stake = np.array(stakes)
        doubt = np.array([belief.probabilities * (1 - belief.probabilities) for belief in beliefs])
        rows = commonest(np.flatnonzero(at_stake.any(axis=0)), (at_stake * doubt).sum(axis=0), MAX_CANDIDATES)
        chosen = most_informative(beliefs, rows, at_stake[:, rows], how_many)
    return [guides[0].wordings[row] for row in chosen]


def _mark_probabilities(beliefs: list[Belief]) -> Array:
    """Return (wordings, marks): an answer gets the highest level that it reaches."""
    none_higher = np.ones(len(beliefs[0].margin))
    columns = []
    for belief in reversed(beliefs):
        columns.append(none_higher * belief.probabilities)
        none_higher = none_higher * (1 - belief.probabilities)
    return np.column_stack([none_higher, *reversed(columns)])
