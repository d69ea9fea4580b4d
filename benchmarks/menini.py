"""The pass/fail pipeline's figures. As a command, it rebuilds the shipped SVM: python -m benchmarks.menini DATA"""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, f1_score
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks import corpora, key_model
from benchmarks.corpora import Graded
from benchmarks.key_model import Read
from benchmarks.measures import row
from nlp import Answer, Engine, Options, Result
from nlp.arrays import Array
from nlp.passfail import shipped
from nlp.passfail.features import pair_features
from nlp.passfail.shipped import ShippedSvm
from nlp.running.inference import Inference
from nlp.weights import shipped_weights

PASSFAIL = Options(pipeline="passfail")
GRID = {"C": [0.3, 3], "gamma": [0.01, 0.04]}
# Each question stays within one fold, so that the grid and the probabilities suit new questions.
FOLDS = GroupKFold(4)
# The grid is searched on every third answer, since its time grows with their square.
GRID_STEP = 3
DECISIONS = 10


def svm(engine: Engine, inference: Inference, data: Path) -> Iterator[str]:
    seen = {graded.name: graded for graded in corpora.scientsbank(data, "train")}
    unseen_answers = corpora.scientsbank(data, "test-unseen-answers")
    from_the_key = {
        "SciEntsBank, unseen questions": corpora.scientsbank(data, "test-unseen-questions"),
        "Powergrading": corpora.powergrading(data),
        "Mohler": corpora.mohler(data),
        "Menini": corpora.menini(data),
        "Test opposites, English": corpora.written("test", "en"),
        "Test opposites, Italian": corpora.written("test", "it"),
    }
    yield row("Corpus", "Answers", "Macro-F1", "Balanced accuracy", "Decided", "Of those, wrong", "SVM alone, macro-F1")
    results = [one for graded in unseen_answers for one in _taught(engine, graded, seen[graded.name])]
    yield row("SciEntsBank, unseen answers", *_figures(results, _passed(unseen_answers)), "")
    for name, questions in from_the_key.items():
        results = [one for graded in questions for one in _taught(engine, graded, None)]
        read = key_model.read(questions, inference, shipped_weights().metric)
        table = np.vstack([_features(name, one, inference) for one in read])
        alone = f1_score(_passed(questions), shipped.shipped_svm().log_odds(table) >= 0, average="macro")
        yield row(name, *_figures(results, _passed(questions)), f"{alone:.3f}")
    for name in ("Powergrading", "Mohler"):
        guided = [pair for graded in from_the_key[name] for pair in _guided(engine, graded)]
        results, truth = zip(*guided, strict=True)
        yield row(f"{name}, after {DECISIONS} decisions", *_figures(list(results), np.array(truth)), "")


def _taught(engine: Engine, graded: Graded, earlier: Graded | None) -> list[Result]:
    answers = [Answer(text) for text in graded.texts]
    if earlier:
        answers += map(Answer, earlier.texts, earlier.scores[:, 0])
    return engine.analyse(graded.question, answers, PASSFAIL).results[: len(graded.texts)]


def _guided(engine: Engine, graded: Graded) -> list[tuple[Result, bool]]:
    """Pass or fail the answers first asked for. Return the others' results, each with the graders' verdict."""
    asked = [0 < (result.ask_rank or 0) <= DECISIONS for result in _taught(engine, graded, None)]
    scores = [float(passed) if own else None for passed, own in zip(graded.passed, asked, strict=True)]
    results = engine.analyse(graded.question, list(map(Answer, graded.texts, scores)), PASSFAIL).results
    return [(result, passed) for result, passed, own in zip(results, graded.passed, asked, strict=True) if not own]


def _figures(results: list[Result], truth: Array) -> list[object]:
    likely = np.array([result.p_pass >= 0.5 for result in results])
    decided = np.array([result.suggestion != "unsure" for result in results])
    wrong = (likely != truth)[decided]
    return [
        len(truth),
        f"{f1_score(truth, likely, average='macro'):.3f}",
        f"{balanced_accuracy_score(truth, likely):.3f}",
        f"{decided.mean():.0%}",
        f"{wrong.sum()} ({wrong.sum() / max(len(wrong), 1):.1%})",
    ]


def _passed(questions: list[Graded]) -> Array:
    return np.concatenate([graded.passed for graded in questions])


def _features(corpus: str, one: Read, inference: Inference) -> Array:
    """Return a row for each answer. A blank has that of the last wording."""
    return pair_features(one.texts, key_model.features_to_fit(corpus, one), inference)[one.rows]


def fitted(table: Array, passed: Array, questions: Array) -> ShippedSvm:
    """`questions` has the number of each row's question."""
    scaler = StandardScaler().fit(table)
    standard = scaler.transform(table)
    search = GridSearchCV(SVC(), GRID, scoring="roc_auc", cv=FOLDS, refit=False)
    search.fit(standard[::GRID_STEP], passed[::GRID_STEP], groups=questions[::GRID_STEP])
    machine = SVC(**search.best_params_)
    margins = cross_val_predict(machine, standard, passed, groups=questions, cv=FOLDS, method="decision_function")
    platt = LogisticRegression().fit(margins[:, None], passed)
    slope = platt.coef_.item()
    machine.fit(standard, passed)
    return ShippedSvm(
        means=scaler.mean_,
        spreads=scaler.scale_,
        support_vectors=machine.support_vectors_.astype(np.float16),
        weights=slope * machine.dual_coef_[0],
        intercept=slope * machine.intercept_[0] + platt.intercept_[0],
        gamma=np.array(machine.gamma),
    )


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cache-dir", type=click.Path(path_type=Path), help="Keep model outputs here between runs.")
def main(data: Path, cache_dir: Path | None) -> None:
    inference = Inference(None, cache_dir, 1)
    by_corpus = key_model.read_training(data, inference, shipped_weights().metric)
    table = np.vstack([_features(corpus, one, inference) for corpus, read in by_corpus.items() for one in read])
    training = [one.graded for read in by_corpus.values() for one in read]
    questions = np.repeat(np.arange(len(training)), [len(graded.texts) for graded in training])
    np.savez_compressed(shipped.PATH, **asdict(fitted(table, _passed(training), questions)))


if __name__ == "__main__":
    main()
