"""Drafts, second looks, settings, insights and reuse, inside the LMS's frame."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect
from sqlalchemy import update

from lti_tool.db.courses import Visit
from lti_tool.db.decisions import Scope
from lti_tool.translations import catalogue
from tests.support.axe import violations
from tests.support.chromium import snap
from tests.support.term import give, release
from tests.support.world import CAPITAL

pytestmark = pytest.mark.browser


@pytest.fixture(autouse=True)
def browser_in_new_york(monkeypatch):
    monkeypatch.setenv("TZ", "America/New_York")


def enter(page, world, link, user, course=None):
    page.goto(f"{world.server.url}/courses/{(course or world.course).id}/links/{link.id}?as={user}")
    page.frame_locator("#tool").locator("meta[name=token]").wait_for(state="attached")
    return page.main_frame.child_frames[0]


def tab(tool, name):
    tool.locator(".tabs").get_by_role("link", name=name).click()


def test_a_draft_survives_leaving_and_expiry_and_the_next_person_never_sees_it(moodle, tabs):
    link, _ = moodle.activity([CAPITAL, ("Why was it chosen?", "", "1")], closes="2099-01-15T17:00")
    page = tabs.new_page()
    page.on("dialog", lambda dialog: dialog.accept())
    tool = enter(page, moodle, link, "s1")
    tool.get_by_label(CAPITAL[0]).fill("Perhaps")
    expect(tool.get_by_text("Draft saved")).to_be_visible()
    expect(tool.locator("#closes")).to_contain_text("Jan 15, 2099, 12:00")
    snap(page, "draft")
    # Long before the next timed save.
    tool.get_by_label(CAPITAL[0]).fill("Perhaps Canberra")

    tool = enter(page, moodle, link, "s2")
    expect(tool.get_by_label(CAPITAL[0])).to_have_value("")
    tool = enter(page, moodle, link, "s1")
    expect(tool.get_by_label(CAPITAL[0])).to_have_value("Perhaps Canberra")

    with moodle.tool.session.begin() as db:
        db.execute(update(Visit).values(expires_at=datetime.now(UTC)))
    tool.get_by_label("Why was it chosen?").fill("A compromise")
    expect(tool.get_by_text("This page has expired")).to_be_visible()
    assert violations(tool) == []
    tool.get_by_role("button", name="Hand in").click()
    expect(tool.get_by_text("This page has expired")).to_be_visible()
    expect(tool.get_by_label("Why was it chosen?")).to_have_value("A compromise")
    assert violations(tool) == []
    snap(page, "expired")

    tool = enter(page, moodle, link, "s1")
    tool.get_by_role("button", name="Hand in").click()
    expect(tool.get_by_role("status")).to_contain_text("Questions answered: 2 of 2")
    snap(page, "receipt")


def test_a_second_look_by_keyboard_in_italian(moodle, tabs):
    course, _ = moodle.add_course("corso", "it"), catalogue("it").gettext
    link, teacher = moodle.activity([("Qual è la capitale dell'Australia?", "Canberra", "2")], course, language="it")
    for user in ("s1", "s2", "s3"):
        moodle.launch(user, link, course).answer("Camberra")
    give(moodle, "Camberra", "Refuso", Scope.CLUSTER, points="0,5", feedback="Controlla come si scrive.")
    release(moodle, teacher)
    page = tabs.new_page()

    tool = enter(page, moodle, link, "s1", course)
    expect(tool.locator("#result")).to_contain_text("0,5/2")
    expect(tool.locator("#receipt time")).to_have_text(re.compile(r"^\d+ [a-z]{3} \d{4}, \d\d:\d\d$"))
    tool.get_by_text(_("Ask for a second look")).press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.type("Ho sbagliato una sola lettera.")
    snap(page, "ask")
    assert violations(tool) == []
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(tool.locator(".look")).to_contain_text("non ha ancora risposto")

    tool = enter(page, moodle, link, "t1", course)
    tab(tool, "Riesami (1)")
    expect(tool.get_by_text("una sola lettera")).to_be_visible()
    expect(tool.get_by_text("Student 1")).to_be_hidden()
    snap(page, "second-look")
    tool.locator("[name=mark]").first.press("Enter")
    expect(tool.locator(".offer")).to_contain_text("Altri 2 studenti")
    snap(page, "offer")
    assert violations(tool) == []
    tool.locator(".offer button").press("Enter")
    expect(tool.locator("#unreleased")).to_contain_text("3 studenti")
    tool.get_by_role("button", name=_("Release the new grades")).press("Enter")
    expect(tool.get_by_text(_("Agreed, being sent"))).to_be_visible()
    moodle.work()
    tab(tool, "Riesami")
    expect(tool.get_by_text(_("Agreed and released"))).to_be_visible()
    assert [link.grade(user).score for user in ("s1", "s2", "s3")] == [2, 2, 2]


def test_from_this_terms_insights_to_next_terms_activity_and_its_settings(moodle, tabs):
    link, _ = moodle.activity()
    moodle.answer(link, "Sydney", "Sydney", "Melbourne", "Canberra", "Canberra")
    give(moodle, "Sydney", "Largest city", points="0.5", feedback="The largest city is not always the capital.")
    give(moodle, "Melbourne", "Incorrect")
    give(moodle, "Canberra", "Correct")
    page = tabs.new_page()
    tool = enter(page, moodle, link, "t1")
    tab(tool, "Insights")
    expect(tool.locator(".ideas li").first).to_contain_text(re.compile(r"Largest city.*2 students.*Sydney", re.DOTALL))
    bars = [bar.bounding_box()["width"] for bar in tool.locator(".chart rect").all()]
    assert bars == pytest.approx([bars[2] * 2, bars[2] * 2, bars[2]], abs=1)
    snap(page, "insights")
    page.emulate_media(media="print")
    expect(tool.locator(".tabs")).to_be_hidden()
    expect(tool.locator(".ideas")).to_be_visible()
    page.emulate_media(media="screen")

    course = moodle.add_course("next")
    link = course.add_link("Next term", {"note": "by hand"}, 2)
    tool = enter(page, moodle, link, "t1", course)
    tool.get_by_text("Reuse another activity").click()
    tool.get_by_label("Also learn from").check()
    snap(page, "reuse")
    tool.get_by_role("button", name="Put them in the form").click()
    expect(tool.locator("[name=key]")).to_have_value("Canberra")
    expect(tool.get_by_label("Time zone")).to_have_value("America/New_York")
    tool.get_by_label("Date and time").fill("2099-01-15T17:00")
    snap(page, "closing")
    tool.get_by_role("button", name="Save").click()
    tab(tool, "Settings")
    expect(tool.get_by_label("Stop learning from 3 reused answers")).to_be_visible()
    assert moodle.launch("s1", link, course).get().one("#closes time")["datetime"].startswith("2099-01-15T22:00")

    tool.get_by_role("link", name="The whole course").click()
    tool.get_by_label("Pass threshold").fill("75")
    tool.get_by_label("Pass threshold").press("Enter")
    expect(tool.get_by_role("status")).to_contain_text("Saved")
    snap(page, "settings")
    tool.get_by_role("link", name="Only question 1").click()
    expect(tool.get_by_label("Pass threshold")).to_have_attribute("placeholder", "As elsewhere: 75")
    snap(page, "question-settings")
