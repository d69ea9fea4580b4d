"""What the practice LMS keeps between runs, as JSON."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from lti_tool.sandbox.classroom import Course, Host, Link, Person
from lti_tool.sandbox.coursework import Coursework
from lti_tool.sandbox.gradebook import Column


@dataclass
class _SavedLink:
    id: str
    title: str
    custom: dict[str, str]
    column_id: str | None
    due_at: datetime | None
    published: bool


@dataclass
class _SavedCourse:
    id: str
    title: str
    language: str
    concluded: bool
    people: dict[str, Person]
    columns: dict[str, Column]
    links: list[_SavedLink]
    coursework: dict[str, Coursework]


@dataclass
class Snapshot:
    private_key: str
    last_id: int
    courses: list[_SavedCourse]

    def courses_in(self, lms: Host) -> dict[str, Course]:
        courses = {}
        for record in self.courses:
            course = Course(lms, **_values(record, _SavedCourse, links=[]))
            course.links = [Link(lms, course, **_values(link, _SavedLink)) for link in record.links]
            courses[course.id] = course
        return courses


_FORMAT = TypeAdapter(Snapshot)


def dump(private_key: str, last_id: int, courses: Iterable[Course]) -> bytes:
    records = []
    for course in courses:
        links = [_SavedLink(**_values(link, _SavedLink)) for link in course.links]
        records.append(_SavedCourse(**_values(course, _SavedCourse, links=links)))
    return _FORMAT.dump_json(Snapshot(private_key, last_id, records))


def load(data: bytes) -> Snapshot:
    return _FORMAT.validate_json(data)


def _values(source: object, shape: Any, **replaced: Any) -> dict[str, Any]:
    return {field.name: getattr(source, field.name) for field in fields(shape)} | replaced
