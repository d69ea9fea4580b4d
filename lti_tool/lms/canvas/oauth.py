"""Canvas's OAuth2, by which a teacher lets the tool use the API in her name."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

import requests

from lti_tool.lms.canvas.refusals import LACKS_SCOPE
from lti_tool.lms.connection import Connection, json_of, refusal
from lti_tool.lms.errors import ConsentNeeded, LmsError
from lti_tool.lms.native_api import NO_CONSENT
from lti_tool.lms.registration import origin
from lti_tool.messages import N_

#: What a pull or a release cannot do without.
NEEDED_SCOPES = (
    "url:GET|/api/v1/courses/:course_id/assignments",
    "url:GET|/api/v1/courses/:course_id/assignments/:id",
    "url:GET|/api/v1/courses/:course_id/assignments/:assignment_id/submissions",
    "url:GET|/api/v1/courses/:course_id/assignments/:assignment_id/submissions/:user_id",
    "url:PUT|/api/v1/courses/:course_id/assignments/:assignment_id/submissions/:user_id",
    "url:GET|/api/v1/courses/:course_id/enrollments",
    "url:GET|/api/v1/courses/:course_id/permissions",
    "url:GET|/api/v1/courses/:course_id/quizzes/:quiz_id/questions",
    "url:PUT|/api/v1/courses/:course_id/quizzes/:quiz_id/submissions/:id",
    "url:GET|/api/quiz/v1/courses/:course_id/quizzes/:assignment_id/items",
    "url:POST|/api/quiz/v1/courses/:course_id/quizzes/:assignment_id/reports",
    "url:GET|/api/v1/progress/:id",
)
#: Each with what its lack costs, in the words of `groupgrade doctor`.
FURTHER_SCOPES = {
    "url:GET|/api/v1/courses/:course_id/students/submissions": "so a release is slower",
    "url:GET|/api/v1/courses/:id": "so a course's letters are not read",
    "url:GET|/api/v1/courses/:course_id/grading_standards/:grading_standard_id": "so custom letters are not read",
}
#: All that the tool calls.
SCOPES = (*NEEDED_SCOPES, *FURTHER_SCOPES)


@dataclass(frozen=True)
class ApiKey:
    connection: Connection
    client_id: str
    secret: str = field(repr=False)
    redirect_url: str

    @property
    def site(self) -> str:
        return origin(self.connection.registration.sites[0])

    def consent_url(self, state: str) -> str:
        """Canvas turns the teacher away if a single scope that is asked for is not the key's."""
        missing = self.missing_scopes()
        if set(missing) & set(NEEDED_SCOPES):
            raise LmsError(LACKS_SCOPE)
        return self._page(state, (scope for scope in SCOPES if scope not in missing))

    def missing_scopes(self) -> list[str]:
        """Canvas names them before it asks anyone to sign in."""
        answer = _sent_back(self.connection.send("GET", self._page("", SCOPES)))
        named = answer.get("error_description", "").replace(",", " ").split()
        return [scope for scope in SCOPES if scope in named]

    def redeem(self, code: str, user_id: str) -> tuple[str, str]:
        grant = self._ask(grant_type="authorization_code", code=code, redirect_uri=self.redirect_url)
        if user_id not in (str(grant["user"].get(name)) for name in ("id", "global_id")):
            raise LmsError(N_("You are signed in to Canvas as someone else than the person who opened groupgrade."))
        return grant["access_token"], grant["refresh_token"]

    def refresh(self, refresh_token: str) -> str:
        return str(self._ask(grant_type="refresh_token", refresh_token=refresh_token)["access_token"])

    def _page(self, state: str, scopes: Iterable[str]) -> str:
        query = {"client_id": self.client_id, "response_type": "code", "redirect_uri": self.redirect_url}
        return f"{self.site}/login/oauth2/auth?" + urlencode(query | {"state": state, "scope": " ".join(scopes)})

    def _ask(self, **form: str) -> Any:
        form |= {"client_id": self.client_id, "client_secret": self.secret}
        reply = self.connection.send("POST", f"{self.site}/login/oauth2/token", data=form)
        if reply.status_code < 300:
            return json_of(reply)
        # Where the request names a redirect address, Canvas may send its refusal there.
        redirected = _sent_back(reply).get("error", "")
        if "invalid_client" in redirected or "invalid_client" in reply.text:
            raise LmsError(N_("Canvas does not accept the tool's API key. Ask the administrator to check it."))
        raise ConsentNeeded(NO_CONSENT) if redirected or reply.status_code in (400, 401) else refusal(reply)


def _sent_back(reply: requests.Response) -> dict[str, str]:
    """The parameters of the address that a reply leads to."""
    query = urlsplit(reply.headers.get("Location", "")).query
    return {name: values[0] for name, values in parse_qs(query).items()}
