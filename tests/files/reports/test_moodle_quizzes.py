"""Moodle's Responses report of a quiz with choices, tries, twins or another language. Layouts follow its source."""

from itertools import permutations

import pytest

from tests.files.reports.test_exports import answers, read, refusal
from tests.files.samples import saved

TRIES = ["Last name", "Email address", "Status", "Started", "Response 1", "Response 2"]


def report(*dealt):
    """Each student's question and response."""
    rows = [[f"s{n}@x", *cells] for n, cells in enumerate(dealt)]
    return read(saved([["Email address", "Question 1", "Response 1"], *rows]))


@pytest.mark.parametrize(
    ("summary", "response"),
    [
        ("Pick: one; or two.   : {}   ; {}   ; {}", "ratio 1: 2"),
        ("Which?: {}; {}; {}", "b; ratio 1: 2"),
        ("Which?: {}; {}; {}", "-"),
        ("Which?: {}; {}; {}", "01:02"),
        ("Match. {{{}; {}; {}}} -> {{x; y}}", "a -> x; b -> y"),
        ("It is {{{}; {}; {}}} here.", "part 1: a"),
    ],
    ids=["one", "several", "blank", "after-excel", "matching", "cloze"],
)
def test_shuffled_options_make_one_question(summary, response):
    sheet = report(*((summary.format(*order), response) for order in permutations(["a", "b", "ratio 1: 2"])))
    (question,) = sheet.by_question()
    assert sheet.optional == {question}


@pytest.mark.parametrize(
    ("dealt", "closed"),
    [
        ([("Which?: a; b", "a"), ("Which?: a; b", "b")], 1),
        ([("Ice floats.", "True"), ("Ice floats.", "False"), ("Il ghiaccio galleggia.", "Vero")], 2),
        ([("It [[1]].; [[1]] -> {floats / sinks}", "{floats}")], 1),
        ([(f"What is {n}.5 times 2?", f"{2 * n + 1} m") for n in range(5)], 5),
        ([("Explain: osmosis; diffusion", "osmosis"), ("Explain: osmosis; diffusion", "Water moves")], 0),
        ([("Compare: a; b", "Both are letters"), ("Compare: b; a", "One comes first")], 0),
        ([("Is {a; b} a set, and why? _____", "part 1: a; part 2: it is")], 0),
        ([("What does f() { a; b; } do?", "It runs both")], 0),
        ([("What is 2 times 2?", "4"), ("What is 3 times 2?", "6")], 0),
    ],
)
def test_only_questions_without_written_answers_are_optional(dealt, closed):
    sheet = report(*dealt)
    assert list(sheet.by_question()) == list(dict.fromkeys(prompt for prompt, _ in dealt))
    assert len(sheet.optional) == closed


def test_all_tries_gives_each_questions_last_try_under_the_attempts_address():
    rows = [
        ["Rossi", "a@x", "", "1", "first", "only"],
        ["Rossi", "", "", "1", "second", "-"],
        ["Rossi", "", "Finished", "1", "third", "-"],
        ["Rossi", "b@x", "Finished", "1", "namesake", "-"],
        ["Bo", "c@x", "Finished", "1", "old", "old"],
        ["Bo", "c@x", "", "2", "new", "wrong"],
        ["Bo", "", "Finished", "2", "-", "right"],
        ["Cy", "d@x", "", "1", "a", "a"],
        ["Cy", "", "In progress", "1", "b", "b"],
    ]
    sheet = read(saved([TRIES, *rows]))
    assert answers(sheet) == {"a@x": ["third", "only"], "b@x": ["namesake", ""], "c@x": ["new", "right"]}
    assert [(row.student, row.reason) for row in sheet.left_out] == [
        ("c@x", "A later attempt is taken."),
        ("d@x", "The attempt was not handed in."),
    ]


def test_a_first_try_is_not_taken_for_the_answer():
    sheet = read(saved([TRIES, ["A", "a@x", "", "1", "first", "x"], ["A", "b@x", "Finished", "1", "only", "y"]]))
    assert answers(sheet) == {"b@x": ["only", "y"]}
    assert "Last try" in sheet.left_out[0].reason


def test_twins_with_one_address_each_keep_their_last_attempt():
    header = "Last name,ID number,Email address,Status,Started,Response 1\n"
    sheet = read(header + "A,11,a@x,Finished,1,old\nA,12,a@x,Finished,2,hers\nA,11,a@x,Finished,3,his\n")
    assert answers(sheet) == {"a@x (12)": ["hers"], "a@x (11)": ["his"]}


@pytest.mark.parametrize(
    "header",
    [
        "Nachname,Vorname,E-Mail-Adresse,Status,Begonnen,Beendet,Dauer,Frage 1,Antwort 1",
        'Nom,Prénom,Adresse de courriel,Statut,Commencé,Terminé,Durée,"Note/10,00",Question 1,Réponse 1',
        'Фамилия,Имя,Email,Состояние,Начат,Завершен,Время,"Оценка/10,00",Ответ 1',
        "ID,Name,E-Mail,Status,Bewertung,Zuletzt geändert (Abgabe),Texteingabe online,Zuletzt geändert (Bewertung)",
    ],
)
def test_a_moodle_in_a_third_language_is_told_to_switch(header):
    assert "Switch Moodle's language" in refusal(f"{header}\na,b,c\n")
