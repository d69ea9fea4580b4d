"""The Release page, the student's page and the gradebook agree in points, whatever becomes of a column's maximum."""

import jwt
import pytest

from lti_tool.sandbox.canvas import scores as canvas_scores
from lti_tool.sandbox.coursework import Question
from tests.support import pulling
from tests.support.pulling import cell, pull_again
from tests.support.term import give, release, submit
from tests.support.visitor import CONTENT_ITEMS
from tests.support.world import CAPITAL


def graded(world):
    """Out of 2, student 1 has 2, student 2 has 0, and student 3 is not graded."""
    link, teacher = world.activity()
    world.answer(link, "Canberra", "Sydney", "Perth")
    give(world, "Canberra", "Correct")
    give(world, "Sydney", "Incorrect")
    return link, teacher


def set_points(teacher, points):
    assert teacher.write_activity([(*CAPITAL[:2], points, "1")]).status == 200


def scores(link):
    return [grade and grade.score for grade in map(link.grade, ("s1", "s2", "s3", "s4"))]


def choose(world, teacher, path, choice):
    page = teacher.get(path)
    assert submit(teacher, page.one("#column-choice"), page.one(f"#column [value={choice}]")).status == 200
    world.work()


def row(teacher, student):
    return " ".join(teacher.deliveries()[student].get_text().split())


def result(world, link, user):
    return " ".join(world.launch(user, link).get().one("#result").get_text().split())


def test_new_points_reach_the_column_and_the_grades_that_were_sent_before(world):
    link, teacher = graded(world)
    release(world, teacher)
    set_points(teacher, "15")
    assert "Releasing changes the column to 15" in teacher.get("release").text
    world.lms.fail("drop-reply", after=1, on="lineitems")
    release(world, teacher)
    assert link.points == 15
    assert scores(link) == [15, 0, None, None], "an empty cell stays empty, and a true 0 stays"
    assert link.column.resource_id is not None
    assert row(teacher, "Student 1") == "Student 1 15/15 Sent"
    assert result(world, link, "s1") == "Your grade: 15/15"
    assert "no new or changed grade" in teacher.get("release").text


def test_a_grade_that_is_not_sent_again_is_shown_as_the_new_maximum_left_it(world):
    link, teacher = graded(world)
    release(world, teacher)
    teacher.write_activity([(*CAPITAL, "1"), ("Added later?", "", "3")])
    choose(world, teacher, "release", "resize")
    points = {"moodle": 5, "canvas": 2}[world.flavour]
    assert scores(link) == [points, 0, None, None]
    assert f"The gradebook has {points}/5" in row(teacher, "Student 1")
    assert result(world, link, "s1").startswith(f"Your grade: {points}/5")

    teacher.release(zero=1)
    world.work()
    assert scores(link)[0] == 2
    assert set(teacher.states().values()) == {"sent"}


def test_a_maximum_changed_in_the_lms_stops_the_release_until_she_chooses(world):
    link, teacher = graded(world)
    link.column.maximum = 30
    release(world, teacher)
    assert scores(link) == [None] * 4
    assert "column is out of 30, and this activity is out of 2" in teacher.get("deliveries").text

    choose(world, teacher, "deliveries", "scale")
    assert (link.points, scores(link)[0]) == (30, 30)
    assert row(teacher, "Student 1") == "Student 1 2/2 Sent The gradebook has 30/30."
    assert result(world, link, "s1").startswith("Your grade: 30/30")
    give(world, "Perth", "Half", points="1")
    assert "Student 3 1/2 15/30" in teacher.get("release").text
    release(world, teacher)
    assert (link.points, scores(link)[2]) == (30, 15)


def test_a_maximum_changed_in_canvas_after_the_release_shows_on_the_pages(canvas):
    link, teacher = graded(canvas)
    release(canvas, teacher)
    canvas_scores.resize(link.column, 8)
    teacher.get("deliveries")
    canvas.work()
    assert "The gradebook has 2/8" in row(teacher, "Student 1")
    choose(canvas, teacher, "release", "scale")
    release(canvas, teacher)
    assert scores(link)[:2] == [8, 0]


def test_a_choice_is_not_applied_to_another_maximum_than_she_saw(canvas):
    link, teacher = graded(canvas)
    set_points(teacher, "15")
    teacher.release()
    link.column.maximum = 40
    canvas.work()
    assert (link.points, scores(link)[0]) == (40, None)


def test_a_refused_change_of_the_column_is_said_and_sends_nothing(moodle):
    link, teacher = graded(moodle)
    set_points(teacher, "15")
    moodle.lms.fail("400", after=1, on="lineitems")
    release(moodle, teacher)
    assert (link.points, scores(link)) == (2, [None] * 4)
    assert "HTTP 400" in teacher.get("deliveries").one("#column-cause").get_text()


def test_a_column_that_cannot_be_read_is_taken_to_be_as_it_was_made(canvas):
    link, teacher = graded(canvas)
    canvas.lms.fail("400", times=20, on="lineitems")
    release(canvas, teacher)
    assert scores(link)[0] == 2
    set_points(teacher, "15")
    release(canvas, teacher)
    assert teacher.states()["Student 1"] == "failed"
    assert "does not let the tool see" in teacher.get("deliveries").text


@pytest.mark.parametrize(("choice", "maximum"), [("resize", 2.5), ("scale", 100)])
def test_a_total_that_moodle_cannot_add_is_asked_about_first(moodle, choice, maximum):
    questions = [(*CAPITAL[:2], "2.5")]
    asked = moodle.launch("t1").write_activity(questions)
    assert not asked.all("[name=JWT]")
    assert asked.all(f"#column [value={choice}]")
    link, teacher = moodle.activity(questions, column=choice)
    moodle.answer(link, "Canberra")
    teacher.grade({"Canberra": "Correct"})
    release(moodle, teacher)
    assert (link.points, link.grade("s1").score) == (maximum, maximum)


def test_an_activity_from_a_file_gets_a_column_in_its_own_points(moodle):
    reply = moodle.launch("t1").post("upload/start", title="From a file").one("[name=JWT]")["value"]
    (item,) = jwt.decode(reply, options={"verify_signature": False})[CONTENT_ITEMS]
    link = moodle.course.add_link(item["title"], item["custom"], item["lineItem"]["scoreMaximum"])
    teacher = moodle.launch("t1", link)
    teacher.write_activity([CAPITAL])
    moodle.answer(link, "Canberra")
    give(moodle, "Canberra", "Correct")
    release(moodle, teacher)
    assert (link.points, link.grade("s1").score) == (2, 2)


def test_a_pulled_assignment_whose_points_changed_gets_nothing_until_it_is_pulled_again(world):
    assignment, teacher = pulling.graded(world)
    release(world, teacher)
    teacher.grade({"x<y": "Correct"})
    assignment.column.maximum = 8
    release(world, teacher)
    assert "Pull again" in row(teacher, "Student 3")
    assert cell(assignment, "s3")[0] is None
    pull_again(world, teacher)
    release(world, teacher)
    assert [cell(assignment, user)[0] for user in ("s1", "s2", "s3")] == [8, 2, 8]


def test_a_quiz_that_the_lms_scales_shows_both_figures_beforehand(moodle):
    quiz = moodle.allow_pulls().course.add_coursework("quiz", "Quiz", [Question(1, CAPITAL[0], 4)], 10)
    moodle.course.hand_in(quiz, "s1", {1: "<p>Canberra</p>"})
    teacher = moodle.pull(quiz)
    give(moodle, "Canberra", "Correct")
    assert "Student 1 4/4 10/10" in teacher.get("release").text
    release(moodle, teacher)
    assert "The gradebook has 10/10" in row(teacher, "Student 1")
