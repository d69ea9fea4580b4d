"""Canvas's submissions archive, and its reports after a teacher has edited them."""

import pytest

from tests.files.reports.test_exports import answers, meaning, read, refusal, warned
from tests.files.samples import CLASSIC, NEW, canvas_page, rows_of, saved
from tests.files.workbooks import archive

MEMBERS = {
    "müllerzoë_701_text.html": canvas_page("<h1>Mine</h1><p>x<sup>2</sup> &lt; 4</p>"),
    "team_1_LATE_702_text.html": canvas_page("late"),
    "team_2_703_text.html": canvas_page(""),
    "bo_704_9001_2027_01_notes.pdf": "one",
    "bo_704_9002_text.html": "<p>a page of his own</p>",
    "cy_705_link.html": '<meta http-equiv="Refresh" content="0; url=https://example.com/a"><body><h1>Lab</h1>',
}


def test_an_archive_gives_texts_by_id_and_names_the_rest():
    sheet = read(archive(MEMBERS))
    assert answers(sheet) == {
        "701": ["Mine\nx² < 4"],
        "702": ["late"],
        "703": [""],
        "704": ["[file: 2027_01_notes.pdf]\n[file: text.html]"],
        "705": ["[file: https://example.com/a]"],
    }
    assert sheet.rows[3].files[0].content == b"one"
    again = {f"{folder}/{name}": page for name, page in MEMBERS.items() for folder in ("Week_3_4_", "__MACOSX")}
    assert meaning(read(archive(again))) == meaning(sheet)


def test_an_anonymous_archive_identifies_nobody():
    sheet = read(archive({"anon_a1B2c_text.html": canvas_page("a"), "LATE_anon_12345_text.html": canvas_page("b")}))
    assert [(row.student, row.identified) for row in sheet.rows] == [("anon_a1B2c", False), ("anon_12345", False)]


def test_an_archive_that_cannot_be_taken_says_why():
    assert "attached files" in refusal(archive({"bo_704_9001_marks.xlsx": "a"}))
    assert "one assignment" in refusal(archive({f"{week}/bo_7_text.html": canvas_page(week) for week in "ab"}))


@pytest.mark.parametrize("ids", [("P01", "P02"), ("alpha", "beta"), ("1001", "P02")])
def test_pseudonyms_are_students(ids):
    renamed = CLASSIC.replace("1001", ids[0]).replace("1002", ids[1]) + "Total,Total,,,,,,,1,,1,,1,,,\n"
    assert answers(read(renamed)) == dict(zip(ids, answers(read(CLASSIC)).values(), strict=True))


def test_one_word_for_every_id_loses_no_row():
    assert len(read(CLASSIC.replace("1001", "removed").replace("1002", "removed")).rows) == 6


@pytest.mark.parametrize(
    "table",
    [
        "id,4101: Why?,4102: How?\n7,a,\n",
        "4101: Why?,2.0,4102: How?,id\na,1,,7\n",
        "ID,Why?,EarnedPoints,ItemID,ItemType,How?\n7,<p>a</p>,1,5,essay,\n",
    ],
)
def test_a_question_in_the_first_or_last_column(table):
    assert [row[:3] for row in meaning(read(table))] == [("Why?", "7", "a"), ("How?", "7", "")]


def bank(*attempts, under=()):
    """A New Quiz with a bank of three essays. An attempt is its answers, None for "Not Attempted", and NoResponse."""
    header = [
        "ID",
        *(name for n in "ABC" for name in ("ItemID", "ItemType", n, "EarnedPoints", "Status")),
        "NoResponse",
    ]
    rows = []
    for student, (*texts, unanswered) in enumerate(attempts, 1):
        items = [["", "", "Not Attempted"] if text is None else [text, "0.0", "Graded"] for text in texts]
        rows.append([student, *(cell for item in items for cell in (5, "essay", *item)), unanswered])
    return read(saved([header, *rows, under]))


def test_an_item_that_was_never_dealt_is_no_blank():
    sheet = bank(("a", "b", None, 0), (None, "", "c", 1), under=["Total", *"1" * 16])
    assert [(row.student, row.question) for row in sheet.rows] == [("1", "A"), ("1", "B"), ("2", "B"), ("2", "C")]
    assert sheet.warnings == []


def test_a_skipped_item_stays_a_blank_whatever_the_report_counts():
    assert answers(bank(("a", "b", "c", 0), ("a", None, None, 0)))["2"] == ["a", "", ""]
    assert answers(bank(("a", "b", None, 1)))["1"] == ["a", "b", ""]
    unclear = bank(("a", "b", None, 0), ("a", None, None, 1))
    assert answers(unclear)["2"] == ["a", "", ""]
    assert warned(unclear, "never given")
    assert len(read(saved(row[:-5] for row in rows_of(NEW.encode()))).rows) == 2
