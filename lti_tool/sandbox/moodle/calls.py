"""What Moodle's web service functions share."""

from lti_tool.sandbox.classroom import Course, Person
from lti_tool.sandbox.coursework import Coursework
from lti_tool.sandbox.site import Site


class ServiceError(Exception):
    """Its text is Moodle's error code."""


class Call(dict[str, str]):
    """A function's arguments, by their names in the form."""

    def __missing__(self, name: str) -> str:
        raise ServiceError("invalidparameter")


def find(lms: Site, coursework_id: str) -> tuple[Course, Coursework]:
    """In any course: the token knows no bounds."""
    for course in lms.courses.values():
        if coursework_id in course.coursework:
            return course, course.coursework[coursework_id]
    raise ServiceError("invalidrecord")


def member(course: Course, user_id: str) -> Person:
    if user_id not in course.people:
        raise ServiceError("invaliduser")
    return course.people[user_id]
