"""Tables with a column per question, and plain tables as teachers make them."""

import pytest

from tests.files.reports.test_exports import answers, meaning, read, refusal
from tests.files.samples import GOOGLE_FORM, rows_of, saved
from tests.files.workbooks import xlsx

FLOATING = "Why, in short, does ice float?"


def written(sheet):
    sheet.drop_optional()
    return [(row.question, row.student, row.answer) for row in sheet.rows]


def test_a_google_form_gives_each_students_last_response():
    sheet = read(GOOGLE_FORM)
    assert sheet.optional == {"Your full name", "Shift"}
    assert written(sheet) == [
        (FLOATING, "s2@example.com", "Air"),
        ("Define an isotope", "s2@example.com", ""),
        (FLOATING, "S1@example.com", "Perché è più leggero"),
        ("Define an isotope", "S1@example.com", "Answer"),
    ]
    assert [(row.line, row.reason) for row in sheet.left_out] == [(2, "A later attempt is taken.")]
    assert written(read(GOOGLE_FORM, attempts="first"))[0][2] == "Less dense, so it floats"


def test_a_form_saved_in_other_ways_is_the_same():
    rows = rows_of(GOOGLE_FORM.encode())
    class_list = [["Name", "Email", "Town", "Tutor"], ["Ann", "s1@example.com", "Here", "T"]]
    for again in (
        saved([["Name", "Teacher 1", "Date", "3 January"], [], *rows, ["", "Average"]], "cp1252", delimiter=";"),
        saved(rows, "utf-16", delimiter="\t"),
        xlsx({"Class": class_list, "Responses": rows}),
        f"```csv\n{GOOGLE_FORM}```\n",
    ):
        assert meaning(read(again)) == meaning(read(GOOGLE_FORM))


@pytest.mark.parametrize(
    "header",
    [
        "ID,Start time,Completion time,Email,Name,Total points,Quiz feedback,Last modified time,1: Perché?,"
        "Points - 1: Perché?,Feedback - 1: Perché?",
        "Id,Ora di inizio,Ora di completamento,Posta elettronica,Nome,Totale punti,Feedback del quiz,"
        "Ora ultima modifica,1: Perché?,Punti - 1: Perché?,Commenti - 1: Perché?",
    ],
    ids=["en", "it"],
)
def test_microsoft_forms_never_takes_its_row_number_for_a_student(header):
    sheet = read(f"{header}\n1,1/3/27 9:00,1/3/27 9:05,a@x,Ann,,,,sì,,\n2,1/3/27 9:01,1/3/27 9:06,anonymous,,,,,no,,\n")
    assert written(sheet) == [("1: Perché?", "a@x", "sì"), ("1: Perché?", "2", "no")]
    assert [row.identified for row in sheet.rows] == [True, False]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Studente,Classe,D1,D2,Voto\n17,3A,uno,due,8", [("D1", "17", "uno"), ("D2", "17", "due")]),
        ("Email,Osmosis,Diffusion,Age\na@x,water,gas,19", [("Osmosis", "a@x", "water"), ("Diffusion", "a@x", "gas")]),
        ("Nome,Dove ti scrivo?,Perché?\nAnna,a@x,così", [("Perché?", "a@x", "così")]),
        ("Why?,How?\na,b", [("Why?", "", "a"), ("How?", "", "b")]),
        ("student,Question 1,Answer 1\n7,Why?,a", [("Why?", "7", "a")]),
        ("Email,Why?\na@x,Answer\nb@x,b", [("Why?", "a@x", "Answer"), ("Why?", "b@x", "b")]),
        ("Email,Name the organelle\na@x,a\na@x,b", [("Name the organelle", "a@x", text) for text in "ab"]),
    ],
)
def test_a_teachers_own_sheet(table, expected):
    assert written(read(table)) == expected


@pytest.mark.parametrize(
    "table",
    ["student,question,key\ns1,Why?,How?", "student,prompt,essay\ns1,Why?,a", "Name,Email,Class\nAnn,a@x,3A"],
)
def test_another_table_is_not_taken_for_a_form(table):
    assert "no column named “answer”" in refusal(table)


def test_a_plain_table_in_italian():
    table = "Studente;Domanda;RISPOSTA;Chiave;Punteggio;Griglia;Spunte\n1;Perché?;così;k;0,5;Lo dice [1];y\n"
    (row,) = read(table).rows
    assert (row.student, row.question, row.answer, row.key, row.score) == ("1", "Perché?", "così", ("k",), 0.5)
    assert row.ticks == (1,)
    assert read("risposta,answer\nsì,yes\n").rows[0].answer == "yes"


def test_an_email_column_stands_in_for_a_name():
    assert list(answers(read("student,email,answer\nAnn A,a@x,1\n17,b@x,2\n,c@x,3\n"))) == ["a@x", "17", "c@x"]


@pytest.mark.parametrize(
    "table",
    [
        "```csv\nstudent,answer,score\ns1,a,1\n```\n",
        "student,answer,score\n,,-\ns1,a,1\n",
        "student,answer,score\n(id),(text),[0-1]\ns1,a,1\nTotal,,7.5\n",
        "| student | answer |\n|---|:---|\n| s1 |a|\n",
    ],
)
def test_fences_units_and_totals_are_no_students(table):
    assert answers(read(table)) == {"s1": ["a"]}


def test_an_answer_that_looks_like_a_unit_or_a_fence_stays():
    assert [row.answer for row in read("answer\n(b)\n-\n```\n").rows] == ["(b)", "-", "```"]
    assert answers(read("student,answer\ns1,(b)\nTotal,7\n")) == {"s1": ["(b)"], "Total": ["7"]}
