"""The addresses that an LMS is given: login, launch and public keys."""

import secrets
from urllib.parse import urlencode

from flask import Blueprint, g, make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue
from itsdangerous import BadSignature, SignatureExpired, URLSafeTimedSerializer

from lti_tool.db.platforms import Platform
from lti_tool.grading.launch import visits
from lti_tool.lms.errors import LaunchRefused
from lti_tool.lms.launch import STATE_PREFIX, authorization_url, verify_launch
from lti_tool.lms.registration import origin
from lti_tool.lms.waits import patience
from lti_tool.messages import N_
from lti_tool.platforms import registry
from lti_tool.runtime import signing_keys
from lti_tool.runtime.registrations import registration_of
from lti_tool.web import context
from lti_tool.web.access import ANYONE, COOKIE, open_to, token_of
from lti_tool.web.lms_waits import RequestPatience

pages = Blueprint("lti", __name__, url_prefix="/lti")

#: Seconds from login to launch. Far shorter than a visit, whose row is what remembers that the nonce is spent.
LOGIN_LIFETIME = 600

_PATIENCE = RequestPatience()


@pages.before_app_request
def hurry() -> None:
    """For every page, so that none can wait long for an LMS."""
    g.earlier_patience = patience.set(_PATIENCE)


@pages.teardown_app_request
def stop_hurrying(_: BaseException | None) -> None:
    if earlier := g.pop("earlier_patience", None):
        patience.reset(earlier)


def _states() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(context.tool().vault.derive("login state"))


@pages.route("/login", methods=["GET", "POST"])
@open_to(ANYONE)
def login() -> ResponseReturnValue:
    params = request.values.to_dict()
    g.platform = platform = registry.for_login(context.db(), params.get("iss", ""), params.get("client_id"))
    visit_id, target = secrets.token_hex(16), params.pop("lti_storage_target", None)
    state = _states().dumps([platform.id, visit_id, target])
    registration, launch_url = registration_of(platform), context.tool().settings.launch_url
    next_url = authorization_url(registration, params, launch_url, state, nonce=visit_id)
    return hand_over(visit_id, target, next_url, f"{url_for('.login')}?{urlencode(params)}")


def hand_over(visit_id: str, target: str | None, next_url: str, own_tab_url: str) -> ResponseReturnValue:
    """Give this browser a visit's token, then send it on."""
    page = render_template(
        "login.html",
        next_url=next_url,
        own_tab_url=own_tab_url,
        visit_id=visit_id,
        token=token_of(visit_id),
        storage={"target": target, "origin": origin(g.platform.auth_url)},
    )
    response = make_response(page)
    response.set_cookie(
        COOKIE,
        token_of(visit_id),
        max_age=visits.LIFETIME,
        path=url_for("home.show", visit_id=visit_id),
        secure=True,
        httponly=True,
        samesite="None",
        partitioned=True,
    )
    return response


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
        platform_id, visit_id, target = _states().loads(state, max_age=LOGIN_LIFETIME)
    except SignatureExpired:
        raise LaunchRefused(N_("The launch took too long and has expired.")) from None
    except BadSignature:
        raise LaunchRefused(N_("The launch does not belong to the login that started it.")) from None
    g.platform = platform = context.db().get_one(Platform, platform_id)
    if platform.removed:
        raise LaunchRefused(N_("This LMS is no longer registered."))
    # Gives the database connection back, in case the keys have to be waited for.
    context.commit()
    message = verify_launch(context.tool().connection(platform), request.form.get("id_token", ""), nonce=visit_id)
    visits.open_visit(context.db(), platform, message, visit_id, target)
    context.commit()
    return context.go("home.show", visit_id=visit_id)


@pages.get("/jwks")
@open_to(ANYONE)
def jwks() -> ResponseReturnValue:
    return signing_keys.public_keys(context.db())
