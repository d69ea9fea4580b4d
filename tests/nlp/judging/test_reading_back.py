"""The correction of the reviewer's verdicts in Italian. The answers and their labels are model-written."""

from pathlib import Path

import numpy as np
import pytest

from benchmarks import corpora
from nlp import Answer, Question
from nlp.judging import reading_back
from nlp.models import REVIEWER
from nlp.running.inference import Inference


def mean_error(engine, questions):
    errors = []
    for graded in questions:
        results = engine.analyse(graded.question, list(map(Answer, graded.texts)), grouped=False).results
        errors += [abs(result.p_pass - passed) for result, passed in zip(results, graded.passed, strict=True)]
    return np.mean(errors)


def test_italian_opposites_come_nearer_their_labels(shared_engine, monkeypatch):
    questions = corpora.table(Path(__file__).parents[1] / "opposites-it.csv", "it")[:2]
    corrected = mean_error(shared_engine, questions)
    monkeypatch.setattr(reading_back, "shipped_correction", lambda language: None)
    assert corrected < mean_error(shared_engine, questions)


@pytest.mark.parametrize(
    ("language", "entry", "text", "pairs"), [("en", "Rome", "Milan", 0), ("it", "Roma", "Bari", 1)]
)
def test_only_a_language_with_a_correction_is_read_back(shared_engine, monkeypatch, language, entry, text, pairs):
    asked = []
    entail = Inference.entail_with_vectors

    def entailing(self, model, own, *rest):
        asked.extend([model] * len(own))
        return entail(self, model, own, *rest)

    monkeypatch.setattr(Inference, "entail_with_vectors", entailing)
    shared_engine.analyse(Question(key=(entry,), language=language), [Answer(text), Answer(entry)])
    assert asked == [REVIEWER] * pairs
