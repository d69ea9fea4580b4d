"""The practice LMS as its callers see it."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from flask import Flask

from lti_tool.sandbox import claims, handshake, pages
from lti_tool.sandbox.canvas.flavour import Canvas
from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.faults import Faults
from lti_tool.sandbox.flavour import Flavour
from lti_tool.sandbox.moodle.flavour import Moodle
from lti_tool.sandbox.registrar import Registrar
from lti_tool.sandbox.security import Key, Registration, Security
from lti_tool.sandbox.state import State

FLAVOURS: dict[str, type[Flavour]] = {"moodle": Moodle, "canvas": Canvas}


class PracticeLms:
    """Serve `app` at `base_url`, from one process with threads."""

    def __init__(self, base_url: str, tool_url: str, flavour: str = "moodle", state_file: Path | None = None) -> None:
        if flavour not in FLAVOURS:
            raise ValueError(f"The flavour must be one of {tuple(FLAVOURS)}, not {flavour!r}")
        self.base_url = base_url.rstrip("/")
        self.tool_url = tool_url.rstrip("/")
        self.flavour = FLAVOURS[flavour](self)
        self.registration = Registration(
            issuer=self.base_url,
            client_id=self.flavour.client_id,
            deployment_id=self.flavour.deployment_id,
            auth_url=self.base_url + self.flavour.auth_path,
            token_url=self.base_url + self.flavour.token_path,
            jwks_url=self.base_url + self.flavour.jwks_path,
        )
        #: Seconds by which the LMS's clock is ahead.
        self.clock_offset: float = 0
        #: Seconds for which a "timeout" fault hangs.
        self.hang: float = 5
        #: On Canvas "_parent", "post_message_forwarding" (a frame, as when hosted) or None (as in its mobile apps).
        self.storage_target = self.flavour.storage_target
        #: Moodle's service token, or the secret of Canvas's API key.
        self.api_secret = "practice-secret"
        #: What the administrator forgot to allow: Moodle functions, Canvas scopes, or Canvas's "include[]".
        self.withheld: set[str] = set()
        #: The custom parameters of the tool's registration, which Canvas's placements carry.
        self.tool_custom: dict[str, str] = {}
        self.registrar = Registrar(self)
        self.courses: dict[str, Course] = {}
        self.last_id = 0
        self.faults = Faults(lambda: self.hang)
        self.security = Security(self)
        self.state = State(self, state_file)
        saved_key = self.state.load()
        self.key = Key(saved_key)
        if not saved_key:
            self.save()

        self.app = Flask(__name__)
        for blueprint in (
            pages.routes(self),
            handshake.routes(self),
            self.registrar.routes(),
            *self.flavour.services(),
        ):
            self.app.register_blueprint(blueprint)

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
            course = self.courses[id] = Course(self, id, title, language)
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

    def launch_claims(self, course: Course, person: Person, link: Link | None, nonce: str) -> dict[str, Any]:
        """A valid launch of the link or, without one, a deep-linking request."""
        with self.state.lock:
            return claims.launch_claims(course, person, link, nonce)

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
