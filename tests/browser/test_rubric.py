"""Grading by a rubric, by keyboard alone, in a small LMS frame."""

import pytest
from playwright.sync_api import expect

from tests.support.chromium import chromium
from tests.support.desk import Desk, offline
from tests.support.seasons import ITEMS, TEXTS, TICKS, points, with_a_rubric, with_answers
from tests.support.walker import Walker

pytestmark = pytest.mark.browser

STATEMENTS = [line.rpartition(" [")[0] for line in ITEMS.splitlines()]


@pytest.fixture(scope="module")
def shared_browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium") / "profile") as context:
        yield context


def test_the_page_leads_from_no_rubric_to_the_release(moodle, shared_browser):
    link, _ = with_answers(moodle)
    moodle.work()
    desk = Desk(shared_browser, moodle, link)
    desk.look("rubric-offer")
    desk.page.keyboard.press("Enter")
    expect(desk("#pasted")).to_be_focused()
    expect(desk("#proposals")).to_contain_text("The axis is tilted")
    desk.look("rubric-empty")
    desk.page.keyboard.insert_text(ITEMS)
    desk.use("#add-levels")
    expect(desk("#criterion-5 textarea").first).to_be_focused()
    desk.look("rubric-editor")
    desk.use("#save")
    expect(desk("#single")).to_contain_text("Reading the answers")
    moodle.work()

    expect(desk("#way li").first).to_contain_text("Grade")
    desk.page.wait_for_timeout(800)
    desk.look("by-answer")
    Walker(desk.page, desk.frame, STATEMENTS, TICKS).walk()
    desk.look("rubric-done")
    assert points(moodle) == [4, 2, 0, 1, 2, 0, 3, 1]
    desk.page.keyboard.press("n")
    expect(desk("tbody tr")).to_have_count(len(TEXTS))
    desk.page.close()


def test_by_item_and_one_students_comment(moodle, shared_browser):
    link, _ = with_a_rubric(moodle)
    moodle.work()
    desk = Desk(shared_browser, moodle, link)
    desk.press("i", "ArrowRight")
    expect(desk("#sought")).to_have_text(STATEMENTS[1])
    desk.press("End")
    while not desk(".wording:has(:checked) .context").count():
        desk.press("ArrowUp")
    chosen = desk(".wording:has(:checked) .text")
    passage = chosen.inner_text()
    desk.press(" ")
    assert passage not in TEXTS and chosen.inner_text() in TEXTS
    desk.press("Home", "ArrowDown")
    with offline(desk):
        desk.press("y")
        expect(desk("#unsent")).to_contain_text("Has it")
    expect(desk("#status")).to_contain_text("Saved: “☑ Sunlight hits")
    desk.look("by-item")
    desk.press("u")
    expect(desk(".chip.has")).to_have_count(0)

    desk.press("b")
    first = desk("[type=checkbox]").first
    expect(first).to_be_checked()
    desk.press("1", "p")
    expect(first).not_to_be_checked()
    desk.type("See me.\t0.5")
    desk.look("remark")
    desk.press("Enter", "ArrowLeft")
    expect(desk("#remarked")).to_have_text("+0.5 See me.")
    expect(desk(".tick.decided")).to_have_count(4)
    expect(first).not_to_be_checked()
    desk.look("by-answer-decided")

    desk.press("ArrowRight")
    desk("#lines").evaluate("lines => { lines.style.maxHeight = '5rem' }")
    desk.press("Enter")
    assert desk.graded == 1 and desk("#lines").evaluate("lines => lines.scrollTop") > 0
    desk.page.close()
