"""What differs between the LMSes that the practice LMS imitates."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from flask import Blueprint, Response, jsonify

from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.coursework import Coursework
from lti_tool.sandbox.gradebook import Column, Grade
from lti_tool.sandbox.security import Refused

if TYPE_CHECKING:
    from lti_tool.sandbox.lms import PracticeLms


class Flavour(ABC):
    name: str
    client_id: str
    deployment_id: str
    auth_path: str
    token_path: str
    jwks_path: str
    #: Seconds for which an id token is valid.
    launch_lifetime: int
    accepts_several_links: bool
    #: The window that keeps data for a tool without cookies, if the LMS offers one.
    storage_target: str | None = None

    def __init__(self, lms: PracticeLms) -> None:
        self.lms = lms

    @abstractmethod
    def services(self) -> list[Blueprint]: ...

    @abstractmethod
    def lineitems_url(self, course: Course) -> str: ...

    @abstractmethod
    def lineitem_url(self, course: Course, column: Column) -> str: ...

    @abstractmethod
    def memberships_url(self, course: Course) -> str: ...

    @abstractmethod
    def variables(self, course: Course, person: Person, link: Link) -> dict[str, str]:
        """Substitutions for custom parameters. Any other variable reaches the tool as its own name."""

    @abstractmethod
    def adapt_launch(self, claims: dict[str, Any], course: Course, person: Person, link: Link | None) -> None:
        """Add the roles, and whatever else this LMS does its own way."""

    @abstractmethod
    def override(self, column: Column, grade: Grade, score: float | None, comment: str | None) -> None:
        """Apply a teacher's edit."""

    @abstractmethod
    def mark(self, course: Course, coursework: Coursework, user_id: str, score: float | None, comment: str) -> None:
        """A teacher grades one of the LMS's own assignments in the LMS's own grader."""

    def grant(self, form: dict[str, str]) -> dict[str, Any] | Response:
        return self.lms.security.grant(form)

    def crashes_on(self, content_item: dict[str, Any]) -> bool:
        return False

    def token_refusal(self, error: Refused) -> Response:
        reply = jsonify(error=str(error))
        reply.status_code = 400
        return reply
