"""Writing activities, answering them, and copying them."""

from datetime import UTC, datetime, timedelta

import pytest

from lti_tool.lms.claims import LTI
from tests.support.world import CAPITAL


@pytest.mark.parametrize(
    ("question", "cause"),
    [(("Why?", "", "1,000"), "“1,000” is not a number"), (("Why?", "", "0"), "0.01"), (("", "key", "1"), "its text")],
)
def test_a_refused_form_comes_back_filled_in(moodle, question, cause):
    page = moodle.launch("t1").write_activity([CAPITAL, question])
    assert cause in page.error
    assert [box.get_text() for box in page.all("[name=prompt]")] == [CAPITAL[0], question[0]]


def test_a_refusal_has_local_numbers(moodle):
    teacher = moodle.launch("t1", course=moodle.add_course("corso", "it"))
    assert "da 0,01 a 10000 " in teacher.write_activity([("Perché?", "", "0")]).error


def test_changing_points_scales_the_marks_and_keeps_the_grades(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Sydney")
    teacher.add_mark("Half", "1")
    teacher.grade({"Sydney": "Half"})
    teacher.write_activity([(CAPITAL[0], "", "5", "1")], pipeline="passfail", language="it")
    moodle.work()
    assert teacher.get("release").one("tbody .points").get_text() == "2.5/5"


def test_a_question_with_answers_cannot_be_removed(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Sydney")
    assert "has answers" in teacher.write_activity([("Another?", "", "1")]).error
    assert "Another?" not in teacher.get().text


def test_an_overlong_answer_is_refused_and_given_back(moodle):
    link, _ = moodle.activity()
    page = moodle.launch("s1", link).answer("a" * 20_001)
    assert "limit is 20000" in page.error
    assert len(page.one("textarea").get_text()) == 20_001


def test_canvas_lock_date_closes_the_form(canvas):
    link, teacher = canvas.activity()
    past = (datetime.now(UTC) - timedelta(minutes=1)).isoformat()
    student = canvas.launch("s1", link, change=lambda claims: claims[LTI + "custom"].update(canvas_lock_at=past))
    assert "closed" in student.post("answers", **{"answer-1": "late"}).error
    assert "No answers yet" in teacher.get().text


def test_a_copy_has_the_questions_key_and_marks_and_its_own_answers_and_column(world):
    link, teacher = world.activity()
    world.answer(link, "Sydney")
    teacher.add_mark("Largest city", "0.5", "Not the capital.")
    course = world.add_course("next-term")
    copy = course.add_link("Quiz", link.custom, 2)
    world.launch("s2", copy, course).answer("Perth")

    again = world.launch("t1", copy, course)
    page = again.get(again.question())
    assert "Accepted: Canberra" in page.text
    assert "Sydney" not in page.text
    again.grade({"Perth": "Largest city"})
    again.release()
    world.work()
    assert copy.grade("s2").score == 0.5
    assert link.grade("s2") is None


def test_a_links_uuid_gives_an_outsider_no_key(moodle):
    link, teacher = moodle.activity()
    teacher.add_mark("Right", "2", "Canberra it is.")
    course = moodle.add_course("own")
    course.enrol(id="s9", name="Student 9", email="s9@example.com", role="teacher")
    outsider = moodle.launch("s9", course.add_link("Quiz", link.custom, 2), course)
    assert "Canberra" not in outsider.get(outsider.question()).reply.text
    assert outsider.get("edit").one("[name=key]").get_text() == ""


def test_a_link_made_without_deep_linking_opens_the_editor(moodle):
    teacher = moodle.launch("t1", moodle.course.add_link("By hand", {"note": "x"}, 2))
    assert teacher.get().one("[name=title]")["value"] == "By hand"
    assert "No answers yet" in teacher.write_activity([CAPITAL]).text
