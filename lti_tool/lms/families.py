"""Which family an LMS belongs to, told from whatever is known of it. One that is not listed gets the standard."""

import re
from collections.abc import Mapping, Sequence

from lti_tool.lms.ags import AgsGradebook
from lti_tool.lms.canvas.family import Canvas
from lti_tool.lms.family import Family
from lti_tool.lms.moodle.family import Moodle
from lti_tool.lms.registration import Registration
from lti_tool.messages import N_, UserError

#: Every hosted Canvas has one of these issuers, and a self-hosted one has the first by default.
CANVAS_ISSUER = re.compile(r"https://canvas(\.beta|\.test)?\.instructure\.com/?")

CANVAS = Canvas()
MOODLE = Moodle()
_UNKNOWN = Family()
#: By the product code that launches carry.
_FAMILIES = {"moodle": MOODLE, "canvas": CANVAS}
_MOODLE_PATHS = {"auth_url": "mod/lti/auth.php", "token_url": "mod/lti/token.php", "jwks_url": "mod/lti/certs.php"}
_CANVAS_PATHS = {
    "auth_url": "api/lti/authorize_redirect",
    "token_url": "login/oauth2/token",
    "jwks_url": "api/lti/security/jwks",
}


def family_named(code: str) -> Family:
    """A platform that was added by hand has an empty code until its first launch."""
    return _FAMILIES.get(code, _UNKNOWN)


def family_for_credentials(api_key_id: str | None) -> Family:
    """Whose API credentials open. Their form tells, since they may be stored before a launch names the family."""
    return CANVAS if api_key_id else MOODLE


def credentials_fit(code: str, issuer: str, api_key_id: str | None) -> bool:
    """Whether credentials have the form that this LMS takes. Any form may, while nothing is known of it."""
    if CANVAS_ISSUER.fullmatch(issuer):
        return bool(api_key_id)
    return not code or family_named(code).needs_consent == bool(api_key_id)


def ags_for(code: str) -> type[AgsGradebook]:
    return family_named(code).ags


def complete_registration(
    issuer: str, client_id: str, sites: Sequence[str], deployment_ids: Sequence[str], urls: Mapping[str, str | None]
) -> Registration:
    """Fill in the addresses that were not given with Canvas's, for one of its issuers, or else with Moodle's."""
    canvas = CANVAS_ISSUER.fullmatch(issuer)
    if canvas and not sites:
        raise UserError(N_("Every Canvas has this issuer. Give the address at which people open yours as its site."))
    if canvas or not urls.get("auth_url"):
        # Neither system's issuer ends in a slash, but a pasted address often does.
        issuer = issuer.rstrip("/")
    base = f"https://sso{canvas[1] or ''}.canvaslms.com" if canvas else issuer.rstrip("/")
    paths = _CANVAS_PATHS if canvas else _MOODLE_PATHS
    addresses = {name: urls.get(name) or f"{base}/{path}" for name, path in paths.items()}
    return Registration(
        issuer, client_id, **addresses, sites=tuple(sites or [issuer]), deployment_ids=tuple(deployment_ids)
    )
