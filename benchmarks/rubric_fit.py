"""Fitting the weights of nlp.rubrics.evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from benchmarks import corpora
from benchmarks.ticked import Ticked, key_as_item, more_rubrics, rubrics
from nlp.arrays import Array
from nlp.models import ENTAILMENT
from nlp.rubrics.class_text import ClassText
from nlp.rubrics.evidence import Entail, Features, entailment, peers, resemblance
from nlp.rubrics.guide import CriterionGuide
from nlp.rubrics.matching import Match, Statement
from nlp.rubrics.reader import evidence_of
from nlp.rubrics.weights import RubricWeights, Stage
from nlp.running.inference import Inference
from nlp.types import Language
from nlp.weights import Regression

# Mohler's corpus states no terms of use, so it trains nothing.
UNLICENSED = "mohler"
WRITTEN = "written"
# The written answers are there for their opposites, which real classes seldom hold. Most are far shorter than real
# ones, so each counts as this much of a real tick.
WRITTEN_WEIGHT = 0.15
# scikit-learn's C. There are few named features, and the rare ones need large weights.
FREEDOM = 10
# The same for the entailment model's vectors, at a typical length of 1. With more, they learn the training subjects.
VECTOR_FREEDOM = 0.5

Guided = tuple[Ticked, list[CriterionGuide]]


@dataclass(frozen=True, eq=False)
class Example:
    """One item of one question."""

    source: Ticked
    match: Match
    features: Features
    """Those of a glance."""
    ticks: Array
    """(answers,)."""

    def guide(self, entail: Entail, weights: RubricWeights) -> CriterionGuide:
        tally = self.match.text.tally
        evidence = evidence_of(self.match, bool(self.features["mistake"].any()), entail, weights)
        return CriterionGuide(tally.wordings, tally.counts, [evidence])


def training_questions(data: Path) -> list[Ticked]:
    written = corpora.written("training", "en") + corpora.written("training", "it")
    licensed = [one for one in rubrics(data) if one.corpus != UNLICENSED]
    return licensed + more_rubrics(data) + key_as_item(WRITTEN, written)


def examples_of(questions: Sequence[Ticked], inference: Inference) -> Iterator[Example]:
    for source in questions:
        text = ClassText.read(source.question, source.texts, inference)
        for criterion, ticks in zip(source.rubric, source.ticks.T, strict=True):
            (level,) = criterion.levels
            match = Match.of(Statement.read(level.statement, text, inference), text)
            yield Example(source, match, resemblance(match, level.points < 0), ticks)


def judge_of(language: Language, inference: Inference) -> Entail:
    return partial(inference.entail_with_vectors, ENTAILMENT[language])


def fit(examples: Sequence[Example], language: Language, inference: Inference) -> RubricWeights:
    """The stages are those of nlp.rubrics.evidence.weigh. Each is fitted on what the earlier ones leave it.

    There are few Italian examples, but that language's model reads English too, and learns from both.
    """
    examples = [example for example in examples if example.source.question.language in (language, "en")]
    features = [dict(example.features) for example in examples]
    glance = _regress(examples, features).named
    supports = []
    for example, own in zip(examples, features, strict=True):
        judged, support = entailment(example.match, glance.log_odds(own), judge_of(language, inference))
        own |= judged
        supports.append(support)
    alone = _regress(examples, features, supports)
    for example, own, support in zip(examples, features, supports, strict=True):
        own |= peers(example.match, expit(alone.log_odds(own, support)))
    return RubricWeights(glance, alone, _regress(examples, features, supports))


def _regress(examples: Sequence[Example], features: list[Features], supports: Sequence[Array] = ()) -> Stage:
    def by_answer(tables: Sequence[Array]) -> Array:
        return np.vstack([table[one.match.text.tally.rows] for one, table in zip(examples, tables, strict=True)])

    table = by_answer([np.column_stack(list(own.values())) for own in features])
    scale = 1.0
    if supports:
        vectors = by_answer(supports)
        scale = np.sqrt(VECTOR_FREEDOM / FREEDOM / vectors.var(axis=0).sum())
        table = np.hstack([table, scale * vectors])
    weights = [WRITTEN_WEIGHT if one.source.corpus == WRITTEN else 1 for one in examples for _ in one.ticks]
    model = LogisticRegression(C=FREEDOM, solver="newton-cholesky")
    model.fit(table.astype(np.float32), np.concatenate([example.ticks for example in examples]), weights)
    named, direction = np.split(model.coef_[0].astype(float), [len(features[0])])
    coefficients = dict(zip(features[0], named.round(3).tolist(), strict=True))
    return Stage(Regression(round(float(model.intercept_[0]), 3), coefficients), scale * direction)


def left_out_guides(questions: Sequence[Ticked], training: Sequence[Ticked], inference: Inference) -> list[Guided]:
    """Each question's guides come from weights that were fitted without it."""
    examples = list(examples_of(training, inference))
    prompts = {source.question.prompt for source in training}

    @cache
    def fitted(language: Language, without: str | None) -> RubricWeights:
        return fit([one for one in examples if one.source.question.prompt != without], language, inference)

    guided = []
    for source in questions:
        question = source.question
        weights = fitted(question.language, question.prompt if question.prompt in prompts else None)
        entail = judge_of(question.language, inference)
        guided.append((source, [example.guide(entail, weights) for example in examples_of([source], inference)]))
    return guided
