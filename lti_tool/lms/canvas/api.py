"""Canvas's REST API, within one course and in one teacher's name."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import requests

from lti_tool.lms.claims import PROVISIONAL, Member
from lti_tool.lms.connection import MOST_PAGES, Connection, json_of, refusal
from lti_tool.lms.errors import LmsError, TransientError
from lti_tool.lms.native_api import Tokens
from lti_tool.messages import N_

#: The most rows that Canvas gives at once.
_PAGE = 100


class Refused(LmsError):
    """Canvas has no such thing, or does not let this teacher at it."""


class Api:
    def __init__(self, connection: Connection, site: str, course_id: str, tokens: Tokens) -> None:
        self.connection = connection
        self._tokens = tokens
        self.site = site
        self.course = f"{site}/api/v1/courses/{course_id}"
        self.new_quizzes = f"{site}/api/quiz/v1/courses/{course_id}/quizzes"

    def call(self, method: str, url: str, **options: Any) -> Any:
        return json_of(self._send(method, url, **options))

    def pages(self, url: str, params: dict[str, Any] | None) -> Iterator[tuple[list[dict[str, Any]], str | None]]:
        """Each page, with the address of the next. Without `params`, `url` is such an address."""
        query = None if params is None else params | {"per_page": _PAGE}
        for _ in range(MOST_PAGES):
            reply = self._send("GET", url, params=query)
            following = reply.links.get("next", {}).get("url")
            yield json_of(reply), following
            if not following:
                return
            url = following
            query = None
        raise LmsError(N_("The LMS sent a list that does not end."))

    def rows(self, url: str, params: dict[str, Any]) -> list[dict[str, Any]]:
        return [row for page, _ in self.pages(url, params) for row in page]

    @cached_property
    def enrolments(self) -> list[dict[str, Any]]:
        """Those of real, current students. The test student's has a type of its own."""
        return self.rows(f"{self.course}/enrollments", {"type[]": "StudentEnrollment", "state[]": "active"})

    def students(self, sections: set[int] | None = None) -> list[Member]:
        names = {
            str(row["user_id"]): row["user"]["name"]
            for row in self.enrolments
            if sections is None or row["course_section_id"] in sections
        }
        return [Member(PROVISIONAL + user_id, user_id, name, "", "student") for user_id, name in names.items()]

    def _send(self, method: str, url: str, **options: Any) -> requests.Response:
        for renewed in (False, True):
            token = self._tokens.current()
            headers = {"Authorization": f"Bearer {token}"}
            reply = self.connection.send(method, url, headers=headers, **options)
            # Without this header, 401 means that the token is good and the person or the key lacks a right.
            if reply.status_code != 401 or "WWW-Authenticate" not in reply.headers or "scope" in reply.text.lower():
                break
            if renewed:
                raise TransientError(N_("Canvas rejected a token that it had just given."))
            self._tokens.renew(token)
        if reply.status_code < 300:
            return reply
        raise _error(reply)


def _error(reply: requests.Response) -> LmsError:
    error = refusal(reply)
    if isinstance(error, TransientError):
        return error
    if reply.status_code == 409:
        return TransientError(N_("Canvas is already making this report."))
    if reply.status_code in (401, 403) and "scope" in reply.text.lower():
        return LmsError(N_("The tool's API key in Canvas lacks a scope. Ask the administrator to check it."))
    if reply.status_code in (401, 403, 404):
        return Refused(
            N_(
                "Canvas does not allow this (HTTP %(status)s). The student may have left, the assignment may be "
                "deleted or unpublished, or the course or its grading period may be closed."
            ),
            status=reply.status_code,
        )
    return error
