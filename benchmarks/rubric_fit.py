"""Fitting the weights of nlp.rubrics.evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks import corpora
from benchmarks.ticked import Ticked, key_as_item, rubrics
from nlp.arrays import Array
from nlp.models import ENTAILMENT
from nlp.rubrics.class_text import ClassText
from nlp.rubrics.evidence import HOPELESS, Entail, Features, RubricWeights, entailment, peers, resemblance
from nlp.rubrics.guide import CriterionGuide
from nlp.rubrics.matching import Match, Statement
from nlp.rubrics.reader import evidence_of
from nlp.running.inference import Inference
from nlp.weights import Regression

# Mohler's corpus states no terms of use, so it trains nothing.
UNLICENSED = "mohler"
WRITTEN = "written"
# The written answers are there for their opposites, which real classes seldom hold. Most are far shorter than real
# ones, so together they count as this many ticks, against some 2,300 real ones.
WRITTEN_TICKS = 150
# scikit-learn's C. There are few features, and the rare ones need large weights.
FREEDOM = 10

Guided = tuple[Ticked, list[CriterionGuide]]


@dataclass(frozen=True, eq=False)
class Example:
    """One item of one question."""

    source: Ticked
    match: Match
    features: Features
    """Those of a glance."""
    entail: Entail
    ticks: Array
    """(answers,)."""

    def guide(self, weights: RubricWeights) -> CriterionGuide:
        tally = self.match.text.tally
        evidence = evidence_of(self.match, bool(self.features["mistake"].any()), self.entail, weights)
        return CriterionGuide(tally.wordings, tally.counts, [evidence])


def training_questions(data: Path) -> list[Ticked]:
    written = corpora.written("training", "en") + corpora.written("training", "it")
    return [one for one in rubrics(data) if one.corpus != UNLICENSED] + key_as_item(WRITTEN, written)


def examples_of(questions: Sequence[Ticked], inference: Inference) -> Iterator[Example]:
    for source in questions:
        text = ClassText.read(source.question, source.texts, inference)
        entail = partial(inference.entail, ENTAILMENT[source.question.language])
        for criterion, ticks in zip(source.rubric, source.ticks.T, strict=True):
            (level,) = criterion.levels
            match = Match.of(Statement.read(level.statement, text, inference), text)
            yield Example(source, match, resemblance(match, level.points < 0), entail, ticks)


def fit(examples: Sequence[Example]) -> RubricWeights:
    """The stages are those of nlp.rubrics.evidence.weigh. Each is fitted on what the earlier ones leave it."""
    features = [dict(example.features) for example in examples]
    glance = _regress(examples, features)
    for example, own in zip(examples, features, strict=True):
        own |= entailment(example.match, np.flatnonzero(expit(glance.log_odds(own)) >= HOPELESS), example.entail)
    alone = _regress(examples, features)
    for example, own in zip(examples, features, strict=True):
        own |= peers(example.match, expit(alone.log_odds(own)))
    return RubricWeights(glance, alone, _regress(examples, features))


def _regress(examples: Sequence[Example], features: list[Features]) -> Regression:
    tables = []
    weights: list[float] = []
    written = sum(len(example.ticks) for example in examples if example.source.corpus == WRITTEN)
    for example, own in zip(examples, features, strict=True):
        tables.append(np.column_stack(list(own.values()))[example.match.text.tally.rows])
        weights += [WRITTEN_TICKS / written if example.source.corpus == WRITTEN else 1] * len(example.ticks)
    model = LogisticRegression(C=FREEDOM, solver="newton-cholesky")
    model.fit(np.vstack(tables), np.concatenate([example.ticks for example in examples]), weights)
    coefficients = dict(zip(features[0], model.coef_[0].round(3).tolist(), strict=True))
    return Regression(round(float(model.intercept_[0]), 3), coefficients)


def left_out_guides(questions: Sequence[Ticked], training: Sequence[Ticked], inference: Inference) -> list[Guided]:
    """Each question's guides come from weights that were fitted without it."""
    examples = list(examples_of(training, inference))
    prompts = {source.question.prompt for source in training}
    on_all = fit(examples)
    guided = []
    for source in questions:
        others = [example for example in examples if example.source.question.prompt != source.question.prompt]
        weights = fit(others) if source.question.prompt in prompts else on_all
        guided.append((source, [example.guide(weights) for example in examples_of([source], inference)]))
    return guided
