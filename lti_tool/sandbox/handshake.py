"""The platform's side of OIDC login, token grants and deep linking."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING, Any

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_tool.sandbox.classroom import Link
from lti_tool.sandbox.gradebook import number
from lti_tool.sandbox.pages import check_launch, visit
from lti_tool.sandbox.security import Refused

if TYPE_CHECKING:
    from lti_tool.sandbox.classroom import Course
    from lti_tool.sandbox.lms import PracticeLms


def routes(lms: PracticeLms) -> Blueprint:
    blueprint = Blueprint("handshake", __name__)

    @blueprint.get(lms.flavour.jwks_path)
    def jwks() -> ResponseReturnValue:
        return {"keys": [lms.key.jwk]}

    @blueprint.route(lms.flavour.auth_path, methods=["GET", "POST"])
    def authorise() -> str:
        required = {
            "scope": "openid",
            "response_type": "id_token",
            "response_mode": "form_post",
            "prompt": "none",
            "client_id": lms.registration.client_id,
            "redirect_uri": lms.launch_url,
        }
        for name, value in required.items():
            if request.values.get(name) != value:
                abort(400, f"The login's {name} must be {value}.")
        if not request.values.get("nonce"):
            abort(400, "The login has no nonce.")
        try:
            course_id, link_id = json.loads(request.values["lti_message_hint"])
            course = lms.courses[course_id]
            person = course.people[request.values["login_hint"]]
        except (KeyError, TypeError, ValueError):
            abort(400, "The login's hints are not those that the LMS gave.")
        link = check_launch(course, person, link_id)
        form = {"id_token": lms.sign(lms.launch_claims(course, person, link, request.values["nonce"]))}
        if "state" in request.values:
            form["state"] = request.values["state"]
        if lms.storage_target:
            form["lti_storage_target"] = lms.storage_target
        return render_template("post.html", course=course, action=lms.launch_url, form=form)

    @blueprint.post(lms.flavour.token_path)
    def token() -> ResponseReturnValue:
        lms.faults.strike("token")
        try:
            return lms.flavour.grant(request.form.to_dict())
        except Refused as error:
            return lms.flavour.token_refusal(error)

    @blueprint.post("/courses/<course_id>/deep-link")
    def deep_link(course_id: str) -> str:
        course, person = visit(lms, course_id)
        check_launch(course, person, None)
        try:
            items = lms.security.content_items(request.form.to_dict())
        except Refused as error:
            abort(400, f"The tool's reply was refused: {error}.")
        if len(items) > 1 and not lms.flavour.accepts_several_links:
            abort(400, "The tool's reply has more than one item.")
        for item in items:
            if lms.flavour.crashes_on(item):
                abort(500)
            _accept(course, item)
        page = url_for("pages.course", course_id=course.id) + "?" + request.query_string.decode()
        return render_template("return.html", course=course, page=page)

    return blueprint


def _accept(course: Course, item: dict[str, Any]) -> Link:
    column, custom = item.get("lineItem") or {}, item.get("custom") or {}
    if not isinstance(column, dict) or not isinstance(custom, dict):
        abort(400, "An item's lineItem and custom must be objects.")
    points = number(column.get("scoreMaximum"))
    if column and points is None:
        abort(400, "The item's lineItem has no scoreMaximum.")
    custom = {name: str(value) for name, value in custom.items()}
    return course.add_link(
        item.get("title") or "groupgrade", custom, points, column.get("resourceId"), column.get("tag")
    )
