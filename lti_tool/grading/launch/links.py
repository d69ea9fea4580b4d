"""Which activity an LMS link opens: its own, a new one, or a copy of the one it was duplicated from."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.courses import Course, Person
from lti_tool.db.locks import in_lock_order, lock
from lti_tool.grading.authoring import reuse
from lti_tool.grading.marking import rubrics
from lti_tool.lms.claims import ACTIVITY, Launch


def activity_for(db: Session, course: Course, person: Person, launch: Launch) -> Activity:
    """A launch has two clues: the LMS's id for the link, and the uuid of the activity that the link was made for."""
    named = _named_by(db, course, launch)
    activity = _linked_to(db, course, launch)
    if activity is None or _awaits_link(named, course):
        activity = _link(db, course, launch, named)
    activity.follow_title(launch.link_title)
    # Moodle drops this claim once the link has a second column.
    activity.column_url = launch.column_url or activity.column_url
    if person.role == "staff":
        for question in in_lock_order(activity.questions):
            _inherit(db, question, person)
    return activity


def inherit_pulled(db: Session, question: Question, teacher: Person) -> None:
    """Give a pulled question the key and marks that it had in an earlier course of this teacher's.

    An LMS does not say what an assignment was copied from, so it is recognised by its title and prompt.
    """
    activity = question.activity
    earlier = reuse.open_questions(db, teacher).where(Activity.pulled, Activity.course_id != activity.course_id)
    same = earlier.where(Activity.title == activity.title, Question.prompt == question.prompt)
    original = db.scalar(same.order_by(Question.id.desc()).limit(1))
    if original:
        question.key = list(dict.fromkeys([*question.key, *original.key]))
        reuse.copy_grading(db, question, original)


def _linked_to(db: Session, course: Course, launch: Launch) -> Activity | None:
    return db.scalar(select(Activity).filter_by(course_id=course.id, link_id=launch.link_id))


def _named_by(db: Session, course: Course, launch: Launch) -> Activity | None:
    """The activity whose uuid the link carries. For a link that the LMS duplicated, that is the original."""
    named = db.scalar(select(Activity).filter_by(uuid=launch.custom.get(ACTIVITY, "")))
    if named is None or named.pulled or named.course.platform_id != course.platform_id:
        return None
    return named


def _awaits_link(activity: Activity | None, course: Course) -> bool:
    """Whether it was written in this course, and has yet to be launched."""
    return activity is not None and activity.course_id == course.id and activity.link_id is None


def _link(db: Session, course: Course, launch: Launch, named: Activity | None) -> Activity:
    """Give the link its activity. Another launch may be doing the same, so both clues are read again under the lock."""
    lock(db, course)
    if named:
        db.refresh(named)
    linked = _linked_to(db, course, launch)
    if named and _awaits_link(named, course):
        if linked:
            _set_aside(db, linked)
        named.link_id = launch.link_id
        return named
    return linked or _create(db, course, launch, original=named)


def _set_aside(db: Session, activity: Activity) -> None:
    """The teacher chose new content for its link. It keeps its answers, out of the way."""
    activity.link_id = f"replaced-{activity.uuid}"
    activity.column_url = None
    db.flush()


def _create(db: Session, course: Course, launch: Launch, original: Activity | None) -> Activity:
    activity = Activity(course=course, link_id=launch.link_id, title=launch.link_title or "groupgrade")
    if original:
        activity.pipeline = original.pipeline
        activity.questions = [_bare_copy(question, course.language) for question in original.questions]
    db.add(activity)
    db.flush()
    return activity


def _bare_copy(original: Question, language: str) -> Question:
    """Without the original's key and marks, which `_inherit` gives."""
    return Question(
        position=original.position,
        prompt=original.prompt,
        points=original.points,
        copied_from_id=original.copied_from_id or original.id,
        all_criteria=rubrics.first_criteria(original.points, language),
    )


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
        reuse.copy_grading(db, copy, original)
