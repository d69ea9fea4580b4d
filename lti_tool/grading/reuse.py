"""Taking questions, keys, marks and graded examples from another activity.

Only from a course where the same person is staff: a student of that course may well teach this one.
"""

from collections.abc import Sequence

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, contains_eager

from lti_tool.db.activities import Activity, Mark, Question
from lti_tool.db.courses import Course, Person
from lti_tool.db.database import lock
from lti_tool.grading import examples, marks
from lti_tool.messages import N_, UserError

_NOT_HERS = N_("Choose an activity from a course that you teach.")


def _as_staff(db: Session, teacher: Person) -> Select[Person]:
    """Her row in each course of this platform that she last opened as staff."""
    platform_id = db.get_one(Course, teacher.course_id).platform_id
    return select(Person).filter_by(lms_id=teacher.lms_id, role="staff").join(Course).filter_by(platform_id=platform_id)


def _offered(db: Session, teacher: Person) -> Select[Activity]:
    hers = Course.id.in_(_as_staff(db, teacher).with_only_columns(Person.course_id).correlate(None))
    return select(Activity).join(Course).options(contains_eager(Activity.course)).where(hers, Activity.questions.any())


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
    there = original and db.scalar(_as_staff(db, teacher).where(Course.id == original.activity.course_id))
    if not original or not there or original is question:
        raise UserError(_NOT_HERS)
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
        examples.adopt(db, question, original, there)
