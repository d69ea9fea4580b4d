"""Where a launch lands."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue

from lti_tool.grading import answers, releases
from lti_tool.web import context
from lti_tool.web.access import STAFF, STUDENT, open_to
from lti_tool.web.views import editor, student

pages = Blueprint("home", __name__)


@pages.get("/")
@open_to(STAFF, STUDENT)
def show() -> ResponseReturnValue:
    if context.visit().role == STUDENT:
        return student.page()
    if context.visit().deep_link or not context.activity().questions:
        return editor.show()
    db, activity = context.db(), context.activity()
    tallies = {question.id: answers.tally(db, question) for question in activity.questions}
    return render_template("overview.html", activity=activity, tallies=tallies, states=releases.states(db, activity))
