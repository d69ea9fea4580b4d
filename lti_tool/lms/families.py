"""Which code speaks to which LMS. One that is not listed gets the standard."""

import re
from collections.abc import Mapping, Sequence

from lti_tool.lms.ags import AgsGradebook
from lti_tool.lms.canvas.ags import CanvasAgs
from lti_tool.lms.moodle.ags import MoodleAgs
from lti_tool.lms.registration import Registration
from lti_tool.messages import N_, UserError

#: Every hosted Canvas has one of these issuers, and a self-hosted one has the first by default.
CANVAS_ISSUER = re.compile(r"https://canvas(\.beta|\.test)?\.instructure\.com/?")


def ags_for(family: str) -> type[AgsGradebook]:
    known: dict[str, type[AgsGradebook]] = {"moodle": MoodleAgs, "canvas": CanvasAgs}
    return known.get(family, AgsGradebook)


def complete_registration(
    issuer: str, client_id: str, sites: Sequence[str], deployment_ids: Sequence[str], urls: Mapping[str, str | None]
) -> Registration:
    """Fill in the addresses that were not given with Canvas's, for one of its issuers, or else with Moodle's."""
    if canvas := CANVAS_ISSUER.fullmatch(issuer):
        if not sites:
            raise UserError(
                N_("Every Canvas has this issuer. Give the address at which people open yours as its site.")
            )
        base = f"https://sso{canvas[1] or ''}.canvaslms.com"
        paths = ("api/lti/authorize_redirect", "login/oauth2/token", "api/lti/security/jwks")
    else:
        base, paths = issuer.rstrip("/"), ("mod/lti/auth.php", "mod/lti/token.php", "mod/lti/certs.php")
    if canvas or not urls.get("auth_url"):
        # Neither system's issuer ends in a slash, but a pasted address often does.
        issuer = issuer.rstrip("/")
    auth_url, token_url, jwks_url = (
        urls.get(name) or f"{base}/{path}"
        for name, path in zip(("auth_url", "token_url", "jwks_url"), paths, strict=True)
    )
    return Registration(
        issuer, client_id, auth_url, token_url, jwks_url, tuple(sites or [issuer]), tuple(deployment_ids)
    )
