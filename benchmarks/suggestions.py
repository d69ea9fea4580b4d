"""How good the suggestions are: pass or fail on every corpus, and their calibration."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score

from benchmarks import corpora
from benchmarks.corpora import Graded
from benchmarks.measures import calibration_error, row
from nlp import Answer, Engine, Result
from nlp.running.inference import Inference


def suggestions(engine: Engine, inference: Inference, data: Path) -> Iterator[str]:
    seen = {graded.name: graded for graded in corpora.scientsbank(data, "train")}
    sets: dict[str, tuple[list[Graded], dict[str, Graded]]] = {
        "SciEntsBank, unseen answers": (corpora.scientsbank(data, "test-unseen-answers"), seen),
        "SciEntsBank, unseen questions": (corpora.scientsbank(data, "test-unseen-questions"), {}),
        "Powergrading": (corpora.powergrading(data), {}),
        "Mohler, a pass from 3 of 5": (corpora.mohler(data), {}),
        "Italian safety": (corpora.italian_safety(data), {}),
        "Opposites, English": (corpora.opposites(data, "en"), {}),
        "Opposites, Italian": (corpora.opposites(data, "it"), {}),
        "Development opposites, English": (corpora.written("development", "en"), {}),
        "Development opposites, Italian": (corpora.written("development", "it"), {}),
        "Test opposites, English": (corpora.written("test", "en"), {}),
        "Test opposites, Italian": (corpora.written("test", "it"), {}),
    }
    yield row("Corpus", "Answers", "Macro-F1", "F1", "AUC", "Brier", "ECE", "Decided", "Wrong passes", "Wrong fails")
    for name, (questions, known) in sets.items():
        results: list[Result] = []
        for graded in questions:
            answers = [Answer(text) for text in graded.texts]
            if earlier := known.get(graded.name):
                answers += map(Answer, earlier.texts, earlier.scores[:, 0])
            results += engine.analyse(graded.question, answers, grouped=False).results[: len(graded.texts)]
        truth = np.concatenate([graded.passed for graded in questions])
        p_pass = np.array([one.p_pass for one in results])
        said = np.array([one.suggestion for one in results])
        figures = (
            f1_score(truth, p_pass >= 0.5, average="macro"),
            f1_score(truth, p_pass >= 0.5),
            *(measure(truth, p_pass) for measure in (roc_auc_score, brier_score_loss, calibration_error)),
        )
        decided = f"{(said != 'unsure').sum()} ({(said != 'unsure').mean():.0%})"
        wrong_passes = ((said == "pass") & ~truth).sum()
        wrong_fails = ((said == "fail") & truth).sum()
        yield row(name, len(truth), *(f"{figure:.3f}" for figure in figures), decided, wrong_passes, wrong_fails)
