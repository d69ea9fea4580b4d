import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nlp.reading.languages import RULES
from nlp.reading.wording import wording_of


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("The Bill of Rights.", "the  bill of rights"),
        ("THE BILL OF RIGHTS!", " the bill\nof rights "),
        ("L’acqua", "l'acqua"),
        ("Il Senato", "il senato"),
        ("perche\u0301", "perché"),
        ("−5", "-5"),
        ("a\u00a0b\u200b", "a b"),
        ("–7", "－７"),
        ("5 µm", "5 μm"),
        ("the ﬁrst…", "The first..."),
        ("x ≤ 𝑦", "x <= y"),
        ("No", "no"),
        ("A Bill Of Rights", "a bill of rights"),
        ("IT IS A MARKET ECONOMY", "it is a market economy"),
        ("The cell\n   wall  is\n\nrigid.", "the cell wall is rigid"),
        ("If it rains\n  the ground gets wet", "if it rains the ground gets wet"),
        ("Since p = 0.01\nwe reject it", "since p = 0.01 we reject it"),
        ("if x:\r\n\ty = 1  \r\n\r\nz = 2", "if x:\n  y  =  1\nz = 2"),
    ],
)
def test_differences_of_typing_vanish(one, other):
    assert wording_of(one) == wording_of(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("p<0.05", "p>0.05"),
        ("-5", "5"),
        ("4,6", "46"),
        ("4,6", "4.6"),
        (".5", "5"),
        ("C", "C++"),
        ("x²", "x2"),
        ("5!", "5"),
        ("n!", "n"),
        ("0.9...", "0.9"),
        ("CO", "Co"),
        ("5 mW", "5 MW"),
        ("Aa", "aa"),
        ("AABB", "aabb"),
        ("papa", "papà"),
        ("yes?", "yes"),
        ("2 Mmol", "2 mmol"),
        ("100 Cal", "100 cal"),
        ("Aaa", "AAA"),
        ("Abc", "ABC"),
        ("A" * 99 + "B", "A" * 100),
        ("A is dominant", "a is dominant"),
        ("Mg of salt", "mg of salt"),
        ("THE POWER IS 5 MW", "the power is 5 mw"),
        ("return True", "return true"),
        ("you call Print(x) at the end", "you call print(x) at the end"),
        ("String name;\nname = read();", "string name;\nname = read();"),
        ('print("a  b")', 'print("a b")'),
        ("for x in xs:\n    t += x\n    print(t)", "for x in xs:\n    t += x\nprint(t)"),
        ("if ready:\n  pass", "if ready:\npass"),
        ("per ogni voto\n  somma\n  stampa", "per ogni voto\n  somma\nstampa"),
        ("count # one\nmore", "count # one more"),
        ("1 2\n3 4", "1 2 3\n4"),
        ("a × b", "a · b"),
    ],
)
def test_meanings_never_merge(one, other):
    assert wording_of(one) != wording_of(other)


@pytest.mark.parametrize("blank", ["", " ", "\n\t", "\u00a0\u200b"])
def test_blank(blank):
    assert wording_of(blank) == ""


@given(st.text(alphabet="abAB è'-+<>=0123456789,.!\n"))
def test_digits_and_signs_survive_in_order(text):
    def kept(some):
        return [character for character in some if character in "-+<>=0123456789,"]

    assert kept(wording_of(text)) == kept(text)


@pytest.mark.parametrize(
    ("language", "wording", "terms"),
    [
        ("en", "the cells don't divide", ["cell", "¬", "divide"]),
        ("en", "thirteen colonies at -5.5", ["13", "colony", "-5.5"]),
        ("it", "l'acqua non e' calda perche' p<0,05", ["acqua", "¬", "caldo", "p", "minore", "0.05"]),
    ],
)
def test_terms(language, wording, terms):
    rules = RULES[language]
    assert list(filter(None, map(rules.term, rules.words(rules.spoken(wording))))) == terms


def test_the_web_process_needs_no_numpy():
    code = "import sys, nlp, nlp.types, nlp.reading.wording, nlp.models; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
