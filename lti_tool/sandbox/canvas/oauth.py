"""Canvas's OAuth2 for its REST API, with a developer key that enforces scopes."""

import re
import secrets
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from flask import Blueprint, Response, abort, make_response, redirect, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.sandbox.canvas.errors import refuse_with_list
from lti_tool.sandbox.lineitems import json_reply
from lti_tool.sandbox.site import Site

API_CLIENT_ID = "10000000000002"


@dataclass
class _Grant:
    user_id: str
    scopes: set[str]
    access_token: str = ""


class OAuth:
    def __init__(self, lms: Site) -> None:
        self._lms = lms
        self._codes: dict[str, _Grant] = {}
        #: By refresh token. Clearing it is what a user does by deleting the integration in her settings.
        self.grants: dict[str, _Grant] = {}

    def routes(self) -> Blueprint:
        blueprint = Blueprint("oauth", __name__)

        @blueprint.route("/login/oauth2/auth", methods=["GET", "POST"])
        def consent() -> ResponseReturnValue:
            asked = request.args
            if (asked.get("client_id"), asked.get("redirect_uri")) != (API_CLIENT_ID, self._redirect_uri):
                abort(400, "The client id or the redirect address is not the developer key's.")
            if request.method == "GET":
                staff = {p.id: p for course in self._lms.courses.values() for p in course.people.values() if p.is_staff}
                page = make_response(render_template("consent.html", lms=self._lms, staff=staff.values()))
                page.headers["X-Frame-Options"] = "DENY"
                return page
            answer = {"error": "access_denied"}
            if user_id := request.form.get("as"):
                answer = {"code": secrets.token_hex(8)}
                self._codes[answer["code"]] = _Grant(user_id, set(asked.get("scope", "").split()))
            return redirect(f"{self._redirect_uri}?{urlencode(answer | {'state': asked.get('state', '')})}")

        return blueprint

    def token(self, form: dict[str, str]) -> Response:
        if (form.get("client_id"), form.get("client_secret")) != (API_CLIENT_ID, self._lms.api_secret):
            return json_reply({"error": "invalid_client"}, "application/json", 401)
        with self._lms.state.lock:
            reply: dict[str, Any] = {}
            if form["grant_type"] == "refresh_token":
                grant = self.grants.get(form.get("refresh_token", ""))
            elif grant := self._codes.pop(form.get("code", ""), None):
                reply["refresh_token"] = secrets.token_hex(16)
                self.grants[reply["refresh_token"]] = grant
            if grant is None:
                return json_reply({"error": "invalid_grant"}, "application/json", 400)
            grant.access_token = self._lms.security.issue({"api"}, 3600)
        return json_reply(
            reply | {"access_token": grant.access_token, "user": {"id": grant.user_id}}, "application/json"
        )

    def user_id(self) -> str:
        """Whose token the current request has. Only a bad token gets the `WWW-Authenticate` header."""
        token = request.authorization.token if request.authorization else None
        grant = next((grant for grant in list(self.grants.values()) if grant.access_token == token), None)
        if grant is None or not self._lms.security.allows("api"):
            reply = json_reply({"errors": [{"message": "Invalid access token."}]}, "application/json", 401)
            reply.headers["WWW-Authenticate"] = 'Bearer realm="canvas-lms"'
            abort(reply)
        scope = f"url:{request.method}|" + re.sub(r"<(\w+)>", r":\1", str(request.url_rule))
        if scope not in grant.scopes or scope in self._lms.withheld:
            refuse_with_list(401, "Insufficient scopes on access token.")
        return grant.user_id

    @property
    def _redirect_uri(self) -> str:
        return f"{self._lms.tool_url}/lti/consent"
