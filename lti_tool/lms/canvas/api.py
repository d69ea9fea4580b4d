"""Canvas's REST API, within one course and in one teacher's name."""

import re
from collections.abc import Iterator
from functools import cached_property
from time import sleep
from typing import Any
from urllib.parse import urljoin

import requests

from lti_tool.lms.canvas import refusals
from lti_tool.lms.claims import PROVISIONAL, Member
from lti_tool.lms.connection import MOST_PAGES, Connection, json_of
from lti_tool.lms.errors import LmsError, TransientError
from lti_tool.lms.native_api import Tokens
from lti_tool.lms.registration import origin
from lti_tool.messages import N_

#: The most rows that Canvas gives at once.
_PAGE = 100
#: Canvas gives each token an allowance of 600, which grows back by this much in a second.
_REGAINED = 10
#: With less of it left, the tool waits. A request holds 50 while it runs.
_RESERVE = 100
#: Seconds.
_LONGEST_PAUSE = 2
#: Where hosted Canvas keeps files.
_STORES = re.compile(
    r"https://[a-z\d.-]+\.(instructure\.com|canvas-user-content\.com|inscloudgate\.net|amazonaws\.com)"
)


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

    def download(self, url: str) -> bytes:
        """The token goes to Canvas's own address alone, and not on to the signed one that it leads to."""
        if origin(url) in self.connection.registration.origins:
            try:
                reply = self._send("GET", url, redirects=True)
            except refusals.MissingScope:
                # No scope covers a file's address, but it may be signed after all.
                return self.connection.download(url, _STORES)
            if not reply.is_redirect:
                return reply.content
            url = urljoin(url, reply.headers["Location"])
        return self.connection.download(url, _STORES)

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

    def _send(self, method: str, url: str, *, redirects: bool = False, **options: Any) -> requests.Response:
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
        if reply.status_code >= 300 and not (redirects and reply.is_redirect):
            raise refusals.of_the_api(reply)
        _ease_off(reply)
        return reply


def _ease_off(reply: requests.Response) -> None:
    """Let the allowance grow back before Canvas has to refuse a request."""
    remaining = float(reply.headers.get("X-Rate-Limit-Remaining", _RESERVE))
    if remaining < _RESERVE:
        sleep(min((_RESERVE - remaining) / _REGAINED, _LONGEST_PAUSE))
