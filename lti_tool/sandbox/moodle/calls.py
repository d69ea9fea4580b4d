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

    def within(self, name: str) -> "Call":
        """The fields of a structure, named as if they stood alone."""
        inner = (field.removeprefix(f"{name}[") for field in self if field.startswith(f"{name}["))
        return Call({field.replace("]", "", 1): self[f"{name}[{field}"] for field in inner})

    def listed(self, name: str) -> list[str]:
        return list(self.within(name).values())

    def records(self, name: str) -> list["Call"]:
        entries = self.within(name)
        return [entries.within(index) for index in dict.fromkeys(field.partition("[")[0] for field in entries)]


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
