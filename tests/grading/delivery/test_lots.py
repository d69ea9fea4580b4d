"""A release in lots, a few at once: what it costs the LMS, and that it does no more damage than one at a time."""

import threading
import time

from flask import request

from lti_tool.grading.delivery import lanes
from tests.support.pulling import FEEDBACK, cell, release
from tests.support.term import give

STUDENTS = [f"s{number}" for number in range(1, 31)]


def graded_class(world):
    assignment = world.allow_pulls().assignment(*["Sydney"] * len(STUDENTS))
    teacher = world.pull(assignment)
    give(world, "Sydney", "City", points="0.5", feedback=FEEDBACK)
    return assignment, teacher


class Door:
    """Stands before the LMS, and throttles whatever comes while it has `most` requests in hand."""

    def __init__(self, world, most=100):
        self.requests = self.throttled = self.busiest = self._inside = 0
        self._lock = threading.Lock()
        self._app = world.lms.app
        self._most = most
        world.server.app = self

    def __call__(self, environ, start_response):
        with self._lock:
            self.requests += 1
            if self._inside >= self._most:
                self.throttled += 1
                start_response("429 Too Many Requests", [("Content-Length", "0")])
                return []
            self._inside += 1
            self.busiest = max(self.busiest, self._inside)
        try:
            time.sleep(0.02)
            return self._app(environ, start_response)
        finally:
            with self._lock:
                self._inside -= 1


def test_moodle_takes_a_class_in_a_few_requests_and_one_students_trouble_is_theirs(moodle):
    assignment, teacher = graded_class(moodle)
    moodle.course.mark(assignment, "s7", 1.25)
    moodle.course.override(assignment.column, "s15", 1.75)
    moodle.course.unenrol("s23")
    door = Door(moodle)
    release(moodle, teacher)
    assert door.requests < len(STUDENTS)
    others = {name: state for name, state in teacher.states().items() if state != "sent"}
    assert others == {"Student 7": "conflict", "Student 15": "failed", "Student 23": "failed"}
    assert [cell(assignment, user)[0] for user in ("s7", "s15", "s23", "s24")] == [1.25, 1.75, None, 0.5]


def test_an_lms_that_takes_one_request_at_a_time_gets_every_grade_and_comment_once(world, monkeypatch):
    monkeypatch.setattr(lanes, "PAUSE", 0)
    assignment, teacher = graded_class(world)
    door = Door(world, most=1)
    release(world, teacher)
    assert [cell(assignment, user) for user in STUDENTS] == [(0.5, [FEEDBACK])] * len(STUDENTS)
    assert set(teacher.states().values()) == {"sent"}
    assert door.throttled < 10


def test_a_lot_whose_reply_was_lost_is_read_before_it_is_written_again(moodle):
    assignment, teacher = graded_class(moodle)
    moodle.lms.fail("drop-reply", times=3)
    teacher.release()
    moodle.work_once()
    assert set(teacher.states().values()) == {"waiting"}
    moodle.course.mark(assignment, "s5", 1.25)
    moodle.work()
    assert cell(assignment, "s5") == (1.25, [])
    assert [name for name, state in teacher.states().items() if state != "sent"] == ["Student 5"]


def test_a_reading_that_took_too_long_is_not_written_on(moodle, monkeypatch):
    assignment = moodle.allow_pulls().assignment("Sydney", "Sydney")
    teacher = moodle.pull(assignment)
    give(moodle, "Sydney", "Incorrect")
    monkeypatch.setattr("lti_tool.grading.delivery.lots.FRESH", 0)

    def marked_meanwhile(reply):
        if "get_submission_status" in "".join(request.form.values()) and cell(assignment, "s2")[0] is None:
            moodle.course.mark(assignment, "s2", 1.25)
        return reply

    moodle.lms.app.after_request_funcs[None].append(marked_meanwhile)
    release(moodle, teacher)
    assert teacher.states() == {"Student 1": "sent", "Student 2": "conflict"}
    assert cell(assignment, "s2") == (1.25, [])
