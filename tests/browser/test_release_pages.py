"""The pages of a release that did not simply arrive pass axe, and fit a small frame."""

from functools import partial
from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from lti_tool.db.decisions import Scope
from lti_tool.sandbox.coursework import Form, FormRow
from lti_tool.web.access import HEADER
from tests.support.axe import violations
from tests.support.chromium import snap
from tests.support.pulling import graded, pull_again, settle
from tests.support.term import give, release, submit
from tests.support.world import CAPITAL

pytestmark = pytest.mark.browser


def look_at(page, visitor, path, name):
    page.set_extra_http_headers({HEADER: visitor.token})
    page.goto(urljoin(visitor.home, path))
    snap(page, name)
    assert violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_columns_overrides_and_offers_are_readable_in_a_small_frame(moodle, tabs):
    page = tabs.new_page()
    page.set_viewport_size({"width": 800, "height": 600})
    look = partial(look_at, page)

    link, teacher = moodle.activity()
    moodle.answer(link, *["ACT"] * 4)
    give(moodle, "ACT", "Half", Scope.CLUSTER, points="1")
    give(moodle, "ACT", "Incorrect", Scope.CLUSTER)
    give(moodle, "ACT", "Correct", student="s4")
    link.override("s1", 1.25)
    link.override("s2", 1.5)
    release(moodle, teacher)
    settle(moodle, teacher, "Student 1", "keep")
    student = moodle.launch("s1", link)
    student.post("second-look/1", reason="It is the territory.")
    look(student, "", "result-kept")
    half = teacher.get("second-looks").one("[name=mark][value='3']")
    submit(teacher, half.find_parent("form"), half)
    look(teacher, "second-looks#look-1", "second-look-offer")
    teacher.write_activity([(*CAPITAL[:2], "15", "1")])
    look(teacher, "release", "release-column")
    look(teacher, "deliveries", "deliveries-column")
    page.get_by_role("button", name="Keep 2, and scale the grades").press("Enter")
    page.get_by_text("Grades are scaled to the column.").wait_for()
    look(teacher, "release", "release-scaled")

    adding = moodle.launch("t1")
    look(adding, "edit", "editor")
    page.get_by_label("Title").fill("Halves")
    page.locator("[name=prompt]").fill(CAPITAL[0])
    page.locator("[name=points]").fill("2.5")
    page.locator("[name=points]").press("Enter")
    page.locator("#column").wait_for()
    snap(page, "editor-column")
    assert violations(page) == []


def test_deliveries_the_picker_and_a_pulled_release_are_readable_on_a_phone(moodle, tabs):
    page = tabs.new_page()
    page.set_viewport_size({"width": 360, "height": 900})
    look = partial(look_at, page)

    assignment, teacher = graded(moodle, comments=False)
    moodle.assignment("Perth")
    teacher.post("pull", column="")
    teacher.grade({"x<y": "Incorrect"})
    moodle.lms.faults.single_out("s3", "400")
    release(moodle, teacher)
    (column,) = moodle.course.columns.values()
    moodle.course.override(column, "s2", 1.25, "Discussed with the student after the lesson.")
    teacher.grade({"Sydney": "Incorrect"})
    release(moodle, teacher)
    assignment.comments = True
    assignment.form = Form("guide", [FormRow(1, "City", points=2)])
    pull_again(moodle, teacher)
    look(teacher, "deliveries", "deliveries-phone")
    for text in page.locator(".delivery .gap").all():
        assert text.bounding_box()["width"] > 200

    teacher.post("pull", original="")
    moodle.work()
    look(teacher, "release", "release-other-rubric")
    page.get_by_role("button", name="Take the LMS's").press("Enter")
    expect(page.get_by_role("button", name="Take it anyway")).to_be_focused()
    snap(page, "release-take-rubric")
    look(moodle.picker(), "sources", "picker-phone")
    page.set_viewport_size({"width": 800, "height": 600})
    look(teacher, "sources", "picker-frame")
    look(teacher, "deliveries", "deliveries-frame")
