"""Grades that went to a column of the tool's, when the original begins to take them."""

from tests.support.pulling import FEEDBACK, cell, graded, pull_again, release, settle
from tests.support.quizzes import graded as graded_quiz
from tests.support.quizzes import parts, quiz_of


def in_a_column(world):
    assignment, teacher = graded(world, comments=False)
    teacher.post("pull", column="")
    return assignment, teacher


def move(world, teacher):
    assert pull_again(world, teacher).all("#move")
    teacher.post("pull", original="")
    world.work()


def test_a_quiz_moves_out_of_its_column_once_the_plugin_is_there(moodle):
    quiz = quiz_of(moodle)
    teacher = graded_quiz(moodle, quiz)
    release(moodle, teacher)
    assert "weight of 0" in teacher.get("deliveries").one("#counts-twice").get_text()

    moodle.lms.plugin = True
    move(moodle, teacher)
    assert teacher.get("release").all("#old-column")
    moodle.work()
    assert len(moodle.course.columns) == 1
    release(moodle, teacher)
    assert parts(quiz, "s2")[1] == (1, FEEDBACK)
    assert set(teacher.states().values()) == {"sent"}
    assert moodle.course.columns == {}
    assert not teacher.get("release").all("#old-column, #counts-twice, #move, [name=seal]")


def test_a_column_that_someone_edited_is_left_for_the_teacher_to_delete(moodle):
    assignment, teacher = in_a_column(moodle)
    release(moodle, teacher)
    (column,) = moodle.course.columns.values()
    moodle.course.override(column, "s2", 0.5, "See me.")
    assignment.comments = True
    move(moodle, teacher)
    release(moodle, teacher)
    assert cell(assignment, "s2") == (0.5, [FEEDBACK])
    assert column.id in moodle.course.columns

    moodle.course.columns.clear()
    assert teacher.get("release").all("#old-column")
    moodle.work()
    assert not teacher.get("release").all("#old-column")


def test_a_grade_goes_only_where_it_was_released_for(moodle):
    assignment, teacher = in_a_column(moodle)
    moodle.lms.faults.single_out("s2", "400")
    release(moodle, teacher)
    moodle.lms.faults.clear()
    assignment.comments = True
    move(moodle, teacher)
    settle(moodle, teacher, "Student 2", "retry")
    assert "another place in the LMS" in teacher.deliveries()["Student 2"].get_text()
    assert cell(assignment, "s2") == (None, [])
