"""The claims of a launch."""

from typing import Any
from urllib.parse import quote, urlencode

from lti_tool.sandbox.claims import (
    AGS,
    DEEP_LINKING,
    LINEITEM_READ_SCOPE,
    LINEITEM_SCOPE,
    LTI,
    NRPS,
    RESULT_SCOPE,
    SCORE_SCOPE,
    context,
)
from lti_tool.sandbox.classroom import Course, Link, Person
from lti_tool.sandbox.flavour import Flavour


def launch_claims(flavour: Flavour, course: Course, person: Person, link: Link | None, nonce: str) -> dict[str, Any]:
    """A valid launch of the link or, without one, a deep-linking request."""
    with flavour.lms.state.lock:
        claims = _standard_claims(flavour, course, person, link, nonce)
        flavour.adapt_launch(claims, course, person, link)
    return claims


def _standard_claims(flavour: Flavour, course: Course, person: Person, link: Link | None, nonce: str) -> dict[str, Any]:
    lms = flavour.lms
    now = int(lms.now().timestamp())
    page = f"{lms.base_url}/courses/{quote(course.id)}"
    viewer = urlencode({"as": person.id})
    claims: dict[str, Any] = {
        "iss": lms.registration.issuer,
        "aud": lms.registration.client_id,
        "sub": person.id,
        "iat": now,
        "exp": now + flavour.launch_lifetime,
        "nonce": nonce,
        **person.identity,
        LTI + "version": "1.3.0",
        LTI + "message_type": "LtiResourceLinkRequest" if link else "LtiDeepLinkingRequest",
        LTI + "deployment_id": lms.registration.deployment_id,
        LTI + "target_link_uri": lms.launch_url,
        LTI + "context": context(course),
        LTI + "tool_platform": {"guid": "practice-lms", "name": "Practice LMS", "product_family_code": flavour.name},
        LTI + "launch_presentation": {"locale": course.language},
        AGS: {
            "scope": [LINEITEM_SCOPE, LINEITEM_READ_SCOPE, RESULT_SCOPE, SCORE_SCOPE],
            "lineitems": course.lineitems_url,
        },
        NRPS: {"context_memberships_url": course.memberships_url, "service_versions": ["2.0"]},
    }
    if link:
        variables = flavour.variables(course, person, link)
        claims[LTI + "resource_link"] = {"id": link.id, "title": link.title, "description": ""}
        claims[LTI + "custom"] = {name: variables.get(value, value) for name, value in link.custom.items()}
        claims[LTI + "launch_presentation"] |= {"document_target": "iframe", "return_url": f"{page}?{viewer}"}
        if link.lineitem_url:
            claims[AGS]["lineitem"] = link.lineitem_url
    else:
        claims[DEEP_LINKING] = {
            "deep_link_return_url": f"{page}/deep-link?{viewer}",
            "accept_types": ["ltiResourceLink"],
            "accept_presentation_document_targets": ["iframe", "window"],
            "accept_multiple": flavour.accepts_several_links,
            "auto_create": False,
        }
    return claims
