"""What someone sees who comes without a launch."""

import hmac

from flask import Blueprint, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST

from lti_tool.jobs.health import health
from lti_tool.web import context
from lti_tool.web.access import ANYONE, open_to
from lti_tool.web.metrics import exposition

pages = Blueprint("status", __name__, url_prefix="")


@pages.get("/")
@open_to(ANYONE)
def index() -> ResponseReturnValue:
    lms_url = context.tool().settings.lms_url
    return redirect(lms_url) if lms_url else render_template("index.html")


@pages.get("/healthz")
@open_to(ANYONE)
def healthz() -> ResponseReturnValue:
    up = health(context.tool())
    return up, 200 if all(up.values()) else 503


@pages.get("/metrics")
@open_to(ANYONE)
def metrics() -> ResponseReturnValue:
    token = context.tool().settings.metrics_token
    shown = request.headers.get("Authorization", "")
    if not token or not hmac.compare_digest(shown.encode(), f"Bearer {token}".encode()):
        abort(404)
    return exposition(context.tool()), {"Content-Type": CONTENT_TYPE_LATEST}
