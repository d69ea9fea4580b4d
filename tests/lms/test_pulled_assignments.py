"""Pulling an LMS's own text assignment, and writing its grades back."""

import pytest

from lti_tool.lms.moodle.grading_forms import SCALES
from lti_tool.sandbox.coursework import Form
from tests.support.pulling import FEEDBACK, cell, graded, pull_again, release, settle


def test_grades_and_feedback_reach_the_original_and_nothing_else_is_pulled(world):
    assignment, teacher = graded(world)
    world.course.hand_in(assignment, "s4", {1: "A draft"}, finished=False)
    assert "New or changed answers: 0" in pull_again(world, teacher).text
    assert "2 of 3 graded" in teacher.get().text
    teacher.find("x<y")
    assert cell(assignment, "s1") == (None, [])

    release(world, teacher)
    assert [cell(assignment, user) for user in ("s1", "s2", "s3")] == [(2, []), (0.5, [FEEDBACK]), (None, [])]
    assert teacher.states() == {"Student 1": "sent", "Student 2": "sent"}
    assert world.course.columns == {}

    teacher.post(f"{teacher.question()}/marks", id="3", name="City", points="1", feedback=FEEDBACK)
    release(world, teacher)
    assert cell(assignment, "s2") == (1, [FEEDBACK])


def test_a_new_attempt_is_never_given_the_old_ones_grade(world):
    assignment, teacher = graded(world)
    release(world, teacher)
    teacher.grade({"x<y": "Incorrect"})
    for user in ("s2", "s3", "s4"):
        world.course.hand_in(assignment, user, {1: "Canberra"})
    release(world, teacher)
    assert "changed in the LMS after it was pulled" in teacher.deliveries()["Student 3"].get_text()

    page = pull_again(world, teacher)
    assert "New or changed answers: 3" in page.text
    assert "1 of 4 graded" in page.text
    settle(world, teacher, "Student 3", "retry")
    assert cell(assignment, "s3") == (None, [])
    teacher.grade({"Canberra": "Correct"})
    release(world, teacher)
    assert [assignment.grade(f"s{number}").score for number in range(1, 5)] == [2] * 4


def test_the_same_text_in_a_new_attempt_keeps_its_mark_and_is_sent_again(moodle):
    assignment, teacher = graded(moodle)
    release(moodle, teacher)
    moodle.course.hand_in(assignment, "s1", {1: "Canberra"})
    pull_again(moodle, teacher)
    release(moodle, teacher)
    assert [attempt.score for attempt in assignment.work["s1"].attempts] == [2, 2]


def test_a_grade_given_in_the_lms_is_replaced_only_after_asking(world):
    assignment, teacher = graded(world)
    for user in ("s1", "s2"):
        world.course.mark(assignment, user, 1.25)
    release(world, teacher)
    assert teacher.states() == {"Student 1": "conflict", "Student 2": "conflict"}
    settle(world, teacher, "Student 2", "overwrite")
    teacher.post("deliveries", keep="")
    assert teacher.states() == {"Student 1": "kept", "Student 2": "sent"}
    assert [cell(assignment, "s1"), cell(assignment, "s2")] == [(1.25, []), (0.5, [FEEDBACK])]


def test_a_student_who_left_is_held_back_until_they_return(world):
    assignment, teacher = graded(world)
    world.course.unenrol("s1")
    pull_again(world, teacher)
    assert "Student 1. No longer a student" in teacher.get("release").text
    release(world, teacher)
    assert teacher.states() == {"Student 2": "sent"}
    world.course.enrol(id="s1", name="Student 1")
    pull_again(world, teacher)
    release(world, teacher)
    assert cell(assignment, "s1") == (2, [])


def test_every_member_of_a_group_gets_the_grade_and_the_feedback(world):
    world.course.people["s1"].group = world.course.people["s2"].group = 7
    assignment = world.allow_pulls().assignment("Sydney", teams=True)
    teacher = world.pull(assignment)
    teacher.add_mark("City", "0.5", FEEDBACK)
    teacher.grade({"Sydney": "City"})
    release(world, teacher)
    teacher.post(f"{teacher.question()}/marks", id="3", name="City", points="1", feedback=FEEDBACK)
    release(world, teacher)
    assert [cell(assignment, "s1"), cell(assignment, "s2")] == [(1, [FEEDBACK])] * 2
    assert set(teacher.states().values()) == {"sent"}


def test_canvas_is_never_sent_two_grades_for_one_group(canvas):
    assignment, teacher = graded(canvas, teams=True)
    canvas.course.people["s1"].group = canvas.course.people["s2"].group = 7
    pull_again(canvas, teacher)
    page = teacher.get("release")
    assert "whole group one grade" in page.text
    assert not page.all("[name=seal]")
    assert cell(assignment, "s1") == (None, [])


def test_blind_marking_shows_no_name(world):
    _, teacher = graded(world, blind=True)
    assert "Student 1" not in teacher.get("release").text
    release(world, teacher)
    assert [(name[0], state) for name, state in teacher.states().items()] == [("#", "sent")] * 2


@pytest.mark.parametrize(
    ("flavour", "setting", "cause"),
    [
        ("moodle", {"form": Form("rubric", [], ready=False)}, "form is not ready"),
        ("moodle", {"comments": False}, "Feedback comments"),
        ("canvas", {"moderated": True}, "moderated"),
    ],
)
def test_what_cannot_be_written_is_said_first_and_has_a_way_round(make_world, flavour, setting, cause):
    world = make_world(flavour)
    assignment, teacher = graded(world, **setting)
    assert cause in teacher.get().one("#obstacle").get_text()
    assert not teacher.get("release").all("[name=seal]")
    teacher.post("pull", column="")
    release(world, teacher)
    (column,) = world.course.columns.values()
    assert (column.grades["s2"].score, cell(assignment, "s2")) == (0.5, (None, []))


def test_marks_follow_when_a_scale_becomes_points(moodle):
    moodle.lms.withheld.add(SCALES)
    assignment, teacher = graded(moodle, scale=True)
    teacher.post("pull", column="")
    assignment.scale = False
    assert not pull_again(moodle, teacher).all("#obstacle")
    release(moodle, teacher)
    assert cell(assignment, "s1") == (2, [])


def test_a_marking_workflow_is_released_only_by_those_who_may_and_spares_a_markers_draft(moodle):
    assignment, teacher = graded(moodle, workflow=True)
    assignment.work["s2"].state = "inmarking"
    moodle.course.mark(assignment, "s2", None, "To be discussed")
    moodle.course.enrol(id="a1", name="Assistant", role="assistant")
    release(moodle, moodle.pull(assignment, "a1"))
    assert set(teacher.states().values()) == {"failed"}
    teacher.post("deliveries", retry="")
    moodle.work()
    assert teacher.states() == {"Student 1": "sent", "Student 2": "conflict"}
    assert (cell(assignment, "s1"), assignment.work["s1"].state) == ((2, []), "released")


@pytest.mark.parametrize("title", ["Essay", "Q & A"])
def test_a_grade_overridden_in_moodles_gradebook_gets_no_stray_comment(moodle, title):
    assignment, teacher = graded(moodle)
    assignment.column.label = title
    moodle.course.override(assignment.column, "s2", 1.75)
    release(moodle, teacher)
    assert "overridden or locked" in teacher.deliveries()["Student 2"].get_text()
    assert assignment.work["s2"].attempts[0].feedback == ""
    teacher.grade({"Canberra": "Incorrect"})
    release(moodle, teacher)
    assert cell(assignment, "s1") == (0, [])


def test_canvas_keeps_excuses_and_late_penalties_and_leaves_out_the_test_student(canvas):
    canvas.course.people["s3"].test_student = True
    assignment, teacher = graded(canvas, late_penalty=0.25)
    assert "2 of 2 graded" in teacher.get().text
    assignment.work["s1"].excused = True
    release(canvas, teacher)
    assert teacher.states() == {"Student 1": "failed", "Student 2": "sent"}
    assert assignment.work["s1"].excused
    pull_again(canvas, teacher)
    assert "Student 1. Excused" in teacher.get("release").text


def test_a_copied_course_keeps_the_marks_and_none_of_the_answers(world):
    original, _ = graded(world)
    copy = world.add_course("c2")
    assignment = world.assignment("Sydney", course=copy)
    teacher = world.pull(assignment, course=copy)
    assert "0 of 1 graded" in teacher.get().text
    teacher.grade({"Sydney": "City"})
    release(world, teacher)
    assert [cell(assignment, "s1"), cell(original, "s1")] == [(0.5, [FEEDBACK]), (None, [])]


def test_faults_on_every_service_lose_and_double_nothing(world):
    assignment = world.allow_pulls().assignment(*["Sydney"] * 3)
    teacher = world.start_pull(assignment)
    for service in ("assignments", "members", "submissions"):
        world.lms.fail("throttle-403", on=service)
        world.lms.fail("500", after=1, on=service)
    world.lms.expire_tokens()
    world.work()
    teacher.add_mark("City", "0.5", FEEDBACK)
    teacher.grade({"Sydney": "City"})
    world.lms.fail("drop-reply", times=2)
    world.lms.fail("throttle", after=1, on="results")
    release(world, teacher)
    assert [cell(assignment, f"s{number}") for number in (1, 2, 3)] == [(0.5, [FEEDBACK])] * 3
    assert set(teacher.states().values()) == {"sent"}


def test_a_worker_that_dies_before_it_records_a_batch_doubles_no_comment(canvas, monkeypatch):
    assignment, teacher = graded(canvas)
    with monkeypatch.context() as patch:
        patch.setattr("lti_tool.grading.delivery.deliveries._Courier._record", lambda *_: 1 / 0)
        release(canvas, teacher)
    assert (cell(assignment, "s2"), teacher.states()["Student 2"]) == ((0.5, [FEEDBACK]), "waiting")
    teacher.post("deliveries", retry="")
    canvas.work()
    assert (cell(assignment, "s2"), teacher.states()["Student 2"]) == ((0.5, [FEEDBACK]), "sent")


def test_a_pull_of_several_pages_goes_on_where_it_was_cut_off(world):
    teacher = world.start_pull(world.allow_pulls().assignment(*["Sydney"] * 520))
    # A pull that began again each time would never get past Canvas's second page.
    for _ in range(5):
        world.lms.fail("500", after=1, on="submissions")
    for _ in range(6):
        world.work_once()
    assert "New or changed answers: 520" in teacher.get().text
