"""LTI Dynamic Registration, and the same description of the tool for entering by hand in Canvas."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlsplit

from lti_tool.lms import roster
from lti_tool.lms.ags import COLUMN_SCOPE, GRADING_SCOPE
from lti_tool.lms.claims import VARIABLES
from lti_tool.lms.connection import json_of
from lti_tool.lms.errors import LmsError
from lti_tool.lms.families import CANVAS, CANVAS_ISSUER, family_named
from lti_tool.lms.registration import Registration, check_address, origin
from lti_tool.lms.transport import exchange, session
from lti_tool.messages import N_

SCOPE = f"{COLUMN_SCOPE} {GRADING_SCOPE} {roster.SCOPE}"
_PLATFORM = "https://purl.imsglobal.org/spec/lti-platform-configuration"
_TOOL = "https://purl.imsglobal.org/spec/lti-tool-configuration"
_CANVAS = "https://canvas.instructure.com/lti/"
_DESCRIPTION = "Grade short free-text answers in groups."
_ENDPOINTS = ("authorization_endpoint", "token_endpoint", "jwks_uri")
#: Canvas's placements, and their message types.
_PLACEMENTS = {
    "assignment_selection": "LtiDeepLinkingRequest",
    "course_navigation": "LtiResourceLinkRequest",
    "assignment_view": "LtiResourceLinkRequest",
}
#: Who sees each. Canvas calls a course's staff "admins". Students find their pulled work's results in the navigation.
_VISIBILITY = {"assignment_selection": "admins", "course_navigation": "members", "assignment_view": "admins"}
#: Pixels for the button on an assignment's page. A registration by link cannot set them, so the page asks too.
_BUTTON_HEIGHT = 90


def register(
    base_url: str, configuration_url: str, token: str, sites: Sequence[str], timeout: float
) -> tuple[Registration, str]:
    """Register the tool with the LMS that has this configuration. Returns the registration and the LMS's family."""
    with session() as http:
        if token:
            http.headers["Authorization"] = f"Bearer {token}"

        def call(method: str, url: str, **options: Any) -> Any:
            check_address(url)
            reply = exchange(http, method, url, timeout, headers={"Accept": "application/json"}, **options)
            if reply.status_code >= 300:
                raise LmsError(
                    N_("The LMS refused the registration (HTTP %(code)s). Start it again from the LMS."),
                    code=reply.status_code,
                )
            return json_of(reply)

        try:
            platform = call("GET", configuration_url)
            issuer = platform["issuer"]
            endpoint = platform["registration_endpoint"]
            auth_url, token_url, jwks_url = (platform[name] for name in _ENDPOINTS)
            details = platform.get(_PLATFORM, {})
            family = details.get("product_family_code", "").lower()
            accounts = _account_sites(details, endpoint)
            for url in (auth_url, token_url, jwks_url, *accounts):
                check_address(url)
            if origin(issuer) != origin(configuration_url) and not CANVAS_ISSUER.fullmatch(issuer):
                raise LmsError(N_("The LMS's configuration is not at the address of the issuer that it names."))
            client = call("POST", endpoint, json=_request(base_url, family))
            client_id = str(client["client_id"])
            deployment = client.get(_TOOL, {}).get("deployment_id")
        except (KeyError, TypeError, AttributeError):
            raise LmsError(N_("The LMS's reply is not that of an LTI 1.3 registration.")) from None
    own = tuple(dict.fromkeys([*sites, *accounts, origin(endpoint), origin(configuration_url)]))
    deployments = (str(deployment),) if deployment and not family_named(family).deploys_per_course else ()
    return Registration(issuer, client_id, auth_url, token_url, jwks_url, own, deployments), family


def _account_sites(details: dict[str, Any], endpoint: str) -> list[str]:
    """Canvas's services are at the account's primary domain, which need not be where people open it."""
    domain = details.get(f"{_CANVAS}account_domain")
    return [origin(f"{urlsplit(endpoint).scheme}://{domain}")] if domain else []


def canvas_configuration(base_url: str) -> dict[str, Any]:
    """The JSON for an LTI developer key."""
    launch = f"{base_url}/lti/launch"
    placements = []
    for name, kind in _PLACEMENTS.items():
        placement: dict[str, Any] = {
            "placement": name,
            "message_type": kind,
            "target_link_uri": launch,
            "visibility": _VISIBILITY[name],
        }
        if name == "assignment_view":
            placement["launch_height"] = _BUTTON_HEIGHT
        placements.append(placement)
    extension = {
        "platform": "canvas.instructure.com",
        "domain": urlsplit(base_url).netloc,
        "privacy_level": "public",
        "settings": {"text": "groupgrade", "placements": placements},
    }
    return {
        "title": "groupgrade",
        "description": _DESCRIPTION,
        "oidc_initiation_url": f"{base_url}/lti/login",
        "target_link_uri": launch,
        "public_jwk_url": f"{base_url}/lti/jwks",
        "scopes": SCOPE.split(),
        "custom_fields": VARIABLES,
        "extensions": [extension],
    }


def _canvas_message(placement: str, launch_url: str) -> dict[str, Any]:
    return {
        "type": _PLACEMENTS[placement],
        "placements": [placement],
        "target_link_uri": launch_url,
        "label": "groupgrade",
        f"{_CANVAS}visibility": _VISIBILITY[placement],
    }


def _request(base_url: str, family: str) -> dict[str, Any]:
    launch = f"{base_url}/lti/launch"
    tool: dict[str, Any] = {
        "domain": urlsplit(base_url).netloc,
        "target_link_uri": launch,
        "description": _DESCRIPTION,
        "claims": ["iss", "sub", "name", "given_name", "family_name", "email"],
        "messages": [{"type": "LtiDeepLinkingRequest", "target_link_uri": launch}],
    }
    if family_named(family) is CANVAS:
        tool["messages"] = [_canvas_message(placement, launch) for placement in _PLACEMENTS]
        # Without a privacy level Canvas sends no names.
        tool |= {"custom_parameters": VARIABLES, f"{_CANVAS}privacy_level": "public"}
    return {
        "application_type": "web",
        "response_types": ["id_token"],
        "grant_types": ["client_credentials", "implicit"],
        "initiate_login_uri": f"{base_url}/lti/login",
        "redirect_uris": [launch],
        "client_name": "groupgrade",
        "jwks_uri": f"{base_url}/lti/jwks",
        "token_endpoint_auth_method": "private_key_jwt",
        "scope": SCOPE,
        _TOOL: tool,
    }
