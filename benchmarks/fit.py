"""Rebuild nlp/weights.json from the corpora whose terms allow it: python -m benchmarks.fit DATA"""

import json
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import corpora, key_model
from nlp import weights
from nlp.arrays import Array
from nlp.grouping.metric import differences
from nlp.reading.languages import RULES
from nlp.reading.wording import wording_of
from nlp.running.inference import Inference
from nlp.running.texts import read_texts
from nlp.types import Question

Examples = list[tuple[dict[str, Array], Array]]

# From 2 out of 5 up, the STS benchmark's pairs share some of what they say.
TOGETHER = 0.4
# Pairs are read as classes of this many, so that words are about as rare as they are in a class.
PAIRS_IN_A_CLASS = 100
# Five weights need few examples, so only every third pair is read.
PAIR_STEP = 3


def metric_examples(data: Path, inference: Inference) -> Examples:
    examples: Examples = []
    for language in RULES:
        pairs = corpora.stsb(data, language)[::PAIR_STEP]
        for start in range(0, len(pairs), PAIRS_IN_A_CLASS):
            some = pairs[start : start + PAIRS_IN_A_CLASS]
            wordings = [wording_of(text) for first, second, _ in some for text in (first, second)]
            firsts = np.arange(0, len(wordings), 2)
            features = differences(read_texts(Question(language=language), wordings, inference), firsts, firsts + 1)
            together = np.array([similarity >= TOGETHER for *_, similarity in some])
            examples.append(({name: values.diagonal() for name, values in features.items()}, together))
    return examples


def regress(examples: Examples) -> weights.Regression:
    names = list(examples[0][0])
    table = np.vstack([np.column_stack([features[name] for name in names]) for features, _ in examples])
    model = LogisticRegression(max_iter=1000, tol=1e-6)
    model.fit(table, np.concatenate([truth for _, truth in examples]))
    coefficients = {name: round(float(value), 3) for name, value in zip(names, model.coef_[0], strict=True)}
    return weights.Regression(round(float(model.intercept_[0]), 3), coefficients)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--cache-dir", type=click.Path(path_type=Path), help="Keep model outputs here between runs.")
def main(data: Path, cache_dir: Path | None) -> None:
    inference = Inference(None, cache_dir, 1)
    metric = regress(metric_examples(data, inference))
    if max(metric.coefficients.values()) > 0:
        raise click.ClickException(f"A difference must never bring two answers closer: {metric}")
    parts = asdict(weights.Weights(metric, key_model.fit(key_model.read_training(data, inference, metric))))
    weights.PATH.write_text(json.dumps(parts, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
