"""Fitting the regressions that judge against the key, and measuring in which cases they may be sure."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from benchmarks import corpora
from benchmarks.corpora import Graded
from nlp.arrays import Array
from nlp.grouping.consensus import Consensus
from nlp.grouping.metric import Metric
from nlp.judging import scorer, signs, vetoes
from nlp.judging.key_features import key_features
from nlp.judging.review import review_features, without_review
from nlp.reading.tally import Tally
from nlp.running.inference import Inference
from nlp.running.texts import Texts, read_texts
from nlp.types import Answer, Options
from nlp.weights import KeyWeights, Regression

Table = dict[str, Array]
"""One row for each answer: its features, and its `passed`, `score`, `corpus` and `fold`."""

WRITTEN = "Model-written"
SCIENTSBANK = "SciEntsBank"
SAF = "SAF"
ITALIAN_SAFETY = "Italian safety"

# What one of SciEntsBank's answers counts for, by kind. They are most of the data, and its graders the strictest.
# Its sided answers mostly fail for a missing explanation, which says little about the side that they take.
SCIENTSBANK_WEIGHTS = {"sided": 0.05, "claim": 0.3, "explanation": 0.4, "essay": 0.15}
# The penalty on the squared weights, by kind. The signs of a sided wording are the least noisy.
PENALTIES = {"sided": 0.1, "claim": 0.2, "explanation": 1.0, "essay": 3.0}
CREDIT_PENALTY = 1.0
# An input that varies less is scaled as if it varied this much.
LEAST_SIZE = 0.3
# There are few questions with partial credit, and more signs than these only learn which question is which.
CREDIT_SIGNS = (
    "recall",
    "alone",
    "same_letters",
    "open_support",
    "completeness",
    "flatly_rejected",
    "contradicts_in_keys_words",
    "swaps_keys_words",
)
# The features that a wording has only among classmates.
OF_THE_CLASS = ("support", "completeness", "company")
# Sureness is measured on each of this many parts of the questions, with weights fitted on the others.
FOLDS = 5
# A case may be sure if that gave at least this many sure suggestions, with at most this share of them wrong.
LEAST_SURE = 20
MOST_WRONG = 0.05


@dataclass(frozen=True)
class Read:
    """One question as the engine reads it."""

    graded: Graded
    rows: list[int]
    """Each answer's wording."""
    texts: Texts
    features: dict[str, Array]


def training_corpora(data: Path) -> dict[str, list[Graded]]:
    return {
        WRITTEN: corpora.written_with_evasions("en") + corpora.written_with_evasions("it"),
        SCIENTSBANK: corpora.scientsbank(data, "train"),
        SAF: corpora.saf(data),
        ITALIAN_SAFETY: corpora.italian_safety(data),
    }


def read(questions: list[Graded], inference: Inference, metric: Regression) -> list[Read]:
    every = []
    for graded in questions:
        tally = Tally([Answer(text) for text in graded.texts], Options())
        texts = read_texts(graded.question, tally.wordings, inference)
        features = key_features(texts, inference)
        features |= review_features(texts, features, tally.counts, inference)
        features["support"] = Consensus.of(Metric(texts, metric), tally.counts).support
        every.append(Read(graded, tally.rows, texts, features))
    return every


def read_training(data: Path, inference: Inference, metric: Regression) -> dict[str, list[Read]]:
    return {name: read(questions, inference, metric) for name, questions in training_corpora(data).items()}


def features_to_fit(corpus: str, one: Read) -> dict[str, Array]:
    """The model-written answers are no class, so what they have in common means nothing."""
    unknown = OF_THE_CLASS if corpus == WRITTEN else ()
    return one.features | dict.fromkeys(unknown, np.zeros(one.texts.size))


def fit(training: Mapping[str, list[Read]]) -> KeyWeights:
    table = _table(training)
    # Only these say what a partly right answer is worth, or that a wrong one in the key's words is worth nothing.
    credited = _rows(table, np.isin(table["corpus"], [SAF, WRITTEN]) & signs.has_parts(table))
    table = _also_unreviewed(table)
    weights = KeyWeights(_pass_regressions(table), _credit_regression(credited), [], [])

    chance = np.empty(len(table["fold"]))
    for fold in range(FOLDS):
        left_out = table["fold"] == fold
        from_others = replace(weights, passes=_pass_regressions(_rows(table, ~left_out)))
        chance[left_out] = scorer.chance_of_pass(_rows(table, left_out), from_others)
    no_pass = vetoes.any_of(vetoes.against_any_pass(table) | vetoes.against_pass_by_key(table))
    no_fail = vetoes.any_of(vetoes.against_fail_by_key(table))
    passes = _rows(table, (chance >= Options().pass_above) & ~no_pass)
    fails = _rows(table, (chance <= Options().fail_below) & ~no_fail)
    sure_passes = _reliable_cases(passes, wrong=~passes["passed"])
    return replace(weights, sure_passes=sure_passes, sure_fails=_reliable_cases(fails, wrong=fails["passed"]))


def _reliable_cases(sure: Table, wrong: Array) -> list[str]:
    cases = scorer.cases_of(sure)
    mistakes = {case: wrong[cases == case] for case in np.unique(cases).tolist()}
    return [case for case, own in mistakes.items() if len(own) >= LEAST_SURE and own.mean() <= MOST_WRONG]


def _table(training: Mapping[str, list[Read]]) -> Table:
    """Leave out the key's own wordings and the blanks, which no regression judges."""
    parts = []
    for corpus, questions in training.items():
        for number, one in enumerate(questions):
            part = {name: values[one.rows] for name, values in features_to_fit(corpus, one).items()}
            part["passed"] = one.graded.passed
            part["score"] = one.graded.scores.mean(axis=1)
            part["corpus"] = np.full(len(one.rows), corpus)
            part["fold"] = np.full(len(one.rows), number % FOLDS)
            parts.append(_rows(part, ~one.texts.verbatim[one.rows] & ~part["says_nothing"]))
    return _joined(parts)


def _also_unreviewed(table: Table) -> Table:
    """Add each reviewed answer as it would be in a class too large to review it."""
    reviewed = _rows(table, table["reviewed"])
    return _joined([table, reviewed | without_review(len(reviewed["passed"]))])


def _joined(parts: list[Table]) -> Table:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _rows(table: Table, chosen: Array) -> Table:
    return {name: values[chosen] for name, values in table.items()}


def _pass_regressions(table: Table) -> dict[str, Regression]:
    regressions = {}
    names = scorer.regressions_of(table)
    for name in np.unique(names).tolist():
        own = _rows(table, names == name)
        kind = scorer.kinds_of(own)[0]
        counts = np.where(own["corpus"] == SCIENTSBANK, SCIENTSBANK_WEIGHTS[kind], 1)
        inputs = signs.signs_for(own), signs.signs_against(own)
        regressions[name] = _regress(*inputs, own["passed"], counts, PENALTIES[kind])
    return regressions


def _credit_regression(table: Table) -> Regression:
    """Each answer counts half with its class and half alone, so that the weights suit a small class too."""
    alone = table | dict.fromkeys(OF_THE_CLASS, np.zeros(len(table["score"])))
    both = _joined([table, alone])
    in_favour, against = (
        {name: values for name, values in some.items() if name in CREDIT_SIGNS} for some in scorer.credit_signs(both)
    )
    return _regress(in_favour, against, both["score"], np.full(len(both["score"]), 0.5), CREDIT_PENALTY)


def _regress(in_favour: Table, against: Table, truth: Array, counts: Array, penalty: float) -> Regression:
    """A logistic regression in which no sign may count the wrong way. `truth` may lie between 0 and 1."""
    inputs = np.column_stack([np.ones(len(truth)), *in_favour.values(), *against.values()])
    # The search is several times quicker on inputs of a like size.
    sizes = np.maximum(inputs.std(axis=0), LEAST_SIZE)
    bounds = [(None, None)] + [(0, None)] * len(in_favour) + [(None, 0)] * len(against)

    def loss_and_gradient(scaled: Array) -> tuple[float, Array]:
        weights = scaled / sizes
        log_odds = inputs @ weights
        slopes = np.append(0, weights[1:])
        loss = counts @ (np.logaddexp(0, log_odds) - truth * log_odds) + penalty * slopes @ slopes / 2
        return loss, (inputs.T @ (counts * (expit(log_odds) - truth)) + penalty * slopes) / sizes

    best = minimize(loss_and_gradient, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds)
    intercept, *slopes = (best.x / sizes).round(3).tolist()
    named = zip([*in_favour, *against], slopes, strict=True)
    return Regression(intercept, {name: slope for name, slope in named if slope})
