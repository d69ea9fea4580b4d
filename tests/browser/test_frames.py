"""The tool in a cross-site frame, under each of the things that browsers block."""

import pytest
from playwright.sync_api import expect

from tests.support.axe import violations
from tests.support.chromium import chromium, snap
from tests.support.desk import read_the_groups

pytestmark = pytest.mark.browser


def no_storage_for(tool_url):
    """Chromium's site setting that denies the tool cookies and storage, while it is framed."""
    rule = {f"{tool_url},http://127.0.0.1:*": {"setting": 2}}
    return {"profile": {"content_settings": {"exceptions": {"cookies": rule}}}}


def open_link(context, campus, course, link, user):
    page = context.new_page()
    page.goto(f"{campus.server.url}/courses/{course.id}/links/{link.id}?as={user}")
    return page.frame_locator("#tool")


def hand_in(tool, text):
    tool.locator("textarea").fill(text)
    tool.get_by_role("button", name="Hand in").click()
    expect(tool.get_by_role("status")).to_be_visible()


def test_two_courses_in_two_tabs_never_mix(make_campus, tabs):
    campus = make_campus()
    courses = [campus.course, campus.add_course("c2")]
    made = [campus.activity([(f"Question of {course.id}?", "", "1")], course) for course in courses]
    frames = [open_link(tabs, campus, course, link, "s1") for course, (link, _) in zip(courses, made, strict=True)]
    for frame in frames:
        expect(frame.locator("textarea")).to_be_visible()

    frames[0].locator("body").evaluate("() => { document.cookie = 'plain=1; SameSite=None; Secure' }")
    assert "plain" not in frames[0].locator("body").evaluate("() => document.cookie"), "third-party cookies are on"
    for course, frame in zip(courses, frames, strict=True):
        hand_in(frame, f"for {course.id}")
    for course, (_, teacher) in zip(courses, made, strict=True):
        assert [row.get_text() for row in teacher.get(teacher.question(), mode="groups").all(".wording .text")] == [
            f"for {course.id}"
        ]


def test_with_storage_but_no_cookie_the_tab_remembers_the_visit(make_campus, tmp_path):
    campus = make_campus()
    link, _ = campus.activity()
    campus.answer(link, "Sydney")
    with chromium(tmp_path, {"profile": {"cookie_controls_mode": 0}}) as context:
        tool = open_link(context, campus, campus.course, link, "t1")
        expect(tool.get_by_text("0 of 1 graded")).to_be_visible()
        context.clear_cookies()
        tool.get_by_role("link", name="Grade question 1").click()
        read_the_groups(tool)
        tool.locator("[name=mark]").first.click()
        expect(tool.get_by_text("1 of 1 graded")).to_be_visible()
        expect(tool.locator("#offline")).to_be_hidden()


def test_without_any_storage_canvas_keeps_the_token(make_campus, tmp_path):
    campus = make_campus("canvas")
    link, _ = campus.activity()
    with chromium(tmp_path, no_storage_for(campus.tool_url)) as context:
        hand_in(open_link(context, campus, campus.course, link, "s1"), "Canberra")
        assert context.cookies() == []


def test_without_any_storage_moodle_gets_a_tab_of_its_own(make_campus, tmp_path):
    campus = make_campus("moodle")
    link, _ = campus.activity()
    with chromium(tmp_path, no_storage_for(campus.tool_url)) as context:
        tool = open_link(context, campus, campus.course, link, "s1")
        with context.expect_page() as opened:
            tool.get_by_role("link", name="Open in a new tab").click()
        hand_in(opened.value, "Canberra")


@pytest.mark.parametrize("flavour", ["moodle", "canvas"])
def test_the_full_window_opens_the_same_page_with_no_token_in_any_address(make_campus, tmp_path, flavour):
    campus = make_campus(flavour)
    link, _ = campus.activity()
    # Canvas's frame is also denied storage.
    with chromium(tmp_path, no_storage_for(campus.tool_url)) if flavour == "canvas" else chromium(tmp_path) as context:
        addresses = []
        context.on("request", lambda request: addresses.append(request.url))
        tool = open_link(context, campus, campus.course, link, "t1")
        tool.get_by_role("link", name="Settings").click()
        tool.get_by_label("Title").wait_for()
        token = tool.locator("meta[name=token]").get_attribute("content")
        with context.expect_page() as opened:
            tool.get_by_role("button", name="Full window").press("Enter")
        window = opened.value
        window.get_by_label("Title").fill("From the window")
        expect(window.get_by_role("button", name="Full window")).to_be_hidden()
        assert window.evaluate("[history.length, window.opener]") == [1, None]
        window.get_by_role("button", name="Save").click()
        window.wait_for_url("**/v/*/")
        window.reload()
        expect(window.locator("h1")).to_have_text("From the window")
        tool.get_by_role("link", name="Overview").click()
        expect(tool.locator("h1")).to_have_text("From the window")
        assert not [address for address in addresses if token in address]


def test_a_narrow_frame_has_one_low_row_of_tabs_and_shows_a_new_question(make_campus, tabs):
    campus = make_campus()
    course = campus.add_course("corso", "it")
    link, _ = campus.activity([(f"Domanda {number}?", "", "1") for number in range(6)], course, language="it")
    tool = open_link(tabs, campus, course, link, "t1")
    page = tabs.pages[-1]
    page.set_viewport_size({"width": 830, "height": 700})
    tool.get_by_role("button", name="Altro").press("Enter")
    assert tool.locator(".bar").bounding_box()["height"] <= 32
    expect(tool.get_by_role("link", name="Impostazioni")).to_be_in_viewport(ratio=1)
    assert violations(page.main_frame.child_frames[0]) == []
    snap(page, "narrow-menu")
    tool.get_by_role("link", name="Impostazioni").press("Enter")
    tool.locator("[name=add]").click()
    added = tool.locator("[name=prompt]").nth(6)
    expect(added).to_be_focused()
    expect(added).to_be_in_viewport()
    tool.locator("[name=points]").nth(4).fill("tanti")
    tool.locator("[name=points]").nth(4).press("Enter")
    expect(tool.locator("[aria-invalid]")).to_be_focused()
    expect(tool.locator("#error p")).to_be_in_viewport()
    assert violations(page.main_frame.child_frames[0]) == []
    snap(page, "misfilled")
    page.set_viewport_size({"width": 380, "height": 700})
    snap(page, "phone")


def test_a_visits_address_is_no_use_in_another_browser(make_campus, tabs):
    _, teacher = make_campus().activity()
    page = tabs.new_page()
    page.goto(teacher.home)
    expect(page.get_by_text("opened in another browser")).to_be_visible()
