"""Who may open what.

A visit's id is in every address, so two tabs never mix, but it is no secret. Its token is. The browser gets the
token once, at login, and proves it with a partitioned cookie or, where cookies are blocked, with a header. A form
carries the token itself, which is the guard against CSRF.
"""

import hmac
from collections.abc import Callable
from typing import Any, TypeVar

from flask import abort, current_app, g, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.revisions import act_as
from lti_tool.grading.launch import visits
from lti_tool.grading.people import roles
from lti_tool.lms.registration import origin
from lti_tool.messages import N_
from lti_tool.runtime.rate_limit import over_rate
from lti_tool.web import context
from lti_tool.web.errors import problem

View = TypeVar("View", bound=Callable[..., Any])

PREFIX = "/v/<visit_id>"
COOKIE, HEADER, FIELD = "groupgrade", "X-Groupgrade-Token", "token"
ANYONE, STAFF, STUDENT = "anyone", "staff", "student"

_EXPIRED = N_("This page has expired. Open groupgrade again from your course.")
_NO_LONGER_STAFF = N_("Your role in this course has changed, and the LMS does not let you grade it any more.")


def open_to(*allowed: str) -> Callable[[View], View]:
    """Every view needs this: one without it is open to nobody."""

    def mark(view: View) -> View:
        view.roles = allowed  # type: ignore[attr-defined]
        return view

    return mark


def token_of(visit_id: str) -> str:
    return context.tool().vault.derive(f"visit {visit_id}").hex()


def take_visit_id(_: str | None, values: dict[str, Any] | None) -> None:
    g.visit_id = values.pop("visit_id", None) if values else None


def put_visit_id(endpoint: str, values: dict[str, Any]) -> None:
    if g.get("visit_id") and current_app.url_map.is_endpoint_expecting(endpoint, "visit_id"):
        values.setdefault("visit_id", g.visit_id)


def guard() -> ResponseReturnValue | None:
    if request.endpoint in (None, "static"):
        return None
    allowed = getattr(current_app.view_functions[request.endpoint or ""], "roles", ())
    if ANYONE in allowed:
        return None
    visit = visits.find(context.db(), g.visit_id) if g.visit_id and g.visit_id.isalnum() else None
    if visit is None:
        return problem(_EXPIRED, 401)
    g.language, g.platform = visit.locale, visit.course.platform

    reading = request.method in ("GET", "HEAD")
    shown = request.headers.get(HEADER) or (request.cookies.get(COOKIE) if reading else request.form.get(FIELD))
    # Another site could otherwise post its own token, and so put the user in someone else's visit.
    foreign = not reading and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
    if foreign or not hmac.compare_digest((shown or "").encode(), token_of(visit.id).encode()):
        if not reading or HEADER in request.headers:
            abort(403)
        storage = {"target": visit.storage_target, "origin": origin(visit.course.platform.auth_url)}
        return render_template("resume.html", visit_id=visit.id, storage=storage), 401
    if visit.role not in allowed:
        abort(403)
    if visits.role_has_ended(visit):
        return problem(_NO_LONGER_STAFF if visit.role == STAFF else _EXPIRED, 403)
    g.visit = visit
    g.token = token_of(visit.id)
    act_as(context.db(), visit.person_id)
    if visit.role == STAFF and roles.is_due(visit.person):
        roles.ask_again(context.db(), visit.person)
        context.commit()
    if over_rate(context.tool(), visit.person_id):
        return problem(N_("You have made too many requests. Wait a minute, then try again."), 429)
    return None
