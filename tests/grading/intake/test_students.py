"""Drafts, receipts, the closing time, and what a student is told of a grade."""

from datetime import UTC, datetime, timedelta

import pytest
import requests
from sqlalchemy import update

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Visit
from lti_tool.db.decisions import Decision, Scope
from lti_tool.lms.claims import LTI
from tests.support.term import give, release
from tests.support.visitor import Page
from tests.support.world import CAPITAL


def change(world, table, **values):
    with world.tool.session.begin() as db:
        db.execute(update(table).values(**values))


def test_a_draft_outlasts_its_launch_and_is_nobody_elses(moodle):
    link, teacher = moodle.activity()
    assert moodle.launch("s1", link).post("draft", **{"answer-1": "Perhaps Perth"}).status == 204
    assert "No answers yet" in teacher.get().text
    change(moodle, Visit, expires_at=datetime.now(UTC))

    assert "Perth" not in moodle.launch("s2", link).get().text
    student = moodle.launch("s1", link)
    assert student.get().one("textarea").get_text() == "Perhaps Perth"
    assert not student.get().all("#receipt")
    page = student.answer("Canberra")
    assert page.one("textarea").get_text() == "Canberra"
    assert "Student 1 handed in on" in page.text
    assert "1 of 1" in page.one("#receipt").get_text()
    assert not page.all("#restored")


def test_a_hand_in_that_meets_an_expired_visit_gives_the_text_back_in_the_students_language(moodle):
    course = moodle.add_course("corso", "it")
    student = moodle.launch("s1", moodle.activity(course=course)[0], course)
    action = student.get().one("form")["action"]
    change(moodle, Visit, expires_at=datetime.now(UTC))
    page = student.post(action, **{"answer-1": "<b>Canberra</b>"})
    assert (page.status, page.one("html")["lang"]) == (401, "it")
    assert page.one("#unsent textarea").get_text() == "<b>Canberra</b>"


def test_a_form_too_large_to_read_still_gets_the_error_page(moodle):
    student = moodle.launch("s1", moodle.activity()[0])
    form = {"token": student.token, "answer-1": "a" * 2000}
    moodle.app.config["MAX_FORM_MEMORY_SIZE"] = moodle.app.config["MAX_CONTENT_LENGTH"] = 1000
    assert "too much" in Page(requests.post(f"{student.home}answers", form)).error


@pytest.mark.parametrize(
    ("typed", "stored"),
    [("2099-01-15T17:00", "2099-01-15T16:00"), ("2099-07-15T17:00", "2099-07-15T15:00")],
)
def test_the_closing_time_is_read_on_the_teachers_clock(moodle, typed, stored):
    link, teacher = moodle.activity(closes=typed, time_zone="Europe/Rome")
    assert moodle.launch("s1", link).get().one("#closes time")["datetime"] == f"{stored}:00+00:00"
    assert teacher.get("edit").one("[name=closes]")["value"] == typed


def test_a_closing_time_that_does_not_exist_is_refused(moodle):
    _, teacher = moodle.activity()
    for closes, zone, cause in [
        ("2030-03-31T02:30", "Europe/Rome", "clocks skip"),
        ("tomorrow", "UTC", "a date and a time"),
        ("0001-01-01T00:00", "Asia/Tokyo", "a date and a time"),
        ("2030-01-01T10:00", "Rome", "time zone"),
    ]:
        assert cause in teacher.write_activity([(*CAPITAL, "1")], closes=closes, time_zone=zone).error


def test_a_late_hand_in_is_refused_and_waits_as_a_draft_for_an_extension(canvas):
    link, teacher = canvas.activity()
    later = (datetime.now(UTC) + timedelta(days=1)).isoformat()
    student = canvas.launch("s1", link, change=lambda claims: claims[LTI + "custom"].update(canvas_lock_at=later))
    student.answer("Sydney")
    teacher.write_activity([(*CAPITAL, "1")], closes="2020-01-01T00:00", close_now="on")
    page = student.post("answers", **{"answer-1": "Canberra"})
    assert "closed" in page.error
    assert [quote.get_text() for quote in page.all("blockquote")] == ["Sydney", "Canberra"]
    assert "Canberra" in page.one(".unsent").get_text()

    teacher.write_activity([(*CAPITAL, "1")], closes="")
    assert student.get().one("textarea").get_text() == "Canberra"


def test_a_student_is_told_how_the_released_mark_was_chosen(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra", "Sydney", "Perth", "ACT")
    automatic = give(moodle, "ACT", "Correct", Scope.SUGGESTIONS)
    with moodle.tool.session.begin() as db:
        db.get_one(Decision, automatic).automatic = True
    give(moodle, "Canberra", "Correct", Scope.SUGGESTIONS)
    give(moodle, "Sydney", "Incorrect", Scope.CLUSTER)
    give(moodle, "Perth", "Incorrect")
    give(moodle, "Perth", "Incorrect", Scope.CLUSTER)
    release(moodle, teacher)
    give(moodle, "Sydney", "Correct", Scope.ANSWER)
    told = [moodle.launch(f"s{number}", link).get().one(".how").get_text() for number in (1, 2, 3, 4)]
    starts = ["A model suggested", "A model put", "Your teacher chose", "A model gave this mark automatically"]
    for sentence, start in zip(told, starts, strict=True):
        assert sentence.startswith(start)


def test_a_pulled_activity_takes_no_answers_and_shows_only_a_released_result(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra")
    give(moodle, "Canberra", "Correct")
    release(moodle, teacher)
    change(moodle, Activity, pulled=True)

    other = moodle.launch("s2", link)
    assert "own assignment or quiz" in other.get().text
    assert CAPITAL[0] not in other.get().text
    assert [other.post(path, **{"answer-1": "x"}).status for path in ("answers", "draft")] == [400, 400]
    assert "2/2" in moodle.launch("s1", link).get().one("#result").get_text()

    kept = (*CAPITAL, "1")
    for questions in ([kept, ("More?", "", "1")], [("Other?", "", "2")], [(CAPITAL[0], "", "3", "1")]):
        assert "come from the LMS" in teacher.write_activity(questions).error
    assert teacher.write_activity([(CAPITAL[0], "ACT", "2", "1")]).status == 200
    assert not teacher.get("edit").all("[name=add], .tabs [href$=upload]")
