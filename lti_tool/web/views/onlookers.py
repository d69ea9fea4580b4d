"""What those get who neither grade nor answer. A designer may write questions."""

from flask import Blueprint, abort, g, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.grading.launch import visits
from lti_tool.lms.claims import DESIGNER
from lti_tool.web import context
from lti_tool.web.views import editor

pages = Blueprint("onlookers", __name__)


@pages.app_errorhandler(visits.Onlooker)
def launched(onlooker: visits.Onlooker) -> str:
    g.language = onlooker.language
    return render_template("onlooker.html", beside=onlooker.beside, builds_courses=onlooker.builds_courses)


@pages.before_app_request
def stop_designers() -> None:
    """Runs after the guard, which has let a designer through to her home and to the editor."""
    visit = g.get("visit")
    designing = visit and visit.role == DESIGNER and request.endpoint != "home.show"
    if designing and not visits.may_design(context.db(), visit):
        abort(403)


def designers_home() -> ResponseReturnValue:
    visit = context.visit()
    if visit.deep_link or not context.activity().questions:
        return editor.show()
    return render_template("onlooker.html", may_design=visits.may_design(context.db(), visit))
