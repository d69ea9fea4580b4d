"""Nothing replaces or drops a grade without first saying how many, and whose."""

import pytest

from tests.support.marking import column, confirm, edit_mark, give_group, press, two_graders, words
from tests.support.term import fields, submit

CORRECT, INCORRECT = 1, 2


@pytest.fixture
def graders(moodle):
    return two_graders(moodle)


def give_at(grader, mark, **place):
    page = grader.get(grader.question(), **place)
    return grader.give(mark, page, page.one(".cluster"))


def question_in(page):
    assert page.status == 409
    return words(page.one("#clash"))


@pytest.mark.parametrize("place", [{"mode": "suggestions", "group": "m1"}, {"q": "canberra"}, None], ids=str)
def test_a_colleagues_mark_for_a_band_is_replaced_only_after_asking(moodle, graders, place):
    teacher, colleague = graders
    give_at(colleague, "Correct", mode="suggestions", group="m1")
    before = column(moodle, "mark_id")
    asked = give_at(teacher, "Incorrect", **place) if place else give_group(teacher, "Incorrect", "Canberra")
    assert "Teacher 2 gave “Correct” to" in question_in(asked)
    assert "answers. That would become “Incorrect”: from 2 to 0 points" in question_in(asked)
    assert column(moodle, "mark_id") == before
    confirm(teacher, asked)
    assert column(moodle, "mark_id")["Canberra"] == INCORRECT


def test_a_search_asks_about_her_own_grades_too(moodle, graders):
    teacher, _ = graders
    give_group(teacher, "Correct", "Canberra")
    asked = give_at(teacher, "Incorrect", q="is")
    assert "You gave “Correct” to 1 of these answers" in question_in(asked)
    submit(teacher, asked.one("#clash form"), asked.one("#keep"))
    marks = column(moodle, "mark_id")
    assert (marks["It is Canberra"], marks["It is Sydney"]) == (CORRECT, INCORRECT)


def test_a_tab_that_does_not_show_her_own_grades_asks_about_them(moodle, graders):
    teacher, _ = graders
    older, row = teacher.find("Sydney")
    teacher.grade({"Sydney": "Incorrect"})
    asked = submit(teacher, older.one("#answers"), older.one("#give-1"), target=row.input["value"])
    assert "You gave “Incorrect” to 3" in question_in(asked)
    page = confirm(teacher, asked)
    assert column(moodle, "mark_id")["Sydney"] == CORRECT
    assert submit(teacher, page.one("#answers"), page.one("#give-2")).status == 200
    assert column(moodle, "mark_id")["Sydney"] == INCORRECT


def test_redo_asks_before_it_changes_a_colleagues_grades_and_confirms_only_what_it_showed(moodle, graders):
    teacher, colleague = graders
    teacher.grade({"Canberra": "Incorrect"})
    press(teacher, "undo")
    give_group(colleague, "Correct", "Canberra")
    asked = press(teacher, "redo")
    assert "Teacher 2 gave “Correct” to 3 of these answers" in question_in(asked)

    colleague.add_mark("Half", "1")
    give_group(colleague, "Half", "Canberra")
    asked_again = confirm(teacher, asked)
    assert "Teacher 2 gave “Half” to 3" in question_in(asked_again)
    assert column(moodle, "mark_id")["Canberra"] == 3
    confirm(teacher, asked_again)
    assert column(moodle, "mark_id")["Canberra"] == INCORRECT


def test_undo_asks_before_it_brings_a_colleagues_grade_back(moodle, graders):
    teacher, colleague = graders
    teacher.grade({"Canberra": "Correct"})
    give_group(colleague, "Incorrect", "Canberra")
    asked = press(teacher, "undo")
    assert "go back to “Incorrect” by Teacher 2: from 2 to 0 points" in question_in(asked)
    assert column(moodle, "mark_id")["Canberra"] == CORRECT
    confirm(teacher, asked)
    assert column(moodle, "mark_id")["Canberra"] == INCORRECT


def test_changing_the_points_of_a_mark_that_a_colleague_gave_asks_first_and_so_does_its_undo(graders):
    teacher, colleague = graders
    colleague.grade({"Sydney": "Incorrect"})
    assert "Teacher 2 graded 3 of them" in teacher.get(teacher.question()).text
    asked = edit_mark(teacher, INCORRECT, points="1", feedback="Two\nlines")
    assert "Teacher 2 gave “Incorrect” to 3" in question_in(asked)
    assert words(asked.one("#give-2 .points")) == "0/2"
    assert words(confirm(teacher, asked).one("#give-2")).endswith("1/2 Two lines")
    asked = press(teacher, "undo")
    assert "from 1 to 0 points" in question_in(asked)
    assert words(confirm(teacher, asked).one("#give-2")).endswith("0/2")


def test_two_edits_of_one_mark_are_merged_and_the_warning_names_the_points(graders):
    teacher, colleague = graders
    older = teacher.get(teacher.question())
    edit_mark(colleague, INCORRECT, points="0.5")
    # Another refusal in between must not make the form forget what it was filled from.
    refused = edit_mark(teacher, INCORRECT, older, name="", feedback="Mine")
    warned = edit_mark(teacher, INCORRECT, refused, name="Incorrect")
    assert "0.5 points" in warned.error
    assert fields(warned.one("details[open] form"))["feedback"] == ["Mine"]
    assert words(edit_mark(teacher, INCORRECT, warned).one("#give-2")).endswith("0.5/2 Mine")

    assert words(press(colleague, "undo").one("#give-2")).endswith("0/2 Mine")
    edit_mark(colleague, INCORRECT, feedback="His")
    warned = press(teacher, "undo")
    assert "His" in warned.error
    assert words(confirm(teacher, warned).one("#give-2")).endswith("0/2")
