"""The small pages that only Canvas has."""

import pytest
from playwright.sync_api import expect

from tests.support.axe import violations
from tests.support.chromium import snap

pytestmark = pytest.mark.browser

#: What Canvas does for a tool's frame (ui/shared/lti/jquery/subjects/lti.frameResize.ts).
RESIZING = """addEventListener("message", ({ data }) => {
  if (data.subject !== "lti.frameResize") return;
  document.getElementById("tool").style.cssText = `min-height: 0; height: ${data.height}px`;
})"""


def test_the_frame_beside_an_assignment_shrinks_and_a_designer_finds_her_way(canvas, tabs):
    canvas.course.enrol(id="d1", name="Designer", role="designer")
    assignment = canvas.allow_pulls().assignment("Canberra")
    link, _ = canvas.activity()
    page = tabs.new_page()
    page.add_init_script(RESIZING)
    tool = page.frame_locator("#tool")

    def look(path, user, text, name):
        page.goto(f"{canvas.server.url}/courses/c1/links/{path}?as={user}")
        expect(tool.get_by_text(text)).to_be_visible()
        assert violations(page.frame("tool")) == []
        snap(page, name)

    for user, text in (("t1", "Grade in groupgrade"), ("d1", "can grade this")):
        look(f"assignment_view:{assignment.id}", user, text, f"beside-{user}")
        page.wait_for_function("document.getElementById('tool').offsetHeight < 100")
    look("course_navigation", "d1", "A designer can write questions", "designer-navigation")
    look(link.id, "d1", "Edit the questions", "designer-home")
    tool.get_by_role("link", name="Edit the questions").press("Enter")
    expect(tool.get_by_role("button", name="Save")).to_be_visible()
    snap(page, "designer-editor")

    for name, address in (
        ("consent-cancelled", canvas.consent(canvas.launch("t1", canvas.picker_link()), "").url),
        ("registration-failed", f"{canvas.tool_url}/lti/register/old"),
    ):
        page.goto(address)
        assert violations(page) == []
        snap(page, name)
