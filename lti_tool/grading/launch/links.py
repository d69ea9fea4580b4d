"""Which activity an LMS link opens: its own, a new one, or a copy of the one it was duplicated from."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.courses import Course, Person
from lti_tool.db.locks import lock
from lti_tool.grading.authoring import reuse
from lti_tool.grading.marking import marks
from lti_tool.lms.claims import ACTIVITY, Launch


def activity_for(db: Session, course: Course, person: Person, launch: Launch) -> Activity:
    linked = select(Activity).filter_by(course_id=course.id, link_id=launch.link_id)
    named = db.scalar(select(Activity).filter_by(uuid=launch.custom.get(ACTIVITY, "")))
    if named and (named.pulled or named.course.platform_id != course.platform_id):
        named = None
    activity = db.scalar(linked)
    if activity is None or _awaits_link(named, course):
        lock(db, course)
        if named:
            db.refresh(named)
        activity = _link(db, course, launch, db.scalar(linked), named)
    activity.title = launch.link_title or activity.title
    # Moodle drops this claim once the link has a second column.
    activity.column_url = launch.column_url or activity.column_url
    if person.role == "staff":
        for question in activity.questions:
            _inherit(db, question, person)
    return activity


def inherit_pulled(db: Session, question: Question, teacher: Person) -> None:
    """Give a pulled question the key and marks that it had in an earlier course of this teacher's.

    An LMS does not say what an assignment was copied from, so it is recognised by its title and prompt.
    """
    activity = question.activity
    earlier = reuse.open_questions(db, teacher).where(Activity.pulled, Activity.course_id != activity.course_id)
    same = earlier.where(Activity.title == activity.title, Question.prompt == question.prompt)
    if original := db.scalar(same.order_by(Question.id.desc()).limit(1)):
        question.key = list(dict.fromkeys([*question.key, *original.key]))
        reuse.copy_marks(db, question, original)


def _awaits_link(activity: Activity | None, course: Course) -> bool:
    return activity is not None and activity.course_id == course.id and activity.link_id is None


def _link(db: Session, course: Course, launch: Launch, linked: Activity | None, named: Activity | None) -> Activity:
    if named and _awaits_link(named, course):
        if linked:
            # The teacher chose new content for an old link. The old activity keeps its answers, out of the way.
            linked.link_id, linked.column_url = f"replaced-{linked.uuid}", None
            db.flush()
        named.link_id = launch.link_id
        return named
    if linked:
        return linked
    activity = Activity(course=course, link_id=launch.link_id, title=launch.link_title or "groupgrade")
    if named:
        activity.pipeline = named.pipeline
        activity.questions = [
            Question(
                position=question.position,
                prompt=question.prompt,
                points=question.points,
                copied_from_id=question.copied_from_id or question.id,
                marks=marks.first_marks(question.points, course.language),
            )
            for question in named.questions
        ]
    db.add(activity)
    db.flush()
    return activity


def _inherit(db: Session, copy: Question, teacher: Person) -> None:
    """Give a copy its key and marks, for a teacher of the original.

    Students can read a link's uuid in their own launch, and may teach elsewhere, so the uuid alone gives only prompts.
    """
    if copy.copied_from_id is None:
        return
    original = db.scalar(reuse.open_questions(db, teacher).where(Question.id == copy.copied_from_id))
    if original is None:
        return
    lock(db, copy)
    # A colleague's launch may have got there first.
    if copy.copied_from_id is not None:
        copy.copied_from_id = None
        copy.key = copy.key or original.key
        reuse.copy_marks(db, copy, original)
