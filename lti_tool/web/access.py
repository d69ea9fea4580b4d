"""Who may open what.

A visit's id is in every address, so two tabs never mix, but it is no secret. Its token is. The browser gets the
token once, at login, and proves it with a partitioned cookie or, where cookies are blocked, with a header. A form
carries the token itself, which is the guard against CSRF.
"""

import hmac
from collections.abc import Callable
from typing import Any, TypeVar

from flask import abort, current_app, g, make_response, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_tool.db.courses import Visit
from lti_tool.db.revisions import act_as
from lti_tool.grading.launch import lms_permissions, visits
from lti_tool.grading.people import roles
from lti_tool.lms.registration import origin
from lti_tool.messages import N_
from lti_tool.runtime.rate_limit import over_rate
from lti_tool.web import context, picker_page
from lti_tool.web.errors import problem

View = TypeVar("View", bound=Callable[..., Any])

PREFIX = "/v/<visit_id>"
#: Where a request may carry its visit's token.
COOKIE = "groupgrade"
HEADER = "X-Groupgrade-Token"
FIELD = "token"
#: Whom a view can be open to.
ANYONE = "anyone"
STAFF = "staff"
STUDENT = "student"

#: These views show nobody's work, so they need no word from the LMS.
_UNGATED = ("sources.picker", "sources.choose", "sources.check", "consent.ask", "window.open_full")
_READING = ("GET", "HEAD")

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


def hand_over(visit_id: str, target: str | None, next_url: str, own_tab_url: str) -> ResponseReturnValue:
    """Give this browser a visit's token, then send it on."""
    page = render_template(
        "login.html",
        next_url=next_url,
        own_tab_url=own_tab_url,
        visit_id=visit_id,
        token=token_of(visit_id),
        storage=_storage(target),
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


def take_visit_id(_: str | None, values: dict[str, Any] | None) -> None:
    g.visit_id = values.pop("visit_id", None) if values else None


def put_visit_id(endpoint: str, values: dict[str, Any]) -> None:
    if g.get("visit_id") and current_app.url_map.is_endpoint_expecting(endpoint, "visit_id"):
        values.setdefault("visit_id", g.visit_id)


def guard() -> ResponseReturnValue | None:
    """Runs before every view: the request must prove a visit in a role that the view is open to."""
    if request.endpoint in (None, "static"):
        return None
    allowed = getattr(current_app.view_functions[request.endpoint or ""], "roles", ())
    if ANYONE in allowed:
        return None
    visit = visits.find(context.db(), g.visit_id) if g.visit_id and g.visit_id.isalnum() else None
    if visit is None:
        return problem(_EXPIRED, 401)
    g.language = visit.locale
    g.platform = visit.course.platform

    if not _proves(visit):
        if request.method not in _READING or HEADER in request.headers:
            abort(403)
        return render_template("resume.html", visit_id=visit.id, storage=_storage(visit.storage_target)), 401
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


def gate() -> ResponseReturnValue | None:
    """Runs after `guard`: staff see an activity only once the LMS has said that they may grade it."""
    visit = g.get("visit")
    if not visit or visit.role != STAFF or request.endpoint in _UNGATED:
        return None
    if lms_permissions.covers(context.db(), visit):
        return None
    status = 200 if request.endpoint == "home.show" else 403
    return picker_page.render(gated=True), status


def _proves(visit: Visit) -> bool:
    """Whether the request carries the visit's token."""
    if request.method in _READING:
        shown = request.headers.get(HEADER) or request.cookies.get(COOKIE, "")
    else:
        shown = request.headers.get(HEADER) or request.form.get(FIELD, "")
        # Another site could otherwise post its own token, and so put the user in someone else's visit.
        if request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
            return False
    return hmac.compare_digest(shown.encode(), token_of(visit.id).encode())


def _storage(target: str | None) -> dict[str, str | None]:
    """The LMS's frame that keeps the token for a browser without cookies."""
    return {"target": target, "origin": origin(g.platform.auth_url)}
