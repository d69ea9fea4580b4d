"""Each way of grading, by keyboard alone, in a small LMS frame."""

import re

import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Decision, Standing
from lti_tool.db.rubrics import Mark
from nlp import wording_of
from tests.support.chromium import chromium
from tests.support.desk import Desk, demo_question, fill, offline, stalled
from tests.support.marking import colleague, move
from tests.support.suggesting import dictate
from tests.support.world import CAPITAL

pytestmark = pytest.mark.browser

TREE, ANTIBIOTICS = demo_question("en", 0), demo_question("en", 1)
FEW = (
    CAPITAL,
    [
        "It is Canberra",
        "Canberra it is",
        "It must be Canberra",
        "It is Sydney",
        "Sydney it is",
        "It must be Sydney",
        "I do not know it",
        "I do not know",
    ],
)
PRESS_AS_THE_PAGE_CHANGES = """key => document.addEventListener("swapped", () => setTimeout(() => {
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}), { once: true })"""


@pytest.fixture(scope="module")
def shared_browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium") / "profile") as context:
        yield context


@pytest.fixture
def sit_down(moodle, shared_browser):
    desks = []

    def make(demo=TREE, **changes):
        link, _ = moodle.activity([demo[0]], **changes)
        fill(moodle, demo[1])
        moodle.work()
        desks.append(desk := Desk(shared_browser, moodle, link))
        desk.link = link
        if "pipeline" not in changes:
            desk.press("g")
        return desk

    yield make
    for desk in desks:
        desk.page.close()


def marks_of(world, text):
    with world.tool.session() as db:
        named = (
            select(Mark.name)
            .select_from(Answer)
            .outerjoin(Standing)
            .outerjoin(Mark)
            .where(Answer.text == text, Answer.current)
        )
        return db.scalars(named.order_by(Answer.id)).all()


def test_groups_marks_and_one_students_override(moodle, sit_down):
    desk = sit_down()
    desk.look("groups")
    assert "Student" not in desk("main").inner_html()
    expect(desk(".spellings").first).to_contain_text(re.compile(r"\w\s×\d"))
    size = desk.chosen_count
    desk.press("1")
    assert desk.graded == size
    expect(desk("#status")).to_have_text(f"Saved: “Correct” for {size} answers.")
    first = desk("#groups [aria-current]").get_attribute("id")
    desk.press("n")
    assert desk("#groups [aria-current]").get_attribute("id") != first
    desk.press("u")
    assert (desk.graded, desk("#groups [aria-current]").get_attribute("id")) == (0, first)
    desk.press("r")

    desk.press("c")
    desk.type("Partly\t1\tWhich gas?")
    desk.look("new-mark")
    desk.press("Control+Enter")
    desk.open_group_of("From the air")
    desk.press("3", "Enter", "ArrowDown")
    expect(desk(".answer:has(:checked)")).to_contain_text("Student 1")
    desk.press("2")
    desk.look("students")
    assert marks_of(moodle, "From the air")[:2] == ["Incorrect", "Partly"]

    desk.choose("From the air")
    holders = desk.chosen_count - 1
    desk.press("e")
    expect(desk("details[open]")).to_contain_text(f"Saving regrades {holders} students.")
    desk.press("Shift+Tab")
    desk.type("7\n")
    expect(desk("#error")).to_contain_text("from 0 to 2")
    desk.press("Tab")
    desk.type("1.5\n")
    expect(desk("[name=mark] .points").last).to_have_text("1.5/2")
    expect(desk(".wording :checked")).to_be_focused()


def test_a_fast_teacher_loses_no_key_and_marks_nothing_unseen(moodle, sit_down):
    desk = sit_down()
    keys, size = desk.page.keyboard, desk.chosen_count
    with stalled(moodle):
        for key in ("1", "ArrowDown", "ArrowDown", "2"):
            keys.press(key)
        expect(desk(".pencilled")).to_have_text(["Correct", "Incorrect"])
        odd = desk(".wording:has(:checked) .text").inner_text()
        for key in ("Home", "n", "2"):
            keys.press(key)
    expect(desk("#held")).to_be_visible()
    expect(desk("#held")).to_contain_text("Incorrect")
    desk.look("held")
    assert (desk.graded, set(marks_of(moodle, odd))) == (size, {"Incorrect"})
    second = desk.chosen_count
    desk.press("Enter")
    assert desk.graded == size + second

    with stalled(moodle):
        for key in ("n", "1"):
            keys.press(key)
    expect(desk("#held")).to_be_visible()
    desk.press("Escape")
    assert desk.graded == size + second

    with offline(desk):
        desk.press("1")
        expect(desk("#offline")).to_be_visible()
    expect(desk("#offline")).to_be_hidden()
    assert desk.graded == size + second + desk.chosen_count


def test_search_move_split_merge_and_a_new_key_entry(moodle, sit_down):
    desk = sit_down()
    desk.press("/")
    desk.type("SOIL\n")
    expect(desk(".cluster")).to_contain_text("Matches for “SOIL”")
    desk.look("search")
    desk.press("2")
    assert desk.graded == sum(bool(re.search(r"\bsoil\b", text.lower())) for text in TREE[1])
    desk.press("ArrowRight")
    expect(desk("#open-found")).to_have_count(0)

    groups = desk("#groups a").count()
    desk.open_group_of("Fixed carbon")
    desk.press("m")
    desk.look("move")
    desk.press("Enter")
    expect(desk("#status")).to_contain_text("Moved 1 answer.")
    expect(desk("#groups a")).to_have_count(groups + 1)
    moodle.work()
    desk.open_group_of("Fixed carbon")
    expect(desk(".wording")).to_have_count(1)

    desk.press("a", "Enter")
    expect(desk("#heading .key")).to_contain_text("Fixed carbon")
    desk.press("Home", "m", "ArrowDown", "Enter")
    expect(desk("#groups a")).to_have_count(groups)
    expect(desk("#open-c1")).to_have_attribute("aria-current", "true")
    assert "Fixed carbon" in desk(".wording .text").all_text_contents()


def test_the_thresholds_and_being_led_from_wording_to_wording(moodle, sit_down):
    desk = sit_down(ANTIBIOTICS, pipeline="passfail")
    desk.press("i")
    expect(desk(".grounds").first).to_contain_text("Nearest accepted answer")
    desk.look("suggestions")
    unsure = int(desk("#open-unsure .count").inner_text())
    desk.reach("#fail_below")
    desk.press(*["PageUp"] * 3)
    assert int(desk("#line-fail_below").get_attribute("x1")) >= 30
    desk.use("#apply")
    assert int(desk("#open-unsure .count").inner_text()) < unsure

    desk.use("#open-unsure")
    first = desk(".wording:has(:checked) .text").inner_text()
    desk.press("2")
    assert desk(".wording:has(:checked) .text").inner_text() != first

    desk.press("s")
    desk.look("doubt")
    skipped = desk("#asked blockquote").inner_text()
    desk.press("n")
    asked, ways = [], set()
    for _ in range(4):
        asked.append(text := desk("#asked blockquote").inner_text())
        ways.add(desk("#way").inner_text())
        desk.press("1" if "vir" in text.lower() else "2")
    assert len({skipped, *asked}) == 5 and len(ways) > 1
    desk.press("u")
    assert desk("#asked blockquote").inner_text() == asked[-1]


def test_colleagues_late_answers_and_no_shortcuts(moodle, sit_down):
    desk = sit_down()
    other = colleague(moodle, desk.link)
    page = other.get(other.question())
    other.give("Incorrect", page, page.one(".subcluster"))
    other.give("Incorrect", page, page.one(".cluster"))
    # Without a count, so the page has seen both of her decisions.
    expect(desk(".cluster .chip")).to_have_text("Incorrect")
    expect(desk(".cluster .by")).to_have_text("by Teacher 2")
    size = desk.chosen_count
    desk.press("1")
    expect(desk("#clash")).to_contain_text("Teacher 2 gave “Incorrect” to")
    expect(desk(".cluster .chip")).to_have_text("Incorrect")
    desk.look("clash")
    desk.press("Tab", "Enter")
    expect(desk("#status")).to_contain_text("keep a narrower mark")

    fill(moodle, [desk(".wording .text").last.inner_text()], first=500)
    moodle.work()
    expect(desk("#stale")).to_be_visible()
    assert int(desk(".cluster .count").inner_text()) == size
    desk.use("#refresh")
    expect(desk(".wording .flag")).to_contain_text("New, unconfirmed")
    desk.look("late")

    desk.press("?")
    desk.look("keys")
    desk.press("Enter", "Home", "ArrowRight", "1")
    assert desk.graded == size
    desk.use("[name=mark]")
    assert desk.graded > size


def test_a_double_click_or_a_double_press_grades_one_wording(moodle, sit_down):
    desk = sit_down(FEW, pipeline="passfail")
    box = desk("#give-1").bounding_box()
    desk.page.mouse.move(box["x"] + 30, box["y"] + 10)
    desk.page.mouse.down()
    desk.page.mouse.up()
    expect(desk("#graded")).to_have_attribute("value", "1")
    desk.settle()
    # The second click falls after the next wording has come.
    desk.page.mouse.down(click_count=2)
    desk.page.mouse.up(click_count=2)
    desk.settle()
    assert desk.graded == 1
    expect(desk("#held")).to_be_hidden()

    desk.frame.evaluate(PRESS_AS_THE_PAGE_CHANGES, "2")
    desk.press("2")
    expect(desk("#held")).to_be_visible()
    assert desk.graded == 2


@pytest.mark.parametrize("trouble", ["slow", "offline"])
@pytest.mark.parametrize("rows", ["groups", "wordings"])
def test_keys_pressed_while_saves_hang_are_all_kept(moodle, sit_down, trouble, rows):
    desk = sit_down(FEW)
    if rows == "wordings":
        desk.press("/")
        desk.type("it\n")
        desk.press("ArrowDown")
    with stalled(moodle) if trouble == "slow" else offline(desk):
        for key in "1n2n1":
            desk.page.keyboard.press(key)
        notice = desk("#saving" if trouble == "slow" else "#unsent")
        expect(notice).to_be_visible()
        expect(notice).to_contain_text(re.compile("Correct, (N, )?Incorrect, (N, )?Correct"))
        if rows == "groups":
            desk.look(f"saves-{trouble}")
    if rows == "groups":
        # Each of these marks was pressed before its group was on show.
        for still_held in ("Incorrect, N, Correct", "Correct"):
            expect(desk("#held")).to_be_visible()
            expect(desk("#held-keys")).to_have_text(still_held)
            desk.press("Enter")
    expect(desk("#notices .notice:visible, #saving:visible, #offline:visible, main[aria-busy]")).to_have_count(0)
    with moodle.tool.session() as db:
        assert db.scalars(select(Decision.mark_id).order_by(Decision.id)).all() == [1, 2, 1]


def test_next_ungraded_goes_behind_show_more_and_never_from_a_wording_to_a_band(moodle, sit_down, monkeypatch):
    monkeypatch.setattr("lti_tool.web.grading_listing.ROWS", 2)
    monkeypatch.setattr("lti_tool.web.grading_page.ROWS", 2)
    desk = sit_down(FEW, pipeline="passfail")
    unsure = [wording_of(text) for text in FEW[1][:5]]
    dictate(moodle, monkeypatch, lambda wording, _: None if wording in unsure else 1)
    desk.use("#mode-suggestions")
    expect(desk(".rest")).to_be_visible()
    for graded in range(1, 7):
        desk.press("1")
        assert desk.graded == graded
        # Among the unsure, a digit moves on by itself as far as the rows are on show.
        if not desk("[data-ungraded]:has(:checked)").count():
            desk.press("n")
    expect(desk("#open-m2")).to_have_attribute("aria-current", "true")
    expect(desk(".wording :checked")).to_have_count(1)


def test_questions_before_regrouping_and_regrading_and_a_row_with_a_picture(moodle, sit_down):
    desk = sit_down((FEW[0], [*FEW[1], "See [img: image.png]"]))
    other = colleague(moodle, desk.link)
    other.grade({"It is Sydney": "Incorrect"})
    move(other, other.question(), "It is Sydney", "1")
    moodle.work()
    desk.use("#mode-groups")
    desk.use("#afresh")
    expect(desk("#clash")).to_contain_text("Teacher 2 moved 1 answer.")
    desk.look("regroup")
    desk.press("Enter")
    expect(desk("#clash")).to_be_empty()

    desk.use("#edit-2")
    desk.press("Tab", "Tab")
    desk.type("1\n")
    expect(desk("#clash")).to_contain_text("from 0 to 1 points")
    desk.look("regrade")
    desk.press("Tab", "Enter")
    expect(desk("#give-2 .points")).to_have_text("1/2")
    expect(desk("#undo")).to_contain_text("the edit of “Incorrect”")

    desk.press("/")
    desk.type("see\n")
    desk.look("picture")
    desk.use("a.attached")
    expect(desk("#heading")).to_have_count(0)
