"""Keeping a course's people in step with the LMS, and finding a student by what a file calls them."""

from collections import defaultdict
from collections.abc import Collection

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_tool.db.courses import Course, Person
from lti_tool.db.database import insert_new
from lti_tool.db.locks import lock
from lti_tool.grading.people import erased
from lti_tool.jobs.runs import Run
from lti_tool.lms.claims import PROVISIONAL, Member
from lti_tool.lms.roster import active_members
from lti_tool.messages import N_, UserError


def describe(person: Person, member: Member) -> None:
    person.name = member.name or person.name
    person.email = member.email or person.email
    person.native_id = member.native_id or person.native_id
    if member.sections:
        person.sections = f",{','.join(member.sections)},"


def people_for(db: Session, course_id: int, students: Collection[Member]) -> dict[str, int]:
    """Person ids by `Person.api_id`, for students that the LMS's own API listed. The new get a row, the erased none."""

    def known() -> dict[str, int]:
        rows = select(Person.id, Person.native_id, Person.lms_id).filter_by(course_id=course_id)
        return {row.native_id or row.lms_id: row.id for row in db.execute(rows.order_by(Person.id.desc()))}

    ids = known()
    listed = {member.api_id: member for member in erased.without(db, course_id, students)}
    new = [_student_row(course_id, member) for api_id, member in listed.items() if api_id not in ids]
    if new:
        insert_new(db, Person, new)
        ids = known()
    return {api_id: ids[api_id] for api_id in listed}


def _student_row(course_id: int, member: Member) -> dict[str, object]:
    return {
        "course_id": course_id,
        "enrolled": True,
        "lms_id": member.lms_id,
        "native_id": member.native_id,
        "name": member.name,
        "email": member.email,
    }


def adopt(db: Session, course_id: int, members: Collection[Member]) -> None:
    """Give those known only by Canvas's number their LTI id."""
    wanted = {PROVISIONAL + member.native_id: member.lms_id for member in members if member.native_id}
    if not wanted:
        return
    theirs = select(Person.lms_id).filter_by(course_id=course_id)
    # A launch names one member, and must not read the whole class.
    if len(wanted) == 1:
        theirs = theirs.where(Person.lms_id.in_([*wanted, *wanted.values()]))
    taken = set(db.scalars(theirs))
    for provisional, lms_id in wanted.items():
        if provisional in taken and lms_id not in taken:
            db.execute(update(Person).filter_by(course_id=course_id, lms_id=provisional).values(lms_id=lms_id))


def refresh(run: Run) -> None:
    db = run.db
    course = db.get_one(Course, run.subject_id)
    if not course.roster_url:
        raise UserError(N_("The LMS does not share the list of students. Ask its administrator to allow that."))
    platform = course.platform
    listed = active_members(run.tool.connection(platform), platform.family, course.roster_url, course.lms_id)
    members = {member.lms_id: member for member in listed}
    lock(db, course)
    adopt(db, course.id, members.values())
    welcome = erased.without(db, course.id, members.values())
    insert_new(db, Person, [{"course_id": course.id, "lms_id": member.lms_id} for member in welcome])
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
