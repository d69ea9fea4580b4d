"""Courses take turns at the LMS workers, and none of them, nor any LMS, can take every place."""

from dataclasses import replace
from uuid import uuid4

from sqlalchemy import event, select, update

from lti_tool.db.activities import Activity
from lti_tool.db.base import now
from lti_tool.db.courses import Course
from lti_tool.db.database import get_or_create
from lti_tool.db.tasks import Task
from lti_tool.jobs import runs, tasks, turns
from lti_tool.platforms import registry
from tests.support.world import registration_of


def ask_for_releases(world, course_name, count=1, platform_id=1, setbacks=0):
    with world.tool.session() as db:
        course = get_or_create(db, Course, {"title": course_name}, platform_id=platform_id, lms_id=course_name)
        for _ in range(count):
            activity = Activity(course=course, link_id=uuid4().hex, title=course_name)
            db.add(activity)
            db.flush()
            tasks.request(db, tasks.Kind.DELIVER, activity.id)
            db.execute(update(Task).filter_by(subject_id=activity.id).values(setbacks=setbacks))
        tasks.commit(world.tool, db)


def handed_out(world):
    """The tasks that workers have or may take, with their courses' names, oldest first."""
    given = select(Task, Activity.title).join(Activity, Activity.id == Task.subject_id).where(Task.job_id.is_not(None))
    with world.tool.session() as db:
        return db.execute(given.order_by(Task.alive_at)).all()


def served(world):
    return [name for _, name in handed_out(world)]


def test_neither_a_course_nor_an_lms_takes_every_place(moodle):
    with moodle.tool.session.begin() as db:
        other_lms = registry.add(db, replace(registration_of(moodle.lms), client_id="other")).id
    for number in range(turns.JOBS_PER_LMS + 2):
        ask_for_releases(moodle, f"hung {number}", count=3)
    ask_for_releases(moodle, "elsewhere", platform_id=other_lms)
    assert served(moodle) == [*(f"hung {number}" for number in range(turns.JOBS_PER_LMS)), "elsewhere"]


def test_courses_that_keep_failing_leave_places_for_one_that_does_not(moodle):
    for number in range(turns.JOBS_PER_LMS):
        ask_for_releases(moodle, f"failing {number}", setbacks=1)
    ask_for_releases(moodle, "sound")
    assert "sound" in served(moodle)


def test_activities_that_keep_failing_do_not_hold_up_their_own_course(moodle):
    ask_for_releases(moodle, "course", count=4, setbacks=1)
    ask_for_releases(moodle, "course")
    assert [task.setbacks for task, _ in handed_out(moodle)] == [1, 0]


def test_a_course_that_asks_late_is_not_kept_behind_anothers_backlog(moodle, monkeypatch):
    monkeypatch.setattr(turns, "JOBS_PER_LMS", 1)
    ask_for_releases(moodle, "early", count=4)
    ask_for_releases(moodle, "late", count=2)
    order = []
    while waiting := handed_out(moodle):
        task, name = waiting[0]
        order.append(name)
        runs.perform(moodle.tool, task.id, task.job_id, lambda _: None)
    assert order == ["early", "late", "early", "late", "early", "early"]


def test_a_sweep_that_finds_nothing_lost_writes_nothing(moodle):
    ask_for_releases(moodle, "backlog", count=3)
    with moodle.tool.session.begin() as db:
        db.execute(update(Task).where(Task.job_id.is_not(None)).values(state="running", alive_at=now()))
    verbs = set()
    event.listen(moodle.tool.database, "before_cursor_execute", lambda *call: verbs.add(call[2].split()[0]))
    tasks.sweep(moodle.tool)
    assert verbs == {"SELECT"}
