"""Trying each of the tool's calls in one real course, for `groupgrade doctor --course`.

The findings are meant to be passed on. They hold counts and the LMS's numbers for activities, and never a title, a
text, a grade, or anything that names a person. Nothing that is read is stored.
"""

import time
import traceback
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.courses import Course, Person
from lti_tool.lms import roster
from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError
from lti_tool.lms.gradebook import Grade, Gradebook
from lti_tool.lms.sources import Catalogue, Description, Offer, Source, Work
from lti_tool.messages import UserError
from lti_tool.platforms import credentials, trial_grades
from lti_tool.runtime.tool import Tool

#: Seconds between two looks at a report that the LMS is preparing, and how many looks it gets.
PAUSE = 2
_MOST_LOOKS = 90


class Finding(NamedTuple):
    subject: str
    passed: bool
    #: What was found, or the cause of the failure.
    detail: str


#: Makes some calls, and says what it found.
Step = Callable[[], str | tuple[bool, str]]


class CourseTrial:
    def __init__(self, tool: Tool, db: Session, teacher: Person) -> None:
        """The LMS's own API is called in the teacher's name."""
        self._tool = tool
        self._db = db
        self._teacher = teacher
        self._course = db.get_one(Course, teacher.course_id)
        self._connection = tool.connection(self._course.platform)

    def student_called(self, identifier: str) -> Member:
        """By LMS id or email address."""
        named = [
            member
            for member in self._members
            if member.role == "student" and identifier.casefold() in _identifiers(member)
        ]
        if len(named) != 1:
            raise UserError("Students of the course who have this id or address: %(count)s.", count=len(named))
        return named[0]

    def findings(self, student: Member | None) -> Iterator[Finding]:
        """Grades are written for this student alone, if there is one."""
        yield _tried("Roster", self._read_roster)
        yield _tried("Staff list", self._read_staff)
        linked = select(Activity).filter_by(course_id=self._course.id).where(Activity.column_url.is_not(None))
        for activity in self._db.scalars(linked.order_by(Activity.id)).all():
            yield from self._column_findings(activity, student)
        if not credentials.are_stored(self._course.platform):
            yield Finding("Assignments and quizzes", True, "not tried, because pulling is not set up")
            return
        listing = _tried("Assignments and quizzes", self._read_offers)
        yield listing
        for offer in self._offers if listing.passed else []:
            yield from _SourceTrial(self._catalogue, offer).findings(student)

    @cached_property
    def _members(self) -> list[Member]:
        course = self._course
        return list(roster.active_members(self._connection, course.platform.family, self._roster_url, course.lms_id))

    @property
    def _roster_url(self) -> str:
        if not self._course.roster_url:
            raise LmsError("No launch has named the course's roster. Allow the tool that service.")
        return self._course.roster_url

    @cached_property
    def _catalogue(self) -> Catalogue:
        return credentials.catalogue_for(self._tool, self._db, self._teacher)

    @cached_property
    def _offers(self) -> list[Offer]:
        return self._catalogue.offers()

    def _read_roster(self) -> tuple[bool, str]:
        students = [member for member in self._members if member.role == "student"]
        if self._course.native_id and not all(student.native_id for student in students):
            return False, "It lacks the LMS's own user ids. Give the tool's key its custom fields."
        with_email = sum(bool(student.email) for student in students)
        return True, f"students {len(students)}, with an email address {with_email}"

    def _read_staff(self) -> str:
        listed = roster.possible_staff(self._connection, self._course.platform.family, self._roster_url)
        return f"staff {sum(member.role == 'staff' for member in listed)}"

    def _read_offers(self) -> tuple[bool, str]:
        rights = self._catalogue.rights([offer.key for offer in self._offers])
        if not rights.grades:
            return False, "The LMS does not let this teacher grade in the course."
        whom = "every student" if rights.in_the_course is None else "some students"
        return True, f"with text answers {len(self._offers)}, and the teacher may grade {whom}"

    def _column_findings(self, activity: Activity, student: Member | None) -> Iterator[Finding]:
        subject = f"Column of activity {activity.id}"
        column = credentials.open_column(self._tool, self._course, activity.column_url or "")

        def read() -> str:
            column.read_column()
            students = (member for member in self._members if member.role == "student")
            cells = trial_grades.read(column, {member.lms_id: Grade() for member in islice(students, 1)})
            return f"maximum {'hidden' if column.maximum is None else 'shown'}, cells read {len(cells)}"

        reading = _tried(subject, read)
        yield reading
        if student and reading.passed:
            grade = Grade(column.maximum or 1, column.maximum or 1, trial_grades.COMMENT)
            yield _tried(f"{subject}, trial grade", partial(trial_grades.write, column, student.lms_id, grade))


class _SourceTrial:
    """One assignment or quiz. Each step needs those before it."""

    def __init__(self, catalogue: Catalogue, offer: Offer) -> None:
        self._catalogue = catalogue
        self._offer = offer
        #: Of those who handed something in, by user id.
        self._works: dict[str, Work] = {}

    def findings(self, student: Member | None) -> Iterator[Finding]:
        steps: dict[str, Step] = {"settings": self._describe, "work": self._pull, "grades": self._read_grades}
        if student:
            steps["trial grade"] = partial(self._write, student.api_id)
        for name, step in steps.items():
            finding = _tried(f"{self._offer.kind.capitalize()} {self._offer.key}, {name}", step)
            yield finding
            if not finding.passed:
                return

    @cached_property
    def _source(self) -> Source:
        return self._catalogue.open(self._offer.key)

    @cached_property
    def _description(self) -> Description:
        return self._source.describe()

    @cached_property
    def _gradebook(self) -> Gradebook | None:
        """None where grades cannot go to the original."""
        description = self._description
        return None if description.obstacle or description.unwritable else self._source.gradebook()

    def _describe(self) -> str:
        description = self._description
        rubrics = [item.rubric for item in description.items if item.rubric]
        ways = ["a scale" if rubric.scale else f"a rubric, rows {len(rubric.rows)}" for rubric in rubrics]
        return description.obstacle or f"graded by {ways[0] if ways else 'points'}"

    def _pull(self) -> str:
        students = [member.api_id for member in self._source.students()]
        works = list(self._all_work(students))
        self._works = {work.user_id: work for work in works if work.responses and not work.hold}
        responses = [response for work in works for response in work.responses]
        counts = {
            "students": len(students),
            "questions": len({response.item.id for response in responses}),
            "answers": len(responses),
            "blank": sum(not response.text for response in responses),
            "held back": sum(bool(work.hold) for work in works),
        }
        return ", ".join(f"{name} {count}" for name, count in counts.items())

    def _all_work(self, students: list[str]) -> Iterator[Work]:
        cursor = None
        for _ in range(_MOST_LOOKS):
            for batch in self._source.batches(students, cursor, {}):
                yield from batch.works
                cursor = batch.cursor
            if cursor is None:
                return
            time.sleep(PAUSE)
        raise LmsError("The LMS is still preparing its report. Try again later.")

    def _read_grades(self) -> str:
        if self._gradebook is None:
            return "not tried, because they cannot go to the original"
        lot = islice(self._works.values(), self._gradebook.lot)
        grades = {work.user_id: trial_grades.full_marks(work) for work in lot}
        return f"cells read {len(trial_grades.read(self._gradebook, grades)) if grades else 0}"

    def _write(self, user_id: str) -> str | tuple[bool, str]:
        work = self._works.get(user_id)
        if self._gradebook is None:
            return "not tried, because it cannot go to the original"
        if work is None:
            return "not tried, because the student has nothing to grade there"
        if work.team:
            return "not tried, because the student's whole group would get it"
        return trial_grades.write(self._gradebook, user_id, trial_grades.full_marks(work))


def _identifiers(member: Member) -> set[str]:
    return {name.casefold() for name in (member.lms_id, member.native_id, member.email) if name}


def _tried(subject: str, step: Step) -> Finding:
    try:
        result = step()
    except UserError as error:
        return Finding(subject, False, str(error))
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        return Finding(subject, False, f"The LMS's reply is not as expected: {_place(error)}.")
    return Finding(subject, True, result) if isinstance(result, str) else Finding(subject, *result)


def _place(error: Exception) -> str:
    """Its type, and the tool's last line before it. Its own text may quote a student."""
    frames = traceback.extract_tb(error.__traceback__)
    last = [frame for frame in frames if "lti_tool" in Path(frame.filename).parts][-1]
    return f"{type(error).__name__} in {'/'.join(Path(last.filename).parts[-2:])}, line {last.lineno}"
