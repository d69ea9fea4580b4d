"""The practice LMS as its callers see it: a site, with a flavour and the app that serves both."""

from pathlib import Path
from typing import Any

from flask import Flask

from lti_tool.sandbox import handshake, launches, pages
from lti_tool.sandbox.canvas.flavour import Canvas
from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.flavour import Flavour
from lti_tool.sandbox.moodle.flavour import Moodle
from lti_tool.sandbox.registrar import Registrar
from lti_tool.sandbox.site import Site

FLAVOURS: dict[str, type[Flavour]] = {"moodle": Moodle, "canvas": Canvas}


class PracticeLms(Site):
    """Serve `app` at `base_url`, from one process with threads."""

    flavour: Flavour

    def __init__(self, base_url: str, tool_url: str, flavour: str = "moodle", state_file: Path | None = None) -> None:
        if flavour not in FLAVOURS:
            raise ValueError(f"The flavour must be one of {tuple(FLAVOURS)}, not {flavour!r}")
        imitated = FLAVOURS[flavour]
        super().__init__(imitated.registration_at(base_url.rstrip("/")), tool_url, state_file)
        self.flavour = imitated(self)
        self.storage_target = imitated.storage_target
        self.registrar = Registrar(self, self.flavour)

        self.app = Flask(__name__)
        for blueprint in (
            pages.routes(self),
            handshake.routes(self, self.flavour),
            self.registrar.routes(),
            *self.flavour.services(),
        ):
            self.app.register_blueprint(blueprint)

    def launch_claims(self, course: Course, person: Person, link: Link | None, nonce: str) -> dict[str, Any]:
        return launches.launch_claims(self.flavour, course, person, link, nonce)
