"""Partial credit after ten decisions. As a command, it prints the weights of nlp/learning/marks.py:
python -m benchmarks.marks DATA
"""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize
from sklearn.metrics import cohen_kappa_score

from benchmarks import corpora, key_model
from benchmarks.corpora import Graded
from benchmarks.measures import row
from nlp import Answer, Engine, Options, wording_of
from nlp.arrays import Array
from nlp.guide import Guide, Verdicts
from nlp.learning.marks import WEIGHTS, Scoring
from nlp.running.inference import Inference
from nlp.weights import shipped_weights

DECISIONS = 10
BATCHES = (1, 5, 10)
FOLDS = 6
# Mohler's scores are means of two graders. Rounded to whole points, they serve as a teacher's six marks.
MOHLER_POINTS = 5
EIGHTHS = 8
# Added to a probability, so that a score which she has not yet given has a logarithm.
LEAST_CHANCE = 1e-3


@dataclass(frozen=True)
class Sitting:
    """One question, after the teacher has graded what the guide asked for."""

    verdicts: Verdicts
    rows: Array
    """The wording of each answer that is still ungraded."""
    truth: Array
    """The score that she would give it."""

    @property
    def scoring(self) -> Scoring:
        return self.verdicts.scoring


def sit(engine: Engine, graded: Graded, scores: Array, options: Options) -> list[Sitting]:
    """Return one sitting for each of the BATCHES."""
    guide = engine.analyse(graded.question, [Answer(text) for text in graded.texts], options, grouped=False).guide
    return [_sitting(guide, graded, scores, options, batch) for batch in BATCHES]


def _sitting(guide: Guide, graded: Graded, scores: Array, options: Options, batch: int) -> Sitting:
    """She grades `batch` wordings before the guide asks again."""
    row_of = {wording: number for number, wording in enumerate(guide.wordings)}
    rows = np.array([row_of.get(wording_of(text), -1) for text in graded.texts])
    given, share = np.full((2, len(row_of)), np.nan)
    verdicts = guide.judge(share, given, options)
    for _ in range(DECISIONS // batch):
        for asked in verdicts.ask[:batch]:
            given[asked] = scores[rows == asked][0]
            share[asked] = options.is_pass(given[asked])
        verdicts = guide.judge(share, given, options)
    waiting = (rows >= 0) & np.isnan(given[rows])
    return Sitting(verdicts, rows[waiting], scores[waiting])


def fitted(sittings: list[Sitting]) -> dict[str, float]:
    """Maximise the likelihood of her scores, with a standard normal prior on each weight."""

    def loss(values: Array) -> float:
        weights = dict(zip(WEIGHTS, values, strict=True))
        return values @ values / 2 - sum(_log_likelihood(one, weights) for one in sittings)

    best = minimize(loss, list(WEIGHTS.values()), tol=1e-2).x
    return dict(zip(WEIGHTS, best.round(2).tolist(), strict=True))


def _log_likelihood(sitting: Sitting, weights: dict[str, float]) -> float:
    chances = sitting.scoring.chances(weights)[sitting.rows]
    is_hers = sitting.truth[:, None] == sitting.scoring.levels
    return np.log((chances * is_hers).sum(axis=1) + LEAST_CHANCE).sum()


def whole_grades(engine: Engine, inference: Inference, data: Path) -> Iterator[str]:
    columns = ("Same mark", "Her commonest mark", "Kappa", "RMSE", "Decided", "Of those, another mark")
    yield row(f"After {DECISIONS} decisions", *columns)
    saf = corpora.saf(data)
    engines = _without_each_fold(engine, inference, data)
    by_question = [sit(engines[number % FOLDS], one, one.scores[:, 0], Options()) for number, one in enumerate(saf)]
    weights = [
        fitted([one for number, own in enumerate(by_question) if number % FOLDS != fold for one in own])
        for fold in range(FOLDS)
    ]
    for batch, sittings in zip(BATCHES, zip(*by_question, strict=True), strict=True):
        left_out = [_likeliest(one, weights[number % FOLDS]) for number, one in enumerate(sittings)]
        yield row(f"SAF, {batch} at a time", *_figures(sittings, left_out))
    for pipeline in ("groups", "passfail"):
        options = Options(pipeline=pipeline)
        by_question = [sit(engine, graded, _whole_points(graded), options) for graded in corpora.mohler(data)]
        for batch, sittings in zip(BATCHES, zip(*by_question, strict=True), strict=True):
            suggested = [one.verdicts.scores for one in sittings]
            yield row(f"Mohler, `{pipeline}`, {batch} at a time", *_figures(sittings, suggested))


def _without_each_fold(engine: Engine, inference: Inference, data: Path) -> list[Engine]:
    """Return engines whose weights for the key are fitted without every FOLDS-th question of SAF."""
    shipped = shipped_weights()
    read = key_model.read_training(data, inference, shipped.metric)
    engines = []
    for fold in range(FOLDS):
        others = [one for number, one in enumerate(read[key_model.SAF]) if number % FOLDS != fold]
        refitted = copy(engine)
        refitted._weights = replace(shipped, key=key_model.fit(read | {key_model.SAF: others}))
        engines.append(refitted)
    return engines


def _whole_points(graded: Graded) -> Array:
    return np.floor(MOHLER_POINTS * graded.scores[:, 0] + 0.5) / MOHLER_POINTS


def _likeliest(sitting: Sitting, weights: dict[str, float]) -> Array:
    chances = sitting.scoring.chances(weights)
    return sitting.scoring.levels[chances.argmax(axis=1)]


def _figures(sittings: Sequence[Sitting], suggested: list[Array]) -> list[str]:
    truth = np.concatenate([one.truth for one in sittings])
    guess = np.concatenate([scores[one.rows] for one, scores in zip(sittings, suggested, strict=True)])
    usual = np.concatenate([np.full(len(one.rows), _commonest(one.scoring.given)) for one in sittings])
    decided = np.concatenate([np.array(one.verdicts.suggestions)[one.rows] != "unsure" for one in sittings])
    in_eighths = (np.rint(EIGHTHS * scores).astype(int) for scores in (truth, guess))
    kappa = cohen_kappa_score(*in_eighths, labels=range(EIGHTHS + 1), weights="quadratic")
    wrong = (guess != truth)[decided]
    return [
        f"{np.mean(guess == truth):.1%}",
        f"{np.mean(usual == truth):.1%}",
        f"{kappa:.2f}",
        f"{np.sqrt(np.mean((guess - truth) ** 2)):.2f}",
        f"{decided.mean():.0%}",
        f"{wrong.sum()} ({wrong.sum() / max(len(wrong), 1):.1%})",
    ]


def _commonest(scores: Array) -> float:
    levels, uses = np.unique(scores, return_counts=True)
    return levels[uses.argmax()]


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cache-dir", type=click.Path(path_type=Path), help="Keep model outputs here between runs.")
def main(data: Path, cache_dir: Path | None) -> None:
    engine = Engine(cache_dir=cache_dir, threads=1)
    sittings = [one for graded in corpora.saf(data) for one in sit(engine, graded, graded.scores[:, 0], Options())]
    click.echo(fitted(sittings))


if __name__ == "__main__":
    main()
