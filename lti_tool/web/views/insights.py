"""How a question's marks fell and where points were lost, to take to class."""

from flask import Blueprint, render_template

from lti_tool.grading.marking import insights
from lti_tool.web import context
from lti_tool.web.access import STAFF, open_to

pages = Blueprint("insights", __name__)


@pages.get("/insights/<id:question_id>")
@open_to(STAFF)
def show(question_id: int) -> str:
    question = context.question(question_id)
    found = insights.of(context.db(), question, context.viewer())
    return render_template("insights.html", activity=question.activity, question=question, insights=found)
