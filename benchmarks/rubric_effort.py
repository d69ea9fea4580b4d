"""A teacher who ticks what she is asked to, and how right the tool then is. docs/rubrics.md defines the measures."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from benchmarks.rubric_fit import Guided
from nlp import RubricAnswer
from nlp.arrays import Array
from nlp.reading.wording import wording_of
from nlp.rubrics.guide import SURE
from nlp.rubrics.results import rubric_results
from nlp.rubrics.totals import Scale
from nlp.rubrics.types import RubricResult
from nlp.types import Options

ANSWERS_AT_A_TIME = 5
TICKS_AT_A_TIME = 3
BANDS = (0, 0.05, 0.1, 0.3, 0.5, 0.7, 0.9, 0.95, 1.001)


class Sitting:
    def __init__(self, guided: Guided, sure_from: float = SURE) -> None:
        self.source, self._guides = guided
        self._sure_from = sure_from
        self._wordings = np.array([wording_of(text) for text in self.source.texts])
        self.judged = np.zeros(self.source.ticks.shape, bool)
        """(answers, items): the ticks that she gave herself."""

    def results(self) -> list[RubricResult]:
        marks = np.where(self.judged, self.source.ticks, None).tolist()
        answers = [RubricAnswer(text, tuple(own)) for text, own in zip(self.source.texts, marks, strict=True)]
        return rubric_results(self.source.rubric, self._guides, answers, sure_from=self._sure_from)

    def grade_answers(self, how_many: int) -> "Sitting":
        for _ in range(how_many // ANSWERS_AT_A_TIME):
            ranks = np.array([result.ask_rank or np.inf for result in self.results()])
            self.judged[ranks <= ANSWERS_AT_A_TIME] = True
        return self

    def settle_unsure(self) -> "Sitting":
        for item, guide in enumerate(self._guides):
            while asked := guide.advise(self._marks(item), self._sure_from).ask[:TICKS_AT_A_TIME]:
                self.judged[[(self._wordings == wording).argmax() for wording in asked], item] = True
        return self

    def _marks(self, item: int) -> dict[str, int]:
        judged = self.judged[:, item]
        return dict(zip(self._wordings[judged].tolist(), self.source.ticks[judged, item].tolist(), strict=True))

    def undecided(self) -> Array:
        """Return (ticks, 4): the probability, whether it is sure, the true tick, and whether the item is a mistake."""
        mistakes = [criterion.points[1] < 0 for criterion in self.source.rubric]
        hints = np.array([[(hint.probability, hint.sure) for hint in result.hints] for result in self.results()])
        return np.dstack([hints, self.source.ticks, np.broadcast_to(mistakes, self.judged.shape)])[~self.judged]


def _pooled(sittings: Sequence[Sitting]) -> Array:
    return np.vstack([sitting.undecided() for sitting in sittings])


def _right(ticks: Array) -> Array:
    right: Array = (ticks[:, 0] >= 0.5) == ticks[:, 2]
    return right


def _effort(guided: Sequence[Guided], sure_from: float) -> str:
    sittings = [Sitting(one, sure_from).grade_answers(ANSWERS_AT_A_TIME).settle_unsure() for one in guided]
    judged = np.concatenate([sitting.judged.ravel() for sitting in sittings])
    return f"{judged.mean():.1%} | {1 - _right(_pooled(sittings)).mean():.1%}"


def ticks_table(guided: Sequence[Guided]) -> Iterator[str]:
    yield "| Corpus | Ticks | Right, unaided | After 10 answers | She judges | Of the rest, wrong |"
    for corpus in (*dict.fromkeys(source.corpus for source, _ in guided), "all"):
        own = [one for one in guided if corpus in ("all", one[0].corpus)]
        unaided = _right(_pooled([Sitting(one) for one in own]))
        aided = _right(_pooled([Sitting(one).grade_answers(10) for one in own]))
        yield f"| {corpus} | {len(unaided)} | {unaided.mean():.3f} | {aided.mean():.3f} | {_effort(own, SURE)} |"


def thresholds_table(guided: Sequence[Guided]) -> Iterator[str]:
    yield "| Sure from | She judges | Of the rest, wrong |"
    for sure_from in (0.8, 0.85, 0.9, 0.95):
        yield f"| {sure_from} | {_effort(guided, sure_from)} |"


def sureness_table(guided: Sequence[Guided], stages: Sequence[int] = (0, 10)) -> Iterator[str]:
    yield "| Answers graded | Right | Sure | Of those, wrong | Mistake items: right | Of mistakes made, found |"
    for graded in stages:
        ticks = _pooled([Sitting(one).grade_answers(graded) for one in guided])
        right = _right(ticks)
        _, sure, true, mistake = ticks.T.astype(bool)
        line = f"| {graded} | {right.mean():.3f} | {sure.mean():.1%} | {1 - right[sure].mean():.1%} |"
        yield f"{line} {right[mistake].mean():.3f} | {right[mistake & true].mean():.0%} |" if mistake.any() else line


def calibration_table(guided: Sequence[Guided]) -> Iterator[str]:
    yield "| Probability | " + " | ".join(f"{low} to {min(1, high)}" for low, high in pairwise(BANDS)) + " |"
    for graded in (0, 10):
        probability, _, true, _ = _pooled([Sitting(one).grade_answers(graded) for one in guided]).T
        shares = [true[(low <= probability) & (probability < high)].mean() for low, high in pairwise(BANDS)]
        yield f"| Ticked, {graded} graded | " + " | ".join(f"{share:.2f}" for share in shares) + " |"


def grades_table(guided: Sequence[Guided]) -> Iterator[str]:
    yield "| Answers graded | RMSE of the score | Pass or fail is sure | Of those, wrong |"
    for graded in (0, 10):
        errors = []
        sure_right = []
        for one in guided:
            sitting = Sitting(one).grade_answers(graded)
            scale = Scale(sitting.source.rubric)
            for result, ticks, judged in zip(sitting.results(), sitting.source.ticks, sitting.judged, strict=True):
                if not judged.all():
                    errors.append(result.score - scale.score(ticks))
                    if result.suggestion != "unsure":
                        sure_right.append((result.suggestion == "pass") == Options().is_pass(scale.score(ticks)))
        rmse = np.sqrt(np.mean(np.square(errors)))
        yield f"| {graded} | {rmse:.3f} | {len(sure_right) / len(errors):.1%} | {1 - np.mean(sure_right):.1%} |"
