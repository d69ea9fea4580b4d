"""Reading what the LMSs export."""

import io
import zipfile

import pytest

from lti_tool.files import FileError, read_answers
from tests.files.samples import CLASSIC, MOODLE, NEW, rows_of, sample, saved
from tests.files.workbooks import archive, xlsx

HTML = sample("quiz-responses-full-en.html")
PLAIN_ZIP = sample("assign-all-submissions-plain-en.zip")
FORMATTED = "It is not the probability that H₀ is true & x² > 3.84\n• one\n• two"
ATTEMPTS = ["Last name", "Email address", "State", "Started on", "Response 1"]


def read(data, companion=None, **options):
    data = data.encode() if isinstance(data, str) else data
    return read_answers(data, "file", companion=companion and (companion, "other"), **options)


def answers(sheet):
    given = {}
    for row in sheet.rows:
        given.setdefault(row.student.removesuffix("@example.com"), []).append(row.answer)
    return given


def meaning(sheet):
    return [(row.question, row.student, row.answer, row.key, row.seat) for row in sheet.rows]


def refusal(*files):
    with pytest.raises(FileError) as caught:
        read(*files)
    return str(caught.value)


def warned(sheet, words):
    return any(words in warning["template"] for warning in sheet.warnings)


def test_the_html_report_keeps_everything():
    sheet = read(HTML)
    given = answers(sheet)
    assert list(given) == ["s2", "s3", "s4", "s5", "s6", "s7", "s1"]
    assert given["s5"] == ["显著 p<0.05 and n>30", "", "x<y"]
    assert given["s2"][1].startswith('Perché c\'è una variabile "nascosta".\nSeconda riga\n\n')
    assert (given["s3"][1], given["s7"]) == ("a<b and b>c", ["", "", ""])
    assert given["s1"] == ["Second attempt.", "Confounding.", "mean"]
    assert [(row.question, row.key) for row in sheet.rows[:3:2]] == [
        ("What does P < 0.05 mean?", ()),
        ("Name the middle value of a sorted sample.", ("median",)),
    ]
    assert [(row.line, row.reason) for row in sheet.left_out] == [
        (2, "A later attempt is taken."),
        (10, "The attempt was not handed in."),
    ]
    assert sheet.warnings == []
    assert not any(row.key for row in read(HTML, with_key=False).rows)


@pytest.mark.parametrize("name", sorted(path.name for path in MOODLE.glob("quiz-responses-*[!l]")))
def test_other_formats_give_what_is_left_and_say_so(name):
    sheet, expected = read(sample(name)), answers(read(HTML))
    expected["s5"], expected["s3"][1] = ["显著 p30", "", "x"], "ac"
    if name.endswith(".ods"):
        expected["s4"] = ["3.50"]
        assert any("ODS lost an answer" in row.reason for row in sheet.left_out)
    assert answers(sheet) == expected
    assert warned(sheet, "HTML table")
    assert warned(sheet, "question text") == ("full" not in name)
    assert [row.key for row in sheet.rows[:3]] == [(), (), ("median",) if "full" in name else ()]


@pytest.mark.parametrize(
    "data",
    [sample("quiz-responses-full-it.csv"), sample("assign-worksheet-plain-en.csv"), CLASSIC.encode(), NEW.encode()],
    ids=["responses", "worksheet", "classic", "new"],
)
def test_a_trip_through_excel_changes_nothing(data):
    expected, rows = meaning(read(data)), rows_of(data)
    rows = [[{"10.00": "10", "2.0": "2", "1.0": "1,0"}.get(cell, cell) for cell in row] for row in rows]
    titled = [["Exam"], [], [cell.upper() if len(cell) < 4 else cell for cell in rows[0]], *rows[1:], []]
    lines_in_cells = [line.split(";") for line in data.decode("utf-8-sig").splitlines()]
    for again in (
        saved(titled, "utf-8-sig", delimiter=";"),
        saved(rows, "utf-16", delimiter="\t"),
        xlsx({"Sheet": [[None], *rows]}) if len(rows[0]) < 26 else data,
        saved(lines_in_cells, delimiter=";"),
    ):
        assert meaning(read(again)) == expected


def test_a_plain_table_whose_lines_became_cells():
    again = saved([["student,answer"], ["1,a"], ['2,"b, c"']], delimiter=";")
    assert answers(read(again)) == {"1": ["a"], "2": ["b, c"]}


def test_answers_that_a_spreadsheet_took_for_formulas():
    assert warned(read(saved([ATTEMPTS, ["A", "a@x", "Finished", "", "#NOME?"]])), "for a formula")
    assert read(saved([ATTEMPTS, ["A", "a@x", "Finished", "", "'-5"]])).rows[0].answer == "-5"


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("9 January 2027  11:00 AM", "9 January 2027  1:00 PM"),
        ("30 settembre 2026  09:00", "2 ottobre 2026  08:00"),
        ("13/01/2027 09.00", "02/02/2027 08.00"),
        ("1/13/2027 9:00", "2/2/2027 8:00"),
        ("01/02/2027 09:00", "01/02/2027 10:00"),
        ("2027-01-03 09:00:00", "2027-02-01 08:00:00"),
        ("46389,25", "46389,5"),
    ],
)
def test_attempts_go_by_date_in_any_order(earlier, later):
    data = saved([ATTEMPTS, ["A", "a@x", "Finished", later, "later"], ["A", "A@x", "Finished", earlier, "earlier"]])
    taken = {choice: [row.answer for row in read(data, attempts=choice).rows] for choice in ("last", "first", "all")}
    assert taken == {"last": ["later"], "first": ["earlier"], "all": ["later", "earlier"]}


@pytest.mark.parametrize("dates", [("01/02/2027 09:00", "02/01/2027 09:00"), ("########", "########")])
def test_the_order_of_attempts_is_never_guessed(dates):
    rows = [["A", "a@x", "Finished", date, "text"] for date in dates]
    sheet = read(saved([ATTEMPTS, *rows, ["B", "b@x", "Finished", "", "only"]]))
    assert answers(sheet) == {"b@x": ["only"]}
    assert ["order" in row.reason for row in sheet.left_out] == [True, True]


def test_an_open_attempt_does_not_hide_a_finished_one_and_namesakes_stay_apart():
    rows = [["A", "a@x", "Finished", "1", "done"], ["A", "a@x", "In progress", "2", "half"]]
    rows += [["Rossi", "", "Finished", "3", "one"], ["Rossi", "", "Finished", "4", "other"]]
    assert answers(read(saved([ATTEMPTS, *rows]))) == {"a@x": ["done"], "Rossi": ["one", "other"]}


def test_random_questions_go_by_their_text():
    header = ["Email address", "Question 1", "Response 1", "Right answer 1", "Question 2", "Response 2"]
    rows = [
        ["a@x", "A?", "a1", "k", "B?", "b1"],
        ["b@x", "B?", "b2", "-", "C?", "c2"],
        ["c@x", "A?", "a3", "j", "A?", "d"],
    ]
    sheet = read(saved([header, *rows]))
    assert {question: [row.answer for row in own] for question, own in sheet.by_question().items()} == {
        "A?": ["a1", "a3"],
        "B?": ["b1", "b2"],
        "C?": ["c2"],
        "A? (2)": ["d"],
    }
    assert not any(row.key for row in sheet.rows)


@pytest.mark.parametrize(
    ("name", "numbers", "maximum"),
    [
        ("plain-en", [10, 3, 5, 8, 4, 1], 10),
        ("plain-it", [10, 3, 5, 8, 4, 1], 10),
        ("extra-identity-en", [10, 3, 5, 8, 4, 1], 10),
        ("blind-en", [20, 11], 10),
        ("blind-it", [20, 11], 10),
        ("drafts-en", [76, 72], 10),
        ("group-en", [66, 70, 68, 63], 10),
        ("workflow-en", [27, 30], 10),
        ("scale-en", [37, 31], None),
    ],
)
def test_worksheets(name, numbers, maximum):
    sheet = read(sample(f"assign-worksheet-{name}.csv"))
    assert [(row.seat.number, row.seat.maximum) for row in sheet.rows] == [(number, maximum) for number in numbers]
    assert sheet.rows[0].answer.endswith('so p < 0.05 is "significant".')
    assert {row.identified for row in sheet.rows} == {"blind" not in name}
    assert len(sheet.left_out) == 9 - len(numbers)
    assert any("draft" in row.reason for row in sheet.left_out) == ("drafts" in name)
    assert warned(sheet, "not graded in points") == (maximum is None)


def test_an_archive_alone_names_its_folders():
    sheet = read(PLAIN_ZIP)
    assert answers(sheet)["Zoë Müller_5"] == [FORMATTED]
    assert {"Anna Rossi_1", "Anna Rossi_10"} < set(answers(sheet))
    assert not any(row.identified for row in sheet.rows)


@pytest.mark.parametrize(("kind", "formatted"), [("plain", ["s3"]), ("group", ["s3", "s4"]), ("blind", [])])
def test_an_archive_joins_its_worksheet(kind, formatted):
    files = sample(f"assign-all-submissions-{kind}-en.zip"), sample(f"assign-worksheet-{kind}-en.csv")
    sheet = read(*files)
    assert meaning(sheet) == meaning(read(*reversed(files)))
    assert [row.student for row in sheet.rows] == [row.student for row in read(files[1]).rows]
    assert [student for student, given in answers(sheet).items() if given == [FORMATTED]] == formatted
    assert sheet.warnings == []


def test_an_archive_packed_again_or_without_folders():
    with zipfile.ZipFile(io.BytesIO(PLAIN_ZIP)) as original:
        members = {name: original.read(name) for name in original.namelist()}
    for rename in ("Week 3/{}".format, lambda name: name.replace("/", "_")):
        again = {rename(name): page for name, page in members.items()} | {f"__MACOSX/{name}": "" for name in members}
        assert meaning(read(archive(again))) == meaning(read(PLAIN_ZIP))


def test_an_archive_and_a_worksheet_that_differ():
    worksheet = sample("assign-worksheet-plain-en.csv")
    sheet = read(PLAIN_ZIP, worksheet.replace(b"onetwo", b"rewritten"))
    assert [row.student for row in sheet.left_out if "archive" in row.reason] == ["s3@example.com"]
    assert "not from the same assignment" in refusal(PLAIN_ZIP, sample("assign-worksheet-drafts-en.csv"))
    assert "not from the same assignment" in refusal(sample("assign-all-submissions-group-en.zip"), worksheet)
    assert "Two files" in refusal(PLAIN_ZIP, HTML)
    assert "Two files" in refusal(worksheet, worksheet)


def test_canvas_classic():
    sheet = read(CLASSIC)
    assert [row[:3] for row in meaning(sheet)] == [
        ("Why?", "1001", "x<y\nalways"),
        ("Name one,\nor two", "1001", ""),
        ("Why?", "1002", "perché"),
        ("Why? (2)", "1002", "007"),
    ]
    assert list(sheet.points.values()) == [2, 1, 1]
    italian = CLASSIC.replace("name,id,sis_id,section,", "nome,ID,sis_id,sezione,").replace("attempt", "tentativo")
    assert meaning(read(italian)) == meaning(sheet)
    assert meaning(read(CLASSIC.replace("Why?,2.0", "Why?,") + "Total,Total,,,,,,,1,,1,,1,,,\n")) == meaning(sheet)
    anonymous = read(saved([row[3:] for row in rows_of(CLASSIC.encode())]))
    assert [row.identified for row in anonymous.rows] == [False] * 6


def test_canvas_new():
    sheet = read(NEW)
    assert [row[:3] for row in meaning(sheet)] == [("Answer", "1001", "x² < 4\nso yes"), ("Answer", "1002", "")]
    assert sheet.warnings[0]["values"] == {"count": 1}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (sample("quiz-grades-en.csv"), "choose Responses"),
        ('Cognome,Nome,Stato,"Valutazione/10,00","D. 1 /4,00"\na,b,c,1,1\n', "choose Responses"),
        ("First name,Quiz: A (Real),Last downloaded from this course\na,1,2\n", "Moodle's gradebook"),
        ("Student,ID,SIS Login ID,Section,Quiz (5)\na,1,a,A,2\n", "Student Analysis"),
        ("Question Id,Question Title,Difficulty Index\n1,a,1\n", "Student Analysis"),
        (b"%PDF-1.7", "HTML table"),
        (archive({"A_1_assignsubmission_file/essay.docx": "a"}), "attached files"),
        (archive({"inner.zip": PLAIN_ZIP}), "Unpack it"),
        ("Identifier,Status,Grade,Last modified (grade)\nParticipant 1,Submitted,,-\n", "submissions archive"),
        (saved(row[::-1] for row in rows_of(NEW.encode())), "moved"),
        (HTML[:3000], "cut short"),
        (sample("quiz-responses-en.json")[:2000], "cut short"),
        (sample("quiz-responses-en.csv")[:-8], "cut short"),
        (saved([ATTEMPTS, ["A", "a@x", "In progress", "", "half"]]), "handed in"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_wrong_file_is_told_the_right_one(content, words):
    assert words in refusal(content)


def test_a_total_under_canvass_students_is_no_student():
    sheet = read("name,id,section,11: Why?,2.0\nAnn,1,S,Because,2\nTotal,,,,2\n")
    assert [row.student for row in sheet.rows] == ["1"]
    assert [row.student for row in sheet.left_out] == ["Total"]
