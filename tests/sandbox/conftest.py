"""A practice LMS and a minimal tool, each on a loopback port. The tool shares no code with groupgrade."""

import threading
import time
from datetime import UTC, datetime, timedelta
from urllib.parse import urlencode
from uuid import uuid4

import jwt
import pytest
import requests
from flask import Flask, redirect, render_template_string, request
from werkzeug.serving import make_server

from lti_tool.sandbox import PracticeLms, claims
from lti_tool.sandbox.security import ASSERTION_TYPE, Key

SCOPES = (claims.LINEITEM_SCOPE, claims.RESULT_SCOPE, claims.SCORE_SCOPE, claims.MEMBERS_SCOPE)
LAUNCHED = """<p id="who">{{ launch.name }}</p>
{% if reply %}<form method="post" action="{{ url }}"><button name="JWT" value="{{ reply }}">Create</button></form>
{% endif %}"""


class Site:
    def __init__(self, flavour, state_file):
        self.key = Key()
        self.published_key = self.key
        self.servers = [make_server("127.0.0.1", 0, None, threaded=True) for _ in range(2)]
        lms_server, tool_server = self.servers
        self.lms = PracticeLms(
            f"http://127.0.0.1:{lms_server.port}", f"http://localhost:{tool_server.port}", flavour, state_file
        )
        lms_server.app, tool_server.app = self.lms.app, self._tool()
        for server in self.servers:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        self.course = self.lms.add_course("c1", "Biology")
        self.teacher = self.course.enrol("t1", "Teacher 1", "t1@example.com", "teacher")
        self.assistant = self.course.enrol("a1", "Assistant 1", "a1@example.com", "assistant")
        self.student = self.enrol(2)[0]
        self.link = self.course.add_link("Cells", {"activity": "abc"}, 10, "abc")
        self.token = None

    def enrol(self, count):
        return [self.course.enrol(f"s{n}", f"Student {n:03}", f"s{n}@example.com") for n in range(1, count + 1)]

    def signed(self, fields):
        now = int(time.time())
        return self.key.sign({"iss": self.lms.registration.client_id, "iat": now, "exp": now + 60} | fields)

    def grant(self, scopes=SCOPES, **changes):
        platform = self.lms.registration
        assertion = self.signed({"sub": platform.client_id, "aud": platform.token_url, "jti": uuid4().hex} | changes)
        form = {"grant_type": "client_credentials", "client_assertion_type": ASSERTION_TYPE, "scope": " ".join(scopes)}
        return requests.post(platform.token_url, form | {"client_assertion": assertion}, timeout=10)

    def call(self, method, url, headers=None, timeout=10, **options):
        self.token = self.token or self.grant().json()["access_token"]
        headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        return requests.request(method, url, headers=headers, timeout=timeout, **options)

    def service(self, name, lineitem=None):
        path, mark, query = (lineitem or self.link.lineitem_url).partition("?")
        return f"{path}/{name}{mark}{query}"

    def post(self, ahead=0, lineitem=None, timeout=10, **fields):
        """Post a score dated `ahead` seconds from now. A field set to None is left out."""
        message = {
            "userId": "s1",
            "timestamp": (datetime.now(UTC) + timedelta(seconds=ahead)).isoformat(),
            "activityProgress": "Completed",
            "gradingProgress": "FullyGraded",
            "scoreGiven": 5,
            "scoreMaximum": 10,
        } | fields
        message = {name: value for name, value in message.items() if value is not None}
        url = self.service("scores", lineitem)
        return self.call("POST", url, {"Content-Type": claims.SCORE_TYPE}, timeout, json=message)

    def results(self, **params):
        return self.call("GET", self.service("results"), params=params)

    def add_column(self, **fields):
        item = {"label": "Extra", "scoreMaximum": 10} | fields
        return self.call("POST", self.course.lineitems_url, {"Content-Type": claims.LINEITEM_TYPE}, json=item)

    def deep_link_reply(self, custom=None, **changes):
        item = {"type": "ltiResourceLink", "title": "Enzymes", "lineItem": {"scoreMaximum": 4, "resourceId": "xyz"}}
        item["custom"] = {"activity": "xyz"} if custom is None else custom
        message = {
            "aud": self.lms.registration.issuer,
            "nonce": uuid4().hex,
            claims.LTI + "message_type": "LtiDeepLinkingResponse",
            claims.LTI + "version": "1.3.0",
            claims.LTI + "deployment_id": self.lms.registration.deployment_id,
            "https://purl.imsglobal.org/spec/lti-dl/claim/content_items": [item],
        }
        return self.signed(message | changes)

    def verify(self, id_token):
        platform = self.lms.registration
        key = jwt.PyJWKClient(platform.jwks_url).get_signing_key_from_jwt(id_token)
        return jwt.decode(id_token, key, ["RS256"], audience=platform.client_id, issuer=platform.issuer)

    def auth_params(self, login):
        fixed = {"scope": "openid", "response_type": "id_token", "response_mode": "form_post", "prompt": "none"}
        echoed = {name: login[name] for name in ("client_id", "login_hint", "lti_message_hint")}
        return fixed | echoed | {"redirect_uri": login["target_link_uri"], "state": "s", "nonce": "n"}

    def _tool(self):
        app = Flask("tool")

        @app.get("/lti/jwks")
        def jwks():
            return {"keys": [self.published_key.jwk]} if self.published_key else ("Not here", 404)

        @app.post("/lti/login")
        def login():
            return redirect(f"{self.lms.registration.auth_url}?{urlencode(self.auth_params(request.form))}")

        @app.post("/lti/launch")
        def launch():
            launch = self.verify(request.form["id_token"])
            url = launch.get(claims.DEEP_LINKING, {}).get("deep_link_return_url")
            return render_template_string(LAUNCHED, launch=launch, url=url, reply=url and self.deep_link_reply())

        return app


def serve(flavour, tmp_path):
    site = Site(flavour, tmp_path / "lms.json")
    yield site
    for server in site.servers:
        server.shutdown()
    site.lms.save()


@pytest.fixture(params=["moodle", "canvas"])
def site(request, tmp_path):
    yield from serve(request.param, tmp_path)


@pytest.fixture
def moodle(tmp_path):
    yield from serve("moodle", tmp_path)


@pytest.fixture
def canvas(tmp_path):
    yield from serve("canvas", tmp_path)
