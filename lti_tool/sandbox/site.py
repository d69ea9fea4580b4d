"""One installation of the practice LMS: its addresses, clock, settings and courses, without its pages and services."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from lti_tool.sandbox import snapshot
from lti_tool.sandbox.classroom import Course, Link, Person, Rules
from lti_tool.sandbox.faults import Faults
from lti_tool.sandbox.security import Key, Registration, Security
from lti_tool.sandbox.state import State


class Site:
    #: Set by the subclass, since a flavour needs the site first.
    flavour: Rules

    def __init__(self, registration: Registration, tool_url: str, state_file: Path | None) -> None:
        self.registration = registration
        self.base_url = registration.issuer
        self.tool_url = tool_url.rstrip("/")
        #: Seconds by which the LMS's clock is ahead.
        self.clock_offset: float = 0
        #: Seconds for which a "timeout" fault hangs.
        self.hang: float = 5
        #: On Canvas "_parent", "post_message_forwarding" (a frame, as when hosted) or None (as in its mobile apps).
        self.storage_target: str | None = None
        #: Moodle's service token, or the secret of Canvas's API key.
        self.api_secret = "practice-secret"
        #: What the administrator forgot to allow: Moodle functions, Canvas scopes, or Canvas's "include[]".
        self.withheld: set[str] = set()
        #: Moodle only: its version, whether it has groupgrade's plugin, and when the service token ends.
        self.version = (4, 5)
        self.plugin = False
        self.token_expiry: datetime | None = None
        #: The custom parameters of the tool's registration, which Canvas's placements carry.
        self.tool_custom: dict[str, str] = {}
        self.courses: dict[str, Course] = {}
        self.last_id = 0
        self.faults = Faults(lambda: self.hang)
        self.state = State(state_file, self._dump)
        self.security = Security(self)
        if not self.state.load(self._restore):
            self.key = Key()
            self.save()

    @property
    def launch_url(self) -> str:
        return f"{self.tool_url}/lti/launch"

    @property
    def tokens_issued(self) -> int:
        return self.security.tokens_issued

    def now(self) -> datetime:
        return datetime.now(UTC) + timedelta(seconds=self.clock_offset)

    def new_id(self) -> str:
        with self.state.changing():
            self.last_id += 1
            return str(self.last_id)

    def add_course(self, id: str, title: str, language: str = "en") -> Course:
        with self.state.changing():
            if id in self.courses:
                raise ValueError(f"There is already a course {id!r}")
            course = Course(self, id, title, language)
            self.courses[id] = course
        return course

    def save(self) -> None:
        self.state.save()

    def login_params(self, course: Course, person: Person, link: Link | None) -> dict[str, str]:
        """The form that starts a launch at the tool's `/lti/login`."""
        params = {
            "iss": self.registration.issuer,
            "client_id": self.registration.client_id,
            "lti_deployment_id": self.registration.deployment_id,
            "target_link_uri": self.launch_url,
            "login_hint": person.id,
            "lti_message_hint": json.dumps([course.id, link.id if link else None]),
        }
        return params | ({"lti_storage_target": self.storage_target} if self.storage_target else {})

    def sign(self, claims: dict[str, Any]) -> str:
        """Sign the claims just as they are."""
        return self.key.sign(claims)

    def rotate_key(self) -> None:
        """Publish a new key and withdraw the old one."""
        self.key = Key()
        self.state.changed()

    def expire_tokens(self) -> None:
        self.security.expire_tokens()

    def fail(self, kind: str, times: int = 1, after: int = 0, on: str = "scores") -> None:
        """Let `after` requests to a service through, then spoil `times` of them. `faults.clear()` calls it off."""
        self.faults.plan(kind, times, after, on)

    def _dump(self) -> bytes:
        return snapshot.dump(self.key.pem, self.last_id, self.courses.values())

    def _restore(self, data: bytes) -> None:
        saved = snapshot.load(data)
        self.key = Key(saved.private_key)
        self.last_id = saved.last_id
        self.courses = saved.courses_in(self)
