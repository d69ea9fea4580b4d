"""Rebuild nlp/weights.json from the corpora whose terms allow it: python -m benchmarks.fit DATA"""

import json
from dataclasses import asdict
from pathlib import Path

import click
import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import corpora
from nlp import weights
from nlp.arrays import Array
from nlp.grouping.consensus import Consensus
from nlp.grouping.metric import Metric, differences
from nlp.judging.key_features import key_features
from nlp.judging.scorer import supported_log_odds
from nlp.reading.languages import RULES
from nlp.reading.tally import Tally
from nlp.reading.wording import wording_of
from nlp.running.inference import Inference
from nlp.running.texts import read_texts
from nlp.types import Answer, Options, Question

Examples = list[tuple[dict[str, Array], Array]]

# From 2 out of 5 up, the STS benchmark's pairs share some of what they say.
TOGETHER = 0.4
# Pairs are read as classes of this many, so that words are about as rare as they are in a class.
PAIRS_IN_A_CLASS = 100
# Five weights need few examples, so only every third pair is read.
PAIR_STEP = 3
KEY_FEATURES = """
    meaning terms letters negation length entails entailed contradicts contradicted recall precision shortfall agrees
    denial
"""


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


def key_examples(questions: list[corpora.Graded], inference: Inference, metric: weights.Regression) -> Examples:
    examples: Examples = []
    for graded in questions:
        tally = Tally([Answer(text) for text in graded.texts], Options())
        texts = read_texts(graded.question, tally.wordings, inference)
        features = key_features(texts, inference)
        features["support"] = Consensus.of(Metric(texts, metric), tally.counts).support
        examples.append(({name: values[tally.rows] for name, values in features.items()}, graded.passed))
    return examples


def regress(examples: Examples, names: list[str] | None = None, class_weight: str | None = None) -> weights.Regression:
    names = names or list(examples[0][0])
    table = np.vstack([np.column_stack([features[name] for name in names]) for features, _ in examples])
    model = LogisticRegression(max_iter=1000, tol=1e-6, class_weight=class_weight)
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
    examples = key_examples(corpora.scientsbank(data, "train"), inference, metric)
    key = regress(examples, KEY_FEATURES.split())
    with_support = [({"key": key.log_odds(one), "support": one["support"]}, truth) for one, truth in examples]
    support = regress(with_support)
    against_long_keys: Examples = []
    for features, truth in key_examples(corpora.italian_safety(data), inference, metric):
        short_key = supported_log_odds(support, key.log_odds(features), features["support"])
        against_long_keys.append(({"short_key": short_key}, truth))
    # Balanced, because one lenient course says where passes part from fails, and not how many there are elsewhere.
    long_key = regress(against_long_keys, class_weight="balanced")
    parts = asdict(weights.Weights(metric, key, support, long_key))
    weights.PATH.write_text(json.dumps(parts, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
