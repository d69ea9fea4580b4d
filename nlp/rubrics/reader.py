"""A class's answers in; a guide, passages and groups for each criterion out."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from nlp.arrays import one_thread
from nlp.models import ENTAILMENT
from nlp.rubrics.belief import Evidence
from nlp.rubrics.class_text import ClassText
from nlp.rubrics.evidence import shipped_rubric_weights, weigh
from nlp.rubrics.guide import CriterionGuide
from nlp.rubrics.matching import Match, Statement
from nlp.rubrics.placing import coordinates
from nlp.rubrics.types import Criterion, Level, Span
from nlp.running.inference import Inference, Report, part_of

# A tick is held back where the words are opposed and a contradiction is at least this likely.
_LIKELY = 0.5


@dataclass(frozen=True)
class Finding:
    """What the models made of one criterion."""

    guide: CriterionGuide
    passages: list[tuple[Span | None, ...]]
    """For each answer, in input order, and each level: the part of its own text that bears most on that statement.

    An answer that lacks the point has one too, and only a blank has None.
    """


class RubricReader:
    """The answers to one question, read once. `Engine.read_passages` makes it."""

    def __init__(self, answers: Sequence[str], text: ClassText, inference: Inference) -> None:
        self._answers = list(answers)
        self._text = text
        self._inference = inference

    def find(self, criterion: Criterion, report: Report | None = None) -> Finding:
        """Look for a criterion in every answer. `report` is told which share of the work is done."""
        tally = self._text.tally
        levels = []
        spans = []
        count = len(criterion.levels)
        with one_thread():
            for number, level in enumerate(criterion.levels):
                part = report and part_of(report, number / count, (number + 1) / count)
                evidence, own = self._find_level(level, part)
                levels.append(evidence)
                spans.append(own)
        return Finding(CriterionGuide(tally.wordings, tally.counts, levels), list(zip(*spans, strict=True)))

    def _find_level(self, level: Level, report: Report | None) -> tuple[Evidence, list[Span | None]]:
        text = self._text
        if not text.tally.wordings:
            return Evidence(np.zeros(0), np.zeros((0, 0)), np.zeros(0, bool)), [None] * len(self._answers)
        match = self._match(level)
        entail = partial(self._inference.entail, ENTAILMENT[text.rules.code], report=report)
        log_odds, features = weigh(match, level.points < 0, entail, shipped_rubric_weights())
        best = match.best
        spans = [text.span_in(answer, row, best) for answer, row in zip(self._answers, text.tally.rows, strict=True)]
        return Evidence(log_odds, coordinates(match, features), features["opposed"] >= _LIKELY), spans

    def _match(self, level: Level) -> Match:
        return Match.of(Statement.read(level.statement, self._text, self._inference), self._text)
