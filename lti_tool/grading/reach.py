"""Which students a member of staff may see and grade."""

from sqlalchemy import ColumnElement, false, or_, select, true
from sqlalchemy.orm import InstrumentedAttribute, aliased

from lti_tool.db.courses import Person, Reach


def within(staff: Person, student_id: InstrumentedAttribute[int]) -> ColumnElement[bool]:
    """A condition for every query that shows students' work to staff: `within(teacher, Answer.person_id)`."""
    if not staff.limited:
        return true()
    other = aliased(Person)
    shared = (other.sections.contains(f",{section},") for section in (staff.sections or "").split(",") if section)
    in_her_sections = select(other.id).where(other.course_id == staff.course_id, or_(false(), *shared))
    return student_id.in_(in_her_sections.union(select(Reach.student_id).filter_by(staff_id=staff.id)))
