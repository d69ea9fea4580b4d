"""Who may pull what, and whom they then see."""

import jwt
import requests
from sqlalchemy import select

from lti_tool.db.courses import Person
from lti_tool.db.platforms import Grant, Platform
from lti_tool.lms.claims import LTI
from tests.support.pulling import cell, graded, release
from tests.support.visitor import CONTENT_ITEMS, Page
from tests.support.world import follow


def assistant_of(world, *students):
    assistant = world.course.enrol(id="a1", name="Assistant", role="assistant")
    assistant.limited = True
    for user in ("a1", *students):
        world.course.people[user].group = 7


def test_a_limited_assistant_sees_nothing_at_first_and_then_only_her_students(world):
    assistant_of(world, "s2")
    assignment = world.allow_pulls().assignment("Canberra", "Sydney", separate_groups=True)
    picker, teacher = world.picker("a1"), world.pull(assignment)
    teacher.grade({"Canberra": "Correct", "Sydney": "Incorrect"})
    assistant = follow(picker.post("sources", key=world.key_of(assignment)))
    assert "Asking the LMS" in assistant.get().text
    for path in ("release", "deliveries", "questions/1"):
        assert assistant.get(path).status == 403
    world.work()
    assert "1 of 1 graded" in assistant.get().text
    release(world, assistant)
    assert teacher.states() == {"Student 2": "sent"}

    world.course.mark(assignment, "s1", 1)
    release(world, teacher)
    assert list(assistant.states()) == ["Student 2"]
    assistant.post("deliveries", overwrite=teacher.deliveries()["Student 1"].select_one("[name=overwrite]")["value"])
    world.work()
    assert cell(assignment, "s1") == (1, [])


def test_a_canvas_assistant_sees_only_her_sections_answers_in_the_tool(canvas):
    assistant_of(canvas, "s2")
    canvas.course.people["s3"].group = 77
    link, teacher = canvas.activity()
    assistant = canvas.launch("a1", link)
    canvas.answer(link, "Canberra", "Sydney", "Perth")
    canvas.work()
    assert "0 of 1 graded" in assistant.get().text
    assert "0 of 3 graded" in teacher.get().text
    assert assistant.find("Sydney")
    assert not assistant.get(assistant.question(), q="Perth").all(".wording")

    # Some versions of Canvas send a JSON boolean.
    two = {"canvas_section_ids": "7,77", "canvas_section_restricted": True}
    assistant = canvas.launch("a1", link, change=lambda claims: claims[LTI + "custom"].update(two))
    assert "0 of 2 graded" in assistant.get().text
    canvas.course.people["a1"].limited = False
    assert "0 of 3 graded" in canvas.launch("a1", link).get().text


def test_a_moodle_marker_sees_only_those_allocated_to_her(moodle):
    assistant_of(moodle)
    assignment, _ = graded(moodle, workflow=True, allocation=True)
    assignment.work["s3"].marker_id = "a1"
    assert "0 of 1 graded" in moodle.pull(assignment, "a1").get().text


def test_the_picker_opens_nothing_of_another_course(world):
    foreign = world.allow_pulls().assignment("Secret", course=world.add_course("c2"))
    world.assignment("Canberra")
    visitor = world.pull(foreign)
    assert "no text answers that you may grade" in visitor.get().text
    assert len(visitor.get().all("#offers button")) == 1
    assert visitor.get("release").status == 404


def test_someone_who_may_no_longer_grade_is_shut_out(world):
    _, teacher = graded(world)
    world.course.people["t1"].role = "student"
    teacher.post("sources/check")
    world.work()
    assert "does not let you grade it" in teacher.get().text
    assert teacher.get("release").status == 403


def test_two_choices_in_two_tabs_never_mix(moodle):
    first, second = moodle.allow_pulls().assignment("A"), moodle.assignment("A", "B")
    picker = moodle.picker()
    tabs = [follow(picker.post("sources", key=moodle.key_of(one))) for one in (first, second)]
    moodle.work()
    assert [tab.get().one("label[for^=graded]").get_text() for tab in tabs] == ["0 of 1 graded", "0 of 2 graded"]
    assert tabs[0].token not in (tabs[1].token, picker.token)


def test_moodle_gets_a_link_to_the_picker_without_a_column_and_students_see_nothing_in_it(moodle):
    moodle.allow_pulls().assignment("Canberra")
    adding = moodle.launch("t1")
    assert "Write new questions" in adding.get().text
    reply = adding.post("sources/link").one("[name=JWT]")["value"]
    (item,) = jwt.decode(reply, options={"verify_signature": False})[CONTENT_ITEMS]
    assert "lineItem" not in item
    link = moodle.course.add_link(item["title"], item["custom"], None)
    teacher, student = moodle.launch("t1", link), moodle.launch("s1", link)
    moodle.work()
    assert "Essay" in teacher.get().one("#offers").get_text()
    assert "There is none yet" in student.get().text
    assert student.get("sources").status == 403


def test_canvas_button_opens_the_assignment_that_it_is_beside(canvas):
    _, second = canvas.allow_pulls().assignment("A"), canvas.assignment("A", "B")
    beside = canvas.launch("t1", canvas.course.find_link(f"assignment_view:{second.id}"))
    tab = follow(beside.post("sources", key=beside.get().one("[name=key]")["value"]))
    canvas.consent(tab, "t1")
    canvas.work()
    teacher = follow(tab.post("sources", key=tab.get().one("[data-submit-now] [name=key]")["value"]))
    canvas.work()
    assert "0 of 2 graded" in teacher.get().text


def test_only_the_launching_teachers_own_consent_is_kept(canvas):
    visitor = canvas.allow_pulls().launch("t1", canvas.course.find_link("course_navigation"))
    assert "as someone else" in canvas.consent(visitor, "t2").error
    assert "has expired" in Page(requests.get(f"{canvas.tool_url}/lti/consent?state=x&code=y", timeout=60)).error
    assert "Connect to Canvas" in visitor.get().text


def test_a_withdrawn_consent_stops_the_release_and_is_asked_for_again(canvas):
    assignment, teacher = graded(canvas)
    canvas.lms.flavour.oauth.grants.clear()
    release(canvas, teacher)
    assert "not connected" in teacher.deliveries()["Student 1"].get_text()
    canvas.pull(assignment).post("deliveries", retry="")
    canvas.work()
    assert cell(assignment, "s1") == (2, [])


def test_tokens_are_sealed_and_a_pulled_student_who_launches_stays_one_person(canvas):
    graded(canvas)
    canvas.launch("s1", canvas.activity()[0])
    ((refresh_token, grant),) = canvas.lms.flavour.oauth.grants.items()
    with canvas.tool.session() as db:
        stored = str([db.execute(select(table.__table__)).all() for table in (Grant, Platform)])
        assert db.scalars(select(Person.lms_id).filter_by(native_id="s1")).all() == ["s1"]
    assert not any(secret in stored for secret in (refresh_token, grant.access_token, canvas.lms.api_secret))


def test_two_assignments_with_one_title_are_told_apart_and_counted(moodle):
    first = moodle.allow_pulls().assignment("Canberra")
    second = moodle.assignment("Canberra", "Sydney")
    rows = [" ".join(row.get_text(" ").split()) for row in moodle.picker().get("sources").all("#offers tbody tr")]
    assert rows == [
        f"Essay No. {first.id} in the LMS Assignment 1 handed in Pull and grade",
        f"Essay No. {second.id} in the LMS Assignment 2 handed in Pull and grade",
    ]
