"""From a Canvas assignment's page to its grades, in a cross-site frame without third-party cookies."""

import pytest
from playwright.sync_api import expect

from tests.support.axe import violations
from tests.support.chromium import snap
from tests.support.visitor import Visitor
from tests.support.world import Campus

pytestmark = pytest.mark.browser


def test_register_connect_pull_and_release(served, tabs):
    campus, page = Campus("canvas", served.url), tabs.new_page()
    link = served.run("platform", "invite").stdout.strip()
    page.goto(campus.lms.registrar.start(served.url + link[link.index("/lti/") :]))
    assert violations(page) == []
    campus.allow_pulls(served, page.locator(".notice.good").inner_text().split()[-1].rstrip("."))
    campus.assignment("Elsewhere")
    assignment = campus.assignment("Canberra", "Sydney", rubric=True)

    page.goto(f"{campus.server.url}/courses/c1/links/assignment_view:{assignment.id}?as=t1")
    with tabs.expect_page() as opened:
        page.frame_locator("#tool").get_by_role("button", name="Grade in groupgrade").click()
    tab = opened.value
    expect(tab.get_by_role("button", name="Connect to Canvas")).to_be_visible()
    snap(tab, "connect")
    with tabs.expect_page() as opened:
        tab.get_by_role("button", name="Connect to Canvas").click()
    opened.value.get_by_role("button", name="Authorize as Teacher 1").click()
    expect(opened.value.get_by_role("heading", name="Connected")).to_be_visible()
    opened.value.close()
    expect(tab.locator("#pulled")).to_contain_text("New or changed answers: 2")
    snap(tab, "pulled")
    assert violations(tab) == []

    assignment.rubric = False
    tab.get_by_role("button", name="Pull again").click()
    expect(tab.locator("#pulled")).to_contain_text("New or changed answers: 0")
    Visitor(tab.url, tab.locator("meta[name=token]").get_attribute("content")).grade({"Canberra": "Correct"})
    tab.close()
    page.bring_to_front()

    page.goto(f"{campus.server.url}/courses/c1/links/course_navigation?as=t1")
    tool = page.frame_locator("#tool")
    expect(tool.locator("#offers button")).to_have_text(["Pull and grade", "Carry on grading"])
    snap(page, "picker")
    tool.get_by_role("button", name="Carry on grading").click()
    expect(tool.locator("#pulled")).to_be_visible()
    tool.get_by_role("link", name="Preview the release").click()
    expect(tool.locator("tbody tr")).to_have_count(1)
    tool.locator("main button.primary").click()
    expect(tool.locator("#states .chip")).to_have_text(["Sent: 1"])
    assert assignment.grade("s1").score == 2
    campus.close()
