"""Canvas's addresses and launches."""

from functools import cached_property
from typing import Any
from urllib.parse import quote, urlsplit

from flask import Blueprint, Response

from lti_tool.sandbox.canvas import classic_quizzes, grading, new_quizzes, rest, scores, services, variables
from lti_tool.sandbox.canvas.gate import Gate
from lti_tool.sandbox.canvas.oauth import OAuth
from lti_tool.sandbox.canvas.roles import MEMBERSHIP
from lti_tool.sandbox.claims import LTI, VOCABULARY
from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.coursework import Comment, Coursework
from lti_tool.sandbox.flavour import Flavour
from lti_tool.sandbox.gradebook import Column, Grade


class Canvas(Flavour):
    name = "canvas"
    client_id = "10000000000001"
    deployment_id = "1:practice"
    auth_path = "/api/lti/authorize_redirect"
    token_path = "/login/oauth2/token"
    jwks_path = "/api/lti/security/jwks"
    launch_lifetime = 3600
    accepts_several_links = False
    guards_configuration = True
    names_deployment = False
    lifts_overrides = False
    grades_quizzes_at_once = True
    storage_target = "_parent"

    @cached_property
    def oauth(self) -> OAuth:
        return OAuth(self.lms)

    @cached_property
    def gate(self) -> Gate:
        return Gate(self.lms, self.oauth)

    @cached_property
    def account_url(self) -> str:
        """Services are at the account's primary domain, wherever people open Canvas (jwt_message.rb)."""
        return self.lms.base_url

    def services(self) -> list[Blueprint]:
        return [
            services.routes(self.lms),
            self.oauth.routes(),
            rest.course_routes(self.gate),
            rest.submission_routes(self.gate),
            classic_quizzes.routes(self.gate),
            new_quizzes.routes(self.gate, self.oauth),
        ]

    def platform_details(self) -> dict[str, str]:
        """This follows configurations that real installations have sent, and no source file."""
        return {"https://canvas.instructure.com/lti/account_domain": urlsplit(self.account_url).netloc}

    def grant(self, form: dict[str, str]) -> dict[str, Any] | Response:
        for_api = form.get("grant_type") in ("authorization_code", "refresh_token")
        return self.oauth.token(form) if for_api else super().grant(form)

    def mark(self, course: Course, coursework: Coursework, user_id: str, score: float | None, comment: str) -> None:
        grading.mark(course, coursework, user_id, score, Comment("colleague", comment, None) if comment else None)
        finished = [attempt for attempt in coursework.work_of(user_id).attempts if attempt.finished]
        # A quiz's total typed in the gradebook is kept as a difference (`set_final_score` in quiz_submission.rb).
        if coursework.kind == "quiz" and finished and score is not None:
            finished[-1].fudge = score - finished[-1].total * coursework.column.maximum / finished[-1].worth

    def lineitems_url(self, course: Course) -> str:
        return f"{self.account_url}{services.ROOT}/{quote(course.id)}/line_items"

    def lineitem_url(self, course: Course, column: Column) -> str:
        return f"{self.lineitems_url(course)}/{column.id}"

    def memberships_url(self, course: Course) -> str:
        return f"{self.account_url}{services.ROOT}/{quote(course.id)}/names_and_roles"

    def variables(self, course: Course, person: Person, link: Link) -> dict[str, str]:
        return variables.of_person(course, person) | variables.of_link(link, person)

    def adapt_launch(self, claims: dict[str, Any], course: Course, person: Person, link: Link | None) -> None:
        # Institution roles come from all of a person's courses, so a student here may be an Instructor.
        # See `all_roles` in substitutions_helper.rb.
        everywhere = [other.people[person.id] for other in self.lms.courses.values() if person.id in other.people]
        institution = sorted({"Instructor" if one.is_staff else "Student" for one in everywhere})
        claims[LTI + "roles"] = [
            *(f"{VOCABULARY}institution/person#{role}" for role in institution),
            *MEMBERSHIP[person.role],
            f"{VOCABULARY}system/person#User",
        ]
        claims[LTI + "context"]["type"] = [f"{VOCABULARY}course#CourseOffering"]
        claims[LTI + "tool_platform"]["version"] = "cloud"
        claims |= {"azp": claims["aud"], "locale": course.language}
        if not link:
            claims["https://www.instructure.com/placement"] = "assignment_selection"
            claims[LTI + "custom"] = variables.expanded(self.lms.tool_custom, course, person)
        elif link.placement:
            claims["https://www.instructure.com/placement"] = link.placement
            # Without a real link, the id is the course's, whichever assignment the page shows.
            # See lib/lti/messages/resource_link_request.rb.
            claims[LTI + "resource_link"] = {"id": course.id, "title": course.title}

    def override(self, column: Column, grade: Grade, score: float | None, comment: str | None) -> None:
        scores.override(column, grade, score, comment, self.lms.now())
