"""Reading Canvas's submissions in lots, within its allowance."""

from collections import Counter

from flask import request, request_started

from tests.support.pulling import FEEDBACK, cell, release

BULK = "url:GET|/api/v1/courses/:course_id/students/submissions"


def class_of(canvas, size):
    assignment = canvas.allow_pulls().assignment(*["Sydney"] * size)
    teacher = canvas.pull(assignment)
    teacher.add_mark("City", "0.5", FEEDBACK)
    teacher.grade({"Sydney": "City"})
    canvas.work()
    return assignment, teacher


def test_a_lot_is_read_at_once_and_a_student_who_left_or_was_graded_spoils_nothing_of_it(canvas):
    assignment, teacher = class_of(canvas, 30)
    canvas.course.unenrol("s3")
    canvas.course.mark(assignment, "s25", 1.25)
    canvas.lms.fail("drop-reply", after=12)
    calls = Counter()

    def count(_):
        calls[request.method, request.endpoint] += 1

    with request_started.connected_to(count, canvas.lms.app):
        release(canvas, teacher)
    others = [f"s{number}" for number in range(1, 31) if number not in (3, 25)]
    assert [cell(assignment, user) for user in others] == [(0.5, [FEEDBACK])] * 28
    assert Counter(teacher.states().values()) == {"sent": 28, "failed": 1, "conflict": 1}
    assert (cell(assignment, "s25"), calls["PUT", "submissions.of_one"]) == ((1.25, []), 28)
    # Only the lot of the student who left is read singly before it is written, and the one whose reply was lost.
    assert calls["GET", "submissions.of_one"] <= 12


def test_a_consent_without_the_scope_for_lots_still_releases(canvas):
    assignment, teacher = class_of(canvas, 3)
    canvas.lms.withheld.add(BULK)
    release(canvas, teacher)
    assert [cell(assignment, f"s{number}") for number in (1, 2, 3)] == [(0.5, [FEEDBACK])] * 3


def test_a_low_allowance_is_waited_for_before_canvas_has_to_refuse(canvas, monkeypatch):
    _, teacher = class_of(canvas, 8)
    bucket = canvas.lms.flavour.gate.buckets["t1"]
    bucket.level, bucket.cost = 480, 15

    def pass_time(seconds):
        bucket.level -= 10 * seconds

    monkeypatch.setattr("lti_tool.lms.canvas.api.sleep", pass_time)
    release(canvas, teacher)
    assert (set(teacher.states().values()), bucket.refusals) == ({"sent"}, 0)
