"""A stored platform, in the terms in which `lms` speaks to it."""

from lti_tool.db.platforms import Platform
from lti_tool.lms.registration import Registration


def registration_of(platform: Platform) -> Registration:
    return Registration(
        issuer=platform.issuer,
        client_id=platform.client_id,
        auth_url=platform.auth_url,
        token_url=platform.token_url,
        jwks_url=platform.jwks_url,
        sites=tuple(platform.sites),
        deployment_ids=tuple(platform.deployment_ids),
    )
