"""Courses, their people and their links to the tool."""

from __future__ import annotations

from abc import abstractmethod
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from lti_tool.sandbox.coursework import Attempt, Coursework, Question, respond
from lti_tool.sandbox.gradebook import Column, Grade
from lti_tool.sandbox.state import State

#: Only Canvas has designers.
ROLES = ("teacher", "assistant", "student", "designer")


@dataclass
class Person:
    id: str
    name: str
    email: str
    role: str
    #: Moodle's group, or Canvas's section and group. 0 is none.
    group: int = 0
    #: Canvas only: limited to her section, and the account behind Student View.
    limited: bool = False
    test_student: bool = False
    #: Canvas only: a role that may grade but not edit quizzes, and a student whose grading period has been closed.
    grades_only: bool = False
    period_closed: bool = False

    @property
    def is_staff(self) -> bool:
        return self.role != "student"

    @property
    def identity(self) -> dict[str, str]:
        """The fields that launches and rosters share."""
        given, _, family = self.name.partition(" ")
        return {"name": self.name, "given_name": given, "family_name": family, "email": self.email}


class Rules(Protocol):
    """What a course leaves to the LMS that is imitated."""

    #: Whether a finished quiz's total reaches the gradebook while its essays are still ungraded.
    grades_quizzes_at_once: bool

    @abstractmethod
    def lineitems_url(self, course: Course) -> str: ...

    @abstractmethod
    def lineitem_url(self, course: Course, column: Column) -> str: ...

    @abstractmethod
    def memberships_url(self, course: Course) -> str: ...

    @abstractmethod
    def override(self, column: Column, grade: Grade, score: float | None, comment: str | None) -> None:
        """Apply a teacher's edit."""

    @abstractmethod
    def mark(self, course: Course, coursework: Coursework, user_id: str, score: float | None, comment: str) -> None:
        """A teacher grades one of the LMS's own assignments in the LMS's own grader."""


class Host(Protocol):
    """What a course needs of the site that it is on."""

    flavour: Rules
    state: State
    tool_custom: dict[str, str]

    def now(self) -> datetime: ...

    def new_id(self) -> str: ...


@dataclass(eq=False)
class _Saved:
    """Setting an attribute counts as a change to be saved."""

    lms: Host = field(repr=False)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        self.lms.state.changed()


@dataclass(eq=False)
class Course(_Saved):
    id: str
    title: str
    language: str
    concluded: bool = False
    published: bool = True
    people: dict[str, Person] = field(default_factory=dict, repr=False)
    links: list[Link] = field(default_factory=list, repr=False)
    columns: dict[str, Column] = field(default_factory=dict, repr=False)
    coursework: dict[str, Coursework] = field(default_factory=dict, repr=False)

    @property
    def students(self) -> list[Person]:
        return [person for person in self.people.values() if not person.is_staff]

    @property
    def gradebook(self) -> dict[str, Column]:
        return self.columns | {one.column.id: one.column for one in self.coursework.values()}

    @property
    def lineitems_url(self) -> str:
        return self.lms.flavour.lineitems_url(self)

    @property
    def memberships_url(self) -> str:
        return self.lms.flavour.memberships_url(self)

    def enrol(self, id: str, name: str, email: str = "", role: str = "student") -> Person:
        if role not in ROLES:
            raise ValueError(f"The role must be one of {ROLES}, not {role!r}")
        person = Person(id, name, email, role)
        with self.lms.state.changing():
            self.people[id] = person
        return person

    def unenrol(self, id: str) -> None:
        with self.lms.state.changing():
            del self.people[id]

    def has_student(self, id: str) -> bool:
        return id in self.people and not self.people[id].is_staff

    def find_link(self, id: str | None) -> Link | None:
        """Canvas's placements count as links: "course_navigation", and "assignment_view:" with an assignment's id."""
        placement = (id or "").partition(":")[0]
        if id and placement in ("course_navigation", "assignment_view"):
            return Link(self.lms, self, id, "groupgrade", self.lms.tool_custom, published=False, placement=placement)
        return next((link for link in self.links if link.id == id), None)

    def team(self, user_id: str) -> list[str]:
        group = self.people[user_id].group
        return [person.id for person in self.students if person.group == group] if group else [user_id]

    def add_coursework(
        self, kind: Any, title: str, questions: list[Question], points: float, **settings: Any
    ) -> Coursework:
        """One of the LMS's own assignments or quizzes. An assignment has one question."""
        with self.lms.state.changing():
            id = self.lms.new_id()
            self.coursework[id] = Coursework(int(id), kind, questions, Column(id, title, points), **settings)
        return self.coursework[id]

    def hand_in(self, coursework: Coursework, user_id: str, texts: dict[int, str], *, finished: bool = True) -> None:
        """One more attempt, with a text for the id of each question that the student was dealt."""
        questions = {question.id: question for question in coursework.questions}
        with self.lms.state.changing():
            for member_id in self.team(user_id) if coursework.teams else [user_id]:
                responses = [respond(questions[id], text) for id, text in texts.items()]
                attempt = Attempt(int(self.lms.new_id()), responses, finished, int(self.lms.now().timestamp()))
                coursework.work_of(member_id).attempts.append(attempt)
                if finished and coursework.kind != "assignment" and self.lms.flavour.grades_quizzes_at_once:
                    self.mark(coursework, member_id, attempt.total * coursework.column.maximum / attempt.worth)

    def mark(self, coursework: Coursework, user_id: str, score: float | None, comment: str = "") -> None:
        with self.lms.state.changing():
            self.lms.flavour.mark(self, coursework, user_id, score, comment)

    def add_link(
        self,
        title: str,
        custom: dict[str, str],
        points: float | None,
        resource_id: str | None = None,
        tag: str | None = None,
    ) -> Link:
        """An activity that launches the tool, with a gradebook column if it has points."""
        with self.lms.state.changing():
            link = Link(self.lms, self, self.lms.new_id(), title, dict(custom))
            if points is not None:
                column = Column(self.lms.new_id(), title, points, resource_id, tag, link.id)
                self.columns[column.id] = column
                link.column_id = column.id
            self.links.append(link)
        return link

    def grade(self, column: Column, user_id: str) -> Grade | None:
        """A copy of the gradebook's cell as it is now."""
        with self.lms.state.lock:
            grade = deepcopy(column.grades.get(user_id))
        link = self.find_link(column.link_id)
        if grade and grade.submitted_at and link and link.due_at:
            grade.late = grade.submitted_at.timestamp() > link.due_at.timestamp()
        return grade

    def override(self, column: Column, user_id: str, score: float | None, comment: str | None = None) -> None:
        """A teacher edits the gradebook. With no comment, the feedback stays."""
        with self.lms.state.changing():
            self.lms.flavour.override(column, column.grades.setdefault(user_id, Grade()), score, comment)


@dataclass(eq=False)
class Link(_Saved):
    course: Course = field(repr=False)
    id: str
    title: str
    custom: dict[str, str]
    column_id: str | None = None
    due_at: datetime | None = None
    #: Students cannot open an unpublished link. Canvas also refuses its scores; Moodle takes them.
    published: bool = True
    placement: str | None = None
    #: Canvas only: the one section that it is assigned to, its lock date, and the later ones of single students.
    section: int | None = None
    locks_at: datetime | None = None
    extensions: dict[str, datetime] = field(default_factory=dict)

    @property
    def column(self) -> Column:
        if self.column_id is None:
            raise LookupError(f"{self.title!r} has no gradebook column")
        return self.course.columns[self.column_id]

    @property
    def points(self) -> float | None:
        return self.column.maximum if self.column_id else None

    @property
    def lineitem_url(self) -> str | None:
        return self.lms.flavour.lineitem_url(self.course, self.column) if self.column_id else None

    def grade(self, user_id: str) -> Grade | None:
        return self.course.grade(self.column, user_id) if self.column_id else None

    def override(self, user_id: str, score: float | None, comment: str | None = None) -> None:
        self.course.override(self.column, user_id, score, comment)

    def lock(self, user_id: str) -> None:
        """Moodle refuses scores for a locked grade. Canvas's locks do not stop a tool."""
        with self.lms.state.changing():
            self.column.locked.add(user_id)
