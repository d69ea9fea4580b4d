"""The round trip to Canvas's consent page, which cannot be framed and so gets a tab of its own.

It needs no cookie: the state names the teacher, and only a token that Canvas gave to that same teacher is kept.
"""

from flask import Blueprint, g, redirect, render_template, request
from flask.typing import ResponseReturnValue
from itsdangerous import BadSignature, URLSafeTimedSerializer

from lti_tool.db.courses import Visit
from lti_tool.grading.launch import visits
from lti_tool.grading.people import roles
from lti_tool.lms.errors import ConsentNeeded
from lti_tool.messages import N_, UserError
from lti_tool.platforms import credentials
from lti_tool.web import context
from lti_tool.web.access import ANYONE, PREFIX, STAFF, open_to
from lti_tool.web.errors import refuse

pages = Blueprint("consent", __name__, url_prefix="")

#: Seconds for signing in to Canvas and reading its page.
LIFETIME = 1800
_CANCELLED = "access_denied"


def _states() -> URLSafeTimedSerializer:
    return URLSafeTimedSerializer(context.tool().vault.derive("consent state"))


@pages.post(f"{PREFIX}/consent")
@open_to(STAFF)
def ask() -> ResponseReturnValue:
    visit = context.visit()
    key = credentials.consent_key(context.tool(), visit.course.platform)
    # Gives the database connection back while Canvas is asked for the key's scopes.
    context.commit()
    return redirect(key.consent_url(_states().dumps(visit.id)), 303)


@pages.get("/lti/consent")
@open_to(ANYONE)
def answered() -> ResponseReturnValue:
    error = request.args.get("error", "")
    # Canvas sends an error that is the key's fault without the state.
    if error not in ("", _CANCELLED):
        raise UserError(N_("Canvas did not connect groupgrade (%(error)s)."), error=error[:60])
    visit = _visit_of(request.args.get("state", ""))
    g.language = visit.locale
    g.platform = visit.course.platform
    if "code" not in request.args:
        return render_template("connected.html", connected=False)
    try:
        _connect(visit, request.args["code"])
    except UserError as refusal:
        refuse(refusal)
        return render_template("connected.html", connected=False), 400
    return render_template("connected.html", connected=True)


def _visit_of(state: str) -> Visit:
    try:
        visit = visits.find(context.db(), _states().loads(state, max_age=LIFETIME))
    except BadSignature:
        visit = None
    if visit is None or visits.role_has_ended(visit):
        raise UserError(N_("This page has expired. Open groupgrade again from your course."))
    return visit


def _connect(visit: Visit, code: str) -> None:
    db = context.db()
    try:
        credentials.accept_consent(context.tool(), db, visit.person, code)
    except ConsentNeeded:
        # A code works once, so this is also what reloading the page leads to.
        if credentials.needs_consent(db, visit.course.platform, visit.person):
            raise
    roles.ask_again(db, visit.person)
    context.commit()
