"""A student's own answers and result."""

from collections.abc import Mapping

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from lti_tool.grading import hand_ins
from lti_tool.messages import UserError
from lti_tool.web import context
from lti_tool.web.access import STUDENT, open_to
from lti_tool.web.errors import refuse

pages = Blueprint("student", __name__)


def page(typed: Mapping[int, str] | None = None) -> str:
    activity = context.activity()
    work = hand_ins.work_of(context.db(), context.visit(), activity)
    texts = work.texts | dict(typed or {})
    return render_template("student.html", activity=activity, work=work, texts=texts)


@pages.post("/answers")
@open_to(STUDENT)
def hand_in() -> ResponseReturnValue:
    activity = context.activity()
    typed = {q.id: request.form[field] for q in activity.questions if (field := f"answer-{q.id}") in request.form}
    try:
        hand_ins.hand_in(context.db(), context.visit(), activity, typed)
    except UserError as error:
        refuse(error)
        return page(typed), 400
    context.commit()
    return context.go("home.show")
