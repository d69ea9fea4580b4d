"""Rules 2 and 3: nothing goes out that was not released, and a release does no damage."""

from datetime import UTC, datetime

import pytest
from sqlalchemy import select

from lti_tool.db.releases import Delivery
from lti_tool.lms.claims import AGS
from tests.support.world import CAPITAL

FEEDBACK = "Not the capital: p<0.05 & è <b>così</b>\nSecond line"


def graded(world):
    """Student 1 is right, student 2 is wrong, and student 3 is not graded."""
    link, teacher = world.activity()
    world.answer(link, "Canberra", "Sydney", "Perth")
    teacher.add_mark("City", "0.5", FEEDBACK)
    teacher.grade({"Canberra": "Correct", "Sydney": "City"})
    world.work()
    return link, teacher


def release(world, teacher, **params):
    teacher.release(**params)
    world.work()


def cell(link, user):
    grade = link.grade(user)
    return (grade.score, grade.comments) if grade else (None, [])


def settle(world, teacher, student, name):
    teacher.post("deliveries", **{name: teacher.deliveries()[student].select_one(f"[name={name}]")["value"]})
    world.work()


def test_only_released_grades_arrive(world):
    link, teacher = graded(world)
    assert [cell(link, user) for user in ("s1", "s2", "s3")] == [(None, [])] * 3
    assert "Not the capital" not in world.launch("s2", link).get().text

    release(world, teacher)
    assert [cell(link, user) for user in ("s1", "s2", "s3")] == [(2, []), (0.5, [FEEDBACK]), (None, [])]
    assert teacher.states() == {"Student 1": "sent", "Student 2": "sent"}
    student = world.launch("s2", link)
    assert student.get().one(".feedback .text").get_text() == FEEDBACK
    assert "no longer be changed" in student.post("answers", **{"answer-1": "Canberra"}).error

    teacher.grade({"Sydney": "Correct"})
    world.work()
    assert cell(link, "s2")[0] == 0.5
    assert student.get().one("#result .points").get_text() == "0.5/2"


def test_a_stored_delivery_whose_parts_have_other_keys_is_shown_and_not_offered_again(moodle):
    link, teacher = graded(moodle)
    release(moodle, teacher)
    with moodle.tool.session.begin() as db:
        for delivery in db.scalars(select(Delivery)):
            delivery.parts = [part | {"suggested": True} for part in delivery.parts]
    assert "no new or changed grade" in teacher.get("release").text
    assert moodle.launch("s2", link).get().one(".feedback .text").get_text() == FEEDBACK


def test_several_questions_send_the_total_and_feedback_per_question(world):
    link, teacher = world.activity([CAPITAL, ("E della Svizzera?", "Berna", "1,5")], language="it")
    world.answer(link, ("Sydney", "Berna"), ("Sydney", "Zurigo"))
    teacher.add_mark("Città", "0,5", "È la più grande.")
    teacher.grade({"Sydney": "Città"})
    teacher.grade({"Berna": "Corretta"}, question=2)
    release(world, teacher)
    comment = f"Domanda 1, “{CAPITAL[0]}” (0,5/2)\nÈ la più grande.\n\nDomanda 2, “E della Svizzera?” (1,5/1,5)"
    assert cell(link, "s1") == (2, [comment])
    assert cell(link, "s2") == (None, [])


def test_a_missing_answer_counts_as_zero_only_when_the_teacher_says_so(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra")
    teacher.grade({"Canberra": "Correct"})
    teacher.write_activity([(*CAPITAL, "1"), ("Added later?", "", "2")])
    assert "no new or changed grade" in teacher.get("release").text
    release(moodle, teacher, zero=1)
    assert cell(link, "s1") == (
        2,
        [f"Question 1, “{CAPITAL[0]}” (2/2)\n\nQuestion 2, “Added later?” (0/2)\nNo answer."],
    )


def test_a_release_sends_what_its_preview_showed(moodle):
    link, teacher = graded(moodle)
    seal = teacher.get("release").one("[name=seal]")["value"]
    teacher.grade({"Perth": "Correct"})
    assert "changed since this preview" in teacher.post("release", seal=seal).error
    moodle.work()
    assert link.grade("s1") is None


def test_a_double_click_and_new_points_double_no_comment(world):
    link, teacher = graded(world)
    seal = teacher.get("release").one("[name=seal]")["value"]
    for _ in range(2):
        teacher.post("release", seal=seal)
        world.work()
    teacher.post(f"{teacher.question()}/marks", id="3", name="City", points="1", feedback=FEEDBACK)
    release(world, teacher)
    assert cell(link, "s2") == (1, [FEEDBACK])


def test_a_second_release_replaces_one_that_has_not_left(world):
    link, teacher = graded(world)
    teacher.release()
    teacher.grade({"Sydney": "Incorrect"})
    release(world, teacher)
    assert cell(link, "s2") == (0, [])


@pytest.mark.parametrize(
    ("fault", "on", "after"),
    [
        ("drop-reply", "scores", 1),
        ("500", "scores", 0),
        ("throttle", "scores", 1),
        ("throttle-403", "results", 0),
        ("500", "results", 3),
        ("timeout", "scores", 1),
        ("500", "token", 0),
    ],
)
@pytest.mark.parametrize("flavour", ["moodle", "canvas"])
def test_passing_faults_are_ridden_out(make_world, flavour, fault, on, after):
    world = make_world(flavour, lms_timeout=1)
    link, teacher = graded(world)
    world.lms.hang = 1.2
    world.lms.expire_tokens()
    # A pause that is asked of several requests at once is first met with fewer of them.
    times = {"timeout": 1, "throttle": 3, "throttle-403": 3}.get(fault, 2)
    world.lms.fail(fault, times=times, after=after, on=on)
    teacher.release()
    world.work_once()
    assert "Trying again shortly" in teacher.get("deliveries").text
    world.work()
    assert [cell(link, "s1"), cell(link, "s2")] == [(2, []), (0.5, [FEEDBACK])]
    assert set(teacher.states().values()) == {"sent"}


def test_one_token_serves_a_whole_release(moodle):
    _, teacher = graded(moodle)
    before = moodle.lms.tokens_issued
    release(moodle, teacher)
    assert moodle.lms.tokens_issued == before + 1


def test_a_grade_changed_in_the_lms_is_replaced_only_after_asking(canvas):
    link, teacher = graded(canvas)
    link.override("s1", 1.25)
    link.override("s2", 1.75)
    release(canvas, teacher)
    assert teacher.states() == {"Student 1": "conflict", "Student 2": "conflict"}
    assert "The gradebook has 1.75/2" in " ".join(teacher.deliveries()["Student 2"].get_text().split())
    assert cell(link, "s2") == (1.75, [])

    settle(canvas, teacher, "Student 1", "keep")
    link.override("s2", 1.5)
    settle(canvas, teacher, "Student 2", "overwrite")
    assert cell(link, "s2") == (1.5, []), "she agreed to replace 1.75, not 1.5"
    settle(canvas, teacher, "Student 2", "overwrite")
    assert [cell(link, "s1"), cell(link, "s2")] == [(1.25, []), (0.5, [FEEDBACK])]


def test_a_change_after_the_first_release_is_noticed_by_the_second(world):
    link, teacher = graded(world)
    release(world, teacher)
    link.override("s1", 1.25)
    teacher.grade({"Canberra": "City"})
    release(world, teacher)
    assert teacher.states()["Student 1"] == "conflict"
    assert cell(link, "s1")[0] == 1.25


def test_a_locked_grade_fails_alone_and_says_why(moodle):
    link, teacher = graded(moodle)
    link.lock("s1")
    release(moodle, teacher)
    assert teacher.states() == {"Student 1": "failed", "Student 2": "sent"}
    assert "locked" in teacher.deliveries()["Student 1"].get_text()


def test_a_student_who_left_fails_alone_and_can_be_retried(world):
    link, teacher = graded(world)
    world.course.unenrol("s1")
    release(world, teacher)
    assert teacher.states() == {"Student 1": "failed", "Student 2": "sent"}
    world.course.enrol(id="s1", name="Student 1", email="s1@example.com", role="student")
    settle(world, teacher, "Student 1", "retry")
    assert cell(link, "s1")[0] == 2


def test_a_permanent_fault_stops_the_whole_release_until_a_retry(canvas):
    link, teacher = graded(canvas)
    canvas.course.concluded = True
    release(canvas, teacher)
    assert set(teacher.states().values()) == {"failed"}
    assert "concluded" in teacher.get("deliveries").text
    canvas.course.concluded = False
    teacher.post("deliveries", retry="")
    canvas.work()
    assert cell(link, "s2") == (0.5, [FEEDBACK])


def test_grading_after_the_due_date_makes_no_work_late(canvas):
    link, teacher = canvas.activity()
    canvas.answer(link, "Canberra")
    link.due_at = datetime.now(UTC)
    canvas.lms.fail("drop-reply")
    teacher.grade({"Canberra": "Correct"})
    release(canvas, teacher)
    grade = link.grade("s1")
    assert (grade.score, grade.attempts, grade.late) == (2, 1, False)


def test_a_hand_in_erases_no_grade(world):
    link, _ = world.activity()
    link.override("s1", 1.5)
    world.answer(link, "Canberra")
    world.work()
    assert cell(link, "s1")[0] == 1.5


def test_moodles_clock_being_ahead_blocks_no_regrade(moodle):
    link, teacher = graded(moodle)
    moodle.lms.clock_offset = 20
    release(moodle, teacher)
    teacher.grade({"Canberra": "Incorrect"})
    release(moodle, teacher)
    assert cell(link, "s1")[0] == 0


def test_a_launch_that_names_no_column_finds_the_links_own(world):
    link = world.launch("t1").add_activity(world.course, [CAPITAL])

    def without_column(claims):
        del claims[AGS]["lineitem"]

    world.launch("s1", link, change=without_column).answer("Canberra")
    teacher = world.launch("t1", link, change=without_column)
    teacher.grade({"Canberra": "Correct"})
    release(world, teacher)
    assert cell(link, "s1")[0] == 2


def test_canvas_refusing_the_test_student_holds_up_nobody(canvas):
    _, teacher = graded(canvas)
    canvas.course.people["s1"].test_student = True
    release(canvas, teacher)
    assert teacher.states() == {"Student 1": "failed", "Student 2": "sent"}
    assert "Test Student" in teacher.deliveries()["Student 1"].get_text()


def test_an_unpublished_course_is_named_as_the_likely_cause(canvas):
    _, teacher = graded(canvas)
    canvas.course.published = False
    release(canvas, teacher)
    assert ["probably not published" in row.get_text() for row in teacher.deliveries().values()] == [True, True]
