"""Settings of a course and of a question."""

from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import select, update

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Standing
from lti_tool.db.rubrics import Mark
from lti_tool.grading.marking import engine_settings
from lti_tool.grading.suggesting import bases
from tests.support.term import give, submit
from tests.support.world import CAPITAL


def change(teacher, path, **values):
    return submit(teacher, teacher.get(path).one("main form"), **values)


def options(world, question_id):
    with world.tool.session() as db:
        return engine_settings.options_of(db.get_one(Question, question_id))


def answers(world, column):
    with world.tool.session() as db:
        return db.scalars(select(column).outerjoin_from(Answer, Standing).order_by(Answer.id)).all()


def test_a_question_follows_its_course_except_where_it_differs(moodle):
    _, teacher = moodle.activity([CAPITAL, ("Why?", "", "1")])
    change(teacher, "settings/2", pass_threshold="80", pipeline="passfail")
    change(teacher, "settings", pass_threshold="50,5", similarity_threshold="40%")
    first, second = options(moodle, 1), options(moodle, 2)
    assert (first.pass_threshold, first.similarity_threshold, first.pipeline) == (0.505, 0.4, "groups")
    assert (second.pass_threshold, second.similarity_threshold, second.pipeline) == (0.8, 0.4, "passfail")
    change(teacher, "settings/2", pass_threshold="")
    assert options(moodle, 2).pass_threshold == 0.505


def test_the_courses_pipeline_is_only_where_new_activities_start(moodle):
    _, teacher = moodle.activity()
    change(teacher, "settings", pipeline="passfail")
    assert options(moodle, 1).pipeline == "groups"
    assert moodle.launch("t1").get().one("[name=pipeline][checked]")["value"] == "passfail"


def test_a_bad_value_changes_nothing_and_comes_back(moodle):
    _, teacher = moodle.activity()
    before = options(moodle, 1)
    for name, value in [("fail_below", "99"), ("clusters", "2.5"), ("clusters", "0"), ("pass_above", "101")]:
        page = change(teacher, "settings", pass_threshold="10", **{name: value})
        assert (page.status, page.one(f"#{name}")["value"]) == (400, value)
    assert change(teacher, "settings/1", language="fr").status == 400
    assert options(moodle, 1) == before


def test_an_open_form_keeps_thresholds_that_were_moved_meanwhile_even_if_they_cross(moodle):
    _, teacher = moodle.activity()
    form = teacher.get("settings/1").one("main form")
    with moodle.tool.session.begin() as db:
        db.execute(update(Question).values(preferences={"pass_above": 0.3}))
    submit(teacher, form, clusters="4")
    change(teacher, "settings", fail_below="40")
    now = options(moodle, 1)
    assert (now.clusters, now.fail_below, now.pass_above) == (4, 0.3, 0.4)


def test_new_settings_make_new_groups_and_lose_no_decision(moodle):
    link, teacher = moodle.activity()
    moodle.answer(link, "Canberra", "Canberra", "Sydney", "Sydney", "no idea", "no idea")
    give(moodle, "Sydney", "Incorrect")
    moodle.work()
    graded = answers(moodle, Standing.mark_id)
    assert len(set(answers(moodle, Answer.cluster))) == 3
    change(teacher, "settings", clusters="2")
    moodle.work()
    assert len(set(answers(moodle, Answer.cluster))) <= 2
    change(teacher, "settings/1", pipeline="passfail", pass_above="80")
    with moodle.tool.session() as db:
        assert not bases.are_current(db, db.get_one(Question, 1))
        moodle.work()
        assert bases.are_current(db, db.get_one(Question, 1, populate_existing=True))
    assert answers(moodle, Standing.mark_id) == graded


hundredths = st.integers(1, 1_000_000).map(lambda count: count / 100)


@given(hundredths, st.floats(0, 1), st.lists(hundredths, min_size=1, max_size=5))
def test_marks_come_back_exactly_when_a_questions_points_do(points, share, detours):
    mark = Mark(points=(original := round(share * points, 2)))
    for old, new in zip([points, *detours], [*detours, points], strict=True):
        mark.rescale(old, new)
        assert 0 <= mark.points <= new
    assert mark.points == original


def test_a_mark_that_was_edited_in_between_scales_from_its_new_points():
    mark = Mark(points=1)
    mark.rescale(3, 1)
    mark.points = 0.5
    mark.rescale(1, 3)
    assert mark.points == 1.5
