"""The teacher's effort on Powergrading: actions left after grouping, and errors left after guided decisions."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.metrics import cohen_kappa_score

from benchmarks import basu, corpora
from benchmarks.corpora import Graded
from benchmarks.measures import actions_left, row
from nlp import Advice, Answer, Engine, wording_of
from nlp.arrays import Array
from nlp.guide import Guide
from nlp.running.inference import Inference

MARKS = {0: 0.0, 1: 1.0}
STEPS = 50
# Tables 3 and 4 of Basu et al., with a key and without: each question's actions left, summed over its three graders.
PUBLISHED = {
    True: (5, 39, 312, 101, 64, 104, 39, 25, 179, 35),
    False: (29, 62, 337, 114, 88, 109, 72, 49, 199, 62),
}
# The split of Riordan et al. (2017), and their kappa with the whole pool graded.
POOL = 418
HELD_OUT = 140
RIORDAN_KAPPA = 0.873
KAPPA_STEPS = 40
SEEDS = 5
CURVES = Path(__file__).parents[1] / "docs" / "effort.svg"


def grouping(engine: Engine, inference: Inference, data: Path) -> Iterator[str]:
    questions = corpora.powergrading(data)
    paper = basu.Method(inference).fit(corpora.powergrading_groupings(data))

    def ours(graded: Graded) -> tuple[Array, Array | None]:
        results = engine.analyse(graded.question, [Answer(text) for text in graded.texts]).results
        labels = np.array([result.p_pass >= 0.5 for result in results]) if graded.question.key else None
        return np.array([(result.cluster, result.subcluster) for result in results]), labels

    yield row("Actions left", *(f"Q{graded.name}" for graded in questions), "Mean")
    for with_key in (True, False):
        left = {"The paper's table": np.divide(PUBLISHED[with_key], 3)}
        for name, method in (("Its method, rebuilt", paper.medoids), ("LDA", paper.topics), ("groupgrade", ours)):
            made = [method(graded if with_key else _keyless(graded)) for graded in questions]
            left[name] = [
                np.mean([actions_left(groups, truth, labels) for truth in graded.scores.T == 1])
                for graded, (groups, labels) in zip(questions, made, strict=True)
            ]
        for name, each in left.items():
            yield row(f"{name}, {_keyed(with_key)}", *(f"{one:.0f}" for one in each), f"{np.mean(each):.1f}")


def decisions(engine: Engine, inference: Inference, data: Path) -> Iterator[str]:
    questions = corpora.powergrading(data)
    curves = {}
    yield row("After decisions", "Wrong at 10", "at 20", "at 50", "Its estimate at 20", "Decided at 20", "wrongly")
    for with_key in (True, False):
        runs = []
        for graded in questions if with_key else map(_keyless, questions):
            guide = _guide(engine, graded)
            wordings = [wording_of(text) for text in graded.texts]
            for truth in graded.scores.T == 1:
                steps = islice(_guided(guide, wordings, truth), STEPS + 1)
                runs.append([_errors(advice, wordings, truth) for advice in steps])
        wrong, expected, decided, wrongly = np.mean(runs, axis=0).T
        curves[f"Guided, {_keyed(with_key)}"] = wrong
        figures = (wrong[10], wrong[20], wrong[50], expected[20], decided[20], wrongly[20])
        yield row(f"Guided, {_keyed(with_key)}", *(f"{figure:.1f}" for figure in figures))
    wrong = np.mean([_by_frequency(graded, truth) for graded in questions for truth in graded.scores.T == 1], axis=0)
    curves["Commonest first, the rest passed"] = wrong
    yield row("Commonest first, the rest passed", *(f"{wrong[step]:.1f}" for step in (10, 20, 50)), "", "", "")
    _draw(curves)


def kappa(engine: Engine, inference: Inference, data: Path) -> Iterator[str]:
    runs = [_kappas(engine, graded, seed) for graded in corpora.powergrading(data) for seed in range(SEEDS)]
    curve = np.mean(runs, axis=0)
    first = next((step for step, value in enumerate(curve) if value >= RIORDAN_KAPPA), f"over {KAPPA_STEPS}")
    shown = curve[[0, 20, 40]].round(3)
    yield f"Kappa after 0, 20 and 40 decisions: {shown}. Decisions to reach {RIORDAN_KAPPA}: {first}"


def _kappas(engine: Engine, graded: Graded, seed: int) -> list[float]:
    """Kappa on the held-out answers after each decision. The guide sees their texts, and asks only in the pool."""
    order = np.random.default_rng(seed).permutation(len(graded.texts))[: POOL + HELD_OUT]
    texts = [graded.texts[index] for index in order]
    truth = graded.scores[order, 0] == 1
    wordings = [wording_of(text) for text in texts]
    asking = _guide(engine, replace(graded, texts=texts[:POOL]))
    judging = _guide(engine, replace(graded, texts=texts))
    marks: dict[str, int] = {}
    kappas = []
    for _ in islice(_guided(asking, wordings[:POOL], truth[:POOL], marks), KAPPA_STEPS + 1):
        hints = judging.advise(marks, MARKS).hints
        said = [hints[wording].p_pass >= 0.5 for wording in wordings[POOL:]]
        kappas.append(cohen_kappa_score(truth[POOL:], said))
    return kappas


def _keyless(graded: Graded) -> Graded:
    return replace(graded, question=replace(graded.question, key=()))


def _keyed(with_key: bool) -> str:
    return "with a key" if with_key else "no key"


def _guide(engine: Engine, graded: Graded) -> Guide:
    return engine.analyse(graded.question, [Answer(text) for text in graded.texts], grouped=False).guide


def _guided(guide: Guide, wordings: list[str], truth: Array, marks: dict[str, int] | None = None) -> Iterator[Advice]:
    """Yield the advice after 0, 1, 2… decisions. A wording gets the grade of the first answer that has it."""
    marks = {} if marks is None else marks
    while True:
        advice = guide.advise(marks, MARKS)
        yield advice
        if advice.ask:
            marks[advice.ask[0]] = int(truth[wordings.index(advice.ask[0])])


def _errors(advice: Advice, wordings: list[str], truth: Array) -> tuple[float, ...]:
    hints = [advice.hints[wording] for wording in wordings]
    wrong = np.array([hint.p_pass is None or hint.p_pass >= 0.5 for hint in hints]) != truth
    decided = np.array([hint.suggestion != "unsure" for hint in hints])
    return wrong.sum(), advice.expected_wrong, decided.sum(), (wrong & decided).sum()


def _by_frequency(graded: Graded, truth: Array) -> list[int]:
    """Answers wrong after each decision, if she grades the commonest wordings first and passes the rest."""
    wordings = [wording_of(text) for text in graded.texts]
    _, first, rows, counts = np.unique(wordings, return_index=True, return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(-counts, kind="stable"))[rows]
    given = truth[first][rows]
    return [(np.where(rank < step, given, True) != truth).sum() for step in range(STEPS + 1)]


def _draw(curves: dict[str, Array]) -> None:
    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for (name, wrong), style in zip(curves.items(), ("-", "--", ":"), strict=True):
        axes.plot(wrong, style, label=name)
    axes.set(xlabel="Decisions", ylabel="Answers wrong, of 698", xlim=(0, STEPS), ylim=(0, 120))
    axes.grid(alpha=0.3)
    axes.legend()
    figure.savefig(CURVES, metadata={"Date": None})
