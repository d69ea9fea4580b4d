"""A Moodle without the plugin: a forced language, newer versions, and what a quiz's column cannot follow."""

import pytest

from lti_tool.sandbox.moodle import assignments, quizzes
from tests.support.pulling import pull_again, release
from tests.support.quizzes import graded, quiz_of


def test_a_course_that_forces_italian_gives_its_marks_and_keys(moodle):
    moodle.course.language = "it"
    teacher = moodle.pull(quiz_of(moodle))
    assert [box.get_text().strip() for box in teacher.get("edit").all("[name=key]")][:3] == ["", "median", ""]


def test_moodle_5_needs_only_the_newer_function_and_an_abandoned_attempt_is_passed_over(moodle):
    moodle.lms.version = (5, 0)
    moodle.lms.withheld.add("mod_quiz_get_user_attempts")
    quiz = quiz_of(moodle)
    moodle.course.hand_in(quiz, "s1", {1: "<p>Hobart</p>"}, finished=False)
    quiz.work["s1"].attempts[-1].abandoned = True
    release(moodle, teacher := graded(moodle, quiz))
    assert teacher.states() == {"Student 1": "sent", "Student 2": "sent", "Student 3": "sent"}


@pytest.mark.parametrize("plugin", [False, True])
def test_an_allocation_that_moodle_5_2_does_not_tell_costs_that_assignment_alone(moodle, plugin):
    moodle.allow_pulls().lms.version = (5, 2)
    moodle.lms.plugin = plugin
    moodle.course.enrol("a1", "Marker", role="assistant")
    plain = moodle.assignment("Canberra")
    allocated = moodle.assignment("Perth", "Sydney", workflow=True, allocation=True)
    allocated.work["s2"].marker_id = "a1"
    moodle.pull(allocated)
    assert moodle.pull(plain, "a1").find("Canberra")
    offers = moodle.picker("a1").get().one("#offers")
    assert (len(offers.select("button")), "whose work you were allocated" in offers.get_text()) == (
        1 + plugin,
        not plugin,
    )
    if plugin:
        marker = moodle.pull(allocated, "a1")
        text = marker.get(marker.question()).text
        assert "Sydney" in text and "Perth" not in text


def test_a_field_that_a_reply_lacks_costs_one_activity_and_is_named(moodle, monkeypatch):
    moodle.allow_pulls()
    broken, whole = moodle.assignment("Perth"), moodle.assignment("Canberra")
    record = assignments._record

    def without_a_field(assignment):
        return {
            name: value for name, value in record(assignment).items() if assignment is whole or name != "teamsubmission"
        }

    monkeypatch.setattr(assignments, "_record", without_a_field)
    assert "has no “teamsubmission”" in moodle.pull(broken).get().text
    assert moodle.pull(whole).find("Canberra")


def test_a_mark_that_is_given_in_the_quiz_after_a_release_is_pointed_out(moodle):
    release(moodle, teacher := graded(moodle, quiz := quiz_of(moodle)))
    quizzes.mark(quiz, "s1", 1, 3, "", "t1")
    quizzes.mark(quiz, "s2", 2, 1, "", "t1")
    pull_again(moodle, teacher)
    assert "itself: Student 1. " in teacher.get("release").one("#marked-otherwise").get_text()
