"""LTI's names, and the claims of a launch."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

if TYPE_CHECKING:
    from lti_tool.sandbox.classroom import Course, Link, Person

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
AGS = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings"
VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"

LINEITEM_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem"
LINEITEM_READ_SCOPE = f"{LINEITEM_SCOPE}.readonly"
RESULT_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/result.readonly"
SCORE_SCOPE = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
MEMBERS_SCOPE = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"

LINEITEM_TYPE = "application/vnd.ims.lis.v2.lineitem+json"
LINEITEMS_TYPE = "application/vnd.ims.lis.v2.lineitemcontainer+json"
RESULTS_TYPE = "application/vnd.ims.lis.v2.resultcontainer+json"
SCORE_TYPE = "application/vnd.ims.lis.v1.score+json"
MEMBERS_TYPE = "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"


def context(course: Course) -> dict[str, Any]:
    return {"id": course.id, "label": course.id.upper(), "title": course.title}


def launch_claims(course: Course, person: Person, link: Link | None, nonce: str) -> dict[str, Any]:
    lms, flavour = course.lms, course.lms.flavour
    now = int(lms.now().timestamp())
    page, viewer = f"{lms.base_url}/courses/{quote(course.id)}", urlencode({"as": person.id})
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
    flavour.adapt_launch(claims, course, person, link)
    return claims
