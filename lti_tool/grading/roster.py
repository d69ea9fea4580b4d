"""Keeping a course's people in step with the LMS, and finding a student by what a file calls them."""

from collections import defaultdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Course, Person
from lti_tool.db.database import insert_new
from lti_tool.grading.runs import Run
from lti_tool.lms.claims import Member
from lti_tool.lms.roster import active_members
from lti_tool.messages import N_, UserError


def describe(person: Person, member: Member) -> None:
    person.name = member.name or person.name
    person.email = member.email or person.email
    person.native_id = member.native_id or person.native_id


def refresh(run: Run) -> None:
    db = run.db
    course = db.get_one(Course, run.subject_id)
    if not course.roster_url:
        raise UserError(N_("The LMS does not share the list of students. Ask its administrator to allow that."))
    linked = select(Activity.link_id).where(Activity.course_id == course.id, Activity.column_url.is_not(None))
    link_id = db.scalar(linked.order_by(Activity.id.desc()).limit(1))
    listed = active_members(run.tool.connection(course.platform), course.platform.family, course.roster_url, link_id)
    members = {member.lms_id: member for member in listed}
    insert_new(db, Person, [{"course_id": course.id, "lms_id": lms_id} for lms_id in members])
    for person in db.scalars(select(Person).filter_by(course_id=course.id)):
        member = members.get(person.lms_id)
        if member:
            describe(person, member)
        # Moodle's roster calls a non-editing teacher a learner; her launch does not.
        person.enrolled = member is not None and member.role == "student" and person.role != "staff"


class Directory:
    """The course's students by LMS id and by email. Names are never matched: two students may share one."""

    def __init__(self, db: Session, course: Course) -> None:
        self._students: defaultdict[str, set[int]] = defaultdict(set)
        students = select(Person.id, Person.lms_id, Person.native_id, Person.email)
        for person_id, *identifiers in db.execute(students.filter_by(course_id=course.id, enrolled=True)):
            for identifier in filter(None, identifiers):
                self._students[self._folded(identifier)].add(person_id)

    def find(self, identifier: str) -> set[int]:
        """The ids of all the people it could mean."""
        return self._students.get(self._folded(identifier), set())

    @staticmethod
    def _folded(identifier: str) -> str:
        identifier = identifier.strip()
        return identifier.casefold() if "@" in identifier else identifier
