"""What someone sees who comes without a launch."""

from flask import Blueprint, redirect, render_template
from flask.typing import ResponseReturnValue

from lti_tool.grading.health import health
from lti_tool.web import context
from lti_tool.web.access import ANYONE, open_to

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
