"""A student or a teacher whose network fails."""

import pytest
from playwright.sync_api import expect
from werkzeug.exceptions import BadGateway

from tests.support.axe import violations
from tests.support.chromium import BLOCK_THIRD_PARTY, chromium, snap
from tests.support.world import CAPITAL

pytestmark = pytest.mark.browser


def open_activity(page, world, link):
    page.goto(f"{world.server.url}/courses/{world.course.id}/links/{link.id}?as=s1")
    page.frame_locator("#tool").locator("#answers").wait_for()
    tool = page.main_frame.child_frames[0]
    tool.wait_for_load_state()
    return tool


def test_a_hand_in_without_a_network_keeps_the_page_and_is_sent_again(moodle, tabs):
    link, teacher = moodle.activity()
    page = tabs.new_page()
    tool = open_activity(page, moodle, link)
    tabs.set_offline(True)
    tool.get_by_label(CAPITAL[0]).fill("Canberra")
    tool.get_by_role("button", name="Hand in").click()
    expect(tool.get_by_text("Not handed in yet: the server did not answer")).to_be_visible()
    expect(tool.get_by_label(CAPITAL[0])).to_have_value("Canberra")
    assert violations(tool) == []
    snap(page, "offline")

    tabs.set_offline(False)
    expect(tool.get_by_role("status")).to_contain_text("Questions answered: 1 of 1")
    assert "0 of 1 graded" in teacher.get().text
    assert "Canberra" not in str(tabs.cookies())


@pytest.mark.parametrize("preferences", [BLOCK_THIRD_PARTY, {"profile": {"cookie_controls_mode": 0}}])
def test_a_text_survives_a_reload_while_the_server_is_out_of_reach(moodle, tmp_path, preferences):
    with chromium(tmp_path, preferences) as browser:
        reload_while_cut_off(moodle, browser.new_page())


def reload_while_cut_off(moodle, page):
    link, _ = moodle.activity()
    page.on("dialog", lambda dialog: dialog.accept())
    tool = open_activity(page, moodle, link)
    moodle.tool_server.app = BadGateway()
    tool.get_by_label(CAPITAL[0]).fill("Canberra")
    expect(tool.get_by_text("could not be saved")).to_be_visible()
    page.reload()
    expect(page.frame_locator("#tool").get_by_role("heading", name="Bad Gateway")).to_be_visible()

    moodle.tool_server.app = moodle.app
    assert "Canberra" not in moodle.launch("s1", link).get().text
    tool = open_activity(page, moodle, link)
    expect(tool.get_by_label(CAPITAL[0])).to_have_value("Canberra")
    expect(tool.get_by_text("Draft saved")).to_be_visible()
    assert "Canberra" in moodle.launch("s1", link).get().text


def test_a_teachers_form_stays_on_the_page_while_the_server_is_out_of_reach(moodle, tabs):
    link, teacher = moodle.activity()
    page = tabs.new_page()
    page.goto(f"{moodle.server.url}/courses/{moodle.course.id}/links/{link.id}?as=t1")
    tool = page.frame_locator("#tool")
    tool.get_by_role("link", name="Settings").click()
    expect(tool.locator("[name=prompt]")).to_be_visible()
    page.main_frame.child_frames[0].wait_for_load_state()
    tool.locator("[name=prompt]").fill("A long new question")
    moodle.tool_server.app = BadGateway()
    tool.get_by_role("button", name="Save").click()
    expect(tool.get_by_text("The server did not answer")).to_be_visible()

    moodle.tool_server.app = moodle.app
    tool.get_by_role("button", name="Save").click()
    expect(tool.get_by_role("heading", name="A long new question")).to_be_visible()
    assert "A long new question" in teacher.get().text
