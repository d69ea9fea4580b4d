"""Moodle's addresses and launches."""

from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response

from lti_tool.sandbox.claims import AGS, LTI, NRPS, VOCABULARY
from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.coursework import Coursework
from lti_tool.sandbox.flavour import Flavour
from lti_tool.sandbox.gradebook import Column, Grade
from lti_tool.sandbox.moodle import assignments, scores, services, web_services
from lti_tool.sandbox.security import Refused, ToolKeysUnreachable


class Moodle(Flavour):
    name = "moodle"
    client_id = "PracticeMoodle1"
    deployment_id = "1"
    auth_path = "/mod/lti/auth.php"
    token_path = "/mod/lti/token.php"
    jwks_path = "/mod/lti/certs.php"
    launch_lifetime = 60
    accepts_several_links = True
    guards_configuration = False
    names_deployment = True
    lifts_overrides = True
    grades_quizzes_at_once = False

    def services(self) -> list[Blueprint]:
        return [services.routes(self.lms), web_services.routes(self.lms)]

    def lineitems_url(self, course: Course) -> str:
        return f"{self.lms.base_url}{services.ROOT}/{quote(course.id)}/lineitems?type_id=1"

    def lineitem_url(self, course: Course, column: Column) -> str:
        return self.lineitems_url(course).replace("?", f"/{column.id}/lineitem?")

    def memberships_url(self, course: Course) -> str:
        return f"{self.lms.base_url}{services.ROOT}/CourseSection/{quote(course.id)}/bindings/1/memberships"

    def variables(self, course: Course, person: Person, link: Link) -> dict[str, str]:
        return {
            "$User.id": person.id,
            "$User.username": person.id,
            "$Person.sourcedId": "",
            "$Context.id": course.id,
            "$Context.id.history": "",
            "$Context.sourcedId": "",
            "$ResourceLink.id": link.id,
            "$ResourceLink.title": link.title,
            "$Moodle.Person.userGroupIds": "",
        }

    def adapt_launch(self, claims: dict[str, Any], course: Course, person: Person, link: Link | None) -> None:
        claims[LTI + "roles"] = [f"{VOCABULARY}membership#{'Instructor' if person.is_staff else 'Learner'}"]
        claims[LTI + "context"]["type"] = ["CourseSection"]
        claims[LTI + "tool_platform"]["version"] = "2024100700"
        claims[LTI + "ext"] = {"lms": "moodle-2", "user_username": person.id}
        claims[LTI + "lis"] = {"person_sourcedid": "", "course_section_sourcedid": ""}
        claims[NRPS]["service_versions"] = ["1.0", "2.0"]
        if not course.links:
            del claims[NRPS]
        if link:
            custom = claims[LTI + "custom"]
            custom |= {name.lower(): value for name, value in custom.items()}
            custom["context_memberships_url"] = course.memberships_url
            if sum(column.link_id == link.id for column in course.columns.values()) > 1:
                claims[AGS].pop("lineitem", None)

    def override(self, column: Column, grade: Grade, score: float | None, comment: str | None) -> None:
        scores.override(column, grade, score, comment, self.lms.now())

    def mark(self, course: Course, coursework: Coursework, user_id: str, score: float | None, comment: str) -> None:
        assignments.mark(course, coursework, user_id, score, comment)

    def crashes_on(self, content_item: dict[str, Any]) -> bool:
        return content_item.get("custom") == {}

    def token_refusal(self, error: Refused) -> Response:
        return services.crash() if isinstance(error, ToolKeysUnreachable) else super().token_refusal(error)
