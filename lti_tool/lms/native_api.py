"""What it takes to use an LMS's own API, which offers what LTI does not: the work that students handed in."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from lti_tool.lms.connection import Connection
from lti_tool.messages import N_

NOT_SET_UP = N_("Pulling from this LMS is not set up. Its administrator will find the steps in groupgrade's guide.")
NO_CONSENT = N_(
    "groupgrade is not connected to your Canvas account. Open it again from the course, connect, and retry."
)


@dataclass(frozen=True)
class Access:
    """What the administrator gave the tool for one platform."""

    connection: Connection
    #: Gives the token or the API key's secret, or raises an `LmsError` that says why there is none.
    secret: Callable[[], str]
    api_key_id: str | None
    #: Where a teacher comes back to after she has consented.
    redirect_url: str


@dataclass(frozen=True)
class Teacher:
    """A member of staff in one course, by the ids of LTI and, where they differ, those of the LMS's own API."""

    course_id: str
    user_id: str
    native_course_id: str | None
    native_user_id: str | None


class Tokens(Protocol):
    """One teacher's consent."""

    def current(self) -> str: ...

    def renew(self, rejected: str) -> None:
        """Replace this token, unless another thread or worker already has."""


class ConsentKey(Protocol):
    """An API key, with which the tool asks teachers for their consent."""

    def consent_url(self, state: str) -> str: ...

    def redeem(self, code: str, user_id: str) -> tuple[str, str]:
        """The access and refresh tokens for a code, if it is that user's."""

    def refresh(self, refresh_token: str) -> str:
        """A new access token. The one before it stops working."""
