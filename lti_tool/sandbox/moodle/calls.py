"""What Moodle's web service functions share."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lti_tool.sandbox.classroom import Course, Person
from lti_tool.sandbox.coursework import Coursework

if TYPE_CHECKING:
    from lti_tool.sandbox.lms import PracticeLms


class ServiceError(Exception):
    """Its text is Moodle's error code."""


class Call(dict[str, str]):
    """A function's arguments, by their names in the form."""

    def __missing__(self, name: str) -> str:
        raise ServiceError("invalidparameter")


def find(lms: PracticeLms, coursework_id: str) -> tuple[Course, Coursework]:
    """In any course: the token knows no bounds."""
    for course in lms.courses.values():
        if coursework_id in course.coursework:
            return course, course.coursework[coursework_id]
    raise ServiceError("invalidrecord")


def member(course: Course, user_id: str) -> Person:
    if user_id not in course.people:
        raise ServiceError("invaliduser")
    return course.people[user_id]
