"""Which students a member of staff may see and grade."""

from sqlalchemy import ColumnElement, select, true
from sqlalchemy.orm import InstrumentedAttribute

from lti_tool.db.courses import Person, Reach


def within(staff: Person, student_id: InstrumentedAttribute[int]) -> ColumnElement[bool]:
    """A condition for every query that shows students' work to staff: `within(teacher, Answer.person_id)`."""
    return student_id.in_(select(Reach.student_id).filter_by(staff_id=staff.id)) if staff.limited else true()
