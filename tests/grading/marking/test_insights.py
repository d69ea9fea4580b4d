"""What a class made of a question, without names."""

import pytest
from sqlalchemy import update

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope
from lti_tool.grading.marking import rubrics
from tests.support.desk import fill
from tests.support.marking import colleague, limit, words
from tests.support.suggesting import LOSS, LOSS_ANSWERS, set_rubric, tick
from tests.support.term import give


def graded(world, marks):
    """`marks` has the texts that get each mark, by its name and, if it is new, its points."""
    link, teacher = world.activity()
    fill(world, [text for texts in marks.values() for text in texts])
    for (name, points), texts in marks.items():
        for number, text in enumerate(dict.fromkeys(texts)):
            give(world, text, name, points=None if number else points)
    return link, teacher


def cards(page, selector):
    return [[words(row) for row in card.select(".row, .idea")] for card in page.all(f"{selector} > li")]


def test_one_mark_is_counted_as_one_and_partial_credit_is_not_called_wrong(moodle):
    marks = {
        ("Correct", None): ["Canberra"] * 2,
        ("Largest city", "0"): ["The harbour city", "Where the opera is", "Sidney", "The biggest one"],
        ("No reason given", "1"): ["It is Canberra"] * 3,
        ("Incorrect", None): ["Perth"],
    }
    _, teacher = graded(moodle, marks)
    fill(moodle, ["Hobart"], first=50)
    page = teacher.get("insights/1")
    assert [words(figure) for figure in page.all(".figures dd")] == ["10", "20%", "0.7/2"]
    assert [card[0] for card in cards(page, "#losses")] == [
        "Largest city Wrong 0/2 4 students (40%)",
        "No reason given Partly right 1/2 3 students (30%)",
        "Incorrect Wrong 0/2 1 student (10%)",
    ]
    assert "not counted: 1." in page.text and "Student " not in page.text


@pytest.mark.parametrize("grouped", [True, False])
def test_like_answers_are_one_idea_and_giving_up_is_none(moodle, grouped):
    wrong = ["Sydney", "Sydney", "It is Sydney", "The capital is Sydney", "Perth", "I don't know", "no idea", ""]
    _, teacher = graded(moodle, {("Incorrect", None): wrong})
    if grouped:
        with moodle.tool.session.begin() as db:
            db.execute(update(Answer).where(Answer.text != "Perth").values(cluster=1))
            db.execute(update(Question).values(clusters=[{"number": 1, "misfits": False}]))
    assert cards(teacher.get("insights/1"), "#losses")[0][1:] == [
        "4 Sydney × 2 It is Sydney × 1 The capital is Sydney × 1",
        "1 Perth",
        "3 Blank, or “I don't know”",
    ]


def test_lookalikes_with_other_points_are_named_unless_a_denial_or_a_number_differs(moodle):
    right = ["The capital city is Canberra", "It has been Canberra since 1927", "I am quite sure that it is in the ACT"]
    wrong = [
        "The capitol city is Canberra",
        "It has been Canberra since 1827",
        "I am quite sure that it is not in the ACT",
    ]
    link, teacher = graded(moodle, {("Correct", None): [*right, "ACT", "ACT"], ("Incorrect", None): wrong})
    give(moodle, "ACT", "Incorrect", Scope.ANSWER, student="s5")
    pairs = [[words(text) for text in pair.select("a")] for pair in teacher.get("insights/1").all(".pair")]
    assert pairs == [["ACT", "ACT"], [right[0], wrong[0]]]
    tutor = colleague(moodle, link)
    limit(moodle, "t2", "s1", "s4")
    assert not tutor.get("insights/1").all(".pair")


def test_each_items_share_and_the_mistakes_by_frequency_with_passages(moodle):
    _, teacher = moodle.activity([LOSS])
    fill(moodle, LOSS_ANSWERS[:4])
    mistakes = rubrics.item("The data is thrown away", -0.5), rubrics.item("The connection is closed", -0.5)
    set_rubric(moodle, "The lost segment is sent again", "The window is halved", *mistakes)
    moodle.work()
    tick(moodle, dict(zip(LOSS_ANSWERS, ["yynn", "ynnn", "nnny", "y??n"], strict=False)))
    page = teacher.get("insights/1")
    assert [words(cell) for cell in page.all("#points-made td.points")] == ["1 (33%)", "3 (75%)"]
    assert words(page.all("#points-made th")[0]) == "The window is halved “Then it halves the congestion window.”"
    assert cards(page, "#mistakes") == [
        ["The connection is closed 1 student (25%)"],
        ["The data is thrown away 0 students (0%)"],
    ]
    assert words(page.one("#mistakes blockquote")) == "It closes the connection."
