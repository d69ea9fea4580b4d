"""What an LMS administrator pastes: a registration link, or the address of Canvas's JSON configuration."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.db.platforms import Invitation, Platform
from lti_tool.lms.dynamic_registration import canvas_configuration
from lti_tool.lms.errors import TransientError
from lti_tool.messages import UserError
from lti_tool.platforms import invitations
from lti_tool.web import context
from lti_tool.web.access import ANYONE, open_to
from lti_tool.web.errors import refuse

pages = Blueprint("register", __name__, url_prefix="/lti")


@pages.get("/register/<code>")
@open_to(ANYONE)
def register(code: str) -> ResponseReturnValue:
    """Its reader is the administrator, so a fault is told here, and not on the page that says to ask one."""
    invitation = None
    try:
        invitation = invitations.find(context.db(), code)
        return render_template("register.html", platform=_accept(invitation))
    except UserError as error:
        refuse(error)
        page = render_template("register.html", may_retry=invitation is not None)
        return page, 503 if isinstance(error, TransientError) else 400


def _accept(invitation: Invitation) -> Platform | None:
    url = request.args.get("openid_configuration")
    # Without this parameter it is a person or a link previewer, and the link is not spent.
    if not url:
        return None
    token = request.args.get("registration_token", "")
    # Gives the database connection back while the LMS is waited for.
    context.commit()
    platform = invitations.accept(context.db(), context.tool().settings, invitation, url, token)
    context.commit()
    return platform


@pages.get("/canvas.json")
@open_to(ANYONE)
def canvas() -> ResponseReturnValue:
    return canvas_configuration(context.tool().settings.base_url)
