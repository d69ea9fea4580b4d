"""Taking questions, keys, marks and graded examples from another activity.

Only from a course where the same person is staff: a student of that course may well teach this one.
"""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, contains_eager

from lti_tool.db.activities import Activity, Mark, Question
from lti_tool.db.courses import Course, Person
from lti_tool.db.database import lock
from lti_tool.db.sources import Clearance, Source
from lti_tool.grading import examples, marks
from lti_tool.grading.reach import viewer_of
from lti_tool.messages import N_, UserError

_NOT_HERS = N_("Choose an activity from a course that you teach.")


def _as_staff(db: Session, teacher: Person) -> Select[Person]:
    """Her row in each course of this platform that she last opened as staff."""
    platform_id = db.get_one(Course, teacher.course_id).platform_id
    return select(Person).filter_by(lms_id=teacher.lms_id, role="staff").join(Course).filter_by(platform_id=platform_id)


def _offered(db: Session, teacher: Person) -> Select[Activity]:
    hers = Course.id.in_(_as_staff(db, teacher).with_only_columns(Person.course_id).correlate(None))
    open_to_her = ~Activity.pulled | Activity.id.in_(_cleared(db, teacher))
    activities = select(Activity).join(Course).options(contains_eager(Activity.course))
    return activities.where(hers, open_to_her, Activity.questions.any())


def _cleared(db: Session, teacher: Person) -> list[int]:
    """The pulled activities that the LMS, when last asked, let her grade. Being staff is not enough for those."""
    pulled = (
        _as_staff(db, teacher)
        .join(Clearance, Clearance.person_id == Person.id)
        .join(Activity, Activity.course_id == Person.course_id)
        .join(Source, Source.activity_id == Activity.id)
        .with_only_columns(Activity.id, Source.key, Clearance.keys)
    )
    return [activity_id for activity_id, key, keys in db.execute(pulled) if key in keys]


def offered(db: Session, teacher: Person) -> Sequence[Activity]:
    """The newest course first."""
    return db.scalars(_offered(db, teacher).order_by(Course.id.desc(), Activity.id)).all()


def find(db: Session, teacher: Person, activity_id: int | None) -> Activity:
    activity = db.scalar(_offered(db, teacher).where(Activity.id == activity_id))
    if activity is None:
        raise UserError(_NOT_HERS)
    return activity


def take(db: Session, question: Question, original_id: int, teacher: Person, *, with_examples: bool) -> None:
    """Give `question` the original's marks, leaving in place any that a teacher has worded or used."""
    original = db.get(Question, original_id)
    if original is None or original is question:
        raise UserError(_NOT_HERS)
    course_id = find(db, teacher, original.activity_id).course_id
    there = db.scalars(_as_staff(db, teacher).where(Course.id == course_id)).one()
    lock(db, question)
    copies = []
    for mark in original.marks:
        copy = Mark(name=mark.name, points=mark.points, feedback=mark.feedback, exact_share=mark.exact_share)
        copy.rescale(original.points, question.points)
        copies.append(copy)
    if marks.touched(db, question):
        names = {mark.name for mark in question.marks}
        question.marks.extend([copy for copy in copies if copy.name not in names])
    else:
        question.marks = copies
    question.copied_from_id = None
    if with_examples:
        examples.adopt(db, question, original, viewer_of(db, there, original.activity))
