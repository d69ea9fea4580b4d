"""A class's answers in; out come a guide, passages and groups for each criterion, and proposals for more."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import expit

from nlp.arrays import one_thread
from nlp.models import ENTAILMENT
from nlp.rubrics.belief import Evidence
from nlp.rubrics.class_text import ClassText
from nlp.rubrics.drafting import propose
from nlp.rubrics.evidence import Entail, resemblance, weigh
from nlp.rubrics.guide import CriterionGuide
from nlp.rubrics.matching import Match, Statement
from nlp.rubrics.passage_groups import group_passages
from nlp.rubrics.placing import coordinates
from nlp.rubrics.types import Criterion, Level, PassageGroups, Proposal, Span
from nlp.rubrics.weights import RubricWeights, shipped_rubric_weights
from nlp.running.inference import Inference, Report, part_of
from nlp.types import Options, Question

# As many as a teacher takes in at once.
PROPOSALS = 10
# A tick is held back from this value of the feature `opposed`: a likely contradiction, with most of the terms.
_HELD_BACK = 0.2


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

    def __init__(self, question: Question, answers: Sequence[str], inference: Inference) -> None:
        self._answers = list(answers)
        self._inference = inference
        self._weights = shipped_rubric_weights(question.language)
        with one_thread():
            self._text = ClassText.read(question, answers, inference)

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

    def group(
        self,
        criterion: Criterion,
        finding: Finding | None = None,
        options: Options = Options(),  # noqa: B008 (it is frozen)
    ) -> PassageGroups:
        """Group the answers by their passages for a criterion.

        Without its `finding` no entailment is run, so these groups can be shown at once. With it they are purer.
        """
        if not self._text.tally.wordings:
            return PassageGroups([(1, 1)] * len(self._answers), [], [None] * len(self._answers))
        with one_thread():
            matches = [self._match(level) for level in criterion.levels]
            if finding:
                log_odds = [level.log_odds for level in finding.guide.levels]
            else:
                features = map(resemblance, matches, (level.points < 0 for level in criterion.levels))
                log_odds = [self._weights.glance.log_odds(own) for own in features]
            likeliest = np.argmax(log_odds, axis=0)
            entries = np.array([match.best for match in matches])[likeliest, np.arange(len(likeliest))]
            return group_passages(self._text, self._answers, entries, expit(log_odds), options)

    def propose(self, rubric: Sequence[Criterion] = (), how_many: int = PROPOSALS) -> list[Proposal]:
        """Return up to `how_many` points that `rubric` doesn't cover: first the key's, then the class's."""
        items = [level.statement for criterion in rubric for level in criterion.levels]
        with one_thread():
            return propose(self._text, items, self._inference, how_many)

    def _find_level(self, level: Level, report: Report | None) -> tuple[Evidence, list[Span | None]]:
        text = self._text
        if not text.tally.wordings:
            nobody = np.zeros(0, bool)
            return Evidence(np.zeros(0), np.zeros((0, 0)), nobody, nobody), [None] * len(self._answers)
        match = self._match(level)
        entail = partial(self._inference.entail_with_vectors, ENTAILMENT[text.rules.code], report=report)
        best = match.best
        spans = [text.span_in(answer, row, best) for answer, row in zip(self._answers, text.tally.rows, strict=True)]
        return evidence_of(match, level.points < 0, entail, self._weights), spans

    def _match(self, level: Level) -> Match:
        return Match.of(Statement.read(level.statement, self._text, self._inference), self._text)


def evidence_of(match: Match, mistake: bool, entail: Entail, weights: RubricWeights) -> Evidence:
    log_odds, features = weigh(match, mistake, entail, weights)
    return Evidence(
        log_odds, coordinates(match, features), features["opposed"] >= _HELD_BACK, features["entailment"] > 0
    )
