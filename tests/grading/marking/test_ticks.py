"""Ticking by answer and by item, over HTTP."""

from tests.support.marking import colleague, confirm, give_group, limit, offered, press, two_graders, words
from tests.support.marking import column as column_of
from tests.support.seasons import editor, points, save_rubric, sheet, tick, with_a_rubric
from tests.support.term import release, submit


def test_a_sheet_is_one_step_and_is_taken_once(moodle):
    _, teacher = with_a_rubric(moodle, ["a", "b"])
    page = sheet(teacher, 1)
    assert "Answer 2 of 2" in tick(teacher, 1, "yyny", page).text
    assert "Nothing changed" in tick(teacher, 1, "yyny", page).text
    assert "changed since you saw them" in tick(teacher, 1, "nnnn", page).error
    assert (points(moodle), offered(teacher)) == ([2, None], ("4 marks for 1 answer", None))
    press(teacher, "undo")
    assert sheet(teacher, 1).all(".tick.decided") == []
    press(teacher, "redo")
    assert points(moodle) == [2, None]


def test_a_colleagues_tick_is_replaced_only_after_asking(moodle):
    link, teacher = with_a_rubric(moodle, ["a"])
    tick(colleague(moodle, link), 1, "yynn")
    asked = tick(teacher, 1, "ynnn")
    assert "Teacher 2 gave “☑ Sunlight hits" in words(asked.one("#clash"))
    assert points(moodle) == [3]
    confirm(teacher, asked)
    assert points(moodle) == [2]
    assert sheet(teacher, 1).text.count("Decided by Teacher 2") == 3


def test_a_sheet_from_before_a_new_item_does_not_decide_it(moodle):
    _, teacher = with_a_rubric(moodle, ["a"])
    page = sheet(teacher, 1)
    save_rubric(teacher, editor(teacher), pasted="Off topic [-1]")
    refused = tick(teacher, 1, "yyyn", page, comment="Kept", adjustment="1")
    assert refused.status == 400 and refused.one("[name=comment]").get_text() == "Kept"
    assert [box.has_attr("checked") for box in refused.all("[type=checkbox]")] == [True, True, True, False, False]
    assert points(moodle) == [None]


def test_one_student_gets_a_comment_and_an_adjustment(moodle):
    link, teacher = with_a_rubric(moodle, ["a", "a"])
    tick(teacher, 2, "ynnn")
    tick(teacher, 1, "ynnn", comment="Nice <i>sketch</i>", adjustment="-0,5")
    assert points(moodle) == [1.5, 2]
    release(moodle, teacher)
    assert "Nice <i>sketch</i>" in moodle.launch("s1", link).get().text
    assert "sketch" not in moodle.launch("s2", link).get().text
    press(teacher, "undo")
    assert points(moodle) == [2, 2]
    press(teacher, "redo")

    stale = sheet(teacher, 1)
    tick(colleague(moodle, link), 1, "ynnn", comment="Theirs")
    refused = tick(teacher, 1, "ynnn", stale, comment="Mine")
    assert "Teacher 2 has meanwhile written “Theirs”" in refused.error
    tick(teacher, 1, "ynnn", refused)
    assert "Mine" in words(sheet(teacher, 1).one("#remarked"))


def test_by_item_changes_a_tick_that_was_given_by_answer(moodle):
    link, teacher = with_a_rubric(moodle, ["a", "b"])
    tick(teacher, 1, "yyyn")
    page = teacher.get(teacher.question(), mode="items")
    row = page.one(".wording input")
    submit(teacher, page.one("#answers"), page.one("#judge-lacks"), target=row["value"])
    assert points(moodle) == [2, None]

    other = colleague(moodle, link)
    limit(moodle, "t2", "s2")
    assert [words(text) for text in other.get(other.question(), mode="items").all(".wording .text")] == ["b"]
    assert words(sheet(other, 1).one("blockquote")) == "b"
    assert tick(other, 1, "nnnn", answer="1").status == 400


def test_exceptions_can_be_cleared_from_their_group(moodle):
    teacher, _ = two_graders(moodle)
    give_group(teacher, "Correct", "Canberra")
    before = column_of(moodle, "mark_id")
    teacher.grade({"Canberra": "Incorrect"})

    page, _ = teacher.find("Canberra")
    clearing = {"target": page.one(".cluster input")["value"], "known": page.one("[name=known]")["value"]}
    asked = teacher.post(page.one("#clear")["formaction"], **clearing)
    assert "You gave “Incorrect” to 3 of these answers. That would become “Correct”" in words(asked.one("#clash"))
    confirm(teacher, asked)
    assert column_of(moodle, "mark_id") == before
    assert confirm(teacher, asked).status == 400
    press(teacher, "undo")
    assert column_of(moodle, "mark_id") != before


def test_two_marks_cannot_share_a_name(moodle):
    _, teacher = moodle.activity()
    assert "Another mark is called" in teacher.add_mark("correct", "1").error
