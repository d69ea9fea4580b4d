from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.reading.languages import RULES
from nlp.rubrics.passages import LONGEST_WORDS, passages_of

CONNECTIVES = RULES["en"].connectives


def cut(text):
    return [text[start:end] for start, end in passages_of(text, CONNECTIVES)]


@pytest.mark.parametrize(
    "passages",
    [
        ["It is halved.", "Then it grows by 0.5, e.g. each round."],
        ["No. It comes in bursts."],
        ["La tensione è 1.000 V.", "È pericolosa, ad es. per il cuore."],
        ["-5 is the root"],
        ["It runs on\nover the line."],
    ],
)
def test_sentences(passages):
    assert cut(" ".join(passages)) == passages


def test_list_entries_lose_their_bullets():
    assert cut("1. duplex link\r\n- a timer\n• an ack field") == ["duplex link", "a timer", "an ack field"]


def test_a_long_sentence_is_cut_at_a_clause():
    first = "word " * 11 + "end,"
    second = "because " + "word " * 24 + "end"
    assert cut(f"{first} {second}") == [first, second]


@given(st.lists(st.sampled_from(["word", "No.", " ", "\n", "- ", "1.", "es.", ",", "•", "😀", "<br>", "a " * 40])))
def test_passages_are_in_order_trimmed_and_short(parts):
    text = "".join(parts)
    spans = passages_of(text, CONNECTIVES)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    assert all(passage == passage.strip() and 0 < len(passage.split()) <= LONGEST_WORDS for passage in cut(text))
    assert "".join(cut(text)).count("😀") == text.count("😀")
