import shutil

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

ASK = """([target, message]) => new Promise((resolve) => {
  addEventListener("message", (event) => resolve(event.data), { once: true });
  (target === "_parent" ? parent : parent.frames[target]).postMessage(message, "*");
})"""


@pytest.fixture(scope="module")
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def tab(chromium):
    with chromium.new_context() as context:
        yield context.new_page()


@pytest.mark.browser
def test_a_teacher_adds_an_activity_opens_it_and_edits_a_grade(site, tab):
    site.course.language = "it"
    tab.goto(site.lms.base_url)
    tab.get_by_role("link", name="Entra come docente").click()
    tab.get_by_role("link", name="Aggiungi un'attività").click()
    tab.frame_locator("#tool").get_by_role("button", name="Create").click()
    tab.get_by_role("link", name="Enzymes").click()
    expect(tab.frame_locator("#tool").locator("#who")).to_have_text("Teacher 1")
    assert tab.locator("#tool").bounding_box()["height"] >= 600

    tab.get_by_role("link", name="Registro valutatore").click()
    tab.locator("tr[data-user=s1]").get_by_role("link", name="Modifica").last.click()
    tab.locator("#score").fill("2,5")
    tab.locator("#comment").fill("<b>Bene</b>")
    tab.get_by_role("button", name="Salva").click()
    tab.wait_for_url("**#user-s1")
    assert site.course.links[1].grade("s1").score == 2.5

    tab.get_by_label("Sei").select_option("s1")
    tab.get_by_role("button", name="Cambia").click()
    expect(tab.locator("tr[data-user]")).to_have_count(1)
    expect(tab.locator("td.grade")).to_have_text(["", "2,5"])
    expect(tab.locator("td.feedback")).to_have_text(["", "<b>Bene</b>"])


@pytest.mark.browser
@pytest.mark.parametrize("target", ["_parent", "post_message_forwarding"])
def test_canvas_keeps_data_for_the_tool(canvas, tab, target):
    canvas.lms.storage_target = target
    with tab.expect_request("**/lti/launch") as launch:
        tab.goto(f"{canvas.lms.base_url}/courses/c1/links/{canvas.link.id}?as=s1")
    assert launch.value.post_data_json["lti_storage_target"] == target
    expect(tab.frame_locator("#tool").locator("#who")).to_have_text("Student 001")
    tool = tab.frame("tool")
    tool.evaluate(ASK, [target, {"subject": "lti.put_data", "message_id": "1", "key": "k", "value": "v"}])
    question = {"subject": "lti.get_data", "message_id": "2", "key": "k"}
    assert tool.evaluate(ASK, [target, question]) == question | {"subject": "lti.get_data.response", "value": "v"}
    assert tool.evaluate(ASK, [target, question | {"key": "other"}])["value"] is None


def test_students_cannot_add_edit_or_see_what_is_hidden(moodle):
    course = f"{moodle.lms.base_url}/courses/c1"
    edit = f"{course}/gradebook/{moodle.link.column_id}?student=s1"
    assert requests.get(f"{course}/add?as=s1").status_code == 403
    assert requests.post(f"{edit}&as=s1", {"score": "10"}).status_code == 403
    assert requests.post(f"{edit}&as=t1", {"score": "ten"}).status_code == 400
    assert moodle.link.grade("s1") is None
    moodle.link.published = False
    assert requests.get(f"{course}/links/{moodle.link.id}?as=s1").status_code == 404
    assert "Cells" not in requests.get(f"{course}/gradebook?as=s1").text
    assert "Cells" in requests.get(f"{course}/gradebook?as=t1").text
