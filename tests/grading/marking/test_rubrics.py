"""Writing and changing a rubric, and the grades that follow."""

import random

import pytest

from lti_tool.db.activities import Question
from lti_tool.db.rubrics import CriterionKind
from lti_tool.grading.authoring.item_lists import items_in
from lti_tool.grading.marking import rubrics
from lti_tool.grading.marking.grades import Marking, Scheme
from lti_tool.grading.marking.rubrics import CriterionDraft, Draft, SectionDraft
from tests.support.marking import colleague, confirm, edit_mark, limit, offered, press, words
from tests.support.seasons import ITEMS, editor, points, save_rubric, sheet, tick, with_a_rubric, with_answers
from tests.support.term import submit


def statements(teacher):
    return [box.get_text() for box in editor(teacher).all("[name$='.statement']")]


@pytest.mark.parametrize(
    ("line", "item"),
    [
        ("The window is halved [2]", ("The window is halved", "2")),
        ("- Includes the return type [– 1]", ("Includes the return type", "-1")),
        ("3) Cita la fotosintesi (0,5 punti)", ("Cita la fotosintesi", "0,5")),
        ("Names the law\t1.5", ("Names the law", "1.5")),
        ("Reads a[0]", ("Reads a[0]", "1")),
        ("Dates the battle (1066)", ("Dates the battle (1066)", "1")),
        ("-5 is the root", ("-5 is the root", "1")),
    ],
)
def test_a_pasted_line(line, item):
    assert items_in(f"\n{line}\r\n") == [item]


def test_any_marks_add_up_within_caps_and_bounds(moodle):
    with_answers(moodle)
    chance = random.Random(12)
    with moodle.tool.session() as db:
        question = db.get(Question, 1)
        for _ in range(25):
            most = chance.randint(1, 2)
            items = [(chance.choice([-1, 0.5, 1, 2]), chance.choice([None, 0])) for _ in range(chance.randint(1, 5))]
            criteria = [CriterionDraft(CriterionKind.ITEM, "x", rubrics.item("", p).marks, at) for p, at in items]
            rubrics.apply(db, question, Draft(4, tuple(criteria), (SectionDraft("Any", most),)))
            has = [chance.random() < 0.6 for _ in items]
            adjustment = chance.choice([0, -1, 0.5])
            marks = [own.has if ticked else own.lacks for own, ticked in zip(question.criteria, has, strict=True)]

            had = [item for item, ticked in zip(items, has, strict=True) if ticked]
            capped = sorted((p for p, at in had if at == 0 and p > 0), reverse=True)[:most]
            start = 4 if all(p < 0 for p, _ in items) else 0
            total = start + sum(capped) + sum(p for p, at in had if at is None or p < 0) + adjustment
            marking = Marking(tuple(mark.id for mark in marks), adjustment / 4)
            assert Scheme(question).points(marking) == min(4, max(0, total))


def test_items_that_do_not_add_up_are_scaled_without_losing_a_hundredth(moodle):
    _, teacher = with_answers(moodle, ["a"])
    asked = save_rubric(teacher, pasted="One\nTwo\nThree")
    assert "add up to 3, and the question is worth 4" in asked.text
    assert statements(teacher) == []
    for _ in range(2):
        assert save_rubric(teacher, asked, "#scale").status == 200
    assert statements(teacher) == ["One", "Two", "Three"]
    tick(teacher, 1, "yyy")
    assert points(moodle) == [4]
    assert "Nothing changed" in save_rubric(teacher).text
    assert points(moodle) == [4]


def test_the_question_can_grow_to_its_items(moodle):
    _, teacher = with_answers(moodle, ["a"])
    save_rubric(teacher, save_rubric(teacher, pasted="One [5]\nTwo [2]"), "#grow")
    tick(teacher, 1, "yn")
    assert words(sheet(teacher, 1).one("#points")) == "5/7"


def test_a_change_says_how_many_grades_follow_and_can_be_undone(moodle):
    link, teacher = with_a_rubric(moodle, ["a", "b", "c"])
    tick(teacher, 1, "yyyy")
    tick(colleague(moodle, link), 2, "ynnn")
    assert points(moodle) == [3, 2, None]

    asked = save_rubric(teacher, **{"criteria.0.marks.1.points": "1", "criteria.1.marks.1.points": "2"})
    assert "1 grade would go down. Teacher 2 graded 1 of them." in words(asked.one("#asking"))
    assert points(moodle) == [3, 2, None]
    save_rubric(teacher, asked, "#confirm")
    assert points(moodle) == [3, 1, None]

    asked = save_rubric(teacher, pasted="Off topic [-1]")
    assert "2 graded answers would need checking" in asked.text
    save_rubric(teacher, asked, "#confirm")
    assert points(moodle) == [None, None, None]
    assert len(sheet(teacher, 1).all(".tick.decided")) == 4

    assert offered(teacher)[0] == "the change to the rubric"
    confirm(teacher, press(teacher, "undo"))
    assert points(moodle) == [3, 1, None]


def test_reordering_and_removing_keep_each_tick_with_its_item(moodle):
    _, teacher = with_a_rubric(moodle, ["a"])
    tick(teacher, 1, "ynyn")
    save_rubric(teacher, save_rubric(teacher, press="#down-1"))
    assert statements(teacher)[1] == "The Earth's axis is tilted"
    assert [box.has_attr("checked") for box in sheet(teacher, 1).all("[type=checkbox]")] == [False, True, True, False]

    without = save_rubric(teacher, save_rubric(teacher, press="#remove-3"))
    save_rubric(teacher, save_rubric(teacher, without, "#as-they-are"), "#confirm")
    assert points(moodle) == [2]
    confirm(teacher, press(teacher, "undo"))
    assert points(moodle) == [3]


def test_grades_for_the_whole_answer_stay_beside_a_new_item(moodle):
    _, teacher = with_answers(moodle, ["a", "b"])
    moodle.work()
    teacher.grade({"a": "Correct"})
    save_rubric(teacher, save_rubric(teacher, pasted="Rude [-1]"), "#confirm")
    tick(teacher, 1, "y")
    assert points(moodle) == [3, None]


def test_removing_a_level_leaves_its_answers_undecided(moodle):
    _, teacher = with_answers(moodle, ["a"])
    levels = {"criteria.0.statement": "Depth", "criteria.0.marks.2.points": "4"}
    levels |= {f"criteria.0.marks.{number}.name": name for number, name in enumerate(("None", "Some", "Deep"))}
    save_rubric(teacher, save_rubric(teacher, press="#add-levels"), **levels)
    for level in (2, 1):
        page = sheet(teacher, 1)
        radio = page.all("[type=radio]")[level]
        submit(teacher, page.one("#answers"), **{radio["name"]: radio["value"]})
    assert points(moodle) == [1]
    save_rubric(teacher, save_rubric(teacher, **{"criteria.0.marks.1.name": ""}), "#confirm")
    assert points(moodle) == [None]
    confirm(teacher, press(teacher, "undo"))
    assert points(moodle) == [1]


def test_a_refused_form_keeps_what_was_typed(moodle):
    link, teacher = with_a_rubric(moodle, ["a"])
    stale = editor(teacher)
    refused = save_rubric(teacher, **{"criteria.1.marks.1.points": "two", "criteria.1.statement": "<b>Steep</b>"})
    assert "“two” is not a number" in words(refused.one("#criterion-2 #fault"))
    assert refused.one("#criterion-2 textarea").get_text() == "<b>Steep</b>"

    other = colleague(moodle, link)
    save_rubric(other, **{"criteria.0.statement": "Theirs"})
    refused = save_rubric(teacher, stale, **{"criteria.0.statement": "Mine"})
    assert "Theirs" in words(refused.one("#theirs")) and statements(teacher)[0] == "Theirs"
    save_rubric(teacher, refused)
    assert statements(teacher)[0] == "Mine"

    page = editor(other)
    limit(moodle, "t2", "s1")
    assert save_rubric(other, page, pasted=ITEMS + "\nMore [-1]").status == 400
    assert len(statements(teacher)) == 4


def test_a_course_copy_takes_the_rubric_and_the_questions_settings(moodle):
    link, teacher = with_a_rubric(moodle, ["a"])
    with_a_section = save_rubric(teacher, press="#add-section")
    changes = {"sections.0.name": "Summer", "criteria.1.section": "0", "criteria.2.section": "0", "fit": "keep"}
    save_rubric(teacher, with_a_section, **changes, **{"criteria.0.marks.0.feedback": "Think of the axis."})
    with moodle.tool.session.begin() as db:
        db.get(Question, 1).preferences = {"language": "it", "pass_threshold": 0.75}

    course = moodle.add_course("next")
    moodle.launch("t1", course.add_link("Quiz", link.custom, 4), course)
    with moodle.tool.session() as db:
        original, copy = db.get(Question, 1), db.get(Question, 2)
        assert rubrics.draft_of(copy).copied() == rubrics.draft_of(original).copied()
        assert (rubrics.draft_of(copy).earnable, copy.marks[0].feedback) == (3, "Think of the axis.")
        assert copy.preferences == original.preferences


def test_reuse_fills_in_the_feedback_of_marks_that_are_in_use(moodle):
    _, earlier = moodle.activity()
    edit_mark(earlier, 1, feedback="Well done.")
    _, teacher = with_answers(moodle, ["a"])
    teacher.grade({"a": "Correct"})
    submit(teacher, teacher.get("edit").one("main form"), **{"original-0": "1"})
    assert "Well done." in teacher.get("release").text
    assert points(moodle) == [4]
