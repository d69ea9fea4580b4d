"""Guided grading: suggestions, and what to grade next, from the teacher's marks so far.

A guide is made once by the engine. After that it needs no model, so a web process can ask it after every decision.
"""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self, get_args

import numpy as np

from nlp.arrays import Array, commonest, one_thread
from nlp.learning.covering import most_covering, unsettled
from nlp.learning.learner import Kind, Learner, learner_of
from nlp.learning.marks import Scoring
from nlp.learning.propagation import normal_below
from nlp.learning.space import Space
from nlp.reading.near_misses import References
from nlp.reading.wording import wording_of
from nlp.types import Advice, Hint, Options, Suggestion

# Raise this whenever `Guide.to_bytes` changes what it writes, or a learner what it expects of that.
FORMAT = 3
# How many wordings a guide asks for at a time.
ASKED = 20
# The learner's time grows with the cube of the graded wordings and the square of those it may ask about.
MAX_GRADED = 300
MAX_CANDIDATES = 400
# With this many graded wordings, the two priors count the same.
MANY_GRADES = 30
# However a wording's neighbours were failed, it keeps this share of the better chance that the key gives it.
SECOND_CHANCE = 0.1
# With fewer graded wordings her scale is unknown, so an unsure wording gets its expected score and not one of hers.
FEW_GRADES = 5
# A wording's terms and formulas are held against those of the key and of this many passed wordings, the nearest.
COMPARED_PASSES = 3
# What is at stake in asking about any wording. With a key, its chance of a pass is added.
BASE_STAKES = 2

NEAR_MISS = "It differs in a detail from the key or from a passed answer."
DOUBTFUL_FAIL = "It differs only slightly from the key or from a graded answer."
SUSPECT = "A word in it may change its meaning."
OPEN_MARK = "More than one mark could fit it."


class UnknownGuide(ValueError):
    """A stored guide is of another kind or format than this release reads. Analyse the question again."""


@dataclass(frozen=True)
class Verdicts:
    """Arrays and lists have one item for each wording."""

    p_pass: Array
    scores: Array
    suggestions: list[Suggestion]
    reasons: list[str | None]
    nearest: list[str | None]
    ask: list[int]
    scoring: Scoring
    """The graded wordings that were learned from, and what they say of partial credit."""


@dataclass(frozen=True, eq=False)
class Guide:
    """It holds the text of the answers, so store and erase it as you do them."""

    kind: Kind
    """Which learner it asks."""
    wordings: list[str]
    shown: list[str]
    """The commonest spelling of each wording, then the key's entries."""
    blanks: int
    counts: Array
    prior: Array
    """(2, wordings): the probits of a pass by the key, to start from with no grades and with many."""
    prior_score: Array
    """The expected score by the key."""
    suspect: Array
    """Wordings that need a teacher's eye before they pass, however likely that seems."""
    reasons: list[str | None]
    """Why the key holds a wording back, where it does."""
    space: Space
    """One row for each item of `shown`."""
    has_parts: bool = False
    """Whether most wordings can be partly right by the key, so that she will probably give partial credit."""

    def to_bytes(self) -> bytes:
        header = {"kind": self.kind, "format": FORMAT}
        texts = {"wordings": self.wordings, "shown": self.shown, "blanks": self.blanks, "reasons": self.reasons}
        texts["has_parts"] = self.has_parts
        file = io.BytesIO()
        np.savez(
            file,
            header=_json_array(header),
            texts=_json_array(texts),
            counts=self.counts,
            prior=self.prior,
            prior_score=self.prior_score,
            suspect=self.suspect,
            coordinates=self.space.coordinates.astype(np.float16),
            lengths=self.space.lengths,
        )
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises `UnknownGuide` for what another release stored."""
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes()) if "header" in arrays else {}
            if header.get("format") != FORMAT or header.get("kind") not in get_args(Kind):
                raise UnknownGuide("This guide was stored by another release.")
            return cls(
                kind=header["kind"],
                counts=arrays["counts"],
                prior=arrays["prior"],
                prior_score=arrays["prior_score"],
                suspect=arrays["suspect"],
                space=Space(arrays["coordinates"].astype(np.float32), arrays["lengths"]),
                **json.loads(arrays["texts"].tobytes()),
            )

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
        worth = np.array([np.nan if mark is None else scores[mark] for mark in given], float)
        ungraded = np.isnan(worth)
        share = np.array([np.nan if mark is None else options.is_pass(scores[mark]) for mark in given], float)
        verdicts = self.judge(share, worth, options)
        if self.has_key or not ungraded.all():
            hints = dict(zip(self.wordings, _hints(verdicts, given, scores), strict=True))
            failing = [mark for mark in sorted(scores) if not options.is_pass(scores[mark])]
            blank = Hint(0.0, "fail", min(failing, key=scores.__getitem__, default=None), None, score=0.0)
        else:
            blank = Hint(None, "unsure", None, None)
            hints = dict.fromkeys(self.wordings, blank)
        if self.blanks:
            if (mark := marks.get("")) is not None:
                passed = options.is_pass(scores[mark])
                blank = Hint(float(passed), "pass" if passed else "fail", mark, None, scores[mark])
            hints[""] = blank
        doubt = np.minimum(verdicts.p_pass, 1 - verdicts.p_pass)
        expected_wrong = float(doubt @ (self.counts * ungraded))
        return Advice(hints, [self.wordings[row] for row in verdicts.ask], expected_wrong)

    def judge(self, share: Array, given: Array, options: Options) -> Verdicts:
        """For each wording, `share` is the share of passes among its grades and `given` its score, or both NaN."""
        ungraded = np.isnan(share)
        examples = self._examples(share)
        passed = share[examples] > 0.5
        to_examples, nearest = self._distances_and_nearest(examples)

        learner = learner_of(self.kind, self.space, self._prior_after(len(examples)))
        p_pass = learner.fit(examples, passed, to_examples).predict()
        if self.has_key:
            better_by_key = (normal_below(self.prior[0]) - p_pass).clip(0)
            p_pass += SECOND_CHANCE * better_by_key
        p_pass = np.where(ungraded, p_pass, share)

        scoring = Scoring(p_pass, self.prior_score, examples, given[examples], to_examples, options)
        chances = scoring.chances()
        passes = p_pass >= options.pass_above
        fails = p_pass <= options.fail_below
        # The key's own wording deserves full marks, unless her grades speak against the key.
        chances[passes & self._verbatim()] = scoring.levels == 1
        vetoes = _open_marks(scoring, chances, passes & ungraded, fails & ungraded)
        vetoes |= self._lookalikes(scoring, passed, passes & ungraded, fails & ungraded)
        passes[list(vetoes)] = False
        fails[list(vetoes)] = False
        unsure = ~passes & ~fails
        likeliest = scoring.levels[chances.argmax(axis=1)]
        if len(examples) < FEW_GRADES:
            likeliest = np.where(unsure, scoring.expected, likeliest)

        if scoring.has_partial_credit:
            ask = self._ask_for_marks(np.flatnonzero(ungraded), 1 - chances.max(axis=1), to_examples)
        elif self.has_parts and len(examples) < FEW_GRADES:
            # Her scale shows in the answers that lose points.
            ask = self._ask_for_marks(np.flatnonzero(ungraded), (1 - self.prior_score) ** 2, to_examples)
        else:
            ask = self._ask_for_verdicts(np.flatnonzero(ungraded), p_pass, learner)
        waiting = (unsure & ungraded).tolist()
        return Verdicts(
            p_pass=p_pass,
            scores=np.where(ungraded, likeliest, given),
            suggestions=np.select([passes, fails], ["pass", "fail"], "unsure").tolist(),
            reasons=[self.reasons[row] or vetoes.get(row) if waits else None for row, waits in enumerate(waiting)],
            nearest=nearest,
            ask=ask,
            scoring=scoring,
        )

    def _ask_for_verdicts(self, rows: Array, p_pass: Array, learner: Learner) -> list[int]:
        expected_error = self.counts * p_pass * (1 - p_pass)
        candidates = commonest(rows, expected_error, MAX_CANDIDATES)
        # A key's worst mistakes are wrong answers that resemble it, so likely passes are checked sooner.
        stakes = BASE_STAKES + self.has_key * p_pass[candidates]
        return learner.most_informative(candidates, self.counts[candidates], stakes, ASKED)

    def _ask_for_marks(self, rows: Array, open_share: Array, to_examples: Array) -> list[int]:
        doubt = self.counts * open_share * unsettled(to_examples)
        candidates = commonest(rows, doubt, MAX_CANDIDATES)
        # The hard cases go to her, and those that can be foreseen stay with the model.
        stakes = np.sqrt(open_share[candidates])
        return most_covering(self.space, candidates, doubt[candidates], stakes, ASKED)

    def _lookalikes(self, scoring: Scoring, passed: Array, passes: Array, fails: Array) -> dict[int, str]:
        """Return those of the would-be `passes` and `fails` that a detail may decide, each with its reason."""
        examples = scoring.examples
        accepted = References([*map(wording_of, self._key), *self._texts(examples[passed])])
        suspects = np.flatnonzero(passes & self.suspect).tolist()
        near_misses = self._near_misses(np.flatnonzero(passes & ~self.suspect), accepted, scoring.distances[:, passed])
        doubtful = self._doubtful_fails(np.flatnonzero(fails), accepted, examples[~passed], scoring.options)
        held_passes = dict.fromkeys(suspects, SUSPECT) | dict.fromkeys(near_misses, NEAR_MISS)
        return held_passes | dict.fromkeys(doubtful, DOUBTFUL_FAIL)

    def _verbatim(self) -> Array:
        key = set(map(wording_of, self._key))
        return np.array([wording in key for wording in self.wordings], bool)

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


def _open_marks(scoring: Scoring, chances: Array, passes: Array, fails: Array) -> dict[int, str]:
    """Return those of the would-be `passes` and `fails` that are not as sure of one mark, each with that reason."""
    if not scoring.has_partial_credit:
        return {}
    passing = scoring.passing(scoring.levels)
    open_passes = passes & ((chances * passing).max(axis=1) < scoring.options.pass_above)
    open_fails = fails & ((chances * ~passing).max(axis=1) < 1 - scoring.options.fail_below)
    return dict.fromkeys(np.flatnonzero(open_passes | open_fails).tolist(), OPEN_MARK)


def _hints(verdicts: Verdicts, given: list[int | None], scores: Mapping[int, float]) -> list[Hint]:
    cast = np.array([given[row] for row in verdicts.scoring.examples.tolist()])
    suggested = verdicts.scoring.nearest_marks(verdicts.scores, cast, scores)
    marks = [guess if mark is None else mark for mark, guess in zip(given, suggested, strict=True)]
    p_pass = verdicts.p_pass.tolist()
    likeliest = verdicts.scores.tolist()
    return list(map(Hint, p_pass, verdicts.suggestions, marks, verdicts.nearest, likeliest, verdicts.reasons))


def _json_array(value: object) -> Array:
    return np.frombuffer(json.dumps(value).encode(), np.uint8)
