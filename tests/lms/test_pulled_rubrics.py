"""Moodle's rubrics, marking guides and scales: in as criteria and marks, and back with the grade."""

from dataclasses import replace

from sqlalchemy import select

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Scope
from lti_tool.db.locks import lock
from lti_tool.grading.marking import decisions, rubrics
from lti_tool.grading.marking.rubrics import MarkDraft
from lti_tool.sandbox.coursework import Filled, Form, FormRow, Level
from lti_tool.sandbox.moodle.assignments import store
from tests.support.pulling import cell, pull_again, release, settle

REMARK = "Say why x<y & not x>y"


def rubric(lowest=0, **settings):
    city = FormRow(1, "City", [Level(13, "Names Canberra", 3), Level(11, "No city", lowest), Level(12, "A city", 1)])
    reason = FormRow(2, "Reason", [Level(21, "None given", 0), Level(22, "Says that x<y", 2)])
    return Form("rubric", [city, reason], **settings)


def pulled(world, **settings):
    assignment = world.allow_pulls().assignment("Canberra", "Sydney", points=10, **settings)
    return assignment, world.pull(assignment)


def marks(world):
    with world.tool.session() as db:
        return {mark.label: mark.points for mark in db.get_one(Question, 1).marks}


def give(world, text, *names):
    with world.tool.session.begin() as db:
        question = db.get_one(Question, 1)
        lock(db, question)
        teacher = db.scalars(select(Person).filter_by(lms_id="t1")).one()
        answer_ids = db.scalars(select(Answer.id).filter_by(text=text)).all()
        for name in names:
            (mark,) = [mark for mark in question.marks if mark.name == name]
            decisions.record(db, question, teacher, Scope.ANSWER, answer_ids, mark)


def edit(world, position, change):
    """Change one criterion as the editor would. None removes it."""
    with world.tool.session.begin() as db:
        question = db.get_one(Question, 1)
        draft = rubrics.draft_of(question)
        criteria = list(draft.criteria)
        criteria[position] = change(criteria[position])
        rubrics.apply(db, question, replace(draft, criteria=tuple(filter(None, criteria))))


def add_level(world, name, points):
    edit(world, 0, lambda criterion: replace(criterion, marks=(*criterion.marks, MarkDraft(name, points, REMARK))))


def graded(world, **settings):
    assignment, teacher = pulled(world, form=rubric(**settings))
    give(world, "Canberra", "Names Canberra", "Says that x<y")
    give(world, "Sydney", "A city", "None given")
    return assignment, teacher


def filled(assignment, user):
    return assignment.work[user].attempts[-1].filled


def scores(assignment):
    return [assignment.grade(user).score for user in ("s1", "s2")]


def adopt(teacher):
    """Returns what she was asked to confirm."""
    asked = teacher.post("release/rubric")
    teacher.post("release/rubric", confirmed=asked.one("[name=confirmed]")["value"])
    return asked.one("#other-rubric").get_text()


def test_a_rubric_comes_in_as_criteria_and_goes_back_filled_in(moodle):
    moodle.lms.plugin = True
    assignment, teacher = pulled(moodle, form=rubric())
    assert list(marks(moodle).items()) == [
        ("City: No city", 0),
        ("City: A city", 1),
        ("City: Names Canberra", 3),
        ("Reason: None given", 0),
        ("Reason: Says that x<y", 2),
    ]
    add_level(moodle, "The largest city", 1)
    give(moodle, "Canberra", "Names Canberra", "Says that x<y")
    give(moodle, "Sydney", "The largest city", "None given")
    assert "Student 2 1/5 2/10" in teacher.get("release").text
    release(moodle, teacher)
    assert scores(assignment) == [10, 2]
    assert filled(assignment, "s2") == {1: Filled(12, None, REMARK), 2: Filled(21)}
    assert set(teacher.states().values()) == {"sent"}
    assert "no new or changed grade" in teacher.get("release").text


def test_other_levels_with_the_same_total_are_a_change(moodle):
    form = rubric()
    form.rows[1].levels.append(Level(23, "Hints at it", 0))
    assignment, teacher = pulled(moodle, form=form)
    give(moodle, "Canberra", "Names Canberra", "None given")
    give(moodle, "Sydney", "A city", "None given")
    release(moodle, teacher)
    theirs = {1: Filled(12), 2: Filled(23)}
    store(moodle.course, assignment, "s2", 0, assignment.work["s2"].attempts[0].feedback, filled=theirs)
    give(moodle, "Canberra", "Hints at it")
    give(moodle, "Sydney", "Says that x<y")
    release(moodle, teacher)
    assert teacher.states() == {"Student 1": "sent", "Student 2": "conflict"}
    assert [filled(assignment, "s1")[2], filled(assignment, "s2")] == [Filled(23), theirs]
    settle(moodle, teacher, "Student 2", "overwrite")
    assert scores(assignment) == [6, 6]


def test_a_rubric_changed_in_moodle_gets_no_grade_until_it_is_pulled(moodle):
    assignment, teacher = graded(moodle)
    city = assignment.form.rows[0]
    city.levels = [Level(13, "Names Canberra", 8), Level(11, "No city", 0)]
    release(moodle, teacher)
    assert scores(assignment) == [None, None]
    assert "rubric or scale changed" in teacher.deliveries()["Student 1"].get_text()

    assert "need a new mark because of that: 1" in pull_again(moodle, teacher).text
    settle(moodle, teacher, "Student 2", "retry")
    release(moodle, teacher)
    assert scores(assignment) == [10, None]

    city.title = "The city"
    pull_again(moodle, teacher)
    assert marks(moodle)["The city: Names Canberra"] == 8
    assert "rubric or scale has changed" in teacher.get().text


def test_a_rubric_that_was_made_anew_keeps_the_grades(moodle):
    assignment, teacher = graded(moodle)
    for row in assignment.form.rows:
        for one in (row, *row.levels):
            one.id += 100
    pull_again(moodle, teacher)
    release(moodle, teacher)
    assert scores(assignment) == [10, 2]
    assert filled(assignment, "s2") == {101: Filled(112), 102: Filled(121)}


def test_a_rubric_changed_here_holds_back_what_does_not_fit_and_can_be_restored(moodle):
    assignment, teacher = graded(moodle)
    add_level(moodle, "Nearly", 2)
    give(moodle, "Sydney", "Nearly")
    assert "Student 2. Their marks are not levels" in teacher.get("release").text
    edit(moodle, 1, lambda criterion: None)
    assert not teacher.get("release").all("[name=seal]")

    assert "1 mark that was given would stop counting" in adopt(teacher)
    release(moodle, teacher)
    assert scores(assignment) == [10, None]
    assert not teacher.get("release").all("#other-rubric")


def test_points_that_are_in_no_row_are_never_dropped(moodle):
    _, teacher = graded(moodle)
    with moodle.tool.session.begin() as db:
        question = db.get_one(Question, 1)
        draft = rubrics.draft_of(question)
        rude = replace(draft.criteria[1], id=None, lms_id=None, marks=(MarkDraft("Polite", 0), MarkDraft("Rude", -1)))
        rubrics.apply(db, question, replace(draft, criteria=(*draft.criteria, rude)))
    give(moodle, "Canberra", "Rude")
    give(moodle, "Sydney", "Polite")
    page = teacher.get("release")
    assert "Student 1. The LMS adds up its rubric's rows" in page.text
    assert "Release 1 grade" in page.text


def test_a_rubric_that_arrives_after_the_grading_replaces_it_only_when_asked(moodle):
    assignment, teacher = pulled(moodle)
    teacher.grade({"Canberra": "Correct"})
    assignment.form = rubric()
    release(moodle, teacher)
    assert cell(assignment, "s1") == (None, [])
    assert "1 of 2 graded" in pull_again(moodle, teacher).text
    assert "1 graded answer would need checking" in adopt(teacher)
    give(moodle, "Canberra", "Names Canberra", "None given")
    release(moodle, teacher)
    assert scores(assignment) == [6, None]


def test_moodles_other_way_of_adding_up_is_said_and_arrives_once(moodle):
    assignment, teacher = graded(moodle, lowest=0.5, counts_from_zero=False)
    assert "lowest levels do not add up to 0" in teacher.get("release").text
    release(moodle, teacher)
    assert scores(assignment) == [10, 1.11111]
    assert "Sent The gradebook has 1.11/10" in teacher.get("deliveries").text
    assert "no new or changed grade" in teacher.get("release").text


def test_a_marking_guide_takes_any_points_and_her_levels_follow_a_new_maximum(moodle):
    rows = [FormRow(1, "City", points=4, advice="Names Canberra"), FormRow(2, "Style", points=1)]
    assignment, teacher = pulled(moodle, form=Form("guide", rows), workflow=True)
    add_level(moodle, "A city", 1.5)
    give(moodle, "Sydney", "A city", "Style")
    release(moodle, teacher)
    assert filled(assignment, "s2") == {1: Filled(None, 1.5, REMARK), 2: Filled(None, 1)}
    assert scores(assignment) == [None, 5]

    rows[0].points = 8
    rows[1].points = 2
    pull_again(moodle, teacher)
    release(moodle, teacher)
    assert [one.points for one in filled(assignment, "s2").values()] == [3, 2]
    assert teacher.states() == {"Student 2": "sent"}


def test_a_scales_steps_are_marks_and_keep_their_meaning(moodle):
    assignment, teacher = pulled(moodle, scale=True)
    assert list(marks(moodle).items()) == [("Excellent", 3), ("Good", 2), ("Not yet", 1)]
    teacher.add_mark("Between", "1.5", "")
    teacher.grade({"Canberra": "Good", "Sydney": "Between"})
    assert "Student 2. The LMS takes only the steps" in teacher.get("release").text
    assignment.steps = ["Not yet", "Fair", "Good"]
    release(moodle, teacher)
    assert scores(assignment) == [None, None]
    pull_again(moodle, teacher)
    release(moodle, teacher)
    assert scores(assignment) == [3, None]
