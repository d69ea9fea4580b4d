"""Which students a member of staff may see and grade. Every query of students' work names its viewer."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, false, or_, select, true
from sqlalchemy.orm import InstrumentedAttribute, Session, aliased

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Person, Reach
from lti_tool.db.database import among
from lti_tool.db.sources import LmsPermissions, Source
from lti_tool.messages import N_, UserError


@dataclass(frozen=True)
class Viewer:
    """A member of staff inside one activity."""

    person: Person
    #: Whether the LMS lets her see only some of the students there.
    limited: bool
    #: Those students, where the activity has a limit of its own. None means her sections and groups in the course.
    student_ids: tuple[int, ...] | None = None

    @property
    def id(self) -> int:
        return self.person.id

    def sees(self, student_id: InstrumentedAttribute[int]) -> ColumnElement[bool]:
        """The condition for a query of students' work: `viewer.sees(Answer.person_id)`."""
        if not self.limited:
            return true()
        if self.student_ids is not None:
            return among(student_id, self.student_ids)
        other = aliased(Person)
        sections = filter(None, (self.person.sections or "").split(","))
        shares_a_section = or_(false(), *(other.sections.contains(f",{section},") for section in sections))
        in_her_sections = select(other.id).where(other.course_id == self.person.course_id, shares_a_section)
        in_her_groups = select(Reach.student_id).filter_by(staff_id=self.id)
        return student_id.in_(in_her_sections.union(in_her_groups))

    def check_sees_everyone(self) -> None:
        """Guards whatever reaches the whole class: questions, points, keys, settings and groups."""
        if self.limited:
            raise UserError(N_("This affects the whole class, and you see only part of it. Ask the course's teacher."))


def viewer_of(db: Session, staff: Person, activity: Activity | None) -> Viewer:
    """Her view of an activity or, without one, of the course."""
    if activity and activity.pulled:
        key = db.scalar(select(Source.key).filter_by(activity_id=activity.id))
        limits = db.scalar(select(LmsPermissions.limits).filter_by(person_id=staff.id)) or {}
        if key in limits:
            allowed = limits[key]
            if allowed is None:
                return Viewer(staff, limited=False)
            return Viewer(staff, limited=True, student_ids=tuple(allowed))
    return Viewer(staff, staff.limited)
