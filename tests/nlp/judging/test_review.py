"""The larger model's reading of the claims beside their question. The answers and their labels are model-written."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp import Answer, Options, Question, wording_of
from nlp.judging import review
from nlp.judging.key_features import key_features
from nlp.reading.abridging import ending
from nlp.running.texts import read_texts

DOUGH = Question("What happens to the dough?", ("Its volume increases.",))
RAMBLING = "the yeast feeds on sugar in the flour and gives off a gas which the gluten traps in many small bubbles"


def reviewed(engine, counts):
    """Which of these texts, each written by so many students, get a review."""
    inference = engine._inference
    texts = read_texts(DOUGH, list(map(wording_of, counts)), inference)
    features = review.review_features(texts, key_features(texts, inference), np.array([*counts.values()]), inference)
    return {text for text, is_reviewed in zip(counts, features["reviewed"], strict=True) if is_reviewed}


def test_a_pronoun_is_read_beside_the_question(shared_engine):
    questions = [Question(prompt, ("Prices go up.",)) for prompt in ("What does the tax do to prices?", "")]
    beside_it, alone = (shared_engine.analyse(one, [Answer("raises them")]).results[0].p_pass for one in questions)
    assert beside_it >= Options().pass_above > alone


@pytest.mark.parametrize("pipeline", ["groups", "passfail"])
@pytest.mark.parametrize(
    ("question", "texts"),
    [
        (Question("How many legs has a spider?", ("It has eight legs.",)), ["ok", "see my notes", "ditto"]),
        (Question("Dove sorge il sole?", ("Il sole sorge a est.",), "it"), ["ok", "vedi appunti", "come sopra"]),
    ],
)
def test_an_evasion_gains_nothing_from_a_key_that_is_common_knowledge(shared_engine, question, texts, pipeline):
    answers = [Answer(text) for text in ("??", "...", *texts)]
    results = shared_engine.analyse(question, answers, Options(pipeline=pipeline)).results
    assert [result.suggestion for result in results[:2]] == ["fail", "fail"]
    assert max(result.p_pass for result in results) < 0.5


def test_only_short_claims_that_are_not_the_key_are_reviewed(shared_engine):
    others = [DOUGH.key[0], RAMBLING, "it " + "sw" * review.REVIEWED_CHARACTERS]
    assert reviewed(shared_engine, dict.fromkeys(["it swells", *others], 1)) == {"it swells"}


def test_a_large_class_has_its_commonest_claims_reviewed_and_then_its_shortest(shared_engine, monkeypatch):
    monkeypatch.setattr(review, "MOST_REVIEWED", 2)
    counts = {"it collapses entirely": 1, "it slowly gets much bigger": 9, "it swells": 1}
    assert reviewed(shared_engine, counts) == {"it slowly gets much bigger", "it swells"}


def test_a_claim_without_a_review_is_still_judged(shared_engine, monkeypatch):
    monkeypatch.setattr(review, "MOST_REVIEWED", 0)
    results = shared_engine.analyse(DOUGH, [Answer("the volume gets bigger"), Answer("its volume decreases")]).results
    assert [result.suggestion for result in results] == ["pass", "fail"]


def test_a_long_question_is_cut_to_its_last_sentences():
    prompt = "A baker mixes flour and yeast.\nShe waits for an hour. What happens to the dough?"
    assert ending(prompt, 60) == "She waits for an hour. What happens to the dough?"
    assert ending(prompt, 16) == "to the dough?"


@settings(derandomize=True, max_examples=100)
@given(st.text("abc. \n", max_size=80), st.integers(1, 40))
def test_an_ending_is_whole_words_from_the_end_within_the_limit(text, limit):
    words = ending(text, limit).split()
    assert len(ending(text, limit)) <= limit
    assert words == text.split()[len(text.split()) - len(words) :]
