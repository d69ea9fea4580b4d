"""What the key alone is sure of, and why it holds back. The answers and their labels are model-written."""

from dataclasses import replace

import numpy as np
import pytest

from nlp import Answer, Options, Question, wording_of
from nlp.judging import key, roles
from nlp.judging.key_features import key_features
from nlp.judging.review import review_features
from nlp.reading.near_misses import References
from nlp.running.inference import Inference
from nlp.running.texts import read_texts
from nlp.weights import shipped_weights

MODEL_ANSWER = (
    "A router reads the destination address of each packet. It looks that address up in its forwarding table, and "
    "picks the entry with the longest matching prefix. It lowers the time to live by one, and drops the packet when "
    "that reaches zero. Then it computes a new checksum for the header and queues the packet on the outgoing link."
)
THOROUGH = (
    "The router reads the destination address and finds the longest matching prefix in the forwarding table. It "
    "lowers the time to live, drops the packet at zero, computes the checksum and queues it on the outgoing link."
)
SKETCHY = (
    "I believe that a router is some kind of box in the hall which takes whatever packet arrives at the house and "
    "then hands it over to somebody else who might want it."
)


@pytest.fixture(scope="module")
def inference(shared_engine):
    return shared_engine._inference


def weighed(inference, question, answers, weights=None, support=0):
    texts = read_texts(question, list(map(wording_of, answers)), inference)
    features = key_features(texts, inference)
    features |= review_features(texts, features, np.ones(texts.size), inference)
    return key.weigh_key(texts, features, np.full(texts.size, support), weights or shipped_weights())


@pytest.mark.parametrize(
    ("language", "entries", "text"),
    [
        ("en", ("The cable is no longer plugged in.", "The socket has no power."), "the cable is plugged in"),
        ("en", ("The seed is wet and the soil is warm.", "It has water and heat."), "the seed is wet"),
        ("en", ("The buyer pays the seller.",), "the seller pays the buyer"),
        ("it", ("Il segnale va dal nervo al muscolo.",), "il segnale va dal muscolo al nervo"),
        ("it", ("Il seme è umido e la terra è calda.",), "il seme è umido"),
    ],
)
def test_the_keys_words_with_another_sense_are_no_sure_pass(shared_engine, language, entries, text):
    (result,) = shared_engine.analyse(Question(key=entries, language=language), [Answer(text)]).results
    assert result.suggestion != "pass"


@pytest.mark.parametrize(
    ("text", "swapped"),
    [
        ("water goes from the leaf to the root", True),
        ("from the leaf to the root", True),
        ("to the leaf from the root", False),
        ("water moves from the root to the leaf", False),
    ],
)
def test_roles_are_told_from_word_order(inference, text, swapped):
    texts = read_texts(Question(key=("Water goes from the root to the leaf.",)), [text], inference)
    assert roles.swaps_roles(texts, 0, 1) == swapped


@pytest.mark.parametrize(
    ("language", "prompt", "entry", "other_unit", "same_unit"),
    [
        ("en", "How far is the port?", "12 kilometres", "12 leagues", "it is 12 kilometres away"),
        ("it", "Quanto dista il porto?", "12 chilometri", "12 miglia", "dista 12 chilometri"),
    ],
)
def test_the_keys_number_in_another_unit_is_held_back(inference, language, prompt, entry, other_unit, same_unit):
    evidence = weighed(inference, Question(prompt, (entry,), language), [other_unit, same_unit])
    assert evidence.suspect.tolist() == [True, False]
    assert evidence.p_pass[0] < Options().pass_above <= evidence.p_pass[1]


def test_a_veto_gives_its_reason(inference):
    question = Question(key=("The buyer pays the seller.",), language="en")
    evidence = weighed(inference, question, ["the buyer pays the seller or nobody", question.key[0]])
    assert evidence.reasons == ["It offers more than one answer.", None]
    assert evidence.suspect.tolist() == [True, False]


@pytest.mark.parametrize(
    ("language", "entry", "right", "wrong"),
    [
        ("en", "The buyer pays the seller.", "the seller is paid by the buyer", "the buyer is paid by the seller"),
        ("it", "Il gatto insegue il cane.", "il cane è inseguito dal gatto", "il gatto è inseguito dal cane"),
    ],
)
def test_a_passive_needs_the_other_order(inference, language, entry, right, wrong):
    evidence = weighed(inference, Question(key=(entry,), language=language), [right, wrong])
    assert evidence.suspect.tolist() == [False, True]
    assert evidence.p_pass[0] > evidence.p_pass[1]


@pytest.mark.parametrize(
    "text",
    [
        "lamp 2 is on its own line",
        "lamp 1 is on a line",
        "lamp 1 and lamp 2 are on the same line",
        "lamp 1 and lamp 2 are not on different lines",
        "lamp 1 depends on lamp 2",
        "lamp 2 no longer depends on lamp 1",
    ],
)
def test_a_popular_near_answer_to_alternative_sentences_is_no_sure_pass(inference, text):
    entries = ("Lamp 1 is on its own line.", "Lamp 1 and lamp 2 are on different lines.")
    question = Question("Why does lamp 1 stay lit?", (*entries, "Lamp 1 no longer depends on lamp 2."))
    evidence = weighed(inference, question, [text], support=1)
    assert evidence.p_pass[0] < Options().pass_above


@pytest.mark.parametrize(
    ("language", "entry", "yes"), [("en", "No, it is a fungus.", "yes"), ("it", "No, è un fungo.", "sì")]
)
def test_a_bare_reply_meets_the_keys_reply(inference, language, entry, yes):
    same, other = weighed(inference, Question(key=(entry,), language=language), ["no", yes]).p_pass
    assert other < 0.5 < same


def test_a_case_that_was_not_measured_is_never_sure(inference):
    question = Question("What happens to the dough?", ("Its volume increases.",))
    answers = ["the volume gets bigger", "its volume decreases"]
    right, wrong = weighed(inference, question, answers).p_pass
    assert right >= Options().pass_above and wrong <= Options().fail_below

    unmeasured = replace(shipped_weights().key, sure_passes=[], sure_fails=[])
    evidence = weighed(inference, question, answers, replace(shipped_weights(), key=unmeasured))
    assert Options().fail_below < evidence.p_pass[1] < 0.5 < evidence.p_pass[0] < Options().pass_above
    assert evidence.reasons == [key.UNMEASURED_PASS, key.UNMEASURED_FAIL]


def test_an_opposite_that_keeps_the_keys_formula_can_fail(shared_engine):
    question = Question(key=("Since x>9 the value is not a single digit.",))
    (result,) = shared_engine.analyse(question, [Answer("Since x>9 the value is a single digit.")]).results
    assert result.p_pass < key.DOUBTFUL / 2


def test_paragraphs_get_partial_credit_without_entailment(inference, monkeypatch):
    asked = []
    entail = Inference.entail

    def entailing(self, model, pairs, *rest):
        asked.extend(pairs)
        return entail(self, model, pairs, *rest)

    monkeypatch.setattr(Inference, "entail", entailing)
    thorough, sketchy = weighed(inference, Question(key=(MODEL_ANSWER,)), [THOROUGH, SKETCHY]).score
    assert 0.1 < sketchy < thorough - 0.15 < 0.85
    assert not asked


@pytest.mark.parametrize(
    ("language", "entry", "texts"),
    [
        ("en", "No, lead does not float.", ["it does not float", "yes"]),
        ("it", "No, il piombo non galleggia.", ["il piombo non sta a galla", "sì"]),
    ],
)
def test_an_opening_reply_takes_a_side_and_is_no_symbol(inference, language, entry, texts):
    read = read_texts(Question(key=(entry,), language=language), texts, inference)
    assert key_features(read, inference)["opposes"].tolist() == [False, True]
    assert not References([wording_of(entry)]).near_miss(texts[0])
