"""Misspelt words. The answers are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp import Answer, Options, Question
from nlp.reading.languages import RULES
from nlp.reading.spelling import respell


@pytest.mark.parametrize(
    ("language", "key", "text", "read", "guessed"),
    [
        ("en", "photosynthesis", "by photosynthsis", "by photosynthesis", False),
        ("en", "friction", "fricton and firction", "friction and friction", False),
        ("en", "gravity", "gravety", "gravity", True),
        ("it", "una correlazione", "corelazione forte", "correlazione forte", False),
        ("it", "solfato", "solfito", "solfato", True),
    ],
)
def test_a_misspelling_is_read_as_the_keys_word(language, key, text, read, guessed):
    assert respell([text], [key], RULES[language]) == ([read], [guessed])


@pytest.mark.parametrize(
    ("language", "key", "text"),
    [
        ("en", "alkane", "alkene"),
        ("en", "initialized", "uninitialized"),
        ("en", "10000", "100000"),
        ("en", "NaHCO3 NADPH", "NADPh"),
        ("it", "ipertonico", "ipotonico"),
    ],
)
def test_another_word_is_left_alone(language, key, text):
    assert respell([text], [key], RULES[language]) == ([text], [False])


def test_the_class_is_the_model_where_there_is_no_key():
    texts = ["osmosis", "by osmosis", "it is osmosis", "osmossis"]
    assert respell(texts, [], RULES["en"])[0][-1] == "osmosis"


@given(st.lists(st.text("aeis f", max_size=14), max_size=12), st.randoms())
def test_the_order_of_the_texts_has_no_effect(texts, random):
    shuffled = random.sample(texts, len(texts))
    first, second = (set(zip(some, *respell(some, ["safes"], RULES["en"]), strict=True)) for some in (texts, shuffled))
    assert first == second


def test_a_slip_and_a_guess_are_likely_but_wait_apart(shared_engine):
    question = Question("Which ion does barium chloride test for?", ("sulfate",))
    texts = ["sulfate", "sulfatte", "sulfite", "the sulfate ion", "iron"]
    right, slip, guess, *_ = shared_engine.analyse(question, [Answer(text) for text in texts]).results
    assert (slip.suggestion, guess.suggestion) == ("unsure", "unsure")
    assert slip.p_pass > 0.5
    assert (right.cluster, right.subcluster) not in {(one.cluster, one.subcluster) for one in (slip, guess)}

    graded = [Answer(text, 0 if text == "sulfite" else None) for text in texts]
    assert shared_engine.analyse(question, graded).results[0].p_pass > 0.5


def test_a_group_is_described_as_most_of_its_students_wrote(shared_engine):
    question = Question("Which ion does barium chloride test for?", ("sulfate",))
    texts = ["sulfate"] * 6 + ["sulfat", "sulfaet"] + ["sulfite"] * 3 + ["iron"] * 2
    clusters = shared_engine.analyse(question, [Answer(text) for text in texts], Options(clusters=3)).clusters
    assert {one.representative: one.words for one in clusters} == {
        "sulfate": ("sulfate",),
        "sulfite": (),
        "iron": ("iron",),
    }
