"""Rights end with the role, and limited staff reach nobody beyond their limits."""

from datetime import timedelta

import pytest
from sqlalchemy import update

from lti_tool.db.base import now
from lti_tool.db.courses import Person
from lti_tool.lms.claims import LTI
from tests.support.term import give, submit
from tests.support.world import CAPITAL

EXAM = ("What did the later exam ask?", "A secret key", "1")


def assistant_in(course, *students):
    assistant = course.enrol(id="a1", name="Assistant", role="assistant")
    assistant.limited = True
    for user in ("a1", *students):
        course.people[user].group = 7
    return assistant


def an_hour_passes(world):
    with world.tool.session.begin() as db:
        db.execute(
            update(Person).values(verified_at=now() - timedelta(hours=1), launched_at=now() - timedelta(hours=1))
        )


def test_a_launch_as_a_student_ends_her_staff_tabs(world):
    assistant = world.course.enrol(id="a1", name="Assistant", role="assistant")
    link, teacher = world.activity()
    old_tab = world.launch("a1", link)
    assistant.role = "student"
    world.launch("a1", link).answer("Perth")
    give(world, "Perth", "Correct")
    seal = teacher.get("release").one("[name=seal]")["value"]
    for page in (old_tab.get("edit"), old_tab.get("questions/1"), old_tab.post("release", seal=seal)):
        assert page.status == 403
        assert "Canberra" not in page.text
    assert teacher.states() == {}


def test_a_launch_with_no_role_ends_her_staff_tabs_though_it_is_refused(moodle):
    link, teacher = moodle.activity()
    state, nonce, _ = moodle.login()
    claims = moodle.claims(nonce, "t1", link) | {LTI + "roles": []}
    assert moodle.post_launch(state, moodle.lms.sign(claims)).status == 400
    assert teacher.get().status == 403


@pytest.mark.parametrize("change", ["unenrolled", "demoted"])
def test_an_open_tab_ends_with_the_role_without_a_further_launch(world, change):
    assistant = world.allow_pulls().course.enrol(id="a1", name="Assistant", role="assistant")
    link, _ = world.activity()
    world.picker("a1")
    tab = world.launch("a1", link)
    world.work()
    an_hour_passes(world)
    assert tab.get().status == 200
    world.work()
    assert tab.get().status == 200

    if change == "unenrolled":
        world.course.unenrol("a1")
    else:
        assistant.role = "student"
    an_hour_passes(world)
    tab.get()
    world.work()
    assert tab.get().status == 403


def test_an_administrator_who_is_on_no_roster_keeps_her_tab(moodle):
    _, teacher = moodle.activity()
    moodle.course.unenrol("t1")
    for _ in range(2):
        moodle.work()
        an_hour_passes(moodle)
        assert teacher.get().status == 200


def test_someone_who_left_a_course_reuses_nothing_that_was_written_there_since(moodle):
    moodle.course.enrol(id="a1", name="Assistant", role="assistant")
    (first, _), (edited, editor) = moodle.activity(title="Known"), moodle.activity(title="Edited")
    moodle.launch("a1", first)
    moodle.course.unenrol("a1")
    later, _ = moodle.activity([EXAM], title="Later")
    editor.add_mark("Close", "1", "A secret hint")

    hers = moodle.add_course("c2")
    hers.enrol(id="a1", name="Assistant", role="teacher")
    adding = moodle.launch("a1", course=hers)
    page = adding.get("edit")
    assert [option.get_text().split()[0] for option in page.all("[name=original] option")] == ["Known"]
    for activity_id in (2, 3):
        assert submit(adding, page.one("main form"), reuse="", original=activity_id).status == 400
    assert adding.write_activity([CAPITAL], **{"original-0": 3}).status == 400
    for link in (edited, later):
        copy = moodle.launch("a1", hers.add_link("Copy", link.custom, 1), hers)
        assert "secret" not in copy.get("edit").text + copy.get(copy.question()).text


@pytest.mark.parametrize("pulled", [True, False])
def test_separate_groups_limit_an_assistant_who_opens_only_the_tools_own_activity(moodle, pulled):
    assistant_in(moodle.course, "s2")
    assignment = moodle.allow_pulls().assignment("Canberra", separate_groups=True)
    if pulled:
        moodle.pull(assignment)
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra", "Sydney", "Perth")
    assistant = moodle.launch("a1", link)
    assert assistant.get("questions/1").status == 403
    assert "0 of 3 graded" in teacher.get().text
    moodle.work()
    assert "0 of 1 graded" in assistant.get().text


def test_a_limited_assistant_changes_nothing_that_reaches_the_whole_class(canvas):
    assistant_in(canvas.course, "s2")
    link, teacher = canvas.activity()
    canvas.answer(link, "Canberra", "Sydney")
    assistant = canvas.launch("a1", link)
    before = [teacher.get(path).reply.text for path in ("edit", "settings", "settings/1")]
    refused = [
        assistant.write_activity([(CAPITAL[0], "Sydney", "9", "1")]),
        assistant.post("settings", pass_threshold="10"),
        assistant.post("settings/1", clusters="2"),
    ]
    assert all("whole class" in page.error for page in refused)
    assert [teacher.get(path).reply.text for path in ("edit", "settings", "settings/1")] == before


def test_limited_staff_edit_their_own_activity_until_someone_beyond_their_view_answers(canvas):
    assistant_in(canvas.course, "s2")
    link = canvas.launch("a1").add_activity(canvas.course, [CAPITAL])
    assistant = canvas.launch("a1", link)
    canvas.launch("s2", link).answer("Sydney")
    assert assistant.write_activity([(CAPITAL[0], "Canberra", "3", "1")]).status == 200
    canvas.launch("s1", link).answer("Perth")
    assert assistant.write_activity([(CAPITAL[0], "Canberra", "4", "1")]).status == 400


def test_a_marker_sees_in_each_assignment_those_allocated_to_her_there(moodle):
    assistant_in(moodle.course)
    allocated = [moodle.allow_pulls().assignment("A", "B", "C", workflow=True, allocation=True) for _ in range(2)]
    allocated[0].work["s1"].marker_id = allocated[1].work["s2"].marker_id = "a1"
    tabs = [moodle.pull(one, "a1") for one in (*allocated, moodle.assignment("A", "B", "C"))]
    seen = [{text for text in "ABC" if tab.get(tab.question(), q=text).all(".wording")} for tab in tabs]
    assert seen == [{"A"}, {"B"}, {"A", "B", "C"}]
