import csv
import io
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.limits import PAST, capped_read
from lti_tool.files import FileError, read_answers
from lti_tool.files.limits import MAX_ANSWER_CHARS, MAX_ANSWERS, MAX_FILE_BYTES
from tests.files.workbooks import archive, ods, xlsx

HEADER = ["question", "student", "answer", "key", "score"]
ROWS = [
    ["Perché?", "007", 'sì, è "p<0,05"; forse', "uno\ndue", "0.5"],
    ["Perché?", "008", "two\nlines", "", ""],
    ["Why?", "007", "-5", "", "1"],
]
EXPECTED = [
    ("Perché?", "007", 'sì, è "p<0,05"; forse', ("uno", "due"), 0.5),
    ("Perché?", "008", "two\nlines", ("uno", "due"), None),
    ("Why?", "007", "-5", (), 1.0),
]


def delimited(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def read(content, **options):
    return read_answers(content.encode() if isinstance(content, str) else content, "answers.csv", **options)


def meaning(sheet):
    return [(row.question, row.student, row.answer, row.key, row.score) for row in sheet.rows]


def refusal(content):
    with pytest.raises(FileError) as caught:
        read(content)
    assert str(caught.value) == caught.value.template % caught.value.values
    return str(caught.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_separators_and_encodings(separator, encoding):
    sheet = read(delimited([HEADER, *ROWS], delimiter=separator).encode(encoding))
    assert sheet.columns == HEADER
    assert meaning(sheet) == EXPECTED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_a_title_that_opens_with_a_sign_does_not_change_the_encoding(encoding):
    assert meaning(read(delimited([["# Exam"], HEADER, *ROWS]).encode(encoding))) == EXPECTED


def test_after_italian_excel():
    header = ["", "Question", " STUDENT ", "Answer", "Key", "Score", ""]
    rows = [["", *row[:4], row[4].replace(".", ","), ""] for row in ROWS]
    sheet = read(delimited([["Esame, gennaio"], ["Answer"], [], header, rows[0], [""] * 7, *rows[1:]], delimiter=";"))
    assert meaning(sheet) == EXPECTED
    assert sheet.columns == header[1:-1]
    assert [row.line for row in sheet.rows] == [5, 8, 10]


@pytest.mark.parametrize("build", [lambda rows: xlsx({"Notes": [["hello"]], "Data": rows}), ods], ids=["xlsx", "ods"])
def test_workbooks(build):
    rows = [[*row[:4], float(row[4]) if row[4] else None] for row in ROWS]
    sheet = read(build([[None], ["Exam"], HEADER, *rows, ["Why?", 1234567890123456, 0.1 + 0.2]]))
    assert meaning(sheet) == [*EXPECTED, ("Why?", "1234567890123456", "0.3", (), None)]
    assert [row.line for row in sheet.rows] == [4, 5, 6, 7]


def test_a_spreadsheet_error_is_not_a_blank_answer():
    data = xlsx({"A": [["answer"]]}, extra_rows='<row r="2"><c r="A2" t="e"><v>#NAME?</v></c></row>')
    assert read(data).rows[0].answer == "#NAME?"


def test_two_sheets_of_answers_are_ambiguous_unless_one_is_hidden():
    sheets = {"Old": [["answer"], ["a"]], "New": [["answer"], ["b"]]}
    assert "Old, New" in refusal(xlsx(sheets))
    assert read(xlsx(sheets, hidden=["Old"])).rows[0].answer == "b"


def test_a_lone_column_keeps_its_separators():
    assert [row.answer for row in read('answer\n4,6\na; b\n"c, d"\nanswer\n').rows] == ["4,6", "a; b", "c, d", "answer"]


def test_spaces_belong_to_the_answer_unless_the_header_has_them_too():
    assert read("student,answer\n1, a \n").rows[0].answer == " a "
    assert read('student, answer\n1, "a, b"\n').rows[0].answer == "a, b"


def test_blank_answers_stay_and_repeated_headers_go():
    sheet = read("student,answer\n1,\n2\nStudent,Answer\n3,answer\n")
    assert [(row.student, row.answer) for row in sheet.rows] == [("1", ""), ("2", ""), ("3", "answer")]


def test_the_only_question_and_its_key_may_be_typed_once():
    sheet = read("question,answer,key\nWhy?,a,\n,b,k\n")
    assert [(row.question, row.key) for row in sheet.rows] == [("Why?", ("k",))] * 2


def test_without_the_key_it_is_not_even_checked():
    assert [row.key for row in read("answer,key\na,x\nb,y\n", with_key=False).rows] == [(), ()]


@pytest.mark.parametrize(("cell", "score"), [("0", 0), (" 1,0 ", 1), (".25", 0.25), ("75 %", 0.75), ("NA", None)])
def test_scores(cell, score):
    assert read(f"answer;score\na;{cell}\n").rows[0].score == score


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        ("student,response\n1,a\n", "no column named “answer”"),
        ("name,email,response\nA,a@example.com,answer\nB,b@example.com,b\n", "no column named “answer”"),
        ("answer,score\n,\n", "no answers under the header on line 1"),
        ("answer,Answer\na,b\n", "Line 1 has two columns named “answer”"),
        ('answer,score\n"a\nb",1\nc,7\n', "Line 4 has the score “7”"),
        ("answer,score\na,-0.5\n", "Line 2 has the score"),
        ("answer,score\na,inf\n", "Line 2 has the score"),
        ("student,answer\n1,a, b\n", "Line 2 has 3 cells"),
        ('student,answer\n1,a\n2,"b\n3,c\n', "Line 3 has a quotation mark"),
        ("question,answer\nA,a\n,b\nB,c\n", "Line 3 has no question"),
        ("answer,key\na,x\nb,y\n", "Lines 2 and 3 give different keys"),
        (b"\x89PNG\x81\x8d\x00", "not text"),
        (xlsx({"A": [["answer"], ["a"]]})[:200], "damaged"),
        (archive({"essay.txt": "hello"}), "not a spreadsheet"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_bad_input_names_its_cause(content, cause):
    assert cause in refusal(content)


def test_an_over_long_answer_is_read_whole():
    long = "word " * 10 * MAX_ANSWER_CHARS
    assert [row.answer for row in read(f"answer\na\n{long}\nb\n").rows] == ["a", long, "b"]


def test_the_limit_on_answers_is_per_question():
    full = "question,answer\n" + "A,a\n" * MAX_ANSWERS
    assert len(read(full + "B,b\n").rows) == MAX_ANSWERS + 1
    assert f"line {MAX_ANSWERS + 2} a question passes the limit" in refusal(full + "A,a\n")


def test_the_limit_on_size_holds_once_unpacked():
    table = {"A": [["answer"], ["a"]]}
    repeats = "".join(f'<row r="{n}"><c r="A{n}" t="s"><v>0</v></c></row>' for n in range(3, 63))
    assert "50 MB" in refusal(b"a" * (MAX_FILE_BYTES + 1))
    assert "50 MB" in refusal(xlsx(table, extra_rows=" " * MAX_FILE_BYTES))
    assert "50 MB" in refusal(xlsx(table, extra_rows=repeats, strings=["a" * 1_000_000]))


def test_empty_cells_cannot_exhaust_memory():
    for column in ("XFD", "CA", "K"):  # Refused by calamine, by the bound on memory, and by our own count.
        corner = f'<row r="1048576"><c r="{column}1048576"><v>1</v></c></row>'
        assert "too many cells" in refusal(xlsx({"A": [["answer"], ["a"]]}, extra_rows=corner))
    assert "cells" in refusal("answer" + "," * 100_000 + "\n" + "a\n" * 1000)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(), min_size=1), st.sampled_from(",;\t"), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_answer_keeps_its_exact_text(answers, separator, encoding):
    text = delimited([["student", "answer"], *enumerate(answers)], delimiter=separator)
    assert [row.answer for row in read(text.encode(encoding)).rows] == answers


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*HEADER, ",", ";", '"', "\n", "\r", " ", "1", "\0", "è", "\ufeff"]), max_size=30))
def test_any_text_is_read_or_refused(pieces):
    try:
        sheet = read("".join(pieces))
    except FileError:
        return
    assert {len(row.cells) for row in sheet.rows} == {len(sheet.columns)}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
@pytest.mark.parametrize(
    "name",
    [name for name in PAST if any(word in name for word in ("50 million", "archive", "bzip2", "JSON", "unpacked"))],
)
def test_a_file_past_a_limit_is_refused_under_a_cap_on_memory_and_time(name):
    assert capped_read(PAST[name]())["outcome"] == "refused"


@pytest.mark.parametrize("quoted", ['"Mark, out of 10"', ' "Mark, out of 10"'])
def test_a_quoted_header_cell_does_not_hide_the_spaces_after_separators(quoted):
    sheet = read(f"student,{quoted}, answer\ns1, 7, Canberra\n".encode())
    assert [row.answer for row in sheet.rows] == ["Canberra"]
