"""Taking questions, keys, rubrics and graded examples from another activity.

Only from a course where the same person is staff: a student of that course may well teach this one. No launch says
that she has left a course, so of other courses she gets only what she wrote or could see when she was last there.
"""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Select, exists, func, or_, select
from sqlalchemy.orm import Session, contains_eager

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Course, Person
from lti_tool.db.locks import lock
from lti_tool.db.sources import LmsPermissions, Source
from lti_tool.grading.marking import examples, marks, rubrics, standing
from lti_tool.grading.people.visibility import viewer_of
from lti_tool.messages import N_, UserError

_NOT_HERS = N_("Choose an activity from a course that you teach.")


def open_questions(db: Session, teacher: Person) -> Select[Question]:
    """The questions whose key and marks she may take."""
    there = _as_staff(db, teacher).subquery()
    revised_at = func.coalesce(Question.revised_at, Question.created_at)
    seen = or_(there.c.id == teacher.id, there.c.id == Question.reviser_id, revised_at <= there.c.launched_at)
    permitted = ~Activity.pulled | Activity.id.in_(_permitted(db, teacher))
    hers = select(Question).join(Question.activity).join(there, there.c.course_id == Activity.course_id)
    return hers.where(seen, permitted, ~Question.removed)


def offered(db: Session, teacher: Person) -> Sequence[Activity]:
    """The newest course first."""
    return db.scalars(_offered(db, teacher).order_by(Course.id.desc(), Activity.id)).all()


def find(db: Session, teacher: Person, activity_id: int | None) -> Activity:
    activity = db.scalar(_offered(db, teacher).where(Activity.id == activity_id))
    if activity is None:
        raise UserError(_NOT_HERS)
    return activity


def take(db: Session, question: Question, original_id: int, teacher: Person, *, with_examples: bool) -> None:
    """Give `question` the original's rubric and settings, and its graded examples if asked."""
    original = db.scalar(open_questions(db, teacher).where(Question.id == original_id))
    if original is None or original is question:
        raise UserError(_NOT_HERS)
    lock(db, question)
    copy_grading(db, question, original)
    question.copied_from_id = None
    if with_examples:
        there = db.scalars(_as_staff(db, teacher).where(Course.id == original.activity.course_id)).one()
        seen_until = None if there is teacher else there.launched_at or there.created_at
        examples.adopt(db, question, original, viewer_of(db, there, original.activity), seen_until)


def copy_grading(db: Session, question: Question, original: Question) -> None:
    """The rubric, scaled to the question's points, and the question's own settings.

    No points of a grade change, and nothing that a teacher has chosen here or that came from the LMS.
    """
    question.preferences = original.preferences | (question.preferences or {})
    if not any(mark.lms_id for mark in question.marks):
        _copy_rubric(db, question, original)
    feedback = {mark.label: mark.feedback for mark in original.marks}
    for mark in question.marks:
        mark.feedback = mark.feedback or feedback.get(mark.label, "")


def _copy_rubric(db: Session, question: Question, original: Question) -> None:
    if question.has_rubric:
        return
    theirs = rubrics.draft_of(original).copied().scaled_to(question.points)
    if not marks.touched(db, question) or (original.has_rubric and not _has_grades(db, question)):
        rubrics.apply(db, question, theirs)
    elif not original.has_rubric:
        own = rubrics.draft_of(question)
        (whole,) = own.criteria
        names = {mark.name.casefold() for mark in whole.marks}
        added = [mark for mark in theirs.criteria[0].marks if mark.name.casefold() not in names]
        joined = replace(whole, marks=(*whole.marks, *added))
        rubrics.apply(db, question, replace(own, criteria=(joined,)))


def _has_grades(db: Session, question: Question) -> bool:
    return bool(db.scalar(select(exists().where(Answer.question_id == question.id, standing.is_begun()))))


def _as_staff(db: Session, teacher: Person) -> Select[Person]:
    """Her row in each course of this platform that she last opened as staff."""
    platform_id = db.get_one(Course, teacher.course_id).platform_id
    return select(Person).filter_by(lms_id=teacher.lms_id, role="staff").join(Course).filter_by(platform_id=platform_id)


def _offered(db: Session, teacher: Person) -> Select[Activity]:
    """The activities all of whose questions are open to her."""
    open_to_her = open_questions(db, teacher).correlate(None)
    candidates = Activity.id.in_(open_to_her.with_only_columns(Question.activity_id))
    closed = Question.id.not_in(open_to_her.with_only_columns(Question.id))
    activities = select(Activity).join(Course).options(contains_eager(Activity.course))
    return activities.where(candidates, ~Activity.questions.any(closed))


def _permitted(db: Session, teacher: Person) -> list[int]:
    """The pulled activities that the LMS, when last asked, let her grade. Being staff is not enough for those."""
    pulled = (
        _as_staff(db, teacher)
        .join(LmsPermissions, LmsPermissions.person_id == Person.id)
        .join(Activity, Activity.course_id == Person.course_id)
        .join(Source, Source.activity_id == Activity.id)
        .with_only_columns(Activity.id, Source.key, LmsPermissions.keys)
    )
    return [activity_id for activity_id, key, keys in db.execute(pulled) if key in keys]
