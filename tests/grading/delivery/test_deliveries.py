"""Overrides, kept grades, one student's faults, and who and what a delivery may be sent for."""

from io import BytesIO

import pytest
import requests
from python_calamine import CalamineWorkbook
from sqlalchemy import delete, select

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Standing
from lti_tool.grading.intake import answers
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import previews, releases
from lti_tool.messages import UserError
from tests.support.pulling import settle
from tests.support.term import give, release
from tests.support.world import CAPITAL


def graded(world, students=2):
    link, teacher = world.activity()
    world.answer(link, *["Sydney"] * students)
    give(world, "Sydney", "City", points="0.5", feedback="Only the largest.")
    return link, teacher


def person(db, lms_id):
    return db.scalars(select(Person).filter_by(lms_id=lms_id)).one()


def replace_answer(world, user, text):
    """As an upload or a pull would. None withdraws it."""
    with world.tool.session.begin() as db:
        question = db.get_one(Question, 1)
        if text is None:
            answers.withdraw(db, question, [person(db, user).id])
        else:
            answers.store(db, question, {person(db, user).id: text})


def test_an_override_in_moodle_is_not_offered_for_replacing_and_can_be_lifted(moodle):
    link, teacher = graded(moodle)
    link.override("s1", 1.25)
    release(moodle, teacher)
    assert "Replace it" not in teacher.get("deliveries").text
    assert "untick “Overridden”" in teacher.deliveries()["Student 1"].get_text()
    settle(moodle, teacher, "Student 1", "lifted")
    assert "still overridden" in teacher.deliveries()["Student 1"].get_text()

    cell = f"{moodle.lms.base_url}/courses/c1/gradebook/{link.column.id}?as=t1&student=s1"
    assert 'name="lift"' in requests.get(cell, timeout=60).text
    requests.post(cell, {"lift": ""}, timeout=60)
    settle(moodle, teacher, "Student 1", "lifted")
    assert teacher.states()["Student 1"] == "sent"
    assert (link.grade("s1").score, link.grade("s1").comments) == (0.5, ["Only the largest."])


def test_a_kept_grade_leaves_the_student_a_true_result_and_can_be_taken_back(canvas):
    link, teacher = graded(canvas)
    link.override("s1", 1.25)
    release(canvas, teacher)
    settle(canvas, teacher, "Student 1", "keep")
    student = canvas.launch("s1", link)
    page = student.get()
    assert page.one("#result strong").get_text() == "1.25/2"
    assert "Only the largest." in page.text
    assert "has not replied yet" in student.post("second-look/1", reason="Why?").text

    settle(canvas, teacher, "Student 1", "reopen")
    assert link.grade("s1").score == 1.25
    settle(canvas, teacher, "Student 1", "overwrite")
    assert link.grade("s1").score == 0.5
    assert student.get().one("#result strong").get_text() == "0.5/2"


@pytest.mark.parametrize("title", ["Quiz", "Q & A"])
def test_moodle_feedback_without_a_grade_is_asked_about_where_the_web_service_is_set_up(moodle, title):
    link, teacher = graded(moodle.allow_pulls())
    moodle.work()
    link.column.label = title
    link.override("s1", None, "See me about this.")
    link.column.grades["s1"].overridden = False
    release(moodle, teacher)
    assert teacher.states() == {"Student 1": "conflict", "Student 2": "sent"}
    assert link.grade("s1").comments == ["See me about this."]
    # With "&" in a name, Moodle's report fails its own check.
    assert {"Quiz": "See me about this.", "Q & A": "may have feedback"}[title] in teacher.get("deliveries").text


def test_without_the_web_service_the_first_preview_says_what_moodle_hides(moodle):
    _, teacher = graded(moodle)
    assert teacher.get("release").all("#bare-feedback")
    release(moodle, teacher)
    give(moodle, "Sydney", "Correct")
    assert not teacher.get("release").all("#bare-feedback")


def test_one_students_failing_hand_in_report_holds_up_nobody(canvas):
    canvas.lms.faults.single_out("s1", "500")
    link, teacher = graded(canvas, students=4)
    teacher.release()
    canvas.work_once()
    assert list(teacher.states().values()) == ["waiting", "sent", "sent", "sent"]
    canvas.lms.faults.clear()
    canvas.work()
    assert [(link.grade(user).score, link.grade(user).attempts) for user in ("s1", "s2")] == [(0.5, 1)] * 2


@pytest.mark.parametrize("pulled", [False, True])
@pytest.mark.parametrize("flavour", ["moodle", "canvas"])
def test_any_fault_with_one_student_is_theirs_alone(make_world, flavour, pulled):
    world = make_world(flavour, lms_timeout=2)
    if pulled:
        teacher = world.pull(world.allow_pulls().assignment(*["Sydney"] * 5))
        give(world, "Sydney", "Incorrect")
    else:
        _, teacher = graded(world, students=5)
    world.lms.hang = 2.2
    faults = [("400", "results"), ("422", "scores"), ("500", "scores"), ("timeout", "results")]
    for number, (kind, service) in enumerate(faults, 1):
        world.lms.faults.single_out(f"s{number}", kind, service)
    teacher.release()
    world.work_once()
    states = teacher.states()
    assert [states[f"Student {number}"] for number in range(1, 6)] == ["failed", "failed", "waiting", "waiting", "sent"]


def test_what_a_former_member_of_staff_released_is_not_sent(moodle):
    link, teacher = graded(moodle)
    moodle.course.enrol(id="a1", name="Assistant", role="assistant")
    moodle.launch("a1", link).release()
    moodle.course.people["a1"].role = "student"
    moodle.launch("a1", link)
    moodle.work()
    assert link.grade("s1") is None
    assert "no longer on the course's staff" in teacher.get("deliveries").text
    settle(moodle, teacher, "Student 1", "retry")
    assert link.grade("s1").score == 0.5


def test_nobody_releases_a_grade_to_themselves(moodle):
    link, _ = graded(moodle)
    moodle.course.people["s1"].role = "assistant"
    promoted = moodle.launch("s1", link)
    assert "Student 1. Nobody releases a grade to themselves" in promoted.get("release").text
    release(moodle, promoted)
    assert promoted.states() == {"Student 2": "sent"}


def test_a_limited_viewers_release_considers_the_team_mates_she_does_not_see(canvas):
    canvas.course.people["s1"].group = canvas.course.people["s2"].group = 7
    canvas.pull(canvas.allow_pulls().assignment("Sydney", teams=True))
    give(canvas, "Sydney", "Incorrect")
    with canvas.tool.session.begin() as db:
        first = db.scalars(select(Person).filter_by(name="Student 1")).one().id

    def preview():
        with canvas.tool.session() as db:
            return previews.preview(db, db.get_one(Activity, 1), Viewer(person(db, "t1"), True, (first,)))

    assert (list(preview().ready), preview().held) == ([first], {})
    with canvas.tool.session.begin() as db:
        db.execute(delete(Standing).where(Standing.answer_id.in_(select(Answer.id).where(Answer.person_id != first))))
    assert (preview().ready, list(preview().held)) == ({}, [first])


def test_an_answer_that_changes_between_the_preview_and_the_lock_stops_the_release(moodle):
    graded(moodle)
    with moodle.tool.session() as db:
        activity = db.get_one(Activity, 1)
        viewer = Viewer(person(db, "t1"), limited=False)
        shown = previews.preview(db, activity, viewer)
        replace_answer(moodle, "s1", "Canberra")
        with pytest.raises(UserError, match="changed since this preview"):
            releases.release_shown(db, activity, viewer, shown, shown.seal)


def test_a_grade_is_neither_sent_nor_shown_for_another_text(moodle):
    link, teacher = graded(moodle, students=3)
    teacher.release()
    replace_answer(moodle, "s3", "Perth")
    moodle.work()
    assert link.grade("s3") is None

    replace_answer(moodle, "s1", "Hobart")
    replace_answer(moodle, "s2", None)
    for user in ("s1", "s2"):
        page = moodle.launch(user, link).get()
        assert not page.all(".feedback")
        assert "before an answer changed" in page.text
    assert "Student 1, Student 2, Student 3" in teacher.get("release").one("#outdated").get_text()
    assert len(teacher.get("deliveries").all(".outdated")) == 3

    give(moodle, "Hobart", "City")
    release(moodle, teacher)
    assert moodle.launch("s1", link).get().all(".feedback")


def test_a_missing_answer_that_was_released_as_zero_stays_so(moodle):
    link, teacher = graded(moodle)
    teacher.write_activity([(*CAPITAL, "1"), ("Added later?", "", "2")])
    teacher.release(zero=1)
    moodle.work()
    workbook = CalamineWorkbook.from_filelike(BytesIO(teacher.post("export/results").reply.content))
    assert workbook.get_sheet_by_index(0, load_merged_cells=False).to_python()[1][2:4] == [0.5, 4]
    give(moodle, "Sydney", "Correct")
    release(moodle, teacher)
    assert link.grade("s1").score == 2


def test_a_delivery_with_a_removed_question_still_shows(moodle):
    link, teacher = moodle.activity([CAPITAL, ("And of Italy?", "", "2")])
    moodle.answer(link, ("Sydney", "Rome"))
    give(moodle, "Sydney", "Incorrect")
    teacher.grade({"Rome": "Correct"}, question=2)
    release(moodle, teacher)
    student = moodle.launch("s1", link)
    student.post("second-look/2", reason="Just asking.")
    with moodle.tool.session.begin() as db:
        db.get_one(Question, 2).removed = True
    assert student.get().one("#result strong").get_text() == "2/4"
    assert teacher.states() == {"Student 1": "sent"}
    assert teacher.get("second-looks").status == 200
    assert "Student 1 0/2" in teacher.get("release").text
