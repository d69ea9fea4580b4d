"""The platform's side of LTI Dynamic Registration."""

import secrets
from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, abort, request

from lti_tool.sandbox.flavour import Flavour
from lti_tool.sandbox.lineitems import posted
from lti_tool.sandbox.site import Site

PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_REQUIRED = ("initiate_login_uri", "redirect_uris", "client_name", "jwks_uri", "scope", TOOL)


class Registrar:
    def __init__(self, lms: Site, flavour: Flavour) -> None:
        self._lms = lms
        self._flavour = flavour
        self._tokens: set[str] = set()
        #: What the tool last asked for.
        self.request: dict[str, Any] = {}

    def start(self, link: str) -> str:
        """The address that the LMS frames when an administrator pastes a tool's link."""
        token = secrets.token_hex(8)
        self._tokens.add(token)
        query = {"openid_configuration": f"{self._lms.base_url}/openid-configuration", "registration_token": token}
        return f"{link}?{urlencode(query)}"

    def routes(self) -> Blueprint:
        blueprint = Blueprint("registration", __name__)
        lms = self._lms
        flavour = self._flavour

        def token() -> str:
            given = request.authorization.token if request.authorization else None
            return given if given and given in self._tokens else abort(401)

        @blueprint.get("/openid-configuration")
        def configuration() -> dict[str, Any]:
            if flavour.guards_configuration:
                token()
            return {
                "issuer": lms.registration.issuer,
                "authorization_endpoint": lms.registration.auth_url,
                "token_endpoint": lms.registration.token_url,
                "jwks_uri": lms.registration.jwks_url,
                "registration_endpoint": f"{lms.base_url}/registrations",
                PLATFORM: {"product_family_code": flavour.name, **flavour.platform_details()},
            }

        @blueprint.post("/registrations")
        def register() -> dict[str, Any]:
            self._tokens.remove(token())
            body = posted()
            if (
                not all(body.get(name) for name in _REQUIRED)
                or body.get("token_endpoint_auth_method") != "private_key_jwt"
                or "id_token" not in body.get("response_types", [])
                or body[TOOL].get("domain") != urlsplit(body[TOOL].get("target_link_uri", "")).netloc
            ):
                abort(400)
            self.request = body
            lms.tool_custom = body[TOOL].get("custom_parameters", {})
            deployment = {"deployment_id": lms.registration.deployment_id} if flavour.names_deployment else {}
            return body | {"client_id": lms.registration.client_id, TOOL: body[TOOL] | deployment}

        return blueprint
