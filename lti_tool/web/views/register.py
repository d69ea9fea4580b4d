"""What an LMS administrator pastes: a registration link, or the address of Canvas's JSON configuration."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.lms.dynamic_registration import canvas_configuration
from lti_tool.platforms import invitations
from lti_tool.web import context
from lti_tool.web.access import ANYONE, open_to

pages = Blueprint("register", __name__, url_prefix="/lti")


@pages.get("/register/<code>")
@open_to(ANYONE)
def register(code: str) -> str:
    db = context.db()
    platform = None
    invitation = invitations.find(db, code)
    # Without this parameter it is a person or a link previewer, and the link is not spent.
    if url := request.args.get("openid_configuration"):
        token = request.args.get("registration_token", "")
        # Gives the database connection back while the LMS is waited for.
        context.commit()
        platform = invitations.accept(db, context.tool().settings, invitation, url, token)
        context.commit()
    return render_template("register.html", platform=platform)


@pages.get("/canvas.json")
@open_to(ANYONE)
def canvas() -> ResponseReturnValue:
    return canvas_configuration(context.tool().settings.base_url)
