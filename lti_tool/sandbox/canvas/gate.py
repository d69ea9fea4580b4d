"""What every request to Canvas's REST API goes through, and what its routes share."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NoReturn, TypeVar

from flask import Response, g, request

from lti_tool.sandbox.canvas.errors import not_found, refuse_with_list
from lti_tool.sandbox.canvas.oauth import OAuth
from lti_tool.sandbox.canvas.paging import page
from lti_tool.sandbox.canvas.throttle import Bucket
from lti_tool.sandbox.classroom import Course, Person
from lti_tool.sandbox.coursework import Coursework
from lti_tool.sandbox.lineitems import json_reply
from lti_tool.sandbox.site import Site

Row = TypeVar("Row")
COURSE = "/api/v1/courses/<course_id>"


class Gate:
    def __init__(self, lms: Site, oauth: OAuth) -> None:
        self.lms = lms
        self._oauth = oauth
        #: By user id.
        self.buckets: defaultdict[str, Bucket] = defaultdict(Bucket)

    def admit(self, service: str) -> str:
        """Returns the id of the token's user."""
        self.lms.faults.strike(service)
        user_id = self._oauth.user_id()
        self.buckets[user_id].admit()
        return user_id

    def enter(self, service: str, course_id: str) -> Course:
        """Sets `g.user`."""
        user_id = self.admit(service)
        course = self.lms.courses.get(course_id) or not_found()
        g.user = course.people.get(user_id)
        if g.user is None or (request.method == "PUT" and course.concluded):
            unauthorised()
        return course

    def includes(self) -> list[str]:
        """A key with scopes ignores them unless it is allowed to use them (doc/api/developer_keys.md)."""
        return [] if "include[]" in self.lms.withheld else request.args.getlist("include[]")


def unauthorised() -> NoReturn:
    refuse_with_list(401, "user not authorized to perform that action")


def paged(rows: list[Row], describe: Callable[[Row], dict[str, Any]]) -> Response:
    chosen, link = page(rows, request.base_url)
    return json_reply([describe(row) for row in chosen], "application/json", link=link)


def find(course: Course, coursework_id: object) -> Coursework:
    return course.coursework.get(str(coursework_id)) or not_found()


def sees(person: Person) -> bool:
    """Someone who is limited to her section sees only its people (`apply_enrollment_visibility` in course.rb)."""
    return not g.user.limited or bool(person.group == g.user.group)


def api_id(id: str) -> int | str:
    """Ids are numbers in JSON. That of a user from another shard is a global one, of 14 digits or more (lib/api.rb)."""
    return int(id) if id.isdecimal() else id
