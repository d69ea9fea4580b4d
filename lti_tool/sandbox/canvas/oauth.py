"""Canvas's OAuth2 for its REST API, with a developer key that enforces scopes (oauth2_provider_controller.rb)."""

import re
import secrets
from dataclasses import dataclass
from typing import Any, NoReturn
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
        #: The scopes that the key does not have. Those in `Site.withheld` were taken from it after her consent.
        self.unticked: set[str] = set()

    def routes(self) -> Blueprint:
        blueprint = Blueprint("oauth", __name__)

        @blueprint.route("/login/oauth2/auth", methods=["GET", "POST"])
        def consent() -> ResponseReturnValue:
            asked = request.args
            if (asked.get("client_id"), asked.get("redirect_uri")) != (API_CLIENT_ID, self._redirect_uri):
                abort(400, "The client id or the redirect address is not the developer key's.")
            scopes = set(asked.get("scope", "").split())
            # Before anyone is signed in, and without the state (lib/canvas/oauth/invalid_scope_error.rb).
            if missing := ", ".join(sorted(scopes & self.unticked)):
                self._send_back(error="invalid_scope", error_description=f"Requested, but not granted: {missing}")
            if request.method == "GET":
                staff = {p.id: p for course in self._lms.courses.values() for p in course.people.values() if p.is_staff}
                page = make_response(render_template("consent.html", lms=self._lms, staff=staff.values()))
                page.headers["X-Frame-Options"] = "DENY"
                return page
            answer = {"error": "access_denied"}
            if user_id := request.form.get("as"):
                answer = {"code": secrets.token_hex(8)}
                self._codes[answer["code"]] = _Grant(user_id, scopes)
            self._send_back(**answer, state=asked.get("state", ""))

        return blueprint

    def token(self, form: dict[str, str]) -> Response:
        """A code works once. Refreshing keeps the refresh token, and ends the access token (lib/canvas/oauth/)."""
        if (form.get("client_id"), form.get("client_secret")) != (API_CLIENT_ID, self._lms.api_secret):
            self._refuse(form, "invalid_client", 401)
        with self._lms.state.lock:
            reply: dict[str, Any] = {}
            if form["grant_type"] == "refresh_token":
                grant = self.grants.get(form.get("refresh_token", "")) or self._refuse(form, "invalid_request", 400)
            else:
                if form.get("code") not in self._codes:
                    self._refuse(form, "invalid_grant", 400)
                grant = self._codes.pop(form["code"])
                reply["refresh_token"] = secrets.token_hex(16)
                self.grants[reply["refresh_token"]] = grant
            grant.access_token = self._lms.security.issue({"api"}, 3600)
        return json_reply(
            reply | {"access_token": grant.access_token, "user": {"id": grant.user_id}}, "application/json"
        )

    def grant(self) -> _Grant:
        """That of the current request's token. Only a bad token gets `WWW-Authenticate` (doc/api/oauth.md)."""
        token = request.authorization.token if request.authorization else None
        grant = next((grant for grant in list(self.grants.values()) if grant.access_token == token), None)
        if grant is None or not self._lms.security.allows("api"):
            reply = json_reply({"errors": [{"message": "Invalid access token."}]}, "application/json", 401)
            reply.headers["WWW-Authenticate"] = 'Bearer realm="canvas-lms"'
            abort(reply)
        return grant

    def user_id(self) -> str:
        """Whose token the current request has, if it has the route's scope (doc/api/developer_keys.md)."""
        grant = self.grant()
        scope = f"url:{request.method}|" + re.sub(r"<(\w+)>", r":\1", str(request.url_rule))
        if scope not in grant.scopes or scope in self._lms.withheld:
            refuse_with_list(401, "Insufficient scopes on access token.")
        return grant.user_id

    def _refuse(self, form: dict[str, str], error: str, status: int) -> NoReturn:
        """A request for a token that names a redirect address is refused with a redirect (`old_silly_behavior`)."""
        if form.get("redirect_uri"):
            self._send_back(error=error)
        abort(json_reply({"error": error}, "application/json", status))

    def _send_back(self, **answer: str) -> NoReturn:
        abort(redirect(f"{self._redirect_uri}?{urlencode(answer)}"))

    @property
    def _redirect_uri(self) -> str:
        return f"{self._lms.tool_url}/lti/consent"
