"""The platform's side of OIDC login, token grants and deep linking."""

import json
from typing import Any

from flask import Blueprint, abort, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_tool.sandbox.classroom import Course, Link
from lti_tool.sandbox.flavour import Flavour
from lti_tool.sandbox.gradebook import number
from lti_tool.sandbox.launches import launch_claims
from lti_tool.sandbox.pages import check_launch, visit
from lti_tool.sandbox.security import Refused
from lti_tool.sandbox.site import Site


def routes(lms: Site, flavour: Flavour) -> Blueprint:
    blueprint = Blueprint("handshake", __name__)

    @blueprint.get(flavour.jwks_path)
    def jwks() -> ResponseReturnValue:
        return {"keys": [lms.key.jwk]}

    @blueprint.route(flavour.auth_path, methods=["GET", "POST"])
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
        claims = launch_claims(flavour, course, person, link, request.values["nonce"])
        form = {"id_token": lms.sign(claims)}
        if "state" in request.values:
            form["state"] = request.values["state"]
        if lms.storage_target:
            form["lti_storage_target"] = lms.storage_target
        return render_template("post.html", course=course, action=lms.launch_url, form=form)

    @blueprint.post(flavour.token_path)
    def token() -> ResponseReturnValue:
        lms.faults.strike("token")
        try:
            return flavour.grant(request.form.to_dict())
        except Refused as error:
            return flavour.token_refusal(error)

    @blueprint.post("/courses/<course_id>/deep-link")
    def deep_link(course_id: str) -> str:
        course, person = visit(lms, course_id)
        check_launch(course, person, None)
        try:
            items = lms.security.content_items(request.form.to_dict())
        except Refused as error:
            abort(400, f"The tool's reply was refused: {error}.")
        if len(items) > 1 and not flavour.accepts_several_links:
            abort(400, "The tool's reply has more than one item.")
        for item in items:
            if flavour.crashes_on(item):
                abort(500)
            _accept(course, item)
        page = url_for("pages.course", course_id=course.id) + "?" + request.query_string.decode()
        return render_template("return.html", course=course, page=page)

    return blueprint


def _accept(course: Course, item: dict[str, Any]) -> Link:
    column = item.get("lineItem") or {}
    custom = item.get("custom") or {}
    if not isinstance(column, dict) or not isinstance(custom, dict):
        abort(400, "An item's lineItem and custom must be objects.")
    points = number(column.get("scoreMaximum"))
    if column and points is None:
        abort(400, "The item's lineItem has no scoreMaximum.")
    custom = {name: str(value) for name, value in custom.items()}
    return course.add_link(
        item.get("title") or "groupgrade", custom, points, column.get("resourceId"), column.get("tag")
    )
