"""How a grade is worded, and which changes of wording are a new grade."""

from dataclasses import replace

from sqlalchemy import select

from lti_tool.db.courses import Course
from lti_tool.db.releases import Delivery
from lti_tool.grading.marking.rubrics import SectionDraft, item
from lti_tool.grading.privacy import records
from tests.grading.release.test_exports import results
from tests.support.rubric_class import POOR, PROMPT, remark, reword, set_rubric, tick, ticked_class
from tests.support.term import give, release
from tests.support.world import CAPITAL

NO_NEWS = "no new or changed grade"


def test_feedback_quotes_the_question_and_lists_the_points_then_the_comment(moodle):
    link, teacher = ticked_class(moodle)
    remark(moodle, 2, "0.25", "Come and see me.")
    release(moodle, teacher)
    assert link.grade("s2").comments[0].splitlines() == [
        f"Question 1, “{PROMPT}” (0.75/3)",
        "✓ The packet is sent again (1/1)",
        "✗ Missing: The window is halved (0/2). See the lecture on congestion.",
        "✗ Mistake: The connection is closed (-0.5)",
        "Adjustment: +0.25",
        "Come and see me.",
    ]
    assert "closed" not in link.grade("s1").comments[0]

    assert results(teacher)[1][4:9] == [POOR, 1, 0, 1, 0.75]
    assert results(teacher)[1][10:] == [0.25, "Come and see me."]
    with moodle.tool.session() as db:
        log = [dict(zip(records.LOG_COLUMNS, row, strict=True)) for row in records.log(db, db.get_one(Course, 1))]
    hers = [(row["criterion"], row["mark"], row["points"], row["comment"]) for row in log if row["student"] == "s2"]
    assert hers[1:4] == [
        ("The window is halved", "lacks it", "0.0", ""),
        ("The connection is closed", "has it", "-0.5", ""),
        ("", "", "0.25", "Come and see me."),
    ]


def test_of_any_two_a_third_is_neither_missed_nor_counted_and_a_long_question_keeps_its_end(moodle):
    link, teacher = moodle.activity([("Read the text about rivers. " * 9 + "Name two of them.", "", "2")])
    set_rubric(moodle, [replace(item(name, 1), section=0) for name in ("Po", "Nile", "Elbe")], [SectionDraft("", 2)])
    moodle.answer(link, "all", "two", "one")
    for text, ticks in (("all", "yyy"), ("two", "yny"), ("one", "nny")):
        tick(moodle, text, ticks)
    release(moodle, teacher)
    heading, *lines = link.grade("s1").comments[0].splitlines()
    assert heading.endswith("Name two of them.” (2/2)")
    assert len(heading) < 140
    assert lines == ["✓ Po (1/1)", "✓ Nile (1/1)", "✓ Elbe (more than was asked for)"]
    assert [link.grade(user).comments[0].count("Missing") for user in ("s2", "s3")] == [0, 2]


def test_only_what_the_teacher_gave_or_wrote_is_offered_for_release_again(moodle):
    _, teacher = ticked_class(moodle)
    release(moodle, teacher)
    teacher.post("settings", language="it")
    teacher.write_activity([("E se un pacchetto va perso?", "", "3", "1")], language="it")
    assert NO_NEWS in teacher.get("release").text
    remark(moodle, 1, "", "Bravo.")
    assert "Release 1 grade" in teacher.get("release").text
    reword(moodle, 1, "La finestra è dimezzata")
    assert "Release 3 grades" in teacher.get("release").text


def test_grades_released_in_the_earlier_wording_are_not_offered_again(moodle):
    link, teacher = moodle.activity([CAPITAL, ("Why?", "", "1")])
    moodle.launch("s1", link).post("answers", **{"answer-1": "Sydney"})
    give(moodle, "Sydney", "City", points="1", feedback="Not the capital.")
    assert teacher.release(zero=1).status == 200
    moodle.work()
    with moodle.tool.session.begin() as db:
        delivery = db.scalars(select(Delivery)).one()
        delivery.comment = "Question 1 (1/2): Not the capital.\nQuestion 2 (0/1): No answer."
        old_keys = ("question_id", "points", "maximum", "feedback")
        delivery.parts = [{key: part[key] for key in old_keys} for part in delivery.parts]
    teacher.post("settings", language="it")
    assert NO_NEWS in teacher.get("release").text
    give(moodle, "Sydney", "Town", points="1", feedback="Other words.")
    assert "Release 1 grade" in teacher.get("release").text
