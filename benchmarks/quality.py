"""Print every quality figure of docs/engine.md: python -m benchmarks.quality DATA"""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
from sklearn.metrics import brier_score_loss, cohen_kappa_score, f1_score, roc_auc_score

from benchmarks import corpora
from benchmarks.corpora import Graded
from benchmarks.measures import actions_left
from nlp import Answer, Engine, Options, Question, Result
from nlp.arrays import Array

PASSFAIL = Options(pipeline="passfail")


def grouping(engine: Engine, data: Path) -> Iterator[str]:
    for with_key in (True, False):
        left = {}
        for graded in corpora.powergrading(data):
            question = graded.question if with_key else replace(graded.question, key=())
            results = engine.analyse(question, [Answer(text) for text in graded.texts]).results
            groups = np.array([(result.cluster, result.subcluster) for result in results])
            labels = _p_pass(results) >= 0.5 if with_key else None
            left[graded.name] = np.mean([actions_left(groups, truth, labels) for truth in graded.scores.T == 1])
        each = ", ".join(f"Q{name} {actions:.0f}" for name, actions in left.items())
        yield f"Actions left, {'with a' if with_key else 'no'} key: {np.mean(list(left.values())):.1f} ({each})"


def decisions(engine: Engine, data: Path) -> Iterator[str]:
    for with_key in (True, False):
        counts = []
        for graded in corpora.powergrading(data):
            question = graded.question if with_key else replace(graded.question, key=())
            for truth in graded.scores.T == 1:
                answers = _guided(engine, question, graded.texts, truth, 20)[-1]
                results = engine.analyse(question, answers, PASSFAIL).results
                wrong = (_p_pass(results) >= 0.5) != truth
                decided = np.array([result.suggestion != "unsure" for result in results])
                counts.append([wrong.sum(), decided.sum(), (wrong & decided).sum()])
        figures = "{:.1f} wrong of 698; {:.0f} decided, {:.1f} of them wrongly".format(*np.mean(counts, axis=0))
        yield f"After 20 decisions, {'with a' if with_key else 'no'} key: {figures}"


def kappa(engine: Engine, data: Path) -> Iterator[str]:
    kappas = []
    for graded in corpora.powergrading(data):
        for seed in range(5):
            order = np.random.default_rng(seed).permutation(len(graded.texts))
            texts, truth = [graded.texts[index] for index in order], graded.scores[order, 0] == 1
            curve = _guided(engine, graded.question, texts[:418], truth[:418], 40)
            unseen = [Answer(text) for text in texts[418:558]]
            analyses = [engine.analyse(graded.question, curve[n] + unseen, PASSFAIL) for n in (20, 40)]
            kappas.append([cohen_kappa_score(truth[418:558], _p_pass(one.results[418:]) >= 0.5) for one in analyses])
    yield "Kappa after 20 / 40 decisions: {:.3f} / {:.3f}".format(*np.mean(kappas, axis=0))


def suggestions(engine: Engine, data: Path) -> Iterator[str]:
    seen = {graded.name: graded for graded in corpora.scientsbank(data, "train")}
    sets: dict[str, tuple[list[Graded], dict[str, Graded]]] = {
        "SciEntsBank, unseen answers": (corpora.scientsbank(data, "test-unseen-answers"), seen),
        "SciEntsBank, unseen questions": (corpora.scientsbank(data, "test-unseen-questions"), {}),
        "Powergrading": (corpora.powergrading(data), {}),
        "Mohler": (corpora.mohler(data), {}),
        "Italian safety": (corpora.italian_safety(data), {}),
        "Opposites, English": (corpora.opposites(data, "en"), {}),
        "Opposites, Italian": (corpora.opposites(data, "it"), {}),
    }
    for name, (questions, known) in sets.items():
        results: list[Result] = []
        for graded in questions:
            answers = [Answer(text) for text in graded.texts]
            if earlier := known.get(graded.name):
                answers += map(Answer, earlier.texts, earlier.scores[:, 0])
            results += engine.analyse(graded.question, answers, PASSFAIL).results[: len(graded.texts)]
        truth, p_pass = np.concatenate([graded.passed for graded in questions]), _p_pass(results)
        said = np.array([result.suggestion for result in results])
        decided = said != "unsure"
        yield (
            f"{name}: macro-F1 {f1_score(truth, p_pass >= 0.5, average='macro'):.3f}, "
            f"F1 {f1_score(truth, p_pass >= 0.5):.3f}, AUC {roc_auc_score(truth, p_pass):.3f}, "
            f"Brier {brier_score_loss(truth, p_pass):.3f}, decided {decided.sum()} of {len(truth)}, "
            f"wrong passes {((said == 'pass') & ~truth).sum()}, wrong fails {((said == 'fail') & truth).sum()}"
        )


def _guided(engine: Engine, question: Question, texts: list[str], truth: Array, steps: int) -> list[list[Answer]]:
    """Return the answers as they stand after 0, 1… `steps` decisions, each on the one the engine ranks first."""
    curve = [[Answer(text) for text in texts]]
    for _ in range(steps):
        results = engine.analyse(question, curve[-1], PASSFAIL).results
        curve.append(
            [
                replace(answer, score=float(passed)) if result.ask_rank == 1 else answer
                for answer, result, passed in zip(curve[-1], results, truth, strict=True)
            ]
        )
    return curve


def _p_pass(results: list[Result]) -> Array:
    return np.array([result.p_pass for result in results], float)


MEASURES: dict[str, Callable[[Engine, Path], Iterator[str]]] = {
    measure.__name__: measure for measure in (grouping, suggestions, decisions, kappa)
}


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("measures", nargs=-1, type=click.Choice(list(MEASURES)))
@click.option("--cache-dir", type=click.Path(path_type=Path), help="Keep model outputs here between runs.")
def main(data: Path, measures: tuple[str, ...], cache_dir: Path | None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        engine = Engine(cache_dir=cache_dir or Path(scratch))
        for name in measures or MEASURES:
            for line in MEASURES[name](engine, data):
                click.echo(line)


if __name__ == "__main__":
    main()
