"""The round trip to Canvas's consent page, which cannot be framed and so gets a tab of its own.

It needs no cookie: the state names the teacher, and only a token that Canvas gave to that same teacher is kept.
"""

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from itsdangerous import BadSignature, URLSafeTimedSerializer

from lti_tool.grading.launch import visits
from lti_tool.grading.people import roles
from lti_tool.messages import N_, UserError
from lti_tool.platforms import credentials
from lti_tool.web import context
from lti_tool.web.access import ANYONE, PREFIX, STAFF, open_to

pages = Blueprint("consent", __name__, url_prefix="")

#: Seconds for signing in to Canvas and reading its page.
LIFETIME = 1800


def _states() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(context.tool().vault.derive("consent state"))


@pages.post(f"{PREFIX}/consent")
@open_to(STAFF)
def ask() -> ResponseReturnValue:
    visit = context.visit()
    key = credentials.consent_key(context.tool(), visit.course.platform)
    return redirect(key.consent_url(_states().dumps(visit.id)), 303)


@pages.get("/lti/consent")
@open_to(ANYONE)
def answered() -> str:
    db = context.db()
    try:
        visit = visits.find(db, _states().loads(request.args.get("state", ""), max_age=LIFETIME))
    except BadSignature:
        visit = None
    if visit is None or visits.role_has_ended(visit):
        raise UserError(N_("This page has expired. Open groupgrade again from your course."))
    g.language = visit.locale
    g.platform = visit.course.platform
    if "code" not in request.args:
        raise UserError(N_("Canvas did not connect groupgrade (%(error)s)."), error=request.args.get("error", "")[:60])
    credentials.accept_consent(context.tool(), db, visit.person, request.args["code"])
    roles.ask_again(db, visit.person)
    context.commit()
    return render_template("connected.html")
