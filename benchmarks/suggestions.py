"""How good the suggestions are: pass or fail on every corpus, their calibration, and partial credit."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.metrics import brier_score_loss, f1_score, roc_auc_score

from benchmarks import corpora
from benchmarks.corpora import Graded
from benchmarks.effort import PASSFAIL
from benchmarks.measures import calibration_error, row
from nlp import Answer, Engine, Result, wording_of
from nlp.running.inference import Inference

# Mohler's scores, rounded to whole points, as a teacher's six marks.
POINTS = {points: points / 5 for points in range(6)}
DECISIONS = 10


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
        "Held-out opposites, English": (corpora.held_out_opposites("en"), {}),
        "Held-out opposites, Italian": (corpora.held_out_opposites("it"), {}),
    }
    yield row("Corpus", "Answers", "Macro-F1", "F1", "AUC", "Brier", "ECE", "Decided", "Wrong passes", "Wrong fails")
    for name, (questions, known) in sets.items():
        results: list[Result] = []
        for graded in questions:
            answers = [Answer(text) for text in graded.texts]
            if earlier := known.get(graded.name):
                answers += map(Answer, earlier.texts, earlier.scores[:, 0])
            results += engine.analyse(graded.question, answers, PASSFAIL).results[: len(graded.texts)]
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


def partial_credit(engine: Engine, inference: Inference, data: Path) -> Iterator[str]:
    """Grade the wordings that the guide asks for, and compare the marks it then suggests for the other answers."""
    rows = []
    for graded in corpora.mohler(data):
        guide = engine.analyse(graded.question, [Answer(text) for text in graded.texts], PASSFAIL).guide
        wordings = [wording_of(text) for text in graded.texts]
        points = np.floor(5 * graded.scores[:, 0] + 0.5)
        marks: dict[str, int] = {}
        while (advice := guide.advise(marks, POINTS)).ask and len(marks) < DECISIONS:
            marks[advice.ask[0]] = int(points[wordings.index(advice.ask[0])])
        usual = np.bincount(list(marks.values())).argmax()
        rows += [
            (given, advice.hints[wording].mark, usual)
            for wording, given in zip(wordings, points, strict=True)
            if wording not in marks
        ]
    given, *guesses = np.array(rows).T
    yield row(f"Mohler, after {DECISIONS} decisions", "Same mark", "Within a point", "RMSE", "Pearson")
    for name, guess in zip(("Suggested mark", "Her commonest mark so far"), guesses, strict=True):
        gap = np.abs(guess - given)
        figures = (np.sqrt(np.mean(gap**2)), np.corrcoef(guess, given)[0, 1])
        yield row(name, f"{np.mean(gap == 0):.0%}", f"{np.mean(gap <= 1):.0%}", *(f"{one:.2f}" for one in figures))
