"""Pulling a quiz's written answers, and the three ways in which its grades go back."""

import pytest

from tests.support.pulling import FEEDBACK, cell, pull_again, release, settle
from tests.support.quizzes import graded, parts, quiz_of


def test_a_moodle_quiz_goes_whole_to_one_new_column(moodle):
    teacher = graded(moodle, quiz_of(moodle, points=20))
    assert "grades go to a new gradebook column" in teacher.get("release").text
    assert "median" in teacher.get("edit").text
    moodle.lms.fail("drop-reply", after=1, on="lineitems")
    teacher.release()
    release_again = moodle.pull(next(iter(moodle.course.coursework.values())))
    assert set(release_again.states().values()) == {"sent"}
    (column,) = moodle.course.columns.values()
    assert {user: grade.score for user, grade in column.grades.items()} == {"s1": 14, "s2": 6, "s3": 20}
    essay = f"Question 2, “Capital of Australia?” (1/4)\n{FEEDBACK}"
    assert column.grades["s2"].comments == [f"Question 1, “Middle value?” (2/2)\n\n{essay}\n\nOther questions (0/4)"]


def test_a_moodle_quiz_is_got_through_however_often_it_is_cut_off(moodle):
    quiz = quiz_of(moodle)
    teacher = moodle.start_pull(quiz)
    for _ in range(4):
        moodle.lms.fail("500", after=2, on="submissions")
    for _ in range(6):
        moodle.work_once()
    assert "New or changed answers: 6" in teacher.get().text


def test_a_later_attempt_with_another_draw_replaces_the_earlier_one(world):
    teacher = graded(world, quiz := quiz_of(world))
    world.course.hand_in(quiz, "s2", {2: "<p>Bern</p>", 3: "median", 4: "no"})
    page = pull_again(world, teacher)
    assert [label.get_text() for label in page.all("label[for^=graded]")] == [
        f"{graded} of {answered} graded" for graded, answered in ((1, 1), (3, 3), (1, 2))
    ]


def test_a_classic_quiz_gets_points_and_a_comment_per_question(canvas):
    teacher = graded(canvas, quiz := quiz_of(canvas))
    quiz.work["s2"].attempts[0].responses[0].points = 1.5
    canvas.lms.fail("drop-reply")
    release(canvas, teacher)
    assert teacher.states() == {"Student 1": "sent", "Student 2": "conflict", "Student 3": "sent"}
    assert (parts(quiz, "s1"), cell(quiz, "s1")) == ([(1, FEEDBACK), (2, ""), (4, "")], (7, []))
    settle(canvas, teacher, "Student 2", "overwrite")
    teacher.grade({"Sydney": "Incorrect"})
    release(canvas, teacher)
    assert parts(quiz, "s2") == [(2, ""), (0, ""), (0, "")]


def test_a_classic_quiz_that_answers_200_and_changes_nothing_is_not_sent(canvas):
    teacher = graded(canvas, quiz := quiz_of(canvas))
    quiz.work["s1"].versions_drifted = True
    release(canvas, teacher)
    assert teacher.states() == {"Student 1": "failed", "Student 2": "sent", "Student 3": "sent"}


@pytest.mark.parametrize(
    ("withheld", "cause"),
    [
        ("include[]", "Allow Include Parameters"),
        ("url:GET|/api/v1/courses/:course_id/quizzes/:quiz_id/questions", "lacks a scope"),
    ],
)
def test_an_api_key_that_hides_the_answers_is_named(canvas, withheld, cause):
    canvas.lms.withheld.add(withheld)
    assert cause in canvas.pull(quiz_of(canvas)).get().one("#pull").get_text()


def test_a_new_quiz_gets_a_total_that_keeps_the_other_questions_points(canvas):
    teacher = graded(canvas, quiz := quiz_of(canvas, "new-quiz", points=20))
    canvas.course.mark(quiz, "s2", 19)
    canvas.lms.fail("drop-reply")
    release(canvas, teacher)
    essay = f"Question 1, “Capital of Australia?” (1/4)\n{FEEDBACK}"
    assert cell(quiz, "s1") == (10, [f"{essay}\n\nOther questions (4/6)"])
    assert teacher.states() == {"Student 1": "sent", "Student 2": "conflict"}
    assert cell(quiz, "s3") == (12, [])
