"""From the LMS's course page to its gradebook, on a real `groupgrade serve`."""

import pytest
from playwright.sync_api import expect

from lti_tool.translations import catalogue
from tests.support.chromium import snap
from tests.support.desk import read_the_groups

pytestmark = pytest.mark.browser

COURSES = {
    "en": {
        "add": "Add an activity",
        "prompt": "Why does the Earth have seasons?",
        "key": "Its axis is tilted",
        "right": ["Because its axis is tilted", "because its axis is tilted.", "The tilt of the Earth's axis"],
        "wrong": [
            "We are closer to the sun in summer",
            "we are closer to the Sun in summer",
            "closer to the sun in summer",
        ],
        "feedback": "Distance is not the cause: it is summer in Chile when it is winter in Spain.",
        "half": "0.5",
    },
    "it": {
        "add": "Aggiungi un'attività",
        "prompt": "Perché sulla Terra ci sono le stagioni?",
        "key": "L'asse terrestre è inclinato",
        "right": ["Perché l'asse è inclinato", "perché l'asse è inclinato.", "Per l'inclinazione dell'asse"],
        "wrong": [
            "D'estate siamo più vicini al sole",
            "d'estate siamo più vicini al Sole",
            "siamo piu vicini al sole d'estate",
        ],
        "feedback": "Non è la distanza: quando in Cile è estate, in Italia è inverno.",
        "half": "0,5",
    },
}


@pytest.mark.parametrize(("language", "flavour"), [("en", "canvas"), ("it", "moodle")])
def test_from_launch_to_gradebook(make_campus, tabs, language, flavour):
    campus, words, _ = make_campus(flavour), COURSES[language], catalogue(language).gettext
    campus.add_course("science", language)
    page = tabs.new_page()
    tool = page.frame_locator("#tool")

    def enter(user, link):
        page.goto(f"{campus.server.url}/courses/science?as={user}")
        page.get_by_role("link", name=link).click()

    enter("t1", words["add"])
    tool.locator("[name=title]").fill("Quiz 1")
    tool.locator("[name=prompt]").fill(words["prompt"])
    tool.locator("[name=key]").fill(words["key"])
    tool.locator("[name=points]").fill("2")
    snap(page, f"editor-{language}")
    tool.get_by_role("button", name=_("Add to the course")).click()
    expect(page.get_by_role("link", name="Quiz 1")).to_be_visible()

    for number, text in enumerate(words["right"] + words["wrong"], 1):
        enter(f"s{number}", "Quiz 1")
        tool.get_by_label(words["prompt"]).fill(text)
        tool.get_by_role("button", name=_("Hand in")).click()
        expect(tool.get_by_role("status")).to_be_visible()
    snap(page, f"student-{language}")

    enter("t1", "Quiz 1")
    expect(tool.locator("main progress")).to_be_visible()
    snap(page, f"overview-{language}")
    tool.locator("main .button.primary").click()
    expect(tool.locator("#heading")).to_be_visible()
    expect(tool.locator("[data-busy]")).to_have_count(0)
    read_the_groups(tool)
    expect(tool.locator("#open-new")).to_have_count(0)
    tool.locator("#edit-new").click()
    form = tool.locator("details[open]")
    form.locator("[name=name]").fill("Distance")
    form.locator("[name=points]").fill(words["half"])
    form.locator("[name=feedback]").fill(words["feedback"])
    form.get_by_role("button", name=_("Save")).click()
    expect(tool.locator("[name=mark]")).to_have_count(3)

    def press(key):
        with page.expect_response(lambda reply: reply.request.method == "GET" and reply.ok):
            page.keyboard.press(key)
        expect(tool.locator("main[aria-busy]")).to_have_count(0)
        expect(tool.locator("#offline")).to_be_hidden()

    press("2")
    expect(tool.locator(".cluster .chip")).to_have_text(_("Incorrect"))
    press("u")
    expect(tool.locator("#graded")).to_have_attribute("value", "0")
    groups = tool.locator("#groups a").count()
    assert 2 <= groups <= 4
    for remaining in reversed(range(groups)):
        right = {text in words["right"] for text in tool.locator(".wording .text").all_inner_texts()}
        assert len(right) == 1, "a group mixes the two ideas"
        press("1" if right.pop() else "3")
        if remaining:
            press("n")
    snap(page, f"grading-{language}")

    page.keyboard.press("n")
    expect(tool.locator("tbody tr")).to_have_count(6)
    snap(page, f"release-{language}")
    tool.locator("main button.primary").click()
    expect(tool.locator("#states .chip")).to_have_text([f"{_('Sent')}: 6"])
    snap(page, f"deliveries-{language}")

    page.goto(f"{campus.server.url}/courses/science/gradebook?as=t1")
    grades = [page.locator(f"[data-user=s{number}] td.grade").inner_text() for number in range(1, 7)]
    assert [float(grade.replace(",", ".")) for grade in grades] == [2, 2, 2, 0.5, 0.5, 0.5]
    feedback = [page.locator(f"[data-user=s{number}] td.feedback").inner_text() for number in range(1, 7)]
    assert feedback == [""] * 3 + [words["feedback"]] * 3

    enter("s6", "Quiz 1")
    expect(tool.locator("#result")).to_contain_text(f"{words['half']}/2")
    expect(tool.locator(".feedback")).to_contain_text(words["feedback"])
    snap(page, f"result-{language}")
