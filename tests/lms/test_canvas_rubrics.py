"""Canvas's rubrics, letters, and complete and incomplete: in as criteria and marks, and back with the grade."""

import pytest

from lti_tool.sandbox.canvas import grading
from tests.lms.test_pulled_rubrics import REMARK, add_level, give, marks
from tests.support.pulling import cell, pull_again, release, settle


def row(id, title, *ratings, **settings):
    listed = [{"id": f"{id}-{points}", "description": name, "points": points} for name, points in ratings]
    return {"id": id, "description": title, "ratings": listed, **settings}


def pulled(canvas, points=5, **settings):
    assignment = canvas.allow_pulls().assignment("Canberra", "Sydney", points=points, **settings)
    return assignment, canvas.pull(assignment)


def graded(canvas, **settings):
    criteria = [
        row("_1", "City", ("Canberra", 3), ("A city", 1), ("No city", 0)),
        row("_2", "Reason", ("Full Marks", 2), ("No Marks", 0), long_description="Says <b>why</b>"),
        row("_3", "Outcome", ("Meets", 3), ("Does not", 0), ignore_for_scoring=True),
    ]
    assignment, teacher = pulled(canvas, criteria=criteria, **settings)
    add_level(canvas, "The largest city", marks(canvas)["City: Canberra"] / 2)
    give(canvas, "Canberra", "Canberra", "Full Marks")
    give(canvas, "Sydney", "The largest city", "No Marks")
    return assignment, teacher


def assess(canvas, assignment, user, **rows):
    """As a colleague does in SpeedGrader."""
    grading.update(canvas.course, assignment, user, "colleague", {"rubric_assessment": rows})


def scores(assignment):
    return [assignment.grade(user).score for user in ("s1", "s2")]


@pytest.mark.parametrize(
    ("binding", "points", "expected"), [(True, 5, [5, 1.5]), (True, 4, [5, 1.5]), (False, 10, [10, 3])]
)
def test_a_rubric_goes_back_filled_in_with_the_grade(canvas, binding, points, expected):
    assignment, teacher = graded(canvas, rubric=binding, points=points)
    assert marks(canvas)["Reason: Says why: Full Marks"] == expected[0] * 2 / 5
    assert ("rubric's total" in teacher.get().text) == (points == 4)
    canvas.lms.fail("drop-reply")
    release(canvas, teacher)
    assert (scores(assignment), set(teacher.states().values())) == (expected, {"sent"})
    assert assignment.work["s2"].assessment == {
        "_1": {"rating_id": None, "points": 1.5, "comments": REMARK},
        "_2": {"rating_id": "_2-0", "points": 0, "comments": ""},
    }
    assert len(assignment.work["s2"].comments) == 1


def test_a_colleagues_rows_are_replaced_only_after_asking_and_an_outcomes_never(canvas):
    assignment, teacher = graded(canvas)
    assess(canvas, assignment, "s1", _3={"points": 3})
    assess(canvas, assignment, "s2", _1={"comments": "To be discussed"})
    release(canvas, teacher)
    assert teacher.states() == {"Student 1": "sent", "Student 2": "conflict"}
    assert {id: rating["points"] for id, rating in assignment.work["s1"].assessment.items()} == {
        "_1": 3,
        "_2": 2,
        "_3": 3,
    }
    settle(canvas, teacher, "Student 2", "overwrite")
    assert scores(assignment) == [5, 1.5]

    assess(canvas, assignment, "s1", _1={"points": 3, "comments": "Mine"}, _2={"points": 2})
    for text in ("Canberra", "Sydney"):
        give(canvas, text, "A city")
    release(canvas, teacher)
    assert (teacher.states(), scores(assignment)) == ({"Student 1": "conflict", "Student 2": "sent"}, [5, 1])


def test_a_rubric_that_changed_in_canvas_is_pulled_again_first(canvas):
    assignment, teacher = graded(canvas, rubric=True)
    assignment.criteria[1]["ratings"][0]["points"] = 4
    release(canvas, teacher)
    assert (scores(assignment), set(teacher.states().values())) == ([None, None], {"failed"})
    pull_again(canvas, teacher)
    release(canvas, teacher)
    assert scores(assignment) == [7, 1.5]


@pytest.mark.parametrize("points", [5, 0])
def test_complete_and_incomplete_are_the_marks_also_without_points(canvas, points):
    assignment, teacher = pulled(canvas, points, scale=True)
    teacher.grade({"Canberra": "Complete", "Sydney": "Incomplete"})
    release(canvas, teacher)
    assert [assignment.work[user].complete for user in ("s1", "s2")] == [True, False]
    assert (scores(assignment), set(teacher.states().values())) == ([points, 0], {"sent"})


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        ({}, {"A": 5, "B": 4.45, "C": 3.95, "D": 3.45, "F": 2.95}),
        ({"4": 0.75, "2": 0.5, "0": 0}, {"4": 5, "2": 3.7, "0": 2.45}),
    ],
)
def test_letters_are_marks_and_other_points_still_go(canvas, letters, expected):
    assignment, teacher = pulled(canvas, letters=letters)
    assert marks(canvas) == expected
    second = list(expected)[1]
    teacher.add_mark("Little", "2")
    teacher.grade({"Canberra": second, "Sydney": "Little"})
    release(canvas, teacher)
    assert [cell(assignment, user)[0] for user in ("s1", "s2")] == [expected[second], 2]
