"""The addresses that an LMS is given: login, launch and public keys."""

import secrets
from urllib.parse import parse_qsl, urlencode

from flask import Blueprint, g, request, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import BadSignature, SignatureExpired, URLSafeTimedSerializer

from lti_tool.grading.launch import launch_lookup, visits
from lti_tool.lms.errors import LaunchRefused
from lti_tool.lms.launch import STATE_PREFIX, authorization_url, verify_launch
from lti_tool.lms.sources import LONGEST_KEY
from lti_tool.messages import N_
from lti_tool.platforms import registry
from lti_tool.runtime import signing_keys
from lti_tool.runtime.registrations import registration_of
from lti_tool.web import context
from lti_tool.web.access import ANYONE, hand_over, open_to

pages = Blueprint("lti", __name__, url_prefix="/lti")

#: Seconds from login to launch. Far shorter than a visit, whose row is what remembers that the nonce is spent.
LOGIN_LIFETIME = 600


def _states() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(context.tool().vault.derive("login state"))


def _wanted(params: dict[str, str]) -> str | None:
    """What Moodle's "Grade in groups" link was pressed on. It is unsigned, so only the picker heeds it."""
    query = params.get("target_link_uri", "").partition("?")[2]
    return dict(parse_qsl(query)).get("open", "")[:LONGEST_KEY] or None


@pages.route("/login", methods=["GET", "POST"])
@open_to(ANYONE)
def login() -> ResponseReturnValue:
    params = request.values.to_dict()
    g.platform = platform = registry.for_login(context.db(), params.get("iss", ""), params.get("client_id"))
    visit_id = secrets.token_hex(16)
    target = params.pop("lti_storage_target", None)
    state = _states().dumps([platform.id, visit_id, target, _wanted(params)])
    launch_url = context.tool().settings.launch_url
    next_url = authorization_url(registration_of(platform), params, launch_url, state, nonce=visit_id)
    return hand_over(visit_id, target, next_url, f"{url_for('.login')}?{urlencode(params)}")


@pages.post("/launch")
@open_to(ANYONE)
def launch() -> ResponseReturnValue:
    """Whoever posts a launch gains nothing by it: only the browser that logged in has the visit's token."""
    if error := request.form.get("error"):
        raise LaunchRefused(
            N_("The LMS did not allow the launch (%(error)s). Check that you are signed in to it."), error=error[:60]
        )
    try:
        state = request.form.get("state", "").removeprefix(STATE_PREFIX)
        platform_id, visit_id, target, wanted = _states().loads(state, max_age=LOGIN_LIFETIME)
    except SignatureExpired:
        raise LaunchRefused(N_("The launch took too long and has expired.")) from None
    except BadSignature:
        raise LaunchRefused(N_("The launch does not belong to the login that started it.")) from None
    g.platform = platform = launch_lookup.platform(context.db(), platform_id)
    if platform.removed:
        raise LaunchRefused(N_("This LMS is no longer registered."))
    # Gives the database connection back, in case the keys have to be waited for.
    context.commit()
    message = verify_launch(context.tool().connection(platform), request.form.get("id_token", ""), nonce=visit_id)
    visits.open_visit(context.db(), platform, message, visit_id, target)
    context.commit()
    return context.go("home.show", visit_id=visit_id, open=wanted)


@pages.get("/jwks")
@open_to(ANYONE)
def jwks() -> ResponseReturnValue:
    return signing_keys.public_keys(context.db())
