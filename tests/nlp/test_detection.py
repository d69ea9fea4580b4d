"""Telling the language. The texts are model-written."""

import subprocess
import sys

import pytest

from nlp.detection import detect_language

ITALIAN = ["la corrente diminuisce", "diventa più piccola", "non lo so", "perche' aumenta la resistenza"]
ENGLISH = ["the current drops", "it gets smaller", "no idea", "because resistance rises"]
PROGRAMS = ["for item in items:\n    print(item)", "while True: total = total + next(rows)", "select name from users"]


@pytest.mark.parametrize(
    ("answers", "prompt", "language"),
    [
        (ITALIAN, "What happens to the current when the resistance rises?", "it"),
        (ENGLISH, "Che cosa succede alla corrente se la resistenza aumenta?", "en"),
        (["Mitocondrio", "NUCLEO", "cellula", "membrana", "citoplasma"], "Response 1", "it"),
        ([*ITALIAN, "this one student wrote a very long answer in another language " * 9], "", "it"),
        (["42", "x = 3"], "Quanto vale la somma dei primi numeri?", "it"),
        (PROGRAMS, "Scrivi un ciclo che stampa gli elementi della lista.", "it"),
        (["È Parigi", "Berlino"], "Qual è la capitale della Francia?", "it"),
        (["La Paz"], "What is the capital?", "en"),
        (["Paris", "Rome"], "Which city is the capital of France?", "en"),
        (["42", "3x^2", "-7", "sin(x) + cos(x)", ""], "Response 1", None),
        (["Obama", "Paris", "London", "Einstein", "Shakespeare"], "", None),
        (PROGRAMS, "", None),
        (["cos x", "tan x", "log x", "max y"], "", None),
        (ITALIAN + ENGLISH, "", None),
        ([], "", None),
    ],
)
def test_the_texts_tell_the_language(answers, prompt, language):
    assert detect_language(answers, prompt) == language


def test_a_large_class_is_sampled_to_its_end():
    answers = [f"{text} {number}" for number in range(1000) for text in ENGLISH]
    answers += [f"{text} {number}" for number in range(24_000) for text in ITALIAN]
    assert detect_language(answers) == "it"


def test_it_loads_no_model():
    code = "import sys, nlp.detection; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
