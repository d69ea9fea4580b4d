"""Guided grading: suggestions, and what to grade next, from the teacher's marks so far.

A guide is made once by the engine. After that it needs no model, so a web process can ask it after every decision.
"""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from nlp.arrays import Array, commonest, one_thread
from nlp.learning.learner import Learner, normal_below
from nlp.learning.space import Space
from nlp.reading.near_misses import References
from nlp.reading.wording import wording_of
from nlp.types import Advice, Hint, Options, Suggestion

# How many wordings a guide asks for at a time.
ASKED = 20
# The learner's time grows with the cube of the graded wordings and the square of those it may ask about.
MAX_GRADED = 300
MAX_CANDIDATES = 400
# With this many graded wordings, the two priors count the same.
MANY_GRADES = 30
# However a wording's neighbours were failed, it keeps this share of the better chance that the key gives it.
SECOND_CHANCE = 0.1
# The distance over which a graded wording's vote for its mark falls to 1/e.
MARK_REACH = 2.0
# A wording's terms and formulas are held against those of the key and of this many passed wordings, the nearest.
COMPARED_PASSES = 3
# What is at stake in asking about any wording. With a key, its chance of a pass is added.
BASE_STAKES = 0.5


@dataclass(frozen=True)
class Verdicts:
    """Arrays and lists have one item for each wording."""

    p_pass: Array
    suggestions: list[Suggestion]
    nearest: list[str | None]
    ask: list[int]
    examples: Array
    """The graded wordings that were learned from."""
    distances: Array
    """(wordings, examples)"""


@dataclass(frozen=True, eq=False)
class Guide:
    """It holds the text of the answers, so store and erase it as you do them."""

    wordings: list[str]
    shown: list[str]
    """The commonest spelling of each wording, then the key's entries."""
    blanks: int
    counts: Array
    prior: Array
    """(2, wordings): the probits of a pass by the key, to start from with no grades and with many."""
    suspect: Array
    """Wordings that need a teacher's eye before they pass, however likely that seems."""
    space: Space
    """One row for each item of `shown`."""

    def to_bytes(self) -> bytes:
        texts = json.dumps([self.wordings, self.shown, self.blanks]).encode()
        file = io.BytesIO()
        np.savez(
            file,
            texts=np.frombuffer(texts, np.uint8),
            counts=self.counts,
            prior=self.prior,
            suspect=self.suspect,
            coordinates=self.space.coordinates.astype(np.float16),
            lengths=self.space.lengths,
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            wordings, shown, blanks = json.loads(arrays["texts"].tobytes())
            space = Space(arrays["coordinates"].astype(np.float32), arrays["lengths"])
            return cls(wordings, shown, blanks, arrays["counts"], arrays["prior"], arrays["suspect"], space)

    @property
    def has_key(self) -> bool:
        return bool(self._key)

    @property
    def _key(self) -> list[str]:
        return self.shown[len(self.wordings) :]

    def advise(
        self,
        marks: Mapping[str, int],
        scores: Mapping[int, float],
        options: Options = Options(),  # noqa: B008 (it is frozen)
    ) -> Advice:
        """`marks` gives the id of the mark on each graded wording, and `scores` the worth of every mark, from 0 to 1.

        Unknown wordings are ignored. There is a hint for every wording, and one for "" if any answer is blank.
        """
        with one_thread():
            return self._advise(marks, scores, options)

    def _advise(self, marks: Mapping[str, int], scores: Mapping[int, float], options: Options) -> Advice:
        given = [marks.get(wording) for wording in self.wordings]
        passes = {mark: options.is_pass(score) for mark, score in scores.items()}
        share = np.array([np.nan if mark is None else passes[mark] for mark in given], float)
        verdicts = self.judge(share, options)
        ungraded = np.isnan(share)
        plain = _plain_marks(scores, passes)
        if self.has_key or not ungraded.all():
            suggested = self._marks(given, share, verdicts, plain)
            each = map(Hint, verdicts.p_pass.tolist(), verdicts.suggestions, suggested, verdicts.nearest)
            hints = dict(zip(self.wordings, each, strict=True))
            blank = Hint(0.0, "fail", plain[False], None)
        else:
            blank = Hint(None, "unsure", None, None)
            hints = dict.fromkeys(self.wordings, blank)
        if self.blanks:
            if (mark := marks.get("")) is not None:
                blank = Hint(float(passes[mark]), "pass" if passes[mark] else "fail", mark, None)
            hints[""] = blank
        doubt = np.minimum(verdicts.p_pass, 1 - verdicts.p_pass)
        expected_wrong = float(doubt @ (self.counts * ungraded))
        return Advice(hints, [self.wordings[row] for row in verdicts.ask], expected_wrong)

    def judge(self, share: Array, options: Options) -> Verdicts:
        """`share` (wordings,) is the share of passes among each wording's grades, or NaN where it has none."""
        ungraded = np.isnan(share)
        examples = self._examples(share)
        passed = share[examples] > 0.5
        to_examples, nearest = self._distances_and_nearest(examples)

        learner = Learner(self.space, self._prior_after(len(examples))).fit(examples, passed, to_examples)
        p_pass = learner.predict()
        if self.has_key:
            better_by_key = (normal_below(self.prior[0]) - p_pass).clip(0)
            p_pass += SECOND_CHANCE * better_by_key
        p_pass = np.where(ungraded, p_pass, share)

        accepted = References([*map(wording_of, self._key), *self._texts(examples[passed])])
        passes = (p_pass >= options.pass_above) & ~(self.suspect & ungraded)
        near_misses = self._near_misses(np.flatnonzero(passes & ungraded), accepted, to_examples[:, passed])
        passes[near_misses] = False
        fails = p_pass <= options.fail_below
        doubtful = self._doubtful_fails(np.flatnonzero(fails & ungraded), accepted, examples[~passed], options)
        fails[doubtful] = False

        expected_error = self.counts * p_pass * (1 - p_pass)
        candidates = commonest(np.flatnonzero(ungraded), expected_error, MAX_CANDIDATES)
        # A key's worst mistakes are wrong answers that resemble it, so likely passes are checked sooner.
        stakes = BASE_STAKES + self.has_key * p_pass[candidates]
        return Verdicts(
            p_pass=p_pass,
            suggestions=np.select([passes, fails], ["pass", "fail"], "unsure").tolist(),
            nearest=nearest,
            ask=learner.most_informative(candidates, self.counts[candidates], stakes, ASKED),
            examples=examples,
            distances=to_examples,
        )

    def _distances_and_nearest(self, examples: Array) -> tuple[Array, list[str | None]]:
        """Return the distances (wordings, examples), and each wording's nearest example or key entry as shown."""
        size = len(self.wordings)
        references = np.append(examples, np.arange(size, len(self.shown)))
        distances = self.space.distances(np.arange(size), references)
        nearest: list[str | None] = [None] * size
        if len(references):
            nearest = [self.shown[row] for row in references[distances.argmin(axis=1)].tolist()]
        return distances[:, : len(examples)], nearest

    def _prior_after(self, graded: int) -> Array:
        with_none, with_many = self.prior
        early = 1 / (1 + (graded / MANY_GRADES) ** 2)
        prior: Array = early * with_none + (1 - early) * with_many
        return prior

    def _near_misses(self, rows: Array, accepted: References, to_passed: Array) -> list[int]:
        """`accepted` has the key's entries, then the passed wordings that `to_passed` has the distances to."""
        entries = list(range(len(self._key)))
        nearest = len(entries) + np.argsort(to_passed[rows], axis=1, kind="stable")[:, :COMPARED_PASSES]
        each = zip(rows.tolist(), nearest.tolist(), strict=True)
        return [row for row, passed in each if accepted.near_miss(self.wordings[row], entries + passed)]

    def _doubtful_fails(self, rows: Array, accepted: References, failed: Array, options: Options) -> list[int]:
        """Return those that may be a right answer retyped, or that only their likeness to a failed one condemns."""
        rejected = References(self._texts(failed))
        by_key = self.has_key & (normal_below(self.prior[0, rows]) <= options.fail_below)
        each = zip(rows.tolist(), self._texts(rows), by_key.tolist(), strict=True)
        return [row for row, text, sure in each if accepted.retypes(text) or (not sure and rejected.neighbour(text))]

    def _texts(self, rows: Array) -> list[str]:
        return [self.wordings[row] for row in rows.tolist()]

    def _examples(self, share: Array) -> Array:
        """Choose the wordings to learn from, so that a flood of one verdict never crowds out the other."""
        rarer, commoner = sorted((np.flatnonzero(share > 0.5), np.flatnonzero(share < 0.5)), key=len)
        rarer = commonest(rarer, self.counts, MAX_GRADED // 2)
        return np.union1d(rarer, commonest(commoner, self.counts, MAX_GRADED - len(rarer)))

    def _marks(
        self, given: list[int | None], share: Array, verdicts: Verdicts, plain: Mapping[bool, int | None]
    ) -> list[int | None]:
        """Give each ungraded wording the mark that its graded neighbours with the same verdict vote for."""
        marks = np.array(given, object)
        for passed, fallback in plain.items():
            rows = np.flatnonzero(np.isnan(share) & ((verdicts.p_pass >= 0.5) == passed))
            voters = np.flatnonzero(share[verdicts.examples] == passed)
            cast = marks[verdicts.examples[voters]]
            if choices := sorted(set(cast)):
                ballots = (cast[:, None] == np.array(choices)).astype(np.float32)
                votes = np.exp(verdicts.distances[rows][:, voters] / -MARK_REACH) @ ballots
                marks[rows] = np.array(choices, object)[votes.argmax(axis=1)]
            else:
                marks[rows] = fallback
        return list(marks)


def _plain_marks(scores: Mapping[int, float], passes: Mapping[int, bool]) -> dict[bool, int | None]:
    """With no example to go by, a fail gets her worst mark and a pass her best."""
    failing = [mark for mark in sorted(scores) if not passes[mark]]
    passing = [mark for mark in sorted(scores) if passes[mark]]
    return {
        False: min(failing, key=scores.__getitem__, default=None),
        True: max(passing, key=scores.__getitem__, default=None),
    }
