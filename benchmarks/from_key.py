"""What the key alone gives, on each corpus with weights that were fitted without it."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score, f1_score, roc_auc_score, root_mean_squared_error

from benchmarks import corpora, key_model
from benchmarks.key_model import SAF, Read
from benchmarks.measures import calibration_error, row
from nlp import Engine, Options
from nlp.arrays import Array
from nlp.judging.key import weigh_key
from nlp.reading.tally import BLANK
from nlp.running.inference import Inference
from nlp.weights import KeyWeights, shipped_weights

HEADINGS = ("Answers", "F1", "Balanced accuracy", "AUC", "ECE", "RMSE", "Sure", "Wrong passes", "Wrong fails")


def left_out(engine: Engine, inference: Inference, data: Path) -> Iterator[str]:
    shipped = shipped_weights()
    training = key_model.read_training(data, inference, shipped.metric)
    yield row("Left out of the fit", *HEADINGS)
    by_question = []
    for one in training[SAF]:
        others = [other for other in training[SAF] if other is not one]
        by_question += _judged([one], key_model.fit(training | {SAF: others}))
    yield _figures("SAF, each question in turn", training[SAF], by_question)
    for name, questions in training.items():
        weights = key_model.fit({other: read for other, read in training.items() if other != name})
        yield _figures(name, questions, _judged(questions, weights))

    never_fitted = {
        "Mohler, a pass from 3 of 5": corpora.mohler(data),
        "Menini": corpora.menini(data),
        "Powergrading": corpora.powergrading(data),
    }
    for name, graded in never_fitted.items():
        questions = key_model.read(graded, inference, shipped.metric)
        yield _figures(name, questions, _judged(questions, shipped.key))


def _judged(questions: list[Read], weights: KeyWeights) -> list[Array]:
    """Return (2, answers) for each question: the chance of a pass, and the expected score."""
    every = []
    for one in questions:
        evidence = weigh_key(one.texts, one.features, one.features["support"], replace(shipped_weights(), key=weights))
        by_answer = np.array([evidence.p_pass, evidence.score])[:, one.rows]
        every.append(np.where(np.equal(one.rows, BLANK), 0, by_answer))
    return every


def _figures(name: str, questions: list[Read], judged: list[Array]) -> str:
    p_pass, score = np.hstack(judged)
    passed = np.concatenate([one.graded.passed for one in questions])
    given = np.concatenate([one.graded.scores.mean(axis=1) for one in questions])
    passes = p_pass >= Options().pass_above
    fails = p_pass <= Options().fail_below
    figures = (
        f1_score(passed, p_pass >= 0.5),
        balanced_accuracy_score(passed, p_pass >= 0.5),
        roc_auc_score(passed, p_pass),
        calibration_error(passed, p_pass),
        root_mean_squared_error(given, score),
    )
    sure = f"{(passes | fails).sum()} ({(passes | fails).mean():.0%})"
    wrong = ((passes & ~passed).sum(), (fails & passed).sum())
    return row(name, len(passed), *(f"{figure:.3f}" for figure in figures), sure, *wrong)
