"""The audit and the insights in Chromium, by keyboard, in a small frame."""

import re

import pytest
from playwright.sync_api import expect

from lti_tool.grading.marking import rubrics
from tests.support.chromium import chromium
from tests.support.desk import Desk, fill
from tests.support.suggesting import LOSS, LOSS_ANSWERS, dictate, set_rubric, tick

ANSWERS = [f"{text} That is case {number}." for number in (1, 2, 3) for text in LOSS_ANSWERS]
MISTAKE = "The connection is closed"
#: Each statement, and the words by which an answer has it.
ITEMS = {
    "The lost segment is sent again": "again|resent|second",
    "The window is halved": "hal[fv]|two",
    MISTAKE: "closes",
}


@pytest.fixture
def desk(moodle, monkeypatch, tmp_path):
    """Five answers are graded, and every other suggestion is sure and right."""
    link, _ = moodle.activity([LOSS])
    fill(moodle, ANSWERS)
    set_rubric(moodle, *(rubrics.item(statement, -1 if statement == MISTAKE else 1) for statement in ITEMS))
    moodle.work()
    dictate(moodle, monkeypatch, lambda wording, item: int(has(wording, item.statement)))
    tick(moodle, {text: ["y" if has(text, statement) else "n" for statement in ITEMS] for text in ANSWERS[:5]})
    with chromium(tmp_path / "profile") as browser:
        yield Desk(browser, moodle, link)


def has(text, statement):
    return bool(re.search(ITEMS[statement], text))


def judge(desk, *, agreeing):
    while desk("#sampled").count():
        suggested = has(desk("#asked blockquote").text_content(), desk("#sought").inner_text())
        desk.press("1" if suggested == agreeing else "0")


def test_from_the_offer_to_accepting_and_the_insights(moodle, desk):
    desk.look("audit-offer")
    desk.press("Enter")
    expect(desk("#asked .context").first).to_be_hidden()
    desk.look("audit-card")
    desk.press("Space")
    expect(desk("#asked .context").first).to_be_visible()
    judge(desk, agreeing=True)
    expect(desk("#bound")).to_contain_text("checked 20 of the suggested marks at random and agreed with them all")
    desk.look("audit-passed")
    desk.press("Enter")
    assert desk.graded < len(ANSWERS)
    desk.press("a")
    assert desk.graded == len(ANSWERS)

    desk.use("#mode-audit")
    desk.use("#automatic")
    expect(desk("#automatic-state")).to_have_text("Automatic release is on")
    desk.look("audit-automatic")
    tick(moodle, {ANSWERS[-1]: "?n?"})
    desk("[popovertarget=other-pages]").press("Enter")
    desk("#other-pages a[href*='/insights/']").press("Enter")
    expect(desk("#mistakes li")).to_contain_text("3 students")
    desk("#lookalikes").scroll_into_view_if_needed()
    desk.look("insights-items")
    desk(".pair a").last.press("Enter")
    expect(desk("#asked")).to_contain_text("That is case 3.")


def test_too_many_wrong_lead_back_to_doubts(desk):
    desk.press("Enter")
    judge(desk, agreeing=False)
    expect(desk("#accept")).to_have_count(0)
    desk.look("audit-failed")
    desk.press("Enter")
    expect(desk("#answers")).to_contain_text("The audit found too many wrong")
