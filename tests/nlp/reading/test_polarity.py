"""What the words alone show about an answer's side, and the guards. The answers are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nlp import Answer, Options, Question, wording_of
from nlp.judging.key_features import key_features
from nlp.reading.languages import RULES
from nlp.reading.polarity import Stance, compare
from nlp.running.texts import read_texts


def sides(answer, key, language="en"):
    rules = RULES[language]
    texts = [rules.spoken(wording_of(text)) for text in (answer, key)]
    return compare(*(Stance.of(text, rules, {w: rules.term(w) for w in rules.words(text)}) for text in texts), rules)


@pytest.mark.parametrize(
    ("language", "key", "same", "opposite"),
    [
        ("en", "The mass increases.", "it gets bigger", "the mass doesn't increase"),
        ("en", "They are independent.", "not dependent", "they are dependent"),
        ("en", "x > 2", "x is above 2", "x < 2"),
        ("en", "It is not a metal, so it melts.", "no metal", "it does not melt"),
        ("it", "Il sistema è instabile.", "non e' stabile", "è stabile"),
        ("it", "La massa cresce.", "aumenta", "resta costante"),
        ("it", "Il suono è più basso.", "è meno alto", "è più alto"),
        ("en", "It is slower.", "less fast", "more quickly"),
        ("en", "They are on different lines.", "not the same", "they are the same"),
        ("en", "Yes, it floats.", "yes because it is light", "no because it is light"),
    ],
)
def test_sides(language, key, same, opposite):
    assert sides(same, key, language).agrees
    assert sides(opposite, key, language).opposes


@pytest.mark.parametrize(
    ("language", "key", "same", "other"),
    [
        ("en", "0.5", ".50", "-0.5"),
        ("en", "1000 metres", "1,000 m", "1.000 m"),
        ("en", "-4", "minus 4", "four"),
        ("it", "1000 metri", "1.000 m", "1,000 m"),
        ("it", "0,05", "5%", "0.5"),
        ("it", "30", "trenta", "tre"),
    ],
)
def test_numbers(language, key, same, other):
    assert sides(same, key, language).agrees
    assert sides(other, key, language).misses_number


@pytest.mark.parametrize("answer", ["120 seconds", "2.05 minutes", "1/30 hour"])
def test_another_unit_or_an_estimate_is_not_plainly_wrong(answer):
    found = sides(answer, "2 minutes")
    assert found.changes_number and not found.misses_number


@settings(max_examples=200, derandomize=True)
@given(st.text("0123456789.,-% ²٣noup'<", max_size=12), st.sampled_from(["en", "it"]))
def test_no_text_opposes_itself(text, language):
    found = sides(text, text, language)
    assert not (found.opposes or found.wavers or found.changes_number)


FROST = Question("Why does a full bottle crack in the freezer?", ("The water expands as it freezes.",))


@pytest.mark.parametrize(
    "text", ["water expands freezes ice volume", "water, expands, freezes", "the water expands/contracts as it freezes"]
)
def test_keywords_never_pass_unseen(shared_engine, text):
    (result,) = shared_engine.analyse(FROST, [Answer(text)], Options(fail_below=0, pass_above=0.001)).results
    assert result.suggestion == "unsure"


def test_a_popular_wrong_answer_fails_and_a_rare_right_one_passes(shared_engine):
    texts = ["water expands when it freezes", "I don't know", FROST.prompt] + 60 * ["water contracts as it freezes"]
    results = shared_engine.analyse(FROST, [Answer(text) for text in texts]).results
    assert [result.suggestion for result in results[:4]] == ["pass", "fail", "fail", "fail"]


def test_the_same_amount_in_another_unit_is_not_failed(shared_engine):
    question = Question("How long does the Sun's light take to reach us?", ("8 minutes",))
    results = shared_engine.analyse(question, [Answer("480 seconds"), Answer("80 minutes")]).results
    assert [result.suggestion for result in results] == ["unsure", "fail"]


def test_an_opposite_that_no_list_names_fails(shared_engine):
    question = Question("What happens to ice in the sun?", ("It melts.",))
    assert shared_engine.analyse(question, [Answer("it freezes")]).results[0].suggestion == "fail"


@pytest.mark.parametrize(
    ("language", "key", "text"),
    [
        ("en", "The circuit is broken.", "the lamp fails to light"),
        ("it", "Il farmaco è inutile.", "i pazienti non migliorano"),
    ],
)
def test_what_an_answer_denies_is_held_against_the_key(shared_engine, language, key, text):
    inference = shared_engine._inference
    texts = read_texts(Question(key=(key,), language=language), [text], inference)
    assert key_features(texts, inference)["denial"][0] > 0.5


@pytest.mark.parametrize(
    ("language", "text", "spoken"), [("en", "p is > 1", "p is greater than 1"), ("it", "p è > 1", "p è maggiore di 1")]
)
def test_a_sign_after_the_verb_does_not_repeat_it(language, text, spoken):
    assert RULES[language].spoken(text) == spoken
