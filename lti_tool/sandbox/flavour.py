"""What differs between the LMSes that the practice LMS imitates."""

from abc import ABC, abstractmethod
from typing import Any

from flask import Blueprint, Response, jsonify

from lti_tool.sandbox.classroom import Course, Link, Person, Rules
from lti_tool.sandbox.security import Refused, Registration
from lti_tool.sandbox.site import Site


class Flavour(Rules, ABC):
    name: str
    client_id: str
    deployment_id: str
    auth_path: str
    token_path: str
    jwks_path: str
    #: Seconds for which an id token is valid.
    launch_lifetime: int
    accepts_several_links: bool
    #: Whether reading its configuration takes the registration token.
    guards_configuration: bool
    #: Whether its reply to a registration names the deployment.
    names_deployment: bool
    #: Whether a teacher can take back an edit in the gradebook.
    lifts_overrides: bool
    #: The window that keeps data for a tool without cookies, if the LMS offers one.
    storage_target: str | None = None

    def __init__(self, lms: Site) -> None:
        self.lms = lms

    @classmethod
    def registration_at(cls, base_url: str) -> Registration:
        return Registration(
            issuer=base_url,
            client_id=cls.client_id,
            deployment_id=cls.deployment_id,
            auth_url=base_url + cls.auth_path,
            token_url=base_url + cls.token_path,
            jwks_url=base_url + cls.jwks_path,
        )

    @abstractmethod
    def services(self) -> list[Blueprint]: ...

    @abstractmethod
    def variables(self, course: Course, person: Person, link: Link) -> dict[str, str]:
        """Substitutions for custom parameters. Any other variable reaches the tool as its own name."""

    @abstractmethod
    def adapt_launch(self, claims: dict[str, Any], course: Course, person: Person, link: Link | None) -> None:
        """Add the roles, and whatever else this LMS does its own way."""

    def grant(self, form: dict[str, str]) -> dict[str, Any] | Response:
        return self.lms.security.grant(form)

    def platform_details(self) -> dict[str, str]:
        """What it says of itself in a registration, besides its name."""
        return {}

    def crashes_on(self, content_item: dict[str, Any]) -> bool:
        return False

    def token_refusal(self, error: Refused) -> Response:
        reply = jsonify(error=str(error))
        reply.status_code = 400
        return reply
