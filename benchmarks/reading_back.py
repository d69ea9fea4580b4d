"""Rebuild the correction of nlp.judging.reading_back, after nlp/weights.json: python -m benchmarks.reading_back"""

from dataclasses import asdict
from pathlib import Path

import click
import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from benchmarks import corpora, key_model
from nlp.judging import reading_back, scorer
from nlp.judging.reading_back import Correction
from nlp.running.inference import Inference
from nlp.types import Language
from nlp.weights import shipped_weights

# The reviewer was trained on English.
LANGUAGES: tuple[Language, ...] = ("it",)
# scikit-learn's C, for vectors that vary by a length of 1. With more, real answers are ranked worse.
FREEDOM = 3
FOLDS = GroupKFold(5)


def fitted(language: Language, inference: Inference) -> Correction:
    weights = shipped_weights()
    parts = []
    for number, one in enumerate(key_model.read(corpora.written_with_evasions(language), inference, weights.metric)):
        reviewed = np.flatnonzero(one.features["reviewed"])
        chance = scorer.chance_of_pass(key_model.features_to_fit(key_model.WRITTEN, one), weights.key)
        passed = one.graded.passed[[one.rows.index(row) for row in reviewed]]
        own_vectors = reading_back.vectors_read_back(one.texts, one.features, inference)
        parts.append((own_vectors, logit(chance[reviewed]), passed, np.full(len(reviewed), number)))
    vectors, by_scorer, truth, questions = map(np.concatenate, zip(*parts, strict=True))

    length = np.sqrt(vectors.var(axis=0).sum())
    probe = LogisticRegression(C=FREEDOM, max_iter=2000)
    # Its share is fitted on what it says of questions that it has not seen.
    unseen = cross_val_predict(probe, vectors / length, truth, groups=questions, cv=FOLDS, method="decision_function")
    pooling = LogisticRegression().fit(np.column_stack([by_scorer, unseen]), truth)
    scorer_share, share = pooling.coef_[0]
    probe.fit(vectors / length, truth)
    return Correction(
        scorer_share=scorer_share,
        intercept=pooling.intercept_[0] + share * probe.intercept_[0],
        direction=(share * probe.coef_[0] / length).astype(np.float32),
    )


@click.command(help=__doc__)
@click.option("--cache-dir", type=click.Path(path_type=Path), help="Keep model outputs here between runs.")
def main(cache_dir: Path | None) -> None:
    inference = Inference(None, cache_dir, 1)
    for language in LANGUAGES:
        np.savez(reading_back.path_of(language), **asdict(fitted(language, inference)))


if __name__ == "__main__":
    main()
