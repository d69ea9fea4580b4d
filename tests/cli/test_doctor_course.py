"""`groupgrade doctor --course`, against both practice LMSs."""

import pytest

from lti_tool.lms.claims import VARIABLES
from lti_tool.platforms.trial_grades import COMMENT
from lti_tool.sandbox.coursework import Question
from tests.cli.test_doctor import failures
from tests.lms.test_canvas_rubrics import row
from tests.support.pulling import cell

PERSONAL = ("Student ", "Teacher 1", "example.com", "s1", "s2", "t1", "Wagga", "Course c1", "Essay")


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr("lti_tool.platforms.course_trial.PAUSE", 0)


def furnished(world):
    """An activity of the tool's, an assignment, and each kind of quiz. Two students have answered."""
    link, _ = world.activity()
    coursework = [world.allow_pulls().assignment("Wagga", "Wagga")]
    for kind in ("quiz", "new-quiz") if world.flavour == "canvas" else ("quiz",):
        coursework.append(world.course.add_coursework(kind, "Quiz", [Question(1, "Where?", 4)], 4))
        for user in ("s1", "s2"):
            world.course.hand_in(coursework[-1], user, {1: "Wagga"})
    world.picker()
    return link, coursework


def test_it_reads_everything_writes_for_the_named_student_alone_and_names_nobody(world, command):
    link, coursework = furnished(world)
    assignment = coursework[0]

    def cells(user):
        return [link.grade(user), *(cell(one, user) for one in coursework)]

    before = {user: repr(cells(user)) for user in ("s1", "s2")}
    reading = command("doctor --course 1", world)
    assert (reading.exit_code, failures(reading)) == (0, [])
    assert reading.stdout.count("questions 1, answers 2") == len(coursework)
    assert {user: repr(cells(user)) for user in before} == before

    writing, again = (command("doctor --course 1 --student S1@example.com --yes", world) for _ in range(2))
    assert (failures(writing), failures(again)) == ([], [])
    assert writing.stdout.count("written and read back") == again.stdout.count("there already") >= 2
    assert (cell(assignment, "s1"), link.grade("s1").comments) == ((2, [COMMENT]), [COMMENT])
    assert repr(cells("s2")) == before["s2"]
    assert [word for word in PERSONAL if word in reading.stdout + writing.stdout] == []


def test_it_leaves_a_teachers_grade_and_a_groups_alone_and_asks_first(canvas, command):
    canvas.course.people["s1"].group = canvas.course.people["s2"].group = 7
    graded = canvas.allow_pulls().assignment("Wagga")
    canvas.course.mark(graded, "s1", 1)
    shared = canvas.assignment("Wagga", teams=True)
    open_one = canvas.assignment("Wagga", rubric=True, criteria=[row("_1", "City", ("Right", 2), ("Wrong", 0))])
    canvas.picker()
    assert command("doctor --course 1 --student s1", canvas).exit_code == 1
    assert cell(open_one, "s1") == (None, [])
    command("doctor --course 1 --student s1 --yes", canvas)
    assert [cell(one, "s1") for one in (graded, shared, open_one)] == [(1, []), (None, []), (2, [COMMENT])]
    assert open_one.work["s1"].assessment == {"_1": {"rating_id": "_1-2", "points": 2, "comments": COMMENT}}


def test_a_fault_is_named_and_the_rest_is_still_tried(canvas, command, monkeypatch):
    _, (assignment, quiz, new_quiz) = furnished(canvas)
    canvas.lms.withheld.add("url:GET|/api/v1/courses/:course_id/quizzes/:quiz_id/questions")
    monkeypatch.setattr("lti_tool.sandbox.canvas.new_quizzes._item_json", lambda _: {"Wagga": "s1"})
    monkeypatch.setattr("lti_tool.sandbox.canvas.comments.in_the_api", lambda comment: comment[:20])
    canvas.lms.flavour.oauth.unticked.add("url:GET|/api/v1/courses/:course_id/students/submissions")
    result = command("doctor --course 1 --student s1 --yes", canvas)
    assert failures(result) == [
        f"Assignment {assignment.id}, trial grade",
        f"Quiz {quiz.id}, work",
        f"Quiz {new_quiz.id}, work",
    ]
    for cause in ("What differs: comment", "lacks a scope", "KeyError in canvas/new_quiz.py", "release is slower"):
        assert cause in result.stdout
    assert [word for word in PERSONAL if word in result.stdout] == []


def test_an_unregistered_service_address_comes_with_the_command_that_mends_it(canvas, command):
    canvas.lms.flavour.account_url = canvas.lms.base_url.replace("127.0.0.1", "localhost")
    canvas.lms.tool_custom = VARIABLES
    canvas.activity()
    broken = command("doctor --course 1", canvas)
    assert failures(broken)[0] == "Platform: the addresses of its services are registered"
    command(broken.stdout.partition("run: groupgrade ")[2].splitlines()[0], canvas)
    assert failures(command("doctor --course 1", canvas)) == []


def test_bad_input_is_named(moodle, command):
    moodle.activity()
    for line, cause in (
        ("--course 9", "privacy courses"),
        ("--student s1", "need --course"),
        ("--course 1 --student t1", "this id or address: 0"),
        ("--course 1 --teacher s1", "No such teacher"),
    ):
        result = command(f"doctor {line}", moodle)
        assert (result.exit_code, cause in result.stderr) == (2, True), line
