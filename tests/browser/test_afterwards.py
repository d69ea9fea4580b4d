"""A rubric's feedback, a second look at one item, and office hours, by keyboard in a small Italian frame."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_course import enter, tab
from tests.grading.release.test_item_looks import find_passages
from tests.support.axe import violations
from tests.support.chromium import snap
from tests.support.rubric_class import remark, ticked_class
from tests.support.term import release

pytestmark = pytest.mark.browser


def test_from_a_students_feedback_to_the_teachers_office(moodle, tabs):
    moodle.course.language = "it"
    link, teacher = ticked_class(moodle, language="it")
    remark(moodle, 2, "0,25", "Passa a ricevimento.")
    release(moodle, teacher)
    find_passages(moodle, 2, [(0.9, "It sends the packet again"), (0.2, "Then"), (0.9, "closes the connection")])
    page = tabs.new_page()
    page.set_viewport_size({"width": 830, "height": 900})
    keys = page.keyboard

    def look(name):
        assert violations(tool) == []
        snap(page, name)

    tool = enter(page, moodle, link, "s2")
    tool.get_by_text("Chiedi un riesame").press("Enter")
    for key in ("Tab", "Space", "Tab"):
        keys.press(key)
    keys.type("Lo dico alla fine.")
    look("item-feedback")
    keys.press("Tab")
    keys.press("Enter")
    expect(tool.locator(".look")).to_contain_text("The window is halved")

    tool = enter(page, moodle, link, "t1")
    tab(tool, "Riesami (1)")
    expect(tool.locator("mark")).to_contain_text("Then")
    look("item-look")
    tool.locator("[name=mark]").dblclick()
    expect(tool.locator(".offer")).to_be_visible()
    expect(tool.locator("#error")).to_be_empty()

    tab(tool, "Studenti")
    expect(tool.get_by_role("searchbox")).to_be_focused()
    look("office-list")
    keys.type("student 2")
    keys.press("Enter")
    expect(tool.locator("#total strong")).to_have_text("2,75/3")
    tool.locator("[type=radio]:checked").last.focus()
    for key in ("ArrowRight", "Tab", "End"):
        keys.press(key)
    keys.type(" Fatto.")
    keys.press("Control+Enter")
    expect(tool.locator("#total strong")).to_have_text("3/3")
    expect(tool.locator("textarea")).to_have_value("Passa a ricevimento. Fatto.")
    look("office")
